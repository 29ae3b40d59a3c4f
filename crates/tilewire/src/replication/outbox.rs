use std::ops::Range;

use tilewire_codec::{EncodeError, EncodePacket, Frame, PacketId, encode_payload};

use super::grid::Nearby;
use super::parts::Parts;
use super::replicas::Scratch;

/// The messages that a viewer has written, and the buffers that it wrote them with. One outbox
/// serves any number of viewers in turn.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(super) messages: Messages,
    pub(super) nearby: Nearby,
    pub(super) parts: Parts,
    pub(super) replicas: Scratch,
    pub(super) values: [Vec<u8>; 5],
}

#[derive(Default)]
pub(super) struct Messages {
    /// Each with whether it must arrive.
    list: Vec<(PacketId, Range<usize>, bool)>,
    bytes: Vec<u8>,
}

impl Outbox {
    /// Hands each message to `send`, with whether it must take the stream, and forgets them all.
    pub(crate) fn drain<E>(
        &mut self,
        mut send: impl FnMut(Frame<'_>, bool) -> Result<(), E>,
    ) -> Result<(), E> {
        let Messages { list, bytes } = &mut self.messages;
        let sent = list.drain(..).try_for_each(|(id, payload, is_reliable)| {
            send(Frame::new(id, &bytes[payload]), is_reliable)
        });
        bytes.clear();
        sent
    }
}

impl Messages {
    /// Returns its size on the wire.
    pub(super) fn push(
        &mut self,
        packet: &impl EncodePacket,
        is_reliable: bool,
    ) -> Result<usize, EncodeError> {
        let start = self.bytes.len();
        let id = encode_payload(packet, &mut self.bytes)?.id;
        self.list.push((id, start..self.bytes.len(), is_reliable));
        Ok(Frame::HEADER_BYTES + self.bytes.len() - start)
    }
}
