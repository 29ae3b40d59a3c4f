//! Which levels of a world touch. It is worked out from their places, since only some layouts of
//! LDtk save it and Tiled never does.

use std::cmp::Ordering;

/// A level that touches or overlaps another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its index in [`Project::levels`](crate::Project::levels).
    pub level: usize,
    /// Where it lies.
    pub direction: Direction,
    /// Where its (0, 0) is, in the tiles of the level that lists it. Subtract this from the
    /// position of a body that crosses over.
    pub offset: [f64; 2],
}

/// Where a neighbour lies, as the player sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// Along the left edge.
    Left,
    /// Along the right edge.
    Right,
    /// Along the top edge.
    Above,
    /// Along the bottom edge.
    Below,
    /// At the top left corner only.
    AboveLeft,
    /// At the top right corner only.
    AboveRight,
    /// At the bottom left corner only.
    BelowLeft,
    /// At the bottom right corner only.
    BelowRight,
    /// Over the same ground, at the same depth.
    Overlapping,
    /// Over the same ground, at the next greater depth.
    InFront,
    /// Over the same ground, at the next lesser depth.
    Behind,
}

/// A level's place in its world, in pixels with y down.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) top_left: [i64; 2],
    pub(crate) size: [i64; 2],
    pub(crate) depth: i32,
}

impl Place {
    pub(crate) fn direction_of(self, other: Self) -> Option<Direction> {
        use Ordering::{Equal, Greater, Less};

        let deeper = i64::from(other.depth) - i64::from(self.depth);
        Some(match (self.side(other, 0)?, self.side(other, 1)?, deeper) {
            (Less, Equal, 0) => Direction::Left,
            (Greater, Equal, 0) => Direction::Right,
            (Equal, Less, 0) => Direction::Above,
            (Equal, Greater, 0) => Direction::Below,
            (Less, Less, 0) => Direction::AboveLeft,
            (Greater, Less, 0) => Direction::AboveRight,
            (Less, Greater, 0) => Direction::BelowLeft,
            (Greater, Greater, 0) => Direction::BelowRight,
            (Equal, Equal, 0) => Direction::Overlapping,
            (Equal, Equal, 1) => Direction::InFront,
            (Equal, Equal, -1) => Direction::Behind,
            _ => return None,
        })
    }

    /// Whether `other` touches before, overlaps or touches after, along one axis.
    fn side(self, other: Self, axis: usize) -> Option<Ordering> {
        let gap_after = other.top_left[axis] - (self.top_left[axis] + self.size[axis]);
        let gap_before = self.top_left[axis] - (other.top_left[axis] + other.size[axis]);
        match (gap_before, gap_after) {
            (0, _) => Some(Ordering::Less),
            (_, 0) => Some(Ordering::Greater),
            (..0, ..0) => Some(Ordering::Equal),
            _ => None,
        }
    }
}
