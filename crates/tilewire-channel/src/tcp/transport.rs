use std::io::{self, ErrorKind};
use std::net::{Shutdown, SocketAddr};
use std::time::Instant;

use mio::net::TcpStream;
use mio::{Interest, Registry, Token};

use super::layer::{Handshake, Layer};
use crate::driver::mailbox::Notifier;
use crate::driver::transport::{Link, Transport};
use crate::driver::turn::{Next, Turn};
use crate::protocol::Protocol;
use crate::stats::LinkKind;

/// A TCP connection, through a [`Layer`].
#[derive(Debug)]
pub struct TcpTransport {
    stream: TcpStream,
    layer: Box<dyn Layer>,
    peer: SocketAddr,
    token: Token,
    handshake: Handshake,
    has_heard_peer: bool,
    /// Set while the network thread waits for room to write.
    is_blocked: bool,
    is_shut_down: bool,
    /// Whether a read that leaves room in the buffer shows that nothing is left. With epoll it does,
    /// but for the end of the stream, which may have come under the same edge.
    trusts_short_reads: bool,
}

impl TcpTransport {
    /// Takes on a stream that has finished connecting to `peer`.
    pub fn new(stream: TcpStream, peer: SocketAddr, layer: Box<dyn Layer>) -> Self {
        Self {
            stream,
            layer,
            peer,
            token: Token(0),
            handshake: Handshake::Silent,
            has_heard_peer: false,
            is_blocked: false,
            is_shut_down: false,
            trusts_short_reads: cfg!(any(target_os = "linux", target_os = "android")),
        }
    }

    fn is_established(&self) -> bool {
        matches!(self.handshake, Handshake::Done(..))
    }

    /// Readiness is edge-triggered, so it reads until nothing is left.
    fn read_frames(&mut self, protocol: &mut Protocol, buffer: &mut [u8]) -> io::Result<Next> {
        let mut budget = protocol.limits().get_read_budget_bytes();
        while budget > 0 {
            let room = budget.min(buffer.len()).min(protocol.input_room());
            if room == 0 {
                return Ok(Next::Wait);
            }
            match self.layer.read(&mut self.stream, &mut buffer[..room]) {
                Ok(0) => {
                    protocol.feed_end();
                    return Ok(Next::Wait);
                }
                Ok(count) => {
                    self.has_heard_peer = true;
                    protocol.feed(&buffer[..count]);
                    if count < room && self.trusts_short_reads {
                        return Ok(Next::Wait);
                    }
                    budget -= count;
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Next::Wait),
                Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(Next::Again),
                Err(error) => return Err(error),
            }
        }
        Ok(Next::Again)
    }

    /// Writes all that is flushed, or fails: with `WouldBlock` if there is no room.
    fn write_frames(&mut self, protocol: &mut Protocol) -> io::Result<()> {
        while self.is_established() && !protocol.outgoing().is_empty() {
            match self.layer.write(&mut self.stream, protocol.outgoing()) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => protocol.consume_outgoing(count),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        if protocol.is_closed() {
            self.layer.finish();
        }
        self.layer.flush(&mut self.stream)
    }
}

impl Transport for TcpTransport {
    fn register(&mut self, registry: &Registry, notifier: &Notifier) -> io::Result<()> {
        self.stream.set_nodelay(true)?;
        // Otherwise the kernel hides megabytes of backlog from `queued_bytes`.
        #[cfg(any(target_os = "linux", target_os = "android"))]
        if let Err(error) = socket2::SockRef::from(&self.stream).set_tcp_notsent_lowat(64 * 1024) {
            log::debug!("cannot limit the kernel's unsent bytes: {error}");
        }
        self.token = notifier.token();
        registry.register(&mut self.stream, self.token, Interest::READABLE)
    }

    fn link(&self) -> Option<Link> {
        let Handshake::Done(kind, privacy) = self.handshake else {
            return None;
        };
        Some(Link::new(kind, privacy, Some(self.peer)))
    }

    fn has_heard_peer(&self) -> bool {
        self.has_heard_peer
    }

    fn read(&mut self, protocol: &mut Protocol, turn: &mut Turn<'_>) -> io::Result<Next> {
        if !self.is_established() {
            self.handshake = self.layer.handshake(&mut self.stream, turn.now)?;
            self.has_heard_peer |=
                matches!(self.handshake, Handshake::Begun | Handshake::Postponed(_));
            match self.handshake {
                Handshake::Silent | Handshake::Begun => return Ok(Next::Wait),
                Handshake::Postponed(until) => return Ok(Next::At(until)),
                Handshake::Done(kind, _) => {
                    self.trusts_short_reads &= kind == LinkKind::Tcp;
                    if let Some(ip) = self.layer.forwarded_for() {
                        self.peer = SocketAddr::new(ip, 0);
                    }
                }
            }
        }
        self.read_frames(protocol, turn.buffer)
    }

    fn write(&mut self, protocol: &mut Protocol, turn: &mut Turn<'_>) -> io::Result<Next> {
        let is_blocked = match self.write_frames(protocol) {
            Ok(()) => false,
            Err(error) if error.kind() == ErrorKind::WouldBlock => true,
            Err(error) => return Err(error),
        };
        if is_blocked != self.is_blocked {
            self.is_blocked = is_blocked;
            // A socket is nearly always writable, so that is of interest only while a write is blocked.
            let interest = if is_blocked {
                Interest::READABLE | Interest::WRITABLE
            } else {
                Interest::READABLE
            };
            turn.registry
                .reregister(&mut self.stream, self.token, interest)?;
        }
        if protocol.is_closed() && !is_blocked && !self.is_shut_down {
            // Closing with unread input resets the connection, and the peer would lose the reason.
            self.is_shut_down = true;
            self.stream.shutdown(Shutdown::Write)?;
        }
        Ok(Next::Wait)
    }

    fn write_now(&mut self, protocol: &mut Protocol, _now: Instant) -> Next {
        if !self.is_blocked && self.write_frames(protocol).is_err() {
            Next::Again
        } else {
            Next::Wait
        }
    }

    fn expect_end(&mut self) {
        self.trusts_short_reads = false;
    }

    fn salvage(&mut self, protocol: &mut Protocol, buffer: &mut [u8]) {
        while self.is_established() && !protocol.is_closed() {
            let room = buffer.len().min(protocol.input_allowance());
            match self.layer.read(&mut self.stream, &mut buffer[..room]) {
                Ok(count @ 1..) => protocol.feed(&buffer[..count]),
                _ => break,
            }
        }
    }
}
