use std::time::Duration;

use fastrand::Rng;

use super::conditions::Conditions;
use crate::stats::Loss;

/// What a sender waits beyond a round trip before it takes a packet for lost.
const LOSS_DETECTION: Duration = Duration::from_millis(25);
/// A reliable packet gets through at last, even where all are lost. The waits double each time.
const MAX_RESENDS: u32 = 10;

/// Draws the losses and delays of the packets in one direction, from a seed.
#[derive(Debug)]
pub(super) struct LossModel {
    rng: Rng,
    burst_until: Duration,
    pub(super) loss: Loss,
}

impl LossModel {
    pub(super) fn new(rng: Rng) -> Self {
        Self {
            rng,
            burst_until: Duration::ZERO,
            loss: Loss::default(),
        }
    }

    /// How long a segment of the stream takes, with every time that it must be sent again.
    pub(super) fn segment_delay(&mut self, now: Duration, conditions: &Conditions) -> Duration {
        let mut delay = self.delay(conditions);
        if conditions.stall_one_in > 0 && self.rng.u32(..conditions.stall_one_in) == 0 {
            delay = delay.saturating_add(conditions.stall);
        }
        if !self.is_lost(now, conditions) {
            return delay;
        }
        let timeout = conditions
            .latency
            .saturating_mul(2)
            .saturating_add(LOSS_DETECTION);
        let mut waited = Duration::ZERO;
        for resend in 0..MAX_RESENDS {
            waited = waited.saturating_add(timeout.saturating_mul(1 << resend));
            let is_in_burst = now.saturating_add(waited) < self.burst_until;
            if !is_in_burst && !conditions.loss.happens(&mut self.rng) {
                break;
            }
        }
        delay.saturating_add(waited)
    }

    /// How long each copy of a datagram takes. There may be none, one or two.
    pub(super) fn datagram_delays(
        &mut self,
        now: Duration,
        conditions: &Conditions,
    ) -> [Option<Duration>; 2] {
        if self.is_lost(now, conditions) {
            return [None; 2];
        }
        [true, conditions.duplicates.happens(&mut self.rng)].map(|exists| {
            exists.then(|| {
                let is_late = conditions.reordering.happens(&mut self.rng);
                let lateness = conditions.reordering_delay * u32::from(is_late);
                self.delay(conditions).saturating_add(lateness)
            })
        })
    }

    fn delay(&mut self, conditions: &Conditions) -> Duration {
        let max_jitter = conditions.jitter.as_nanos().try_into().unwrap_or(u64::MAX);
        let jitter = Duration::from_nanos(self.rng.u64(..=max_jitter));
        conditions.latency.saturating_add(jitter)
    }

    fn is_lost(&mut self, now: Duration, conditions: &Conditions) -> bool {
        if now >= self.burst_until && conditions.bursts.happens(&mut self.rng) {
            self.burst_until = now.saturating_add(conditions.burst);
        }
        let is_lost = now < self.burst_until || conditions.loss.happens(&mut self.rng);
        self.loss.record(is_lost);
        is_lost
    }
}
