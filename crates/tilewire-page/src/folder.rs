//! The files of a page.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use flate2::{Compression, Crc};

use crate::Failure;

const INDEX: &str = include_str!("../page/index.html");
const LOADER: &str = include_str!("../page/loader.js");
const SIGNATURE: &str = r#"<meta name="generator" content="tilewire-page">"#;

/// Contents by relative path.
pub(crate) type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Refuses a folder that has somebody else's `index.html`.
pub(crate) fn check_replaceable(out: &Path) -> Result<(), Failure> {
    let index = out.join("index.html");
    match fs::read(&index) {
        Ok(page) if !String::from_utf8_lossy(&page).contains(SIGNATURE) => Err(format!(
            "{} is another page, and would be lost; choose another folder with --out",
            index.display()
        )
        .into()),
        _ => Ok(()),
    }
}

/// `bound` is the folder that wasm-bindgen has filled.
pub(crate) fn assemble(bound: &Path, gl_js: Option<&Path>, title: &str) -> Result<Files, Failure> {
    let mut files = Files::new();
    read_all(bound, Path::new(""), &mut files)?;
    let wasm = files.remove(Path::new("game_bg.wasm"));
    let wasm = wasm.ok_or("wasm-bindgen made no game_bg.wasm")?;
    // The loader unpacks it, so the download is small from a host that compresses nothing too.
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(&wasm)?;
    let packed = packer.finish()?;
    let sizes = format!("{} {}", packed.len(), wasm.len());
    files.insert("game.wasm.gz".into(), packed);
    files.insert("loader.js".into(), LOADER.into());
    if let Some(path) = gl_js {
        files.insert("gl.js".into(), fs::read(path).map_err(at(path))?);
    }

    // In each address, so that a browser's cache cannot mix two builds.
    let mut build = Crc::new();
    files.values().for_each(|bytes| build.update(bytes));
    let scripts = files.keys().filter(|name| name.starts_with("snippets"));
    let scripts = scripts.map(|name| format!("./{}", name.display()).replace('\\', "/"));
    let scripts = String::from_iter(scripts.map(|it| format!(r#", "{it}": "{it}?{{build}}""#)));
    let canvas =
        r#"<canvas id="glcanvas" tabindex="0"></canvas><script src="gl.js?{build}"></script>"#;
    let index = INDEX
        .replace("{canvas}", gl_js.map_or("", |_| canvas))
        .replace("{scripts}", &scripts)
        .replace("{build}", &format!("{:08x}", build.sum()))
        .replace("{sizes}", &sizes)
        .replace("{title}", &title.replace('&', "&amp;").replace('<', "&lt;"));
    files.insert("index.html".into(), index.into());
    Ok(files)
}

pub(crate) fn write(files: &Files, out: &Path) -> Result<(), Failure> {
    for (name, bytes) in files {
        let path = out.join(name);
        let folder = path.parent().unwrap_or(out);
        fs::create_dir_all(folder).map_err(at(folder))?;
        fs::write(&path, bytes).map_err(at(&path))?;
    }
    Ok(())
}

fn read_all(root: &Path, inside: &Path, files: &mut Files) -> io::Result<()> {
    for entry in fs::read_dir(root.join(inside))? {
        let entry = entry?;
        let name = inside.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            read_all(root, &name, files)?;
        } else {
            files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(())
}

fn at(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(wasm: &str, title: &str) -> Files {
        let bound = tempfile::tempdir().unwrap();
        let made = [("game_bg.wasm", wasm), ("snippets/a/b.js", "export {}")];
        let made = made.map(|(name, text)| (name.into(), text.into()));
        write(&made.into(), bound.path()).unwrap();
        assemble(bound.path(), None, title).unwrap()
    }

    fn index(files: &Files) -> &str {
        str::from_utf8(&files[Path::new("index.html")]).unwrap()
    }

    #[test]
    fn a_title_stays_text() {
        let files = page("", "</title>{build} & co");
        assert!(index(&files).contains("<title>&lt;/title>{build} &amp; co</title>"));
    }

    #[test]
    fn another_build_has_other_addresses() {
        let pages = ["one", "two"].map(|wasm| page(wasm, ""));
        for script in ["loader.js?", "./snippets/a/b.js?"] {
            let [a, b] = pages.each_ref().map(|it| index(it).split_once(script));
            assert_ne!(a.unwrap().1[..8], b.unwrap().1[..8]);
        }
    }

    #[test]
    fn only_its_own_page_is_replaced_and_other_files_stay() {
        let out = tempfile::tempdir().unwrap();
        let out = out.path();
        fs::write(out.join("music.ogg"), "la").unwrap();
        for _ in 0..2 {
            check_replaceable(out).unwrap();
            write(&page("", ""), out).unwrap();
        }
        assert!(out.join("music.ogg").exists() && out.join("snippets/a/b.js").exists());
        fs::write(out.join("index.html"), "<h1>My home page</h1>").unwrap();
        assert!(check_replaceable(out).is_err());
    }
}
