use std::{fmt, ops::Sub};

use glam::{DVec2, I64Vec2, IVec2};

use crate::error::Error;
use crate::geometry::offset::Offset;
use crate::geometry::rounding::{is_within, round_to_units, to_tiles};
use crate::geometry::tile_pos::TilePos;
use crate::units::{MAX_COORDINATE, TILE, TILE_SHIFT};

/// An exact point, at most [`MAX_COORDINATE`] tiles from the origin along each axis.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Position(pub(crate) IVec2);

impl Position {
    /// The point (0, 0).
    pub const ORIGIN: Self = Self(IVec2::ZERO);

    /// The point nearest to these coordinates, which are in tiles.
    pub fn from_tiles(x: f64, y: f64) -> Result<Self, Error> {
        Self::from_wide(round_to_units(DVec2::new(x, y))?)
    }

    /// The point at these coordinates, which are in units.
    #[inline]
    pub fn from_units(units: [i32; 2]) -> Result<Self, Error> {
        Self::from_wide(IVec2::from(units).as_i64vec2())
    }

    /// The point at `offset` from the corner of `tile` that has the least coordinates.
    #[inline]
    pub fn in_tile(tile: TilePos, offset: Offset) -> Result<Self, Error> {
        Self::from_wide(tile.corner() + offset.0)
    }

    /// The coordinates in units.
    #[inline]
    pub fn to_units(self) -> [i32; 2] {
        self.0.into()
    }

    /// The coordinates in tiles, with no loss.
    #[inline]
    pub fn to_tiles(self) -> [f64; 2] {
        to_tiles(self.wide())
    }

    /// The coordinates in tiles from `camera`, for drawing: exact within 4,096 tiles of it.
    #[inline]
    pub fn relative_to(self, camera: Self) -> [f32; 2] {
        (self - camera).to_tiles().map(|tiles| tiles as f32)
    }

    /// The tile that holds this point.
    #[inline]
    pub fn tile(self) -> TilePos {
        TilePos::new(self.0.x >> TILE_SHIFT, self.0.y >> TILE_SHIFT)
    }

    /// Where the point is within its [`tile`](Self::tile).
    #[inline]
    pub fn offset_in_tile(self) -> Offset {
        Offset(self.wide() & (TILE - 1))
    }

    /// The point at `offset` from this one.
    #[inline]
    pub fn moved_by(self, offset: Offset) -> Result<Self, Error> {
        Self::from_wide(self.wide() + offset.0)
    }

    #[inline]
    pub(crate) fn from_wide(units: I64Vec2) -> Result<Self, Error> {
        if !is_within(units, MAX_COORDINATE) {
            return Err(Error::OutOfRange);
        }
        Ok(Self(units.as_ivec2()))
    }

    #[inline]
    pub(crate) fn wide(self) -> I64Vec2 {
        self.0.as_i64vec2()
    }
}

impl Sub for Position {
    type Output = Offset;

    #[inline]
    fn sub(self, from: Self) -> Offset {
        Offset(self.wide() - from.wide())
    }
}

/// Shows tiles, not units.
impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = self.to_tiles();
        write!(f, "Position({x}, {y})")
    }
}
