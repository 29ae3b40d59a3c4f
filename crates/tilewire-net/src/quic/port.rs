//! A server's UDP socket, which all its QUIC connections share.
//!
//! It outlives its listener for as long as connections use it. A listener that binds the same
//! address meanwhile takes it over, so that a host can close a game to newcomers and open it again.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use mio::net::UdpSocket;
use mio::{Interest, Registry};
use quinn_proto::{ConnectionEvent, ConnectionHandle, Endpoint, EndpointEvent, Transmit};
use quinn_udp::{RecvMeta, UdpSocketState};
use socket2::{Domain, Socket, Type};
use tilewire_channel::driver::{Next, Notifier, Turn};

use super::session::Session;
use super::transport::Path;
use super::{config, icmp};

/// What the socket's buffers are asked to hold. The system may give less.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;
/// More packets for one connection between two of its turns are dropped.
const MAX_ROUTED_PACKETS: usize = 256;
/// A report that a client's port is closed is believed once the client has been silent this long.
/// Anyone can forge one, and a NAT that has rebound sends true ones about a client that lives.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(3);
const REPORTS_PER_TURN: usize = 256;
/// A report about any client makes the socket's next call fail, so a send gets several tries.
const SEND_TRIES: usize = 8;

/// The ports whose listeners are gone.
static UNBOUND: Mutex<Vec<Arc<Port>>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub(super) struct Port {
    address: SocketAddr,
    socket: std::net::UdpSocket,
    state: UdpSocketState,
    /// Set when a call has failed, which is how the socket announces an ICMP report.
    may_have_reports: AtomicBool,
    routing: Mutex<Routing>,
}

#[derive(Debug)]
pub(super) struct Routing {
    pub(super) endpoint: Endpoint,
    /// By connection handle, which quinn counts from zero and uses again.
    routes: Vec<Option<Route>>,
    connections: usize,
    /// The acceptor that reads the socket: how many there have been, and how to reach it.
    readers: u64,
    reader: Option<Notifier>,
}

#[derive(Debug, Default)]
struct Route {
    notifier: Option<Notifier>,
    /// Each with its size.
    packets: Vec<(ConnectionEvent, usize)>,
    /// Where the connection sends to.
    peer: Option<SocketAddr>,
    /// Whether that port was reported closed, since the last packet came.
    is_refused: bool,
}

/// An acceptor's hold on a port.
#[derive(Debug)]
pub(super) struct Reader {
    pub(super) port: Arc<Port>,
    /// A second handle on the socket, since each network thread registers its own.
    socket: UdpSocket,
    number: u64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Port {
    /// The last connection of an earlier listener may have just ended, and its thread be about to
    /// close the socket.
    fn bind_when_free(address: SocketAddr) -> io::Result<Self> {
        for _ in 0..20 {
            match Self::bind(address) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => {
                    thread::sleep(Duration::from_millis(10))
                }
                bound => return bound,
            }
        }
        Self::bind(address)
    }

    fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES).ok();
        socket.set_send_buffer_size(SOCKET_BUFFER_BYTES).ok();
        socket.bind(&address.into())?;
        let routing = Routing {
            endpoint: config::endpoint(None),
            routes: Vec::new(),
            connections: 0,
            readers: 0,
            reader: None,
        };
        let state = UdpSocketState::new((&socket).into())?;
        if cfg!(target_os = "linux")
            && let Err(error) = state.enable_transport_errors((&socket).into())
        {
            log::debug!("a killed client will be noticed only by its timeout: {error}");
        }
        Ok(Self {
            address,
            state,
            socket: socket.into(),
            may_have_reports: false.into(),
            routing: Mutex::new(routing),
        })
    }

    pub(super) fn routing(&self) -> MutexGuard<'_, Routing> {
        lock(&self.routing)
    }

    pub(super) fn send(&self, transmit: &Transmit, packet: &[u8]) {
        // On a machine with several addresses, an answer must come from the one that was asked.
        let src_ip = transmit
            .src_ip
            .filter(|_| self.address.ip().is_unspecified());
        let transmit = quinn_udp::Transmit {
            destination: transmit.destination,
            ecn: None,
            contents: packet,
            segment_size: None,
            src_ip,
        };
        for _ in 0..SEND_TRIES {
            let sent = self.state.try_send((&self.socket).into(), &transmit);
            if !self.note_failure(&sent) {
                return;
            }
        }
    }

    /// Tells the connections whose clients' ports were reported closed.
    pub(super) fn route_reports(&self, turn: &mut Turn<'_>) -> Next {
        if !self.may_have_reports.swap(false, Ordering::Relaxed) {
            return Next::Wait;
        }
        let reports = std::iter::from_fn(|| icmp::next_closed_port(&self.socket).ok());
        let reports: Vec<_> = reports.take(REPORTS_PER_TURN).collect();
        let key = |address: &SocketAddr| (address.ip().to_canonical(), address.port());
        let closed: BTreeSet<_> = reports.iter().flatten().map(key).collect();
        for route in self.routing().routes.iter_mut().flatten() {
            if route.peer.is_some_and(|peer| closed.contains(&key(&peer)))
                && !std::mem::replace(&mut route.is_refused, true)
                && let Some(notifier) = &route.notifier
            {
                turn.schedule(notifier);
            }
        }
        if reports.len() < REPORTS_PER_TURN {
            return Next::Wait;
        }
        self.may_have_reports.store(true, Ordering::Relaxed);
        Next::Again
    }

    /// Says whether a call has failed, other than by a full or an empty buffer.
    fn note_failure<T>(&self, result: &io::Result<T>) -> bool {
        let has_failed = matches!(result, Err(error) if error.kind() != ErrorKind::WouldBlock);
        if has_failed {
            self.may_have_reports.store(true, Ordering::Relaxed);
        }
        has_failed
    }
}

