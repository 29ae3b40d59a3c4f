//! Boxes and bodies that move among tiles.

mod aids;
mod allocation;
mod bodies;
mod cases;
#[cfg(feature = "codec")]
mod codec;
mod exactness;
mod limits;
mod queries;
mod random;
mod rates;
mod reference;
mod scenes;
mod shapes;
mod solids;
mod symmetry;
mod terrain;
