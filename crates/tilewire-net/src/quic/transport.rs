use std::cell::RefCell;
use std::fmt::Debug;
use std::io;
use std::net::SocketAddr;
use std::time::Instant;

use mio::Registry;
use quinn_proto::{ConnectionEvent, EndpointEvent, Transmit};
use tilewire_channel::driver::{Link, Next, Notifier, Transport, Turn, now};
use tilewire_channel::{Fingerprint, LinkKind, Privacy, Protocol};

use super::session::Session;

/// How a session's packets come and go.
pub(super) trait Path: Send + Debug {
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()>;

    /// Gives the session the packets that have come.
    fn receive(&mut self, session: &mut Session, turn: &mut Turn<'_>) -> io::Result<Next>;

    /// A packet that cannot be sent is lost, which QUIC mends.
    fn send(&mut self, transmit: &Transmit, packet: &[u8]);

    fn tell_endpoint(&mut self, event: EndpointEvent) -> Option<ConnectionEvent>;
}

#[derive(Debug)]
pub(super) struct QuicTransport<P: Path> {
    session: Session,
    path: P,
    /// The address that the handshake proved. A later one is never counted against a limit.
    peer: SocketAddr,
    key: Fingerprint,
}

impl<P: Path> QuicTransport<P> {
    pub(super) fn new(session: Session, path: P, key: Fingerprint) -> Self {
        let mut peer = session.connection.remote_address();
        peer.set_ip(peer.ip().to_canonical());
        Self {
            session,
            path,
            peer,
            key,
        }
    }

    fn send(&mut self, protocol: &mut Protocol, now: Instant) -> io::Result<Next> {
        with_packet_buffer(|buffer| {
            self.session.write(protocol, now, buffer, |to, packet| {
                self.path.send(to, packet)
            })
        })
    }
}

impl<P: Path> Transport for QuicTransport<P> {
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()> {
        self.path.register(registry, notifier)
    }

    fn link(&self) -> Option<Link> {
        let (kind, privacy) = match self.session.browser_privacy() {
            Some(privacy) => (LinkKind::WebTransport, privacy),
            None => (LinkKind::Quic, Privacy::Certified(self.key)),
        };
        let mut link = Link::new(kind, privacy, Some(self.peer));
        link.loss = self.session.loss();
        self.session.is_established().then_some(link)
    }

    /// There is no connection before the peer has answered a Retry.
    fn has_heard_peer(&self) -> bool {
        true
    }

    fn read(&mut self, protocol: &mut Protocol, turn: &mut Turn<'_>) -> io::Result<Next> {
        let receiving = self.path.receive(&mut self.session, turn);
        let reading = self.session.read(protocol, turn.now)?;
        while let Some(event) = self.session.connection.poll_endpoint_events() {
            if !event.is_drained()
                && let Some(answer) = self.path.tell_endpoint(event)
            {
                self.session.connection.handle_event(answer);
            }
        }
        Ok(receiving?.min(reading))
    }

    fn write(&mut self, protocol: &mut Protocol, turn: &mut Turn<'_>) -> io::Result<Next> {
        self.send(protocol, turn.now)
    }

    fn write_now(&mut self, protocol: &mut Protocol, now: Instant) -> Next {
        self.send(protocol, now).unwrap_or(Next::Again)
    }

    fn salvage(&mut self, protocol: &mut Protocol, _buffer: &mut [u8]) {
        self.session.salvage(protocol);
    }
}

impl<P: Path> Drop for QuicTransport<P> {
    fn drop(&mut self) {
        self.session.close(now(), &mut Vec::new(), |to, packet| {
            self.path.send(to, packet)
        });
    }
}

/// One buffer for all the connections of a thread stays in its cache.
fn with_packet_buffer<T>(write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    // A channel may be closed from a destructor, after the thread's buffer is gone.
    let mut buffer = BUFFER.try_with(RefCell::take).unwrap_or_default();
    let written = write(&mut buffer);
    BUFFER.try_with(|kept| kept.replace(buffer)).ok();
    written
}
