use crate::geometry::TilePos;
use crate::shape::Shape;
use crate::y_axis::YAxis;

/// A map, as collision sees it. Any `Fn(TilePos) -> Shape` is one, with y up.
///
/// Any tile may be asked for, so what lies outside the map is the implementor's choice. A tile may
/// be asked for more than once in a call, and must give the same answer each time.
pub trait Tiles {
    /// What fills `tile`.
    fn shape(&self, tile: TilePos) -> Shape;

    /// Which way y grows in this map, and in every position and velocity used with it.
    #[inline]
    fn y_axis(&self) -> YAxis {
        YAxis::Up
    }
}

impl<F: Fn(TilePos) -> Shape> Tiles for F {
    #[inline]
    fn shape(&self, tile: TilePos) -> Shape {
        self(tile)
    }
}

/// Marks a map, such as a closure, as one whose y grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct YDown<T>(pub T);

impl<T: Tiles> Tiles for YDown<T> {
    #[inline]
    fn shape(&self, tile: TilePos) -> Shape {
        self.0.shape(tile)
    }

    #[inline]
    fn y_axis(&self) -> YAxis {
        YAxis::Down
    }
}
