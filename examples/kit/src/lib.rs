#![doc = include_str!("../README.md")]

mod editor;
mod error;
mod file;
#[cfg(feature = "game")]
pub mod game;
mod level;
mod map_args;
mod rate_args;
mod spawns;
mod text;

pub use editor::{Levels, Passable};
pub use error::MapError;
pub use level::Level;
pub use map_args::MapArgs;
pub use rate_args::RateArgs;
pub use text::glyph;
