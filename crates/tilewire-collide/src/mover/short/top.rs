//! Which of several floor faces a box touches, chosen with no branch.

use std::hint::select_unpredictable;

use glam::IVec2;

/// The best face so far, and the next best. Each is one number, of which the greater wins.
///
/// From the highest bits down it holds the face's height, its nearness to the box's middle, its
/// tile's column and row, and its rate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Top {
    best: i64,
    next: i64,
}

const HEIGHT_SHIFT: u32 = 32;
const NEARNESS_SHIFT: u32 = 12;
const STEEPEST_FALL: i32 = -2;

impl Top {
    pub(super) const NONE: Self = Self {
        best: i64::MIN,
        next: i64::MIN,
    };

    /// One face. The coordinates of its `tile` are from 0 to 15.
    #[inline(always)]
    pub(super) fn new(height: i32, off_middle: i32, tile: IVec2, rate: i32) -> Self {
        debug_assert_eq!(tile & 15, tile);
        let nearness = i32::from(u16::MAX) - off_middle;
        let rest =
            (nearness << NEARNESS_SHIFT) + (tile.x << 8) + (tile.y << 4) + rate - STEEPEST_FALL;
        Self {
            best: (i64::from(height) << HEIGHT_SHIFT) | i64::from(rest.cast_unsigned()),
            ..Self::NONE
        }
    }

    #[inline(always)]
    pub(super) fn select(condition: bool, if_true: Self, if_false: Self) -> Self {
        Self {
            best: select_unpredictable(condition, if_true.best, if_false.best),
            next: select_unpredictable(condition, if_true.next, if_false.next),
        }
    }

    /// Lets one more face compete.
    #[inline(always)]
    pub(super) fn add(&mut self, face: Self) {
        self.next = self.next.max(self.best.min(face.best));
        self.best = self.best.max(face.best);
    }

    #[inline(always)]
    pub(super) fn tile(self) -> IVec2 {
        IVec2::new(self.best as i32 >> 8, self.best as i32 >> 4) & 15
    }

    /// The half units that the face rises for each unit of x.
    #[inline(always)]
    pub(super) fn rate(self) -> i32 {
        (self.best as i32 & 15) + STEEPEST_FALL
    }

    /// Unless another face is as high and as near.
    #[inline(always)]
    pub(super) fn unless_tied(self) -> Option<Self> {
        ((self.best ^ self.next) >> NEARNESS_SHIFT != 0).then_some(self)
    }

    /// Unless another face is as high.
    #[inline(always)]
    pub(super) fn unless_shared(self) -> Option<Self> {
        ((self.best ^ self.next) >> HEIGHT_SHIFT != 0).then_some(self)
    }
}
