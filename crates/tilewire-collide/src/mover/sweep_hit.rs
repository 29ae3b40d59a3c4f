use crate::contact::{Contact, Side};
use crate::geometry::Aabb;

/// The first face that a box runs into: the answer of [`sweep`](crate::sweep).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SweepHit {
    pub(super) time: f64,
    pub(super) aabb: Aabb,
    pub(super) side: Side,
    pub(super) contact: Contact,
}

impl SweepHit {
    /// The share of the move that comes before the hit: at least 0, and less than 1.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The box, against the face.
    pub fn aabb(&self) -> Aabb {
        self.aabb
    }

    /// The side of the box that hit.
    pub fn side(&self) -> Side {
        self.side
    }

    /// The face: its normal and its tile.
    pub fn contact(&self) -> Contact {
        self.contact
    }
}
