//! A token bucket for all that one client is sent.

use std::time::Duration;

/// How much is saved up for a busy moment.
const MAX_SAVED_SECONDS: f64 = 0.25;
/// With less than this, an update would be mostly header, and waits for the next round.
const MIN_UPDATE_BYTES: f64 = 120.0;

#[derive(Default)]
pub(super) struct Budget {
    /// In bytes, as are the others.
    credit: f64,
    /// Chunks are paid for afterwards, from half of what is earned, so that updates go on.
    chunk_debt: f64,
    last_round: Duration,
    is_limited: bool,
}

impl Budget {
    /// Begins a round. With no rate there is no limit.
    pub(super) fn earn(&mut self, now: Duration, bytes_per_second: Option<u32>) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_round, now));
        let was_limited = std::mem::replace(&mut self.is_limited, bytes_per_second.is_some());
        let rate = f64::from(bytes_per_second.unwrap_or(0));
        let most = MIN_UPDATE_BYTES + rate * elapsed.as_secs_f64().clamp(MAX_SAVED_SECONDS, 1.0);
        if !was_limited {
            (self.credit, self.chunk_debt) = (most, 0.0);
            return;
        }
        let earned = rate * elapsed.as_secs_f64();
        let repaid = self.chunk_debt.clamp(0.0, earned / 2.0);
        self.chunk_debt -= repaid;
        self.credit = (self.credit + earned - repaid).clamp(f64::MIN, most);
    }

    /// The bytes that an update may take now, or `None` if it has to wait.
    pub(super) fn for_update(&self) -> Option<usize> {
        match self.is_limited {
            true => (self.credit >= MIN_UPDATE_BYTES).then_some(self.credit as usize),
            false => Some(usize::MAX),
        }
    }

    /// Chunks may be sent until they have taken this much.
    pub(super) fn for_chunks(&self) -> usize {
        match self.is_limited {
            true => (self.credit / 2.0 - self.chunk_debt) as usize,
            false => usize::MAX,
        }
    }

    pub(super) fn spend(&mut self, update_bytes: usize, chunk_bytes: usize) {
        self.credit -= update_bytes as f64;
        self.chunk_debt += chunk_bytes as f64;
    }
}
