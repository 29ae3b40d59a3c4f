//! A headless multiplayer match on Tilewire's four core crates, composed by hand.
//!
//! `play` is the loop (tick), `world` the rules (collide), `protocol` the packets (codec), and
//! `server` and `client` the two ends of a link (channel).

mod bot;
mod client;
mod flags;
mod play;
mod protocol;
mod report;
mod screen;
mod server;
mod world;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::flags::Flags;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    env_logger::init();
    match run(&Flags::parse()) {
        Err(error) if !is_closed_pipe(&*error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(flags: &Flags) -> Result {
    let report = play::play(flags)?;
    let text = if flags.json {
        report.to_json()
    } else {
        report.to_string()
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Whoever was reading has seen enough, as `head` does.
fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
