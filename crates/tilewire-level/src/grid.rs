//! A layer's cells: LDtk's values, or either editor's tiles.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use tilewire_collide::{TilePos, YAxis};

use crate::art::{Flip, Tile};
use crate::color::Color;
use crate::error::Result;
use crate::geometry::{Anchored, Rect, Space};

/// What is in a cell. All the cells of a layer that hold the same share one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The IntGrid value, or the tile's number in its tileset.
    pub value: u32,
    /// The IntGrid value's identifier or the tile's class, or nothing.
    pub name: String,
    /// The name of the IntGrid value's group, or nothing.
    pub group: String,
    /// The IntGrid value's colour. It is `None` for a tile, and for a value that is not defined.
    pub color: Option<Color>,
    /// The tile, if it is not an IntGrid value.
    pub tile: Option<Arc<Tile>>,
    /// How the tile is mirrored.
    pub flip: Flip,
    /// Where the tile is drawn, in pixels from the cell's top left.
    pub(crate) art: Rect,
}

impl Cell {
    /// Whether this is its name, its group, a tag of its tile, or a field of its tile that is true.
    /// Case does not matter.
    pub fn is(&self, name: &str) -> bool {
        self.names()
            .chain([self.group.as_str()])
            .any(|own| same_name(own, name))
    }

    /// The words that the designer gave to the value or the tile itself.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let of_tile = (self.tile.iter()).flat_map(|tile| {
            tile.tags
                .iter()
                .map(String::as_str)
                .chain(tile.fields.flags())
        });
        [self.name.as_str()]
            .into_iter()
            .chain(of_tile)
            .filter(|name| !name.is_empty())
    }
}

pub(crate) fn same_name(own: &str, wanted: &str) -> bool {
    !own.is_empty() && own.to_lowercase() == wanted.to_lowercase()
}

/// The cells of a layer. They are counted like the level's tiles, with the same y axis, and are
/// those tiles unless the layer has an offset or a grid size of its own.
#[derive(Clone, PartialEq)]
pub struct Grid {
    size: [i32; 2],
    cell_pixels: [f64; 2],
    space: Space,
    palette: Vec<Cell>,
    /// Row by row from the top. Each is 0 for nothing, or one more than an index in `palette`.
    slots: Vec<u32>,
    /// Indices in `slots` and in `palette`, of the tiles that LDtk has stacked under others.
    covered: Vec<(u32, u32)>,
}

impl Grid {
    /// The number of columns and rows.
    pub fn size(&self) -> [i32; 2] {
        self.size
    }

    /// What is in a cell, or on top if several tiles are stacked there.
    pub fn get(&self, cell: impl Into<TilePos>) -> Option<&Cell> {
        let TilePos { x, y } = cell.into();
        let inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        inside.then(|| self.cell_from_top([x, self.row(y)]))?
    }

    /// What is at a point of the level, whatever the layer's offset and grid size.
    pub fn at(&self, point: [f64; 2]) -> Option<&Cell> {
        let on_screen = self.space.on_screen(point);
        let [x, y] = [0, 1].map(|axis| {
            let pixel = on_screen[axis] * self.space.tile_pixels[axis] - self.space.shift[axis];
            pixel / self.cell_pixels[axis]
        });
        // A point on a line between two cells belongs to the one with the greater coordinate.
        let y = if self.space.y_axis == YAxis::Up {
            f64::from(self.size[1]) - y
        } else {
            y
        };
        self.get([x.floor() as i32, y.floor() as i32])
    }

    /// Every cell that holds something. A cell of stacked tiles comes once for each.
    pub fn iter(&self) -> impl Iterator<Item = (TilePos, &Cell)> {
        self.placed()
            .map(|([x, row], entry)| (TilePos::new(x, self.row(row)), &self.palette[entry]))
    }

    /// The box of a cell in the level.
    pub fn rect(&self, cell: impl Into<TilePos>) -> Rect {
        let TilePos { x, y } = cell.into();
        let top_left = self.top_left_pixel([x, self.row(y)]);
        self.space
            .rect(Anchored::from_top_left(top_left, self.cell_pixels))
    }

    /// Each distinct thing that the cells hold, and every value that an IntGrid layer defines.
    pub fn palette(&self) -> &[Cell] {
        &self.palette
    }

    /// Turns a y into a row from the top, and back.
    fn row(&self, y: i32) -> i32 {
        match self.space.y_axis {
            YAxis::Up => (self.size[1] - 1).saturating_sub(y),
            YAxis::Down => y,
        }
    }

    pub(crate) fn space(&self) -> Space {
        self.space
    }

    pub(crate) fn cell_pixels(&self) -> [f64; 2] {
        self.cell_pixels
    }

    pub(crate) fn top_left_pixel(&self, from_top: [i32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(from_top[axis]) * self.cell_pixels[axis])
    }

    pub(crate) fn cell_from_top(&self, [x, row]: [i32; 2]) -> Option<&Cell> {
        let slot = self.slots[(row * self.size[0] + x) as usize];
        Some(&self.palette[slot.checked_sub(1)? as usize])
    }

    /// The column, the row from the top and the index in the palette of all that the cells hold.
    pub(crate) fn placed(&self) -> impl Iterator<Item = ([i32; 2], usize)> {
        let on_top = (0..)
            .zip(&self.slots)
            .filter_map(|(at, slot)| Some((at, slot.checked_sub(1)?)));
        let columns = self.size[0];
        (self.covered.iter().copied().chain(on_top))
            .map(move |(at, entry)| ([at as i32 % columns, at as i32 / columns], entry as usize))
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("size", &self.size)
            .field("palette", &self.palette)
            .finish_non_exhaustive()
    }
}

/// Fills a grid. Cells with one key share an entry of the palette.
pub(crate) struct GridBuilder {
    grid: Grid,
    entries: BTreeMap<u64, u32>,
}

impl GridBuilder {
    /// The size must have been checked and paid for.
    pub(crate) fn new(size: [i32; 2], cell_pixels: [f64; 2], space: Space) -> Self {
        let slots = vec![0; (size[0] * size[1]) as usize];
        let grid = Grid {
            size,
            cell_pixels,
            space,
            palette: Vec::new(),
            slots,
            covered: Vec::new(),
        };
        Self {
            grid,
            entries: BTreeMap::new(),
        }
    }

    /// The index in the palette for `key`. The first use of a key calls `describe`.
    pub(crate) fn entry(
        &mut self,
        key: u64,
        describe: impl FnOnce() -> Result<Cell>,
    ) -> Result<u32> {
        if let Some(&entry) = self.entries.get(&key) {
            return Ok(entry);
        }
        let entry = self.grid.palette.len() as u32;
        self.grid.palette.push(describe()?);
        self.entries.insert(key, entry);
        Ok(entry)
    }

    /// Puts an entry on top of a cell, given by its column and its row from the top.
    pub(crate) fn put(&mut self, [x, row]: [i64; 2], entry: u32) {
        let [columns, rows] = self.grid.size.map(i64::from);
        if (0..columns).contains(&x) && (0..rows).contains(&row) {
            let at = (row * columns + x) as u32;
            let old = std::mem::replace(&mut self.grid.slots[at as usize], entry + 1);
            self.grid
                .covered
                .extend(old.checked_sub(1).map(|old| (at, old)));
        }
    }

    pub(crate) fn finish(self) -> Grid {
        self.grid
    }
}
