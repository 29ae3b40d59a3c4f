use super::Layers;
use super::band::{Band, Entry};
use super::radix;

/// More boxes overlap than [`Broadphase::with_max_pairs`](crate::Broadphase::with_max_pairs)
/// allows. Raise the limit, or ask for fewer layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("more than {limit} pairs of boxes overlap")]
#[non_exhaustive]
pub struct TooManyPairs {
    /// The limit that was in force.
    pub limit: usize,
}

/// Sweeps bands from left to right, and collects the pairs that overlap.
#[derive(Clone, Debug, Default)]
pub(super) struct Pairs {
    /// The first `count` are pairs, each with one index above the other. The rest is room.
    keys: Vec<u64>,
    spare: Vec<u64>,
    count: usize,
    limit: usize,
    index_bits: u32,
}

/// A band's entries, split by which of two masks they match.
#[derive(Clone, Debug, Default)]
pub(super) struct Split {
    first: Vec<Entry>,
    second: Vec<Entry>,
    both: Vec<Entry>,
}

impl Split {
    /// Empties it, and leaves room for any band of so many boxes.
    pub(super) fn reset(&mut self, boxes: usize) {
        for list in [&mut self.first, &mut self.second, &mut self.both] {
            list.clear();
            list.reserve(boxes);
        }
    }

    pub(super) fn fill(&mut self, band: Band, masks: [Layers; 2]) {
        for &entry in band.entries {
            match masks.map(|mask| mask.intersects(entry.layers)) {
                [true, false] => self.first.push(entry),
                [false, true] => self.second.push(entry),
                [true, true] => self.both.push(entry),
                [false, false] => {}
            }
        }
    }
}

impl Pairs {
    pub(super) fn start(&mut self, boxes: usize, limit: usize) {
        self.count = 0;
        self.limit = limit;
        self.index_bits = radix::bit_width(boxes as u32);
    }

    /// Finds the pairs among `entries`, each with its lesser index first.
    pub(super) fn sweep(&mut self, entries: &[Entry], floor: i32) -> Result<(), TooManyPairs> {
        let mut rest = entries;
        while let Some(entry) = rest.split_off_first() {
            self.scan(entry, rest, floor, |a, b| [a.min(b), a.max(b)])?;
        }
        Ok(())
    }

    /// Finds the pairs in which one box matches the first mask and the other the second.
    pub(super) fn sweep_split(&mut self, split: &Split, floor: i32) -> Result<(), TooManyPairs> {
        self.sweep_across(&split.first, &split.second, floor)?;
        self.sweep_across(&split.first, &split.both, floor)?;
        self.sweep_across(&split.both, &split.second, floor)?;
        self.sweep(&split.both, floor)
    }

    /// Adds the pairs to `out`, in order.
    pub(super) fn finish(&mut self, out: &mut Vec<(usize, usize)>) {
        let bits = self.index_bits;
        self.keys.truncate(self.count);
        radix::sort(&mut self.keys, &mut self.spare, 0..2 * bits);
        let indices = |key: &u64| ((key >> bits) as usize, (key & ((1 << bits) - 1)) as usize);
        out.extend(self.keys.iter().map(indices));
    }

    fn sweep_across(
        &mut self,
        mut firsts: &[Entry],
        mut seconds: &[Entry],
        floor: i32,
    ) -> Result<(), TooManyPairs> {
        while let ([first, more_firsts @ ..], [second, more_seconds @ ..]) = (firsts, seconds) {
            if first.min.x <= second.min.x {
                self.scan(first, seconds, floor, |a, b| [a, b])?;
                firsts = more_firsts;
            } else {
                self.scan(second, firsts, floor, |a, b| [b, a])?;
                seconds = more_seconds;
            }
        }
        Ok(())
    }

    /// Pairs `entry` with those of `others` that it overlaps. None of them starts to its left.
    #[inline(always)]
    fn scan(
        &mut self,
        entry: &Entry,
        others: &[Entry],
        floor: i32,
        order: impl Fn(u32, u32) -> [u32; 2],
    ) -> Result<(), TooManyPairs> {
        if self.keys.len() < self.count + others.len() {
            self.keys.resize(self.count + others.len(), 0);
        }
        let mut count = self.count;
        for other in others.iter().take_while(|other| other.min.x < entry.max.x) {
            let [high, low] = order(entry.index, other.index).map(u64::from);
            // Writing every candidate, and keeping some, spares a branch that is hard to predict.
            self.keys[count] = (high << self.index_bits) | low;
            // Two boxes may share many bands, but their overlap starts in only one.
            let start = entry.min.y.max(other.min.y);
            count += usize::from((start >= floor) & (start < entry.max.y.min(other.max.y)));
        }
        self.count = count;
        if count > self.limit {
            return Err(TooManyPairs { limit: self.limit });
        }
        Ok(())
    }
}
