//! Boxes against boxes: the swept test and the broadphase.

mod band;
mod bands;
mod broadphase;
mod cuts;
mod layers;
mod pairs;
mod radix;
mod swept;

pub use broadphase::Broadphase;
pub use layers::Layers;
pub use pairs::TooManyPairs;
pub use swept::BoxHit;
