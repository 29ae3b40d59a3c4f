use std::time::Instant;

use mio::{Registry, Token};

use super::mailbox::{Mailbox, Notifier};

/// What a network thread lends to whomever it serves.
#[derive(Debug)]
pub struct Turn<'a> {
    /// When the turn began.
    pub now: Instant,
    /// Room to read into.
    pub buffer: &'a mut [u8],
    /// Where the sockets of this thread are registered.
    pub registry: &'a Registry,
    pub(super) mailbox: &'a Mailbox,
    pub(super) ready: &'a mut Vec<Token>,
}

impl Turn<'_> {
    /// As [`Notifier::notify`], but free if the notifier is one of this thread's.
    pub fn schedule(&mut self, notifier: &Notifier) {
        if notifier.belongs_to(self.mailbox) {
            self.ready.push(notifier.token());
        } else {
            notifier.notify();
        }
    }
}

/// When the next turn is wanted, whatever events come before. The more urgent is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Next {
    /// As soon as the others have had theirs.
    Again,
    /// At this time.
    At(Instant),
    /// Not before an event.
    Wait,
}

impl From<Option<Instant>> for Next {
    fn from(deadline: Option<Instant>) -> Self {
        deadline.map_or(Self::Wait, Self::At)
    }
}
