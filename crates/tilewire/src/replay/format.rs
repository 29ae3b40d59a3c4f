//! The layout of a replay. `docs/formats.md` gives the same in words.
//!
//! Causes and ticks are entries. Between two keyframes they are one DEFLATE stream, which is cut
//! into records wherever it was flushed. So each is compressed against all before it, a crash loses
//! only the last record, and a seek can begin at any keyframe.

use std::io::Write;

use flate2::write::DeflateDecoder;
use tilewire_codec::{Decode, DecodeError, EncodeError, Reader, Varint, decode, encode};

use crate::file::{FileErrorKind, Format, Record, Records};
use crate::game::Game;
use crate::game_world::Viewpoint;
use crate::ids::PlayerId;
use crate::simulation::{Cause, HeldInput, TickInput, TickInputOf};
use crate::state::StateHash;

pub(crate) const FORMAT: Format = Format {
    name: "replay",
    magic: *b"TWIRERPL",
    version: 2,
};
/// In format 1. Its state is not compressed.
pub(super) const PLAIN_KEYFRAME: u8 = 1;
pub(super) const CAUSE: u8 = 2;
pub(super) const TICK: u8 = 3;
pub(super) const END: u8 = 4;
pub(super) const KEYFRAME: u8 = 5;
pub(super) const ENTRIES: u8 = 6;

/// The most that one record unpacks to.
pub(super) const MAX_UNPACKED_BYTES: usize = 256 << 20;

/// Encodes one entry at a time.
#[derive(Default)]
pub(crate) struct EntryEncoder {
    payload: Vec<u8>,
    entry: Vec<u8>,
}

impl EntryEncoder {
    pub(crate) fn cause(&mut self, cause: Cause<'_>) -> Result<(), EncodeError> {
        self.encode(CAUSE, &cause)
    }

    pub(crate) fn tick<G: Game>(
        &mut self,
        input: &TickInputOf<G>,
        hash: Option<StateHash>,
    ) -> Result<(), EncodeError> {
        self.encode(TICK, &(input, hash))
    }

    pub(crate) fn latest(&self) -> &[u8] {
        &self.entry
    }

    fn encode(&mut self, kind: u8, value: &impl tilewire_codec::Encode) -> Result<(), EncodeError> {
        self.payload.clear();
        self.entry.clear();
        encode(value, &mut self.payload)?;
        encode(&(kind, &self.payload[..]), &mut self.entry)
    }
}

/// Reads a tick's entry from a file of this format version.
pub(super) fn decode_tick<G: Game>(
    payload: &[u8],
    version: u32,
) -> Result<(TickInputOf<G>, Option<StateHash>), DecodeError> {
    #[derive(Decode)]
    struct Rewind(#[wire(with = Varint)] u32);

    if version > 1 {
        return decode(payload);
    }
    let (inputs, actions, hash): (Vec<_>, Vec<(PlayerId, G::Action)>, _) = decode(payload)?;
    let inputs = inputs
        .into_iter()
        .map(|(player, Rewind(rewind_micros), input)| HeldInput {
            player,
            viewpoint: Viewpoint {
                rewind_micros,
                updates: [0; 2],
            },
            input,
        });
    let actions = actions
        .into_iter()
        .map(|(player, action)| (player, action, None));
    Ok((
        TickInput {
            inputs: inputs.collect(),
            actions: actions.collect(),
        },
        hash,
    ))
}

/// Reads a replay's records, with the entries of each [`ENTRIES`] record in its place.
pub(super) struct Entries {
    /// Where the next record begins.
    offset: usize,
    /// Where the record that was last unpacked begins.
    unpacked_offset: usize,
    stream: DeflateDecoder<Vec<u8>>,
    /// How much of the stream's output has been read.
    read: usize,
}

impl Entries {
    /// Begins at a keyframe, or right behind one.
    pub(super) fn at(offset: usize) -> Self {
        Self {
            offset,
            unpacked_offset: offset,
            stream: DeflateDecoder::new(Vec::new()),
            read: 0,
        }
    }

    /// Where the next record begins, unless entries of the last one are left.
    pub(super) fn offset(&self) -> Option<usize> {
        (self.read == self.stream.get_ref().len()).then_some(self.offset)
    }

    /// The next record or entry, or `None` where the file ends.
    pub(super) fn next<'a>(
        &'a mut self,
        file: &'a [u8],
    ) -> Result<Option<Record<'a>>, FileErrorKind> {
        while let Some(offset) = self.offset() {
            let mut records = Records::resume(file, offset);
            let Some(record) = records.next()? else {
                return Ok(None);
            };
            self.offset = records.offset;
            match record.kind {
                ENTRIES => {
                    (self.unpacked_offset, self.read) = (offset, 0);
                    unpack(&mut self.stream, record)?;
                }
                KEYFRAME => {
                    *self = Self::at(self.offset);
                    return Ok(Some(record));
                }
                _ => return Ok(Some(record)),
            }
        }
        let unpacked = self.stream.get_ref();
        let mut entry = Record {
            offset: self.unpacked_offset,
            kind: ENTRIES,
            payload: &unpacked[self.read..],
        };
        let mut reader = Reader::new(entry.payload);
        (entry.kind, entry.payload) = reader.read().map_err(|error| entry.unreadable(error))?;
        if !matches!(entry.kind, CAUSE | TICK) {
            return Err(entry.unreadable(format_args!("there is no entry of kind {}", entry.kind)));
        }
        self.read = unpacked.len() - reader.rest().len();
        Ok(Some(entry))
    }
}

/// Replaces the stream's output with what the record's payload adds to it.
pub(super) fn unpack(
    stream: &mut DeflateDecoder<Vec<u8>>,
    record: Record<'_>,
) -> Result<(), FileErrorKind> {
    stream.get_mut().clear();
    // A piece grows about a thousandfold at most, so the limit is not passed by much.
    for piece in record.payload.chunks(4096) {
        let unpacked = stream.write_all(piece).and_then(|()| stream.flush());
        unpacked.map_err(|error| record.unreadable(error))?;
        if stream.get_ref().len() > MAX_UNPACKED_BYTES {
            let problem = format!("it unpacks to over {MAX_UNPACKED_BYTES} bytes");
            return Err(record.unreadable(problem));
        }
    }
    Ok(())
}
