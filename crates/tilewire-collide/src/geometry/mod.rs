//! Exact coordinates. Floats are checked and rounded here, and nowhere else.

mod aabb;
mod offset;
mod position;
mod size;
mod tile_pos;

pub use aabb::Aabb;
pub use offset::Offset;
pub use position::Position;
pub use size::Size;
pub use tile_pos::TilePos;

use glam::{DVec2, I64Vec2};

use crate::Error;

/// How many units, the smallest distance, make one tile.
pub const UNITS_PER_TILE: i32 = 1 << TILE_SHIFT;
/// How far from the origin a position may be, in tiles along each axis.
pub const MAX_COORDINATE: i32 = 500_000;
/// How long an offset may be, in tiles along each axis: from one end of the range to the other.
pub const MAX_OFFSET: i32 = 2 * MAX_COORDINATE;

/// A coordinate in units, shifted right by this, is its tile.
pub(crate) const TILE_SHIFT: u32 = 12;
/// [`UNITS_PER_TILE`] in the width that sums are done in.
pub(crate) const TILE: i64 = UNITS_PER_TILE as i64;

/// Rounds to the nearest unit, halves away from zero. What is too large saturates.
fn round_to_units(tiles: DVec2) -> Result<I64Vec2, Error> {
    if !tiles.is_finite() {
        return Err(Error::NotFinite);
    }
    Ok((tiles * TILE as f64).round().as_i64vec2())
}

#[inline]
fn to_tiles(units: I64Vec2) -> [f64; 2] {
    (units.as_dvec2() / TILE as f64).into()
}

#[inline]
fn is_within(units: I64Vec2, tiles: i32) -> bool {
    let limit = i64::from(tiles) * TILE;
    (-limit..=limit).contains(&units.x) && (-limit..=limit).contains(&units.y)
}
