use std::ops::Range;

use tilewire::{Decode, Encode};

/// Random numbers that are saved with the world, and the same on every platform: SplitMix64.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub(crate) struct Dice(u64);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub(crate) fn within(&mut self, range: Range<i32>) -> i32 {
        range.start + (((self.bits() >> 32) * range.len() as u64) >> 32) as i32
    }

    pub(crate) fn one_in(&mut self, chances: i32) -> bool {
        self.within(0..chances) == 0
    }

    /// From -1 to 1.
    pub(crate) fn signed(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}
