//! Light in fixed point. It is `i16` because SSE2, NEON and wasm SIMD all have its `max`.

/// Red, green and blue, each from 0 (none) to 255 (full).
pub type Rgb = [u8; 3];

/// An amount of one colour of light, in 64ths of a step of the 0 to 255 scale.
pub(crate) type Level = i16;

const PER_BYTE: Level = 64;
pub(crate) const FULL: Level = 255 * PER_BYTE;
/// A loss that no light survives, even once scaled from a knight's move to a diagonal.
pub(crate) const BLOCKED: Level = Level::MAX;

#[inline]
pub(crate) fn from_byte(byte: u8) -> Level {
    Level::from(byte) * PER_BYTE
}

#[inline]
pub(crate) fn to_byte(level: Level) -> u8 {
    ((level + PER_BYTE / 2) / PER_BYTE) as u8
}

/// Multiplies by a fraction below one half, as a single vector instruction can.
#[inline]
pub(crate) fn scale(level: Level, fraction: f32) -> Level {
    ((i32::from(level) * (fraction * 65536.0) as i32) >> 16) as Level
}

/// A quarter of a level, so that four can be summed.
#[inline]
pub(crate) fn quarter(level: Level) -> Level {
    level >> 2
}

/// The rounded mean, from 0 to 255, of `count` levels (1 to 4) whose quarters add up to `sum`.
#[inline]
pub(crate) fn mean_byte(sum: Level, count: i16) -> i16 {
    const STEP: i16 = PER_BYTE / 4;
    // Vector units cannot divide integers.
    let reciprocal = |count: i16| 65536_u32.div_ceil((count * STEP) as u32) as i16;
    let factor = if count > 2 {
        if count > 3 {
            reciprocal(4)
        } else {
            reciprocal(3)
        }
    } else {
        reciprocal(1) - (count - 1) * reciprocal(2)
    };
    ((i32::from(sum + count * (STEP / 2)) * i32::from(factor)) >> 16) as i16
}
