use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;
use std::time::Instant;

use mio::Registry;

use super::mailbox::Notifier;
use super::transport::{Link, Transport};
use super::turn::{Next, Turn};
use crate::clock;
use crate::disconnect::Disconnect;
use crate::limits::Limits;
use crate::lock::lock;
use crate::protocol::Protocol;

pub(super) type SharedConnection = Arc<Mutex<Connection>>;

/// What a channel shares with its network thread.
#[derive(Debug)]
pub(super) struct Connection {
    pub(super) protocol: Protocol,
    pub(super) waker: Option<Waker>,
    pub(super) link: Link,
    /// Set while there is nothing to receive, so that asking need not wait for the lock.
    pub(super) is_quiet: Arc<AtomicBool>,
    /// When the network thread comes by next, if no event brings it.
    pub(super) timer: Option<Instant>,
    status: Status,
    /// Set from the end of the handshake until the owner has been woken for it.
    has_new_link: bool,
    /// `None` until connected, and again once finished.
    attached: Option<Attached>,
}

/// How far a connection has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Status {
    pub(super) has_spoken: bool,
    pub(super) is_established: bool,
    pub(super) is_admitted: bool,
    pub(super) is_closed: bool,
}

#[derive(Debug)]
struct Attached {
    transport: Box<dyn Transport>,
    notifier: Notifier,
    /// The zero of the protocol's clock.
    since: Instant,
    /// Set when reading stopped for want of room, with no edge to come for what is left.
    is_paused: bool,
}

impl Connection {
    pub(super) fn new_shared(limits: Limits, link: Link) -> SharedConnection {
        Arc::new(Mutex::new(Self {
            protocol: Protocol::new(limits),
            waker: None,
            link,
            is_quiet: Arc::default(),
            timer: None,
            status: Status::default(),
            has_new_link: false,
            attached: None,
        }))
    }

    pub(super) fn attach(
        &mut self,
        mut transport: Box<dyn Transport>,
        registry: &Registry,
        notifier: Notifier,
    ) -> io::Result<()> {
        transport.register(registry, &notifier)?;
        self.attached = Some(Attached {
            transport,
            notifier,
            since: clock::now(),
            is_paused: false,
        });
        Ok(())
    }

    pub(super) fn status(&self) -> Status {
        Status {
            is_closed: self.protocol.is_closed(),
            ..self.status
        }
    }

    /// Gives up on the link. A reason that is already known stands.
    pub(super) fn abort(&mut self, reason: Disconnect) {
        self.protocol.abort(reason);
        self.attached = None;
        self.break_quiet();
    }

    /// Ends the probation.
    pub(super) fn admit(&mut self) {
        if !std::mem::replace(&mut self.status.is_admitted, true) {
            self.protocol.allow_input(None);
            if let Some(attached) = &self.attached {
                attached.notifier.notify();
            }
        }
    }

    /// Has what is queued written: at once or, in a crowd, by the network thread.
    pub(super) fn flush(&mut self) {
        self.protocol.flush();
        match &self.attached {
            Some(attached) if attached.notifier.takes_writes() => {
                if self.protocol.has_output() {
                    attached.notifier.notify_to_write();
                }
            }
            _ => self.write_now(),
        }
    }

    /// Writes, and leaves any rest or error to a turn on the network thread.
    pub(super) fn write_now(&mut self) {
        // Asked for first, so that the slot is free before the peer can learn of the close and return.
        if let Some(attached) = self.attached.as_ref().filter(|_| self.protocol.is_closed()) {
            attached.notifier.notify();
        }
        if self.write(clock::now()) < self.timer.into()
            && let Some(attached) = &self.attached
        {
            attached.notifier.notify();
        }
    }

    /// Writes, and says when a turn must follow.
    pub(super) fn write(&mut self, now: Instant) -> Next {
        self.break_quiet();
        match &mut self.attached {
            Some(attached) => attached.transport.write_now(&mut self.protocol, now),
            None => Next::Wait,
        }
    }

    /// Has the network thread read on, if it paused and there is room again.
    pub(super) fn resume_reading(&mut self) {
        if let Some(attached) = &mut self.attached
            && attached.is_paused
            && self.protocol.wants_input()
        {
            attached.is_paused = false;
            attached.notifier.notify();
        }
    }

    pub(super) fn expect_end(&mut self) {
        if let Some(attached) = &mut self.attached {
            attached.transport.expect_end();
        }
    }

    /// One turn on the network thread.
    pub(super) fn serve(&mut self, turn: &mut Turn<'_>) -> Next {
        let next = self.read_and_write(turn).unwrap_or_else(|error| {
            if let Some(attached) = &mut self.attached {
                attached.transport.salvage(&mut self.protocol, turn.buffer);
            }
            self.protocol
                .abort(Disconnect::ConnectionLost(error.to_string()));
            Next::Wait
        });
        if self.protocol.is_finished() {
            self.attached = None;
        }
        self.break_quiet();
        next
    }

    fn read_and_write(&mut self, turn: &mut Turn<'_>) -> io::Result<Next> {
        let Some(attached) = &mut self.attached else {
            return Ok(Next::Wait);
        };
        let (protocol, transport) = (&mut self.protocol, &mut attached.transport);
        let now = turn.now.saturating_duration_since(attached.since);
        protocol.set_time(now);
        let reading = transport.read(protocol, turn);
        attached.is_paused = !protocol.wants_input();
        self.status.has_spoken = transport.has_heard_peer();
        if let Some(link) = transport.link() {
            self.has_new_link |= link.privacy != self.link.privacy;
            (self.link, self.status.is_established) = (link, true);
        }
        let reading = reading?;

        // No ping is timed before it can leave.
        let handshake_timeout = protocol.limits().get_connect_timeout();
        if self.status.is_established {
            protocol.poll(now);
        } else if now >= handshake_timeout {
            protocol.abort(Disconnect::TimedOut);
        }
        let writing = transport.write(protocol, turn)?;
        let deadline = if self.status.is_established {
            protocol.next_deadline()
        } else {
            Some(handshake_timeout)
        };
        let deadline = deadline.and_then(|deadline| attached.since.checked_add(deadline));
        Ok(reading.min(writing).min(deadline.into()))
    }

    fn break_quiet(&self) {
        if self.protocol.is_readable() {
            self.is_quiet.store(false, Ordering::Release);
        }
    }
}

/// Gives up on a connection, and tells its owner.
pub(super) fn abort(connection: &SharedConnection, reason: Disconnect) {
    let mut connection = lock(connection);
    connection.abort(reason);
    release(connection);
}

/// Unlocks a connection, and then wakes its owner if there is something new for it.
pub(super) fn release(mut connection: MutexGuard<'_, Connection>) {
    let has_news =
        std::mem::take(&mut connection.has_new_link) || connection.protocol.is_readable();
    let waker = connection.waker.as_ref().filter(|_| has_news).cloned();
    drop(connection);
    if let Some(waker) = waker {
        waker.wake();
    }
}
