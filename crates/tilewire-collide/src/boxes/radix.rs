use std::mem;
use std::ops::Range;

const MAX_DIGIT_BITS: u32 = 12;
/// Below this many keys, clearing the counters costs more than comparing does.
const MIN_KEYS: usize = 256;

/// How many bits it takes to write `value`.
pub(super) fn bit_width(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// Sorts keys that have no bit set above `bits`, and are already in order by the bits below.
pub(super) fn sort(keys: &mut Vec<u64>, spare: &mut Vec<u64>, bits: Range<u32>) {
    if keys.len() < MIN_KEYS || u32::try_from(keys.len()).is_err() {
        return keys.sort_unstable();
    }
    // The two trade places, so each needs the room that the other has.
    spare.reserve_exact(keys.capacity().saturating_sub(spare.len()));
    spare.resize(keys.len(), 0);
    let width = (bits.end - bits.start).max(1);
    let digit_bits = width.div_ceil(width.div_ceil(MAX_DIGIT_BITS));
    for shift in bits.step_by(digit_bits as usize) {
        sort_by_digit(keys, spare, shift, digit_bits);
        mem::swap(keys, spare);
    }
}

fn sort_by_digit(keys: &[u64], sorted: &mut [u64], shift: u32, digit_bits: u32) {
    let mut places = [0_u32; 1 << MAX_DIGIT_BITS];
    let mask = ((1 << digit_bits) - 1) % places.len();
    let digit = |key: u64| (key >> shift) as usize & mask;
    for &key in keys {
        places[digit(key)] += 1;
    }
    let mut total = 0;
    for place in &mut places[..=mask] {
        total += mem::replace(place, total);
    }
    for &key in keys {
        let place = &mut places[digit(key)];
        sorted[*place as usize] = key;
        *place += 1;
    }
}
