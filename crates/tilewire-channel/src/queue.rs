use tilewire_codec::{Frame, PacketId};

/// An empty queue gives back its memory above this, so that one large message costs nothing later.
const KEPT_CAPACITY: usize = 256 * 1024;

/// A queue of bytes that is always one slice.
#[derive(Debug, Default)]
pub(crate) struct ByteQueue {
    bytes: Vec<u8>,
    head: usize,
}

impl ByteQueue {
    pub(crate) fn as_slice(&self) -> &[u8] {
        &self.bytes[self.head..]
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len() - self.head
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The buffer, for appending only.
    pub(crate) fn tail(&mut self) -> &mut Vec<u8> {
        // Moving no more than was taken keeps the cost per byte constant.
        if self.head > 0 && self.head >= self.len() {
            self.bytes.drain(..self.head);
            self.head = 0;
        }
        &mut self.bytes
    }

    /// Moves all of `bytes` to the back, without copying if the queue is empty.
    pub(crate) fn append(&mut self, bytes: &mut Vec<u8>) {
        let tail = self.tail();
        if tail.is_empty() && !bytes.is_empty() {
            std::mem::swap(tail, bytes);
        } else {
            tail.append(bytes);
        }
    }

    pub(crate) fn take(&mut self, count: usize) -> &[u8] {
        let taken = &self.bytes[self.head..][..count];
        self.head += count;
        taken
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.bytes = self.as_slice()[..len].to_vec();
        self.head = 0;
    }

    pub(crate) fn trim(&mut self) {
        self.trim_to(KEPT_CAPACITY);
    }

    /// Gives back the memory of an empty queue, if it is more than `kept_bytes`.
    pub(crate) fn trim_to(&mut self, kept_bytes: usize) {
        if self.is_empty() && self.bytes.capacity() > kept_bytes {
            *self = Self::default();
        }
    }
}

/// Whole messages of any size, end to end in one buffer.
#[derive(Debug, Default)]
pub(crate) struct MessageQueue(ByteQueue);

impl MessageQueue {
    const HEADER_BYTES: usize = 6;

    /// The memory in use, which counts empty messages too.
    pub(crate) fn bytes(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn push(&mut self, message: Frame<'_>) {
        self.push_header(message.id, message.payload.len())
            .extend_from_slice(message.payload);
    }

    pub(crate) fn push_control(&mut self, kind: u8, body: &[u8]) {
        let tail = self.push_header(PacketId::CONTROL, 1 + body.len());
        tail.push(kind);
        tail.extend_from_slice(body);
    }

    fn push_header(&mut self, id: PacketId, len: usize) -> &mut Vec<u8> {
        let tail = self.0.tail();
        tail.reserve(Self::HEADER_BYTES + len);
        tail.extend_from_slice(&id.get().to_ne_bytes());
        let len = u32::try_from(len).expect("the message limit is a u32");
        tail.extend_from_slice(&len.to_ne_bytes());
        tail
    }

    /// Moves all of `other` to the back.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.0.tail().extend_from_slice(other.0.take(other.bytes()));
        other.trim();
    }

    pub(crate) fn pop(&mut self) -> Option<Frame<'_>> {
        let &[id0, id1, len @ ..] = self.0.as_slice().first_chunk::<{ Self::HEADER_BYTES }>()?;
        self.0.take(Self::HEADER_BYTES);
        let payload = self.0.take(u32::from_ne_bytes(len) as usize);
        Some(Frame::new(
            PacketId::new(u16::from_ne_bytes([id0, id1])),
            payload,
        ))
    }

    pub(crate) fn trim(&mut self) {
        self.0.trim();
    }

    pub(crate) fn trim_to(&mut self, kept_bytes: usize) {
        self.0.trim_to(kept_bytes);
    }
}

/// Copies a message out of a lock or a borrow, into a buffer that is used again and again.
pub(crate) fn copy_message<'b>(
    message: Option<Frame<'_>>,
    buffer: &'b mut Vec<u8>,
) -> Option<Frame<'b>> {
    clear_for_reuse(buffer);
    let message = message?;
    buffer.extend_from_slice(message.payload);
    Some(Frame::new(message.id, buffer))
}

/// Empties a buffer, and gives back its memory if a large use was followed by a small one.
pub(crate) fn clear_for_reuse(buffer: &mut Vec<u8>) {
    if buffer.capacity() > KEPT_CAPACITY && buffer.len() < KEPT_CAPACITY / 2 {
        *buffer = Vec::new();
    }
    buffer.clear();
}
