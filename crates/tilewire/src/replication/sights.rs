//! Which entities lie in which viewer's sight.
//!
//! Viewers are few and entities many, and most entities are in nobody's sight. So the viewers are
//! indexed, and each entity is looked at once, in order.

use tilewire_collide::Aabb;

/// A cell is 64 tiles a side.
const CELL_SHIFT: u32 = 6;
/// The grid of cells wraps around. Places that share a cell cost a test, and change no answer.
const GRID: [i32; 2] = [256, 16];
const CELLS: usize = (GRID[0] * GRID[1]) as usize;

/// One viewer's place in a round.
#[derive(Clone, Copy, Default)]
pub(super) struct Sight(usize);

#[derive(Default)]
pub(super) struct Sights {
    regions: Vec<Aabb>,
    /// For each cell, where its sights begin in `by_cell`; then the end of the last.
    starts: Vec<u32>,
    by_cell: Vec<(Aabb, Sight)>,
    /// For each sight, its entities. Lists past the last sight are kept for their memory.
    spotted: Vec<Vec<u32>>,
}

impl Sights {
    pub(super) fn clear(&mut self) {
        self.regions.clear();
        self.spotted.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn add(&mut self, region: Aabb) -> Sight {
        self.regions.push(region);
        if self.spotted.len() < self.regions.len() {
            self.spotted.push(Vec::new());
        }
        Sight(self.regions.len() - 1)
    }

    /// Sorts the sights into their cells. Call it between the last `add` and the first `spot`.
    pub(super) fn index(&mut self) {
        self.starts.clear();
        self.starts.resize(CELLS + 1, 0);
        for &region in &self.regions {
            for_each_cell(region, |cell| self.starts[cell] += 1);
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        for (index, &region) in self.regions.iter().enumerate() {
            let entry = (region, Sight(index));
            self.by_cell.resize(end as usize, entry);
            for_each_cell(region, |cell| {
                self.starts[cell] -= 1;
                self.by_cell[self.starts[cell] as usize] = entry;
            });
        }
    }

    /// False only if the box is in no sight.
    #[inline]
    pub(super) fn may_see(&self, aabb: Aabb) -> bool {
        let mut is_watched = false;
        for_each_cell(aabb, |cell| {
            is_watched |= self.starts[cell] < self.starts[cell + 1];
        });
        is_watched
    }

    /// Adds `entity`, which is above all earlier ones, to each sight that its box overlaps.
    #[inline]
    pub(super) fn spot(&mut self, entity: u32, aabb: Aabb) {
        for_each_cell(aabb, |cell| {
            let sights = self.starts[cell] as usize..self.starts[cell + 1] as usize;
            for &(region, Sight(index)) in &self.by_cell[sights] {
                let spotted = &mut self.spotted[index];
                if region.overlaps(aabb) && spotted.last() != Some(&entity) {
                    spotted.push(entity);
                }
            }
        });
    }

    /// In rising order.
    pub(super) fn entities_in(&self, Sight(index): Sight) -> &[u32] {
        &self.spotted[index]
    }
}

/// Visits each cell that a box touches, once.
#[inline]
fn for_each_cell(aabb: Aabb, mut visit: impl FnMut(usize)) {
    let [first, last] = [aabb.position(), aabb.max()]
        .map(|corner| <[i32; 2]>::from(corner.tile()).map(|tile| tile >> CELL_SHIFT));
    let [columns, rows] =
        [0, 1].map(|axis| first[axis]..(last[axis] + 1).min(first[axis] + GRID[axis]));
    for y in rows {
        for x in columns.clone() {
            visit((y.rem_euclid(GRID[1]) * GRID[0] + x.rem_euclid(GRID[0])) as usize);
        }
    }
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
        for (sight, region) in added.into_iter().zip(regions) {
            let overlapping = (0..200).filter(|&entity| entities[entity as usize].overlaps(region));
            assert_eq!(sights.entities_in(sight), Vec::from_iter(overlapping));
        }
    }
}
