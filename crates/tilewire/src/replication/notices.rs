use std::ops::Range;

use tilewire_codec::{EncodePacket, Frame, PacketId, encode_payload};

use crate::game_world::Audience;

/// Encoded events and announcements, kept until the slowest client has been offered them.
///
/// A place in the log is the number of bytes, headers included, that were ever put before it.
#[derive(Default)]
pub(super) struct Notices {
    list: Vec<Notice>,
    bytes: Vec<u8>,
    /// The place of `bytes[0]`.
    start: u64,
}

struct Notice {
    audience: Audience,
    id: PacketId,
    payload: Range<u64>,
}

impl Notices {
    pub(super) fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    pub(super) fn push(&mut self, audience: Audience, packet: &impl EncodePacket) {
        let start = self.end();
        match encode_payload(packet, &mut self.bytes).map(|frame| frame.id) {
            Ok(id) => {
                let payload = start..self.end();
                self.list.push(Notice {
                    audience,
                    id,
                    payload,
                });
                // Room for a header gives an empty payload a place of its own, and a cost.
                self.bytes.extend([0; Frame::HEADER_BYTES]);
            }
            Err(error) => log::error!("an announcement cannot be sent: {error}"),
        }
    }

    pub(super) fn since(&self, place: u64) -> impl Iterator<Item = (Audience, Frame<'_>)> {
        self.list[self.count_before(place)..].iter().map(|notice| {
            let [from, to] = [notice.payload.start, notice.payload.end].map(|at| at - self.start);
            let payload = &self.bytes[from as usize..to as usize];
            (notice.audience, Frame::new(notice.id, payload))
        })
    }

    pub(super) fn forget_before(&mut self, place: u64) {
        self.list.drain(..self.count_before(place));
        self.bytes.drain(..(place - self.start) as usize);
        self.start = place;
    }

    fn count_before(&self, place: u64) -> usize {
        self.list
            .partition_point(|notice| notice.payload.start < place)
    }
}
