//! Exact coordinates. Floats are checked and rounded here, and nowhere else.

mod aabb;
mod offset;
mod position;
mod rounding;
mod size;
mod tile_pos;

pub use aabb::Aabb;
pub use offset::Offset;
pub use position::Position;
pub use size::Size;
pub use tile_pos::TilePos;
