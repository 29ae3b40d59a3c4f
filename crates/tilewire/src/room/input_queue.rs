use std::collections::VecDeque;
use std::time::Duration;

use crate::game::Game;
use crate::keys;

/// A player's inputs, from their arrival to their tick.
///
/// A tick gets one input, however many were sent. However late a tap comes, one tick sees it.
pub(super) struct InputQueue<G: Game> {
    /// Sorted by tick.
    waiting: VecDeque<Waiting<G>>,
    /// The keys in the last input to arrive.
    last_keys: u64,
    /// The keys that went down in inputs that came too late for any tick.
    missed_keys: u64,
    /// The last input with its taps let go, for a tick that has none of its own.
    after_tap: Option<(G::Input, Duration)>,
}

struct Waiting<G: Game> {
    tick: u64,
    input: G::Input,
    /// The game time that the player saw.
    seen: Duration,
    /// The keys that were up in the input before.
    pressed: u64,
}

impl<G: Game> InputQueue<G> {
    pub(super) fn new() -> Self {
        Self {
            waiting: VecDeque::new(),
            last_keys: 0,
            missed_keys: 0,
            after_tap: None,
        }
    }

    /// Adds the input for `tick`, while `next_tick` is the next to run.
    pub(super) fn push(&mut self, tick: u64, mut input: G::Input, seen: Duration, next_tick: u64) {
        // A client whose clock was set back sends these ticks again.
        self.waiting
            .truncate(self.waiting.partition_point(|waiting| waiting.tick < tick));
        let down = keys::read::<G>(&mut input);
        let pressed = down & !std::mem::replace(&mut self.last_keys, down);
        self.waiting.push_back(Waiting {
            tick,
            input,
            seen,
            pressed,
        });
        self.skip_late(next_tick);
    }

    /// The input for `tick` and the game time that the player saw, or `None` to repeat the last.
    pub(super) fn take(&mut self, tick: u64) -> Option<(G::Input, Duration)> {
        self.skip_late(tick);
        let after_tap = self.after_tap.take();
        let is_due = self
            .waiting
            .front()
            .is_some_and(|waiting| waiting.tick <= tick);
        let Some(mut due) = is_due.then(|| self.waiting.pop_front()).flatten() else {
            return after_tap;
        };
        let held = keys::read::<G>(&mut due.input) & !due.pressed;
        let down = held | due.pressed | std::mem::take(&mut self.missed_keys);
        if down != held {
            keys::write::<G>(&mut due.input, held);
            self.after_tap = Some((due.input.clone(), due.seen));
            keys::write::<G>(&mut due.input, down);
        }
        Some((due.input, due.seen))
    }

    /// Of the inputs that are due only the last is kept, so the queue stays within the ticks ahead.
    fn skip_late(&mut self, next_tick: u64) {
        let due = self
            .waiting
            .partition_point(|waiting| waiting.tick <= next_tick);
        for skipped in self.waiting.drain(..due.saturating_sub(1)) {
            self.missed_keys |= skipped.pressed;
        }
    }
}