impl Routing {
    /// Leaves a packet for its connection's next turn.
    pub(super) fn route(
        &mut self,
        handle: ConnectionHandle,
        packet: ConnectionEvent,
        bytes: usize,
        turn: &mut Turn<'_>,
    ) {
        let Some(Some(route)) = self.routes.get_mut(handle.0) else {
            return;
        };
        if let Some(notifier) = route.notifier.as_ref().filter(|_| route.packets.is_empty()) {
            turn.schedule(notifier);
        }
        route.is_refused = false;
        if route.packets.len() < MAX_ROUTED_PACKETS {
            route.packets.push((packet, bytes));
        }
    }
}

impl Reader {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let mut unbound = lock(&UNBOUND);
        let port = match unbound.iter().position(|port| port.address == address) {
            Some(index) => unbound.swap_remove(index),
            None => Arc::new(Port::bind_when_free(address)?),
        };
        let socket = UdpSocket::from_std(port.socket.try_clone()?);
        let mut routing = port.routing();
        routing.readers += 1;
        if let Some(replaced) = routing.reader.take() {
            replaced.notify();
        }
        let number = routing.readers;
        drop(routing);
        Ok(Self {
            port,
            socket,
            number,
        })
    }

    pub(super) fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()> {
        self.port.routing().reader = Some(notifier.clone());
        registry.register(&mut self.socket, notifier.token(), Interest::READABLE)
    }

    /// Whether no later listener has taken the port over.
    pub(super) fn is_current(&self) -> bool {
        self.port.routing().readers == self.number
    }

    pub(super) fn receive(
        &self,
        buffers: &mut [IoSliceMut<'_>],
        metas: &mut [RecvMeta],
    ) -> io::Result<usize> {
        let receive = || self.port.state.recv((&self.socket).into(), buffers, metas);
        let received = self.socket.try_io(receive);
        self.port.note_failure(&received);
        received
    }

    /// Offers the port to a later listener.
    pub(super) fn unbind(&self) {
        self.port.routing().endpoint.set_server_config(None);
        lock(&UNBOUND).push(Arc::clone(&self.port));
    }

    /// Whether this acceptor must go on reading.
    pub(super) fn is_needed(&self) -> bool {
        self.is_current() && self.port.routing().connections > 0
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let mut unbound = lock(&UNBOUND);
        if self.is_current() {
            unbound.retain(|port| !Arc::ptr_eq(port, &self.port));
        }
    }
}

/// One connection's share of a port.
#[derive(Debug)]
pub(super) struct ServerPath {
    port: Arc<Port>,
    handle: ConnectionHandle,
    /// Swapped with the route's, so that neither allocates.
    packets: Vec<(ConnectionEvent, usize)>,
    /// What the route has as its peer.
    peer: Option<SocketAddr>,
    heard_at: Instant,
}

impl ServerPath {
    pub(super) fn new(port: &Arc<Port>, handle: ConnectionHandle, now: Instant) -> Self {
        let mut routing = port.routing();
        if routing.routes.len() <= handle.0 {
            routing.routes.resize_with(handle.0 + 1, || None);
        }
        routing.routes[handle.0] = Some(Route::default());
        routing.connections += 1;
        Self {
            port: Arc::clone(port),
            handle,
            packets: Vec::new(),
            peer: None,
            heard_at: now,
        }
    }
}

impl Path for ServerPath {
    fn register(&mut self, _: &Registry, notifier: &Notifier) -> io::Result<()> {
        if let Some(route) = &mut self.port.routing().routes[self.handle.0] {
            route.notifier = Some(notifier.clone());
        }
        Ok(())
    }

    fn receive(&mut self, session: &mut Session, turn: &mut Turn<'_>) -> io::Result<Next> {
        let mut is_refused = false;
        if let Some(route) = &mut self.port.routing().routes[self.handle.0] {
            std::mem::swap(&mut route.packets, &mut self.packets);
            is_refused = route.is_refused;
        }
        if !self.packets.is_empty() {
            self.heard_at = turn.now;
        }
        for (packet, bytes) in self.packets.drain(..) {
            session.handle_packet(packet, bytes);
        }
        // A burst must not leave every connection with a large buffer.
        self.packets.shrink_to(8);

        let peer = Some(session.connection.remote_address());
        if std::mem::replace(&mut self.peer, peer) != peer {
            if let Some(route) = &mut self.port.routing().routes[self.handle.0] {
                (route.peer, route.is_refused) = (peer, false);
            }
            return Ok(Next::Wait);
        }
        match self.heard_at + REFUSAL_PATIENCE {
            _ if !is_refused => Ok(Next::Wait),
            due if due > turn.now => Ok(Next::At(due)),
            _ => Err(io::Error::other("the client's port has closed")),
        }
    }

    fn send(&mut self, transmit: &Transmit, packet: &[u8]) {
        self.port.send(transmit, packet);
    }

    fn tell_endpoint(&mut self, event: EndpointEvent) -> Option<ConnectionEvent> {
        self.port
            .routing()
            .endpoint
            .handle_event(self.handle, event)
    }
}

impl Drop for ServerPath {
    fn drop(&mut self) {
        let mut routing = self.port.routing();
        routing
            .endpoint
            .handle_event(self.handle, EndpointEvent::drained());
        routing.routes[self.handle.0] = None;
        routing.connections -= 1;
        if let Some(reader) = routing.reader.as_ref().filter(|_| routing.connections == 0) {
            reader.notify();
        }
    }
}
