use std::collections::VecDeque;
use std::time::Duration;

use tilewire_channel::ConnectionId;
use tilewire_codec::{DecodeError, Frame, decode_finite};
use tilewire_tick::Rates;

use super::input_queue::InputQueue;
use crate::clock::Clock;
use crate::game::{Data, Game};
use crate::ids::PlayerId;
use crate::protocol::ToServer;
use crate::protocol::limits::{MAX_INPUT_BYTES, MAX_TICKS_AHEAD, MAX_WAITING_ACTIONS};
use crate::replication::{Acknowledgement, Viewer};
use crate::settings::Settings;
use crate::simulation::{HeldInput, OrdersOf};

/// A client that has logged in: what it has asked for, and what it has been told.
pub(super) struct Session<G: Game> {
    pub(super) connection: ConnectionId,
    pub(super) viewer: Viewer<G>,
    /// The client has quit, and the player stays only until its last actions have run.
    pub(super) has_quit: bool,
    inputs: InputQueue<G>,
    /// Each with its tick.
    actions: VecDeque<(u64, G::Action)>,
    /// How many actions may run now.
    action_allowance: f32,
    acknowledgement: Acknowledgement,
    max_update_rate: u32,
    /// Each round earns `max_update_rate`, and an update costs the server's update rate.
    update_credit: u32,
}

impl<G: Game> Session<G> {
    pub(super) fn new(connection: ConnectionId, viewer: Viewer<G>, settings: &Settings) -> Self {
        Self {
            connection,
            viewer,
            has_quit: false,
            inputs: InputQueue::new(),
            actions: VecDeque::new(),
            action_allowance: settings.actions_per_second as f32,
            acknowledgement: Acknowledgement::default(),
            max_update_rate: Rates::MAX,
            update_credit: 0,
        }
    }

    /// Takes a message that arrived at the game time `arrival`. An error ends the connection.
    pub(super) fn handle(
        &mut self,
        frame: Frame<'_>,
        clock: &Clock,
        arrival: Duration,
    ) -> Result<(), DecodeError> {
        match frame.decode()? {
            ToServer::Input {
                tick,
                stamp_micros,
                rewind_micros,
                input,
            } => {
                let input = read_order(input, tick, clock)?;
                let rewind = Duration::from_micros(rewind_micros.into());
                let seen = clock.epoch.start_of(tick).saturating_sub(rewind);
                self.inputs.push(tick, input, seen, clock.tick());
                let transit = (arrival.as_micros() as i64).wrapping_sub_unsigned(stamp_micros);
                let slowest = &mut self.acknowledgement.transit_micros;
                *slowest = Some(transit).max(*slowest);
            }
            ToServer::Action {
                number,
                tick,
                action,
            } => {
                let expected = self.acknowledgement.actions_run + self.actions.len() as u64;
                if number != expected {
                    return Err(DecodeError::invalid(format_args!(
                        "action {number} came in place of {expected}"
                    )));
                }
                if self.actions.len() >= MAX_WAITING_ACTIONS {
                    return Err(DecodeError::invalid(format_args!(
                        "over {MAX_WAITING_ACTIONS} actions are waiting"
                    )));
                }
                self.actions
                    .push_back((tick, read_order(action, tick, clock)?));
            }
            ToServer::MaxUpdateRate(rate) => self.max_update_rate = rate.clamp(1, Rates::MAX),
        }
        Ok(())
    }

    /// Adds what this player does in the tick at which `clock` stands, and each action's number.
    pub(super) fn give_orders(
        &mut self,
        player: PlayerId,
        clock: &Clock,
        settings: &Settings,
        orders: &mut OrdersOf<G>,
        action_numbers: &mut Vec<u64>,
    ) {
        if let Some((input, seen)) = self.inputs.take(clock.tick()) {
            let rewind = clock.time().saturating_sub(seen);
            orders
                .inputs
                .push(HeldInput::new::<G>(player, input, rewind));
        }

        let rate = settings.actions_per_second as f32;
        self.action_allowance =
            (self.action_allowance + rate * clock.rates().tick_dt()).clamp(0.0, rate);
        while self.action_allowance >= 1.0
            && self
                .actions
                .front()
                .is_some_and(|&(tick, _)| tick <= clock.tick() || self.has_quit)
            && let Some((_, action)) = self.actions.pop_front()
        {
            orders.actions.push((player, action));
            action_numbers.push(self.acknowledgement.actions_run);
            self.acknowledgement.actions_run += 1;
            self.action_allowance -= 1.0;
        }
    }

    /// Whether this round is one of those that the client asked for.
    pub(super) fn wants_update(&mut self, rates: Rates) -> bool {
        self.update_credit += self.max_update_rate;
        let is_due = self.update_credit >= rates.update_rate();
        self.update_credit %= rates.update_rate();
        is_due
    }

    pub(super) fn take_acknowledgement(&mut self) -> Acknowledgement {
        Acknowledgement {
            transit_micros: self.acknowledgement.transit_micros.take(),
            ..self.acknowledgement
        }
    }

    pub(super) fn has_waiting_actions(&self) -> bool {
        !self.actions.is_empty()
    }
}

/// Checks and decodes an input or an action.
fn read_order<T: Data>(bytes: &[u8], tick: u64, clock: &Clock) -> Result<T, DecodeError> {
    if tick.saturating_sub(clock.tick()) > MAX_TICKS_AHEAD {
        return Err(DecodeError::invalid(format_args!(
            "tick {tick} is over {MAX_TICKS_AHEAD} ticks ahead"
        )));
    }
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(DecodeError::invalid(format_args!(
            "an input or an action has over {MAX_INPUT_BYTES} bytes"
        )));
    }
    decode_finite(bytes)
}
