//! How other threads reach a network thread.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::task::Wake;
use std::time::Duration;

use mio::{Registry, Token};

use crate::lock::lock;
use crate::wakes;

pub(super) const MAILBOX: Token = Token(usize::MAX);

/// The sockets for which a turn was asked. The driver holds it too, because dropping a mio waker
/// loses a pending wake.
#[derive(Debug)]
pub(super) struct Mailbox {
    waker: mio::Waker,
    requests: Mutex<Vec<(Token, Request)>>,
    requested: Condvar,
    takes_writes: AtomicBool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Request {
    Turn,
    /// Only the write of a flush, which saves the turn's read.
    Write,
}

/// Lets another thread ask for one socket to get a turn.
#[derive(Clone, Debug)]
pub struct Notifier {
    mailbox: Arc<Mailbox>,
    token: Token,
}

impl Mailbox {
    pub(super) fn new(registry: &Registry) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            waker: mio::Waker::new(registry, MAILBOX)?,
            requests: Mutex::default(),
            requested: Condvar::new(),
            takes_writes: AtomicBool::new(false),
        }))
    }

    pub(super) fn notifier(self: &Arc<Self>, token: Token) -> Notifier {
        let mailbox = Arc::clone(self);
        Notifier { mailbox, token }
    }

    pub(super) fn set_takes_writes(&self, takes_writes: bool) {
        self.takes_writes.store(takes_writes, Ordering::Relaxed);
    }

    /// Sleeps for `duration`, or until a request comes.
    pub(super) fn rest(&self, duration: Duration) {
        let requests = lock(&self.requests);
        drop(
            self.requested
                .wait_timeout_while(requests, duration, |requests| requests.is_empty()),
        );
    }

    pub(super) fn empty_into(&self, requests: &mut Vec<(Token, Request)>) {
        requests.append(&mut lock(&self.requests));
    }
}

impl Notifier {
    /// The token under which that socket is registered.
    pub fn token(&self) -> Token {
        self.token
    }

    /// Whether the thread serves so many that it should do their writing too.
    pub(super) fn takes_writes(&self) -> bool {
        self.mailbox.takes_writes.load(Ordering::Relaxed)
    }

    pub(super) fn belongs_to(&self, mailbox: &Mailbox) -> bool {
        std::ptr::eq(&*self.mailbox, mailbox)
    }

    /// Asks for a turn.
    pub fn notify(&self) {
        self.ask_for(Request::Turn);
    }

    pub(super) fn notify_to_write(&self) {
        self.ask_for(Request::Write);
    }

    fn ask_for(&self, request: Request) {
        let mut requests = lock(&self.mailbox.requests);
        requests.push((self.token, request));
        let is_first = requests.len() == 1;
        drop(requests);
        if is_first {
            wakes::wake(Arc::clone(&self.mailbox).into());
        }
    }
}

impl Wake for Mailbox {
    fn wake(self: Arc<Self>) {
        self.requested.notify_one();
        if let Err(error) = self.waker.wake() {
            log::error!("cannot wake the network thread: {error}");
        }
    }
}
