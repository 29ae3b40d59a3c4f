use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tilewire_channel::Fingerprint;
use tilewire_channel::driver::{Transport, now};

/// A server that has proved to have `key`. Nothing has been sent to it but the handshake.
pub(crate) struct Established {
    pub(crate) transport: Box<dyn Transport>,
    pub(crate) peer: SocketAddr,
    pub(crate) key: Fingerprint,
}

/// What the attempts to reach one server share. Each blocks a thread of its own.
#[derive(Debug)]
pub(crate) struct Attempts {
    pub(crate) deadline: Instant,
    /// Whether a QUIC packet has come back, so that UDP gets through.
    pub(crate) has_udp_answered: AtomicBool,
    pub(crate) is_over: AtomicBool,
}

impl Attempts {
    /// How long an attempt may go on; an error if it may not.
    pub(crate) fn time_left(&self) -> io::Result<Duration> {
        let left = self.deadline.saturating_duration_since(now());
        if left.is_zero() || self.is_over.load(Ordering::Relaxed) {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(left)
    }
}

/// Whether a blocking read only ran out of time, which each system words differently.
pub(crate) fn is_timeout(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
    )
}
