//! The listener's part of its network thread: from the acceptors, past the caps, to `accept`.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mio::{Registry, Token};

use super::accept_queue::AcceptQueue;
use super::acceptor::Acceptor;
use super::admission::Admission;
use super::connection::Connection;
use super::mailbox::MAILBOX;
use super::peers::{Change, Peers};
use super::transport::{Link, Transport};
use super::turn::Next;
use crate::address::AddressGroup;
use crate::clock;
use crate::disconnect::Disconnect;
use crate::lock::lock;
use crate::options::{ListenOptions, PROBATION_BYTES};

const ACCEPTS_PER_TURN: usize = 64;
/// No event tells of a descriptor that the rest of the process frees.
const DESCRIPTOR_RETRY: Duration = Duration::from_millis(100);

pub(super) struct AcceptLoop {
    ports: Vec<Port>,
    admission: Admission,
    accept_queue: Arc<AcceptQueue>,
    options: ListenOptions,
    is_bound: bool,
}

struct Port {
    acceptor: Box<dyn Acceptor>,
    token: Token,
    timer: Option<Instant>,
    is_due: bool,
    /// Set while a newcomer waits for a stranger to make room.
    is_full: bool,
}

impl AcceptLoop {
    pub(super) fn new(
        acceptors: Vec<Box<dyn Acceptor>>,
        accept_queue: Arc<AcceptQueue>,
        options: ListenOptions,
        registry: &Registry,
        peers: &mut Peers,
    ) -> io::Result<Self> {
        let mut ports = Vec::new();
        for mut acceptor in acceptors {
            let token = Token(MAILBOX.0 - 1 - ports.len());
            acceptor.register(registry, &peers.notifier(token))?;
            peers.schedule.ready.push(token);
            ports.push(Port {
                acceptor,
                token,
                timer: None,
                is_due: false,
                is_full: false,
            });
        }
        Ok(Self {
            ports,
            admission: Admission::new(options),
            accept_queue,
            options,
            is_bound: true,
        })
    }

    pub(super) fn has_ports(&self) -> bool {
        !self.ports.is_empty()
    }

    pub(super) fn owns(&self, token: Token) -> bool {
        self.ports.iter().any(|port| port.token == token)
    }

    /// Lets the acceptors that are ready, or all of them, read their sockets.
    pub(super) fn receive(&mut self, peers: &mut Peers, is_for_all: bool) {
        for port in &mut self.ports {
            let ready = &mut peers.schedule.ready;
            let count = ready.len();
            ready.retain(|&token| token != port.token);
            if is_for_all || ready.len() < count {
                let now = clock::now();
                let next = port.acceptor.receive(&mut peers.turn(now));
                peers.schedule.set(port.token, &mut port.timer, next, now);
                port.is_due = true;
            }
        }
    }

    pub(super) fn set_corked(&mut self, is_corked: bool) {
        for port in &mut self.ports {
            port.acceptor.set_corked(is_corked);
        }
    }

    /// Takes in newcomers. It follows the connections' turns, which may have made room.
    pub(super) fn accept(&mut self, peers: &mut Peers) {
        if self.is_bound && self.accept_queue.has_unbound() {
            return self.unbind(peers);
        }
        if !self.is_bound {
            return self.ports.retain_mut(|port| port.acceptor.is_in_use());
        }
        for index in 0..self.ports.len() {
            if std::mem::take(&mut self.ports[index].is_due) {
                let next = self.accept_up_to(ACCEPTS_PER_TURN, index, peers);
                let port = &mut self.ports[index];
                peers
                    .schedule
                    .set(port.token, &mut port.timer, next, clock::now());
            }
        }
    }

    /// Acts on what became of a connection.
    pub(super) fn follow(&mut self, token: Token, change: Change, peers: &mut Peers) {
        match change {
            Change::Removed => self.admission.remove(token),
            Change::Status { before, after } => {
                self.admission.update(token, after, clock::now());
                if after.is_established && !before.is_established {
                    self.hand_over(token, peers);
                }
                if after.is_closed && !before.is_closed {
                    self.drop_surplus(token, peers);
                }
            }
        }
        for port in &mut self.ports {
            port.is_due |= port.is_full;
        }
    }

