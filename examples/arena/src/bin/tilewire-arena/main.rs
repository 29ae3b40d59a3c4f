//! The arena as a program: its flags, and all that draws it.

#![expect(
    clippy::disallowed_methods,
    reason = "no drawing and no clock here reaches a world but as a player's input"
)]

mod effects;
mod figures;
mod house_bots;
mod hud;
mod paint;
mod scenery;
mod screen;
mod sky;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use tilewire::{Server, Settings, World};
use tilewire_arena::{Arena, BUILT_IN_LEVEL, Bot, Layout, MATCH_SIZE, change_level, fighter_size};
use tilewire_kit::game::{self, App, Failure, Loader};
use tilewire_kit::{MapArgs, MapError, RateArgs};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Flags {
    /// Adds this many bots to the game
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Game")]
    #[arg(value_parser = clap::value_parser!(u8).range(..=house_bots::NAMES.len() as i64))]
    bots: u8,

    /// Runs up to this many matches of 8, and fills them as players come [default: one, of any size]
    #[arg(long, value_name = "N", help_heading = "Game")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    matches: Option<u16>,

    #[command(flatten)]
    map: MapArgs,

    #[command(flatten)]
    rates: RateArgs<60, 60, 20>,
}

impl App for Flags {
    const NAME: &str = "tilewire-arena";
    const ABOUT: &str = "A side-view shooter on the Tilewire engine";
    const KEYS: &[(&str, &str)] = &[
        ("A, D", "run"),
        ("Space, W", "jump, and once more in the air"),
        ("S", "drop through a platform or the lift"),
        ("left button", "blaster"),
        ("right button", "railgun"),
        ("Q, middle button", "grenade"),
        ("R", "respawn at once"),
        ("Tab", "scoreboard"),
    ];

    type Game = Arena;
    type Screen = screen::ArenaScreen;
    type Bot = Bot;

    fn server(self, loader: &Loader<'_>) -> Result<Server<Arena>, Failure> {
        let rates = self.rates.rates()?;
        let mut world = load(&self.map)?;
        world.server_only.max_matches = self.matches;
        let mut server = Server::new(world, rates).with_commands(move |commands| {
            let summary = "Starts every match afresh on another map";
            let first = self.map.clone();
            commands.add("map", ["file", "level"], summary, move |server, words| {
                change_map(server, &first, words)
            });
        });
        house_bots::start(&mut server, self.bots.into(), loader);
        Ok(server)
    }

    fn settings(&self) -> Settings {
        let settings = Settings::new().share_pings(Duration::from_secs(2));
        match self.matches {
            Some(matches) => settings.max_players(usize::from(matches) * MATCH_SIZE),
            None => settings,
        }
    }

    fn chat(text: String) -> Option<String> {
        Some(text)
    }
}

fn load(map: &MapArgs) -> Result<World<Arena>, MapError> {
    let level = map.load(BUILT_IN_LEVEL, fighter_size())?;
    Ok(Layout::of(&level).into_world(&level))
}

fn change_map(
    server: &mut Server<Arena>,
    first: &MapArgs,
    (file, level): (String, Option<String>),
) -> Result<String, String> {
    let path = PathBuf::from(&file);
    let alike =
        Some(first).filter(|it| it.map.as_ref().map(|it| it.extension()) == Some(path.extension()));
    let map = MapArgs {
        map: Some(path),
        level,
        ..alike.cloned().unwrap_or_default()
    };
    let world = load(&map).map_err(|error| error.to_string())?;
    let changed = server.edit(|rooms| change_level(rooms, world));
    changed.map_err(|error| error.to_string())?;
    Ok(format!("the map is {file}"))
}

fn main() -> ExitCode {
    game::main::<Flags>()
}
