use std::collections::VecDeque;

use tilewire_codec::Frame;

use crate::queue::MessageQueue;
use crate::send::SendOptions;

/// Messages that have arrived, in that order, and how each one travelled.
#[derive(Debug, Default)]
pub(crate) struct Inbox {
    messages: MessageQueue,
    options: VecDeque<SendOptions>,
}

impl Inbox {
    pub(crate) fn bytes(&self) -> usize {
        self.messages.bytes()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub(crate) fn push(&mut self, message: Frame<'_>, options: SendOptions) {
        self.messages.push(message);
        self.options.push_back(options);
    }

    pub(crate) fn pop(&mut self) -> Option<(Frame<'_>, SendOptions)> {
        self.messages.pop().zip(self.options.pop_front())
    }

    pub(crate) fn trim(&mut self) {
        self.messages.trim();
    }

    /// Gives back the memory of an empty inbox, if it is more than `kept_bytes`.
    pub(crate) fn trim_to(&mut self, kept_bytes: usize) {
        self.messages.trim_to(kept_bytes);
        if self.options.is_empty() {
            self.options.shrink_to(kept_bytes / 4);
        }
    }
}

/// Copies a message out of a lock, as [`copy_message`](crate::queue::copy_message) does.
pub(crate) fn copy_received<'b>(
    received: Option<(Frame<'_>, SendOptions)>,
    buffer: &'b mut Vec<u8>,
) -> Option<(Frame<'b>, SendOptions)> {
    let (message, options) = received.unzip();
    crate::queue::copy_message(message, buffer).zip(options)
}
