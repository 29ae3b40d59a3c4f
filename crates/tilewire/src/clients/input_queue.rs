use std::collections::VecDeque;

use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::Viewpoint;
use crate::keys;

/// More than anyone taps while a link is down and comes back.
const MAX_MISSED_TAPS: usize = 64;

/// A player's inputs, from their arrival to their tick.
///
/// A tick gets one input, however many were sent. However late a tap comes, one tick sees it.
pub(super) struct InputQueue<G: Game> {
    /// Sorted by tick.
    waiting: VecDeque<Queued<G>>,
    /// Those whose unseen keys were let go again before any tick could see them.
    missed_taps: VecDeque<Queued<G>>,
    /// The one that a tick repeats if it has none of its own.
    latest: Option<Queued<G>>,
    /// The keys in the last input to arrive, and those that the last tick got.
    arrived_keys: u64,
    given_keys: u64,
}

struct Queued<G: Game> {
    tick: u64,
    input: G::Input,
    viewpoint: Viewpoint,
    down: u64,
    /// The keys that were up in the input before.
    pressed: u64,
    /// The keys that have been down only in this input, and in skipped ones before it.
    unseen: u64,
}

impl<G: Game> InputQueue<G> {
    pub(super) fn new() -> Self {
        Self {
            waiting: VecDeque::new(),
            missed_taps: VecDeque::new(),
            latest: None,
            arrived_keys: 0,
            given_keys: 0,
        }
    }

    /// Adds the input for `tick`, while `next_tick` is the next to run.
    pub(super) fn push(
        &mut self,
        tick: u64,
        mut input: G::Input,
        viewpoint: Viewpoint,
        next_tick: u64,
    ) {
        let down = keys::read::<G>(&mut input);
        let pressed = down & !std::mem::replace(&mut self.arrived_keys, down);
        let earlier = self.waiting.partition_point(|queued| queued.tick < tick);
        self.waiting.push_back(Queued {
            tick,
            input,
            viewpoint,
            down,
            pressed,
            unseen: pressed,
        });
        // A client whose clock was set back sends these ticks again.
        while self.waiting.len() > earlier + 1 {
            self.skip(earlier);
        }
        self.skip_late(next_tick);
    }

    /// The input for the tick at which `clock` stands, or `None` to repeat the last.
    pub(super) fn take(&mut self, clock: &Clock) -> Option<(G::Input, Viewpoint)> {
        self.skip_late(clock.tick());
        let is_due = (self.waiting.front()).is_some_and(|queued| queued.tick <= clock.tick());
        if is_due {
            self.latest = self.waiting.pop_front();
        }
        let latest = self.latest.as_mut()?;
        if !is_due {
            // What has only just gone down may have been a tap.
            latest.down &= !latest.pressed;
            latest.unseen = 0;
        }

        // A tap waits until its key has been up, unless the key is now being held.
        let held = latest.down & !latest.pressed;
        self.missed_taps.retain_mut(|tap| {
            tap.unseen &= !held;
            tap.unseen != 0
        });
        let busy = latest.down | self.given_keys;
        let is_free = (self.missed_taps.front()).is_some_and(|tap| tap.unseen & busy == 0);
        let tap = is_free.then(|| self.missed_taps.pop_front()).flatten();

        let down = latest.down | tap.as_ref().map_or(0, |tap| tap.unseen);
        if std::mem::replace(&mut self.given_keys, down) == down && !is_due {
            return None;
        }
        // A shot goes where it was aimed.
        let source = tap
            .as_ref()
            .filter(|_| latest.unseen == 0)
            .unwrap_or(latest);
        let mut input = source.input.clone();
        keys::write::<G>(&mut input, down);
        Some((input, source.viewpoint.delayed(source.tick, clock)))
    }

    /// Of the inputs that are due only the last is kept, so the queue stays within the ticks ahead.
    fn skip_late(&mut self, next_tick: u64) {
        while (self.waiting.get(1)).is_some_and(|next| next.tick <= next_tick) {
            self.skip(0);
        }
    }

    /// Drops an input that is not the last, and keeps what it has pressed.
    fn skip(&mut self, index: usize) {
        let Some(mut skipped) = self.waiting.remove(index) else {
            return;
        };
        let next = &mut self.waiting[index];
        next.unseen |= skipped.unseen & next.down;
        skipped.unseen &= !next.down;
        if skipped.unseen != 0 && self.missed_taps.len() < MAX_MISSED_TAPS {
            self.missed_taps.push_back(skipped);
        }
    }
}
