//! Which entities lie in which viewer's region of interest.
//!
//! Viewers are few and entities many, and most entities are in nobody's. So the viewers are
//! indexed, and each entity is looked at once, in order.

use std::ops::Range;

use tilewire_collide::{Aabb, UNITS_PER_TILE};

/// A cell is this many units a side.
const CELL: i32 = 32 * UNITS_PER_TILE;
/// The grid of cells wraps around. Places that share a cell cost a test, and change no answer.
const GRID: [i32; 2] = [256, 32];
const CELLS: usize = (GRID[0] * GRID[1]) as usize;
/// A box up to this size is looked up by its least corner. A larger one, if any region is
/// near, is tested against all.
const SMALL: i32 = 8 * UNITS_PER_TILE;

#[derive(Default)]
pub(super) struct InterestGrid {
    /// Each region with its index, in order, and then again for each of its cells, cell by cell.
    regions: Vec<(Aabb, u32)>,
    count: usize,
    /// For each cell, where its regions begin in `regions`; then the end of the last.
    cell_starts: Vec<u32>,
    /// The first `paired` are each a region and an entity in it.
    pairs: Vec<(u32, u32)>,
    paired: usize,
    /// The entities of the pairs, region by region.
    entities: Vec<u32>,
    /// For each region, where its entities begin; then the end of the last.
    region_starts: Vec<u32>,
}

impl InterestGrid {
    /// Finds the entities in each region. Each is offered to `accept`, with whether it may be in
    /// one, and those that it takes are numbered from 0.
    #[inline]
    pub(super) fn assign<E>(
        &mut self,
        regions: impl Iterator<Item = Aabb>,
        entities: impl Iterator<Item = (Aabb, E)>,
        mut accept: impl FnMut(E, bool) -> bool,
    ) {
        self.regions.clear();
        self.regions.extend(regions.zip(0..));
        (self.count, self.paired) = (self.regions.len(), 0);
        if self.count == 0 {
            return;
        }
        self.index();
        let mut accepted = 0;
        for (aabb, entity) in entities {
            if accept(entity, self.may_see(aabb)) {
                self.pair(accepted, aabb);
                accepted += 1;
            }
        }
        self.gather();
    }

    /// The numbers of the entities that overlap the region with this index, in rising order.
    pub(super) fn entities_in(&self, region: usize) -> &[u32] {
        &self.entities[span(&self.region_starts, region)]
    }

    /// Sorts the regions into their cells.
    fn index(&mut self) {
        let starts = &mut self.cell_starts;
        starts.clear();
        starts.resize(CELLS + 1, 0);
        for &(region, _) in &self.regions {
            for_each_cell(region, |cell| starts[cell] += 1);
        }
        let end = sum_up(starts, self.count as u32);
        for index in 0..self.count {
            let entry = self.regions[index];
            self.regions.resize(end, entry);
            for_each_cell(entry.0, |cell| {
                starts[cell] -= 1;
                self.regions[starts[cell] as usize] = entry;
            });
        }
    }

    /// False only if the box is in no region.
    #[inline]
    fn may_see(&self, aabb: Aabb) -> bool {
        if is_large(aabb) {
            return self.is_any_region_near(aabb);
        }
        !self.candidates(aabb).is_empty()
    }

    #[cold]
    fn is_any_region_near(&self, aabb: Aabb) -> bool {
        let mut is_near = false;
        for_each_cell(aabb, |cell| {
            is_near |= !span(&self.cell_starts, cell).is_empty()
        });
        is_near
    }

    /// Adds `entity`, which is above all earlier ones, to each region that its box overlaps.
    #[inline]
    fn pair(&mut self, entity: u32, aabb: Aabb) {
        let candidates = &self.regions[self.candidates(aabb)];
        if self.pairs.len() < self.paired + candidates.len() {
            self.pairs
                .resize(self.paired + candidates.len(), Default::default());
        }
        // Half of them overlap, so a branch would cost more than writing them all.
        let (room, mut kept) = (&mut self.pairs[self.paired..], 0);
        for &(region, index) in candidates {
            room[kept] = (index, entity);
            kept += usize::from(region.overlaps(aabb));
        }
        self.paired += kept;
    }

    /// Sorts the entities by region.
    fn gather(&mut self) {
        let (pairs, starts) = (&self.pairs[..self.paired], &mut self.region_starts);
        starts.clear();
        starts.resize(self.count + 1, 0);
        for &(region, _) in pairs {
            starts[region as usize] += 1;
        }
        self.entities.resize(sum_up(starts, 0), 0);
        for &(region, entity) in pairs.iter().rev() {
            let start = &mut starts[region as usize];
            *start -= 1;
            self.entities[*start as usize] = entity;
        }
    }

    /// The part of `regions` that holds, once, each region that the box may overlap.
    #[inline]
    fn candidates(&self, aabb: Aabb) -> Range<usize> {
        if is_large(aabb) {
            return 0..self.count;
        }
        let place = aabb.position().to_units().map(|at| at.div_euclid(CELL));
        span(&self.cell_starts, cell_at(place))
    }
}

#[inline]
fn is_large(aabb: Aabb) -> bool {
    aabb.size().to_units().iter().any(|&side| side > SMALL)
}

/// Turns the sizes of consecutive runs into their ends, and returns the last.
fn sum_up(sizes: &mut [u32], mut end: u32) -> usize {
    for size in sizes {
        end += *size;
        *size = end;
    }
    end as usize
}

#[inline]
fn span(starts: &[u32], index: usize) -> Range<usize> {
    starts[index] as usize..starts[index + 1] as usize
}

/// Visits, once, each cell in which a small box that overlaps `region` can have its least corner.
fn for_each_cell(region: Aabb, mut visit: impl FnMut(usize)) {
    let first = region.position().to_units().map(|at| at - SMALL);
    let [first, last] =
        [first, region.max().to_units()].map(|corner| corner.map(|at| at.div_euclid(CELL)));
    let [columns, rows] =
        [0, 1].map(|axis| first[axis]..(last[axis] + 1).min(first[axis] + GRID[axis]));
    for y in rows {
        columns.clone().for_each(|x| visit(cell_at([x, y])));
    }
}

#[inline]
fn cell_at([x, y]: [i32; 2]) -> usize {
    (y.rem_euclid(GRID[1]) * GRID[0] + x.rem_euclid(GRID[0])) as usize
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
fn a_far_box_of_any_size_is_known_to_be_in_no_region() {
    let region = Aabb::from_tiles(0.0, 0.0, 100.0, 60.0).unwrap();
    for side in [1.0, 9.0, 300.0] {
        let boxes = [99.0, 200.0].map(|x| (Aabb::from_tiles(x, 0.0, side, side).unwrap(), x));
        let mut offered = Vec::new();
        InterestGrid::default().assign([region].into_iter(), boxes.into_iter(), |x, is_near| {
            offered.extend(is_near.then_some(x));
            is_near
        });
        assert_eq!(offered, [99.0]);
    }
}

/// For each region, the indices of the boxes in it.
#[cfg(test)]
fn overlaps(grid: &mut InterestGrid, regions: &[Aabb], boxes: &[Aabb]) -> Vec<Vec<u32>> {
    let mut accepted = Vec::new();
    grid.assign(
        regions.iter().copied(),
        boxes.iter().copied().zip(0..),
        |index, is_near| {
            accepted.extend(is_near.then_some(index));
            is_near
        },
    );
    let numbers = (0..regions.len()).map(|region| grid.entities_in(region).iter());
    numbers
        .map(|numbers| numbers.map(|&number| accepted[number as usize]).collect())
        .collect()
}
