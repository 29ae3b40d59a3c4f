//! Which entities lie in which viewer's region of interest.
//!
//! Most entities are in nobody's. So the cells that regions touch are marked first, and one pass
//! sorts the entities in those cells by cell. Each viewer then tests those in its own cells, on
//! whichever thread it is written.

use std::ops::Range;

use tilewire_collide::{Aabb, UNITS_PER_TILE};

/// A cell is this many tiles a side.
const CELL_TILES: i32 = 32;
/// The grid wraps around. Places that share a cell cost a test, and change no answer.
const MAX_CELLS: [u32; 2] = [256, 128];
/// The grid is this many cells larger than the map, since regions reach past its edges.
const SPARE_CELLS: u32 = 4;

#[derive(Default)]
pub(super) struct InterestGrid {
    layout: Layout,
    regions: Vec<Aabb>,
    /// For each cell, its number from 1 if a region touches it, or else 0.
    numbers: Vec<u16>,
    /// The cells that have a number.
    watched: Vec<usize>,
    /// Each entity's box and number, once for each watched cell that it touches, cell by cell.
    boxes: Vec<(Aabb, u32)>,
    /// For each cell's number, where its boxes begin; then the end of the last.
    starts: Vec<u32>,
    /// The boxes before they are sorted, each with its cell's number.
    unsorted: Vec<(u16, (Aabb, u32))>,
    entity_count: u32,
}

/// The columns and rows of cells. Each is a power of two.
#[derive(Clone, Copy, Default)]
struct Layout([i32; 2]);

/// Buffers for [`InterestGrid::entities_in`].
#[derive(Default)]
pub(super) struct Nearby {
    /// A bit for each entity, which puts them in order and drops repeats. All are clear between calls.
    bits: Vec<u64>,
    /// The words of `bits` that are not zero, each with the number of its first entity.
    words: Vec<(u64, u32)>,
    list: Vec<u32>,
}

impl InterestGrid {
    /// Begins a round, on a map of this many tiles.
    pub(super) fn watch(&mut self, regions: &[Aabb], map_size: [i32; 2]) {
        for cell in self.watched.drain(..) {
            self.numbers[cell] = 0;
        }
        self.layout = Layout::for_map(map_size);
        self.numbers.resize(self.layout.len(), 0);
        regions.clone_into(&mut self.regions);
        for &region in regions {
            self.layout.for_each_cell(region, |cell| {
                if self.numbers[cell] == 0 {
                    self.watched.push(cell);
                    self.numbers[cell] = self.watched.len() as u16;
                }
            });
        }
    }

    /// Offers each entity to `accept`, with whether it may be in a region. Those that it takes are
    /// numbered from 0.
    #[inline]
    pub(super) fn fill<E>(
        &mut self,
        entities: impl Iterator<Item = (Aabb, E)>,
        mut accept: impl FnMut(E, bool) -> bool,
    ) {
        self.unsorted.clear();
        // A small box touches up to four cells. With room for that, no mere move allocates.
        self.unsorted.reserve(4 * self.entity_count as usize);
        self.entity_count = 0;
        for (aabb, entity) in entities {
            let before = self.unsorted.len();
            self.layout.for_each_cell(aabb, |cell| {
                if let number @ 1.. = self.numbers[cell] {
                    self.unsorted.push((number, (aabb, self.entity_count)));
                }
            });
            match accept(entity, self.unsorted.len() > before) {
                true => self.entity_count += 1,
                false => self.unsorted.truncate(before),
            }
        }
        self.sort();
    }

    /// The numbers of the entities that overlap the region with this index, in rising order.
    pub(super) fn entities_in<'a>(&self, region: usize, nearby: &'a mut Nearby) -> &'a [u32] {
        let (region, bits) = (self.regions[region], &mut nearby.bits);
        bits.resize(self.entity_count.div_ceil(u64::BITS) as usize, 0);
        self.layout.for_each_cell(region, |cell| {
            // Half of them overlap, so a branch would cost more than the write.
            for &(aabb, entity) in &self.boxes[self.span(cell)] {
                let bit = u64::from(region.overlaps(aabb)) << (entity % u64::BITS);
                bits[(entity / u64::BITS) as usize] |= bit;
            }
        });
        nearby.take_bits()
    }

    /// A counting sort by cell.
    fn sort(&mut self) {
        self.starts.clear();
        self.starts.resize(self.watched.len() + 2, 0);
        for &(number, _) in &self.unsorted {
            self.starts[usize::from(number)] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        if let Some(&(_, any)) = self.unsorted.first() {
            let room = self.unsorted.capacity().saturating_sub(self.boxes.len());
            self.boxes.reserve(room);
            self.boxes.resize(self.unsorted.len(), any);
        }
        for &(number, item) in &self.unsorted {
            let start = &mut self.starts[usize::from(number)];
            *start -= 1;
            self.boxes[*start as usize] = item;
        }
    }

    /// Where a watched cell's boxes are.
    fn span(&self, cell: usize) -> Range<usize> {
        let number = usize::from(self.numbers[cell]);
        self.starts[number] as usize..self.starts[number + 1] as usize
    }
}

