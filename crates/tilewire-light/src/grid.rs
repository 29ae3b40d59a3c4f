use std::ops::Range;

/// How many neighbouring tiles of a row make a strip, the unit of vector work.
pub(crate) const STRIP: usize = 16;
/// Tiles that no light enters lie this deep around the area, so that no loop has an edge case.
pub(crate) const GUARD: usize = 4;

/// The layout that all planes of per-tile values share: the window, a margin around it from which
/// light can reach it, and the guard. Window and margin together are the area.
///
/// Columns (axis 0) and rows (axis 1) count from the plane's corner, guard included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// The world tile at the window's least x and y.
    pub(crate) origin: [i32; 2],
    pub(crate) size: [usize; 2],
    margin: usize,
    pub(crate) stride: usize,
}

impl Grid {
    pub(crate) fn new(size: [u32; 2], margin: u32) -> Self {
        let (size, margin) = (size.map(|side| side as usize), margin as usize);
        Self {
            origin: [0; 2],
            size,
            margin,
            stride: (size[0] + 2 * margin).next_multiple_of(STRIP) + 2 * GUARD,
        }
    }

    #[inline]
    pub(crate) fn window(&self, axis: usize) -> Range<usize> {
        GUARD + self.margin..GUARD + self.margin + self.size[axis]
    }

    #[inline]
    pub(crate) fn area(&self, axis: usize) -> Range<usize> {
        GUARD..GUARD + self.size[axis] + 2 * self.margin
    }

    pub(crate) fn height(&self) -> usize {
        self.area(1).end + GUARD
    }

    pub(crate) fn plane<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.stride * self.height()]
    }

    #[inline]
    pub(crate) fn index(&self, [x, y]: [usize; 2]) -> usize {
        y * self.stride + x
    }

    #[inline]
    pub(crate) fn row<'a, T>(&self, plane: &'a [T], y: usize) -> &'a [T] {
        &plane[y * self.stride..][..self.stride]
    }

    #[inline]
    pub(crate) fn row_mut<'a, T>(&self, plane: &'a mut [T], y: usize) -> &'a mut [T] {
        &mut plane[y * self.stride..][..self.stride]
    }

    /// One row to change, and two others to read.
    #[inline]
    pub(crate) fn row_mut_and<'a, T>(
        &self,
        plane: &'a mut [T],
        y: usize,
        others: [usize; 2],
    ) -> (&'a mut [T], [&'a [T]; 2]) {
        let span = |y| y * self.stride..(y + 1) * self.stride;
        let rows = plane.get_disjoint_mut([span(y), span(others[0]), span(others[1])]);
        let [row, first, second] = rows.expect("three different rows of the plane");
        (row, [first, second])
    }

    /// The world coordinate of a column or a row.
    #[inline]
    pub(crate) fn world(&self, axis: usize, at: usize) -> i32 {
        self.origin[axis].wrapping_add(at as i32 - self.window(axis).start as i32)
    }

    /// The column or row at a world coordinate, if it is in the area.
    pub(crate) fn local(&self, axis: usize, world: i32) -> Option<usize> {
        let at = world.wrapping_sub(self.world(axis, 0)) as u32 as usize;
        self.area(axis).contains(&at).then_some(at)
    }

    pub(crate) fn in_area(&self, [x, y]: [i32; 2]) -> Option<[usize; 2]> {
        Some([self.local(0, x)?, self.local(1, y)?])
    }

    pub(crate) fn in_window(&self, world: [i32; 2]) -> Option<[usize; 2]> {
        let is_inside =
            |[x, y]: &[usize; 2]| self.window(0).contains(x) && self.window(1).contains(y);
        self.in_area(world).filter(is_inside)
    }
}

pub(crate) fn widen(range: &Range<usize>, by: usize) -> Range<usize> {
    range.start.saturating_sub(by)..range.end + by
}

#[inline]
pub(crate) fn overlap(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}
