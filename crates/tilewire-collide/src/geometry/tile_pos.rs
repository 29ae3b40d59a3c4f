use glam::I64Vec2;

use crate::units::TILE;

/// A tile's column and row. Tile (x, y) covers `[x, x + 1)` by `[y, y + 1)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TilePos {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl TilePos {
    /// The tile in column `x` and row `y`.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The least corner, in units.
    #[inline]
    pub(crate) fn corner(self) -> I64Vec2 {
        I64Vec2::new(self.x.into(), self.y.into()) * TILE
    }
}

impl From<[i32; 2]> for TilePos {
    #[inline]
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<TilePos> for [i32; 2] {
    #[inline]
    fn from(tile: TilePos) -> Self {
        [tile.x, tile.y]
    }
}
