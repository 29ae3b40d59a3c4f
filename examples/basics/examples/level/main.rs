//! Prints a line of JSON for each level of an LDtk or Tiled file, and draws them if asked.
//!
//! ```text
//! cargo run -p tilewire-basics --example level -- world.ldtk --png pictures
//! ```
//!
//! `docs/levels.md` describes the output.

mod bitmap;
mod picture;

use std::collections::BTreeSet;
use std::error::Error;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fs, process::ExitCode};

use clap::Parser;
use serde::Serialize;
use tilewire_level::{Editor, Level, Object, Project};

use picture::Images;

/// Prints a line of JSON for each level, in tiles with y up.
#[derive(Parser)]
struct Arguments {
    /// An LDtk project or level, or a Tiled map or world.
    file: PathBuf,

    /// Also draws each level in its own art, into this directory.
    #[arg(long, value_name = "DIR")]
    png: Option<PathBuf>,
}

#[derive(Serialize)]
struct LevelLine<'a> {
    name: &'a str,
    width: i32,
    height: i32,
    tile_pixels: [u32; 2],
    objects: Vec<ObjectEntry<'a>>,
}

#[derive(Serialize)]
struct ObjectEntry<'a> {
    kind: &'a str,
    r#box: [f64; 4],
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let project = tilewire_level::load(&arguments.file)?;
    for level in &project.levels {
        match writeln!(io::stdout(), "{}", serde_json::to_string(&line(level))?) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    arguments
        .png
        .as_deref()
        .map_or(Ok(()), |folder| draw_all(&project, folder))
}

fn line(level: &Level) -> LevelLine<'_> {
    fn entry(object: &Object) -> ObjectEntry<'_> {
        let [[x, y], [width, height]] = [object.rect.position, object.rect.size];
        ObjectEntry {
            kind: &object.kind,
            r#box: [x, y, width, height],
        }
    }
    LevelLine {
        name: &level.name,
        width: level.size[0],
        height: level.size[1],
        tile_pixels: level.tile_pixels,
        objects: level.objects().map(entry).collect(),
    }
}

fn draw_all(project: &Project, folder: &Path) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(folder).map_err(|error| format!("{folder:?}: {error}"))?;
    let mut images = Images::default();
    let mut taken = BTreeSet::new();
    for level in &project.levels {
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
        let stem = level.name.replace(|letter| !is_plain(letter), "_");
        let mut name = format!("{stem}.png");
        let mut copy = 1;
        while !taken.insert(name.to_lowercase()) {
            copy += 1;
            name = format!("{stem}-{copy}.png");
        }
        // As in the editors' own exports, only LDtk's pictures have the background colour.
        let background = level.background.filter(|_| project.editor == Editor::Ldtk);
        let path = folder.join(name);
        let picture = picture::draw(level, background, &mut images);
        if images.contains(&path) {
            return Err(
                format!("{path:?} is the level's own art; choose another directory").into(),
            );
        }
        (picture.and_then(|bitmap| bitmap.save(&path)))
            .map_err(|error| format!("{path:?}: {error}"))?;
    }
    match images.failures.as_slice() {
        [] => Ok(()),
        failures => Err(format!(
            "the pictures lack these images:\n  {}",
            failures.join("\n  ")
        )
        .into()),
    }
}
