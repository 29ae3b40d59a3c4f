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
    requests: Mutex<Requests>,
    requested: Condvar,
    takes_writes: AtomicBool,
}

#[derive(Debug, Default)]
struct Requests {
    turns: Vec<Token>,
    /// Only the write of a flush, which saves the turn's read.
    writes: Vec<Token>,
    /// Writes wait for the wake, which a hub holds back until it has flushed all. A thread that began
    /// on them sooner would fight the hub for each connection's lock.
    is_woken: bool,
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
                .wait_timeout_while(requests, duration, |requests| !requests.is_woken),
        );
    }

    pub(super) fn empty_into(&self, turns: &mut Vec<Token>, writes: &mut Vec<Token>) {
        let mut requests = lock(&self.requests);
        turns.append(&mut requests.turns);
        if std::mem::take(&mut requests.is_woken) {
            writes.append(&mut requests.writes);
        }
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
        self.join(|requests| &mut requests.turns);
    }

    pub(super) fn notify_to_write(&self) {
        self.join(|requests| &mut requests.writes);
    }

    fn join(&self, queue: impl FnOnce(&mut Requests) -> &mut Vec<Token>) {
        let mut requests = lock(&self.mailbox.requests);
        let queue = queue(&mut requests);
        let is_first = queue.is_empty();
        queue.push(self.token);
        drop(requests);
        if is_first {
            wakes::wake(Arc::clone(&self.mailbox).into());
        }
    }
}

impl Wake for Mailbox {
    fn wake(self: Arc<Self>) {
        lock(&self.requests).is_woken = true;
        self.requested.notify_one();
        if let Err(error) = self.waker.wake() {
            log::error!("cannot wake the network thread: {error}");
        }
    }
}

#[test]
fn writes_wait_for_the_end_of_a_flush_and_turns_do_not() {
    let poll = mio::Poll::new().unwrap();
    let mailbox = Mailbox::new(poll.registry()).unwrap();
    let take = || {
        let (mut turns, mut writes) = (Vec::new(), Vec::new());
        mailbox.empty_into(&mut turns, &mut writes);
        [turns, writes]
    };
    let hold = wakes::Hold::new();
    mailbox.notifier(Token(1)).notify_to_write();
    mailbox.notifier(Token(2)).notify();
    assert_eq!(take(), [vec![Token(2)], vec![]]);
    mailbox.notifier(Token(3)).notify_to_write();
    drop(hold);
    assert_eq!(take(), [vec![], vec![Token(1), Token(3)]]);
    mailbox.notifier(Token(4)).notify_to_write();
    assert_eq!(take(), [vec![], vec![Token(4)]]);
}
