//! Which entities lie in which viewer's sight.
//!
//! Viewers are few and entities many, and most entities are in nobody's sight. So the viewers are
//! indexed, and each entity is looked at once, in order.

use std::ops::Range;

use tilewire_collide::{Aabb, UNITS_PER_TILE};

/// A cell is this many units a side.
const CELL: i32 = 32 * UNITS_PER_TILE;
/// The grid of cells wraps around. Places that share a cell cost a test, and change no answer.
const GRID: [i32; 2] = [256, 32];
const CELLS: usize = (GRID[0] * GRID[1]) as usize;
/// A box up to this size is looked up by its least corner. A larger one, if any sight is
/// near, is tested against all.
const SMALL: i32 = 8 * UNITS_PER_TILE;

/// One viewer's place in a round.
#[derive(Clone, Copy, Default)]
pub(super) struct Sight(u32);

#[derive(Default)]
pub(super) struct Sights {
    /// Each sight in the order of its number, and then again for each of its cells, cell by cell.
    regions: Vec<(Aabb, Sight)>,
    count: usize,
    /// For each cell, where its sights begin in `regions`; then the end of the last.
    cell_starts: Vec<u32>,
    /// The first `spotted` are each a sight and an entity in it.
    pairs: Vec<(Sight, u32)>,
    spotted: usize,
    /// The entities of the pairs, sight by sight.
    entities: Vec<u32>,
    /// For each sight, where its entities begin; then the end of the last.
    sight_starts: Vec<u32>,
}

impl Sights {
    pub(super) fn clear(&mut self) {
        self.regions.clear();
        (self.count, self.spotted) = (0, 0);
    }

    pub(super) fn add(&mut self, region: Aabb) -> Sight {
        let sight = Sight(self.count as u32);
        self.regions.push((region, sight));
        self.count += 1;
        sight
    }

    /// Sorts the sights into their cells. Call it between the last `add` and the first `spot`.
    pub(super) fn index(&mut self) {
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

    /// False only if the box is in no sight.
    #[inline]
    pub(super) fn may_see(&self, aabb: Aabb) -> bool {
        if is_large(aabb) {
            return self.is_any_sight_near(aabb);
        }
        !self.candidates(aabb).is_empty()
    }

    #[cold]
    fn is_any_sight_near(&self, aabb: Aabb) -> bool {
        let mut is_near = false;
        for_each_cell(aabb, |cell| {
            is_near |= !span(&self.cell_starts, cell).is_empty()
        });
        is_near
    }

    /// Adds `entity`, which is above all earlier ones, to each sight that its box overlaps.
    #[inline]
    pub(super) fn spot(&mut self, entity: u32, aabb: Aabb) {
        let candidates = &self.regions[self.candidates(aabb)];
        if self.pairs.len() < self.spotted + candidates.len() {
            self.pairs
                .resize(self.spotted + candidates.len(), Default::default());
        }
        // Half of them overlap, so a branch would cost more than writing them all.
        let (room, mut kept) = (&mut self.pairs[self.spotted..], 0);
        for &(region, sight) in candidates {
            room[kept] = (sight, entity);
            kept += usize::from(region.overlaps(aabb));
        }
        self.spotted += kept;
    }

    /// Sorts the entities by sight. Call it between the last `spot` and the first `entities_in`.
    pub(super) fn gather(&mut self) {
        let (pairs, starts) = (&self.pairs[..self.spotted], &mut self.sight_starts);
        starts.clear();
        starts.resize(self.count + 1, 0);
        for &(Sight(sight), _) in pairs {
            starts[sight as usize] += 1;
        }
        self.entities.resize(sum_up(starts, 0), 0);
        for &(Sight(sight), entity) in pairs.iter().rev() {
            let start = &mut starts[sight as usize];
            *start -= 1;
            self.entities[*start as usize] = entity;
        }
    }

    /// In rising order.
    pub(super) fn entities_in(&self, Sight(sight): Sight) -> &[u32] {
        &self.entities[span(&self.sight_starts, sight as usize)]
    }

    /// The part of `regions` that holds, once, each sight that the box may overlap.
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
fn each_sight_gets_just_the_boxes_that_overlap_it_in_order() {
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
    let mut sights = Sights::default();
    for viewers in [20, 0, 1, 7] {
        let (regions, entities) = (boxes(viewers), boxes(200));
        sights.clear();
        let added: Vec<_> = regions.iter().map(|&region| sights.add(region)).collect();
        sights.index();
        for (entity, &aabb) in (0..).zip(&entities) {
            if sights.may_see(aabb) {
                sights.spot(entity, aabb);
            }
        }
        sights.gather();
        for (sight, region) in added.into_iter().zip(regions) {
            let overlapping = (0..200).filter(|&entity| entities[entity as usize].overlaps(region));
            assert_eq!(sights.entities_in(sight), Vec::from_iter(overlapping));
        }
    }
}

#[test]
fn a_box_is_seen_from_its_first_unit_in_sight() {
    let mut sights = Sights::default();
    let region = Aabb::from_tiles(39.0, -57.0, 25.0, 25.0).unwrap();
    let sight = sights.add(region);
    sights.index();
    let unit = 1.0 / f64::from(UNITS_PER_TILE);
    let mut expected = Vec::new();
    let sides = [unit, 8.0, 8.0 + unit, 40.0];
    for (side, entity) in sides.into_iter().zip((0..).step_by(4)) {
        let ways = [-side, unit - side, 25.0 - unit, 25.0];
        for (way, entity) in ways.into_iter().zip(entity..) {
            let aabb = Aabb::from_tiles(39.0 + way, -57.0 + way, side, side).unwrap();
            sights.spot(entity, aabb);
        }
        expected.extend([entity + 1, entity + 2]);
    }
    sights.gather();
    assert_eq!(sights.entities_in(sight), expected);
}

#[test]
fn a_far_box_of_any_size_is_passed_over() {
    let mut sights = Sights::default();
    sights.add(Aabb::from_tiles(0.0, 0.0, 100.0, 60.0).unwrap());
    sights.index();
    for side in [1.0, 9.0, 300.0] {
        let may_see = |x| sights.may_see(Aabb::from_tiles(x, 0.0, side, side).unwrap());
        assert_eq!([99.0, 200.0].map(may_see), [true, false]);
    }
}
