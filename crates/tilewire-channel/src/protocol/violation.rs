use tilewire_codec::{FrameError, PacketId};

use crate::disconnect::Disconnect;

/// What a peer did wrong. The text goes back to it in the close frame.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Violation {
    #[error(transparent)]
    Frame(#[from] FrameError),
    #[error("malformed {0} frame")]
    Malformed(&'static str),
    #[error("a message of {bytes} bytes is too large: the limit is {max}")]
    TooLarge { bytes: usize, max: usize },
    #[error("packet {0} came between the fragments of another message")]
    Interleaved(PacketId),
    #[error("fragments hold more than the {0} bytes that they declare")]
    Overrun(usize),
    #[error("truncated: the stream ended {0} bytes into a fragmented message")]
    Truncated(usize),
    #[error("more than {0} packets a second")]
    Flood(u32),
}

impl From<Violation> for Disconnect {
    fn from(violation: Violation) -> Self {
        Self::ProtocolError(violation.to_string())
    }
}
