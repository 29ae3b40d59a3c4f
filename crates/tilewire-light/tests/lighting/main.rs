//! The crate's promises, checked through its public API.

mod edits;
mod leak;
mod limits;
mod reference;
mod smoothing;
mod sources;
mod spread;
mod walls;
mod world;
