use crate::error::FrameError;
use crate::frame::Frame;

/// Turns a stream of bytes, cut anywhere, into frames.
///
/// It holds only what was pushed and not yet taken: a declared length allocates nothing. A caller
/// that takes every frame before it pushes again leaves less than one frame in it.
#[derive(Clone, Debug, Default)]
pub struct FrameDecoder {
    buffer: Vec<u8>,
    taken: usize,
}

impl FrameDecoder {
    /// A decoder at the start of a stream.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next bytes of the stream.
    pub fn push(&mut self, bytes: &[u8]) {
        // Moving no more bytes than were taken keeps the cost linear behind a backlog.
        if self.taken >= self.buffered_bytes() {
            self.buffer.drain(..self.taken);
            self.taken = 0;
        }
        self.buffer.extend_from_slice(bytes);
    }

    /// Takes the next frame, or `None` if it has not all arrived. After an error, every further
    /// call gives the same error.
    #[inline]
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, FrameError> {
        let mut rest = &self.buffer[self.taken..];
        let frame = Frame::take(&mut rest)?;
        self.taken = self.buffer.len() - rest.len();
        Ok(frame)
    }

    /// The frame that [`next_frame`](Self::next_frame) would take.
    #[inline]
    pub fn peek_frame(&self) -> Result<Option<Frame<'_>>, FrameError> {
        Frame::take(&mut &self.buffer[self.taken..])
    }

    /// How many bytes were pushed and not yet taken.
    #[inline]
    pub fn buffered_bytes(&self) -> usize {
        self.buffer.len() - self.taken
    }

    /// Checks, at the end of the stream, that it did not end inside a frame.
    pub fn finish(&self) -> Result<(), FrameError> {
        let mut rest = &self.buffer[self.taken..];
        while Frame::take(&mut rest)?.is_some() {}
        match rest.len() {
            0 => Ok(()),
            bytes => Err(FrameError::Truncated(bytes)),
        }
    }
}
