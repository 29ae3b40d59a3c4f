pub(super) mod clients;
mod mailbox;

pub(super) use mailbox::Doorbell;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, MutexGuard};
use std::thread;
use std::time::Duration;

use mio::event::Event;
use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};

use self::mailbox::{MAILBOX, Mailbox, Request};
use super::acceptor::Acceptor;
use super::connection::{Connection, Next, SharedConnection};
use crate::Disconnect;
use crate::clock::Clock;
use crate::lock::lock;

/// Sorts after every connection, so that a turn frees slots before it fills them.
const LISTENER: Token = Token(usize::MAX - 1);

const ACCEPTS_PER_TURN: usize = 64;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// With more connections than this, the thread rests between turns, since waking it for each
/// packet would cost more than reading the packet. A listener's also takes the writes off the tick.
const CROWD: usize = 64;
const REST: Duration = Duration::from_millis(1);
/// No doorbell wakes the thread for this long when only a few of a crowd's sockets were flushed. It
/// may have taken the core of a tick that has more to flush, and would take it again for each one.
const GATHER: Duration = Duration::from_micros(400);

/// The loop of a network thread. It ends when it has neither a listener nor a connection.
pub(super) struct Driver {
    poll: Poll,
    mailbox: Arc<Mailbox>,
    clock: Clock,
    acceptor: Option<Acceptor>,
    peers: BTreeMap<Token, Peer>,
    /// Never reused, since a batch of events may still name a socket that was removed.
    next_token: usize,
    /// Sockets due a turn. No new edge would come for one whose budget ran out.
    ready: Vec<Token>,
    requests: Vec<(Token, Request)>,
    /// Whether the last turn wrote for a few flushes, and no request came meanwhile.
    has_outrun_flushes: bool,
    timers: BTreeSet<(Duration, Token)>,
    /// Closed connections that are still delivering their reason.
    closing: BTreeMap<Token, IpAddr>,
    buffer: Box<[u8]>,
}

struct Peer {
    connection: SharedConnection,
    ip: IpAddr,
    timer: Option<Duration>,
}

