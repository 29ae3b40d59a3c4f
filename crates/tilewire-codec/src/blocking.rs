//! Frames over blocking `Read` and `Write`, for tools.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use crate::error::{DecodeError, EncodeError, FrameError};
use crate::frame::Frame;
use crate::frame_decoder::FrameDecoder;
use crate::packet::{EncodePacket, encode_frame};

/// Reads frames from a file, a pipe or a blocking socket. It buffers, and so reads ahead.
#[derive(Debug)]
pub struct FrameReader<R> {
    source: BufReader<R>,
    decoder: FrameDecoder,
}

impl<R: Read> FrameReader<R> {
    /// A reader of the frames in `source`.
    pub fn new(source: R) -> Self {
        Self {
            source: BufReader::new(source),
            decoder: FrameDecoder::new(),
        }
    }

    /// Waits for the next frame; `None` if the stream ends between two frames.
    ///
    /// A [`FrameError`] comes inside an error of kind `UnexpectedEof` or `InvalidData`. After an
    /// error of the source, such as a timeout, nothing is lost and the call can be repeated.
    pub fn read_frame(&mut self) -> io::Result<Option<Frame<'_>>> {
        while self.decoder.peek_frame()?.is_none() {
            match self.source.fill_buf() {
                Ok([]) => {
                    self.decoder.finish()?;
                    break;
                }
                Ok(bytes) => {
                    let len = bytes.len();
                    self.decoder.push(bytes);
                    self.source.consume(len);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.decoder.next_frame()?)
    }

    /// The source.
    pub fn get_ref(&self) -> &R {
        self.source.get_ref()
    }
}

/// Writes frames to a file, a pipe or a blocking socket, each with one `write_all`.
///
/// An [`EncodeError`] comes inside an error of kind `InvalidInput`; then nothing was written, and
/// the stream can be used further.
#[derive(Debug)]
pub struct FrameWriter<W> {
    sink: W,
    buffer: Vec<u8>,
}

impl<W: Write> FrameWriter<W> {
    /// A writer of frames to `sink`.
    pub fn new(sink: W) -> Self {
        Self {
            sink,
            buffer: Vec::new(),
        }
    }

    /// Encodes and writes a packet.
    pub fn write_packet<P: EncodePacket + ?Sized>(&mut self, packet: &P) -> io::Result<()> {
        self.buffer.clear();
        encode_frame(packet, &mut self.buffer)?;
        self.sink.write_all(&self.buffer)
    }

    /// Writes a packet that is already encoded.
    pub fn write_frame(&mut self, frame: Frame<'_>) -> io::Result<()> {
        self.buffer.clear();
        frame.encode(&mut self.buffer)?;
        self.sink.write_all(&self.buffer)
    }

    /// Flushes the sink.
    pub fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }

    /// Gives the sink back.
    pub fn into_inner(self) -> W {
        self.sink
    }
}

impl From<FrameError> for io::Error {
    fn from(error: FrameError) -> Self {
        let kind = match error {
            FrameError::TooShort(_) => ErrorKind::InvalidData,
            FrameError::Truncated(_) => ErrorKind::UnexpectedEof,
        };
        Self::new(kind, error)
    }
}

impl From<EncodeError> for io::Error {
    fn from(error: EncodeError) -> Self {
        Self::new(ErrorKind::InvalidInput, error)
    }
}

impl From<DecodeError> for io::Error {
    fn from(error: DecodeError) -> Self {
        Self::new(ErrorKind::InvalidData, error)
    }
}
