//! The packet that tells a client of the world, the same in a datagram and on the stream.

use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Packet, Reader, Varint, Writer};

use super::delta;
use super::player::PlayerInfo;
use super::unacked::Batch;
use crate::clock::Epoch;
use crate::ids::{EntityId, PlayerId};

// What a part holds. The usual fit one byte.
const VALUES: [u64; 5] = [1, 1 << 1, 1 << 2, 1 << 3, 1 << 11];
const NOTICES: u64 = 1 << 4;
const EDITS: u64 = 1 << 5;
const AFTER: u64 = 1 << 6;
const PART: u64 = 1 << 7;
const MORE: u64 = 1 << 8;
const CUT: u64 = 1 << 9;
const TIMING: u64 = 1 << 10;

/// One part of an update. Most updates have no other.
#[derive(Clone, Copy, Default, Packet)]
#[wire(id = 32)]
pub(crate) struct Update<'a> {
    /// Counts all parts that a client is sent, from 1.
    pub(crate) number: u64,
    /// How many ticks have run.
    pub(crate) ticks: u64,
    /// The number of an update on the stream, without which this one cannot be applied.
    pub(crate) after: Option<u64>,
    /// Its index in its update.
    pub(crate) part: u8,
    /// Whether its update has a later part.
    pub(crate) has_more: bool,
    /// Whether changes to entities were left out of its update, for want of room.
    pub(crate) is_cut: bool,
    /// It is empty in all parts but the first.
    pub(crate) head: Head<'a>,
    /// For each entity, how far its id lies from the one before, and a [`Change`](super::Change).
    pub(crate) entities: &'a [u8],
}

/// All of an update but its entities.
#[derive(Clone, Copy, Default)]
pub(crate) struct Head<'a> {
    /// Only on the stream, since no later update makes sense without it.
    pub(crate) timing: Option<Timing>,
    /// A delta, or nothing, for each of the [`Receipt`], the player's body, its owner-only state,
    /// the global state, and the [exact states](super::exact) to predict from.
    pub(crate) values: [&'a [u8]; 5],
    /// Of [`Notice`]s.
    pub(crate) notices: Batch<'a>,
    /// Of [`Edit`]s.
    pub(crate) edits: Batch<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Timing {
    pub(crate) epoch: Epoch,
    pub(crate) is_paused: bool,
}

/// What the server has had from a client.
#[derive(Clone, Copy, Default, Encode, Decode)]
pub(crate) struct Receipt {
    /// The number after that of the newest input.
    #[wire(with = Varint)]
    pub(crate) inputs: u64,
    /// See `InputClock::on_transit`. It is new whenever `inputs` is.
    #[wire(with = Varint)]
    pub(crate) transit_micros: i64,
    /// How many inputs missed their tick.
    #[wire(with = Varint)]
    pub(crate) late_inputs: u64,
    #[wire(with = Varint)]
    pub(crate) actions: u64,
    #[wire(with = Varint)]
    pub(crate) actions_run: u64,
}

/// Something that a client is told once.
#[derive(Encode, Decode)]
pub(crate) enum Notice<'a> {
    /// One of the game's, encoded.
    Event(&'a [u8]),
    Said(&'a str),
    Joined(PlayerInfo),
    Left(EntityId),
    /// With the action, encoded.
    Denied(&'a [u8]),
    /// Round trips, in milliseconds.
    Pings(Vec<(PlayerId, u16)>),
}

/// A change to a chunk that a client has.
#[derive(Encode, Decode)]
pub(crate) enum Edit<'a> {
    Set {
        layer: u8,
        #[wire(with = [Varint; 2])]
        tile: [i32; 2],
        #[wire(with = Varint)]
        id: i32,
    },
    Unload(#[wire(with = [Varint; 2])] [i32; 2]),
    Load {
        #[wire(with = [Varint; 2])]
        position: [i32; 2],
        bytes: &'a [u8],
    },
}

impl Update<'_> {
    /// The most that a part takes beside its head and its entities.
    pub(crate) const MAX_HEADER_BYTES: usize = 33;
}

impl Head<'_> {
    /// The most that it takes in a datagram.
    pub(crate) fn max_bytes(&self) -> usize {
        const BATCH_HEADER_BYTES: usize = 13;
        let batches = [self.notices, self.edits].map(|it| BATCH_HEADER_BYTES + it.items.len());
        self.values.map(<[u8]>::len).iter().chain(&batches).sum()
    }
}

impl Encode for Update<'_> {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        let head = &self.head;
        let values = (VALUES.into_iter()).zip(head.values.map(|value| !value.is_empty()));
        let others = [
            (NOTICES, !head.notices.items.is_empty()),
            (EDITS, !head.edits.items.is_empty()),
            (AFTER, self.after.is_some()),
            (PART, self.part > 0),
            (MORE, self.has_more),
            (CUT, self.is_cut),
            (TIMING, head.timing.is_some()),
        ];
        let flags = values
            .chain(others)
            .map(|(flag, is_set)| flag * u64::from(is_set));
        let flags = flags.sum();
        for number in [self.number, self.ticks, flags] {
            writer.write_varint(number);
        }
        if let Some(after) = self.after {
            writer.write_varint(self.number - after);
        }
        if self.part > 0 {
            writer.write(&self.part)?;
        }
        if let Some(timing) = &head.timing {
            writer.write(timing)?;
        }
        for value in head.values {
            writer.write_bytes(value);
        }
        for batch in [head.notices, head.edits] {
            if !batch.items.is_empty() {
                writer.write(&batch)?;
            }
        }
        writer.write_bytes(self.entities);
        Ok(())
    }
}

impl<'de: 'a, 'a> Decode<'de> for Update<'a> {
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        let (number, ticks) = (reader.read_varint()?, reader.read_varint()?);
        let flags = reader.read_varint()?;
        let has = |flag: u64| flags & flag != 0;
        let after = has(AFTER).then(|| reader.read_varint()).transpose()?;
        let part = if has(PART) { reader.read()? } else { 0 };
        let mut head = Head {
            timing: has(TIMING).then(|| reader.read()).transpose()?,
            ..Head::default()
        };
        for (flag, value) in VALUES.into_iter().zip(&mut head.values) {
            if has(flag) {
                *value = delta::take(reader)?;
            }
        }
        for (flag, batch) in [(NOTICES, &mut head.notices), (EDITS, &mut head.edits)] {
            if has(flag) {
                *batch = reader.read()?;
            }
        }
        Ok(Self {
            number,
            ticks,
            after: after.map(|back| number.saturating_sub(back)),
            part,
            has_more: has(MORE),
            is_cut: has(CUT),
            head,
            entities: reader.read_rest(),
        })
    }
}
