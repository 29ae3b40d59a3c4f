use std::fmt;

use crate::decode::{Decode, Reader};
use crate::encode::{Encode, Writer, all_or_nothing};
use crate::error::{DecodeError, EncodeError};
use crate::frame::Frame;
use crate::shape::Shape;

/// The number in a frame that says which packet its payload is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PacketId(u16);

impl PacketId {
    /// Id 0, which is reserved for a channel's own control frames.
    pub const CONTROL: Self = Self(0);

    /// The id with this number.
    pub const fn new(id: u16) -> Self {
        Self(id)
    }

    /// The id's number.
    pub const fn get(self) -> u16 {
        self.0
    }
}

impl fmt::Display for PacketId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Encode for PacketId {
    const FIXED_SIZE: Option<usize> = Some(2);

    #[inline]
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(&self.0)
    }

    fn wire_shape() -> Shape {
        Shape::of::<u16>()
    }
}

impl<'de> Decode<'de> for PacketId {
    const FIXED_SIZE: Option<usize> = Some(2);

    #[inline]
    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        reader.read().map(Self)
    }
}

/// One type with one id. Its payload is its [`Encode`] and [`Decode`].
pub trait Packet {
    /// The id of its frames.
    const ID: PacketId;
    /// What errors call it.
    const NAME: &'static str;
}

/// The sending half of a packet set: a [`Packet`], or an enum that derives `PacketSet`.
pub trait EncodePacket {
    /// The id of this packet.
    fn id(&self) -> PacketId;

    /// What errors call this packet.
    fn name(&self) -> &'static str;

    /// Writes the payload, without length or id.
    fn write_payload(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError>;
}

/// The receiving half of a packet set: a [`Packet`], or an enum that derives `PacketSet`.
///
/// [`Frame::decode`] is the usual way to call it.
pub trait DecodePacket<'de>: Sized {
    /// Reads all of `reader` as the payload of packet `id`; `None` if the set has no such id.
    fn read_payload(id: PacketId, reader: &mut Reader<'de>) -> Result<Option<Self>, DecodeError>;
}

impl<P: Packet + Encode> EncodePacket for P {
    #[inline]
    fn id(&self) -> PacketId {
        P::ID
    }

    fn name(&self) -> &'static str {
        P::NAME
    }

    #[inline]
    fn write_payload(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        writer.write(self).map_err(|error| error.in_packet(P::NAME))
    }
}

impl<'de, P: Packet + Decode<'de>> DecodePacket<'de> for P {
    #[inline]
    fn read_payload(id: PacketId, reader: &mut Reader<'de>) -> Result<Option<Self>, DecodeError> {
        if id != P::ID {
            return Ok(None);
        }
        reader
            .read()
            .and_then(|packet| reader.finish().map(|()| Some(packet)))
            .map_err(|error| error.in_packet(P::NAME))
    }
}

/// Appends `packet` to `out` as a whole frame. After an error, `out` is as it was before.
#[inline]
pub fn encode_frame<P: EncodePacket + ?Sized>(
    packet: &P,
    out: &mut Vec<u8>,
) -> Result<(), EncodeError> {
    all_or_nothing(out, |out| {
        let start = out.len();
        out.extend_from_slice(&[0; Frame::HEADER_BYTES]);
        packet.write_payload(&mut Writer::new(out))?;
        let (header, payload) = out[start..].split_at_mut(Frame::HEADER_BYTES);
        let filled = Frame::new(packet.id(), payload).header();
        header.copy_from_slice(&filled.map_err(|error| error.in_packet(packet.name()))?);
        Ok(())
    })
}

/// Appends the payload of `packet`, of any size, to `out`, and returns it with its id, ready to be
/// sent to any number of peers. After an error, `out` is as it was before.
#[inline]
pub fn encode_payload<'a, P: EncodePacket + ?Sized>(
    packet: &P,
    out: &'a mut Vec<u8>,
) -> Result<Frame<'a>, EncodeError> {
    let start = out.len();
    all_or_nothing(out, |out| packet.write_payload(&mut Writer::new(out)))?;
    Ok(Frame::new(packet.id(), &out[start..]))
}
