use std::{fmt, ops::Neg};

use glam::{DVec2, I64Vec2, IVec2};

use crate::error::Error;
use crate::geometry::rounding::{is_within, round_to_units, to_tiles};
use crate::units::MAX_OFFSET;

/// An exact displacement, at most [`MAX_OFFSET`] tiles along each axis.
// A component takes up to 33 bits, so the product of two needs an `i128`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Offset(pub(crate) I64Vec2);

impl Offset {
    /// No displacement.
    pub const ZERO: Self = Self(I64Vec2::ZERO);

    /// The offset nearest to these distances, which are in tiles.
    pub fn from_tiles(x: f64, y: f64) -> Result<Self, Error> {
        Self::from_wide(round_to_units(DVec2::new(x, y))?)
    }

    /// The offset of these distances, which are in units.
    #[inline]
    pub fn from_units(units: [i32; 2]) -> Self {
        Self(IVec2::from(units).as_i64vec2())
    }

    /// The distances in units. The longest do not fit an `i32`.
    #[inline]
    pub fn to_units(self) -> [i64; 2] {
        self.0.into()
    }

    /// The distances in tiles, with no loss.
    #[inline]
    pub fn to_tiles(self) -> [f64; 2] {
        to_tiles(self.0)
    }

    #[inline]
    pub(crate) fn from_wide(units: I64Vec2) -> Result<Self, Error> {
        if !is_within(units, MAX_OFFSET) {
            return Err(Error::TooFar);
        }
        Ok(Self(units))
    }
}

impl Neg for Offset {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// Shows tiles, not units.
impl fmt::Debug for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = self.to_tiles();
        write!(f, "Offset({x}, {y})")
    }
}
