//! The rules of Tilewire's arena, a side-view shooter, and bots that play it. Nothing here draws.
//!
//! ```
//! use std::time::Duration;
//!
//! use tilewire::{Rates, Server, testing::Harness};
//! use tilewire_arena::{BUILT_IN_LEVEL, Layout};
//! use tilewire_kit::Level;
//!
//! let level = Level::from_text("arena", BUILT_IN_LEVEL)?;
//! let world = Layout::of(&level).into_world(&level);
//! let mut game = Harness::new(Server::new(world, Rates::new(60, 60, 20)?));
//!
//! let ada = game.join("Ada");
//! game.input_mut(ada).grenade = true;
//! game.run(Duration::from_secs(3));
//! assert_eq!(game.client(ada).owned().map(|own| own.grenades), Some(0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aim;
mod bot;
mod bullet;
mod fighter;
mod game;
mod grenade;
mod layout;
mod lift;
mod matches;
mod movement;
mod opponent;
mod pickup;
mod projectile;
mod round;
mod score;
mod tile;
mod view;
mod weapon;

pub use aim::{Aim, CoarseAim};
pub use bot::Bot;
pub use bullet::BULLET_SPEED;
pub use fighter::{Fighter, Loadout, MAX_HEALTH, fighter_size};
pub use game::{Arena, Input, Millis, Shared, Thing};
pub use grenade::BLAST_RADIUS;
pub use layout::{BUILT_IN_LEVEL, Layout};
pub use lift::Lift;
pub use matches::{MATCH_SIZE, Setup, change_level, take_turns};
pub use opponent::Opponent;
pub use pickup::{MAX_AMMO, Supply};
pub use round::{BREAK_TIME, Break, FRAGS_TO_WIN, MAX_FRAG_LIMIT, Round};
pub use score::{Score, Scoreboard};
pub use tile::Tile;
pub use view::{Event, View};
pub use weapon::{Weapon, line_of_fire};