impl Driver {
    pub(super) fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let mailbox = Mailbox::new(poll.registry())?;
        Ok(Self {
            poll,
            mailbox,
            clock: Clock::start(),
            acceptor: None,
            peers: BTreeMap::new(),
            next_token: 0,
            ready: Vec::new(),
            requests: Vec::new(),
            has_outrun_flushes: false,
            timers: BTreeSet::new(),
            closing: BTreeMap::new(),
            buffer: vec![0; 64 * 1024].into(),
        })
    }

    pub(super) fn listen(&mut self, mut acceptor: Acceptor) -> io::Result<Doorbell> {
        let registry = self.poll.registry();
        registry.register(&mut acceptor.socket, LISTENER, Interest::READABLE)?;
        self.acceptor = Some(acceptor);
        Ok(self.doorbell(LISTENER))
    }

    pub(super) fn add(
        &mut self,
        connection: &SharedConnection,
        stream: TcpStream,
        address: SocketAddr,
    ) -> io::Result<Token> {
        let token = Token(self.next_token);
        self.next_token += 1;
        let mut locked = lock(connection);
        locked.attach(stream, self.poll.registry(), self.doorbell(token))?;
        locked.peer_addr = Some(address);
        let peer = Peer {
            connection: Arc::clone(connection),
            ip: address.ip(),
            timer: None,
        };
        self.peers.insert(token, peer);
        self.ready.push(token);
        Ok(token)
    }

    pub(super) fn run(mut self) {
        let has_work = |driver: &mut Self| driver.acceptor.is_some() || !driver.peers.is_empty();
        if let Err(error) = self.run_while(has_work) {
            log::error!("the listener's network thread cannot go on: {error}");
            let reason = Disconnect::ConnectionLost(error.to_string());
            for peer in self.peers.values() {
                abort(&peer.connection, reason.clone());
            }
        }
    }

    fn run_while(&mut self, mut has_work: impl FnMut(&mut Self) -> bool) -> io::Result<()> {
        let mut events = Events::with_capacity(1024);
        while has_work(self) {
            self.turn(&mut events)?;
        }
        Ok(())
    }

    /// Serves each socket that is ready, once.
    fn turn(&mut self, events: &mut Events) -> io::Result<()> {
        self.wait(events)?;
        self.ready.sort_unstable();
        self.ready.dedup();
        let due = self.ready.len();
        for index in 0..due {
            match self.ready[index] {
                MAILBOX => {}
                LISTENER => self.accept(),
                token => self.serve(token),
            }
        }
        self.ready.drain(..due);
        Ok(())
    }

    fn doorbell(&self, token: Token) -> Doorbell {
        self.mailbox.doorbell(token)
    }

    /// Sleeps until something is ready.
    fn wait(&mut self, events: &mut Events) -> io::Result<()> {
        let is_crowded = self.peers.len() > CROWD;
        self.mailbox
            .set_takes_writes(is_crowded && self.acceptor.is_some());
        let timeout = if self.ready.is_empty() {
            if self.has_outrun_flushes {
                thread::sleep(GATHER);
            }
            if is_crowded {
                self.mailbox.rest(REST);
            }
            let timer = self.timers.first();
            timer.map(|(due, _)| due.saturating_sub(self.clock.now()))
        } else {
            Some(Duration::ZERO)
        };
        match self.poll.poll(events, timeout) {
            Ok(()) => events.iter().for_each(|event| self.take_event(event)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        self.take_requests();
        let now = self.clock.now();
        while let Some(&(due, token)) = self.timers.first()
            && due <= now
        {
            self.timers.pop_first();
            self.ready.push(token);
            if let Some(peer) = self.peers.get_mut(&token) {
                peer.timer = None;
            }
        }
        Ok(())
    }

    /// An event's flags may be spurious, so they change only how thoroughly its socket is read.
    fn take_event(&mut self, event: &Event) {
        self.ready.push(event.token());
        if (event.is_read_closed() || event.is_error())
            && let Some(peer) = self.peers.get(&event.token())
        {
            lock(&peer.connection).expect_end();
        }
    }

    fn take_requests(&mut self) {
        self.mailbox.empty_into(&mut self.requests);
        let mut writes = 0;
        for (token, request) in self.requests.drain(..) {
            match (request, self.peers.get(&token)) {
                (Request::Write, Some(peer)) => {
                    let mut connection = lock(&peer.connection);
                    connection.write_now();
                    release(connection);
                    writes += 1;
                }
                _ => self.ready.push(token),
            }
        }
        self.has_outrun_flushes = (1..CROWD).contains(&writes) && self.mailbox.is_empty();
    }

    fn serve(&mut self, token: Token) {
        let Some(peer) = self.peers.get_mut(&token) else {
            return;
        };
        let mut connection = lock(&peer.connection);
        let next = connection.serve(self.clock.now(), &mut self.buffer, self.poll.registry());
        let protocol = &connection.protocol;
        let (is_closed, is_finished) = (protocol.is_closed(), protocol.is_finished());
        let deadline = protocol.next_deadline();
        release(connection);

        if let Next::Again = next {
            self.ready.push(token);
        }
        // A timer that fires early costs one idle turn, which is less than moving it at every read.
        if let Some(deadline) = deadline
            && peer.timer.is_none_or(|timer| deadline < timer)
        {
            if let Some(timer) = peer.timer.replace(deadline) {
                self.timers.remove(&(timer, token));
            }
            self.timers.insert((deadline, token));
        }
        if is_finished {
            self.remove(token);
        } else if is_closed && self.closing.insert(token, peer.ip).is_none() {
            self.make_room(token);
        }
    }

    /// Frees the slot of a closed connection, and bounds how many such sockets stay open.
    fn make_room(&mut self, closed: Token) {
        let Some(acceptor) = &mut self.acceptor else {
            return;
        };
        acceptor.release(closed);
        if let Some(oldest) = acceptor.surplus(&self.closing, self.closing[&closed]) {
            abort(&self.peers[&oldest].connection, Disconnect::TimedOut);
            self.remove(oldest);
        }
    }

    fn remove(&mut self, token: Token) {
        if let Some(timer) = self.peers.remove(&token).and_then(|peer| peer.timer) {
            self.timers.remove(&(timer, token));
        }
        self.closing.remove(&token);
        if let Some(acceptor) = &mut self.acceptor {
            acceptor.release(token);
        }
    }

    fn accept(&mut self) {
        let Some(mut acceptor) = self.acceptor.take() else {
            return;
        };
        let is_unbound = acceptor.is_unbound();
        // The last turn takes the whole backlog, so that those in it get a reason and not a reset.
        let budget = if is_unbound {
            acceptor.backlog()
        } else {
            ACCEPTS_PER_TURN
        };
        match self.accept_up_to(budget, &mut acceptor) {
            Ok(Next::Again) => self.ready.push(LISTENER),
            Ok(Next::Wait) => {}
            // Out of descriptors, most likely. No new event comes for the connections that wait.
            Err(_) => {
                self.timers.retain(|&(_, token)| token != LISTENER);
                self.timers
                    .insert((self.clock.now() + ACCEPT_RETRY, LISTENER));
            }
        }
        if !is_unbound {
            self.acceptor = Some(acceptor);
        }
    }

    fn accept_up_to(&mut self, budget: usize, acceptor: &mut Acceptor) -> io::Result<Next> {
        for _ in 0..budget {
            let Some((stream, address)) = acceptor.accept()? else {
                return Ok(Next::Wait);
            };
            let connection = Connection::new_shared(acceptor.limits());
            match self.add(&connection, stream, address) {
                Ok(token) => acceptor.admit(token, address.ip(), &connection),
                Err(error) => log::debug!("cannot set up the connection from {address}: {error}"),
            }
        }
        Ok(Next::Again)
    }
}

/// Gives up on a connection, and tells its owner.
pub(super) fn abort(connection: &SharedConnection, reason: Disconnect) {
    let mut connection = lock(connection);
    connection.abort(reason);
    release(connection);
}

/// Unlocks a connection, and then wakes its owner if there is something to receive.
fn release(connection: MutexGuard<'_, Connection>) {
    let waker = connection.waker.as_ref();
    let waker = waker.filter(|_| connection.protocol.is_readable()).cloned();
    drop(connection);
    if let Some(waker) = waker {
        waker.wake();
    }
}

#[cfg(test)]
mod tests;
