use glam::{I64Vec2, IVec2};

use crate::error::Error;
use crate::geometry::offset::Offset;
use crate::geometry::position::Position;
use crate::geometry::size::Size;
use crate::geometry::tile_pos::TilePos;
use crate::units::{MAX_COORDINATE, TILE};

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

    /// The box with `x` tiles more on its left and right, and `y` more above and below, as far as
    /// the range allows. A negative number or a NaN adds nothing.
    #[must_use]
    pub fn grown(self, x: f64, y: f64) -> Self {
        let limit = I64Vec2::splat(i64::from(MAX_COORDINATE) * TILE);
        let wanted = I64Vec2::from([x, y].map(|tiles| (tiles * TILE as f64).round() as i64));
        let margin = wanted.clamp(I64Vec2::ZERO, (limit - self.size.wide()) / 2);
        let min = (self.position.wide() - margin).max(-limit);
        let max = (self.max().wide() + margin).min(limit);
        Self {
            position: Position(min.as_ivec2()),
            size: Size((max - min).as_ivec2()),
        }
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

#[test]
fn a_grown_box_stays_in_range() {
    let aabb = Aabb::from_tiles(499_990.0, 0.0, 1.0, 2.0).unwrap();
    let grown = Aabb::from_tiles(499_970.0, -0.5, 30.0, 3.0);
    assert_eq!(Ok(aabb.grown(20.0, 0.5)), grown);
    assert_eq!(aabb.grown(-1.0, f64::NAN), aabb);
    let largest = aabb.grown(f64::INFINITY, f64::INFINITY);
    assert_eq!(largest.size().to_tiles(), [250_009.5, 500_000.0]);
}
