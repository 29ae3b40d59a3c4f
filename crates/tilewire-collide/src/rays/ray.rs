use glam::I64Vec2;

use crate::error::Error;
use crate::geometry::{Aabb, Position};
use crate::rays::blocked::Obstacles;
use crate::rays::crossing::Line;
use crate::rays::hit::RayHit;
use crate::rays::walk::Walk;
use crate::tiles::Tiles;

/// The straight line from one point to another, with no width.
///
/// A ray is stopped at the first point between its ends where it has solid on both sides. So it
/// may graze a corner, run along a floor, and start or end on a face, but it cannot slip between
/// two tiles that touch. A ray of no length hits nothing.
///
/// ```
/// use tilewire_collide::{Position, Ray, Shape, TilePos};
///
/// let wall = |tile: TilePos| Shape::solid_if(tile.x == 4);
/// let ray = Ray::new(Position::from_tiles(0.0, 0.5)?, Position::from_tiles(8.0, 2.5)?);
///
/// let hit = ray.cast(&wall)?.expect("the wall is in the way");
/// assert_eq!(hit.point().to_tiles(), [4.0, 1.5]);
/// assert_eq!(hit.normal(), Some([-1.0, 0.0]));
/// assert!(!ray.has_line_of_sight(&wall)?);
/// # Ok::<(), tilewire_collide::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ray {
    start: Position,
    end: Position,
    max_tiles: u64,
}

impl Ray {
    /// How many tiles a ray may cross, unless [`with_max_tiles`](Self::with_max_tiles) says otherwise.
    pub const DEFAULT_MAX_TILES: u64 = 1 << 20;

    /// The ray from `start` to `end`.
    #[inline]
    pub fn new(start: Position, end: Position) -> Self {
        let max_tiles = Self::DEFAULT_MAX_TILES;
        Self {
            start,
            end,
            max_tiles,
        }
    }

    /// Sets how many tiles the ray may cross: one, and one more for each new row or column.
    #[inline]
    #[must_use]
    pub fn with_max_tiles(self, max_tiles: u64) -> Self {
        Self { max_tiles, ..self }
    }

    /// Where the ray starts.
    #[inline]
    pub fn start(self) -> Position {
        self.start
    }

    /// Where the ray ends.
    #[inline]
    pub fn end(self) -> Position {
        self.end
    }

    /// The first tile that stops the ray. A one-way tile stops a ray that comes down onto its top.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyTiles`], before any tile is read, if the whole ray is past its limit.
    #[inline]
    pub fn cast(self, tiles: &(impl Tiles + ?Sized)) -> Result<Option<RayHit>, Error> {
        self.first_hit(tiles, true)
    }

    /// Whether each end can be seen from the other. One-way tiles hide nothing, so the answer is
    /// the same both ways.
    ///
    /// # Errors
    ///
    /// As for [`cast`](Self::cast).
    #[inline]
    pub fn has_line_of_sight(self, tiles: &(impl Tiles + ?Sized)) -> Result<bool, Error> {
        Ok(self.first_hit(tiles, false)?.is_none())
    }

    /// Where the ray gets into a box. To touch its outline is not to get in.
    pub fn cast_at_box(self, aabb: Aabb) -> Option<RayHit<()>> {
        self.hit_rectangle(aabb.position().wide(), aabb.max().wide(), ())
    }

    pub(crate) fn hit_rectangle<T>(
        self,
        min: I64Vec2,
        max: I64Vec2,
        target: T,
    ) -> Option<RayHit<T>> {
        let line = self.line();
        let impact = line.enters(min, max).filter(|_| self.start != self.end)?;
        Some(RayHit {
            line,
            impact,
            target,
        })
    }

    #[inline]
    pub(crate) fn line(self) -> Line {
        Line {
            from: self.start.wide(),
            delta: (self.end - self.start).0,
        }
    }

    #[inline]
    fn first_hit(
        self,
        tiles: &(impl Tiles + ?Sized),
        one_way_blocks: bool,
    ) -> Result<Option<RayHit>, Error> {
        let line = self.line();
        let walk = Walk::new(line);
        if walk.tiles_left() > self.max_tiles {
            return Err(Error::TooManyTiles {
                tiles: walk.tiles_left(),
                limit: self.max_tiles,
            });
        }
        let obstacles = Obstacles {
            tiles,
            line,
            one_way_blocks,
        };
        Ok(obstacles.first_hit(walk).map(|(target, impact)| RayHit {
            line,
            impact,
            target,
        }))
    }
}
