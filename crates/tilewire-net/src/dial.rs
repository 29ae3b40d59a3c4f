//! The race between QUIC and TLS, over every address of a name.
//!
//! QUIC starts on the first address, and on each next one when the last has failed or had its head
//! start. TLS follows when all have failed, or when none has answered in time. A server sees only
//! the winner, since it hands out no connection before the first frame.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use tilewire_channel::driver::now;
use tilewire_channel::tcp::{connect_failure, resolve};
use tilewire_channel::{Disconnect, LinkKind};

use crate::attempt::{Attempts, Established};
use crate::options::ConnectOptions;
use crate::{quic, tls};

/// How long one address has before the next is tried too.
const HEAD_START: Duration = Duration::from_millis(150);
/// When TLS starts, if UDP is silent.
const FALLBACK_DELAY: Duration = Duration::from_millis(400);
/// How long silence on UDP is borne once TCP has failed. Only UDP may be forwarded.
const UDP_PATIENCE: Duration = Duration::from_secs(3);
const MAX_QUIC_ADDRESSES: usize = 4;
/// Stands for a timeout that is turned off.
const FOREVER: Duration = Duration::from_secs(365 * 24 * 3600);

type Outcome = (LinkKind, io::Result<Established>);

pub(crate) fn dial(address: &str, options: &ConnectOptions) -> Result<Established, Disconnect> {
    let timeout = options.limits.get_connect_timeout().min(FOREVER);
    let deadline = now() + timeout;
    let race = |addresses| Race::new(addresses, options.udp, deadline).run();
    resolve(address, timeout)
        .and_then(race)
        .map_err(|error| connect_failure(address, &error))
}

struct Race {
    addresses: Vec<SocketAddr>,
    attempts: Arc<Attempts>,
    start: Instant,
    sender: mpsc::Sender<Outcome>,
    outcomes: mpsc::Receiver<Outcome>,
    quic_addresses: usize,
    quic_started: usize,
    quic_failed: usize,
    tls: Tls,
}

enum Tls {
    Unstarted,
    Running,
    Done(io::Result<Established>),
}

impl Race {
    fn new(mut addresses: Vec<SocketAddr>, udp: bool, deadline: Instant) -> Self {
        // What a server prints as its address means this machine, as it does to TCP.
        for address in addresses.iter_mut().filter(|it| it.ip().is_unspecified()) {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        let (sender, outcomes) = mpsc::channel();
        Self {
            quic_addresses: if udp {
                addresses.len().min(MAX_QUIC_ADDRESSES)
            } else {
                0
            },
            addresses,
            attempts: Arc::new(Attempts {
                deadline,
                has_udp_answered: false.into(),
                is_over: false.into(),
            }),
            start: now(),
            sender,
            outcomes,
            quic_started: 0,
            quic_failed: 0,
            tls: Tls::Unstarted,
        }
    }

    fn run(mut self) -> io::Result<Established> {
        loop {
            let now = now();
            let mut next = self.attempts.deadline;
            let mut is_due = |at: Instant| {
                next = if at > now { next.min(at) } else { next };
                at <= now
            };
            if self.quic_started < self.quic_addresses && is_due(self.next_quic_start()) {
                self.start_quic()?;
                continue;
            }
            match std::mem::replace(&mut self.tls, Tls::Running) {
                Tls::Unstarted if is_due(self.quic_preferred_until(FALLBACK_DELAY)) => {
                    self.start_tls()?
                }
                Tls::Done(Ok(established)) if is_due(self.quic_preferred_until(Duration::ZERO)) => {
                    return Ok(established);
                }
                Tls::Done(Err(error)) if is_due(self.quic_awaited_until()) => return Err(error),
                unchanged => self.tls = unchanged,
            }
            if now >= self.attempts.deadline {
                return Err(ErrorKind::TimedOut.into());
            }
            match self.outcomes.recv_timeout(next - now) {
                Ok((LinkKind::Quic, Ok(established))) => return Ok(established),
                Ok((LinkKind::Quic, Err(error))) => {
                    log::debug!("cannot connect by QUIC: {error}");
                    self.quic_failed += 1;
                }
                Ok((_, outcome)) => self.tls = Tls::Done(outcome),
                Err(_) => {}
            }
        }
    }

    fn next_quic_start(&self) -> Instant {
        if self.quic_failed == self.quic_started {
            self.start
        } else if self.has_udp_answered() {
            self.halfway()
        } else {
            self.start + HEAD_START * self.quic_started as u32
        }
    }

    /// A server that has answered may have a crowd to get through, and is worth the wait.
    fn quic_preferred_until(&self, if_silent: Duration) -> Instant {
        if self.quic_failed == self.quic_addresses {
            self.start
        } else if self.has_udp_answered() {
            self.halfway()
        } else {
            self.start + if_silent
        }
    }

    fn quic_awaited_until(&self) -> Instant {
        if self.has_udp_answered() && self.quic_failed < self.quic_addresses {
            return self.attempts.deadline;
        }
        self.quic_preferred_until(UDP_PATIENCE)
            .min(self.attempts.deadline)
    }

    fn halfway(&self) -> Instant {
        self.start
            + (self.attempts.deadline.saturating_duration_since(self.start) / 2)
                .min(Duration::from_secs(30))
    }

    fn has_udp_answered(&self) -> bool {
        self.attempts.has_udp_answered.load(Ordering::Relaxed)
    }

    fn start_quic(&mut self) -> io::Result<()> {
        let address = self.addresses[self.quic_started];
        self.quic_started += 1;
        self.spawn(LinkKind::Quic, move |attempts| {
            quic::client::connect(address, attempts)
        })
    }

    fn start_tls(&self) -> io::Result<()> {
        let addresses = self.addresses.clone();
        self.spawn(LinkKind::Tls, move |attempts| {
            tls::connect(&addresses, attempts)
        })
    }

    fn spawn(
        &self,
        kind: LinkKind,
        connect: impl FnOnce(&Attempts) -> io::Result<Established> + Send + 'static,
    ) -> io::Result<()> {
        let (attempts, sender) = (Arc::clone(&self.attempts), self.sender.clone());
        let attempt = move || drop(sender.send((kind, connect(&attempts))));
        thread::Builder::new()
            .name("tilewire-dial".into())
            .spawn(attempt)
            .map(drop)
    }
}

impl Drop for Race {
    fn drop(&mut self) {
        self.attempts.is_over.store(true, Ordering::Relaxed);
    }
}
