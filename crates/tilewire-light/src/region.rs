use std::ops::{Index, Range};

use crate::grid::{Grid, STRIP};
use crate::strips::Strips;

/// A part of the grid, in whole strips. Indexing it by a row gives that row's strips.
#[derive(Clone)]
pub(crate) struct Region {
    strips: Vec<Strips>,
    rows: Range<usize>,
}

impl Region {
    pub(crate) fn new(grid: &Grid) -> Self {
        Self {
            strips: vec![Strips::NONE; grid.height()],
            rows: 0..0,
        }
    }

    /// Adds a rectangle, which must not be empty.
    pub(crate) fn insert(&mut self, [columns, rows]: [Range<usize>; 2]) {
        self.insert_strips(rows, Strips::covering(columns));
    }

    pub(crate) fn insert_all(&mut self, other: &Self) {
        other
            .iter()
            .for_each(|(y, strips)| self.insert_strips(y..y + 1, strips));
    }

    fn insert_strips(&mut self, rows: Range<usize>, strips: Strips) {
        self.strips[rows.clone()]
            .iter_mut()
            .for_each(|row| *row |= strips);
        self.rows = if self.rows.is_empty() {
            rows
        } else {
            self.rows.start.min(rows.start)..self.rows.end.max(rows.end)
        };
    }

    pub(crate) fn clear(&mut self) {
        self.strips[self.rows.clone()].fill(Strips::NONE);
        self.rows = 0..0;
    }

    /// From the first row that has any strips to the last.
    #[inline]
    pub(crate) fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, Strips)> {
        self.rows().map(|y| (y, self.strips[y]))
    }

    pub(crate) fn tile_count(&self) -> usize {
        self.iter().map(|(_, strips)| strips.count() * STRIP).sum()
    }
}

impl Index<usize> for Region {
    type Output = Strips;

    #[inline]
    fn index(&self, y: usize) -> &Strips {
        &self.strips[y]
    }
}
