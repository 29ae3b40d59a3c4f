//! A UDP socket with a thread of its own, so that a ping holds no wait for a frame or a tick.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, SocketAddrV4};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mio::net::UdpSocket;
use mio::{Events, Interest, Poll, Token, Waker};
use ring::rand::{self, SystemRandom};
use tilewire_channel::driver::now;

use super::packets::QUESTION_BYTES;

/// The thread's end.
pub(super) struct Socket {
    pub(super) udp: UdpSocket,
    poll: Poll,
    events: Events,
    start: Instant,
    is_over: Arc<AtomicBool>,
    buffer: [u8; QUESTION_BYTES],
}

/// Dropping it ends the thread, and waits for that, so nothing is sent afterwards.
#[derive(Debug)]
pub(super) struct SocketThread {
    waker: Waker,
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl SocketThread {
    /// Calls `turn` until this is dropped. It should wait in [`Socket::receive`].
    pub(super) fn spawn(
        udp: std::net::UdpSocket,
        mut turn: impl FnMut(&mut Socket) + Send + 'static,
    ) -> io::Result<Self> {
        udp.set_nonblocking(true)?;
        let (mut udp, poll) = (UdpSocket::from_std(udp), Poll::new()?);
        (poll.registry()).register(&mut udp, Token(0), Interest::READABLE)?;
        let waker = Waker::new(poll.registry(), Token(1))?;
        let is_over = Arc::new(AtomicBool::new(false));
        let mut socket = Socket {
            udp,
            poll,
            events: Events::with_capacity(2),
            start: now(),
            is_over: Arc::clone(&is_over),
            buffer: [0; QUESTION_BYTES],
        };
        let thread = thread::Builder::new().name("tilewire-lan".into());
        let thread = thread.spawn(move || {
            while !socket.is_over.load(Ordering::Acquire) {
                turn(&mut socket);
            }
        })?;
        Ok(Self {
            waker,
            is_over,
            thread: Some(thread),
        })
    }
}

impl Drop for SocketThread {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Release);
        if let (Ok(()), Some(thread)) = (self.waker.wake(), self.thread.take()) {
            thread.join().ok();
        }
    }
}

impl Socket {
    pub(super) fn now(&self) -> Duration {
        now().saturating_duration_since(self.start)
    }

    /// A datagram, its sender and the time. If none is there, it waits until one is or the `timeout`
    /// has passed, and returns `None`.
    pub(super) fn receive(
        &mut self,
        timeout: Option<Duration>,
    ) -> Option<(&[u8], SocketAddrV4, Duration)> {
        match self.udp.recv_from(&mut self.buffer) {
            Ok((length, SocketAddr::V4(from))) => Some((&self.buffer[..length], from, self.now())),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                self.poll.poll(&mut self.events, timeout).ok();
                None
            }
            // Windows reports a datagram that is too large, or was not delivered, as an error.
            _ => None,
        }
    }
}

pub(super) fn random() -> u64 {
    let bytes = rand::generate(&SystemRandom::new()).expect("the system has random numbers");
    u64::from_ne_bytes(bytes.expose())
}
