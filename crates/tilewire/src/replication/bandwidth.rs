//! Finds out from a client's acks whether its link is too narrow, and what it does carry.
//!
//! A link that is given too much either queues, so that the round trip keeps rising, or drops far
//! more than it usually does. Steady loss, jitter, a longer route and an outage are none of that.
//!
//! A full link shows its width in what the client receives. The estimate starts a little below
//! that, and grows until the round trip rises again. It grows slowly at first, so that this queue
//! stays short, and fast only once it is well past the old width.

use std::mem;
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(250);
/// Acks that pause for this much longer than before say nothing of the link's width.
const OUTAGE: Duration = Duration::from_millis(500);
/// An ack that is this late has met something on its way.
const OVERDUE: Duration = Duration::from_millis(100);

/// The least change of the round trip that counts. Jitter adds to it.
const MIN_STEP: Duration = Duration::from_millis(35);
/// So many rises show a queue. A longer route makes one in each direction.
const RISES: u32 = 3;
/// A round trip that stays as it is for so many periods has no queue in it.
const PERIODS_OF_A_ROUTE: u32 = 6;
/// Rises that are so many periods apart have nothing to do with each other.
const PERIODS_BETWEEN_RISES: u32 = 32;

/// The share of bytes lost beyond the usual, in so many periods running, that shows a full queue.
const EXCESS_LOSS: f64 = 0.3;
const LOSSY_PERIODS: u32 = 4;

/// The share of a link's width at which the estimate starts.
const FIRST_SHARE: f64 = 0.85;
/// The estimate's growth in a period starts at the least, and is multiplied in each.
const MIN_GROWTH: f64 = 0.02;
const MAX_GROWTH: f64 = 0.25;
const GROWTH_FACTOR: f64 = 1.2;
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

impl Sample {
    /// The bytes a second that were sent since `earlier`, and those that were received.
    fn rates_since(self, earlier: Self) -> [f64; 2] {
        let seconds = (self.now - earlier.now).as_secs_f64();
        [(self.sent, earlier.sent), (self.received, earlier.received)]
            .map(|(bytes, before)| bytes.saturating_sub(before) as f64 / seconds)
    }
}

#[derive(Default)]
pub(super) struct Bandwidth {
    /// In bytes a second, while the link is what limits the client.
    estimate: Option<f64>,
    /// The share by which the estimate last grew.
    growth: f64,
    /// The samples with which the last period and this one began, and the latest.
    samples: Option<[Sample; 3]>,
    /// The time between the latest two samples.
    pause: Duration,
    round_trip: RoundTrip,
    usual_loss: f64,
    lossy_periods: u32,
}

impl Bandwidth {
    pub(super) fn bytes_per_second(&self) -> Option<u32> {
        // What is held back would empty the queue in a second.
        let share = (1.0 - self.round_trip.queue.as_secs_f64()).clamp(0.1, 1.0);
        (self.estimate).map(|rate| (rate * share).clamp(MIN_BYTES_PER_SECOND, f64::MAX) as u32)
    }

    /// Whether an ack would have come after this long, had nothing been in the way.
    pub(super) fn is_overdue(&self, waited: Duration) -> bool {
        self.samples.is_some() && waited > self.round_trip.bare + OVERDUE
    }

    pub(super) fn observe(&mut self, sample: Sample) {
        let Some([earlier, first, last]) = self.samples.replace([sample; 3]) else {
            self.round_trip = RoundTrip::new(sample.round_trip);
            return;
        };
        let pause = sample.now - last.now;
        if pause > mem::replace(&mut self.pause, pause) + OUTAGE {
            return;
        }
        self.round_trip.observe(last.round_trip, sample.round_trip);
        if sample.now - first.now < PERIOD {
            self.samples = Some([earlier, first, sample]);
            return;
        }
        self.samples = Some([first, sample, sample]);
        let [sent, received] = sample.rates_since(first);
        let is_dropping = self.keeps_dropping(sent, received);
        let trend = self.round_trip.end_period();
        // On a link that is known to be narrow, one rise is enough.
        let is_queueing =
            trend == Trend::Rising && (self.estimate.is_some() || self.round_trip.rises >= RISES);
        if is_queueing || is_dropping {
            // One period has too few acks to measure by.
            let [_, width] = sample.rates_since(earlier);
            self.estimate = Some((width * FIRST_SHARE).clamp(MIN_BYTES_PER_SECOND, f64::MAX));
            self.growth = 0.0;
        } else if trend != Trend::Falling && self.round_trip.queue.is_zero() {
            self.growth = (self.growth * GROWTH_FACTOR).clamp(MIN_GROWTH, MAX_GROWTH);
            let grown = self.estimate.map(|rate| rate * (1.0 + self.growth));
            self.estimate = grown.filter(|&rate| rate < 4.0 * (sent + MIN_BYTES_PER_SECOND));
        }
    }

