use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use tilewire_codec::encode;
use tilewire_collide::Body;
use tilewire_world::Mark;

use super::ahead::{Moment, between};
use super::own_tick::OwnTick;
use crate::clock::{Clock, Epoch};
use crate::context::{ClientSide, Latest, Stage};
use crate::game::Game;
use crate::ids::PlayerId;
use crate::predicted::Predicted;
use crate::protocol::limits::MAX_TICKS_AHEAD;
use crate::tick_order::run_tick;

/// With no word from the server, the client's own player stops after this long.
const MAX_PREDICTION: Duration = Duration::from_secs(2);
/// A player who is up to this far ahead of the clock waits for it. Beyond, it is set back.
const MAX_WAIT: Duration = Duration::from_millis(100);

/// The client's own player and what it predicts, run ahead of the last state that the server confirmed.
pub(super) struct Prediction<G: Game> {
    game: G,
    pub(super) player: PlayerId,
    pub(super) state: Predicted<G>,
    /// The body a tick earlier, for drawing between the two.
    earlier_body: Body,
    /// The first tick that the server has not confirmed.
    first_tick: u64,
    /// That tick, and each since.
    ticks: VecDeque<PredictedTick<G>>,
    /// Whether the server has run a tick for which no input was sent, and none has been since.
    is_overtaken: bool,
    /// Whether the outcomes are those of another world.
    is_restarted: bool,
    /// The actions that were sent and have not been run, each with its tick.
    actions: VecDeque<(u64, G::Action)>,
    actions_run: u64,
    /// That of the latest tick, confirmed or not.
    pub(super) input: G::Input,
    /// Undoes the predicted tile edits.
    edits: Option<Mark>,
    spare_outcomes: Vec<Vec<u8>>,
    pub(super) corrections: u64,
}

struct PredictedTick<G: Game> {
    input: G::Input,
    /// The encoded body and owner-only state after the tick.
    outcome: Vec<u8>,
}

/// The server's word on the player, as of the start of `tick`.
pub(super) struct Confirmed<'a, G: Game> {
    pub(super) tick: u64,
    pub(super) actions_run: u64,
    pub(super) state: Predicted<G>,
    pub(super) body_bytes: &'a [u8],
    pub(super) owned_bytes: &'a [u8],
}

impl<G: Game> Prediction<G> {
    pub(super) fn new(game: G, player: PlayerId, confirmed: Confirmed<'_, G>) -> Self {
        Self {
            game,
            player,
            earlier_body: confirmed.state.body,
            state: confirmed.state,
            first_tick: confirmed.tick,
            ticks: VecDeque::new(),
            is_overtaken: true,
            is_restarted: false,
            actions: VecDeque::new(),
            actions_run: confirmed.actions_run,
            input: G::Input::default(),
            edits: None,
            spare_outcomes: Vec::new(),
            corrections: 0,
        }
    }

    pub(super) fn first_unconfirmed_tick(&self) -> u64 {
        self.first_tick
    }

    pub(super) fn next_tick(&self) -> u64 {
        self.first_tick.saturating_add(self.ticks.len() as u64)
    }

    pub(super) fn waiting_actions(&self) -> usize {
        self.actions.len()
    }

    /// The ticks to predict when the input clock has the time `now`.
    pub(super) fn due_ticks(&self, now: Duration, epoch: Epoch) -> Range<u64> {
        let ahead = (epoch.rates.ticks_in(MAX_PREDICTION)).clamp(2, MAX_TICKS_AHEAD);
        let limit = self.first_tick.saturating_add(ahead);
        // A clock that is behind makes no input due, and only an input can get it set right.
        let least = self.next_tick().saturating_add(self.is_overtaken.into());
        self.next_tick()..epoch.tick_at(now).min(limit).max(least)
    }

    /// Adds an action to the next tick.
    pub(super) fn add_action(&mut self, action: G::Action) {
        self.actions.push_back((self.next_tick(), action));
    }

    /// Notes that what the server has yet to run will run in another world.
    pub(super) fn restart(&mut self) {
        self.is_restarted = true;
    }

    /// Runs the next tick for the first time. Its events are left on the stage.
    pub(super) fn predict(
        &mut self,
        input: G::Input,
        stage: &mut Stage<G>,
        latest: &dyn Latest<G>,
    ) {
        self.input.clone_from(&input);
        self.is_overtaken = false;
        let outcome = self.spare_outcomes.pop().unwrap_or_default();
        self.ticks.push_back(PredictedTick { input, outcome });
        self.simulate(self.ticks.len() - 1, stage, latest);
    }

