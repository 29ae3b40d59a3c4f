//! How much may be in flight.
//!
//! The usual controllers take every lost packet for congestion, so a little random loss leaves a
//! game's updates queueing for seconds. This one watches the round trip instead: what it has grown
//! by, over the least that was seen lately, is time spent in a queue. It heeds loss only when that
//! is heavier than a radio explains, as behind a bottleneck with hardly any buffer.
//!
//! There are two windows. The stream keeps within the smaller, which shrinks at the first sign of
//! a queue. So the larger, which holds back datagrams too, shrinks only if they alone are too much.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::RttEstimator;
use quinn_proto::congestion::{Controller, ControllerFactory};

use super::sizes::{CLIENT_WINDOW, PACKET_BYTES};

/// Two full packets can be in flight, since quinn keeps room for one more.
const MIN_WINDOW: f64 = 2.5 * PACKET_BYTES as f64;
const MAX_WINDOW: f64 = 2.0 * CLIENT_WINDOW as f64;
/// The least round trip is forgotten after one to two of these, since routes change.
const BASE_PERIOD: Duration = Duration::from_secs(5);
/// Below this, a round trip says more about the two processes than about the path.
const MIN_ROUND_TRIP: Duration = Duration::from_millis(10);
/// The least of so many round trips is taken, which leaves out jitter and delayed acks.
const SAMPLE_PACKETS: u32 = 4;
/// Loss is judged over so many packets.
const LOSS_PACKETS: f64 = 64.0;

/// How one of the two windows behaves.
#[derive(Debug)]
struct Policy {
    initial_bytes: f64,
    /// The most time in a queue that it bears, and for how many samples in a row it bears more.
    max_queue: Duration,
    patience: u32,
    /// The largest share of lost bytes that it bears.
    max_loss: f64,
    /// How much it grows in a round trip: far from the last cut, and near it.
    fast_growth: f64,
    growth: f64,
    /// It grows to at most so many times what is in flight.
    headroom: f64,
}

const STREAM: Policy = Policy {
    initial_bytes: 12_000.0,
    max_queue: Duration::from_millis(15),
    patience: 0,
    max_loss: 0.18,
    fast_growth: 0.3,
    growth: 0.1,
    headroom: 2.0,
};

const TOTAL: Policy = Policy {
    initial_bytes: 24_000.0,
    max_queue: Duration::from_millis(45),
    patience: 1,
    max_loss: 0.25,
    fast_growth: 0.6,
    growth: 0.1,
    headroom: 3.0,
};

#[derive(Clone, Debug)]
pub(super) struct Congestion {
    stream: Window,
    total: Window,
    base: BaseRoundTrip,
    sample: Option<Sample>,
    /// Acknowledged by the frame that is being handled.
    just_acked: u64,
    losses: Losses,
}

#[derive(Clone, Debug)]
struct Window {
    policy: &'static Policy,
    bytes: f64,
    /// Packets that were sent before this cannot show what the last cut achieved.
    cut_at: Option<Instant>,
    queued_samples: u32,
    is_lossy: bool,
}

/// The acknowledgements of about a quarter of a round trip.
#[derive(Clone, Copy, Debug)]
struct Sample {
    start: Instant,
    first_sent: Instant,
    packets: u32,
    round_trip: Duration,
    in_flight: u64,
}

#[derive(Clone, Debug, Default)]
struct BaseRoundTrip {
    /// When this period began, its least round trip, and that of the period before.
    periods: Option<(Instant, Duration, Duration)>,
}

#[derive(Clone, Debug, Default)]
struct Losses {
    acked_packets: u32,
    acked_bytes: u64,
    lost_bytes: u64,
}

impl Default for Congestion {
    fn default() -> Self {
        Self {
            stream: Window::new(&STREAM),
            total: Window::new(&TOTAL),
            base: BaseRoundTrip::default(),
            sample: None,
            just_acked: 0,
            losses: Losses::default(),
        }
    }
}

impl Congestion {
    /// What may be in flight, of both kinds, for the stream to add to it.
    pub(super) fn stream_window(&self) -> f64 {
        smaller(self.stream.bytes, self.total.bytes * 2.0 / 3.0)
    }
}

impl Window {
    fn new(policy: &'static Policy) -> Self {
        Self {
            policy,
            bytes: policy.initial_bytes,
            cut_at: None,
            queued_samples: 0,
            is_lossy: false,
        }
    }

