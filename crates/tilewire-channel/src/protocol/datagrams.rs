use tilewire_codec::Frame;

use crate::queue::MessageQueue;

/// Beyond this the oldest are dropped, as a network would drop them.
const MAX_QUEUED_BYTES: usize = 256 * 1024;

/// Unreliable messages on their way out: staged until a flush, then ready to be taken.
#[derive(Debug, Default)]
pub(crate) struct Datagrams {
    queue: MessageQueue,
    count: usize,
    /// How many at the front have been flushed.
    ready: usize,
}

impl Datagrams {
    pub(crate) fn stage(&mut self, message: Frame<'_>) {
        while self.queue.bytes() > MAX_QUEUED_BYTES {
            self.ready = self.ready.max(1);
            self.pop();
        }
        self.queue.push(message);
        self.count += 1;
    }

    pub(crate) fn flush(&mut self) {
        self.ready = self.count;
    }

    pub(crate) fn has_ready(&self) -> bool {
        self.ready > 0
    }

    pub(crate) fn pop(&mut self) -> Option<Frame<'_>> {
        self.ready = self.ready.checked_sub(1)?;
        self.count -= 1;
        self.queue.pop()
    }
}
