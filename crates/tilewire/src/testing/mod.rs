//! For a game's own tests: a whole networked game on virtual time, or its rules alone.

mod harness;
mod script;

pub use harness::{Harness, Seat};
pub use script::Script;
