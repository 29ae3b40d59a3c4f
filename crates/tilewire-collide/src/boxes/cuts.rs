use std::ops::Range;

use super::band::Entry;

/// One sampled height in this many becomes a candidate, which evens out the gaps between them.
const SAMPLES_PER_CUT: usize = 4;
/// 2^32 over the golden ratio. Its multiples never fall in step with a pattern in the boxes' order.
const SAMPLE_STRIDE: u32 = 0x9E37_79B9;

/// Chooses the heights at which to cut the world into bands.
///
/// The candidates are quantiles of the boxes' heights, so empty space costs nothing. One is kept
/// only if it cuts no more boxes than have started since the last, so the bands hold at most twice
/// as many entries as there are boxes, whatever their sizes.
#[derive(Clone, Debug, Default)]
pub(super) struct Cuts {
    candidates: Vec<i32>,
    /// One below each candidate, and one above the last.
    slots: Vec<Slot>,
    /// The first and last slot of each box.
    spans: Vec<[u16; 2]>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    starts: usize,
    ends: usize,
    band: usize,
}

impl Cuts {
    /// Calls `band` with the ceiling and the number of entries of each band, from the least y.
    pub(super) fn choose(&mut self, boxes: &[Entry], mut band: impl FnMut(i32, usize)) {
        self.sample(boxes);
        self.count(boxes);
        let (mut bands, mut carried, mut started, mut cut) = (0, 0, 0, 0);
        let ceilings = self.candidates.iter().copied().chain([i32::MAX]);
        for (slot, ceiling) in self.slots.iter_mut().zip(ceilings) {
            slot.band = bands;
            started += slot.starts;
            cut = cut + slot.starts - slot.ends;
            if cut <= started {
                band(ceiling, carried + started);
                (bands, carried, started) = (bands + 1, cut, 0);
            }
        }
    }

    /// The most bands that [`choose`](Self::choose) makes for so many boxes.
    pub(super) fn max_bands(boxes: usize) -> usize {
        boxes.isqrt() / 2 + 1
    }

    /// The bands that a box reaches into.
    pub(super) fn bands_of(&self, index: usize) -> Range<usize> {
        let [first, last] = self.spans[index].map(|slot| self.slots[usize::from(slot)].band);
        first..last + 1
    }

    fn sample(&mut self, boxes: &[Entry]) {
        let cuts = Self::max_bands(boxes.len()) - 1;
        let samples = (0..(cuts * SAMPLES_PER_CUT) as u32).map(|sample| {
            let share = u64::from(sample.wrapping_mul(SAMPLE_STRIDE));
            boxes[((share * boxes.len() as u64) >> u32::BITS) as usize]
                .min
                .y
        });
        self.candidates.clear();
        self.candidates.extend(samples);
        self.candidates.sort_unstable();
        for cut in 0..cuts {
            self.candidates[cut] = self.candidates[cut * SAMPLES_PER_CUT + SAMPLES_PER_CUT / 2];
        }
        self.candidates.truncate(cuts);
    }

    fn count(&mut self, boxes: &[Entry]) {
        self.slots.clear();
        self.slots
            .resize(self.candidates.len() + 1, Slot::default());
        self.spans.clear();
        self.spans.extend(boxes.iter().map(|entry| {
            let first = self.candidates.partition_point(|&y| y <= entry.min.y);
            let last = self.candidates.partition_point(|&y| y < entry.max.y);
            self.slots[first].starts += 1;
            self.slots[last].ends += 1;
            [first as u16, last as u16]
        }));
    }
}
