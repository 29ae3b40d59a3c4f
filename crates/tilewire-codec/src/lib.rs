//! Length-prefixed packet frames and a big-endian binary codec.
//!
//! - Values implement [`Encode`] and [`Decode`], usually by deriving them; [`encode()`] and
//!   [`decode()`] turn them into bytes and back.
//! - A [`Layout`] describes a type's bytes, and tells whether a changed type still reads them.
//! - A [`Packet`] is a value with an id, and an enum that derives `PacketSet` is several.
//! - [`encode_frame`] writes a packet as `length:u16 id:u16 payload`. A [`FrameDecoder`] takes such
//!   a stream, cut anywhere, and yields [`Frame`]s.
//!
//! ```
//! use tilewire_codec::{FrameDecoder, TileSet, encode_frame};
//!
//! let dug = TileSet { x: 4, y: 9, id: 0 };
//! let mut stream = Vec::new();
//! encode_frame(&dug, &mut stream)?;
//!
//! let mut decoder = FrameDecoder::new();
//! decoder.push(&stream[..5]);
//! assert_eq!(decoder.next_frame()?, None);
//! decoder.push(&stream[5..]);
//! assert_eq!(decoder.next_frame()?.unwrap().decode::<TileSet>()?, dug);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! No input makes decoding panic, and a [`Reader`] bounds its depth and its memory. The derives are
//! the feature `derive`, which is on by default.

mod blocking;
mod collections;
mod compounds;
mod decode;
mod encode;
mod error;
mod format;
mod frame;
mod frame_decoder;
mod layout;
mod packet;
mod primitives;
mod shape;
#[doc(hidden)]
pub mod sizes;
mod standard_packets;

pub use blocking::{FrameReader, FrameWriter};
pub use decode::{Decode, DecodeOwned, Reader, decode, decode_finite};
pub use encode::{Encode, Writer, encode};
pub use error::{DecodeError, DecodeErrorKind, EncodeError, EncodeErrorKind, Error, FrameError};
pub use format::{Format, Quantized, Varint};
pub use frame::Frame;
pub use frame_decoder::FrameDecoder;
pub use layout::{Layout, LayoutChange};
pub use packet::{DecodePacket, EncodePacket, Packet, PacketId, encode_frame, encode_payload};
pub use shape::Shape;
pub use standard_packets::{ConnectionApproved, Login, TileSet};
#[cfg(feature = "derive")]
pub use tilewire_derive::{Decode, Encode, Packet, PacketSet};

#[cfg(all(doctest, feature = "derive"))]
#[doc = include_str!("../README.md")]
struct Readme;
