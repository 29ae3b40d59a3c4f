//! Some of the bytes of an encoded value, whatever its type.
//!
//! A delta is runs of the value's bytes. Each run begins with a varint of
//! `skipped bytes << 4 | bytes << 1 | whether another run follows`, and the value ends with the last,
//! which may be empty. The bytes are the new ones and not differences, so a delta is right for any
//! old value that differs in no others.

use tilewire_codec::{DecodeError, Reader, Writer};

const MAX_RUN: usize = 7;

/// Writes the bytes of `value` whose index is wanted.
#[inline]
pub(crate) fn write(value: &[u8], is_wanted: impl Fn(usize) -> bool, out: &mut Vec<u8>) {
    let writer = &mut Writer::new(out);
    let mut end = 0;
    loop {
        let start = (end..value.len()).find(|&index| is_wanted(index));
        let start = start.unwrap_or(value.len());
        let (skipped, most) = (start - end, value.len().min(start + MAX_RUN));
        end = (start + 1..most)
            .find(|&index| !is_wanted(index))
            .unwrap_or(most);
        let has_more = end < value.len();
        writer.write_varint((skipped << 4 | (end - start) << 1 | usize::from(has_more)) as u64);
        writer.write_bytes(&value[start..end]);
        if !has_more {
            return;
        }
    }
}

/// Turns the old encoding in `value` into the new one. It grows only by bytes that the delta holds.
pub(crate) fn apply(reader: &mut Reader<'_>, value: &mut Vec<u8>) -> Result<(), DecodeError> {
    let mut at = 0_usize;
    read_runs(reader, |skipped, run| {
        at = at.saturating_add(skipped);
        let old =
            (value.get_mut(at..)).ok_or_else(|| DecodeError::invalid("a delta leaves a gap"))?;
        let (over, past) = run.split_at(run.len().min(old.len()));
        old[..over.len()].copy_from_slice(over);
        value.extend_from_slice(past);
        at += run.len();
        Ok(())
    })?;
    value.truncate(at);
    Ok(())
}

/// Takes a delta off the reader, to be applied later.
pub(crate) fn take<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    let all = reader.rest();
    read_runs(reader, |_, _| Ok(()))?;
    Ok(&all[..all.len() - reader.rest().len()])
}

#[inline]
fn read_runs(
    reader: &mut Reader<'_>,
    mut on_run: impl FnMut(usize, &[u8]) -> Result<(), DecodeError>,
) -> Result<(), DecodeError> {
    loop {
        let header = usize::try_from(reader.read_varint()?).map_err(DecodeError::invalid)?;
        on_run(header >> 4, reader.read_bytes(header >> 1 & MAX_RUN)?)?;
        if header & 1 == 0 {
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(old: &[u8], new: &[u8]) -> Vec<u8> {
        let mut delta = Vec::new();
        write(new, |index| old.get(index) != Some(&new[index]), &mut delta);
        delta
    }

    #[test]
    fn only_changed_bytes_are_written() {
        let delta = between(&[1, 2, 3, 4, 5], &[1, 0, 3, 4, 5, 0, 7]);
        assert_eq!(delta, [0x13, 0, 0x34, 0, 7]);
        assert_eq!(between(&[1, 2, 3], &[0, 2]), [0x03, 0, 0x10]);
    }

    #[test]
    fn any_encoding_becomes_any_other() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut bytes = Vec::new();
        for _ in 0..500 {
            let new: Vec<u8> = (0..rng.usize(..40)).map(|_| rng.u8(..3)).collect();
            let delta = between(&bytes, &new);
            assert_eq!(take(&mut Reader::new(&delta)).unwrap(), delta);
            let mut reader = Reader::new(&delta);
            apply(&mut reader, &mut bytes).unwrap();
            assert_eq!((&bytes, reader.rest().len()), (&new, 0));
        }
    }

    #[test]
    fn a_huge_skip_is_refused_and_not_allocated() {
        for delta in [[0xf0, 0xff, 0xff, 0x7f], [0xf2, 0xff, 0x7f, 0]] {
            let mut bytes = Vec::new();
            assert!(apply(&mut Reader::new(&delta), &mut bytes).is_err());
            assert_eq!(bytes.capacity(), 0);
        }
    }
}
