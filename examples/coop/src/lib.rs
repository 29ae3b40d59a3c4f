//! The rules and the levels of Tilewire's co-op platformer, and a bot that plays it. Nothing here draws.
//!
//! ```
//! use std::time::Duration;
//!
//! use tilewire::{Rates, Server, testing::Harness};
//! use tilewire_kit::MapArgs;
//!
//! let world = tilewire_coop::load(&MapArgs::default())?;
//! let mut game = Harness::new(Server::new(world, Rates::new(60, 60, 20)?));
//!
//! let ada = game.join("Ada");
//! game.run(Duration::from_secs(1));
//! assert_eq!(game.client(ada).global().title, "Meadow");
//! # Ok::<(), tilewire_kit::game::Failure>(())
//! ```

mod bot;
mod levels;
mod rules;
pub mod scenery;

pub use bot::Bot;
pub use levels::{TILES_PNG, load};
pub use rules::{Action, Coop, Event, Hero, Input, Pose, Stage, Thing, View, tile};
