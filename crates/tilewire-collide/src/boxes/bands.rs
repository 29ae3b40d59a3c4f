use super::band::{Band, Entry, measure_reach};
use super::cuts::Cuts;
use super::radix;

/// The world, cut into horizontal bands. A box has an entry in each band that it reaches into.
///
/// Every buffer is sized by the number of boxes alone, so moving them never allocates.
#[derive(Clone, Debug, Default)]
pub(super) struct Bands {
    /// From the least y to the greatest.
    bands: Vec<Extent>,
    entries: Vec<Entry>,
    reach: Vec<i32>,
    cuts: Cuts,
    /// Each box's `min.x`, above its index.
    order: Vec<u64>,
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
        self.lay_out(boxes);
        self.sort_by_x(boxes);
        self.entries.resize(2 * boxes.len(), Entry::UNSET);
        self.reach.resize(2 * boxes.len(), 0);
        for &key in &self.order {
            let index = key as u32 as usize;
            for band in &mut self.bands[self.cuts.bands_of(index)] {
                self.entries[band.end] = boxes[index];
                band.end += 1;
            }
        }
        for &Extent { start, end, .. } in &self.bands {
            measure_reach(&self.entries[start..end], &mut self.reach[start..end]);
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

    /// Makes the bands, each empty and with room for its entries.
    fn lay_out(&mut self, boxes: &[Entry]) {
        self.bands.clear();
        self.bands.reserve(Cuts::max_bands(boxes.len()));
        let (mut floor, mut start) = (i32::MIN, 0);
        self.cuts.choose(boxes, |ceiling, entries| {
            self.bands.push(Extent {
                floor,
                ceiling,
                start,
                end: start,
            });
            (floor, start) = (ceiling, start + entries);
        });
    }

    fn sort_by_x(&mut self, boxes: &[Entry]) {
        let widen = |(least, most): (i32, i32), x| (least.min(x), most.max(x));
        let xs = boxes.iter().map(|entry| entry.min.x);
        let (least, most) = xs.fold((i32::MAX, i32::MIN), widen);
        let key = |entry: &Entry| {
            (u64::from(entry.min.x.abs_diff(least)) << u32::BITS) | u64::from(entry.index)
        };
        self.order.clear();
        self.order.extend(boxes.iter().map(key));
        let x_bits = u32::BITS..u32::BITS + radix::bit_width(most.abs_diff(least));
        radix::sort(&mut self.order, &mut self.spare, x_bits);
    }
}
