//! One turn of a server: receive, tick, send.

use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Event, SendError};
use tilewire_codec::Frame;

use super::login::Pending;
use super::session::Session;
use super::{Connection, Server, protocol_error};
use crate::game_world::Audience;
use crate::protocol::{FIRST_GAME_PACKET, ToClient};
use crate::replication::Link;
use crate::simulation::{Cause, Orders};
use crate::{Entity, Game, PlayerId};

/// While paused, clients are still told of joins, commands and chunks.
const PAUSED_ROUND_INTERVAL: Duration = Duration::from_millis(100);
/// A client skips updates while it has this many times the chunk queue's size queued.
const LAG_FACTOR: usize = 4;

impl<G: Game> Server<G> {
    /// Does all that is due at the real time `now`, to which the scheduler has been advanced.
    pub(super) fn serve(&mut self, now: Duration) {
        self.now = now;
        self.hub.poll(now);
        if self.is_stopped {
            return self.hub.stop();
        }
        self.receive();
        while !self.is_stopped
            && let Some(tick) = self.scheduler.next_tick()
        {
            self.run_tick();
            self.is_round_due |= tick.update_due();
        }
        if self.is_round_due
            || (self.scheduler.is_paused() && now - self.last_round >= PAUSED_ROUND_INTERVAL)
        {
            self.share_pings();
            self.send_updates();
        }
        self.hub.flush();
        self.write_to_replays(|recorder, _, _| recorder.flush());
        if now - self.last_save >= self.settings.autosave_interval {
            self.autosave();
        }
    }

    /// Ends a connection, if it has not ended, and with it its player's visit.
    pub(super) fn close(&mut self, connection: ConnectionId, reason: Disconnect) {
        self.hub.close(connection, reason.clone()).ok();
        match self.connections.remove(&connection) {
            Some(Connection::Playing(player)) => match self.sessions.get_mut(&player) {
                // Its client has shown these actions as done.
                Some(session) if reason == Disconnect::Quit && session.has_waiting_actions() => {
                    session.has_quit = true
                }
                _ => self.remove_player(player, &reason),
            },
            Some(Connection::Pending(_)) => {
                log::info!("connection {connection} did not log in: {reason}")
            }
            None => {}
        }
    }

    pub(super) fn remove_player(&mut self, player: PlayerId, reason: &Disconnect) {
        if self.sessions.remove(&player).is_some() {
            let entity = self.world().entities.player(player);
            let name = entity
                .and_then(Entity::player)
                .map_or("", |player| player.name());
            log::info!("{name} left: {reason}");
            self.happen(Cause::Leave(player));
        }
    }

    fn receive(&mut self) {
        let mut message = std::mem::take(&mut self.message);
        while let Some(event) = self.hub.receive(&mut message) {
            match event {
                Event::Connected(connection) => {
                    let pending =
                        Pending::new(self.now.saturating_add(self.settings.login_timeout), false);
                    self.connections
                        .entry(connection)
                        .or_insert(Connection::Pending(pending));
                }
                Event::Message(connection, frame) => {
                    if let Err(reason) = self.handle(connection, frame) {
                        self.close(connection, reason);
                    }
                }
                Event::Disconnected(connection, reason) => self.close(connection, reason),
                _ => {}
            }
        }
        self.message = message;

        let is_overdue = |state: &Connection, now| matches!(state, Connection::Pending(pending) if pending.deadline <= now);
        while let Some((&connection, _)) = self
            .connections
            .iter()
            .find(|(_, state)| is_overdue(state, self.now))
        {
            self.close(connection, Disconnect::TimedOut);
        }
    }

    fn handle(&mut self, connection: ConnectionId, frame: Frame<'_>) -> Result<(), Disconnect> {
        match self.connections.get(&connection) {
            Some(&Connection::Playing(player)) => self.handle_playing(player, frame),
            Some(&Connection::Pending(pending)) => {
                let next = self.handle_pending(connection, pending, frame)?;
                self.connections.insert(connection, next);
                Ok(())
            }
            None => Ok(()),
        }
    }

