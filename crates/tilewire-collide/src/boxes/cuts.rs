use crate::boxes::band::Entry;

/// So that a band's number is a byte.
pub(super) const MAX_BANDS: usize = 1 << u8::BITS;
const BOXES_PER_SLICE: usize = 8;
const MAX_SLICES: usize = 1 << u16::BITS;

/// Chooses the heights at which to cut the world into bands.
///
/// It counts the boxes in thin, equal slices, and joins those into bands that hold enough boxes, so
/// empty space costs nothing. No cut goes through more boxes than have started since the last one,
/// so the bands hold at most twice as many entries as there are boxes, whatever their sizes.
#[derive(Clone, Debug, Default)]
pub(super) struct Cuts {
    slices: Vec<Slice>,
    /// The first and last slice of each box.
    spans: Vec<[u16; 2]>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slice {
    starts: u32,
    ends: u32,
    band: u8,
}

impl Cuts {
    /// The most bands that [`choose`](Self::choose) makes for so many boxes.
    pub(super) fn max_bands(boxes: usize) -> usize {
        (boxes.isqrt() / 3 + 1).min(MAX_BANDS)
    }

    /// Calls `band` with the ceiling and the number of entries of each band, from the least y.
    ///
    /// The boxes lie from `least_y` to just below `past_y`.
    pub(super) fn choose(
        &mut self,
        boxes: &[Entry],
        [least_y, past_y]: [i32; 2],
        mut band: impl FnMut(i32, usize),
    ) {
        let shift = self.count(boxes, least_y, past_y);
        let enough = (boxes.len() / Self::max_bands(boxes.len())) as u32;
        let (mut bands, mut carried, mut started, mut cut) = (0, 0, 0, 0);
        let last = self.slices.len() - 1;
        for (number, slice) in self.slices.iter_mut().enumerate() {
            slice.band = bands;
            started += slice.starts;
            cut = cut + slice.starts - slice.ends;
            if started > enough.max(cut) && number < last {
                let ceiling = least_y.wrapping_add_unsigned((number as u32 + 1) << shift);
                band(ceiling, (carried + started) as usize);
                (bands, carried, started) = (bands + 1, cut, 0);
            }
        }
        band(i32::MAX, (carried + started) as usize);
    }

    /// Looks up the first and last band that a box reaches into, by its index.
    #[inline]
    pub(super) fn bands_of_box(&self) -> impl Fn(usize) -> [usize; 2] {
        let (spans, slices) = (&self.spans[..], &self.slices[..]);
        move |index| spans[index].map(|slice| slices[usize::from(slice)].band.into())
    }

    /// Returns the shift that turns a height above `least_y` into a slice.
    fn count(&mut self, boxes: &[Entry], least_y: i32, past_y: i32) -> u32 {
        let most_slices = (boxes.len() / BOXES_PER_SLICE + 2).min(MAX_SLICES);
        let height = past_y.abs_diff(least_y) as usize;
        let shift = (height / most_slices + 1).next_power_of_two().ilog2();
        self.slices.clear();
        self.slices.reserve(most_slices);
        self.slices.resize((height >> shift) + 1, Slice::default());

        let slices = &mut self.slices[..];
        let slice = move |y: i32| (y.wrapping_sub(least_y).cast_unsigned() >> shift) as u16;
        self.spans.clear();
        self.spans.extend(boxes.iter().map(move |entry| {
            let [first, last] = [slice(entry.min.y), slice(entry.max.y - 1)];
            slices[usize::from(first)].starts += 1;
            slices[usize::from(last)].ends += 1;
            [first, last]
        }));
        shift
    }
}