    fn take_sample(&mut self, sample: Sample, base: Duration, now: Instant) {
        if self.cut_at.is_some_and(|cut| sample.first_sent < cut) {
            return;
        }
        let (policy, in_flight) = (self.policy, sample.in_flight as f64);
        let queue = sample.round_trip.saturating_sub(base);
        let base = base.max(MIN_ROUND_TRIP);
        if queue > policy.max_queue {
            self.queued_samples += 1;
            // With little in flight, a short delay is the peer's, which holds its acks back.
            let is_own = in_flight > self.bytes / 2.0 || queue > TOTAL.max_queue;
            // A long sample, as on a very narrow link, is no passing hiccup.
            let has_lasted = self.queued_samples > policy.patience
                || now - sample.start > base / 2 + policy.max_queue;
            if has_lasted && is_own {
                // To a little less than the path holds, so that the queue drains and the base shows.
                self.cut(in_flight * 0.9 * base.div_duration_f64(base + queue), now);
            }
            return;
        }
        self.queued_samples = 0;
        let round_trips = smaller((now - sample.start).div_duration_f64(base), 1.0);
        let useful = policy.headroom * (in_flight + 2.0 * PACKET_BYTES as f64);
        if self.bytes < useful && !self.is_lossy {
            let is_far_from_limit =
                queue < policy.max_queue / 3 && self.cut_at.is_none_or(|cut| now - cut > 12 * base);
            let growth = if is_far_from_limit {
                policy.fast_growth
            } else {
                policy.growth
            };
            self.bytes = smaller(self.bytes * (1.0 + growth * round_trips), MAX_WINDOW);
        } else if self.bytes > useful + policy.initial_bytes {
            // What is not used is not known to be there any more.
            self.bytes *= 1.0 - 0.1 * round_trips;
        }
    }

    fn take_loss(&mut self, share: f64, in_flight: u64, now: Instant) {
        self.is_lossy = share > self.policy.max_loss;
        if self.is_lossy {
            let used = 1.5 * in_flight as f64;
            self.cut(smaller(used, self.bytes) * 0.7, now);
        }
    }

    fn cut(&mut self, bytes: f64, now: Instant) {
        self.bytes = bytes.clamp(MIN_WINDOW, self.bytes);
        (self.cut_at, self.queued_samples) = (Some(now), 0);
    }
}

fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

impl BaseRoundTrip {
    fn update(&mut self, round_trip: Duration, now: Instant) -> Duration {
        let (start, least, before) = self.periods.get_or_insert((now, round_trip, round_trip));
        if now - *start > BASE_PERIOD {
            (*start, *before, *least) = (now, *least, round_trip);
        }
        *least = round_trip.min(*least);
        *least.min(before)
    }
}

impl Losses {
    /// The share of bytes that were lost, each time that enough packets have been seen.
    fn take_share(&mut self) -> Option<f64> {
        let share = self.lost_bytes as f64 / (self.lost_bytes + self.acked_bytes).max(1) as f64;
        let is_enough =
            self.acked_packets > 0 && f64::from(self.acked_packets) >= LOSS_PACKETS * (1.0 - share);
        is_enough.then(|| {
            *self = Self::default();
            share
        })
    }
}

impl Controller for Congestion {
    fn on_ack(&mut self, now: Instant, sent: Instant, bytes: u64, _: bool, _: &RttEstimator) {
        let sample = self.sample.get_or_insert(Sample {
            start: now,
            first_sent: sent,
            packets: 0,
            round_trip: Duration::MAX,
            in_flight: 0,
        });
        sample.packets += 1;
        sample.round_trip = sample.round_trip.min(now.saturating_duration_since(sent));
        self.just_acked += bytes;
        self.losses.acked_packets += 1;
        self.losses.acked_bytes += bytes;
    }

    fn on_end_acks(&mut self, now: Instant, in_flight: u64, _: bool, _: Option<u64>) {
        let in_flight = in_flight + std::mem::take(&mut self.just_acked);
        let Some(sample) = &mut self.sample else {
            return;
        };
        sample.in_flight = sample.in_flight.max(in_flight);
        if let Some(share) = self.losses.take_share() {
            self.stream.take_loss(share, sample.in_flight, now);
            self.total.take_loss(share, sample.in_flight, now);
        }
        let base = self.base.update(sample.round_trip, now);
        if sample.packets >= SAMPLE_PACKETS && now - sample.start >= base.max(MIN_ROUND_TRIP) / 4 {
            self.stream.take_sample(*sample, base, now);
            self.total.take_sample(*sample, base, now);
            self.sample = None;
        }
    }

    fn on_congestion_event(
        &mut self,
        now: Instant,
        _: Instant,
        is_persistent: bool,
        lost_bytes: u64,
    ) {
        self.losses.lost_bytes += lost_bytes;
        if is_persistent {
            // Nothing got through for a while, so the path may be another: start afresh.
            self.losses = Losses::default();
            self.stream.cut(STREAM.initial_bytes, now);
            self.total.cut(TOTAL.initial_bytes, now);
        }
    }

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        self.total.bytes as u64
    }

    fn initial_window(&self) -> u64 {
        TOTAL.initial_bytes as u64
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for Congestion {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        self.clone_box()
    }
}
