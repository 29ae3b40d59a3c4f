//! The arena as a program: its flags, and all that draws it.

#![expect(
    clippy::disallowed_methods,
    reason = "no drawing and no clock here reaches a world but as a player's input"
)]

mod effects;
mod figures;
mod house_bots;
mod hud;
mod maps;
mod paint;
mod scenery;
mod screen;
mod sky;

use std::process::ExitCode;
use std::time::Duration;

use tilewire::{Server, Settings};
use tilewire_arena::{Arena, Bot, FRAGS_TO_WIN, MATCH_SIZE, MAX_FRAG_LIMIT};
use tilewire_kit::RateArgs;
use tilewire_kit::game::{self, App, Failure, Loader, MenuFlag};

use crate::house_bots::HouseBots;
use crate::maps::Maps;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Flags {
    /// Adds this many opponents to the game [default: 3, or none on a dedicated server]
    #[arg(long, value_name = "N", help_heading = "Game")]
    #[arg(value_parser = clap::value_parser!(u8).range(..=house_bots::NAMES.len() as i64))]
    bots: Option<u8>,

    /// The frags that win a round
    #[arg(long, value_name = "N", default_value_t = FRAGS_TO_WIN, help_heading = "Game")]
    #[arg(value_parser = clap::value_parser!(i16).range(1..=i64::from(MAX_FRAG_LIMIT)))]
    frag_limit: i16,

    /// Runs up to this many matches of 8, and fills them as players come [default: one, of any size]
    #[arg(long, value_name = "N", help_heading = "Game")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    matches: Option<u16>,

    #[command(flatten)]
    maps: Maps,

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
    const MENU: &[MenuFlag] = &[
        MenuFlag::map("map", "Map"),
        MenuFlag::text_for_file("level", "Level"),
        MenuFlag::text("bots", "Opponents"),
        MenuFlag::text("frag-limit", "Frag limit"),
    ];
    const HOST_COMMAND: Option<&str> = Some("bots");

    type Game = Arena;
    type Screen = screen::ArenaScreen;
    type Bot = Bot;

    fn server(self, loader: &Loader<'_>) -> Result<Server<Arena>, Failure> {
        let rates = self.rates.rates()?;
        let mut world = self.maps.load()?;
        world.server_only.max_matches = self.matches;
        world.global.round.frag_limit = self.frag_limit;
        let (mut server, bots) = (Server::new(world, rates), HouseBots::new(loader));
        bots.set(&mut server, Some(self.bots.unwrap_or(0).into()));
        Ok(server.with_commands(move |commands| {
            let (summary, maps) = (
                "Starts every match afresh on another map",
                self.maps.clone(),
            );
            commands.add("map", ["file", "level"], summary, move |server, words| {
                maps.change(server, words)
            });
            let summary = "Sets the number of opponents; with no number, that of --bots, or 3";
            let (bots, usual) = (bots.clone(), self.bots);
            commands.add(
                "bots",
                ["count"],
                summary,
                move |server, count: Option<u8>| {
                    let (count, most) = (count.or(usual).map(usize::from), house_bots::NAMES.len());
                    if let Some(count) = count.filter(|&it| it > most) {
                        return Err(format!("there are at most {most} bots, not {count}"));
                    }
                    Ok(format!("opponents: {}", bots.set(server, count)))
                },
            );
        }))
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

fn main() -> ExitCode {
    game::main::<Flags>()
}
