use crate::boxes::band::{Band, Entry};
use crate::boxes::layers::Layers;
use crate::boxes::radix;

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
    /// Each pair, with its first index above its second.
    keys: Vec<u64>,
    spare: Vec<u64>,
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
        self.keys.clear();
        self.limit = limit;
        self.index_bits = radix::bit_width(boxes as u32);
    }

    /// Finds the pairs among `entries`, each with its lesser index first.
    pub(super) fn sweep(&mut self, entries: &[Entry], floor: i32) -> Result<(), TooManyPairs> {
        for start in (0..entries.len()).step_by(u64::BITS as usize) {
            let mut suspects = suspects(&entries[start..]);
            while suspects != 0 {
                let at = start + suspects.trailing_zeros() as usize;
                let in_order = |a: u32, b| [a.min(b), a.max(b)];
                self.scan(&entries[at], &entries[at + 1..], floor, in_order)?;
                suspects &= suspects - 1;
            }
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
        // Room for the key that `push_if` takes back, so that as many pairs never allocate again.
        self.keys.reserve(1);
        let bits = self.index_bits;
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

    /// Pairs `entry` with those of `others` that it overlaps. None starts in an earlier column.
    #[inline]
    fn scan(
        &mut self,
        entry: &Entry,
        others: &[Entry],
        floor: i32,
        order: impl Fn(u32, u32) -> [u32; 2],
    ) -> Result<(), TooManyPairs> {
        let Entry {
            min, max, index, ..
        } = *entry;
        for other in others.iter().take_while(|other| !other.is_past(max.x)) {
            let start = min.max(other.min);
            // Two boxes may share many bands, but their overlap starts in only one.
            let is_pair = start.cmplt(max.min(other.max)).all() & (start.y >= floor);
            self.push_if(is_pair, order(index, other.index));
        }
        if self.keys.len() > self.limit {
            return Err(TooManyPairs { limit: self.limit });
        }
        Ok(())
    }

    /// Taking a key back costs less than a branch that cannot be predicted.
    #[inline]
    fn push_if(&mut self, is_pair: bool, [first, second]: [u32; 2]) {
        let kept = self.keys.len() + usize::from(is_pair);
        let key = (u64::from(first) << self.index_bits) | u64::from(second);
        self.keys.push(key);
        self.keys.truncate(kept);
    }
}

/// A bit for each of the first 64 entries, set unless a glance shows that it overlaps no later one.
///
/// Most overlap none. Ruling them out with no branch is much quicker than a scan of each.
fn suspects(entries: &[Entry]) -> u64 {
    const BITS: usize = u64::BITS as usize;
    let windows = entries[..entries.len().min(BITS + 3)].windows(4);
    let cleared = windows.rev().fold(0, |cleared, window| {
        let Entry { min, max, .. } = window[0];
        let misses = |other: &Entry| {
            (other.min.x >= max.x) | (other.min.y >= max.y) | (other.max.y <= min.y)
        };
        let is_clear = misses(&window[1]) & misses(&window[2]) & window[3].is_past(max.x);
        2 * cleared + u64::from(is_clear)
    });
    !cleared & (u64::MAX >> BITS.saturating_sub(entries.len()))
}
