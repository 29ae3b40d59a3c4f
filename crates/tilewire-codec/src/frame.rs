use byteorder::{BigEndian, ByteOrder};

use crate::decode::Reader;
use crate::error::{DecodeError, DecodeErrorKind, EncodeError, EncodeErrorKind, FrameError};
use crate::packet::{DecodePacket, PacketId};

const LENGTH_BYTES: usize = 2;
const ID_BYTES: usize = 2;

/// A packet in its encoded form: an id and a borrowed payload.
///
/// On the wire it is `length:u16 id:u16 payload`, big-endian, where the length counts the id and
/// the payload. In memory the payload may have any size, as when a channel has reassembled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// Which packet this is.
    pub id: PacketId,
    /// The packet's fields.
    pub payload: &'a [u8],
}

impl<'a> Frame<'a> {
    /// The size of the length and the id together.
    pub const HEADER_BYTES: usize = LENGTH_BYTES + ID_BYTES;
    /// The largest payload that one frame on the wire can hold: 65,533 bytes.
    pub const MAX_PAYLOAD_BYTES: usize = u16::MAX as usize - ID_BYTES;

    /// The frame with this id and payload.
    #[inline]
    pub const fn new(id: PacketId, payload: &'a [u8]) -> Self {
        Self { id, payload }
    }

    /// Takes the first frame off the front of `bytes`, without copying. If they do not hold all of
    /// it yet, returns `None` and leaves them as they are.
    #[inline]
    pub fn take(bytes: &mut &'a [u8]) -> Result<Option<Self>, FrameError> {
        let Some((length, rest)) = bytes.split_at_checked(LENGTH_BYTES) else {
            return Ok(None);
        };
        let length = BigEndian::read_u16(length);
        if usize::from(length) < ID_BYTES {
            return Err(FrameError::TooShort(length));
        }
        let Some((body, rest)) = rest.split_at_checked(length.into()) else {
            return Ok(None);
        };
        *bytes = rest;
        let id = PacketId::new(BigEndian::read_u16(body));
        Ok(Some(Self::new(id, &body[ID_BYTES..])))
    }

    /// The length and the id as they go on the wire. Fails if the payload is too long.
    #[inline]
    pub fn header(&self) -> Result<[u8; Frame::HEADER_BYTES], EncodeError> {
        let (bytes, max) = (self.payload.len(), Self::MAX_PAYLOAD_BYTES);
        if bytes > max {
            return Err(EncodeErrorKind::TooLong { bytes, max }.into());
        }
        let mut header = [0; Frame::HEADER_BYTES];
        BigEndian::write_u16_into(&[(ID_BYTES + bytes) as u16, self.id.get()], &mut header);
        Ok(header)
    }

    /// Appends the header and the payload to `out`, or nothing if the payload is too long.
    #[inline]
    pub fn encode(&self, out: &mut Vec<u8>) -> Result<(), EncodeError> {
        out.extend_from_slice(&self.header()?);
        out.extend_from_slice(self.payload);
        Ok(())
    }

    /// Decodes the payload as a packet, or as one of a packet set. An unknown id is an error.
    #[inline]
    pub fn decode<P: DecodePacket<'a>>(&self) -> Result<P, DecodeError> {
        self.decode_known()?
            .ok_or_else(|| DecodeErrorKind::UnknownId(self.id).into())
    }

    /// Like [`decode`](Self::decode), but an unknown id gives `None`, for the caller to skip.
    #[inline]
    pub fn decode_known<P: DecodePacket<'a>>(&self) -> Result<Option<P>, DecodeError> {
        P::read_payload(self.id, &mut Reader::new(self.payload))
    }
}
