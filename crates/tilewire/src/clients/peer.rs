use std::collections::VecDeque;
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Hub, SendError};
use tilewire_codec::{DecodeError, Frame as Message, decode_finite};
use tilewire_tick::Rates;

use super::channels::Channels;
use super::input_queue::InputQueue;
use super::spectator::Spectator;
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::Viewpoint;
use crate::ids::PlayerId;
use crate::protocol::limits::{MAX_TICKS_AHEAD, MAX_WAITING_ACTIONS};
use crate::protocol::{Batch, Receipt, TimedAction, TimedInput, ToServer, check_size};
use crate::replication::{Frame, Link, Outbox, Viewer};
use crate::settings::Settings;
use crate::simulation::{HeldInput, TickInputOf};
use crate::stopwatch::Stopwatch;

/// The lines of chat that may be said at once are those of this many seconds, and at least this many.
const CHAT_BURST_SECONDS: f32 = 5.0;
const MIN_CHAT_BURST: f32 = 5.0;

/// A client skips updates while it has this many times the chunk queue's size queued.
const LAG_FACTOR: usize = 4;

/// The real time, and whether game time runs.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) now: Duration,
    pub(crate) is_paused: bool,
    pub(crate) is_stopped: bool,
}

/// A client that has logged in: what it has asked for, and what it has been told.
pub(crate) struct Peer<G: Game> {
    pub(super) connection: ConnectionId,
    pub(super) viewer: Viewer<G>,
    pub(super) spectator: Option<Spectator>,
    pub(crate) max_bytes_per_second: Option<u32>,
    /// The client has quit, and the player stays only until its last actions have run.
    has_quit: bool,

    inputs: InputQueue<G>,
    /// Each with its tick.
    actions: VecDeque<(u64, Viewpoint, G::Action)>,
    /// How many actions may run now.
    action_allowance: f32,
    /// How many lines of chat may be said now.
    chat_allowance: f32,
    receipt: Receipt,
    /// Whether an update has had the receipt's transit.
    is_transit_reported: bool,
    input_buffer: Vec<u8>,

    max_update_rate: u32,
    /// Each round earns `max_update_rate`, and an update costs the server's update rate.
    update_credit: u32,
    /// How long its part in the latest round took.
    pub(super) send_time: Duration,
}

impl<G: Game> Peer<G> {
    pub(super) fn new(player: PlayerId, connection: ConnectionId, settings: &Settings) -> Self {
        let plays = !player.is_spectator();
        Self {
            connection,
            viewer: Viewer::new(plays.then_some(player), plays),
            spectator: (!plays).then(Spectator::default),
            max_bytes_per_second: settings.max_bytes_per_second,
            has_quit: false,
            inputs: InputQueue::new(),
            actions: VecDeque::new(),
            action_allowance: settings.actions_per_second as f32,
            chat_allowance: f32::MAX,
            receipt: Receipt::default(),
            is_transit_reported: true,
            input_buffer: Vec::new(),
            max_update_rate: Rates::MAX,
            update_credit: 0,
            send_time: Duration::ZERO,
        }
    }

    /// Sends the events that the client may lack. Call it before closing the link.
    pub(crate) fn flush_notices(&mut self, hub: &mut Hub) {
        let mut outbox = Outbox::default();
        // The link is ending whatever comes of it.
        self.viewer.flush_notices(&mut outbox).ok();
        let sent = outbox.drain(|message, _| hub.send(self.connection, message));
        sent.ok();
    }

    /// Takes a message that came at the real time `now`, when the share `alpha` of the time to the
    /// next tick had passed. An error ends the connection.
    pub(crate) fn handle(
        &mut self,
        message: Message<'_>,
        clock: &Clock,
        alpha: f32,
        now: Duration,
    ) -> Result<(), DecodeError> {
        let arrival = clock.time() + clock.rates().duration_of(1).mul_f32(alpha);
        match message.decode()? {
            ToServer::Inputs(packet) => {
                self.viewer.ack(packet.ack, now)?;
                let is_idle = packet.inputs.items.is_empty() && packet.actions.items.is_empty();
                if self.spectator.is_some() && !is_idle {
                    return Err(DecodeError::invalid("a spectator cannot play"));
                }
                self.receive_inputs(packet.inputs, clock.tick(), arrival)?;
                self.receive_actions(packet.actions, clock.tick())?;
            }
            ToServer::MaxUpdateRate(rate) => self.max_update_rate = rate.clamp(1, Rates::MAX),
            ToServer::Camera(wish) => match &mut self.spectator {
                Some(spectator) => wish.replace(&mut spectator.wish),
                None => return Err(DecodeError::invalid("a player has no camera")),
            },
        }
        Ok(())
    }

    /// Adds what this player does in the tick at which `clock` stands. Chat past its limit goes to
    /// `refuse` instead, and so reaches no hook and no replay.
    pub(super) fn take_due(
        &mut self,
        player: PlayerId,
        clock: &Clock,
        settings: &Settings,
        due: &mut TickInputOf<G>,
        mut refuse: impl FnMut(&G::Action),
    ) {
        if let Some((input, viewpoint)) = self.inputs.take(clock) {
            (due.inputs).push(HeldInput::new::<G>(player, input, viewpoint));
        }

        let rate = settings.actions_per_second as f32;
        self.action_allowance =
            (self.action_allowance + rate * clock.rates().tick_dt()).clamp(0.0, rate);
        let rate = settings.chat_lines_per_minute as f32 / 60.0;
        let burst = (rate * CHAT_BURST_SECONDS).clamp(MIN_CHAT_BURST, f32::MAX);
        self.chat_allowance =
            (self.chat_allowance + rate * clock.rates().tick_dt()).clamp(0.0, burst);
        while self.action_allowance >= 1.0
            && (self.actions.front())
                .is_some_and(|&(tick, ..)| tick <= clock.tick() || self.has_quit)
            && let Some((tick, viewpoint, action)) = self.actions.pop_front()
        {
            let viewpoint = viewpoint.delayed(tick, clock).within(G::MAX_REWIND);
            let lines = f32::from(G::is_chat(&action));
            if lines <= self.chat_allowance {
                self.chat_allowance -= lines;
                due.actions.push((player, action, Some(viewpoint)));
            } else {
                refuse(&action);
            }
            self.receipt.actions_run += 1;
            self.action_allowance -= 1.0;
        }
    }

