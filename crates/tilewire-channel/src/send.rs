use std::cell::Cell;

use tilewire_codec::{EncodeError, EncodePacket, Frame, PacketId, encode_payload};

use crate::queue::clear_for_reuse;

/// The largest payload that travels as a datagram on Tilewire's own links. With its headers it fits
/// the smallest packet that every path must carry.
pub const MAX_UNRELIABLE_BYTES: usize = 1100;

/// How a message is sent. By default it is reliable and ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SendOptions {
    is_unreliable: bool,
}

impl SendOptions {
    /// The message arrives once, in its order.
    pub const RELIABLE: Self = Self {
        is_unreliable: false,
    };
    /// As [`Channel::send_unreliable`](crate::Channel::send_unreliable).
    pub const UNRELIABLE: Self = Self {
        is_unreliable: true,
    };

    /// Whether the message may be lost, repeated or overtaken.
    pub const fn is_unreliable(self) -> bool {
        self.is_unreliable
    }

    /// Whether `message` travels as a datagram on a link whose datagrams hold `max_bytes`.
    pub(crate) fn is_datagram(self, message: Frame<'_>, max_bytes: Option<usize>) -> bool {
        self.is_unreliable
            && message.id != PacketId::CONTROL
            && max_bytes.is_some_and(|max| message.payload.len() <= max)
    }
}

/// Why a message was not queued.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The link has ended, or the hub has no such connection. A retry cannot help.
    #[error("the connection is closed")]
    Closed,
    /// The message would have passed the cap, so the link was closed as too slow.
    #[error("the peer is too slow: more than {max} bytes are queued")]
    QueueFull {
        /// The cap, in bytes.
        max: usize,
    },
    /// The message is over the size limit, or could never fit in the queue. The link stays usable.
    #[error("a message of {bytes} bytes is too large: the limit is {max}")]
    TooLarge {
        /// The message's size.
        bytes: usize,
        /// The limit that it passed.
        max: usize,
    },
    /// The message has id 0. The link stays usable.
    #[error("packet id 0 is reserved for the channel")]
    ReservedId,
    /// The packet could not be encoded. The link stays usable.
    #[error(transparent)]
    Encode(#[from] EncodeError),
}

/// Encodes `packet` into this thread's spare buffer, and lends it to `send`.
pub(crate) fn with_encoded(
    packet: &dyn EncodePacket,
    send: impl FnOnce(Frame<'_>) -> Result<(), SendError>,
) -> Result<(), SendError> {
    thread_local!(static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
    // A packet may be sent from a destructor, after the thread's buffer is gone.
    let mut buffer = SPARE.try_with(Cell::take).unwrap_or_default();
    clear_for_reuse(&mut buffer);
    let sent = match encode_payload(packet, &mut buffer) {
        Ok(message) => send(message),
        Err(error) => Err(error.into()),
    };
    let _ = SPARE.try_with(|spare| spare.set(buffer));
    sent
}
