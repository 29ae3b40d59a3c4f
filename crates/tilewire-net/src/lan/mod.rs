//! Finds a game's servers on the local network.
//!
//! A [`Finder`] broadcasts a question once a second, and each [`Announcer`] of the same game answers
//! it. So a server sends nothing unasked, and a client nothing while it holds no finder.
//!
//! ```no_run
//! use tilewire_net::lan::{Announcer, Finder, Listing};
//!
//! let listing = Listing::new("Ann's game").players(1, 8);
//! let _announcer = Announcer::start("my-game", 1, "0.0.0.0:7777".parse()?, listing)?;
//!
//! let finder = Finder::start("my-game", 1)?;
//! for game in finder.games() {
//!     println!("{} at {}, {:?} away", game.name, game.address, game.ping);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod announcer;
mod finder;
mod networks;
mod packets;
mod responder;
mod search;
mod socket;
#[cfg(test)]
mod tests;

pub use announcer::Announcer;
pub use finder::Finder;
pub use responder::{Listing, MAX_NAME_CHARS};
pub use search::LanGame;

/// The UDP port on which all servers of a machine hear the questions.
pub const PORT: u16 = 27770;
