//! The layout of the frames with id 0.

use tilewire_codec::{DecodeError, Frame, PacketId, Reader, decode};

use super::violation::Violation;
use crate::disconnect::Disconnect;

const CLOSE: u8 = 0;
pub(crate) const PING: u8 = 1;
pub(crate) const PONG: u8 = 2;
const FRAGMENT: u8 = 3;

/// The kind, the id and the total size.
const FRAGMENT_HEADER_BYTES: usize = 7;
const MAX_FRAGMENT_BYTES: usize = Frame::MAX_PAYLOAD_BYTES - FRAGMENT_HEADER_BYTES;
/// A reason is read by people and written to logs, so a longer text is cut at both ends.
const MAX_CLOSE_TEXT_BYTES: usize = 1024;

pub(super) enum Control<'a> {
    Close(Disconnect),
    Ping(&'a [u8]),
    Pong(&'a [u8]),
    Fragment(Fragment<'a>),
    Unknown,
}

pub(super) struct Fragment<'a> {
    pub(super) id: PacketId,
    pub(super) total_bytes: usize,
    pub(super) data: &'a [u8],
}

impl<'a> Control<'a> {
    pub(super) fn parse(payload: &'a [u8]) -> Result<Self, Violation> {
        match payload {
            [] => Err(Violation::Malformed("control")),
            [CLOSE, body @ ..] => match decode(body) {
                Ok((code, text)) => Ok(Self::Close(Disconnect::from_wire(code, cut(text).into()))),
                Err(_) => Err(Violation::Malformed("close")),
            },
            [PING, token @ ..] => Ok(Self::Ping(token)),
            [PONG, token @ ..] => Ok(Self::Pong(token)),
            [FRAGMENT, body @ ..] => Fragment::parse(body)
                .ok()
                .filter(|fragment| fragment.id != PacketId::CONTROL && !fragment.data.is_empty())
                .map(Self::Fragment)
                .ok_or(Violation::Malformed("fragment")),
            _ => Ok(Self::Unknown),
        }
    }
}

impl<'a> Fragment<'a> {
    fn parse(body: &'a [u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(body);
        Ok(Self {
            id: reader.read()?,
            total_bytes: reader.read::<u32>()? as usize,
            data: reader.read_rest(),
        })
    }
}

/// Whether a message is a ping or a pong in one frame, as a channel that relays them may send.
pub(super) fn is_ping_or_pong(message: Frame<'_>) -> bool {
    matches!(message.payload, [PING | PONG, ..])
        && message.payload.len() <= Frame::MAX_PAYLOAD_BYTES
}

/// How many bytes [`write_message`] appends.
pub(crate) fn wire_bytes(message: Frame<'_>) -> usize {
    let bytes = message.payload.len();
    if bytes <= Frame::MAX_PAYLOAD_BYTES {
        return bytes + Frame::HEADER_BYTES;
    }
    bytes + bytes.div_ceil(MAX_FRAGMENT_BYTES) * (Frame::HEADER_BYTES + FRAGMENT_HEADER_BYTES)
}

/// Appends a message as one frame, or as fragments if it does not fit in one.
pub(super) fn write_message(message: Frame<'_>, out: &mut Vec<u8>) {
    if message.payload.len() <= Frame::MAX_PAYLOAD_BYTES {
        return message.encode(out).expect("the payload fits");
    }
    out.reserve(wire_bytes(message));
    let id = message.id.get().to_be_bytes();
    let total = (message.payload.len() as u32).to_be_bytes();
    for data in message.payload.chunks(MAX_FRAGMENT_BYTES) {
        write_control(FRAGMENT, &[&id, &total, data], out);
    }
}

/// Appends a close frame, with as much of the text as fits.
pub(super) fn write_close(reason: &Disconnect, out: &mut Vec<u8>) {
    let (code, text) = reason.to_wire();
    let text = cut(&text);
    let len = (text.len() as u16).to_be_bytes();
    write_control(CLOSE, &[&code.to_be_bytes(), &len, text.as_bytes()], out);
}

fn cut(text: &str) -> &str {
    let start = (0..=MAX_CLOSE_TEXT_BYTES)
        .rev()
        .find_map(|end| text.get(..end));
    start.unwrap_or_default()
}

pub(super) fn write_control(kind: u8, fields: &[&[u8]], out: &mut Vec<u8>) {
    let length = 3 + fields.iter().map(|field| field.len()).sum::<usize>();
    let [high, low] = u16::try_from(length).expect("it fits").to_be_bytes();
    out.extend_from_slice(&[high, low, 0, 0, kind]);
    fields.iter().for_each(|field| out.extend_from_slice(field));
}
