//! [`Options`] on a command line. Only the feature `clap` lets clap into the public API.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::options::Options;

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
#[group(id = "tilewire_host")]
pub(crate) struct Flags {
    /// The address to listen on, for UDP and TCP; port 0 picks a free one [default: 0.0.0.0:7777]
    #[arg(long, value_name = "ADDR")]
    bind: Option<String>,

    /// How many may play at once [default: 16]
    #[arg(long, value_name = "N")]
    max_players: Option<NonZeroUsize>,

    /// How many may watch at once, if the game admits spectators [default: 16]
    #[arg(long, value_name = "N")]
    max_spectators: Option<usize>,

    /// How many connections one address may have, loopback aside [default: 16]
    #[arg(long, value_name = "N")]
    max_per_address: Option<NonZeroUsize>,

    /// What players must give to join
    #[arg(long)]
    password: Option<String>,

    /// Records a replay in this file. An earlier replay there is kept under another name
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// The key by which clients know this server; it is made if it is missing [default:
    /// server-key.pem in your data folder]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,

    /// Lets players on the local network find the server, under this name [default: off]
    #[cfg(feature = "lan")]
    #[arg(long, value_name = "NAME")]
    announce: Option<String>,

    /// Serves Prometheus metrics on ADDR, under /metrics; a port alone is on loopback [default: off]
    #[arg(long, value_name = "ADDR")]
    metrics: Option<String>,

    /// Among how many threads a tick may be shared [default: one for each core]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroUsize>,

    /// A TOML file with these settings, as in `max_players = 8`. A flag overrides the file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[cfg(feature = "browsers")]
    #[command(flatten)]
    web: crate::web::WebFlags,
}

impl Flags {
    pub(crate) fn over(self, options: Options) -> Options {
        Options {
            bind: self.bind.or(options.bind),
            max_players: self.max_players.or(options.max_players),
            max_per_address: self.max_per_address.or(options.max_per_address),
            max_spectators: self.max_spectators.or(options.max_spectators),
            password: self.password.or(options.password),
            record: self.record.or(options.record),
            key: self.key.or(options.key),
            #[cfg(feature = "lan")]
            announce: self.announce.or(options.announce),
            metrics: self.metrics.or(options.metrics),
            workers: self.workers.or(options.workers),
            config: self.config.or(options.config),
            #[cfg(feature = "browsers")]
            web: crate::web::Web::from(self.web).or(options.web),
        }
    }
}

#[cfg(feature = "clap")]
impl clap::FromArgMatches for Options {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(Flags::from_arg_matches(matches)?.over(Self::default()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        *self = Flags::from_arg_matches(matches)?.over(std::mem::take(self));
        Ok(())
    }
}

#[cfg(feature = "clap")]
impl clap::Args for Options {
    fn group_id() -> Option<clap::Id> {
        Flags::group_id()
    }

    fn augment_args(command: clap::Command) -> clap::Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Flags::augment_args_for_update(command)
    }
}

#[cfg(feature = "clap")]
#[test]
fn a_game_flattens_the_options_into_its_own_flags() {
    use clap::Parser;

    #[derive(Parser)]
    struct Game {
        #[command(flatten)]
        options: Options,
    }
    let line =
        "game --bind here --max-players 3 --max-spectators 0 --password word --record a --config b";
    let mut game = Game::parse_from(line.split(' '));
    game.update_from(["game", "--bind", "there", "--max-per-address", "9"]);
    let options = game.options;
    assert_eq!(options.bind.as_deref(), Some("there"));
    assert_eq!(options.max_players, NonZeroUsize::new(3));
    assert_eq!(options.max_spectators, Some(0));
    assert_eq!(options.max_per_address, NonZeroUsize::new(9));
    assert_eq!(options.password.as_deref(), Some("word"));
    assert_eq!(options.record, Some("a".into()));
    assert_eq!(options.config, Some("b".into()));
}
