use crate::{DEFAULT_MAX_DEPTH, EncodeError, EncodeErrorKind};

/// A value that can be written as bytes. Usually derived.
pub trait Encode {
    /// Writes the value.
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError>;

    /// Writes values one after another, with no count. Numbers override this to write in bulk.
    #[doc(hidden)]
    #[inline]
    fn encode_each(values: &[Self], writer: &mut Writer<'_>) -> Result<(), EncodeError>
    where
        Self: Sized,
    {
        values.iter().try_for_each(|value| value.encode(writer))
    }
}

/// Appends `value` to `out`. After an error, `out` is as it was before.
#[inline]
pub fn encode<T: Encode + ?Sized>(value: &T, out: &mut Vec<u8>) -> Result<(), EncodeError> {
    Writer::new(out).all_or_nothing(|writer| writer.write(value))
}

/// Appends values to a buffer that the caller owns and reuses.
#[derive(Debug)]
pub struct Writer<'a> {
    pub(crate) out: &'a mut Vec<u8>,
    depth_left: u32,
}

impl<'a> Writer<'a> {
    /// A writer that appends to `out`.
    #[inline]
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self {
            out,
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
        self.out.extend_from_slice(bytes);
    }

    /// Writes an unsigned LEB128 varint: seven bits a byte, the lowest first.
    #[inline]
    pub fn write_varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.out.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.out.push(value as u8);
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

    /// Runs `write`, and takes back what it wrote if it fails.
    #[inline]
    pub(crate) fn all_or_nothing(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<(), EncodeError>,
    ) -> Result<(), EncodeError> {
        let start = self.out.len();
        write(self).inspect_err(|_| self.out.truncate(start))
    }
}
