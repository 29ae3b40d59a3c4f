//! A server's UDP socket, which all its QUIC connections share.
//!
//! It outlives its listener for as long as connections use it. A listener that binds the same
//! address meanwhile takes it over, so that a host can close a game to newcomers and open it again.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use mio::net::UdpSocket;
use mio::{Interest, Registry};
use quinn_proto::{ConnectionEvent, ConnectionHandle, Endpoint, EndpointEvent, Transmit};
use quinn_udp::RecvMeta;
use tilewire_channel::driver::{Next, Notifier, Turn};

use super::config;
use super::session::Session;
use super::socket::ServerSocket;
use super::transport::Path;

/// More packets for one connection between two of its turns are dropped.
const MAX_ROUTED_PACKETS: usize = 256;
/// A report that a client's port is closed is believed once the client has been silent this long.
/// Anyone can forge one, and a NAT that has rebound sends true ones about a client that lives.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(3);

/// The ports whose listeners are gone.
static UNBOUND: Mutex<Vec<Arc<Port>>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub(super) struct Port {
    address: SocketAddr,
    pub(super) socket: ServerSocket,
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
        let socket = ServerSocket::bind(address)?;
        let routing = Routing {
            endpoint: config::endpoint(None),
            routes: Vec::new(),
            connections: 0,
            readers: 0,
            reader: None,
        };
        Ok(Self {
            address,
            socket,
            routing: Mutex::new(routing),
        })
    }

    pub(super) fn routing(&self) -> MutexGuard<'_, Routing> {
        lock(&self.routing)
    }

    /// Tells the connections whose clients' ports were reported closed.
    pub(super) fn route_reports(&self, turn: &mut Turn<'_>) -> Next {
        if !self.socket.may_have_reports() {
            return Next::Wait;
        }
        let key = |address: &SocketAddr| (address.ip().to_canonical(), address.port());
        let closed: BTreeSet<_> = self.socket.take_closed_ports().iter().map(key).collect();
        for route in self.routing().routes.iter_mut().flatten() {
            if route.peer.is_some_and(|peer| closed.contains(&key(&peer)))
                && !std::mem::replace(&mut route.is_refused, true)
                && let Some(notifier) = &route.notifier
            {
                turn.schedule(notifier);
            }
        }
        if self.socket.may_have_reports() {
            Next::Again
        } else {
            Next::Wait
        }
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
        let socket = port.socket.new_handle()?;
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
        self.port.socket.receive(&self.socket, buffers, metas)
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
        self.port.socket.send(transmit, packet);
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
