//! Rooms as bytes: for saves, keyframes and hashes.

mod hash;
mod keyframe;
mod migration;
mod origin;
mod sections;

pub use hash::StateHash;
pub(crate) use keyframe::{Capture, Keyframe, Maps, Snapshot, maps_of};
pub(crate) use migration::Loader;
pub(crate) use origin::{ENGINE_REVISION, Origin};
