use crate::geometry::{Position, TilePos};
use crate::rays::crossing::{Impact, Line};

/// Where a [`Ray`](crate::Ray) hit something: a tile, a box that a
/// [`Broadphase`](crate::Broadphase) knows by its index, or a single box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RayHit<T = TilePos> {
    pub(crate) line: Line,
    pub(crate) impact: Impact,
    pub(crate) target: T,
}

impl<T> RayHit<T> {
    /// The share of the ray that comes before the hit: at least 0, and less than 1.
    #[inline]
    pub fn time(&self) -> f64 {
        self.impact.time.to_f64()
    }

    /// The point that was hit, rounded away from the face, so that a new ray can start there.
    pub fn point(&self) -> Position {
        Position((self.line.from + self.impact.part_of(self.line.delta)).as_ivec2())
    }

    /// The unit normal of the face that was hit; `None` if the ray starts inside.
    ///
    /// Of faces that meet at the point, it is the most level one that is in the open.
    #[inline]
    pub fn normal(&self) -> Option<[f32; 2]> {
        self.impact.unit_normal()
    }
}

impl RayHit<TilePos> {
    /// The tile that was hit.
    #[inline]
    pub fn tile(&self) -> TilePos {
        self.target
    }
}

impl RayHit<usize> {
    /// The index of the box that was hit.
    #[inline]
    pub fn index(&self) -> usize {
        self.target
    }
}
