//! The command line, from which a native program starts.

mod desktop;
mod link;
mod play;
mod replay;
mod serve;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tilewire_host::Bots;

use self::play::{Join, Play};
use self::replay::ReplayCommand;
use self::serve::Serve;
use super::{App, Bot, Failure};

#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli<A: App> {
    #[command(subcommand)]
    command: Option<Command<A>>,

    #[command(flatten)]
    play: Play<A>,
}

#[derive(Subcommand)]
enum Command<A: App> {
    /// Plays alone, until F2 opens the game to the LAN. Its flags alone do the same, and with no
    /// argument at all the game opens its menu
    Play(Play<A>),
    /// Plays on a server
    Join(Join),
    /// Runs a dedicated server, with a console on standard input
    Serve(Serve<A>),
    Bots(Bots),
    /// Plays, verifies or describes a recording
    #[command(subcommand)]
    Replay(ReplayCommand),
}

/// Runs the game `A` as the command line asks.
pub fn main<A: App>() -> ExitCode {
    let definition = Cli::<A>::command().name(A::NAME).about(A::ABOUT);
    let cli = Cli::<A>::from_arg_matches(&definition.get_matches());
    let cli = cli.unwrap_or_else(|error| error.exit());
    if std::env::args_os().len() <= 1 {
        tilewire_host::init_logging("warn");
        return tilewire_host::exit_code(cli.play.open_menu());
    }
    tilewire_host::exit_code(cli.command.unwrap_or(Command::Play(cli.play)).run())
}

impl<A: App> Command<A> {
    fn run(self) -> Result<(), Failure> {
        if !matches!(self, Self::Serve(_)) {
            tilewire_host::init_logging("warn");
        }
        match self {
            Self::Play(play) => play.run(),
            Self::Join(join) => join.run::<A>(),
            Self::Serve(serve) => serve.run(),
            Self::Bots(bots) => Ok(bots.run(A::Game::default(), |seed| {
                let mut bot = A::Bot::new(seed);
                move |client, elapsed| bot.think(client, elapsed)
            })?),
            Self::Replay(replay) => replay.run::<A>(),
        }
    }
}
