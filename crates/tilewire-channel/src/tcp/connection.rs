use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Duration;

use mio::net::TcpStream;
use mio::{Interest, Registry, Token};

use super::driver::Doorbell;
use crate::{Disconnect, Limits, Protocol};

pub(super) type SharedConnection = Arc<Mutex<Connection>>;

/// What a channel shares with its network thread.
#[derive(Debug)]
pub(super) struct Connection {
    pub(super) protocol: Protocol,
    pub(super) waker: Option<Waker>,
    pub(super) peer_addr: Option<SocketAddr>,
    /// Set while there is nothing to receive, so that asking need not wait for the lock.
    pub(super) is_quiet: Arc<AtomicBool>,
    /// `None` until connected, and again once finished.
    socket: Option<Socket>,
}

#[derive(Debug)]
struct Socket {
    stream: TcpStream,
    doorbell: Doorbell,
    /// Set while the network thread waits for room to write.
    is_blocked: bool,
    is_shut_down: bool,
    /// Set when reading stopped at the cap, with no edge to come for what is left.
    is_paused: bool,
    /// Whether a read that leaves room in the buffer shows that nothing is left. With epoll it does,
    /// but for the end of the stream, which may have come under the same edge.
    trusts_short_reads: bool,
}

/// What a connection wants after its turn on the network thread.
pub(super) enum Next {
    /// Another turn: the read budget ran out first.
    Again,
    /// An event, or the protocol's deadline.
    Wait,
}

impl Connection {
    pub(super) fn new_shared(limits: Limits) -> SharedConnection {
        Arc::new(Mutex::new(Self {
            protocol: Protocol::new(limits),
            waker: None,
            peer_addr: None,
            is_quiet: Arc::default(),
            socket: None,
        }))
    }

    /// Takes on a stream that has finished connecting.
    pub(super) fn attach(
        &mut self,
        mut stream: TcpStream,
        registry: &Registry,
        doorbell: Doorbell,
    ) -> io::Result<()> {
        stream.set_nodelay(true)?;
        // Otherwise the kernel hides megabytes of backlog from `queued_bytes`.
        #[cfg(any(target_os = "linux", target_os = "android"))]
        if let Err(error) = socket2::SockRef::from(&stream).set_tcp_notsent_lowat(64 * 1024) {
            log::debug!("cannot limit the kernel's unsent bytes: {error}");
        }
        registry.register(&mut stream, doorbell.token(), Interest::READABLE)?;
        self.socket = Some(Socket {
            stream,
            doorbell,
            is_blocked: false,
            is_shut_down: false,
            is_paused: false,
            trusts_short_reads: cfg!(any(target_os = "linux", target_os = "android")),
        });
        Ok(())
    }

    /// Gives up on the link. A reason that is already known stands.
    pub(super) fn abort(&mut self, reason: Disconnect) {
        self.protocol.abort(reason);
        self.socket = None;
        self.break_quiet();
    }

    /// Has what is queued written: at once or, in a crowd, by the network thread.
    pub(super) fn flush(&mut self) {
        let flushed_before = self.protocol.outgoing().len();
        self.protocol.flush();
        match &self.socket {
            Some(socket) if socket.doorbell.takes_writes() => {
                if flushed_before == 0 && !self.protocol.outgoing().is_empty() {
                    socket.doorbell.ring_to_write();
                }
            }
            _ => self.write_now(),
        }
    }

    /// Writes, and leaves any rest or error to a turn on the network thread.
    pub(super) fn write_now(&mut self) {
        if let Some(socket) = &mut self.socket {
            // Rung first, so that the slot is free before the peer can learn of the close and return.
            if self.protocol.is_closed() && !socket.is_shut_down {
                socket.doorbell.ring();
            }
            if !socket.is_blocked && socket.write(&mut self.protocol).is_err() {
                socket.doorbell.ring();
            }
        }
        self.break_quiet();
    }

