use std::io::{self, ErrorKind};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use mio::event::Event;
use mio::{Events, Poll, Token};

use super::accept_loop::AcceptLoop;
use super::accept_queue::AcceptQueue;
use super::acceptor::Acceptor;
use super::budget::Budget;
use super::connection::abort;
use super::mailbox::{MAILBOX, Mailbox, Notifier};
use super::peers::{Change, Peers};
use crate::clock;
use crate::disconnect::Disconnect;
use crate::lock::lock;
use crate::options::ListenOptions;

/// With more connections than this, the thread rests between turns, since waking it for each
/// packet would cost more than reading the packet. A listener's also takes the writes off the tick.
const CROWD: usize = 64;
const REST: Duration = Duration::from_millis(1);
/// A socket that many share is read after so many were served, before its buffer can overflow.
const SERVED_BETWEEN_READS: usize = 256;

/// The loop of a network thread. It ends when it has neither a listener nor a connection.
pub(super) struct EventLoop {
    poll: Poll,
    mailbox: Arc<Mailbox>,
    pub(super) peers: Peers,
    accept_loop: Option<AcceptLoop>,
    /// Those who are served in this turn.
    due: Vec<Token>,
    writes: Vec<Token>,
}

impl EventLoop {
    pub(super) fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let mailbox = Mailbox::new(poll.registry())?;
        Ok(Self {
            peers: Peers::new(poll.registry().try_clone()?, Arc::clone(&mailbox)),
            poll,
            mailbox,
            accept_loop: None,
            due: Vec::new(),
            writes: Vec::new(),
        })
    }

    pub(super) fn listen(
        &mut self,
        acceptors: Vec<Box<dyn Acceptor>>,
        accept_queue: Arc<AcceptQueue>,
        options: ListenOptions,
    ) -> io::Result<()> {
        let registry = self.poll.registry();
        self.accept_loop = Some(AcceptLoop::new(
            acceptors,
            accept_queue,
            options,
            registry,
            &mut self.peers,
        )?);
        self.peers.budget = Some(Budget::new(&options));
        Ok(())
    }

    /// Brings about a turn, in which nobody in particular is served.
    pub(super) fn notifier(&self) -> Notifier {
        self.mailbox.notifier(MAILBOX)
    }

    pub(super) fn run(mut self) {
        let has_work = |it: &mut Self| {
            it.peers.len() > 0 || it.accept_loop.as_ref().is_some_and(AcceptLoop::has_ports)
        };
        if let Err(error) = self.run_while(has_work) {
            log::error!("the listener's network thread cannot go on: {error}");
            for connection in self.peers.connections() {
                abort(connection, Disconnect::ConnectionLost(error.to_string()));
            }
        }
    }

    pub(super) fn run_while(
        &mut self,
        mut has_work: impl FnMut(&mut Self) -> bool,
    ) -> io::Result<()> {
        let mut events = Events::with_capacity(1024);
        while has_work(self) {
            self.turn(&mut events)?;
        }
        Ok(())
    }

    /// Serves each socket that is ready, once.
    fn turn(&mut self, events: &mut Events) -> io::Result<()> {
        self.wait(events)?;
        if let Some(accept_loop) = &mut self.accept_loop {
            accept_loop.receive(&mut self.peers, false);
        }
        let mut due = mem::take(&mut self.due);
        mem::swap(&mut due, &mut self.peers.schedule.ready);
        due.sort_unstable();
        due.dedup();
        for (index, token) in due.drain(..).enumerate() {
            self.serve(token);
            self.keep_reading(index);
        }
        self.due = due;
        if let Some(accept_loop) = &mut self.accept_loop {
            accept_loop.accept(&mut self.peers);
        }
        Ok(())
    }

    fn serve(&mut self, token: Token) {
        let change = self.peers.serve(token);
        let Some(accept_loop) = &mut self.accept_loop else {
            return;
        };
        match change {
            Some(change) => accept_loop.follow(token, change, &mut self.peers),
            // An acceptor that asked for another turn gets it in the next.
            None if accept_loop.owns(token) => self.peers.schedule.ready.push(token),
            None => {}
        }
        while let Some(dropped) = self.peers.shed() {
            accept_loop.follow(dropped, Change::Removed, &mut self.peers);
        }
    }

    fn keep_reading(&mut self, served: usize) {
        if (served + 1).is_multiple_of(SERVED_BETWEEN_READS)
            && let Some(accept_loop) = &mut self.accept_loop
        {
            accept_loop.receive(&mut self.peers, true);
        }
    }

    /// Sleeps until something is ready.
    fn wait(&mut self, events: &mut Events) -> io::Result<()> {
        let is_crowded = self.peers.len() > CROWD;
        self.mailbox
            .set_takes_writes(is_crowded && self.accept_loop.is_some());
        let timeout = if self.peers.schedule.ready.is_empty() {
            if is_crowded {
                self.mailbox.rest(REST);
            }
            let timer = self.peers.schedule.next_timer();
            timer.map(|due| due.saturating_duration_since(clock::now()))
        } else {
            Some(Duration::ZERO)
        };
        match self.poll.poll(events, timeout) {
            Ok(()) => events.iter().for_each(|event| self.take_event(event)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        self.take_requests();
        self.peers.schedule.fire_timers(clock::now());
        Ok(())
    }

    /// An event's flags may be spurious, so they change only how thoroughly its socket is read.
    fn take_event(&mut self, event: &Event) {
        self.peers.schedule.ready.push(event.token());
        if (event.is_read_closed() || event.is_error())
            && let Some(connection) = self.peers.get(event.token())
        {
            lock(connection).expect_end();
        }
    }

    fn set_corked(&mut self, is_corked: bool) {
        if let Some(accept_loop) = &mut self.accept_loop {
            accept_loop.set_corked(is_corked);
        }
    }

    fn take_requests(&mut self) {
        (self.mailbox).empty_into(&mut self.peers.schedule.ready, &mut self.writes);
        if self.writes.is_empty() {
            return;
        }
        let mut writes = mem::take(&mut self.writes);
        self.set_corked(true);
        // Against the order of a hub's reads, or it would follow this thread from lock to lock.
        for (index, token) in writes.drain(..).rev().enumerate() {
            self.peers.write(token);
            self.keep_reading(index);
        }
        self.set_corked(false);
        self.writes = writes;
    }
}

#[cfg(test)]
mod tests;
