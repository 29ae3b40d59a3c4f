//! The packet that a playing client sends.

use tilewire_codec::{
    Decode, DecodeError, Encode, EncodeError, Format, Packet, Reader, Varint, Writer,
};

use super::delta;
use super::limits::{MAX_INPUT_BYTES, MAX_INPUTS_PER_PACKET};
use super::unacked::Batch;
use crate::game_world::Viewpoint;

#[derive(Encode, Decode, Packet)]
#[wire(id = 8)]
pub(crate) struct Inputs<'a> {
    pub(crate) ack: Ack,
    /// Of [`TimedInput`]s. Any in which no key changed may be left out.
    pub(crate) inputs: Batch<'a>,
    /// Of [`TimedAction`]s.
    pub(crate) actions: Batch<'a>,
}

/// What a client has had from the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Ack {
    /// The highest number of an update's part that it has applied. They count from 1.
    #[wire(with = Varint)]
    pub(crate) newest: u64,
    /// Bit `n` is set if it has not applied the part `n + 1` before that one.
    #[wire(with = Varint)]
    missing: u32,
    /// How many chunks have come since the Welcome that it shows.
    #[wire(with = Varint)]
    pub(crate) chunks: u64,
    /// The size of all chunks and updates that have arrived, applied or not.
    #[wire(with = Varint)]
    pub(crate) bytes: u64,
}

impl Ack {
    /// Whether this part is known to have been applied.
    pub(crate) fn has(&self, number: u64) -> bool {
        match self.newest.checked_sub(number) {
            Some(0) => true,
            Some(back @ 1..=32) => self.missing >> (back - 1) & 1 == 0,
            _ => false,
        }
    }

    pub(crate) fn add(&mut self, number: u64) {
        if number > self.newest {
            let rise = (number - self.newest).min(33);
            self.missing = (u64::from(self.missing) << rise | ((1 << (rise - 1)) - 1)) as u32;
            self.newest = number;
        } else if let back @ 1..=32 = self.newest - number {
            self.missing &= !(1 << (back - 1));
        }
    }
}

#[derive(Encode, Decode)]
pub(crate) struct TimedAction<'a> {
    #[wire(with = Varint)]
    pub(crate) tick: u64,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) action: &'a [u8],
}

/// One tick's input. In a packet each is written as its difference from the one before.
#[derive(Clone, Copy, Default)]
pub(crate) struct TimedInput<'a> {
    pub(crate) number: u64,
    pub(crate) tick: u64,
    /// When it was first sent. See `InputClock::stamp`.
    pub(crate) stamp_micros: u64,
    pub(crate) viewpoint: Viewpoint,
    pub(crate) input: &'a [u8],
}

impl<'a> TimedInput<'a> {
    /// Writes the items of a batch that begins at the number `first`.
    pub(crate) fn write_all(
        first: u64,
        inputs: impl Iterator<Item = Self>,
        out: &mut Vec<u8>,
    ) -> Result<(), EncodeError> {
        let (mut next, mut last) = (first, Self::default());
        for timed in inputs {
            let writer = &mut Writer::new(out);
            writer.write_varint(timed.number - next);
            Varint::encode(&timed.tick.wrapping_sub(last.tick).cast_signed(), writer)?;
            writer.write_varint(timed.stamp_micros.wrapping_sub(last.stamp_micros));
            writer.write(&timed.viewpoint)?;
            let differs = |index| last.input.get(index) != timed.input.get(index);
            delta::write(timed.input, differs, out);
            (next, last) = (timed.number + 1, timed);
        }
        Ok(())
    }

    /// Reads a batch. `input` is a buffer.
    pub(crate) fn read_all(
        batch: Batch<'_>,
        input: &mut Vec<u8>,
        mut on_input: impl FnMut(TimedInput<'_>) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let too_many = || DecodeError::invalid("a packet holds too many inputs");
        let (mut reader, mut tick, mut stamp_micros) = (Reader::new(batch.items), 0_u64, 0_u64);
        let mut numbers = (batch.first..u64::MAX).take(MAX_INPUTS_PER_PACKET);
        input.clear();
        while !reader.rest().is_empty() {
            let number = numbers
                .nth(Varint::decode(&mut reader)?)
                .ok_or_else(too_many)?;
            tick = tick.wrapping_add_signed(Varint::decode(&mut reader)?);
            stamp_micros = stamp_micros.wrapping_add(reader.read_varint()?);
            let viewpoint = reader.read()?;
            delta::apply(&mut reader, input)?;
            check_size(input)?;
            on_input(TimedInput {
                number,
                tick,
                stamp_micros,
                viewpoint,
                input,
            })?;
        }
        Ok(())
    }
}

/// Refuses an input or an action that is too large.
pub(crate) fn check_size(bytes: &[u8]) -> Result<(), DecodeError> {
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(DecodeError::invalid(format_args!(
            "an input or an action has over {MAX_INPUT_BYTES} bytes"
        )));
    }
    Ok(())
}

#[test]
fn an_ack_has_just_the_recent_numbers_that_were_added() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut ack, mut added) = (Ack::default(), std::collections::BTreeSet::from([0]));
    for _ in 0..500 {
        let number = (ack.newest + (rng.u64(..45) >> rng.u32(..4))).saturating_sub(3);
        ack.add(number);
        added.insert(number);
        for number in ack.newest.saturating_sub(40)..ack.newest + 3 {
            let is_recent = number + 32 >= ack.newest;
            assert_eq!(ack.has(number), is_recent && added.contains(&number));
        }
    }
}
