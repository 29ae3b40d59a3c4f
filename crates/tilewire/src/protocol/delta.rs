//! Some of the bytes of an encoded value, whatever its type.
//!
//! A delta is the value's length, and then runs of its bytes. Each run begins with a varint of
//! `skipped bytes << 4 | bytes << 1 | whether another run follows`. The bytes are the new ones and
//! not differences, so a delta is right for any old value that differs in no others.

use tilewire_codec::{DecodeError, Reader, Writer};

const MAX_RUN: usize = 7;

/// Writes the bytes of `value` whose index is wanted.
#[inline]
pub(crate) fn write(value: &[u8], is_wanted: impl Fn(usize) -> bool, out: &mut Vec<u8>) {
    let writer = &mut Writer::new(out);
    writer.write_varint(value.len() as u64);
    let next_from = |index| (index..value.len()).find(|&index| is_wanted(index));
    let Some(mut start) = next_from(0) else {
        return writer.write_varint(0);
    };
    let mut end = 0;
    loop {
        let skipped = start - end;
        let most = value.len().min(start + MAX_RUN);
        end = (start + 1..most)
            .find(|&index| !is_wanted(index))
            .unwrap_or(most);
        let next = next_from(end);
        writer
            .write_varint((skipped << 4 | (end - start) << 1 | usize::from(next.is_some())) as u64);
        writer.write_bytes(&value[start..end]);
        match next {
            Some(next) => start = next,
            None => return,
        }
    }
}

/// Turns the old encoding in `value` into the new one. It grows only by bytes that the delta holds.
pub(crate) fn apply(reader: &mut Reader<'_>, value: &mut Vec<u8>) -> Result<(), DecodeError> {
    let has_gap = || DecodeError::invalid("a delta leaves a gap");
    let mut at = 0_usize;
    let length = read_runs(reader, |skipped, run| {
        at = at.saturating_add(skipped);
        let old = value.get_mut(at..).ok_or_else(has_gap)?;
        let (over, past) = run.split_at(run.len().min(old.len()));
        old[..over.len()].copy_from_slice(over);
        value.extend_from_slice(past);
        at += run.len();
        Ok(())
    })?;
    if length > value.len() as u64 {
        return Err(has_gap());
    }
    value.truncate(length as usize);
    Ok(())
}

/// Takes a delta off the reader, to be applied later.
pub(crate) fn take<'a>(reader: &mut Reader<'a>) -> Result<&'a [u8], DecodeError> {
    let all = reader.rest();
    read_runs(reader, |_, _| Ok(()))?;
    Ok(&all[..all.len() - reader.rest().len()])
}

/// Returns the value's length.
#[inline]
fn read_runs(
    reader: &mut Reader<'_>,
    mut on_run: impl FnMut(usize, &[u8]) -> Result<(), DecodeError>,
) -> Result<u64, DecodeError> {
    let length = reader.read_varint()?;
    loop {
        let header = usize::try_from(reader.read_varint()?).map_err(DecodeError::invalid)?;
        on_run(header >> 4, reader.read_bytes(header >> 1 & MAX_RUN)?)?;
        if header & 1 == 0 {
            return Ok(length);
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
        assert_eq!(delta, [7, 0x13, 0, 0x34, 0, 7]);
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
    fn a_huge_length_or_skip_is_refused_and_not_allocated() {
        for delta in [[0xff, 0xff, 0xff, 0x7f, 0], [1, 0xf2, 0xff, 0x7f, 0]] {
            let mut bytes = Vec::new();
            assert!(apply(&mut Reader::new(&delta), &mut bytes).is_err());
            assert_eq!(bytes.capacity(), 0);
        }
    }
}
