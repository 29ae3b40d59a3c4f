//! Encoded values that know which of their bytes have changed lately.
//!
//! Ages count rounds, and stop at 255. That errs towards young, so it only ever sends too much.

use smallvec::SmallVec;
use tilewire_codec::{Encode, EncodeError, encode};

use crate::protocol::delta;
use crate::protocol::limits::MAX_VALUE_BYTES;

/// The rounds since a baseline. A client needs all that is younger.
#[derive(Clone, Copy)]
pub(super) struct Span(u32);

impl Span {
    /// The baseline 0 stands for none.
    #[inline]
    pub(super) fn since(baseline: u64, round: u64) -> Self {
        let rounds = round.saturating_sub(baseline).try_into().ok();
        Self(rounds.filter(|_| baseline > 0).unwrap_or(u32::MAX))
    }

    #[inline]
    pub(super) fn covers(self, age: u8) -> bool {
        u32::from(age) < self.0
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Aged<'a> {
    pub(super) bytes: &'a [u8],
    /// How old each byte was when the value last changed.
    pub(super) byte_ages: &'a [u8],
    /// The rounds since then.
    pub(super) age: u8,
}

impl Aged<'_> {
    /// The byte ages of a value that replaces this one in the next round.
    #[inline]
    pub(super) fn ages_of(self, new: &[u8]) -> impl Iterator<Item = u8> {
        let mut old = self.bytes.iter().zip(self.byte_ages);
        new.iter().map(move |byte| match old.next() {
            Some((old, age)) if old == byte => age.saturating_add(self.age).saturating_add(1),
            _ => 0,
        })
    }

    /// Writes a delta of the bytes that have changed within `span`.
    #[inline]
    pub(super) fn write(self, span: Span, out: &mut Vec<u8>) {
        let span = Span(span.0.saturating_sub(self.age.into()));
        delta::write(self.bytes, |index| span.covers(self.byte_ages[index]), out);
    }
}

/// Most values are small. Each client has several, and each would miss the cache on the heap.
type Bytes = SmallVec<[u8; 96]>;

/// One value, such as the global state. It is empty at first.
#[derive(Default)]
pub(super) struct AgedValue {
    bytes: Bytes,
    byte_ages: Bytes,
    /// The round of its last change.
    changed: u64,
}

impl AgedValue {
    /// Gives it its value in `round`. After an error it is as it was.
    pub(super) fn set(
        &mut self,
        value: &impl Encode,
        round: u64,
        buffer: &mut Vec<u8>,
    ) -> Result<(), EncodeError> {
        buffer.clear();
        encode(value, buffer)?;
        self.set_bytes(buffer, round)
    }

    /// The same, for a value that is encoded already.
    #[inline]
    pub(super) fn set_bytes(&mut self, buffer: &[u8], round: u64) -> Result<(), EncodeError> {
        let length = buffer.len();
        if length > MAX_VALUE_BYTES {
            return Err(EncodeError::invalid(format_args!(
                "a state has at most {MAX_VALUE_BYTES} bytes, not {length}"
            )));
        }
        if *buffer != self.bytes[..] {
            let rounds = (round - self.changed).try_into().unwrap_or(u8::MAX);
            self.byte_ages.resize(length, 0);
            let pairs = self.bytes.iter().zip(buffer);
            for (age, (old, new)) in self.byte_ages.iter_mut().zip(pairs) {
                *age = if old == new {
                    age.saturating_add(rounds)
                } else {
                    0
                };
            }
            self.bytes.clear();
            self.bytes.extend_from_slice(buffer);
            self.changed = round;
        }
        Ok(())
    }

    /// Writes a delta, unless nothing has changed since `baseline`.
    pub(super) fn write(&self, baseline: u64, out: &mut Vec<u8>) {
        if self.changed > baseline {
            let value = Aged {
                bytes: &self.bytes,
                byte_ages: &self.byte_ages,
                age: 0,
            };
            value.write(Span::since(baseline, self.changed), out);
        }
    }
}

#[test]
fn a_delta_is_right_for_every_state_since_its_baseline() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut value, mut states) = (AgedValue::default(), vec![Vec::new()]);
    let mut list = vec![0_u8; 9];
    for round in 1..700 {
        match rng.u32(..if round < 350 { 6 } else { 300 }) {
            0 => list.resize(rng.usize(1..20), 0),
            1 | 2 => *rng.choice(list.iter_mut()).unwrap() ^= 1,
            _ => {}
        }
        value.set(&list, round, &mut Vec::new()).unwrap();
        states.push(value.bytes.to_vec());
        let baseline = round.saturating_sub(1 + (rng.u64(..400) >> rng.u32(..8)));
        let mut written = Vec::new();
        value.write(baseline, &mut written);
        for mut state in states[baseline as usize..].iter().cloned() {
            if !written.is_empty() {
                delta::apply(&mut tilewire_codec::Reader::new(&written), &mut state).unwrap();
            }
            assert_eq!(state, value.bytes[..], "from {baseline} to {round}");
        }
    }
}
