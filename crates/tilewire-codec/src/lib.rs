//! Length-prefixed packet frames and a big-endian binary codec.

mod blocking;
mod collections;
mod compounds;
mod decode;
mod encode;
mod error;
mod format;
mod frame;
mod frame_decoder;
mod packet;
mod primitives;
mod standard_packets;

pub use blocking::{FrameReader, FrameWriter};
pub use decode::{Decode, DecodeOwned, Reader, decode};
pub use encode::{Encode, Writer, encode};
pub use error::{DecodeError, DecodeErrorKind, EncodeError, EncodeErrorKind, Error, FrameError};
pub use format::{Format, Quantized, Varint};
pub use frame::Frame;
pub use frame_decoder::FrameDecoder;
pub use packet::{DecodePacket, EncodePacket, Packet, PacketId, encode_frame, encode_payload};
pub use standard_packets::{ConnectionApproved, Login, TileSet};
#[cfg(feature = "derive")]
pub use tilewire_derive::{Decode, Encode, Packet, PacketSet};

/// How many boxes and collections may lie inside one another, unless the [`Reader`] or
/// [`Writer`] is given another limit.
pub const DEFAULT_MAX_DEPTH: u32 = 64;
