use glam::IVec2;

use crate::boxes::layers::Layers;
use crate::units::TILE_SHIFT;

/// A run of this many entries or fewer is scanned, not searched.
const SCAN: usize = 32;
/// Entries are sorted only to columns of a quarter tile, which saves a pass of the sort.
pub(super) const COLUMN_SHIFT: u32 = TILE_SHIFT - 2;

/// A box in the broadphase.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) min: IVec2,
    pub(super) max: IVec2,
    pub(super) layers: Layers,
    pub(super) index: u32,
}

impl Entry {
    /// Whether it starts in a later column than `x`, as each entry after it in its band then does.
    #[inline]
    pub(super) fn is_past(&self, x: i32) -> bool {
        self.min.x > (x | ((1 << COLUMN_SHIFT) - 1))
    }
}

/// The boxes that reach into one horizontal strip of the world.
#[derive(Clone, Copy)]
pub(super) struct Band<'a> {
    /// The least y in the strip.
    pub(super) floor: i32,
    /// The least y past the strip.
    pub(super) ceiling: i32,
    /// In order of the column that holds `min.x`.
    pub(super) entries: &'a [Entry],
    /// As [`measure_reach`] leaves it.
    pub(super) reach: &'a [i32],
}

impl Band<'_> {
    /// Calls `visit` with each entry that overlaps the rectangle.
    pub(super) fn search(self, min: IVec2, max: IVec2, visit: &mut impl FnMut(&Entry)) {
        let Self { entries, reach, .. } = self;
        let middle = entries.len() / 2;
        if entries.len() <= SCAN {
            let overlaps = |entry: &&Entry| (entry.min.cmplt(max) & min.cmplt(entry.max)).all();
            entries.iter().filter(overlaps).for_each(visit);
        } else if !entries[0].is_past(max.x) && min.x < reach[middle] {
            for half in [0..middle, middle..entries.len()] {
                let (entries, reach) = (&entries[half.clone()], &reach[half]);
                let half = Band {
                    entries,
                    reach,
                    ..self
                };
                half.search(min, max, visit);
            }
        }
    }
}

/// Halves `entries` again and again, and notes the greatest `max.x` of each run at its middle.
///
/// A search can then skip a run that ends too soon, however wide the boxes in other runs are.
pub(super) fn measure_reach(entries: &[Entry], reach: &mut [i32]) -> i32 {
    if entries.len() <= SCAN {
        let ends = entries.iter().map(|entry| entry.max.x);
        return ends.fold(i32::MIN, i32::max);
    }
    let middle = entries.len() / 2;
    let left = measure_reach(&entries[..middle], &mut reach[..middle]);
    let right = measure_reach(&entries[middle..], &mut reach[middle..]);
    reach[middle] = left.max(right);
    reach[middle]
}