    /// Has the network thread read on, if it paused and there is room again.
    pub(super) fn resume_reading(&mut self) {
        if let Some(socket) = &mut self.socket
            && socket.is_paused
            && self.protocol.wants_input()
        {
            socket.is_paused = false;
            socket.doorbell.ring();
        }
    }

    /// Has the socket read to the last from now on, since its stream may have ended.
    pub(super) fn expect_end(&mut self) {
        if let Some(socket) = &mut self.socket {
            socket.trusts_short_reads = false;
        }
    }

    /// One turn on the network thread.
    pub(super) fn serve(&mut self, now: Duration, buffer: &mut [u8], registry: &Registry) -> Next {
        let Some(socket) = &mut self.socket else {
            return Next::Wait;
        };
        let protocol = &mut self.protocol;
        protocol.set_time(now);
        let turn = socket.read(protocol, buffer).and_then(|next| {
            protocol.poll(now);
            socket.write_or_wait(protocol, registry)?;
            Ok(next)
        });
        let next = turn.unwrap_or_else(|error| {
            socket.salvage(protocol, buffer);
            protocol.abort(Disconnect::ConnectionLost(error.to_string()));
            Next::Wait
        });
        if protocol.is_finished() {
            self.socket = None;
        }
        self.break_quiet();
        next
    }

    fn break_quiet(&self) {
        if self.protocol.is_readable() {
            self.is_quiet.store(false, Ordering::Release);
        }
    }
}

impl Socket {
    /// Readiness is edge-triggered, so it reads until nothing is left.
    fn read(&mut self, protocol: &mut Protocol, buffer: &mut [u8]) -> io::Result<Next> {
        let mut budget = protocol.limits().get_read_budget_bytes();
        while budget > 0 {
            self.is_paused = !protocol.wants_input();
            if self.is_paused {
                return Ok(Next::Wait);
            }
            let room = budget.min(buffer.len());
            match self.stream.read(&mut buffer[..room]) {
                Ok(0) => {
                    protocol.feed_end();
                    return Ok(Next::Wait);
                }
                Ok(count) => {
                    protocol.feed(&buffer[..count]);
                    if count < room && self.trusts_short_reads {
                        return Ok(Next::Wait);
                    }
                    budget -= count;
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Next::Wait),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Next::Again)
    }

    /// Reads what arrived before the link broke, since the peer's reason may be in it.
    fn salvage(&mut self, protocol: &mut Protocol, buffer: &mut [u8]) {
        while !protocol.is_closed()
            && let Ok(count @ 1..) = self.stream.read(buffer)
        {
            protocol.feed(&buffer[..count]);
        }
    }

    /// Writes all that is flushed, or fails: with `WouldBlock` if there is no room.
    fn write(&mut self, protocol: &mut Protocol) -> io::Result<()> {
        while !protocol.outgoing().is_empty() {
            match self.stream.write(protocol.outgoing()) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => protocol.consume_outgoing(count),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn write_or_wait(&mut self, protocol: &mut Protocol, registry: &Registry) -> io::Result<()> {
        let is_blocked = match self.write(protocol) {
            Ok(()) => false,
            Err(error) if error.kind() == ErrorKind::WouldBlock => true,
            Err(error) => return Err(error),
        };
        if is_blocked != self.is_blocked {
            self.is_blocked = is_blocked;
            let (token, interest) = self.registration();
            registry.reregister(&mut self.stream, token, interest)?;
        }
        if protocol.is_closed() && !is_blocked && !self.is_shut_down {
            // Closing with unread input resets the connection, and the peer would lose the reason.
            self.is_shut_down = true;
            self.stream.shutdown(Shutdown::Write)?;
        }
        Ok(())
    }

    /// A socket is nearly always writable, so that is of interest only while a write is blocked.
    fn registration(&self) -> (Token, Interest) {
        let interest = if self.is_blocked {
            Interest::READABLE | Interest::WRITABLE
        } else {
            Interest::READABLE
        };
        (self.doorbell.token(), interest)
    }
}
