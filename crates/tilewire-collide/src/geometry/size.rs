use std::fmt;

use glam::{DVec2, I64Vec2, IVec2};

use crate::error::Error;
use crate::geometry::rounding::{is_within, round_to_units, to_tiles};
use crate::units::{MAX_COORDINATE, UNITS_PER_TILE};

/// An exact width and height, each from one unit to [`MAX_COORDINATE`] tiles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size(pub(crate) IVec2);

impl Size {
    /// The size of one tile.
    pub const TILE: Self = Self(IVec2::splat(UNITS_PER_TILE));

    /// The size nearest to this width and height, which are in tiles.
    pub fn from_tiles(width: f64, height: f64) -> Result<Self, Error> {
        Self::from_wide(round_to_units(DVec2::new(width, height))?)
    }

    /// The size of this width and height, which are in units.
    #[inline]
    pub fn from_units(units: [i32; 2]) -> Result<Self, Error> {
        Self::from_wide(IVec2::from(units).as_i64vec2())
    }

    /// The width and height in units.
    #[inline]
    pub fn to_units(self) -> [i32; 2] {
        self.0.into()
    }

    /// The width and height in tiles, with no loss.
    #[inline]
    pub fn to_tiles(self) -> [f64; 2] {
        to_tiles(self.wide())
    }

    #[inline]
    fn from_wide(units: I64Vec2) -> Result<Self, Error> {
        if units.min_element() < 1 || !is_within(units, MAX_COORDINATE) {
            return Err(Error::BadSize);
        }
        Ok(Self(units.as_ivec2()))
    }

    #[inline]
    pub(crate) fn wide(self) -> I64Vec2 {
        self.0.as_i64vec2()
    }
}

/// Shows tiles, not units.
impl fmt::Debug for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.to_tiles();
        write!(f, "Size({width}, {height})")
    }
}
