//! A client's two clocks: the one for its input, ahead of the server, and the one that it draws the
//! others by, behind it.

use std::time::Duration;

use tilewire_sync::{InputClock, PlayoutClock};
use tilewire_tick::Rates;

use crate::clock::Clock;
use crate::protocol::Receipt;

/// Input is sent to arrive a third of a tick early, within these bounds.
const MARGIN: [Duration; 2] = [Duration::from_millis(4), Duration::from_millis(15)];
/// Each report of late inputs adds this to the margin, up to the most. It wears off by a step in 25 s,
/// so that is about how often an input is late on a link that keeps surprising the clock.
const CAUTION_STEP: Duration = Duration::from_millis(5);
const MAX_CAUTION: Duration = Duration::from_millis(25);
const TIME_PER_CAUTION: u32 = 5000;
/// The first guess of the lead is the round trip and this for a frame and the margin, up to the most.
const GUESSED_SLACK: Duration = Duration::from_millis(40);
const MAX_GUESSED_LEAD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Timeline {
    input: InputClock,
    caution: Duration,
    pub(super) playout: PlayoutClock,
    pub(super) round_trip: Duration,
    /// The time of the newest update, if there has been one.
    latest: Option<Duration>,
    /// Whether the playout clock has yet to hear of it.
    is_incomplete: bool,
    /// The highest tick that the client has shown. Prediction may start again from an earlier one.
    pub(super) shown_tick: u64,
}

impl Timeline {
    pub(super) fn advance(&mut self, elapsed: Duration, is_paused: bool) {
        if is_paused {
            self.playout.advance_paused(elapsed);
        } else {
            self.playout.advance(elapsed);
            self.input.advance(elapsed);
            self.caution = self.caution.saturating_sub(elapsed / TIME_PER_CAUTION);
        }
    }

    /// Runs on as far as the updates that have just come allow.
    pub(super) fn catch_up(&mut self) {
        self.playout.advance(Duration::ZERO);
    }

    pub(super) fn begin_update(&mut self, clock: Clock) {
        // One that has lost a part is made up for by this one, and so counts as arriving now.
        self.complete_update();
        let time = clock.time();
        // A clock that is behind the server is wrong, whatever was reported before.
        if self.latest.is_none() || self.input.now() < time {
            let lead = self
                .round_trip
                .saturating_add(GUESSED_SLACK)
                .min(MAX_GUESSED_LEAD);
            self.input.restart_at(time.saturating_add(lead));
        }
        (self.latest, self.is_incomplete) = (Some(time), true);
        self.note_shown(clock.tick());
    }

    pub(super) fn complete_update(&mut self) {
        if let Some(time) = self.latest.filter(|_| self.is_incomplete) {
            self.playout.on_update(time);
        }
        self.is_incomplete = false;
    }

    /// Learns from what the server says of the inputs that it has had since `before`.
    pub(super) fn on_receipt(&mut self, before: &Receipt, receipt: &Receipt, rates: Rates) {
        if receipt.inputs <= before.inputs {
            return;
        }
        // The first second's were timed by a guess.
        if receipt.late_inputs > before.late_inputs && before.inputs > u64::from(rates.tickrate()) {
            self.caution = (self.caution + CAUTION_STEP).min(MAX_CAUTION);
        }
        let margin = (rates.duration_of(1) / 3).clamp(MARGIN[0], MARGIN[1]);
        self.input
            .on_transit(receipt.transit_micros, margin + self.caution);
    }

    pub(super) fn note_shown(&mut self, tick: u64) {
        self.shown_tick = self.shown_tick.max(tick);
    }

    /// Input for every tick up to this time is due.
    pub(super) fn input_time(&self) -> Duration {
        self.input.now()
    }

    pub(super) fn stamp(&self) -> Duration {
        self.input.stamp()
    }
}
