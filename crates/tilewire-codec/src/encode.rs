use crate::error::{EncodeError, EncodeErrorKind};
use crate::shape::Shape;
use crate::sizes::DEFAULT_MAX_DEPTH;

const WRONG_FIXED_SIZE: &str = "a value's encoding differs in size from its FIXED_SIZE";

/// A value that can be written as bytes. Usually derived.
#[diagnostic::on_unimplemented(
    note = "for a type of your own, derive `Encode`",
    note = "for a `HashMap` or a `HashSet`, whose order differs from run to run, use a `BTreeMap` or a `BTreeSet`",
    note = "for any other, give the field a format, such as `#[wire(with = Varint)]` for a `usize`"
)]
pub trait Encode {
    /// The size of the encoding, if it is the same for every value. Lists of such values are
    /// written faster. A wrong size makes the writing of a list panic.
    const FIXED_SIZE: Option<usize> = None;

    /// Writes the value.
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError>;

    /// How the bytes are arranged, for a [`Layout`](crate::Layout). By default they are opaque, and
    /// no change within them is noticed. A codec that writes some `T` can return `Shape::of::<T>()`.
    fn wire_shape() -> Shape {
        Shape::opaque(Self::FIXED_SIZE)
    }

    /// Writes the elements of a list. `u8` overrides this with a copy.
    #[doc(hidden)]
    #[inline]
    fn encode_elements(elements: &[Self], writer: &mut Writer<'_>) -> Result<(), EncodeError>
    where
        Self: Sized,
    {
        write_elements(elements.iter(), Self::FIXED_SIZE, writer, Self::encode)
    }
}

/// Appends `value` to `out`. After an error, `out` is as it was before.
#[inline]
pub fn encode<T: Encode + ?Sized>(value: &T, out: &mut Vec<u8>) -> Result<(), EncodeError> {
    all_or_nothing(out, |out| Writer::new(out).write(value))
}

/// Runs `append`, and takes back what it appended if it fails.
#[inline]
pub(crate) fn all_or_nothing(
    out: &mut Vec<u8>,
    append: impl FnOnce(&mut Vec<u8>) -> Result<(), EncodeError>,
) -> Result<(), EncodeError> {
    let start = out.len();
    append(out).inspect_err(|_| out.truncate(start))
}

/// Appends values to a buffer that the caller owns and reuses.
#[derive(Debug)]
pub struct Writer<'a> {
    sink: Sink<'a>,
    depth_left: u32,
}

#[derive(Debug)]
enum Sink<'a> {
    Buffer(&'a mut Vec<u8>),
    /// What is left of the room for one value of a fixed size. The compiler knows that size, and
    /// so removes the check for room from each of the value's fields.
    Record(&'a mut [u8]),
}

impl<'a> Writer<'a> {
    /// A writer that appends to `out`.
    #[inline]
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self {
            sink: Sink::Buffer(out),
            depth_left: DEFAULT_MAX_DEPTH,
        }
    }

    /// Sets how many boxes and collections may lie inside one another: 64 by default, as for a
    /// [`Reader`](crate::Reader).
    #[must_use]
    pub fn with_max_depth(mut self, depth: u32) -> Self {
        self.depth_left = depth;
        self
    }

    /// Writes a value. After an error, the buffer may hold a part of it.
    #[inline]
    pub fn write<T: Encode + ?Sized>(&mut self, value: &T) -> Result<(), EncodeError> {
        value.encode(self)
    }

    /// Writes bytes as they are, with no count.
    #[inline]
    pub fn write_bytes(&mut self, bytes: &[u8]) {
        match &mut self.sink {
            Sink::Buffer(out) => out.extend_from_slice(bytes),
            Sink::Record(room) => split_off(room, bytes.len()).copy_from_slice(bytes),
        }
    }

    /// Writes an unsigned LEB128 varint: seven bits a byte, the lowest first.
    #[inline(always)]
    pub fn write_varint(&mut self, mut value: u64) {
        while value >= 1 << 14 {
            self.write_bytes(&[value as u8 | 0x80]);
            value >>= 7;
        }
        // One byte or two is often a coin's toss, so it is settled with no branch.
        let is_long = value >= 0x80;
        let (low, high) = (
            value as u16 & 0x7f | u16::from(is_long) << 7,
            value as u16 >> 7,
        );
        match &mut self.sink {
            Sink::Buffer(out) if out.capacity() - out.len() >= 2 => {
                out.extend_from_slice(&(low | high << 8).to_le_bytes());
                out.truncate(out.len() - usize::from(!is_long));
            }
            _ => self.write_bytes(&[low as u8, high as u8][..1 + usize::from(is_long)]),
        }
    }

    /// Runs `write` one level deeper. A hand-written type that can contain itself, other than
    /// through a box or a collection of the standard library, calls this to bound its recursion.
    #[inline]
    pub fn nested(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<(), EncodeError>,
    ) -> Result<(), EncodeError> {
        if self.depth_left == 0 {
            return Err(EncodeErrorKind::TooDeep.into());
        }
        self.depth_left -= 1;
        let result = write(self);
        self.depth_left += 1;
        result
    }

    /// Writes values that take `size` bytes each, after making room for them all at once.
    #[inline]
    pub(crate) fn write_records<T>(
        &mut self,
        values: impl ExactSizeIterator<Item = T>,
        size: usize,
        write: impl Fn(T, &mut Writer<'_>) -> Result<(), EncodeError>,
    ) -> Result<(), EncodeError> {
        let depth_left = self.depth_left;
        let records = self.make_room(values.len() * size).chunks_exact_mut(size);
        for (value, record) in values.zip(records) {
            let sink = Sink::Record(record);
            let mut writer = Writer { sink, depth_left };
            write(value, &mut writer)?;
            assert!(writer.mark() == 0, "{WRONG_FIXED_SIZE}");
        }
        Ok(())
    }

    /// A number that changes whenever bytes are written. It is 0 for a record that is full.
    #[inline]
    pub(crate) fn mark(&self) -> usize {
        match &self.sink {
            Sink::Buffer(out) => out.len(),
            Sink::Record(room) => room.len(),
        }
    }

    #[inline]
    fn make_room(&mut self, len: usize) -> &mut [u8] {
        match &mut self.sink {
            Sink::Buffer(out) => {
                let start = out.len();
                out.resize(start + len, 0);
                &mut out[start..]
            }
            Sink::Record(room) => split_off(room, len),
        }
    }
}

#[inline]
fn split_off<'a>(room: &mut &'a mut [u8], len: usize) -> &'a mut [u8] {
    room.split_off_mut(..len).expect(WRONG_FIXED_SIZE)
}

#[inline]
pub(crate) fn write_elements<T>(
    elements: impl ExactSizeIterator<Item = T>,
    fixed_size: Option<usize>,
    writer: &mut Writer<'_>,
    write: impl Fn(T, &mut Writer<'_>) -> Result<(), EncodeError>,
) -> Result<(), EncodeError> {
    if let Some(size @ 1..) = fixed_size {
        return writer.write_records(elements, size, write);
    }
    for element in elements {
        let mark = writer.mark();
        write(element, writer)?;
        if writer.mark() == mark {
            writer.write_bytes(&[0]);
        }
    }
    Ok(())
}