impl Nearby {
    /// Lists the bits that are set, and clears them. How many a word has cannot be foreseen, so both
    /// loops write at every step, and move on only past what counts.
    fn take_bits(&mut self) -> &[u32] {
        self.words.resize(self.bits.len(), (0, 0));
        (self.list).resize(self.bits.len() * u64::BITS as usize + 1, 0);
        let (words, list) = (&mut self.words[..], &mut self.list[..]);
        let (mut word_count, mut count) = (0, 0);
        for (word, first) in (self.bits.iter_mut()).zip((0..).step_by(u64::BITS as usize)) {
            words[word_count] = (*word, first);
            word_count += usize::from(std::mem::take(word) != 0);
        }
        for &(mut word, first) in &words[..word_count] {
            while word != 0 {
                for _ in 0..2 {
                    list[count] = first + word.trailing_zeros();
                    count += usize::from(word != 0);
                    word &= word.wrapping_sub(1);
                }
            }
        }
        &list[..count]
    }
}

impl Layout {
    fn for_map(tiles: [i32; 2]) -> Self {
        Self([0, 1].map(|axis| {
            let cells = (tiles[axis] / CELL_TILES) as u32 + SPARE_CELLS;
            cells.next_power_of_two().min(MAX_CELLS[axis]) as i32
        }))
    }

    fn len(self) -> usize {
        (self.0[0] * self.0[1]) as usize
    }

    /// Visits, once, each cell that a box touches.
    #[inline(always)]
    fn for_each_cell(self, aabb: Aabb, mut visit: impl FnMut(usize)) {
        let Self([columns, rows]) = self;
        let cell_at = |x: i32, y: i32| ((y & (rows - 1)) * columns + (x & (columns - 1))) as usize;
        let place = |units: i32| units.div_euclid(CELL_TILES * UNITS_PER_TILE);
        let ([x, y], [end_x, end_y]) = (aabb.position().to_units(), aabb.max().to_units());
        let (left, top, right, bottom) = (place(x), place(y), place(end_x), place(end_y));
        if (left, top) == (right, bottom) {
            return visit(cell_at(left, top));
        }
        for y in top..(bottom + 1).min(top + rows) {
            for x in left..(right + 1).min(left + columns) {
                visit(cell_at(x, y));
            }
        }
    }
}

#[test]
fn each_region_gets_just_the_boxes_that_overlap_it_in_order() {
    let mut rng = fastrand::Rng::with_seed(1);
    // Wider and taller than the grid, on both sides of zero, and with boxes that are so too.
    let mut boxes = |count: usize| -> Vec<Aabb> {
        let random = |_| {
            let scale = [1.0, 100.0, 2_000.0, 30_000.0][rng.usize(..4)];
            let [x, y] = [40_000.0, 3_000.0].map(|span| span * (rng.f64() - 0.5));
            let [width, height] = [(); 2].map(|()| 0.1 + scale * rng.f64());
            Aabb::from_tiles(x, y, width, height).unwrap()
        };
        (0..count).map(random).collect()
    };
    let mut grid = InterestGrid::default();
    for viewers in [20, 0, 1, 7] {
        let (regions, entities) = (boxes(viewers), boxes(200));
        let seen = overlaps(&mut grid, &regions, &entities);
        for (seen, region) in seen.into_iter().zip(regions) {
            let overlapping = (0..200).filter(|&entity| entities[entity as usize].overlaps(region));
            assert_eq!(seen, Vec::from_iter(overlapping));
        }
    }
}

#[test]
fn a_box_is_seen_from_its_first_unit_in_a_region() {
    let region = Aabb::from_tiles(39.0, -57.0, 25.0, 25.0).unwrap();
    let unit = 1.0 / f64::from(UNITS_PER_TILE);
    for side in [unit, 8.0, 8.0 + unit, 40.0] {
        let ways = [-side, unit - side, 25.0 - unit, 25.0];
        let boxes = ways.map(|way| Aabb::from_tiles(39.0 + way, -57.0 + way, side, side).unwrap());
        assert_eq!(
            overlaps(&mut InterestGrid::default(), &[region], &boxes),
            [[1, 2]]
        );
    }
}

#[test]
fn a_box_of_any_size_is_tested_only_against_the_regions_near_it() {
    let regions = [0.0, 1000.0].map(|x| Aabb::from_tiles(x, 0.0, 100.0, 60.0).unwrap());
    for side in [1.0, 9.0, 300.0] {
        let boxes = [99.0, 200.0].map(|x| (Aabb::from_tiles(x, 0.0, side, side).unwrap(), x));
        let (mut grid, mut offered) = (InterestGrid::default(), Vec::new());
        grid.watch(&regions, [2000, 500]);
        grid.fill(boxes.into_iter(), |x, is_near| {
            offered.extend(is_near.then_some(x));
            is_near
        });
        assert_eq!(offered, [99.0]);
        (grid.layout).for_each_cell(regions[1], |cell| assert!(grid.span(cell).is_empty()));
    }
}

/// For each region, the indices of the boxes in it.
#[cfg(test)]
fn overlaps(grid: &mut InterestGrid, regions: &[Aabb], boxes: &[Aabb]) -> Vec<Vec<u32>> {
    let (mut accepted, mut nearby) = (Vec::new(), Nearby::default());
    grid.watch(regions, [500 * regions.len() as i32; 2]);
    grid.fill(boxes.iter().copied().zip(0..), |index, is_near| {
        accepted.extend(is_near.then_some(index));
        is_near
    });
    let indices_in = |region| {
        let numbers = grid.entities_in(region, &mut nearby).iter();
        numbers.map(|&number| accepted[number as usize]).collect()
    };
    (0..regions.len()).map(indices_in).collect()
}
