//! The unit of length, and the range.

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
