//! Maps and flags, as a program that uses the kit meets them.

mod flags;
mod ldtk;
mod text;
mod tiled;

use std::ffi::OsStr;
use std::path::Path;

use clap::Parser;
use tempfile::TempDir;
use tilewire_collide::{Size, Tiles};
use tilewire_kit::{Level, MapArgs, RateArgs, glyph};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    map: MapArgs,
    #[command(flatten)]
    rates: RateArgs<60, 120, 20>,
}

fn player() -> Size {
    Size::from_tiles(0.75, 1.75).unwrap()
}

fn load_path(path: &Path, flags: &[&str]) -> Result<Level, String> {
    let program = [OsStr::new("game"), OsStr::new("--map"), path.as_os_str()];
    let flags = Flags::parse_from(program.into_iter().chain(flags.iter().map(OsStr::new)));
    flags
        .map
        .load("", player())
        .map_err(|error| error.to_string())
}

/// Saves `contents` as the file `name`, and loads it.
fn load(name: &str, contents: impl AsRef<[u8]>, flags: &[&str]) -> Result<Level, String> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    load_path(&path, flags)
}

/// The level's rows, parted by `|`.
fn picture(level: &Level) -> String {
    let row = |y| {
        (0..level.width())
            .map(|x| glyph(level.shape([x, y].into())))
            .collect()
    };
    (0..level.height())
        .map(row)
        .collect::<Vec<String>>()
        .join("|")
}

#[track_caller]
fn assert_refused(result: Result<Level, String>, words: &str) {
    let message = result.expect_err("the map was accepted");
    assert!(message.contains(words), "{words:?} is not in: {message}");
}
