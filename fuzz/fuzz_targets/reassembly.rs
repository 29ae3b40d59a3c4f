//! Any mix of fragments, frames and noise, cut anywhere, delivers just the messages that a plain
//! reading of it holds, and ends with a reason that the peer can read.

#![no_main]

use std::time::Duration;

use arbitrary::Arbitrary;
use libfuzzer_sys::fuzz_target;
use tilewire_channel::{Disconnect, Limits, Protocol};
use tilewire_codec::{Frame, PacketId, decode};

const MAX_MESSAGE_BYTES: usize = 200;

type Message = (u16, Vec<u8>);

/// Parts of a stream. Noise alone would seldom be a run of fragments that belong together.
#[derive(Arbitrary, Debug)]
enum Part<'a> {
    Noise(&'a [u8]),
    Frame { id: u8, payload: &'a [u8] },
    Fragment { id: u8, total: u8, data: &'a [u8] },
}

impl Part<'_> {
    fn append_to(&self, stream: &mut Vec<u8>) {
        let (id, payload) = match *self {
            Self::Noise(bytes) => return stream.extend(bytes),
            Self::Frame { id, payload } => (id, payload.to_vec()),
            Self::Fragment { id, total, data } => (0, [&[3, 0, id, 0, 0, 0, total], data].concat()),
        };
        let payload = &payload[..payload.len().min(Frame::MAX_PAYLOAD_BYTES)];
        Frame::new(PacketId::new(id.into()), payload)
            .encode(stream)
            .unwrap();
    }
}

/// The messages before the end, the close frame or the first fault, by the protocol's rules.
fn reference(mut stream: &[u8]) -> Vec<Message> {
    let (mut messages, mut begun, mut joined) = (Vec::new(), None, Vec::new());
    while let Ok(Some(frame)) = Frame::take(&mut stream) {
        match (frame.id.get(), frame.payload) {
            (0, [3, body @ ..]) if body.len() > 6 => {
                let (id, total): (u16, u32) = decode(&body[..6]).unwrap();
                let total = total as usize;
                joined.extend(&body[6..]);
                let belongs = *begun.get_or_insert((id, total)) == (id, total);
                if id == 0 || !belongs || total > MAX_MESSAGE_BYTES || joined.len() > total {
                    break;
                }
                if joined.len() == total {
                    messages.push((id, std::mem::take(&mut joined)));
                    begun = None;
                }
            }
            (0, [] | [0 | 3, ..]) => break,
            (0, _) => {}
            (_, payload) if begun.is_some() || payload.len() > MAX_MESSAGE_BYTES => break,
            (id, payload) => messages.push((id, payload.to_vec())),
        }
    }
    messages
}

/// What one end receives from `stream`, fed in pieces of one size, and what it writes back.
fn run(stream: &[u8], piece_bytes: usize) -> (Vec<Message>, Disconnect, Vec<u8>) {
    let mut protocol = Protocol::new(Limits::client().max_message_bytes(MAX_MESSAGE_BYTES));
    let mut messages = Vec::new();
    for piece in stream.chunks(piece_bytes) {
        protocol.feed(piece);
        protocol.poll(Duration::ZERO);
        while let Ok(Some(frame)) = protocol.receive() {
            messages.push((frame.id.get(), frame.payload.to_vec()));
        }
    }
    protocol.feed_end();
    let reason = protocol.receive().unwrap_err();
    (messages, reason, protocol.outgoing().to_vec())
}

fuzz_target!(|input: (u8, Vec<Part<'_>>)| {
    let (piece_bytes, parts) = input;
    let mut stream = Vec::new();
    parts.iter().for_each(|part| part.append_to(&mut stream));

    let (messages, reason, answer) = run(&stream, usize::from(piece_bytes) + 1);
    assert_eq!(messages, reference(&stream));
    assert!(!reason.to_string().contains(char::is_control));

    let (whole_messages, whole_reason, _) = run(&stream, usize::MAX);
    assert_eq!((&messages, &reason), (&whole_messages, &whole_reason));

    // Nothing is written back to a peer that has closed.
    if !answer.is_empty() {
        assert_eq!(run(&answer, usize::MAX).1, reason);
    }
});
