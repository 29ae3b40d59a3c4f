use std::time::Duration;

use crate::stats::Stats;

/// The round trip is the median of so many pings. A mean would count the time that a lost ping took
/// to be sent again.
const SAMPLES: usize = 8;

/// Decides when to ping, and turns the answers into a round trip and its jitter.
#[derive(Debug)]
pub(crate) struct Pinger {
    interval: Duration,
    next_ping: Duration,
    /// One ping is timed at once. Those sent meanwhile only keep the link alive.
    timed: Option<TimedPing>,
    /// The latest first. Those that are still to come sort last.
    samples: [Duration; SAMPLES],
    sample_count: usize,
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
            samples: [Duration::MAX; SAMPLES],
            sample_count: 0,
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
        let usual = self.round_trip.unwrap_or(sample);
        self.jitter = self.jitter - self.jitter / 4 + usual.abs_diff(sample) / 4;
        self.samples.rotate_right(1);
        self.samples[0] = sample;
        self.sample_count = SAMPLES.min(self.sample_count + 1);
        let mut sorted = self.samples;
        sorted.sort_unstable();
        self.round_trip = Some(sorted[(self.sample_count - 1) / 2]);
    }
}

fn token(sent: Duration) -> [u8; 8] {
    (sent.as_nanos() as u64).to_be_bytes()
}
