//! Boxes and bodies that move among tiles.

mod aids;
mod allocation;
mod bodies;
mod cases;
#[cfg(feature = "codec")]
mod codec;
mod exactness;
mod limits;
mod push_out;
mod queries;
mod random;
mod rates;
mod reference;
mod scenes;
mod shapes;
mod shortcut;
mod solids;
mod symmetry;
mod walkers;
