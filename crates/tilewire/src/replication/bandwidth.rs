//! Finds out from a client's acks whether its link is too narrow, and what it does carry.
//!
//! A link that is given too much either queues, so that the round trip keeps rising, or drops far
//! more than it usually does. Steady loss, a longer route and an outage are none of that.

use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(500);
/// A period in which acks paused for this long says nothing of the link's width.
const OUTAGE: Duration = Duration::from_millis(750);
/// The rise of the round trip, over two periods or more, that shows a queue.
const QUEUE_DELAY: Duration = Duration::from_millis(100);
/// The share of bytes lost beyond the usual, in two periods running, that shows a full queue.
const EXCESS_LOSS: f64 = 0.3;
const MIN_BYTES_PER_SECOND: f64 = 1000.0;

/// What is known when a part is acked.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) now: Duration,
    pub(super) round_trip: Duration,
    /// The bytes sent up to that part, and those that the client has received.
    pub(super) sent: u64,
    pub(super) received: u64,
}

#[derive(Default)]
pub(super) struct Bandwidth {
    /// In bytes a second, while the link is what limits the client.
    estimate: Option<f64>,
    /// The first sample of this period, with the least round trip since.
    period: Option<Sample>,
    last_sample_at: Duration,
    /// That of an empty link. It creeps up, in case the route has changed.
    least_round_trip: Option<Duration>,
    /// The least round trips of the last two periods, the later one first.
    round_trips: [Option<Duration>; 2],
    /// The round trip from which it has risen in every period.
    trough: Duration,
    usual_loss: f64,
    was_dropping: bool,
    /// The share by which the estimate last grew.
    growth: f64,
}

impl Bandwidth {
    pub(super) fn bytes_per_second(&self) -> Option<u32> {
        self.estimate.map(|rate| rate as u32)
    }

    /// Whether an ack would have come after this long, had nothing been in the way.
    pub(super) fn is_overdue(&self, waited: Duration) -> bool {
        (self.least_round_trip).is_some_and(|least| waited > least + QUEUE_DELAY)
    }

    pub(super) fn observe(&mut self, sample: Sample) {
        let pause = sample.now - std::mem::replace(&mut self.last_sample_at, sample.now);
        let crept = self
            .least_round_trip
            .map_or(Duration::MAX, |least| least + pause / 10);
        self.least_round_trip = Some(crept.min(sample.round_trip));
        let Some(first) = self.period.as_mut().filter(|_| pause < OUTAGE) else {
            self.period = Some(sample);
            return;
        };
        first.round_trip = first.round_trip.min(sample.round_trip);
        let (first, length) = (*first, sample.now - first.now);
        if length >= PERIOD {
            let rate = |from: u64, to: u64| to.saturating_sub(from) as f64 / length.as_secs_f64();
            let (sent, received) = (
                rate(first.sent, sample.sent),
                rate(first.received, sample.received),
            );
            self.end_period(first.round_trip, sent, received);
            self.period = Some(sample);
        }
    }

    fn end_period(&mut self, round_trip: Duration, sent: f64, received: f64) {
        let [last, before] = self.round_trips.map(|it| it.unwrap_or(round_trip));
        self.round_trips = [Some(round_trip), self.round_trips[0]];
        if round_trip <= last {
            self.trough = round_trip;
        }
        let queue = round_trip.saturating_sub(self.trough);
        let is_queueing = before < last && queue > QUEUE_DELAY;
        let is_draining = round_trip + QUEUE_DELAY / 4 < last;

        let loss = (1.0 - received / (sent + 1.0)).clamp(0.0, 1.0);
        let is_dropping = loss > self.usual_loss + EXCESS_LOSS;
        let keeps_dropping = std::mem::replace(&mut self.was_dropping, is_dropping) && is_dropping;
        self.usual_loss += (loss - self.usual_loss) / 8.0;

        if is_queueing || keeps_dropping {
            // The longer the queue, the more of the link is left for emptying it.
            let share = (1.0 - queue.as_secs_f64() / 2.0).clamp(0.4, 0.8);
            self.estimate = Some((received * share).clamp(MIN_BYTES_PER_SECOND, f64::MAX));
            self.growth = 0.0;
        } else if !is_draining && !is_dropping {
            self.growth = (self.growth * 1.5).clamp(0.04, 1.0);
            let grown = self.estimate.map(|rate| rate * (1.0 + self.growth));
            self.estimate = grown.filter(|&rate| rate < 4.0 * (sent + MIN_BYTES_PER_SECOND));
        }
    }
}
