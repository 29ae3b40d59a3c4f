//! WebSocket's frames (RFC 6455) around a stream of bytes, with no socket and no clock.
//!
//! A message's borders mean nothing here, so none is ever collected: payload is passed on as it
//! comes, and the limits of the frames inside it are the only ones that are needed.

use std::io::{self, ErrorKind};

const CONTINUATION: u8 = 0x0;
const BINARY: u8 = 0x2;
const CLOSE: u8 = 0x8;
const PING: u8 = 0x9;
const PONG: u8 = 0xa;
const FINAL: u8 = 0x80;
const MASKED: u8 = 0x80;
const MAX_CONTROL_BYTES: u64 = 125;
/// With its header, a message fits one TLS record.
const MAX_SENT_BYTES: usize = 16_000;
const NORMAL_CLOSURE: u16 = 1000;

/// Reads what a browser sends.
#[derive(Debug, Default)]
pub(crate) struct Decoder {
    header: Vec<u8>,
    frame: Option<Frame>,
    control_payload: Vec<u8>,
    /// The payload of the last ping that has not been answered.
    pub(super) ping: Option<Vec<u8>>,
    /// Frames that carried nothing of the stream, which no other limit counts.
    pub(super) idle_frames: u32,
    pub(super) is_closed: bool,
}

#[derive(Debug)]
struct Frame {
    opcode: u8,
    bytes_left: u64,
    /// Turned so that it starts at the next byte.
    mask: [u8; 4],
}

impl Decoder {
    /// Moves the stream's bytes among `bytes` to its front, and counts them.
    pub(crate) fn decode(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let (mut read, mut kept) = (0, 0);
        while read < bytes.len() && !self.is_closed {
            if let Some(frame) = &mut self.frame {
                let count = frame.bytes_left.min((bytes.len() - read) as u64) as usize;
                let payload = read..read + count;
                frame.unmask(&mut bytes[payload.clone()]);
                if frame.opcode < CLOSE {
                    bytes.copy_within(payload, kept);
                    kept += count;
                } else {
                    self.control_payload.extend(&bytes[payload]);
                }
                read += count;
            } else {
                self.header.push(bytes[read]);
                read += 1;
                self.start_frame()?;
            }
            match self.frame.take_if(|frame| frame.bytes_left == 0) {
                Some(Frame { opcode: CLOSE, .. }) => self.is_closed = true,
                Some(Frame { opcode: PING, .. }) => {
                    self.ping = Some(std::mem::take(&mut self.control_payload));
                }
                Some(_) => self.control_payload.clear(),
                None => {}
            }
        }
        Ok(kept)
    }

    /// Does nothing until the header is whole.
    fn start_frame(&mut self) -> io::Result<()> {
        let [first, second, rest @ ..] = &self.header[..] else {
            return Ok(());
        };
        let (opcode, short_length) = (first & !FINAL, u64::from(second & !MASKED));
        let is_small = first & FINAL != 0 && short_length <= MAX_CONTROL_BYTES;
        let is_known = matches!(
            (opcode, is_small),
            (CONTINUATION | BINARY, _) | (CLOSE | PING | PONG, true)
        );
        if !is_known || second & MASKED == 0 {
            let cause = "a WebSocket message is malformed, or is not binary";
            return Err(io::Error::new(ErrorKind::InvalidData, cause));
        }
        let Some((length, &mask)) = rest.split_last_chunk() else {
            return Ok(());
        };
        let bytes_left = match (short_length, length.len()) {
            (..126, 0) => short_length,
            (126, 2) | (127, 8) => (length.iter()).fold(0, |sum, &it| sum << 8 | u64::from(it)),
            _ => return Ok(()),
        };
        self.idle_frames += u32::from(opcode >= CLOSE || bytes_left == 0);
        self.frame = Some(Frame {
            opcode,
            bytes_left,
            mask,
        });
        self.header.clear();
        Ok(())
    }
}

impl Frame {
    fn unmask(&mut self, payload: &mut [u8]) {
        for (index, byte) in payload.iter_mut().enumerate() {
            *byte ^= self.mask[index % 4];
        }
        self.mask.rotate_left(payload.len() % 4);
        self.bytes_left -= payload.len() as u64;
    }
}

/// Puts the first of `bytes` in a message, and counts them.
pub(super) fn encode_data(bytes: &[u8], out: &mut Vec<u8>) -> usize {
    let count = bytes.len().min(MAX_SENT_BYTES);
    encode(BINARY, &bytes[..count], out);
    count
}

pub(super) fn encode_pong(ping: &[u8], out: &mut Vec<u8>) {
    encode(PONG, ping, out);
}

pub(super) fn encode_close(out: &mut Vec<u8>) {
    encode(CLOSE, &NORMAL_CLOSURE.to_be_bytes(), out);
}

fn encode(opcode: u8, payload: &[u8], out: &mut Vec<u8>) {
    let [high, low] = (payload.len() as u16).to_be_bytes();
    match payload.len() {
        ..126 => out.extend([FINAL | opcode, low]),
        _ => out.extend([FINAL | opcode, 126, high, low]),
    }
    out.extend(payload);
}

#[cfg(test)]
mod tests {
    use tungstenite::protocol::frame::Frame;
    use tungstenite::protocol::frame::coding::{Data, OpCode};

    use super::*;

    fn masked(mut frame: Frame, rng: &mut fastrand::Rng) -> Vec<u8> {
        frame.header_mut().mask = Some(rng.u32(..).to_be_bytes());
        let mut bytes = Vec::new();
        frame.format(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn the_stream_is_the_same_however_it_is_framed_and_cut() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let (mut stream, mut wire) = (Vec::new(), Vec::new());
            for (index, size) in [0, 1, 125, 126, 65_535, 65_536, 7].into_iter().enumerate() {
                let payload: Vec<u8> = (0..size).map(|_| rng.u8(..)).collect();
                stream.extend_from_slice(&payload);
                let opcode = OpCode::Data([Data::Binary, Data::Continue][index.min(1)]);
                wire.extend(masked(Frame::message(payload, opcode, size == 7), &mut rng));
                wire.extend(masked(Frame::pong(vec![9; index]), &mut rng));
                wire.extend(masked(Frame::ping(vec![1; index]), &mut rng));
            }
            wire.extend(masked(Frame::close(None), &mut rng));
            wire.extend(b"ignored");

            let (mut decoder, mut decoded) = (Decoder::default(), Vec::new());
            for piece in wire.chunks_mut(1 + (rng.usize(..4096) >> rng.u8(..12))) {
                let count = decoder.decode(piece).unwrap();
                decoded.extend_from_slice(&piece[..count]);
            }
            assert!(decoded == stream && decoder.is_closed);
            assert_eq!((decoder.ping, decoder.idle_frames), (Some(vec![1; 6]), 16));
        }
    }

    #[test]
    fn text_and_malformed_frames_are_refused_by_their_first_two_bytes() {
        let (text, unmasked, compressed) = ([0x81, 0x81], [0x82, 0x01], [0xc2, 0x81]);
        let (long_ping, split_ping) = ([0x89, 0xfe], [0x09, 0x81]);
        for mut start in [text, unmasked, compressed, long_ping, split_ping] {
            assert!(Decoder::default().decode(&mut start).is_err(), "{start:x?}");
        }
    }
}
