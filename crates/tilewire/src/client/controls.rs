use std::time::Duration;

use tilewire_channel::{Channel, SendError};
use tilewire_codec::{EncodeError, decode_finite, encode};
use tilewire_sync::{InputClock, KeyLatch};

use super::ActError;
use super::prediction::Prediction;
use crate::clock::Clock;
use crate::context::Stage;
use crate::game::{Data, Game};
use crate::keys;
use crate::protocol::ToServer;
use crate::protocol::limits::{MAX_INPUT_BYTES, MAX_TICKS_AHEAD, MAX_WAITING_ACTIONS};

/// With no word from the server, the client's own player stops after this long.
const MAX_PREDICTION: Duration = Duration::from_secs(2);
/// Input is sent to arrive a third of a tick early, within these bounds.
const MARGIN: [Duration; 2] = [Duration::from_millis(4), Duration::from_millis(15)];

/// Turns frames into ticks of input and actions, at the times that the server needs them.
pub(super) struct Controls<G: Game> {
    pub(super) clock: InputClock,
    latch: KeyLatch,
    /// The latest input that could be sent.
    held: G::Input,
    actions: Vec<G::Action>,
    /// The server time that was on screen at the first of `actions`.
    seen_at_action: Option<Duration>,
    bytes: Vec<u8>,
}

impl<G: Game> Controls<G> {
    pub(super) fn new() -> Self {
        Self {
            clock: InputClock::default(),
            latch: KeyLatch::default(),
            held: G::Input::default(),
            actions: Vec::new(),
            seen_at_action: None,
            bytes: Vec::new(),
        }
    }

    pub(super) fn on_transit(&mut self, transit_micros: i64, clock: &Clock) {
        let margin = (clock.rates().duration_of(1) / 3).clamp(MARGIN[0], MARGIN[1]);
        self.clock.on_transit(transit_micros, margin);
    }

    pub(super) fn act(
        &mut self,
        action: &G::Action,
        seen: Duration,
        prediction: &Prediction<G>,
    ) -> Result<(), ActError> {
        if prediction.waiting_actions() + self.actions.len() >= MAX_WAITING_ACTIONS {
            return Err(ActError::TooMany);
        }
        self.actions.push(as_sent(action, &mut self.bytes)?);
        self.seen_at_action.get_or_insert(seen);
        Ok(())
    }

    /// Sends and predicts each tick that is due. `seen` is the server time that is on screen.
    pub(super) fn run_frame(
        &mut self,
        mut input: G::Input,
        seen: Duration,
        prediction: &mut Prediction<G>,
        stage: &mut Stage<G>,
        channel: &mut dyn Channel,
    ) -> Result<(), SendError> {
        self.latch.on_frame(keys::read::<G>(&mut input));
        match as_sent(&input, &mut self.bytes) {
            // The keys of an input with a NaN still count.
            Err(ActError::Encode(_)) => input.clone_from(&self.held),
            _ => self.held.clone_from(&input),
        }

        let epoch = stage.clock.epoch;
        let ahead = epoch
            .rates
            .ticks_in(MAX_PREDICTION)
            .clamp(2, MAX_TICKS_AHEAD);
        let limit = prediction.first_unconfirmed_tick().saturating_add(ahead);
        // A clock that is behind makes no input due, and only an input can get it set right.
        let least = prediction
            .next_tick()
            .saturating_add(prediction.is_overtaken.into());
        let end = epoch.tick_at(self.clock.now()).min(limit).max(least);
        for tick in prediction.next_tick()..end {
            let is_last = tick + 1 == end;
            keys::write::<G>(&mut input, self.latch.for_tick(is_last));
            // The earlier ticks of a long frame may be late already.
            let seen = match self.seen_at_action.take_if(|_| is_last) {
                Some(seen) => self
                    .send_actions(tick, prediction, channel)
                    .map(|()| seen)?,
                None => seen,
            };
            let input = as_sent(&input, &mut self.bytes).map_err(EncodeError::invalid)?;
            let rewind = epoch.start_of(tick).saturating_sub(seen);
            channel.send_packet(&ToServer::Input {
                tick,
                stamp_micros: self.clock.stamp().as_micros() as u64,
                rewind_micros: rewind.as_micros().try_into().unwrap_or(u32::MAX),
                input: &self.bytes,
            })?;
            prediction.predict(input, stage);
        }
        Ok(())
    }

    fn send_actions(
        &mut self,
        tick: u64,
        prediction: &mut Prediction<G>,
        channel: &mut dyn Channel,
    ) -> Result<(), SendError> {
        for action in self.actions.drain(..) {
            self.bytes.clear();
            encode(&action, &mut self.bytes)?;
            channel.send_packet(&ToServer::Action {
                number: prediction.add_action(action),
                tick,
                action: &self.bytes,
            })?;
        }
        Ok(())
    }
}

/// Encodes a value into `bytes`, and returns it as the server will see it: quantised, perhaps.
fn as_sent<T: Data>(value: &T, bytes: &mut Vec<u8>) -> Result<T, ActError> {
    bytes.clear();
    encode(value, bytes)?;
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(ActError::TooLarge(bytes.len()));
    }
    Ok(decode_finite(bytes).map_err(EncodeError::invalid)?)
}
