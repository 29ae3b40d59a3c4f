use std::f32::consts::TAU;

use tilewire::{Decode, Encode};

const STEPS_PER_RADIAN: f32 = 65_536.0 / TAU;

/// A direction, in 65,536ths of a turn from the right towards down. Every value is a valid one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Aim(u16);

impl Aim {
    /// The direction of an offset.
    pub fn towards([x, y]: [f32; 2]) -> Self {
        Self((libm::atan2f(y, x) * STEPS_PER_RADIAN).round() as i32 as u16)
    }

    /// The offset of this length in this direction. It has the same bits on every CPU.
    pub fn times(self, length: f32) -> [f32; 2] {
        let (sin, cos) = libm::sincosf(self.radians());
        [cos * length, sin * length]
    }

    /// The angle, from 0 to a whole turn.
    pub fn radians(self) -> f32 {
        f32::from(self.0) / STEPS_PER_RADIAN
    }

    pub(crate) fn coarse(self) -> CoarseAim {
        CoarseAim((self.0.wrapping_add(0x80) >> 8) as u8)
    }
}

/// The nearest of 256 directions, which is enough to draw, and takes one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct CoarseAim(u8);

impl From<CoarseAim> for Aim {
    fn from(coarse: CoarseAim) -> Self {
        Self(u16::from(coarse.0) << 8)
    }
}