    /// Takes its part in a round. An error says why its link must end.
    pub(super) fn send_update(
        &mut self,
        frame: &Frame<'_, G>,
        pace: Pace,
        settings: &Settings,
        outbox: &mut Outbox,
        channels: &Channels<'_>,
    ) -> Result<(), Disconnect> {
        let (mut stopwatch, mut channel) = (Stopwatch::start(), channels.get(self.connection));
        let queued_bytes = channel.as_ref().map_or(0, |it| it.queued_bytes());
        let keeps_up = queued_bytes <= settings.chunk_queue_bytes.saturating_mul(LAG_FACTOR);
        // No tick will follow, so a client that has asked for fewer updates needs this one too.
        let is_halted = pace.is_stopped || pace.is_paused;
        let link = Link {
            now: pace.now,
            wants_update: keeps_up && (is_halted || self.wants_update(frame.rates())),
            is_ending: pace.is_stopped,
            max_datagram_bytes: channel.as_ref().and_then(|it| it.max_unreliable_bytes()),
            chunk_room_bytes: settings.chunk_queue_bytes.saturating_sub(queued_bytes),
            max_bytes_per_second: self.max_bytes_per_second,
        };
        let written = self.viewer.write(frame, &self.receipt, &link, outbox);
        let sent = outbox.drain(|message, is_reliable| match &mut channel {
            Some(channel) if is_reliable => channel.send(message),
            Some(channel) => channel.send_unreliable(message),
            None => Err(SendError::Closed),
        });
        self.send_time = stopwatch.lap();
        self.is_transit_reported |= written == Ok(true);
        match written.map_err(SendError::from).and(sent) {
            // The channel reports these two itself.
            Err(SendError::Closed | SendError::QueueFull { .. }) => Ok(()),
            Err(error) => Err(Disconnect::ProtocolError(error.to_string())),
            Ok(()) if self.viewer.backlog_bytes() > settings.max_backlog_bytes => {
                Err(Disconnect::TooSlow)
            }
            Ok(()) => Ok(()),
        }
    }

    /// Notes that the client has quit, and says whether its player stays for actions that are still
    /// waiting. The client has shown those as done.
    pub(crate) fn stays_after_quitting(&mut self) -> bool {
        self.has_quit = true;
        !self.is_done()
    }

    /// Whether it has quit, and its last action has run.
    pub(super) fn is_done(&self) -> bool {
        self.has_quit && self.actions.is_empty()
    }

    fn receive_inputs(
        &mut self,
        batch: Batch<'_>,
        next_tick: u64,
        arrival: Duration,
    ) -> Result<(), DecodeError> {
        let receipt = &mut self.receipt;
        // It has overtaken earlier ones on the stream, and will come again.
        if batch.first > receipt.inputs {
            return Ok(());
        }
        TimedInput::read_all(batch, &mut self.input_buffer, |timed| {
            let Some(left_out) = timed.number.checked_sub(receipt.inputs) else {
                return Ok(());
            };
            let tick = check_tick(timed.tick, next_tick)?;
            (self.inputs).push(
                tick,
                decode_finite(timed.input)?,
                timed.viewpoint,
                next_tick,
            );
            receipt.inputs = timed.number + 1;
            receipt.late_inputs += left_out + u64::from(tick < next_tick);

            let transit = (arrival.as_micros() as i64).wrapping_sub_unsigned(timed.stamp_micros);
            if std::mem::take(&mut self.is_transit_reported) || transit > receipt.transit_micros {
                receipt.transit_micros = transit;
            }
            Ok(())
        })
    }

    fn receive_actions(&mut self, batch: Batch<'_>, next_tick: u64) -> Result<(), DecodeError> {
        batch.receive(&mut self.receipt.actions, |timed: TimedAction<'_>| {
            if self.actions.len() >= MAX_WAITING_ACTIONS {
                return Err(DecodeError::invalid(format_args!(
                    "over {MAX_WAITING_ACTIONS} actions are waiting"
                )));
            }
            check_size(timed.action)?;
            let (tick, action) = (
                check_tick(timed.tick, next_tick)?,
                decode_finite(timed.action)?,
            );
            self.actions.push_back((tick, timed.viewpoint, action));
            Ok(())
        })
    }

    /// Whether this round is one of those that the client asked for.
    fn wants_update(&mut self, rates: Rates) -> bool {
        self.update_credit += self.max_update_rate;
        let is_due = self.update_credit >= rates.update_rate();
        self.update_credit %= rates.update_rate();
        is_due
    }
}

fn check_tick(tick: u64, next_tick: u64) -> Result<u64, DecodeError> {
    if tick.saturating_sub(next_tick) > MAX_TICKS_AHEAD {
        return Err(DecodeError::invalid(format_args!(
            "tick {tick} is over {MAX_TICKS_AHEAD} ticks ahead"
        )));
    }
    Ok(tick)
}
