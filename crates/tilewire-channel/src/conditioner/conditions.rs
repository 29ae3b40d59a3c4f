use std::time::Duration;

use fastrand::Rng;

/// How bad a link is, in each direction. The default is a perfect link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    pub(super) latency: Duration,
    pub(super) jitter: Duration,
    pub(super) bytes_per_second: Option<u32>,
    pub(super) stall_one_in: u32,
    pub(super) stall: Duration,
    pub(super) loss: Probability,
    pub(super) bursts: Probability,
    pub(super) burst: Duration,
    pub(super) duplicates: Probability,
    pub(super) reordering: Probability,
    pub(super) reordering_delay: Duration,
    pub(super) seed: u64,
}

/// A probability in millionths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Probability(u32);

impl Probability {
    const CERTAIN: u32 = 1_000_000;

    fn new(fraction: f64) -> Self {
        Self((fraction.clamp(0.0, 1.0) * f64::from(Self::CERTAIN)).round() as u32)
    }

    /// What cannot happen draws no number, and so leaves the other draws as they are.
    pub(super) fn happens(self, rng: &mut Rng) -> bool {
        self.0 > 0 && rng.u32(..Self::CERTAIN) < self.0
    }
}

impl Conditions {
    /// A perfect link, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The delay in each direction. The round trip grows by twice this.
    #[must_use]
    pub fn latency(self, latency: Duration) -> Self {
        Self { latency, ..self }
    }

    /// A further delay, evenly spread from zero to this. Reliable messages keep their order.
    #[must_use]
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// The bandwidth in each direction, frame headers included; at least 1.
    #[must_use]
    pub fn bytes_per_second(mut self, bytes: u32) -> Self {
        self.bytes_per_second = Some(bytes.max(1));
        self
    }

    /// Loses one segment in `one_in` (never, if 0), which holds up all behind it for `stall`, as a
    /// TCP retransmission does. A segment is up to 1,400 bytes that leave at the same instant.
    #[must_use]
    pub fn stalls(mut self, one_in: u32, stall: Duration) -> Self {
        self.stall_one_in = one_in;
        self.stall = stall;
        self
    }

    /// Loses each packet with this probability, from 0.0 to 1.0. An unreliable message is then
    /// gone. A reliable one is sent again, which holds up those behind it for over a round trip.
    #[must_use]
    pub fn loss(mut self, fraction: f64) -> Self {
        self.loss = Probability::new(fraction);
        self
    }

    /// With this probability a packet starts a burst, in which all are lost for `duration`.
    #[must_use]
    pub fn bursts(mut self, fraction: f64, duration: Duration) -> Self {
        self.bursts = Probability::new(fraction);
        self.burst = duration;
        self
    }

    /// Delivers an unreliable message twice, with this probability.
    #[must_use]
    pub fn duplicates(mut self, fraction: f64) -> Self {
        self.duplicates = Probability::new(fraction);
        self
    }

    /// With this probability an unreliable message is late by `delay`, so that others overtake it.
    #[must_use]
    pub fn reordering(mut self, fraction: f64, delay: Duration) -> Self {
        self.reordering = Probability::new(fraction);
        self.reordering_delay = delay;
        self
    }

    /// The same seed, traffic and polls give the same delays and losses.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
