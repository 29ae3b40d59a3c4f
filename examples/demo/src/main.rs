//! A headless multiplayer match on Tilewire's four core crates, composed by hand.
//!
//! `play` is the loop (tick), `world` the rules (collide), `protocol` the packets (codec), and
//! `server` and `bot` the two ends of a link (channel).

mod bot;
mod flags;
mod play;
mod protocol;
mod report;
mod screen;
mod server;
mod world;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::flags::Flags;
use crate::play::Match;

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

fn main() -> ExitCode {
    env_logger::init();
    if let Err(error) = run(&Flags::parse()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(flags: &Flags) -> Result {
    let mut game = Match::new(flags)?;
    game.gather(flags)?;
    game.play(flags)?;
    game.stop()?;

    let report = if flags.json {
        report::json(&game)?
    } else {
        report::summary(&game)?
    };
    match writeln!(io::stdout(), "{report}") {
        // A reader that has seen enough, as `head` does, is no error.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
