use glam::IVec2;

use crate::error::Error;
use crate::geometry::offset::Offset;
use crate::geometry::position::Position;
use crate::geometry::size::Size;
use crate::geometry::tile_pos::TilePos;

/// An axis-aligned box that lies wholly in range.
///
/// It is half-open: it holds its least corner and not its greatest, so boxes that touch do not
/// overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Aabb {
    position: Position,
    size: Size,
}

impl Aabb {
    /// The box whose least corner is `position`: the lower left with y up, the upper left with y down.
    #[inline]
    pub fn new(position: Position, size: Size) -> Result<Self, Error> {
        Position::from_wide(position.wide() + size.wide())?;
        Ok(Self { position, size })
    }

    /// The box nearest to this least corner and size, which are in tiles.
    pub fn from_tiles(x: f64, y: f64, width: f64, height: f64) -> Result<Self, Error> {
        Self::new(
            Position::from_tiles(x, y)?,
            Size::from_tiles(width, height)?,
        )
    }

    /// The corner with the least coordinates.
    #[inline]
    pub fn position(self) -> Position {
        self.position
    }

    /// The width and height.
    #[inline]
    pub fn size(self) -> Size {
        self.size
    }

    /// The corner with the greatest coordinates, which is just outside the box.
    #[inline]
    pub fn max(self) -> Position {
        Position(self.position.0 + self.size.0)
    }

    /// The middle, rounded down to a unit.
    #[inline]
    pub fn center(self) -> Position {
        Position(self.position.0 + self.size.0 / 2)
    }

    /// The same box, displaced by `offset` with no regard to tiles.
    #[inline]
    pub fn moved_by(self, offset: Offset) -> Result<Self, Error> {
        Self::new(self.position.moved_by(offset)?, self.size)
    }

    /// As [`moved_by`](Self::moved_by), for a caller who knows that the box stays in range.
    #[inline]
    pub(crate) fn nudged(self, by: IVec2) -> Self {
        let position = Position(self.position.0 + by);
        Self { position, ..self }
    }

    /// Whether the boxes share some area.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.position.0.cmplt(other.max().0) & other.position.0.cmplt(self.max().0)).all()
    }

    /// Whether the point is in the box.
    #[inline]
    pub fn contains(self, point: Position) -> bool {
        (self.position.0.cmple(point.0) & point.0.cmplt(self.max().0)).all()
    }
}

impl TilePos {
    /// The square that the tile covers.
    pub fn aabb(self) -> Result<Aabb, Error> {
        Aabb::new(Position::in_tile(self, Offset::ZERO)?, Size::TILE)
    }
}
