//! A small game whose one committed replay must give the same hashes on every CPU.

mod level;
mod play;
mod rules;
mod tally;

use tilewire::{FileError, Replay};

pub use play::play;
pub use rules::Pinball;
pub use tally::Tally;

/// The committed replay. It holds the hash of every tick.
pub fn pinned_replay() -> Result<Replay<Pinball>, FileError> {
    Replay::from_bytes(Pinball, include_bytes!("../pinned.replay").to_vec())
}

/// The hash after its last tick, which is kept as text so that a change shows in a diff.
pub fn pinned_hash() -> &'static str {
    include_str!("../pinned.hash").trim()
}
