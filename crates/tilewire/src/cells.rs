//! A hash grid of boxes, which their owner may move at any time.
//!
//! A box is listed in the cell of its least corner, in the finest of several grids whose cells are
//! at least as large as it is. Nothing is kept up until the first question is asked.

use tilewire_collide::{Aabb, Position, Ray, Size, UNITS_PER_TILE};

/// The finest cells are 4 tiles wide, and each level's are four times the last's.
const FIRST_SHIFT: u32 = 14;
const LEVELS: usize = 10;
const END: u32 = u32::MAX;
/// A ray is looked along in pieces of up to this many units.
const PIECE_UNITS: u64 = 4 * UNITS_PER_TILE as u64;

#[derive(Default)]
pub(crate) struct Cells {
    slots: Vec<Slot>,
    /// The first slot of each bucket. There is a power of two of them.
    heads: Vec<u32>,
    /// For each level, the longest side that a box in it has had, or 0.
    longest: [i32; LEVELS],
    /// Whether `slots` is right, but for those in `touched`.
    is_kept_up: bool,
    touched: Vec<u32>,
}

struct Slot {
    aabb: Aabb,
    cell: Cell,
    next: u32,
}

#[derive(Clone, Copy, PartialEq)]
struct Cell {
    level: u32,
    place: [i32; 2],
}

impl Cells {
    /// Notes that the box at `index` may change. One that is added at the end needs no note.
    #[inline]
    pub(crate) fn touch(&mut self, index: usize) {
        if self.is_kept_up && self.touched.last() != Some(&(index as u32)) {
            self.touched.push(index as u32);
            self.is_kept_up = self.touched.len() <= self.slots.len();
        }
    }

    /// Notes that any box may change, or its index.
    #[inline]
    pub(crate) fn touch_all(&mut self) {
        self.is_kept_up = false;
    }

    /// Catches up with what was touched. There are now `count` boxes.
    pub(crate) fn refresh(&mut self, count: usize, aabb_at: impl Fn(usize) -> Aabb) {
        if !self.is_kept_up || count > self.heads.len() {
            self.heads.clear();
            self.heads.resize((2 * count).next_power_of_two(), END);
            self.slots.clear();
            self.touched.clear();
            (self.longest, self.is_kept_up) = (Default::default(), true);
        }
        while let Some(index) = self.touched.pop().map(|index| index as usize) {
            if index < self.slots.len() {
                self.replace(index, aabb_at(index));
            }
        }
        for index in self.slots.len()..count {
            let slot = self.link(index, aabb_at(index));
            self.slots.push(slot);
        }
    }

    /// The indices of the boxes that overlap `region`, in order.
    pub(crate) fn in_region(&self, region: Aabb) -> Vec<usize> {
        let mut indices = Vec::new();
        self.overlapping(region, &mut indices);
        indices.sort_unstable();
        indices
    }

