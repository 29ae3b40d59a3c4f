//! The difference between two encodings of a value, whatever its type.
//!
//! A delta is the new length as a varint, then for each group of eight bytes a mask and the bytes
//! that it marks as changed. Bytes past the end of the old encoding count as zero.

use tilewire_codec::{DecodeError, Reader, Writer};

const GROUP: usize = u8::BITS as usize;

pub(crate) fn write(old: &[u8], new: &[u8], out: &mut Vec<u8>) {
    Writer::new(out).write_varint(new.len() as u64);
    let mut old = old.iter().copied();
    for group in new.chunks(GROUP) {
        // Which bytes differ cannot be foreseen, so each is written, and kept only if it does.
        let (mut part, mut mask, mut length) = ([0; 1 + GROUP], 0, 1);
        for (bit, &byte) in group.iter().enumerate() {
            let differs = old.next().unwrap_or(0) != byte;
            part[length] = byte;
            mask |= u8::from(differs) << bit;
            length += usize::from(differs);
        }
        part[0] = mask;
        out.extend_from_slice(&part);
        out.truncate(out.len() - part.len() + length);
    }
}

/// Turns the old encoding in `bytes` into the new one.
pub(crate) fn apply(reader: &mut Reader<'_>, bytes: &mut Vec<u8>) -> Result<(), DecodeError> {
    let length = reader.read_varint()?;
    if length.div_ceil(GROUP as u64) > reader.rest().len() as u64 {
        return Err(DecodeError::invalid("a delta is cut short"));
    }
    bytes.resize(length as usize, 0);
    for group in bytes.chunks_mut(GROUP) {
        let mut mask: u8 = reader.read()?;
        while let Some(byte) = group.get_mut(mask.trailing_zeros() as usize) {
            *byte = reader.read()?;
            mask &= mask - 1;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changed_bytes_are_written() {
        let mut delta = Vec::new();
        write(
            &[1, 2, 3, 4, 5, 6, 7, 8, 9],
            &[1, 0, 3, 4, 5, 6, 7, 8, 9, 0, 7],
            &mut delta,
        );
        assert_eq!(delta, [11, 0b010, 0, 0b100, 7]);
    }

    #[test]
    fn any_encoding_becomes_any_other() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut bytes = Vec::new();
        for _ in 0..500 {
            let new: Vec<u8> = (0..rng.usize(..40)).map(|_| rng.u8(..3)).collect();
            let mut delta = Vec::new();
            write(&bytes, &new, &mut delta);
            let mut reader = Reader::new(&delta);
            apply(&mut reader, &mut bytes).unwrap();
            assert_eq!((&bytes, reader.rest().len()), (&new, 0));
        }
    }

    #[test]
    fn a_huge_length_is_refused_before_it_is_allocated() {
        let mut bytes = Vec::new();
        assert!(apply(&mut Reader::new(&[0xff, 0xff, 0xff, 0x7f, 0]), &mut bytes).is_err());
        assert_eq!(bytes.capacity(), 0);
    }
}
