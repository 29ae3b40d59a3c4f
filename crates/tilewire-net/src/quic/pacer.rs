use std::time::{Duration, Instant};

use super::sizes::PACKET_BYTES;

/// The datagrams' rate is the higher of the last two periods of this length.
const RATE_PERIOD: Duration = Duration::from_millis(200);
/// The stream goes in bursts of two packets, or of this much time, as timers are no finer.
const BURST: Duration = Duration::from_millis(2);

/// Gives the stream what the datagrams leave of its window, spread evenly over time.
///
/// quinn sends datagrams first, but only when its own window and pacer let any packet go. A stream
/// that used them up would make the datagrams wait.
#[derive(Debug)]
pub(super) struct StreamPacer {
    period_start: Instant,
    /// The bytes of datagrams in this period, and in the one before.
    datagram_bytes: [usize; 2],
    /// When what was written will have left, at the stream's rate.
    busy_until: Instant,
}

/// What the stream may use at present.
#[derive(Clone, Copy, Debug)]
pub(super) struct StreamShare {
    pub(super) window_bytes: u64,
    bytes_per_second: u64,
}

impl StreamPacer {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            period_start: now,
            datagram_bytes: [0; 2],
            busy_until: now,
        }
    }

    pub(super) fn count_datagram(&mut self, bytes: usize, now: Instant) {
        self.advance(now);
        self.datagram_bytes[0] += bytes;
    }

    pub(super) fn share(
        &mut self,
        window_bytes: u64,
        round_trip: Duration,
        now: Instant,
    ) -> StreamShare {
        self.advance(now);
        let round_trip = round_trip.max(Duration::from_micros(500));
        let datagram_bytes = self.datagram_bytes[0].max(self.datagram_bytes[1]);
        let taken = (datagram_bytes as f64 * round_trip.div_duration_f64(RATE_PERIOD)) as u64;
        // The stream carries pings and reasons too, so it never starves.
        let window_bytes = window_bytes
            .saturating_sub(taken)
            .max(window_bytes / 4)
            .max(PACKET_BYTES);
        StreamShare {
            window_bytes,
            bytes_per_second: ((window_bytes as f64 / round_trip.as_secs_f64()) as u64).max(1),
        }
    }

    /// How many bytes may be written now, or else when to ask again.
    pub(super) fn room(&self, share: StreamShare, now: Instant) -> Result<usize, Instant> {
        if self.busy_until > now + BURST / 2 {
            return Err(self.busy_until - BURST / 2);
        }
        Ok(
            (share.bytes_per_second as f64 * BURST.as_secs_f64()) as usize
                + 2 * PACKET_BYTES as usize
                - 100,
        )
    }

    pub(super) fn count_written(&mut self, bytes: usize, share: StreamShare, now: Instant) {
        let time = Duration::from_secs_f64(bytes as f64 / share.bytes_per_second as f64);
        self.busy_until = self.busy_until.max(now) + time;
    }

    fn advance(&mut self, now: Instant) {
        let elapsed = now.saturating_duration_since(self.period_start);
        if elapsed >= RATE_PERIOD {
            let last = if elapsed < 2 * RATE_PERIOD {
                self.datagram_bytes[0]
            } else {
                0
            };
            (self.period_start, self.datagram_bytes) = (now, [0, last]);
        }
    }
}
