use tilewire_collide::{Shape, TilePos, Tiles, YAxis};

use crate::error::Cause;

/// A rectangle of tiles. Tile (0, 0) is the top left, y grows downwards, and all outside is solid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    name: String,
    width: i32,
    height: i32,
    shapes: Vec<Shape>,
}

impl Level {
    /// The most tiles along either side.
    pub const MAX_SIDE: usize = 65_536;
    /// The most tiles in all: 4,096 by 4,096, for example.
    pub const MAX_TILES: usize = 1 << 24;

    pub(crate) fn empty(name: &str, width: usize, height: usize) -> Result<Self, Cause> {
        if width.max(height) > Self::MAX_SIDE || width.saturating_mul(height) > Self::MAX_TILES {
            return Err(Cause::LevelTooLarge { width, height });
        }
        Ok(Self {
            name: name.replace(char::is_control, "?"),
            width: width as i32,
            height: height as i32,
            shapes: vec![Shape::EMPTY; width * height],
        })
    }

    /// What to call the level. It has no control characters.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of columns.
    pub fn width(&self) -> i32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> i32 {
        self.height
    }

    /// Whether `tile` is inside the level.
    pub fn contains(&self, tile: TilePos) -> bool {
        self.index(tile).is_some()
    }

    /// Every tile's position, row by row from the top.
    pub fn positions(&self) -> impl Iterator<Item = TilePos> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| TilePos::new(x, y)))
    }

    /// Sets a tile, and returns whether that changed it. What lies outside never changes.
    pub fn set(&mut self, tile: TilePos, shape: Shape) -> bool {
        self.index(tile)
            .is_some_and(|index| std::mem::replace(&mut self.shapes[index], shape) != shape)
    }

    #[inline]
    pub(crate) fn index(&self, tile: TilePos) -> Option<usize> {
        let inside = (0..self.width).contains(&tile.x) && (0..self.height).contains(&tile.y);
        inside.then(|| (tile.y * self.width + tile.x) as usize)
    }
}

impl Tiles for Level {
    #[inline]
    fn shape(&self, tile: TilePos) -> Shape {
        self.index(tile)
            .map_or(Shape::SOLID, |index| self.shapes[index])
    }

    #[inline]
    fn y_axis(&self) -> YAxis {
        YAxis::Down
    }
}
