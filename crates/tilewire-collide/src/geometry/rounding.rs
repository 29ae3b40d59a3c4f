use glam::{DVec2, I64Vec2};

use crate::error::Error;
use crate::units::TILE;

/// Rounds to the nearest unit, halves away from zero. What is too large saturates.
pub(super) fn round_to_units(tiles: DVec2) -> Result<I64Vec2, Error> {
    if !tiles.is_finite() {
        return Err(Error::NotFinite);
    }
    Ok((tiles * TILE as f64).round().as_i64vec2())
}

#[inline]
pub(super) fn to_tiles(units: I64Vec2) -> [f64; 2] {
    (units.as_dvec2() / TILE as f64).into()
}

#[inline]
pub(super) fn is_within(units: I64Vec2, tiles: i32) -> bool {
    let limit = i64::from(tiles) * TILE;
    (-limit..=limit).contains(&units.x) && (-limit..=limit).contains(&units.y)
}