    fn unbind(&mut self, peers: &mut Peers) {
        // The whole backlog is taken, so that those in it get a reason and not a reset.
        for index in 0..self.ports.len() {
            self.accept_up_to(self.options.backlog.into(), index, peers);
            self.ports[index].acceptor.unbind();
        }
        self.is_bound = false;
        self.ports.retain_mut(|port| port.acceptor.is_in_use());
        self.accept_queue.release();
    }

    fn accept_up_to(&mut self, count: usize, index: usize, peers: &mut Peers) -> Next {
        let acceptor = self.ports[index].token;
        let room = self.ports[index].acceptor.max_strangers();
        self.ports[index].is_full = false;
        for _ in 0..count {
            let now = clock::now();
            match self.ports[index].acceptor.poll_newcomer(now) {
                Next::Again => {}
                later => return later,
            }
            let is_short = self.ports[index].acceptor.is_short_of_descriptors();
            let room = if is_short { 0 } else { room };
            match self.admission.next_eviction(acceptor, room) {
                Some((due, _)) if due > now => {
                    self.ports[index].is_full = true;
                    return Next::At(due);
                }
                Some((_, stranger)) => self.evict(stranger, peers),
                None if is_short => return Next::At(now + DESCRIPTOR_RETRY),
                None => {
                    if let Some((transport, ip)) = self.ports[index].acceptor.accept(now) {
                        self.add(transport, ip, acceptor, peers);
                    }
                }
            }
        }
        Next::Again
    }

    fn add(
        &mut self,
        transport: Box<dyn Transport>,
        ip: IpAddr,
        acceptor: Token,
        peers: &mut Peers,
    ) {
        let connection = Connection::new_shared(self.options.limits, Link::default());
        let allowance = self.options.probation.then_some(PROBATION_BYTES);
        lock(&connection).protocol.allow_input(allowance);
        match peers.add(&connection, transport) {
            Ok(token) => {
                self.admission
                    .insert(token, acceptor, AddressGroup::of(ip), clock::now());
                // One that needs no handshake is then open or refused, before the next is counted.
                if let Some(change) = peers.serve(token) {
                    self.follow(token, change, peers);
                }
                if !self.ports.iter().any(|port| port.acceptor.is_proxy(ip)) {
                    self.drop_surplus(token, peers);
                }
            }
            Err(error) => log::debug!("cannot set up the connection from {ip}: {error}"),
        }
    }

    /// Gives a connection to the listener, or closes it with the cap that it would pass.
    fn hand_over(&mut self, token: Token, peers: &mut Peers) {
        let Some(connection) = peers.get(token).cloned() else {
            return;
        };
        if let Some(peer) = lock(&connection).link.peer_addr {
            self.admission
                .set_address(token, AddressGroup::of(peer.ip()));
        }
        let entered = loop {
            match self.admission.check_caps(token, clock::now()) {
                Ok(()) => break self.accept_queue.push(&connection, &self.options),
                Err(refusal) => match refusal.evictable {
                    Some(stranger) => self.evict(stranger, peers),
                    None => break Err(refusal.reason),
                },
            }
        };
        match entered {
            Ok(()) => self.admission.enter(token),
            Err(reason) => {
                self.accept_queue.count_refusal();
                let mut connection = lock(&connection);
                connection.protocol.close(reason);
                connection.write_now();
            }
        }
    }

    /// Evicts a stranger, unless it has just been admitted or is waiting for the game to receive.
    fn evict(&mut self, token: Token, peers: &mut Peers) {
        let is_spared = peers.get(token).is_some_and(|connection| {
            let connection = lock(connection);
            let status = connection.status();
            !status.is_closed && (status.is_admitted || connection.protocol.is_readable())
        });
        if is_spared {
            self.admission.reprieve(token, clock::now());
        } else {
            peers.evict(token, Disconnect::TimedOut);
            self.admission.remove(token);
        }
    }

    fn drop_surplus(&mut self, token: Token, peers: &mut Peers) {
        if let Some(oldest) = self.admission.surplus(token) {
            peers.abort(oldest, Disconnect::TimedOut);
            self.admission.remove(oldest);
        }
    }
}

impl Drop for AcceptLoop {
    /// The listener waits for this, also if the thread has failed.
    fn drop(&mut self) {
        self.ports.clear();
        self.accept_queue.release();
    }
}
