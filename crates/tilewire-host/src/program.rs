//! Whole programs, for a game that has no flags of its own.

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use tilewire::{Client, Game, Server};

use crate::bots::Bots;
use crate::error::exit_code;
use crate::flags::Flags;
use crate::logging::init_logging;
use crate::options::Options;
use crate::replay::ReplayCommand;

/// A dedicated server. Type `help` on its standard input for the commands.
#[derive(Parser)]
struct ServerLine {
    #[command(flatten)]
    flags: Flags,
}

/// A dedicated server. Type `help` on its standard input for the commands.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct ToolLine {
    #[command(subcommand)]
    tool: Option<Tool>,

    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Tool {
    Bots(Bots),
    #[command(subcommand)]
    Replay(ReplayCommand),
}

/// A whole `main`: reads [`Options`] from the command line and [serves](Options::serve).
pub fn main<G: Game>(
    open: impl FnOnce() -> Result<Server<G>, Box<dyn Error + Send + Sync>>,
) -> ExitCode {
    exit_code(
        ServerLine::parse()
            .flags
            .over(Options::default())
            .serve(open),
    )
}

/// A whole `main` that serves as [`main`] does, and has the subcommands `bots`, `replay verify` and
/// `replay info`.
///
/// `new_bot` gets another seed for each bot, and gives the function that plays. That runs in each
/// frame in which the bot has a body, with the time since the last frame, and returns the held input.
pub fn main_with_bots<G: Game, Play>(
    game: G,
    open: impl FnOnce(G) -> Result<Server<G>, Box<dyn Error + Send + Sync>>,
    new_bot: impl Fn(u64) -> Play + Sync,
) -> ExitCode
where
    Play: FnMut(&mut Client<G>, Duration) -> G::Input,
{
    let ToolLine { tool, flags } = ToolLine::parse();
    if tool.is_some() {
        init_logging("warn");
    }
    exit_code(match tool {
        None => flags.over(Options::default()).serve(|| open(game)),
        Some(Tool::Bots(bots)) => bots.run(game, new_bot),
        Some(Tool::Replay(replay)) => replay.run(game),
    })
}
