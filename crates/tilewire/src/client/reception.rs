//! Which parts of updates a client applies, and how long it goes without one.

use std::time::Duration;

use tilewire_codec::DecodeError;

use crate::protocol::limits::MAX_PARTS;
use crate::protocol::{Ack, Update};

#[derive(Default)]
pub(super) struct Reception {
    pub(super) ack: Ack,
    /// The number of the newest update's first part, and of its last once that has come.
    first: u64,
    last: Option<u64>,
    pub(super) since_update: Duration,
    playing_time: Duration,
    stale_time: Duration,
}

/// What a part adds.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) begins_update: bool,
    pub(super) completes_update: bool,
}

impl Reception {
    /// Acks a part, unless it is a repeat, is older than one that was applied, or has overtaken an
    /// update that it needs.
    pub(super) fn accept(&mut self, update: &Update<'_>) -> Result<Option<Progress>, DecodeError> {
        let first = update.number.checked_sub(update.part.into());
        let first = first.filter(|_| usize::from(update.part) < MAX_PARTS);
        let first = first.ok_or_else(|| DecodeError::invalid("an update has too many parts"))?;
        let is_early = update.after.is_some_and(|after| after > self.ack.newest);
        if first < self.first || self.ack.has(update.number) || is_early {
            return Ok(None);
        }
        let begins_update = first > self.first;
        if begins_update {
            (self.first, self.last, self.since_update) = (first, None, Duration::ZERO);
        }
        if !update.has_more {
            self.last = Some(update.number);
        }
        self.ack.add(update.number);
        let is_whole = |last| (first..=last).all(|number| self.ack.has(number));
        Ok(Some(Progress {
            begins_update,
            completes_update: self.last.is_some_and(is_whole),
        }))
    }

    /// Lets playing time pass, in which updates are due every `interval`.
    pub(super) fn advance(&mut self, elapsed: Duration, interval: Duration) {
        self.since_update = self.since_update.saturating_add(elapsed);
        self.playing_time = self.playing_time.saturating_add(elapsed);
        let stale = self.since_update.saturating_sub(2 * interval).min(elapsed);
        self.stale_time = self.stale_time.saturating_add(stale);
    }

    pub(super) fn stale_percent(&self) -> f64 {
        let all = self.playing_time.max(Duration::from_nanos(1));
        100.0 * self.stale_time.div_duration_f64(all)
    }
}
