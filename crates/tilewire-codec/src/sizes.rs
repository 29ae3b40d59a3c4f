//! Arithmetic on `FIXED_SIZE`s, for this crate and for the code that the derives write.

/// How many boxes and collections may lie inside one another, unless the reader or
/// writer is given another limit.
pub(crate) const DEFAULT_MAX_DEPTH: u32 = 64;

/// The size of values that follow one another.
pub const fn total_size(sizes: &[Option<usize>]) -> Option<usize> {
    let (mut total, mut rest) = (0, sizes);
    while let [Some(size), others @ ..] = rest {
        (total, rest) = (total + *size, others);
    }
    if rest.is_empty() { Some(total) } else { None }
}

/// The least size that a value can have, as far as its fixed size tells.
pub const fn min_size(fixed_size: Option<usize>) -> usize {
    match fixed_size {
        Some(size) => size,
        None => 0,
    }
}

pub(crate) const fn array_size(element_size: Option<usize>, len: usize) -> Option<usize> {
    match element_size {
        Some(size) => Some(size * len),
        None => None,
    }
}
