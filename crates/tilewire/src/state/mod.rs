//! A world as bytes: for saves, keyframes and hashes.

mod absent;
mod hash;
mod keyframe;
mod migration;
mod sections;

pub(crate) use absent::AbsentPlayers;
pub use hash::{StateHash, StateKind};
pub(crate) use keyframe::{Keyframe, Snapshot};
pub(crate) use migration::Loader;
pub use migration::OldValue;
