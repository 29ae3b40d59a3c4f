//! A plain map, for games with no map type of their own.

use std::fmt;

use crate::geometry::TilePos;
use crate::shape::Shape;
use crate::tiles::Tiles;
use crate::units::MAX_COORDINATE;

/// A rectangle of shapes, at a byte a tile, whose first tile is (0, 0).
///
/// It is a map with y up; wrap it in [`YDown`](crate::YDown) for the other way.
///
/// ```
/// use tilewire_collide::{Grid, Shape, TilePos, Tiles};
///
/// let mut grid = Grid::new(64, 32, Shape::SOLID)?;
/// grid.set(TilePos::new(3, 0), Shape::FLOOR_RISING_RIGHT)?;
///
/// assert_eq!(grid.shape(TilePos::new(3, 0)), Shape::FLOOR_RISING_RIGHT);
/// assert_eq!(grid.shape(TilePos::new(4, 0)), Shape::EMPTY);
/// assert_eq!(grid.shape(TilePos::new(-1, 0)), Shape::SOLID);
/// # Ok::<(), tilewire_collide::GridError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Grid {
    width: u32,
    height: u32,
    outside: Shape,
    /// Each tile's place in [`Shape::ALL`], row by row. As zeros, an empty grid costs no memory yet.
    codes: Box<[u8]>,
}

/// Why a [`Grid`] could not be made or changed. The same call fails again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// A side is above [`MAX_COORDINATE`], or the area is above [`Grid::MAX_TILES`].
    #[error(
        "a grid of {width}x{height} is too large: the limits are {MAX_COORDINATE} tiles a side \
         and {} in all",
        Grid::MAX_TILES
    )]
    TooLarge {
        /// The width that was asked for.
        width: u32,
        /// The height that was asked for.
        height: u32,
    },
    /// The tile is not in the grid.
    #[error("tile ({}, {}) is outside the grid of {width}x{height}", tile.x, tile.y)]
    Outside {
        /// The tile that was to be set.
        tile: TilePos,
        /// The grid's width.
        width: u32,
        /// The grid's height.
        height: u32,
    },
}

impl Grid {
    /// The most tiles that a grid may have. They take 1 GiB.
    pub const MAX_TILES: u64 = 1 << 30;

    /// An empty grid, with `outside` in every tile beyond its edges.
    pub fn new(width: u32, height: u32, outside: Shape) -> Result<Self, GridError> {
        let tiles = u64::from(width) * u64::from(height);
        if width.max(height) > MAX_COORDINATE.unsigned_abs() || tiles > Self::MAX_TILES {
            return Err(GridError::TooLarge { width, height });
        }
        Ok(Self {
            width,
            height,
            outside,
            codes: vec![0; tiles as usize].into(),
        })
    }

    /// A grid that holds what `shape` gives for each tile, which it asks for row by row.
    pub fn from_fn(
        width: u32,
        height: u32,
        outside: Shape,
        mut shape: impl FnMut(TilePos) -> Shape,
    ) -> Result<Self, GridError> {
        let mut grid = Self::new(width, height, outside)?;
        for y in 0..height as i32 {
            for x in 0..width as i32 {
                let tile = TilePos::new(x, y);
                grid.set(tile, shape(tile))?;
            }
        }
        Ok(grid)
    }

    /// How many columns and rows it has.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// What fills `tile`; `None` if it is outside the grid.
    #[inline]
    pub fn get(&self, tile: TilePos) -> Option<Shape> {
        let code = self.codes[self.locate(tile)?];
        Some(Shape::ALL[usize::from(code)])
    }

    /// Fills `tile` with `shape`.
    pub fn set(&mut self, tile: TilePos, shape: Shape) -> Result<(), GridError> {
        let index = self.locate(tile).ok_or(GridError::Outside {
            tile,
            width: self.width,
            height: self.height,
        })?;
        self.codes[index] = shape.index();
        Ok(())
    }

    /// The byte that holds `tile`.
    #[inline]
    fn locate(&self, tile: TilePos) -> Option<usize> {
        // A negative coordinate becomes larger than any side.
        let (x, y) = (tile.x.cast_unsigned(), tile.y.cast_unsigned());
        (x < self.width && y < self.height).then(|| (y * self.width + x) as usize)
    }
}

impl Tiles for Grid {
    #[inline]
    fn shape(&self, tile: TilePos) -> Shape {
        self.get(tile).unwrap_or(self.outside)
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("width", &self.width)
            .field("height", &self.height)
            .field("outside", &self.outside)
            .finish_non_exhaustive()
    }
}