    /// The indices of the boxes that `ray` may hit, in order.
    pub(crate) fn beside_ray(&self, ray: Ray) -> Vec<usize> {
        let (start, way) = (ray.start().to_units(), (ray.end() - ray.start()).to_units());
        let length = way[0].unsigned_abs().max(way[1].unsigned_abs());
        let count = length.div_ceil(PIECE_UNITS).max(1) as i64;
        let point =
            |at: i64| [0, 1].map(|axis| (i64::from(start[axis]) + way[axis] * at / count) as i32);
        let region_of = |piece: i64| {
            let (from, to) = (point(piece), point(piece + 1));
            // The ends are rounded, by under a unit.
            let least = Position::from_units([0, 1].map(|axis| from[axis].min(to[axis]) - 2));
            let size = Size::from_units([0, 1].map(|axis| (from[axis] - to[axis]).abs() + 4));
            Aabb::new(least.ok()?, size.ok()?).ok()
        };
        let mut indices = Vec::new();
        for piece in 0..count {
            match region_of(piece).filter(|&it| !self.is_slower_than_a_scan(it, count as usize)) {
                Some(region) => self.overlapping(region, &mut indices),
                None => return (0..self.slots.len()).collect(),
            }
        }
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// Whether `questions` about regions like this one cost more than a look at every box.
    fn is_slower_than_a_scan(&self, region: Aabb, questions: usize) -> bool {
        let area = |(_, [x, y], [last_x, last_y]): (u32, [i32; 2], [i32; 2])| {
            (last_x - x + 1) as u64 * (last_y - y + 1) as u64
        };
        let cells: u64 = self.ranges(region).map(area).sum();
        cells.saturating_mul(questions as u64) > self.slots.len() as u64
    }

    /// Adds the indices of the boxes that overlap `region` to `out`, in any order.
    fn overlapping(&self, region: Aabb, out: &mut Vec<usize>) {
        if self.is_slower_than_a_scan(region, 1) {
            let slots = self.slots.iter().enumerate();
            return out.extend(slots.filter_map(|(i, it)| it.aabb.overlaps(region).then_some(i)));
        }
        for (level, first, last) in self.ranges(region) {
            for y in first[1]..=last[1] {
                for x in first[0]..=last[0] {
                    let place = [x, y];
                    let cell = Cell { level, place };
                    let mut index = self.heads[self.bucket(cell)] as usize;
                    while let Some(slot) = self.slots.get(index) {
                        if slot.cell == cell && slot.aabb.overlaps(region) {
                            out.push(index);
                        }
                        index = slot.next as usize;
                    }
                }
            }
        }
    }

    /// For each level in use, the first and the last cell whose boxes may overlap `region`.
    fn ranges(&self, region: Aabb) -> impl Iterator<Item = (u32, [i32; 2], [i32; 2])> {
        let levels = (0..).zip(self.longest).filter(|&(_, longest)| longest > 0);
        levels.map(move |(level, longest)| {
            let first = (region.position().to_units()).map(|edge| edge.saturating_sub(longest));
            let [first, last] = [first, region.max().to_units()].map(|it| place_of(it, level));
            (level, first, last)
        })
    }

    fn replace(&mut self, index: usize, aabb: Aabb) {
        let Slot { cell, next, .. } = self.slots[index];
        if self.cell_of(aabb) == cell {
            self.slots[index].aabb = aabb;
            return;
        }
        let bucket = self.bucket(cell);
        let mut before = self.heads[bucket] as usize;
        if before == index {
            self.heads[bucket] = next;
        } else {
            while self.slots[before].next as usize != index {
                before = self.slots[before].next as usize;
            }
            self.slots[before].next = next;
        }
        self.slots[index] = self.link(index, aabb);
    }

    #[inline]
    fn link(&mut self, index: usize, aabb: Aabb) -> Slot {
        let cell = self.cell_of(aabb);
        let bucket = self.bucket(cell);
        let next = std::mem::replace(&mut self.heads[bucket], index as u32);
        Slot { aabb, cell, next }
    }

    /// Also makes room for the box in its level.
    #[inline]
    fn cell_of(&mut self, aabb: Aabb) -> Cell {
        let [width, height] = aabb.size().to_units();
        let side = width.max(height);
        let bits = i32::BITS - (side - 1).leading_zeros();
        let level = bits.saturating_sub(FIRST_SHIFT).div_ceil(2);
        let longest = &mut self.longest[level as usize];
        *longest = side.max(*longest);
        let place = place_of(aabb.position().to_units(), level);
        Cell { level, place }
    }

    /// The cells of a row have neighbouring buckets, which a question reads together.
    #[inline]
    fn bucket(&self, cell: Cell) -> usize {
        let [x, y] = cell.place.map(i32::cast_unsigned);
        let row = (y ^ cell.level << 24).wrapping_mul(0x9e37_79b9);
        (row ^ row >> 16).wrapping_add(x) as usize & (self.heads.len() - 1)
    }
}

#[inline]
fn place_of(units: [i32; 2], level: u32) -> [i32; 2] {
    units.map(|units| (i64::from(units) >> (FIRST_SHIFT + 2 * level)) as i32)
}

#[test]
fn a_question_reads_only_the_boxes_that_were_touched() {
    let boxes: Vec<_> = (0..10_000)
        .map(|at| Aabb::from_tiles(f64::from(at) * 3.0, 0.0, 1.0, 1.0).unwrap())
        .collect();
    let (mut cells, reads) = (Cells::default(), std::cell::Cell::new(0));
    cells.refresh(boxes.len(), |index| boxes[index]);
    cells.touch(7);
    cells.refresh(boxes.len(), |_| {
        reads.set(reads.get() + 1);
        boxes[5000]
    });
    let mut found = Vec::new();
    cells.overlapping(boxes[5000], &mut found);
    assert_eq!((reads.get(), found), (1, vec![7, 5000]));
    assert!(!cells.is_slower_than_a_scan(boxes[5000], 1000));
}
