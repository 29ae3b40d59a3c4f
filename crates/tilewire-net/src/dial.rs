//! The race between QUIC and TLS, over every address of a name.
//!
//! QUIC starts on the first address, and on each next one when the last has failed or had its head
//! start. TLS follows when all have failed, or when none has connected in time. A server sees only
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
/// When TLS starts, if UDP has answered. A path may pass small packets and drop the handshake's.
const LATEST_FALLBACK: Duration = Duration::from_millis(800);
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
    schedule: Schedule,
    tls: Tls,
}

/// When each step is due, counted from the start, given how QUIC has fared.
#[derive(Clone, Copy, Debug, Default)]
struct Schedule {
    timeout: Duration,
    quic_addresses: usize,
    quic_started: usize,
    quic_failed: usize,
    has_udp_answered: bool,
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
        let start = now();
        Self {
            schedule: Schedule {
                timeout: deadline.saturating_duration_since(start),
                quic_addresses: if udp {
                    addresses.len().min(MAX_QUIC_ADDRESSES)
                } else {
                    0
                },
                ..Schedule::default()
            },
            addresses,
            attempts: Arc::new(Attempts {
                deadline,
                has_udp_answered: false.into(),
                is_over: false.into(),
            }),
            start,
            sender,
            outcomes,
            tls: Tls::Unstarted,
        }
    }

    fn run(mut self) -> io::Result<Established> {
        loop {
            self.schedule.has_udp_answered = self.attempts.has_udp_answered.load(Ordering::Relaxed);
            let (schedule, now) = (self.schedule, now().saturating_duration_since(self.start));
            let mut next = schedule.timeout;
            let mut is_due = |at: Duration| {
                next = if at > now { next.min(at) } else { next };
                at <= now
            };
            if schedule.next_quic_start().is_some_and(&mut is_due) {
                self.start_quic()?;
                continue;
            }
            match std::mem::replace(&mut self.tls, Tls::Running) {
                Tls::Unstarted if is_due(schedule.tls_start()) => self.start_tls()?,
                Tls::Done(Ok(established)) if is_due(schedule.tls_taken_from()) => {
                    return Ok(established);
                }
                Tls::Done(Err(error)) if is_due(schedule.quic_awaited_until()) => {
                    return Err(error);
                }
                unchanged => self.tls = unchanged,
            }
            if now >= schedule.timeout {
                return Err(ErrorKind::TimedOut.into());
            }
            match self.outcomes.recv_timeout(next - now) {
                Ok((LinkKind::Quic, Ok(established))) => return Ok(established),
                Ok((LinkKind::Quic, Err(error))) => {
                    log::debug!("cannot connect by QUIC: {error}");
                    self.schedule.quic_failed += 1;
                }
                Ok((_, outcome)) => self.tls = Tls::Done(outcome),
                Err(_) => {}
            }
        }
    }

    fn start_quic(&mut self) -> io::Result<()> {
        let address = self.addresses[self.schedule.quic_started];
        self.schedule.quic_started += 1;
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

impl Schedule {
    fn next_quic_start(self) -> Option<Duration> {
        let at = if self.quic_failed == self.quic_started {
            Duration::ZERO
        } else if self.has_udp_answered {
            // The next address is likely the same server, which may have a crowd to get through.
            (self.timeout / 2).min(Duration::from_secs(30))
        } else {
            HEAD_START * self.quic_started as u32
        };
        (self.quic_started < self.quic_addresses).then_some(at)
    }

    fn tls_start(self) -> Duration {
        self.quic_preferred_until(FALLBACK_DELAY)
    }

    /// When a TLS link that is ready wins.
    fn tls_taken_from(self) -> Duration {
        self.quic_preferred_until(Duration::ZERO)
    }

    /// When to give up, once TLS has failed.
    fn quic_awaited_until(self) -> Duration {
        if self.has_udp_answered && self.quic_failed < self.quic_addresses {
            return self.timeout;
        }
        self.quic_preferred_until(UDP_PATIENCE).min(self.timeout)
    }

    fn quic_preferred_until(self, if_silent: Duration) -> Duration {
        if self.quic_failed == self.quic_addresses {
            Duration::ZERO
        } else if self.has_udp_answered {
            LATEST_FALLBACK.min(self.timeout / 2)
        } else {
            if_silent
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SILENT: Schedule = Schedule {
        timeout: Duration::from_secs(10),
        quic_addresses: 2,
        quic_started: 1,
        quic_failed: 0,
        has_udp_answered: false,
    };

    #[test]
    fn tls_starts_and_is_taken_within_a_second_however_far_udp_gets() {
        for timeout in [SILENT.timeout, FOREVER] {
            for (has_udp_answered, quic_failed, millis) in [
                (false, 0, [400, 0]),
                (true, 0, [800, 800]),
                (true, 1, [800, 800]),
                (true, 2, [0, 0]),
            ] {
                let schedule = Schedule {
                    timeout,
                    quic_started: 2,
                    quic_failed,
                    has_udp_answered,
                    ..SILENT
                };
                let times = [schedule.tls_start(), schedule.tls_taken_from()];
                assert_eq!(times, millis.map(Duration::from_millis), "{schedule:?}");
            }
        }
    }

    #[test]
    fn without_tcp_a_server_that_has_answered_gets_the_whole_timeout() {
        let answered = Schedule {
            has_udp_answered: true,
            ..SILENT
        };
        assert_eq!(SILENT.quic_awaited_until(), UDP_PATIENCE);
        assert_eq!(answered.quic_awaited_until(), SILENT.timeout);
    }
}
