use crate::error::{DecodeError, DecodeErrorKind};
use crate::sizes::{DEFAULT_MAX_DEPTH, min_size};

/// By default a reader may allocate this much, and [`ALLOCATED_PER_INPUT_BYTE`] more.
const ALLOCATED_BYTES: usize = 16 << 20;
/// Enough for a list of empty lists, which takes 24 bytes of memory for each byte of input.
const ALLOCATED_PER_INPUT_BYTE: usize = 32;

/// A value that can be read from bytes that live for `'de`, and may borrow from them.
/// Usually derived.
#[diagnostic::on_unimplemented(
    note = "for a type of your own, derive `Decode`",
    note = "for a `HashMap` or a `HashSet`, whose order differs from run to run, use a `BTreeMap` or a `BTreeSet`",
    note = "for any other, give the field a format, such as `#[wire(with = Varint)]` for a `usize`"
)]
pub trait Decode<'de>: Sized {
    /// The size of the encoding, if it is the same for every value. Lists of such values are read
    /// faster. A wrong size makes the reading of a list fail.
    const FIXED_SIZE: Option<usize> = None;

    /// No value has a shorter encoding. Counts are checked against this; too low a figure is
    /// harmless.
    const MIN_SIZE: usize = min_size(Self::FIXED_SIZE);

    /// Reads the value.
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError>;

    /// Reads the elements of a list. `u8` overrides this with a copy.
    #[doc(hidden)]
    #[inline]
    fn decode_elements(count: usize, reader: &mut Reader<'de>) -> Result<Vec<Self>, DecodeError> {
        read_elements(count, Self::FIXED_SIZE, reader, Self::decode)
    }
}

/// A value that borrows nothing from the bytes that it is read from.
pub trait DecodeOwned: for<'de> Decode<'de> {}

impl<T: for<'de> Decode<'de>> DecodeOwned for T {}

/// Reads one value that fills `bytes` exactly.
#[inline]
pub fn decode<'de, T: Decode<'de>>(bytes: &'de [u8]) -> Result<T, DecodeError> {
    let mut reader = Reader::new(bytes);
    let value = reader.read()?;
    reader.finish()?;
    Ok(value)
}

/// As [`decode`], but a NaN or an infinity in any `f32` or `f64` that is read is the error
/// [`DecodeErrorKind::NotFinite`].
#[inline]
pub fn decode_finite<'de, T: Decode<'de>>(bytes: &'de [u8]) -> Result<T, DecodeError> {
    let mut reader = Reader::new(bytes).with_finite_floats();
    let value = reader.read()?;
    reader.finish()?;
    Ok(value)
}

/// Reads values one after another from a slice, within limits on nesting and on memory.
///
/// ```
/// # use tilewire_codec::Reader;
/// let mut reader = Reader::new(&[0, 7, 1, 0xaa, 0xbb]);
/// assert_eq!(reader.read::<u16>()?, 7);
/// assert_eq!(reader.read::<bool>()?, true);
/// assert_eq!(reader.read_rest(), [0xaa, 0xbb]);
/// # Ok::<(), tilewire_codec::DecodeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader<'de> {
    rest: &'de [u8],
    depth_left: u32,
    memory_left: usize,
    finite_floats: bool,
}

impl<'de> Reader<'de> {
    /// A reader at the start of `bytes`.
    #[inline]
    pub fn new(bytes: &'de [u8]) -> Self {
        let for_input = bytes.len().saturating_mul(ALLOCATED_PER_INPUT_BYTE);
        Self {
            rest: bytes,
            depth_left: DEFAULT_MAX_DEPTH,
            memory_left: for_input.saturating_add(ALLOCATED_BYTES),
            finite_floats: false,
        }
    }

    /// Sets how many boxes and collections may lie inside one another: 64 by default.
    #[must_use]
    pub fn with_max_depth(mut self, depth: u32) -> Self {
        self.depth_left = depth;
        self
    }

    /// Sets how much memory the strings, boxes and elements of collections that it reads may take
    /// in all: by default 16 MiB, plus 32 times the size of the input.
    ///
    /// Checking counts is not enough, because one byte can stand for a large value, such as the
    /// `None` of an `Option<[u8; 4096]>`.
    #[must_use]
    pub fn with_max_allocated_bytes(mut self, bytes: usize) -> Self {
        self.memory_left = bytes;
        self
    }

    /// Refuses NaN and the infinities, as [`decode_finite`] does.
    #[must_use]
    pub fn with_finite_floats(mut self) -> Self {
        self.finite_floats = true;
        self
    }

