#![doc = include_str!("../README.md")]

mod bindgen;
mod cargo;
mod folder;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::cargo::Selection;

type Failure = Box<dyn std::error::Error>;

/// Builds a game into a folder of static files that plays in a browser
#[derive(Parser)]
#[command(version)]
struct Flags {
    /// Where the files go. Others that are there stay
    #[arg(long, value_name = "FOLDER", default_value = "web")]
    out: PathBuf,

    /// The tab's title [default: the binary's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// Fails if a player would download more than this
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,

    #[command(flatten)]
    selection: Selection,
}

fn main() -> ExitCode {
    match run(Flags::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(flags: Flags) -> Result<(), Failure> {
    folder::check_replaceable(&flags.out)?;
    let game = flags.selection.build()?;
    let bound = bindgen::run(&game)?;
    let title = flags.title.as_ref().unwrap_or(&game.name);
    let files = folder::assemble(&bound, game.gl_js.as_deref(), title)?;
    folder::write(&files, &flags.out)?;

    let bytes: usize = files.values().map(Vec::len).sum();
    println!("{}: a download of {bytes} bytes", flags.out.display());
    match flags.max_bytes {
        Some(limit) if bytes > limit => Err(format!("that is more than {limit} bytes").into()),
        _ => Ok(()),
    }
}
