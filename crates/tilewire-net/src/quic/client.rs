//! A client's own socket: first blocking, for the handshake, and then on the network thread.

use std::io::{self, ErrorKind};
use std::net::{self, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use mio::net::UdpSocket;
use mio::{Interest, Registry, Token};
use quinn_proto::{
    ConnectionEvent, ConnectionHandle, DatagramEvent, Endpoint, EndpointEvent, Transmit,
};
use rustls::pki_types::CertificateDer;
use socket2::SockRef;
use tilewire_channel::driver::{Next, Notifier, Turn, now};

use super::config;
use super::session::Session;
use super::sizes::CLIENT_WINDOW;
use super::transport::{Path, QuicTransport};
use crate::attempt::{Attempts, Established, is_timeout};
use crate::crypto::fingerprint_of;

const PACKETS_PER_TURN: usize = 64;
/// How soon an attempt that has lost the race notices.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);
/// A report that the server's port is closed is believed once the server has been silent this long.
/// Anyone can forge one.
const REFUSAL_PATIENCE: Duration = Duration::from_millis(1500);
const REBIND_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
struct ClientPath {
    socket: UdpSocket,
    token: Token,
    server: SocketAddr,
    endpoint: Endpoint,
    handle: ConnectionHandle,
    heard_at: Instant,
    bound_at: Instant,
    /// What the socket has reported since the last turn.
    failure: Option<io::Error>,
}

/// Blocks until the handshake with `server` is done.
pub(crate) fn connect(server: SocketAddr, attempts: &Attempts) -> io::Result<Established> {
    let server = match server.ip().to_canonical() {
        ip if ip.is_ipv4() => SocketAddr::new(ip, server.port()),
        _ => server,
    };
    let socket = bind(server)?;
    let mut endpoint = config::endpoint(None);
    let connecting = endpoint.connect(
        now(),
        config::CLIENT.clone(),
        server,
        &server.ip().to_string(),
    );
    let (handle, connection) = connecting.map_err(io::Error::other)?;
    let mut session = Session::new(connection, now());
    let (mut outgoing, mut incoming) = (Vec::new(), [0; 1500]);
    while !session.is_established() {
        let mut sent = Ok(0);
        session.transmit(now(), &mut outgoing, |_, packet| sent = socket.send(packet));
        sent?;
        let timer = session
            .connection
            .poll_timeout()
            .map(|due| due.saturating_duration_since(now()));
        let wait = attempts.time_left()?.min(timer.unwrap_or(Duration::MAX));
        socket.set_read_timeout(Some(wait.clamp(Duration::from_millis(1), CHECK_INTERVAL)))?;
        match socket.recv(&mut incoming) {
            Ok(count)
                if deliver(
                    &incoming[..count],
                    server,
                    &mut endpoint,
                    &mut session,
                    now(),
                ) =>
            {
                attempts.has_udp_answered.store(true, Ordering::Relaxed);
            }
            Err(error) if !is_timeout(&error) => return Err(error),
            _ => {}
        }
        session.advance(now())?;
    }
    let identity = session.connection.crypto_session().peer_identity();
    let chain = identity.and_then(|chain| chain.downcast::<Vec<CertificateDer<'static>>>().ok());
    let key = fingerprint_of(
        chain
            .as_ref()
            .and_then(|chain| chain.first())
            .ok_or(ErrorKind::InvalidData)?,
    );
    socket.set_nonblocking(true)?;
    let path = ClientPath {
        socket: UdpSocket::from_std(socket),
        token: Token(0),
        server,
        endpoint,
        handle,
        heard_at: now(),
        bound_at: now(),
        failure: None,
    };
    let transport = Box::new(QuicTransport::new(session, path, key));
    Ok(Established {
        transport,
        peer: server,
        key,
    })
}

/// The socket is connected, so that the system reports a port on which nobody listens.
fn bind(server: SocketAddr) -> io::Result<net::UdpSocket> {
    let socket = match server {
        SocketAddr::V4(_) => net::UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
        SocketAddr::V6(_) => net::UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
    }?;
    socket.connect(server)?;
    // A system that refuses keeps its own size, which costs only speed.
    SockRef::from(&socket)
        .set_recv_buffer_size(CLIENT_WINDOW as usize)
        .ok();
    Ok(socket)
}

/// Gives a packet to the session, and says whether it was addressed to it.
fn deliver(
    packet: &[u8],
    server: SocketAddr,
    endpoint: &mut Endpoint,
    session: &mut Session,
    now: Instant,
) -> bool {
    let routed = endpoint.handle(now, server, None, None, packet.into(), &mut Vec::new());
    let Some(DatagramEvent::ConnectionEvent(_, event)) = routed else {
        return false;
    };
    session.handle_packet(event, packet.len());
    true
}

impl ClientPath {
    /// A connected socket keeps the address that it had, so it fails once the machine has moved to
    /// another network. The connection goes on from a new one.
    fn rebind(&mut self, session: &mut Session, turn: &Turn<'_>) -> io::Result<()> {
        self.bound_at = turn.now;
        let socket = bind(self.server)?;
        socket.set_nonblocking(true)?;
        let mut socket = UdpSocket::from_std(socket);
        turn.registry
            .register(&mut socket, self.token, Interest::READABLE)?;
        self.socket = socket;
        session.connection.local_address_changed();
        Ok(())
    }
}

impl Path for ClientPath {
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()> {
        self.token = notifier.token();
        registry.register(&mut self.socket, self.token, Interest::READABLE)
    }

    fn receive(&mut self, session: &mut Session, turn: &mut Turn<'_>) -> io::Result<Next> {
        let mut next = Next::Again;
        for _ in 0..PACKETS_PER_TURN {
            match self.socket.recv(turn.buffer) {
                Ok(count)
                    if deliver(
                        &turn.buffer[..count],
                        self.server,
                        &mut self.endpoint,
                        session,
                        turn.now,
                    ) =>
                {
                    self.heard_at = turn.now;
                }
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    next = Next::Wait;
                    break;
                }
                Err(error) => self.failure = Some(error),
            }
        }
        let Some(error) = self.failure.take() else {
            return Ok(next);
        };
        let since = |then| turn.now.saturating_duration_since(then);
        if matches!(
            error.kind(),
            ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset
        ) {
            if since(self.heard_at) > REFUSAL_PATIENCE {
                return Err(io::Error::other("the server's port has closed"));
            }
        } else if since(self.heard_at.max(self.bound_at)) > REBIND_INTERVAL
            && let Err(cause) = self.rebind(session, turn)
        {
            log::debug!("cannot reach {} for now: {cause}", self.server);
        }
        Ok(next)
    }

    fn send(&mut self, _: &Transmit, packet: &[u8]) {
        match self.socket.send(packet) {
            Err(error) if error.kind() != ErrorKind::WouldBlock => self.failure = Some(error),
            _ => {}
        }
    }

    fn tell_endpoint(&mut self, event: EndpointEvent) -> Option<ConnectionEvent> {
        self.endpoint.handle_event(self.handle, event)
    }
}
