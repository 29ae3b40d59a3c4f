//! One world with its players: their inputs go in, and their updates come out.

mod input_queue;
mod session;

use std::collections::BTreeMap;
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Hub, SendError};
use tilewire_codec::{DecodeError, Frame};

use self::session::Session;
use crate::commands::{CommandError, Commands};
use crate::game::Game;
use crate::game_world::{Audience, World};
use crate::ids::PlayerId;
use crate::protocol::ToClient;
use crate::replication::{Link, Replicator, Viewer};
use crate::settings::Settings;
use crate::simulation::{Cause, Orders, OrdersOf, Simulation};

/// A client skips updates while it has this many times the chunk queue's size queued.
const LAG_FACTOR: usize = 4;

/// Whether game time runs.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) is_paused: bool,
    pub(crate) is_stopped: bool,
}

pub(crate) struct Room<G: Game> {
    simulation: Simulation<G>,
    sessions: BTreeMap<PlayerId, Session<G>>,
    replicator: Replicator,
    /// What the players did in the latest tick.
    orders: OrdersOf<G>,
    action_numbers: Vec<u64>,
}

impl<G: Game> Room<G> {
    /// Those who were playing when the world was saved are not here now, so they leave.
    pub(crate) fn new(world: World<G>) -> Self {
        let mut room = Self {
            simulation: Simulation::new(world),
            sessions: BTreeMap::new(),
            replicator: Replicator::default(),
            orders: Orders::new(),
            action_numbers: Vec::new(),
        };
        for (player, _) in room.world().entities.players.clone() {
            room.apply(Cause::Leave(player)).ok();
        }
        room
    }

    pub(crate) fn world(&self) -> &World<G> {
        &self.simulation.world
    }

    /// The game's own commands.
    pub(crate) fn commands(&self) -> Commands<World<G>> {
        self.simulation.commands()
    }

    /// The id that the next player to join will get.
    pub(crate) fn next_player(&self) -> Option<PlayerId> {
        self.simulation.next_player()
    }

    /// Welcomes the client of a player who is about to join, or a new client of one who plays.
    pub(crate) fn add_client(
        &mut self,
        player: PlayerId,
        connection: ConnectionId,
        hub: &mut Hub,
        settings: &Settings,
    ) -> Result<(), SendError> {
        let (world, link) = (&self.simulation.world, &mut Link(hub, connection));
        let viewer = Viewer::welcome(Some(player), true, world, &self.replicator, link)?;
        let session = Session::new(connection, viewer, settings);
        self.sessions.insert(player, session);
        Ok(())
    }

    pub(crate) fn remove_client(&mut self, player: PlayerId) {
        self.sessions.remove(&player);
    }

    /// Notes that a client has quit, and says whether its player stays for actions that are still
    /// waiting. The client has shown those as done.
    pub(crate) fn stays_after_quitting(&mut self, player: PlayerId) -> bool {
        self.sessions.get_mut(&player).is_some_and(|session| {
            session.has_quit = true;
            session.has_waiting_actions()
        })
    }

    /// A player who has quit, and whose last action has run.
    pub(crate) fn next_to_leave(&self) -> Option<PlayerId> {
        let is_done = |session: &Session<G>| session.has_quit && !session.has_waiting_actions();
        let mut sessions = self.sessions.iter();
        sessions.find_map(|(&player, session)| is_done(session).then_some(player))
    }

    /// Takes a message that came when the share `alpha` of the time to the next tick had passed.
    pub(crate) fn receive(
        &mut self,
        player: PlayerId,
        frame: Frame<'_>,
        alpha: f32,
    ) -> Result<(), DecodeError> {
        let clock = self.world().clock;
        let arrival = clock.time() + clock.rates().duration_of(1).mul_f32(alpha);
        let session = self.sessions.get_mut(&player);
        session.map_or(Ok(()), |session| session.handle(frame, &clock, arrival))
    }

    /// Changes the world between two ticks. Only a command has an answer, or can fail.
    pub(crate) fn apply(&mut self, cause: Cause<'_>) -> Result<String, CommandError> {
        let answer = self.simulation.apply(cause);
        self.replicator
            .announce_cause(cause, &mut self.simulation.world);
        answer
    }

    /// Runs a tick, and returns what a replay needs of it.
    pub(crate) fn tick(&mut self, settings: &Settings) -> (&OrdersOf<G>, &World<G>) {
        let (clock, orders) = (self.simulation.world.clock, &mut self.orders);
        orders.clear();
        self.action_numbers.clear();
        for (&player, session) in &mut self.sessions {
            session.give_orders(player, &clock, settings, orders, &mut self.action_numbers);
        }
        self.simulation.tick(orders, |index| {
            let denied = ToClient::Denied {
                action: self.action_numbers[index],
            };
            self.replicator
                .announce(Audience::Player(orders.actions[index].0), &denied);
        });
        self.replicator.collect_events(&mut self.simulation.world);
        (orders, &self.simulation.world)
    }

    /// Tells every client these round trips.
    pub(crate) fn share_pings(&mut self, pings: impl Iterator<Item = (PlayerId, Duration)>) {
        let millis = |ping: Duration| ping.as_millis().try_into().unwrap_or(u16::MAX);
        let pings = pings.map(|(player, ping)| (player, millis(ping))).collect();
        self.replicator
            .announce(Audience::Everyone, &ToClient::Pings(pings));
    }

    /// Sends a round of updates, and returns the players whose links must end. A client that is
    /// behind gets no update, and later one that covers more.
    pub(crate) fn send_updates(
        &mut self,
        hub: &mut Hub,
        pace: Pace,
        settings: &Settings,
    ) -> Vec<(PlayerId, Disconnect)> {
        let (world, replicator) = (&self.simulation.world, &mut self.replicator);
        let queue_bytes = settings.chunk_queue_bytes;
        // No tick will follow, so a client that has asked for fewer updates needs this one too.
        let is_halted = pace.is_stopped || pace.is_paused;
        let mut failed = Vec::new();
        if !self.sessions.is_empty() {
            let viewers = self
                .sessions
                .values_mut()
                .map(|session| &mut session.viewer);
            replicator.begin_round(world, pace.is_paused, viewers);
        }
        for (&player, session) in &mut self.sessions {
            let link = &mut Link(hub, session.connection);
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
                    Err(error) => {
                        failed.push((player, Disconnect::ProtocolError(error.to_string())))
                    }
                }
            } else if session.viewer.backlog_bytes(replicator) > settings.max_backlog_bytes {
                failed.push((player, Disconnect::TooSlow));
            }
        }
        replicator.end_round(self.sessions.values().map(|session| &session.viewer));
        failed
    }
}
