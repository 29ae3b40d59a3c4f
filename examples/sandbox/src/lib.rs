//! The rules of a dig-and-build game, with no drawing: servers, bots and tests need only this.
//!
//! ```
//! use std::time::Duration;
//! use tilewire::{Rates, Server, testing::Harness};
//! use tilewire_sandbox::generate;
//!
//! let world = generate("128x96".parse()?, 7, |_| {});
//! let mut harness = Harness::new(Server::new(world, Rates::new(40, 40, 40)?));
//! let ann = harness.join("ann");
//! harness.run(Duration::from_secs(1));
//! assert!(harness.entity(ann).body.on_floor());
//! assert_eq!(harness.server_mut().command("time 9,5")?, "09:30");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod action;
mod block;
mod bot;
mod combat;
mod dice;
mod digging;
mod drops;
mod enemy;
mod generate;
mod inventory;
mod item;
mod miner;
mod moment;
mod neighbours;
mod recipe;
mod rules;
mod spawning;
mod time_of_day;
mod upkeep;
mod view;
mod whereabouts;

pub use action::{Action, MAX_CHAT_CHARS, can_place};
pub use block::{Block, WALL_LAYER};
pub use bot::Bot;
pub use digging::{CRACK_STAGES, Crack, can_dig};
pub use drops::Drop;
pub use enemy::{Enemy, Species};
pub use generate::{WorldSize, generate};
pub use inventory::{HOTBAR_SLOTS, Inventory, SLOTS};
pub use item::{Item, Pickaxe, Stack};
pub use miner::{Input, MAX_HEALTH, Miner};
pub use recipe::{FirstStep, RECIPES, Recipe};
pub use rules::{Backstage, Event, Sandbox, Thing};
pub use spawning::MAX_ENEMIES;
pub use time_of_day::{Calendar, TimeOfDay};
pub use view::{Gait, MinerView, View};