    fn handle_playing(&mut self, player: PlayerId, frame: Frame<'_>) -> Result<(), Disconnect> {
        if frame.id >= FIRST_GAME_PACKET {
            if let Some(mut handle) = self.on_packet.take() {
                handle(self, player, frame);
                self.on_packet = Some(handle);
            }
            return Ok(());
        }
        let clock = self.world().clock;
        let arrival = clock.time() + clock.rates().duration_of(1).mul_f32(self.scheduler.alpha());
        let session = self.sessions.get_mut(&player);
        session.map_or(Ok(()), |session| {
            session
                .handle(frame, &clock, arrival)
                .map_err(protocol_error)
        })
    }

    fn run_tick(&mut self) {
        let mut orders = std::mem::replace(&mut self.orders, Orders::new());
        let clock = self.world().clock;
        for (&player, session) in &mut self.sessions {
            session.give_orders(
                player,
                &clock,
                &self.settings,
                &mut orders,
                &mut self.action_numbers,
            );
        }
        self.simulation.tick(&orders, |index| {
            let denied = ToClient::Denied {
                action: self.action_numbers[index],
            };
            self.replicator
                .announce(Audience::Player(orders.actions[index].0), &denied);
        });
        self.replicator.collect_events(&mut self.simulation.world);
        self.write_to_replays(|recorder, world, settings| recorder.tick(&orders, world, settings));
        orders.clear();
        self.orders = orders;
        self.action_numbers.clear();

        let is_done = |session: &Session<G>| session.has_quit && !session.has_waiting_actions();
        while let Some((&player, _)) = self.sessions.iter().find(|(_, session)| is_done(session)) {
            self.remove_player(player, &Disconnect::Quit);
        }
    }

    fn share_pings(&mut self) {
        let interval = self.settings.ping_share_interval;
        if interval.is_some_and(|interval| self.now - self.last_ping_share >= interval) {
            self.last_ping_share = self.now;
            let millis = |player| {
                Some(
                    self.ping(player)?
                        .as_millis()
                        .try_into()
                        .unwrap_or(u16::MAX),
                )
            };
            let pings = self
                .sessions
                .keys()
                .filter_map(|&player| Some((player, millis(player)?)));
            self.replicator
                .announce(Audience::Everyone, &ToClient::Pings(pings.collect()));
        }
    }

    /// Sends a round of updates. A client that is behind gets none, and later one that covers more.
    pub(super) fn send_updates(&mut self) {
        (self.is_round_due, self.last_round) = (false, self.now);
        let (world, replicator) = (&self.simulation.world, &mut self.replicator);
        let queue_bytes = self.settings.chunk_queue_bytes;
        // No tick will follow, so a client that has asked for fewer updates needs this one too.
        let is_halted = self.is_stopped || self.scheduler.is_paused();
        let mut failed = Vec::new();
        if !self.sessions.is_empty() {
            let viewers = self
                .sessions
                .values_mut()
                .map(|session| &mut session.viewer);
            replicator.begin_round(world, self.scheduler.is_paused(), viewers);
        }
        for session in self.sessions.values_mut() {
            let link = &mut Link(&mut self.hub, session.connection);
            let keeps_up = link.queued_bytes() <= queue_bytes.saturating_mul(LAG_FACTOR);
            if keeps_up && (is_halted || session.wants_update(world.clock.rates())) {
                let acknowledgement = session.take_acknowledgement();
                match session.viewer.send_update(
                    world,
                    replicator,
                    acknowledgement,
                    queue_bytes,
                    link,
                ) {
                    // The channel reports these two itself.
                    Ok(()) | Err(SendError::Closed | SendError::QueueFull { .. }) => {}
                    Err(error) => failed.push((session.connection, protocol_error(error))),
                }
            } else if session.viewer.backlog_bytes(replicator) > self.settings.max_backlog_bytes {
                failed.push((session.connection, Disconnect::TooSlow));
            }
        }
        replicator.end_round(self.sessions.values().map(|session| &session.viewer));
        for (connection, reason) in failed {
            self.close(connection, reason);
        }
    }
}
