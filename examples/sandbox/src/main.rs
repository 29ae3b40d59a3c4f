//! The sandbox as a program. The rules are in the library, and the subcommands in the kit.

mod screen;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use tilewire::{Server, Settings};
use tilewire_kit::RateArgs;
use tilewire_kit::game::{self, App, Failure, Loader, MenuFlag};
use tilewire_sandbox::{Action, Bot, MAX_ENEMIES, Sandbox, WorldSize, generate};

#[derive(clap::Args)]
#[command(next_help_heading = "World", about = None, long_about = None)]
struct Flags {
    /// The folder that keeps the world: created if it is missing, and reopened if not. A save that
    /// a page downloaded gets a folder beside it [default: one for this seed and size, in your data folder]
    #[arg(long, value_name = "DIR", value_parser = game::path_parser())]
    world: Option<PathBuf>,

    /// Makes a new world, and throws it away at the end
    #[arg(long, conflicts_with = "world")]
    no_save: bool,

    /// A new world's size in tiles
    #[arg(long, value_name = "WxH", default_value = "1600x400")]
    size: WorldSize,

    /// A new world's seed
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// Starts new players all along the surface, instead of in the middle
    #[arg(long)]
    spread_spawns: bool,

    /// Keeps this many enemies alive, all over the world [default: a few come to each player]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_ENEMIES)))]
    enemies: Option<u32>,

    #[command(flatten)]
    rates: RateArgs<40, 40, 40>,
}

impl App for Flags {
    const NAME: &'static str = "tilewire-sandbox";
    const ABOUT: &'static str = "Dig, build and craft, alone or together";
    const KEYS: &'static [(&'static str, &'static str)] = screen::KEYS;
    const MENU: &'static [MenuFlag] = &[
        MenuFlag::text("seed", "Seed"),
        MenuFlag::text("size", "Size"),
        MenuFlag::world("world", "Saved world", "sandbox"),
    ];

    type Game = Sandbox;
    type Screen = screen::Screen;
    type Bot = Bot;

    fn world_path(&self) -> Result<Option<PathBuf>, Failure> {
        if self.no_save {
            return Ok(None);
        }
        let usual = || game::data_path(format!("sandbox/seed-{}-{}", self.seed, self.size));
        let homeless =
            "there is no home folder to keep the world in; give --world DIR or --no-save";
        Ok(Some(self.world.clone().or_else(usual).ok_or(homeless)?))
    }

    fn server(self, loader: &Loader<'_>) -> Result<Server<Sandbox>, Failure> {
        let create = || generate(self.size, self.seed, &|done| loader.report(done));
        let mut server = loader.open(self.rates.rates()?, create)?;
        // As commands, these flags hold for a reopened world too.
        let enemies = self.enemies.map(|count| count.to_string());
        server.command(&format!("enemies {}", enemies.unwrap_or_default()))?;
        server.command(&format!("spread-spawns {}", self.spread_spawns))?;
        Ok(server)
    }

    fn settings(&self) -> Settings {
        Settings::new().share_pings(Duration::from_secs(2))
    }

    fn chat(text: String) -> Option<Action> {
        Some(Action::Chat(text))
    }
}

fn main() -> ExitCode {
    game::main::<Flags>()
}
