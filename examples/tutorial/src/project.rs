//! Follows the tutorial's code blocks as a reader would. `docs/tutorial/README.md` has the notation.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub type Error = Box<dyn std::error::Error>;
/// The text of each file, by its path in the project.
type Files = BTreeMap<String, String>;

pub const PAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tutorial");
pub const LEVELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../coop/levels");

/// The steps' pages, in order.
pub fn pages() -> Result<Vec<PathBuf>, Error> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(PAGES)? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension() == Some("md".as_ref()) && !page.ends_with("README.md"));
    pages.sort();
    Ok(pages)
}

/// Makes `folder`, with the project as it stands after `step`.
pub fn write(step: usize, folder: &Path) -> Result<(), Error> {
    let mut files = Files::new();
    for page in &pages()?[..step] {
        let text = fs::read_to_string(page)?.replace("\r\n", "\n");
        follow(&text, &mut files).map_err(|cause| format!("{}: {cause}", page.display()))?;
    }
    fs::create_dir(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    fs::create_dir(folder.join("src"))?;
    fs::create_dir(folder.join("levels"))?;
    for (name, text) in files {
        fs::write(folder.join(name), text)?;
    }
    for entry in fs::read_dir(LEVELS)? {
        let entry = entry?;
        fs::copy(entry.path(), folder.join("levels").join(entry.file_name()))?;
    }
    Ok(())
}

fn follow(page: &str, files: &mut Files) -> Result<(), Error> {
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n') {
            Some(("rust" | "toml", code)) => put(code, files)?,
            Some(("diff", hunks)) => {
                let hunks = hunks.strip_prefix("@@ ").ok_or("a diff names no file")?;
                hunks
                    .split("\n@@ ")
                    .try_for_each(|hunk| change(hunk, files))?;
            }
            Some(("sh" | "text", _)) => {}
            _ => return Err(format!("a block is of no known kind: {block}").into()),
        }
    }
    Ok(())
}

fn put(block: &str, files: &mut Files) -> Result<(), Error> {
    let (heading, code) = block.split_once('\n').ok_or("a block is empty")?;
    let place = heading.strip_prefix("// ").or(heading.strip_prefix("# "));
    let place = place.ok_or(format!("a block names no file: {heading}"))?;
    let (name, how) = place.split_once(", ").unwrap_or((place, "whole"));
    let file = files.entry(name.into()).or_default();
    match how {
        "whole" => *file = code.into(),
        "at the end" => file.push_str(code),
        "delete from this line to the end" => {
            let start = only_place(file, code)?;
            *file = format!("{}\n", file[..start].trim_end());
        }
        _ => return Err(format!("no reader would know what to do with: {heading}").into()),
    }
    Ok(())
}

fn change(hunk: &str, files: &mut Files) -> Result<(), Error> {
    let (name, lines) = hunk.split_once('\n').ok_or("a change is empty")?;
    let file = files.get_mut(name).ok_or(format!("there is no {name}"))?;
    let [old, new] = ['+', '-'].map(|left_out| {
        let kept = lines.lines().filter(|line| !line.starts_with(left_out));
        String::from_iter(kept.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]))
    });
    let start = only_place(file, &old)?;
    file.replace_range(start..start + old.len(), &new);
    Ok(())
}

/// Where these whole lines begin. A reader could not tell two places apart.
fn only_place(file: &str, lines: &str) -> Result<usize, Error> {
    let starts = file.match_indices(lines).map(|(start, _)| start);
    let starts = starts.filter(|&start| start == 0 || file[..start].ends_with('\n'));
    match Vec::from_iter(starts)[..] {
        [start] => Ok(start),
        ref all => Err(format!("these lines are in {} places:\n{lines}", all.len()).into()),
    }
}

#[test]
fn a_change_must_fit_in_exactly_one_place() {
    let changed = |diff: &str| {
        let mut files = Files::new();
        let page = format!("```rust\n// a.rs\nx\nxy\ny\nx\n```\n```diff\n@@ a.rs\n{diff}```");
        follow(&page, &mut files)
            .ok()
            .map(|()| files["a.rs"].clone())
    };
    assert_eq!(changed("-y\n+z\n x\n").as_deref(), Some("x\nxy\nz\nx\n"));
    assert_eq!(changed("-x\n"), None);
    assert_eq!(changed("-z\n"), None);
}

#[test]
fn every_step_is_compiled_and_has_its_picture() {
    for (step, page) in (1..).zip(pages().unwrap()) {
        let example = format!("{}/examples/step{step}.rs", env!("CARGO_MANIFEST_DIR"));
        let picture = format!("../images/tutorial/{step}.png");
        assert!(
            fs::read_to_string(example)
                .unwrap()
                .contains(&format!("/{step}/src"))
        );
        assert!(fs::read_to_string(page).unwrap().contains(&picture));
        assert!(Path::new(PAGES).join(picture).exists(), "step {step}");
    }
}
