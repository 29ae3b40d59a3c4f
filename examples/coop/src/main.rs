//! The co-op game as a program. The rules are in the library, and the subcommands in the kit.

mod screen;

use std::path::PathBuf;
use std::process::ExitCode;

use tilewire::Server;
use tilewire_coop::{Action, Bot, Coop};
use tilewire_kit::game::{self, App, Failure, Loader, MenuFlag};
use tilewire_kit::{MapArgs, RateArgs};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
#[command(mut_arg("map", |flag| flag.help(MAP_HELP)))]
struct Flags {
    /// The folder that keeps the progress, with the levels as they were when it was made [default:
    /// one in your data folder, or none with --map]
    #[arg(long, value_name = "DIR", value_parser = game::path_parser(), help_heading = "Progress")]
    world: Option<PathBuf>,

    /// Starts afresh, and keeps nothing
    #[arg(long, conflicts_with = "world", help_heading = "Progress")]
    no_save: bool,

    #[command(flatten)]
    map: MapArgs,

    #[command(flatten)]
    rates: RateArgs<60, 60, 20>,
}

const MAP_HELP: &str =
    "An LDtk project or level, or a Tiled map or world [default: the built-in levels]";

impl App for Flags {
    const NAME: &str = "tilewire-coop";
    const ABOUT: &str = "A small platformer to play together";
    const KEYS: &[(&str, &str)] = &[
        ("A, D", "run"),
        ("Space", "jump"),
        ("W", "climb, swim up, go through a door"),
        ("S", "climb down, dive, drop through a plank"),
        ("X", "throw a ball; with W, throw it high"),
        ("R", "go back to the entrance, and put the crates back"),
    ];
    const MENU: &[MenuFlag] = &[
        MenuFlag::map("map", "Map"),
        MenuFlag::text_for_file("level", "Level"),
        MenuFlag::world("world", "Progress", ""),
    ];

    type Game = Coop;
    type Screen = screen::CoopScreen;
    type Bot = Bot;

    fn world_path(&self) -> Result<Option<PathBuf>, Failure> {
        // A save holds its levels, so one of a file that is being edited would hide each change.
        if self.world.is_some() || self.no_save || self.map.map.is_some() {
            return Ok(self.world.clone());
        }
        let homeless = "there is no home folder to save in; give --world DIR or --no-save";
        Ok(Some(game::data_path("coop").ok_or(homeless)?))
    }

    fn server(self, loader: &Loader<'_>) -> Result<Server<Coop>, Failure> {
        let (rates, world) = (self.rates.rates()?, tilewire_coop::load(&self.map)?);
        loader.open(rates, || world)
    }

    fn chat(text: String) -> Option<Action> {
        Some(Action::Chat(text))
    }
}

fn main() -> ExitCode {
    game::main::<Flags>()
}
