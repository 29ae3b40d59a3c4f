use glam::IVec2;

use crate::contact::{Contacts, Side};
use crate::geometry::{Aabb, Position};
use crate::y_axis::YAxis;

/// What came of a move, or of a [`Body`](crate::Body)'s step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moved {
    pub(super) aabb: Aabb,
    pub(super) peak: Position,
    pub(super) contacts: Contacts,
    pub(super) hits: Contacts,
    pub(super) started_inside: bool,
    pub(super) crushed: bool,
}

impl Moved {
    /// The box, where it ended.
    #[inline]
    pub fn aabb(&self) -> Aabb {
        self.aabb
    }

    /// The box's position at the end.
    #[inline]
    pub fn position(&self) -> Position {
        self.aabb.position()
    }

    /// What the box touches at the end. Of several faces on one side, the nearest to its middle.
    #[inline]
    pub fn contacts(&self) -> &Contacts {
        &self.contacts
    }

    /// What blocked the box on the way, one face for each side, whether or not it still touches.
    ///
    /// If a slide ends against something on that side, this is the same face as the contact.
    #[inline]
    pub fn hits(&self) -> &Contacts {
        &self.hits
    }

    /// A position at which the box was highest on the way.
    #[inline]
    pub fn peak(&self) -> Position {
        self.peak
    }

    /// Whether the box set out from inside something solid. [`push_out`](crate::push_out) frees it.
    #[inline]
    pub fn started_inside(&self) -> bool {
        self.started_inside
    }

    /// Whether a moving solid pushed the box and it had no room to give way.
    ///
    /// A solid that is left overlapping the box shows in later steps as
    /// [`started_inside`](Self::started_inside), and as a crush only while it presses deeper.
    #[inline]
    pub fn crushed(&self) -> bool {
        self.crushed
    }

    /// A move that has not begun.
    #[inline]
    pub(super) fn at(aabb: Aabb) -> Self {
        Self {
            aabb,
            peak: aabb.position(),
            contacts: Contacts::default(),
            hits: Contacts::default(),
            started_inside: false,
            crushed: false,
        }
    }

    /// A move that meets nothing, and is known to stay in range.
    #[inline(always)]
    pub(super) fn straight(start: Aabb, by: IVec2, y_axis: YAxis) -> Self {
        let aabb = start.nudged(by);
        let has_risen = i64::from(by.y) * y_axis.up() > 0;
        Self {
            peak: if has_risen { aabb } else { start }.position(),
            ..Self::at(aabb)
        }
    }

    /// Adds a leg that starts where this move has got to.
    #[inline(always)]
    pub(super) fn extend(&mut self, leg: &Self, y_axis: YAxis) {
        if (leg.peak - self.peak).0.y * y_axis.up() > 0 {
            self.peak = leg.peak;
        }
        for side in Side::ALL {
            if let Some(hit) = leg.hits.on(side) {
                self.hits.add(side, hit);
            }
        }
        self.aabb = leg.aabb;
        self.contacts = leg.contacts;
        self.started_inside |= leg.started_inside;
    }
}
