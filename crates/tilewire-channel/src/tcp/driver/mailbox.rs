//! How other threads reach a network thread.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use mio::{Registry, Token};

use crate::lock::lock;

pub(super) const MAILBOX: Token = Token(usize::MAX);

/// The sockets for which a turn was asked. The driver holds it too, because dropping a mio waker
/// loses a pending wake.
#[derive(Debug)]
pub(super) struct Mailbox {
    waker: mio::Waker,
    tokens: Mutex<Vec<Token>>,
    rung: Condvar,
    is_crowded: AtomicBool,
}

/// Lets another thread ask for one socket to get a turn.
#[derive(Debug)]
pub(in crate::tcp) struct Doorbell {
    mailbox: Arc<Mailbox>,
    token: Token,
}

impl Mailbox {
    pub(super) fn new(registry: &Registry) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            waker: mio::Waker::new(registry, MAILBOX)?,
            tokens: Mutex::default(),
            rung: Condvar::new(),
            is_crowded: AtomicBool::new(false),
        }))
    }

    pub(super) fn doorbell(self: &Arc<Self>, token: Token) -> Doorbell {
        let mailbox = Arc::clone(self);
        Doorbell { mailbox, token }
    }

    pub(super) fn set_crowded(&self, is_crowded: bool) {
        self.is_crowded.store(is_crowded, Ordering::Relaxed);
    }

    /// Sleeps for `duration`, or until a doorbell rings.
    pub(super) fn rest(&self, duration: Duration) {
        let tokens = lock(&self.tokens);
        drop(
            self.rung
                .wait_timeout_while(tokens, duration, |tokens| tokens.is_empty()),
        );
    }

    pub(super) fn empty_into(&self, ready: &mut Vec<Token>) {
        ready.append(&mut lock(&self.tokens));
    }
}

impl Doorbell {
    pub(in crate::tcp) fn token(&self) -> Token {
        self.token
    }

    /// Whether the thread serves so many that it should do their writing too.
    pub(in crate::tcp) fn is_crowded(&self) -> bool {
        self.mailbox.is_crowded.load(Ordering::Relaxed)
    }

    pub(in crate::tcp) fn ring(&self) {
        let mut tokens = lock(&self.mailbox.tokens);
        tokens.push(self.token);
        let is_first = tokens.len() == 1;
        drop(tokens);
        if is_first {
            self.mailbox.rung.notify_one();
            if let Err(error) = self.mailbox.waker.wake() {
                log::error!("cannot wake the network thread: {error}");
            }
        }
    }
}
