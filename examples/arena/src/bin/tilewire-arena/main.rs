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

use std::process::ExitCode;
use std::time::Duration;

use tilewire::{Server, Settings};
use tilewire_arena::{Arena, BUILT_IN_LEVEL, Bot, Layout, fighter_size};
use tilewire_kit::game::{self, App, Failure};
use tilewire_kit::{MapArgs, RateArgs};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Flags {
    /// Adds this many bots to the game
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Game")]
    #[arg(value_parser = clap::value_parser!(u8).range(..=house_bots::NAMES.len() as i64))]
    bots: u8,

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

    fn server(self, _: &(dyn Fn(f32) + Sync)) -> Result<Server<Arena>, Failure> {
        let rates = self.rates.rates()?;
        let level = self.map.load(BUILT_IN_LEVEL, fighter_size())?;
        let mut server = Server::new(Layout::of(&level).into_world(&level), rates);
        house_bots::start(&mut server, self.bots.into());
        Ok(server)
    }

    fn settings() -> Settings {
        Settings::new().share_pings(Duration::from_secs(2))
    }

    fn chat(text: String) -> Option<String> {
        Some(text)
    }
}

fn main() -> ExitCode {
    game::main::<Flags>()
}
