//! Lists, sets and maps: a varint count, then the elements.
//!
//! An element that has no bytes of its own is written as one zero byte. So a count never exceeds
//! the bytes that follow it, and the time to decode is bounded by the size of the input.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::decode::{Decode, Reader};
use crate::encode::{Encode, Writer, write_elements};
use crate::error::{DecodeError, EncodeError};
use crate::shape::Shape;

/// The standard library's trees allocate room for this many entries at a time.
const TREE_NODE_ENTRIES: usize = 11;

#[inline]
pub(crate) fn write_collection<T>(
    elements: impl ExactSizeIterator<Item = T>,
    fixed_size: Option<usize>,
    writer: &mut Writer<'_>,
    write: impl Fn(T, &mut Writer<'_>) -> Result<(), EncodeError>,
) -> Result<(), EncodeError> {
    writer.write_varint(elements.len() as u64);
    writer.nested(|writer| write_elements(elements, fixed_size, writer, write))
}

impl<T: Encode> Encode for [T] {
    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write_varint(self.len() as u64);
        writer.nested(|writer| T::encode_elements(self, writer))
    }

    fn wire_shape() -> Shape {
        Shape::of::<T>().list()
    }
}

impl<'de: 'a, 'a> Decode<'de> for &'a [u8] {
    const MIN_SIZE: usize = 1;

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        // Borrowed bytes take no memory.
        let count = reader.read_count::<()>(1)?;
        reader.nested(|reader| reader.read_bytes(count))
    }
}

impl<T: Encode> Encode for Vec<T> {
    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(self.as_slice())
    }

    fn wire_shape() -> Shape {
        Shape::of::<T>().list()
    }
}

impl<'de, T: Decode<'de>> Decode<'de> for Vec<T> {
    const MIN_SIZE: usize = 1;

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        let count = reader.read_count::<T>(T::MIN_SIZE)?;
        reader.nested(|reader| T::decode_elements(count, reader))
    }
}

impl<T: Encode> Encode for VecDeque<T> {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        write_collection(self.iter(), T::FIXED_SIZE, writer, T::encode)
    }

    fn wire_shape() -> Shape {
        Shape::of::<T>().list()
    }
}

impl<'de, T: Decode<'de>> Decode<'de> for VecDeque<T> {
    const MIN_SIZE: usize = 1;

    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        reader.read::<Vec<T>>().map(Self::from)
    }
}

impl<T: Encode> Encode for BTreeSet<T> {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        write_collection(self.iter(), T::FIXED_SIZE, writer, T::encode)
    }

    fn wire_shape() -> Shape {
        Shape::of::<T>().sorted()
    }
}

impl<'de, T: Decode<'de> + Ord> Decode<'de> for BTreeSet<T> {
    const MIN_SIZE: usize = 1;

    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        read_unique(reader, Self::len)
    }
}

impl<K: Encode, V: Encode> Encode for BTreeMap<K, V> {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        let size = <(K, V)>::FIXED_SIZE;
        write_collection(self.iter(), size, writer, |entry, writer| {
            writer.write(&entry)
        })
    }

    fn wire_shape() -> Shape {
        Shape::of::<(K, V)>().sorted()
    }
}

impl<'de, K: Decode<'de> + Ord, V: Decode<'de>> Decode<'de> for BTreeMap<K, V> {
    const MIN_SIZE: usize = 1;

    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        read_unique::<(K, V), _>(reader, Self::len)
    }
}

/// Reads a set or a map, and refuses one that would silently lose an entry.
fn read_unique<'de, T: Decode<'de>, C: FromIterator<T>>(
    reader: &mut Reader<'de>,
    len: fn(&C) -> usize,
) -> Result<C, DecodeError> {
    let entries: Vec<T> = reader.read()?;
    let count = entries.len();
    reader
        .claim_memory(size_of::<T>().saturating_mul(count.next_multiple_of(TREE_NODE_ENTRIES)))?;
    let collection = C::from_iter(entries);
    if len(&collection) < count {
        return Err(DecodeError::invalid("a key occurs twice"));
    }
    Ok(collection)
}
