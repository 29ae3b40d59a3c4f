use tilewire_codec::{Frame, PacketId};

use super::control;
use crate::limits::Limits;
use crate::queue::{ByteQueue, clear_for_reuse};
use crate::send::SendError;

/// Frames on their way out: staged until a flush, then ready to be written.
#[derive(Debug, Default)]
pub(super) struct Outbox {
    staged: Vec<u8>,
    ready: ByteQueue,
    /// How many of the ready bytes finish a frame whose start has been written.
    begun_bytes: usize,
}

impl Outbox {
    pub(super) fn len(&self) -> usize {
        self.staged.len() + self.ready.len()
    }

    pub(super) fn stage(&mut self, message: Frame<'_>) {
        control::write_message(message, &mut self.staged);
    }

    pub(super) fn flush(&mut self) {
        self.ready.append(&mut self.staged);
        clear_for_reuse(&mut self.staged);
    }

    /// Where a control frame goes, since it waits for no flush.
    pub(super) fn urgent(&mut self) -> &mut Vec<u8> {
        self.ready.tail()
    }

    pub(super) fn ready(&self) -> &[u8] {
        self.ready.as_slice()
    }

    pub(super) fn consume(&mut self, count: usize) {
        let ready = self.ready.as_slice();
        let mut boundary = if count == ready.len() {
            count
        } else {
            self.begun_bytes
        };
        while boundary < count {
            boundary += 2 + usize::from(u16::from_be_bytes([ready[boundary], ready[boundary + 1]]));
        }
        self.begun_bytes = boundary - count;
        self.ready.take(count);
        self.ready.trim();
    }

    /// Keeps only the rest of a begun frame, so that a close frame can still follow.
    pub(super) fn discard_backlog(&mut self) {
        self.staged = Vec::new();
        self.ready.truncate(self.begun_bytes);
    }
}

/// Whether `message` may join a queue of `queued_bytes`.
pub(crate) fn check_send(
    message: Frame<'_>,
    queued_bytes: usize,
    relays_pings: bool,
    limits: &Limits,
) -> Result<(), SendError> {
    let bytes = message.payload.len();
    let too_large = |bytes, max| Err(SendError::TooLarge { bytes, max });
    if message.id == PacketId::CONTROL {
        if !(relays_pings && control::is_ping_or_pong(message)) {
            return Err(SendError::ReservedId);
        }
    } else if bytes > limits.max_message_bytes {
        return too_large(bytes, limits.max_message_bytes);
    }
    let (wire_bytes, max) = (control::wire_bytes(message), limits.max_queued_bytes);
    if wire_bytes > max {
        return too_large(wire_bytes, max);
    }
    if queued_bytes > max - wire_bytes {
        return Err(SendError::QueueFull { max });
    }
    Ok(())
}
