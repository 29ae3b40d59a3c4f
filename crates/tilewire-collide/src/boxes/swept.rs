use glam::I64Vec2;

use crate::error::Error;
use crate::geometry::{Aabb, Offset, Position, Size};
use crate::rays::{Impact, Line};

/// How two moving boxes first meet: the answer of [`Aabb::sweep_against`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoxHit {
    impact: Impact,
    offsets: [Offset; 2],
}

impl BoxHit {
    /// The share of the move that comes before the hit: at least 0, and less than 1.
    pub fn time(&self) -> f64 {
        self.impact.time.to_f64()
    }

    /// The normal of the other box's face; `None` if the boxes overlap at the start.
    ///
    /// It is vertical if they meet corner to corner.
    pub fn normal(&self) -> Option<[f32; 2]> {
        self.impact.unit_normal()
    }

    /// How far this box and the other have come, rounded so that their faces touch exactly.
    pub fn travelled(&self) -> [Offset; 2] {
        self.offsets
            .map(|offset| Offset(self.impact.part_of(offset.0)))
    }
}

impl Aabb {
    /// When this box first runs into `other`, as both move at constant velocity over the same time.
    ///
    /// It is a hit only if they overlap at some moment, however short. Boxes that slide along each
    /// other, or end up just touching, do not hit.
    ///
    /// ```
    /// use tilewire_collide::{Aabb, Offset};
    ///
    /// let bullet = Aabb::from_tiles(0.0, 5.0, 0.25, 0.25)?;
    /// let player = Aabb::from_tiles(50.25, 0.0, 1.0, 2.0)?;
    /// let (shot, jump) = (Offset::from_tiles(100.0, 0.0)?, Offset::from_tiles(0.0, 8.0)?);
    ///
    /// let hit = bullet.sweep_against(shot, player, jump).expect("their paths cross");
    /// assert_eq!((hit.time(), hit.normal()), (0.5, Some([-1.0, 0.0])));
    /// # Ok::<(), tilewire_collide::Error>(())
    /// ```
    pub fn sweep_against(
        self,
        offset: Offset,
        other: Self,
        other_offset: Offset,
    ) -> Option<BoxHit> {
        // As the other box sees it, this one's corner runs into a box of both their sizes.
        let line = Line {
            from: self.position().wide(),
            delta: offset.0 - other_offset.0,
        };
        let min = other.position().wide() - self.size().wide();
        Some(BoxHit {
            impact: line.enters(min, other.max().wide())?,
            offsets: [offset, other_offset],
        })
    }

    /// The least box that holds this one all along `offset`: what a [`Broadphase`] needs to find
    /// the pairs for [`sweep_against`](Self::sweep_against).
    ///
    /// [`Broadphase`]: crate::Broadphase
    pub fn swept_bounds(self, offset: Offset) -> Result<Self, Error> {
        let end = self.moved_by(offset)?;
        let size = (self.size().wide() + offset.0.abs()).min(I64Vec2::splat(i32::MAX.into()));
        Self::new(
            Position(self.position().0.min(end.position().0)),
            Size::from_units(size.as_ivec2().into())?,
        )
    }
}
