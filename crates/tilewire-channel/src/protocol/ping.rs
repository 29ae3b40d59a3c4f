use std::time::Duration;

use crate::stats::Stats;

/// Decides when to ping, and turns the answers into a round trip and its jitter, as TCP does.
#[derive(Debug)]
pub(crate) struct Pinger {
    interval: Duration,
    next_ping: Duration,
    /// One ping is timed at once. Those sent meanwhile only keep the link alive.
    timed: Option<TimedPing>,
    round_trip: Option<Duration>,
    jitter: Duration,
}

#[derive(Debug)]
struct TimedPing {
    sent: Duration,
    answered: bool,
}

impl Pinger {
    pub(crate) fn new(interval: Duration) -> Self {
        Self {
            interval,
            next_ping: Duration::ZERO,
            timed: None,
            round_trip: None,
            jitter: Duration::ZERO,
        }
    }

    /// Times a pong that came since the last call, and returns the token of a ping that is due.
    pub(crate) fn poll(&mut self, now: Duration) -> Option<[u8; 8]> {
        if let Some(ping) = self.timed.take_if(|ping| ping.answered) {
            self.record(now.saturating_sub(ping.sent));
        }
        if now < self.next_ping {
            return None;
        }
        self.next_ping = now.saturating_add(self.interval);
        self.timed.get_or_insert(TimedPing {
            sent: now,
            answered: false,
        });
        Some(token(now))
    }

    pub(crate) fn handle_pong(&mut self, echoed: &[u8]) {
        if let Some(ping) = &mut self.timed {
            ping.answered |= echoed == token(ping.sent);
        }
    }

    pub(crate) fn next_ping(&self) -> Duration {
        self.next_ping
    }

    pub(crate) fn report(&self, counters: Stats) -> Stats {
        Stats {
            round_trip: self.round_trip,
            jitter: self.jitter,
            ..counters
        }
    }

    fn record(&mut self, sample: Duration) {
        let smoothed = self.round_trip.unwrap_or(sample);
        self.jitter = self.jitter - self.jitter / 4 + smoothed.abs_diff(sample) / 4;
        self.round_trip = Some(smoothed - smoothed / 8 + sample / 8);
    }
}

fn token(sent: Duration) -> [u8; 8] {
    (sent.as_nanos() as u64).to_be_bytes()
}
