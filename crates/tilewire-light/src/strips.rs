use std::ops::{BitAnd, BitOr, BitOrAssign, Range};

use crate::grid::{GUARD, STRIP};

/// A set of the strips of one row. Each is named by its first column.
#[derive(Clone, Copy, Default)]
pub(crate) struct Strips(u64);

impl Strips {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const MAX_COLUMNS: usize = u64::BITS as usize * STRIP;

    /// The strip that holds a column of the area.
    #[inline]
    pub(crate) fn at(column: usize) -> Self {
        Self(1 << ((column - GUARD) / STRIP))
    }

    /// The strips that hold a range of the area's columns, which must not be empty.
    #[inline]
    pub(crate) fn covering(columns: Range<usize>) -> Self {
        let (first, last) = (Self::at(columns.start).0, Self::at(columns.end - 1).0);
        Self(last | (last - first))
    }

    /// Adds the strip on each side of each.
    #[inline]
    pub(crate) fn widened(self) -> Self {
        Self(self.0 << 1 | self.0 | self.0 >> 1)
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Runs `test` on each strip, and keeps those that pass.
    #[inline]
    pub(crate) fn keep(self, mut test: impl FnMut(usize) -> bool) -> Self {
        let (mut left, mut kept) = (self.0, 0);
        while left != 0 {
            let bit = left.trailing_zeros() as usize;
            kept |= u64::from(test(GUARD + bit * STRIP)) << bit;
            left &= left - 1;
        }
        Self(kept)
    }
}

impl Iterator for Strips {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let bit = (self.0 != 0).then(|| self.0.trailing_zeros())?;
        self.0 &= self.0 - 1;
        Some(GUARD + bit as usize * STRIP)
    }
}

impl BitOr for Strips {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Strips {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Strips {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
