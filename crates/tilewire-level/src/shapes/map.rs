//! The result: a shape for each tile.

use std::fmt;

use tilewire_collide::{Shape, TilePos, Tiles, YAxis};

/// The collision shape of each tile of a level. As [`Tiles`], all outside the level is solid.
#[derive(Clone, PartialEq, Eq)]
pub struct Shapes {
    pub(super) size: [i32; 2],
    pub(super) y_axis: YAxis,
    /// Row by row from the top.
    pub(super) shapes: Vec<Shape>,
}

impl Shapes {
    /// The number of columns and rows.
    pub fn size(&self) -> [i32; 2] {
        self.size
    }

    /// What fills `tile`, if it is in the level.
    #[inline]
    pub fn get(&self, tile: impl Into<TilePos>) -> Option<Shape> {
        let TilePos { x, y } = tile.into();
        let inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        inside.then(|| self.shapes[(self.row(y) * self.size[0] + x) as usize])
    }

    /// Every tile that is not empty.
    pub fn iter(&self) -> impl Iterator<Item = (TilePos, Shape)> {
        let filled = (0..)
            .zip(&self.shapes)
            .filter(|&(_, &shape)| shape != Shape::EMPTY);
        filled.map(|(index, &shape)| {
            (
                TilePos::new(index % self.size[0], self.row(index / self.size[0])),
                shape,
            )
        })
    }

    /// As [`iter`](Self::iter), with each shape as its index in [`Shape::ALL`]. These serve as the
    /// tiles of a game that needs no others.
    pub fn ids(&self) -> impl Iterator<Item = (TilePos, u8)> {
        let id = |shape| {
            Shape::ALL
                .iter()
                .take_while(|&&other| other != shape)
                .count() as u8
        };
        self.iter().map(move |(tile, shape)| (tile, id(shape)))
    }

    /// Turns a y into a row from the top, and back.
    #[inline]
    pub(super) fn row(&self, y: i32) -> i32 {
        match self.y_axis {
            YAxis::Up => self.size[1] - 1 - y,
            YAxis::Down => y,
        }
    }
}

impl Tiles for Shapes {
    #[inline]
    fn shape(&self, tile: TilePos) -> Shape {
        self.get(tile).unwrap_or(Shape::SOLID)
    }

    #[inline]
    fn y_axis(&self) -> YAxis {
        self.y_axis
    }
}

impl fmt::Debug for Shapes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shapes")
            .field("size", &self.size)
            .field("y_axis", &self.y_axis)
            .finish_non_exhaustive()
    }
}