    /// Takes back the predicted tile edits, so that the server's can be made.
    pub(super) fn undo_edits(&mut self, stage: &mut Stage<G>) {
        if let Some(mark) = self.edits.take() {
            stage.terrain.map.undo(mark);
        }
    }

    /// Starts again from the server's state, and runs the ticks that it has yet to confirm.
    /// `now` is the input clock's time.
    pub(super) fn reconcile(
        &mut self,
        confirmed: Confirmed<'_, G>,
        now: Duration,
        stage: &mut Stage<G>,
        latest: &dyn Latest<G>,
    ) {
        let count = confirmed.tick.saturating_sub(self.first_tick);
        let compared = count
            .checked_sub(1)
            .and_then(|index| self.ticks.get(index.try_into().ok()?));
        let is_right = |tick: &PredictedTick<G>| {
            tick.outcome.strip_prefix(confirmed.body_bytes) == Some(confirmed.owned_bytes)
        };
        let is_restarted = std::mem::take(&mut self.is_restarted);
        let was_wrong = !is_restarted && compared.is_some_and(|tick| !is_right(tick));
        self.corrections += u64::from(was_wrong);
        self.is_overtaken |= count > self.ticks.len() as u64;
        if was_wrong || is_restarted || self.is_overtaken {
            self.earlier_body = confirmed.state.body;
        }

        let done = self
            .ticks
            .drain(..count.min(self.ticks.len() as u64) as usize);
        self.spare_outcomes.extend(done.map(|tick| tick.outcome));
        let run = confirmed.actions_run.saturating_sub(self.actions_run);
        self.actions
            .drain(..run.min(self.actions.len() as u64) as usize);
        (self.first_tick, self.actions_run) = (confirmed.tick, confirmed.actions_run);
        let old = std::mem::replace(&mut self.state, confirmed.state);
        // If no tick is run again, the latest is still the one that is drawn.
        if !(is_restarted || self.is_overtaken) {
            self.state.earlier = old.earlier;
        }

        // With longer ticks, or a clock that was set back, the player would stand still until the
        // clock had reached the last of them.
        let epoch = stage.clock.epoch;
        if self.next_tick()
            > epoch
                .tick_at(now.saturating_add(MAX_WAIT))
                .saturating_add(1)
        {
            let due = epoch.tick_at(now).saturating_sub(self.first_tick);
            self.ticks
                .truncate(usize::try_from(due.saturating_add(1)).unwrap_or(usize::MAX));
        }

        let events = stage.events.len();
        for index in 0..self.ticks.len() {
            self.simulate(index, stage, latest);
        }
        stage.events.truncate(events);
    }

    /// The position `alpha` of the way through the latest tick.
    pub(super) fn position(&self, alpha: f64, clock: &Clock) -> [f64; 2] {
        between(&self.earlier_body, &self.state.body, alpha, clock.rates())
    }

    pub(super) fn moment(&self, alpha: f64, clock: &Clock) -> Moment<'_, G> {
        Moment {
            game: &self.game,
            predicted: &self.state,
            rates: clock.rates(),
            alpha,
        }
    }

    fn simulate(&mut self, index: usize, stage: &mut Stage<G>, latest: &dyn Latest<G>) {
        self.edits.get_or_insert_with(|| stage.terrain.map.begin());
        self.earlier_body = self.state.body;
        let tick = self.first_tick.saturating_add(index as u64);
        stage.clock = Clock::at(stage.clock.epoch, tick);
        self.state.begin_tick();
        // The server runs a late action as soon as it can.
        let is_due = |&&(stamp, _): &&(u64, _)| stamp.max(self.first_tick) == tick;
        run_tick(&mut OwnTick {
            game: &self.game,
            side: ClientSide {
                player: self.player,
                stage,
                predicted: &mut self.state,
                latest,
            },
            input: &self.ticks[index].input,
            actions: self.actions.iter().filter(is_due).map(|(_, action)| action),
        });
        let outcome = &mut self.ticks[index].outcome;
        outcome.clear();
        // State that cannot be encoded matches nothing that the server sends.
        encode(&(&self.state.body, &self.state.owned), outcome).ok();
    }
}