    /// Reads the next value. After an error, the reader stands somewhere inside it.
    #[inline]
    pub fn read<T: Decode<'de>>(&mut self) -> Result<T, DecodeError> {
        T::decode(self)
    }

    /// Reads the next `len` bytes as they are.
    #[inline]
    pub fn read_bytes(&mut self, len: usize) -> Result<&'de [u8], DecodeError> {
        let Some((bytes, rest)) = self.rest.split_at_checked(len) else {
            return Err(truncated(len, self.rest.len()));
        };
        self.rest = rest;
        Ok(bytes)
    }

    /// Reads all the bytes that are left.
    #[inline]
    pub fn read_rest(&mut self) -> &'de [u8] {
        std::mem::take(&mut self.rest)
    }

    /// Reads an unsigned LEB128 varint. Only the shortest form of a number is accepted.
    #[inline]
    pub fn read_varint(&mut self) -> Result<u64, DecodeError> {
        let first: u8 = self.read()?;
        if first < 0x80 {
            return Ok(first.into());
        }
        let mut value = u64::from(first & 0x7f);
        for shift in (7..u64::BITS).step_by(7) {
            let byte: u8 = self.read()?;
            let bits = u64::from(byte & 0x7f);
            if byte == 0 || bits > u64::MAX >> shift {
                break;
            }
            value |= bits << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(DecodeErrorKind::BadVarint.into())
    }

    /// Reads the varint count of a collection of `T`, and checks that so many fit in the bytes
    /// that are left, at `min_size` bytes each and at least one, and in the memory limit.
    #[inline]
    pub fn read_count<T>(&mut self, min_size: usize) -> Result<usize, DecodeError> {
        let (count, left) = (self.read_varint()?, self.rest.len());
        if count > (left / min_size.max(1)) as u64 {
            return Err(DecodeErrorKind::TooLong { count, left }.into());
        }
        self.claim_memory(size_of::<T>().saturating_mul(count as usize))?;
        Ok(count as usize)
    }

    /// Runs `read` one level deeper. A hand-written type that can contain itself, other than
    /// through a box or a collection of the standard library, calls this to bound its recursion.
    #[inline]
    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if self.depth_left == 0 {
            return Err(DecodeErrorKind::TooDeep.into());
        }
        self.depth_left -= 1;
        let result = read(self);
        self.depth_left += 1;
        result
    }

    /// The bytes that have not been read.
    #[inline]
    pub fn rest(&self) -> &'de [u8] {
        self.rest
    }

    /// Checks that no bytes are left over.
    #[inline]
    pub fn finish(&self) -> Result<(), DecodeError> {
        match self.rest.len() {
            0 => Ok(()),
            left => Err(DecodeErrorKind::LeftOver(left).into()),
        }
    }

    /// Reads values that take `size` bytes each. The compiler knows that size, and so removes the
    /// check for truncation from each of a value's fields.
    #[inline]
    pub(crate) fn read_records<T>(
        &mut self,
        count: usize,
        size: usize,
        read: impl Fn(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Vec<T>, DecodeError> {
        let records = self.read_bytes(count.saturating_mul(size))?;
        let mut values = Vec::with_capacity(count);
        let mut reader = self.clone();
        for record in records.chunks_exact(size) {
            reader.rest = record;
            // Rules out the call that grows the list, which would push the fields out of registers.
            assert!(values.len() < values.capacity());
            values.push(read(&mut reader)?);
            reader.finish()?;
        }
        self.memory_left = reader.memory_left;
        Ok(values)
    }

    #[inline]
    pub(crate) fn read_array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let Some((bytes, rest)) = self.rest.split_first_chunk() else {
            return Err(truncated(N, self.rest.len()));
        };
        self.rest = rest;
        Ok(*bytes)
    }

    /// Reads the bytes of an `f32` or an `f64`.
    #[inline(always)]
    pub(crate) fn read_float<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let bytes = self.read_array::<N>()?;
        if self.finite_floats {
            unlikely();
            let exponent = if N == 4 { 0x7f80 } else { 0x7ff0 };
            if u16::from_be_bytes([bytes[0], bytes[1]]) & exponent == exponent {
                return Err(not_finite());
            }
        }
        Ok(bytes)
    }

    #[inline]
    pub(crate) fn claim_memory(&mut self, needed: usize) -> Result<(), DecodeError> {
        let left = self.memory_left;
        if needed > left {
            return Err(DecodeErrorKind::TooMuchMemory { needed, left }.into());
        }
        self.memory_left -= needed;
        Ok(())
    }
}

#[cold]
fn truncated(needed: usize, left: usize) -> DecodeError {
    DecodeErrorKind::Truncated { needed, left }.into()
}

#[cold]
fn not_finite() -> DecodeError {
    DecodeErrorKind::NotFinite.into()
}

/// Moves the branch that calls it out of the way of the others.
#[cold]
#[inline]
fn unlikely() {}

#[inline]
pub(crate) fn read_elements<'de, T>(
    count: usize,
    fixed_size: Option<usize>,
    reader: &mut Reader<'de>,
    read: impl Fn(&mut Reader<'de>) -> Result<T, DecodeError>,
) -> Result<Vec<T>, DecodeError> {
    if let Some(size @ 1..) = fixed_size {
        return reader.read_records(count, size, read);
    }
    let mut elements = Vec::with_capacity(count);
    for _ in 0..count {
        let left = reader.rest().len();
        elements.push(read(reader)?);
        if reader.rest().len() == left && reader.read::<u8>()? != 0 {
            return Err(DecodeError::invalid("an empty element's byte is not 0"));
        }
    }
    Ok(elements)
}
