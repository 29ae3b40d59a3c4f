use glam::IVec2;

use crate::boxes::band::{Band, COLUMN_SHIFT, Entry, measure_reach};
use crate::boxes::cuts::{Cuts, MAX_BANDS};
use crate::boxes::radix;

/// The world, cut into horizontal bands. A box has an entry in each band that it reaches into.
///
/// Every buffer is sized by the number of boxes alone, so moving them never allocates.
#[derive(Clone, Debug, Default)]
pub(super) struct Bands {
    /// From the least y to the greatest.
    bands: Vec<Extent>,
    entries: Vec<Entry>,
    /// Until it is measured, it holds each entry's index, which is quicker to scatter than the entry.
    reach: Vec<i32>,
    cuts: Cuts,
    /// Each box's column, above its index.
    keys: Vec<u64>,
    spare: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    floor: i32,
    ceiling: i32,
    start: usize,
    end: usize,
}

impl Bands {
    pub(super) fn rebuild(&mut self, boxes: &[Entry]) {
        self.bands.clear();
        let corners = boxes.iter().map(|entry| (entry.min, entry.max));
        let Some((min, max)) = corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
            return;
        };
        self.lay_out(boxes, min, max);
        self.sort_by_column(boxes, min, max);
        self.deal(boxes.len());
        self.entries.resize(2 * boxes.len(), boxes[0]);
        for &Extent { start, end, .. } in &self.bands {
            let (entries, reach) = (&mut self.entries[start..end], &mut self.reach[start..end]);
            for (entry, index) in entries.iter_mut().zip(&*reach) {
                *entry = boxes[index.cast_unsigned() as usize];
            }
            measure_reach(entries, reach);
        }
    }

    /// The bands that hold any y from `low` to `high`, both included.
    pub(super) fn between(&self, low: i32, high: i32) -> impl Iterator<Item = Band<'_>> {
        let first = self.bands.partition_point(|band| band.ceiling <= low);
        self.bands[first..]
            .iter()
            .take_while(move |band| band.floor <= high)
            .map(|band| Band {
                floor: band.floor,
                ceiling: band.ceiling,
                entries: &self.entries[band.start..band.end],
                reach: &self.reach[band.start..band.end],
            })
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Band<'_>> {
        self.between(i32::MIN, i32::MAX)
    }

    /// Makes the bands, each with room for its entries.
    fn lay_out(&mut self, boxes: &[Entry], min: IVec2, max: IVec2) {
        self.bands.reserve(Cuts::max_bands(boxes.len()));
        let (mut floor, mut start) = (i32::MIN, 0);
        self.cuts.choose(boxes, [min.y, max.y], |ceiling, entries| {
            self.bands.push(Extent {
                floor,
                ceiling,
                start,
                end: start + entries,
            });
            (floor, start) = (ceiling, start + entries);
        });
    }

    fn sort_by_column(&mut self, boxes: &[Entry], min: IVec2, max: IVec2) {
        let column = |x: i32| ((x >> COLUMN_SHIFT) - (min.x >> COLUMN_SHIFT)).cast_unsigned();
        let key =
            |entry: &Entry| (u64::from(column(entry.min.x)) << u32::BITS) | u64::from(entry.index);
        self.keys.clear();
        self.keys.extend(boxes.iter().map(key));
        let column_bits = u32::BITS..u32::BITS + radix::bit_width(column(max.x));
        radix::sort(&mut self.keys, &mut self.spare, column_bits);
    }

    /// Puts each box's index in each of its bands, from left to right.
    // On its own, its loop has enough registers.
    #[inline(never)]
    fn deal(&mut self, boxes: usize) {
        self.reach.resize(2 * boxes, 0);
        // Any band's number is an index of this, so none needs checking.
        let mut ends = [0; MAX_BANDS];
        for (end, band) in ends.iter_mut().zip(&self.bands) {
            *end = band.start;
        }
        let (indices, bands_of) = (&mut self.reach[..], self.cuts.bands_of_box());
        for &key in &self.keys {
            let index = key as i32;
            let [first, last] = bands_of(key as u32 as usize);
            // If these are one band, it is written twice, which costs less than a branch would.
            for (band, end) in [(first, ends[first]), (last, ends[last])] {
                indices[end] = index;
                ends[band] = end + 1;
            }
            if last > first + 1 {
                for end in &mut ends[first + 1..last] {
                    indices[*end] = index;
                    *end += 1;
                }
            }
        }
    }
}
