//! Sends inputs, actions and acks, and repeats them until the server has had them.

use std::time::Duration;

use tilewire_channel::{Channel, SendError};
use tilewire_codec::{EncodeError, encode, encode_payload};
use tilewire_tick::Rates;

use crate::game_world::Viewpoint;
use crate::protocol::limits::MAX_INPUTS_PER_PACKET;
use crate::protocol::{Ack, Batch, Inputs, Receipt, TimedAction, TimedInput, Unacked};

/// An input in which no key changed is repeated for this long. Later it would be too late anyway.
const USEFUL_AGE: Duration = Duration::from_millis(80);
/// With no new input, a packet goes this long after the last, if there is anything to say.
const IDLE_INTERVAL: Duration = Duration::from_millis(30);
/// Where ticks are longer than two of these, an input is repeated sooner than with the next one.
const REPEAT_INTERVAL: Duration = Duration::from_millis(10);
const QUICK_REPEATS: u8 = 2;

/// For when an input or an action is, and what was on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct Occasion {
    pub(super) tick: u64,
    pub(super) viewpoint: Viewpoint,
}

#[derive(Default)]
struct InputTag {
    occasion: Occasion,
    stamp: Duration,
    changes_keys: bool,
}

#[derive(Default)]
pub(super) struct Sender {
    inputs: Unacked<InputTag>,
    actions: Unacked<Occasion>,
    keys: u64,
    newest_stamp: Duration,
    /// How many inputs have been in a packet, and the ack in the last one.
    inputs_sent: u64,
    ack_sent: Ack,
    /// The real time of the last packet, and how many have followed the newest input.
    sent_at: Duration,
    repeats: u8,
    buffers: [Vec<u8>; 3],
}

impl Sender {
    pub(super) fn push_input(
        &mut self,
        occasion: Occasion,
        stamp: Duration,
        keys: u64,
        input: &[u8],
    ) {
        let changes_keys = std::mem::replace(&mut self.keys, keys) != keys;
        self.newest_stamp = stamp;
        let tag = InputTag {
            occasion,
            stamp,
            changes_keys,
        };
        self.inputs.push_encoded(tag, input);
    }

    pub(super) fn push_action(&mut self, occasion: Occasion, action: &[u8]) {
        self.actions.push_encoded(occasion, action);
    }

    pub(super) fn on_receipt(&mut self, receipt: &Receipt) {
        self.inputs.ack(receipt.inputs);
        self.actions.ack(receipt.actions);
    }

    /// Sends a packet, if one is due at the real time `now`.
    pub(super) fn poll(
        &mut self,
        ack: Ack,
        now: Duration,
        rates: Rates,
        channel: &mut dyn Channel,
    ) -> Result<(), SendError> {
        let is_unacked = !(self.inputs.is_empty() && self.actions.is_empty());
        let is_quick = is_unacked
            && self.repeats < QUICK_REPEATS
            && rates.duration_of(1) > 2 * REPEAT_INTERVAL;
        let interval = if is_quick {
            REPEAT_INTERVAL
        } else {
            IDLE_INTERVAL
        };
        if self.inputs.end() > self.inputs_sent {
            self.repeats = 0;
        } else if (is_unacked || ack != self.ack_sent) && now - self.sent_at >= interval {
            self.repeats = self.repeats.saturating_add(1);
        } else {
            return Ok(());
        }
        self.sent_at = now;
        // A server that acks nothing cannot make them pile up.
        let is_long = self.inputs.len() > MAX_INPUTS_PER_PACKET / 2;
        let datagram_bytes = channel.max_unreliable_bytes().filter(|_| !is_long);
        self.send(ack, datagram_bytes, channel)
    }

    /// Puts the actions that the server may lack on the stream, before the link is closed.
    pub(super) fn flush_actions(&mut self, channel: &mut dyn Channel) {
        if !self.actions.is_empty() {
            // The link is ending whatever comes of it.
            self.send(self.ack_sent, None, channel).ok();
        }
    }

    /// A packet that is no datagram of this size takes the stream, where written counts as acked.
    fn send(
        &mut self,
        ack: Ack,
        datagram_bytes: Option<usize>,
        channel: &mut dyn Channel,
    ) -> Result<(), SendError> {
        self.write_items()?;
        let [inputs, actions, payload] = &mut self.buffers;
        let packet = Inputs {
            ack,
            inputs: Batch {
                first: self.inputs.first(),
                items: inputs,
            },
            actions: Batch {
                first: self.actions.first(),
                items: actions,
            },
        };
        let message = encode_payload(&packet, payload)?;
        (self.inputs_sent, self.ack_sent) = (self.inputs.end(), ack);
        if datagram_bytes.is_some_and(|bytes| message.payload.len() <= bytes) {
            return channel.send_unreliable(message);
        }
        self.inputs.ack(u64::MAX);
        self.actions.ack(u64::MAX);
        channel.send(message)
    }

    fn write_items(&mut self) -> Result<(), EncodeError> {
        self.buffers.iter_mut().for_each(Vec::clear);
        let [inputs, actions, _] = &mut self.buffers;
        let useful = self.inputs.iter().filter(|&(number, tag, _)| {
            tag.changes_keys
                || number >= self.inputs_sent
                || self.newest_stamp.saturating_sub(tag.stamp) < USEFUL_AGE
        });
        let timed = useful.map(|(number, tag, input)| TimedInput {
            number,
            tick: tag.occasion.tick,
            stamp_micros: tag.stamp.as_micros() as u64,
            viewpoint: tag.occasion.viewpoint,
            input,
        });
        TimedInput::write_all(self.inputs.first(), timed, inputs)?;
        self.actions
            .iter()
            .try_for_each(|(_, &Occasion { tick, viewpoint }, action)| {
                encode(
                    &TimedAction {
                        tick,
                        viewpoint,
                        action,
                    },
                    actions,
                )
            })
    }
}
