use std::mem;
use std::time::Duration;

use super::violation::Violation;
use crate::limits::{Limits, PacketRate};

/// The two deadlines by which the peer must be heard: at all, and about a message that it began.
#[derive(Debug, Default)]
pub(super) struct Watchdog {
    silence_deadline: Option<Duration>,
    /// Set from a sign of life until the next poll gives it a time.
    has_seen_life: bool,
    begun: Option<PartialMessage>,
}

#[derive(Debug)]
struct PartialMessage {
    deadline: Duration,
    bytes: usize,
}

impl Watchdog {
    pub(super) fn saw_life(&mut self) {
        self.has_seen_life = true;
    }

    pub(super) fn finished_message(&mut self) {
        self.begun = None;
    }

    /// Moves the deadlines, given how many bytes of an unfinished message have arrived.
    pub(super) fn poll(&mut self, now: Duration, begun_bytes: usize, limits: &Limits) {
        if mem::take(&mut self.has_seen_life) || self.silence_deadline.is_none() {
            self.silence_deadline = Some(now.saturating_add(limits.timeout));
        }
        if begun_bytes == 0 {
            return;
        }
        let latest = now.saturating_add(limits.frame_timeout);
        let begun = self.begun.get_or_insert(PartialMessage {
            deadline: latest,
            bytes: 0,
        });
        let progress = begun_bytes.saturating_sub(begun.bytes);
        let earned = Duration::from_secs(progress as u64) / limits.min_bytes_per_second;
        begun.deadline = begun.deadline.saturating_add(earned).min(latest);
        begun.bytes += progress;
    }

    pub(super) fn deadline(&self) -> Duration {
        let frame = self.begun.as_ref().map_or(Duration::MAX, |b| b.deadline);
        frame.min(self.silence_deadline.unwrap_or(Duration::MAX))
    }
}

/// A token bucket for the peer's frames.
#[derive(Debug)]
pub(super) struct RateLimiter {
    rate: PacketRate,
    /// In billionths of a frame, so that a nanosecond earns a whole number.
    spent: u64,
}

impl RateLimiter {
    const FRAME: u64 = 1_000_000_000;

    pub(super) fn new(rate: PacketRate) -> Self {
        Self { rate, spent: 0 }
    }

    pub(super) fn refill(&mut self, elapsed: Duration) {
        let earned = elapsed.as_nanos() * u128::from(self.rate.per_second);
        self.spent = self
            .spent
            .saturating_sub(earned.try_into().unwrap_or(u64::MAX));
    }

    pub(super) fn admit_frame(&mut self) -> Result<(), Violation> {
        self.spent += Self::FRAME;
        if self.spent > u64::from(self.rate.burst) * Self::FRAME {
            return Err(Violation::Flood(self.rate.per_second));
        }
        Ok(())
    }
}