    fn keeps_dropping(&mut self, sent: f64, received: f64) -> bool {
        let loss = (1.0 - received / (sent + 1.0)).clamp(0.0, 1.0);
        let is_lossy = loss > self.usual_loss + EXCESS_LOSS;
        self.lossy_periods = if is_lossy { self.lossy_periods + 1 } else { 0 };
        self.usual_loss += (loss - self.usual_loss) / 16.0;
        self.lossy_periods >= LOSSY_PERIODS
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Rising,
    Steady,
    Falling,
}

/// Tells a queue from the route and from jitter, by the least round trip of each period.
#[derive(Default)]
struct RoundTrip {
    /// That of an empty link.
    bare: Duration,
    /// What the last period had on top of that, beyond doubt.
    queue: Duration,
    /// The mean fall from one sample to the next. Rises are left out, since a queue makes those too.
    jitter: Duration,
    least_of_period: Option<Duration>,
    /// Where it last rose or fell to.
    level: Duration,
    /// How often it has risen since it last fell.
    rises: u32,
    steady_periods: u32,
}

impl RoundTrip {
    fn new(first: Duration) -> Self {
        Self {
            bare: first,
            level: first,
            ..Self::default()
        }
    }

    /// The least change that is not chance.
    fn step(&self) -> Duration {
        MIN_STEP + 4 * self.jitter
    }

    fn observe(&mut self, last: Duration, new: Duration) {
        // A long queue that empties is no jitter.
        let fall = last.saturating_sub(new).min(self.step());
        self.jitter = (31 * self.jitter + fall) / 32;
        self.bare = self.bare.min(new);
        self.least_of_period = Some(self.least_of_period.map_or(new, |least| least.min(new)));
    }

    fn end_period(&mut self) -> Trend {
        let (least, step) = (
            self.least_of_period.take().unwrap_or(self.level),
            self.step(),
        );
        let trend = match least.abs_diff(self.level) > step {
            true if least > self.level => Trend::Rising,
            true => Trend::Falling,
            false => Trend::Steady,
        };
        self.rises += u32::from(trend == Trend::Rising);
        if least + MIN_STEP < self.level || self.steady_periods == PERIODS_BETWEEN_RISES {
            self.rises = u32::from(trend == Trend::Rising);
        }
        self.steady_periods = self.steady_periods.saturating_add(1);
        if trend != Trend::Steady {
            (self.level, self.steady_periods) = (least, 0);
        }

        self.queue = least.saturating_sub(self.bare + step);
        if self.queue.is_zero() {
            self.level = self.level.min(least);
        } else if self.steady_periods >= PERIODS_OF_A_ROUTE {
            self.bare = least;
        }
        trend
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Sends 20 parts a second for a minute over a wide link. `fate` gives the round trip of the
    /// part that is sent at a time, or `None` if it is lost. Both are in milliseconds.
    #[track_caller]
    fn assert_never_limited(mut fate: impl FnMut(u64) -> Option<u64>) -> Bandwidth {
        let arrivals = (1..=1200).filter_map(|part| Some((50 * part + fate(50 * part)?, part)));
        let mut arrivals: Vec<_> = arrivals.collect();
        arrivals.sort_unstable();
        let (mut bandwidth, mut newest) = (Bandwidth::default(), 0);
        for (count, (now, part)) in (1..).zip(arrivals) {
            if part > newest {
                newest = part;
                bandwidth.observe(Sample {
                    now: Duration::from_millis(now),
                    round_trip: Duration::from_millis(now - 50 * part),
                    sent: 800 * part,
                    received: 800 * count,
                });
            }
            assert_eq!(bandwidth.bytes_per_second(), None, "at {now} ms");
        }
        bandwidth
    }

    #[test]
    fn steady_loss_and_jitter_are_no_narrow_link() {
        for mut rng in (0..20).map(Rng::with_seed) {
            assert_never_limited(|_| (rng.f64() > 0.2).then_some(100));
            assert_never_limited(|_| Some(100 + rng.u64(..150) + rng.u64(..150)));
        }
    }

    #[test]
    fn a_longer_route_is_no_narrow_link_and_becomes_the_bare_round_trip() {
        let routes = [100, 200, 500, 100, 600, 600];
        let bandwidth = assert_never_limited(|at| Some(routes[at as usize / 12_000]));
        let is_overdue = |millis| bandwidth.is_overdue(Duration::from_millis(millis));
        assert!(!is_overdue(650) && is_overdue(750));
    }

    #[test]
    fn an_outage_is_no_narrow_link() {
        for length in [200, 400, 700, 1000, 3000] {
            let left = |at: u64| {
                (at % 5000 + length)
                    .checked_sub(5000)
                    .map(|gone| length - gone)
            };
            // Datagrams are lost in it, and a stream waits for its end.
            assert_never_limited(|at| left(at).is_none().then_some(100));
            assert_never_limited(|at| Some(100 + left(at).unwrap_or(0)));
        }
    }
}
