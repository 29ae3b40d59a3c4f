//! One world with its players: their inputs go in, and their updates come out.

mod input_queue;
mod peer;

pub(crate) use peer::{Pace, Peer};

use std::collections::BTreeMap;
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Hub};
use tilewire_codec::{DecodeError, Frame};

use crate::commands::{CommandError, Commands};
use crate::game::Game;
use crate::game_world::World;
use crate::ids::PlayerId;
use crate::protocol::Notice;
use crate::replication::{Outbox, Replicator};
use crate::settings::Settings;
use crate::simulation::{Cause, Orders, OrdersOf, Simulation};

pub(crate) struct Room<G: Game> {
    simulation: Simulation<G>,
    peers: BTreeMap<PlayerId, Peer<G>>,
    replicator: Replicator,
    /// What the players did in the latest tick.
    orders: OrdersOf<G>,
    outbox: Outbox,
}

impl<G: Game> Room<G> {
    /// Those who were playing when the world was saved are not here now, so they leave.
    pub(crate) fn new(world: World<G>) -> Self {
        let mut room = Self {
            simulation: Simulation::new(world),
            peers: BTreeMap::new(),
            replicator: Replicator::default(),
            orders: Orders::new(),
            outbox: Outbox::default(),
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

    /// Takes in the client of a player who is about to join, or a new client of one who plays. It
    /// is welcomed in the next round.
    pub(crate) fn add_client(
        &mut self,
        player: PlayerId,
        connection: ConnectionId,
        settings: &Settings,
    ) {
        self.attach(player, Peer::new(player, connection, settings));
    }

    /// Takes a client out, with all that was announced to it so far.
    pub(crate) fn detach(&mut self, player: PlayerId) -> Option<Peer<G>> {
        let mut peer = self.peers.remove(&player)?;
        self.replicator.leave(&mut peer.viewer);
        Some(peer)
    }

    /// Takes in a client, which gets this world in the next round, and all that is announced from
    /// now on. Its waiting inputs and actions run here.
    pub(crate) fn attach(&mut self, player: PlayerId, mut peer: Peer<G>) {
        peer.viewer.restart();
        self.replicator.enter(&mut peer.viewer);
        self.peers.insert(player, peer);
    }

    pub(crate) fn peer_mut(&mut self, player: PlayerId) -> Option<&mut Peer<G>> {
        self.peers.get_mut(&player)
    }

    /// Notes that a client has quit, and says whether its player stays for actions that are still
    /// waiting. The client has shown those as done.
    pub(crate) fn stays_after_quitting(&mut self, player: PlayerId) -> bool {
        self.peers.get_mut(&player).is_some_and(|peer| {
            peer.has_quit = true;
            peer.has_waiting_actions()
        })
    }

    /// A player who has quit, and whose last action has run.
    pub(crate) fn next_to_leave(&self) -> Option<PlayerId> {
        let is_done = |peer: &Peer<G>| peer.has_quit && !peer.has_waiting_actions();
        let mut peers = self.peers.iter();
        peers.find_map(|(&player, peer)| is_done(peer).then_some(player))
    }

    /// Takes a message that came at the real time `now`, when the share `alpha` of the time to the
    /// next tick had passed.
    pub(crate) fn receive(
        &mut self,
        player: PlayerId,
        frame: Frame<'_>,
        now: Duration,
        alpha: f32,
    ) -> Result<(), DecodeError> {
        let clock = self.world().clock;
        let arrival = clock.time() + clock.rates().duration_of(1).mul_f32(alpha);
        let peer = self.peers.get_mut(&player);
        peer.map_or(Ok(()), |peer| peer.handle(frame, &clock, arrival, now))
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
        for (&player, peer) in &mut self.peers {
            peer.take_due(player, &clock, settings, orders);
        }
        self.simulation.tick(orders, |index| {
            let (player, action, _) = &orders.actions[index];
            self.replicator.announce_denial(*player, action);
        });
        self.replicator.collect_events(&mut self.simulation.world);
        (orders, &self.simulation.world)
    }

    /// Tells every client these round trips.
    pub(crate) fn share_pings(&mut self, pings: impl Iterator<Item = (PlayerId, Duration)>) {
        let millis = |ping: Duration| ping.as_millis().try_into().unwrap_or(u16::MAX);
        let pings = pings.map(|(player, ping)| (player, millis(ping))).collect();
        self.replicator.announce(&Notice::Pings(pings));
    }

    /// Sends a round of updates, and returns the players whose links must end. A client that is
    /// behind gets no update, and later one that covers more.
    pub(crate) fn send_updates(
        &mut self,
        hub: &mut Hub,
        pace: Pace,
        settings: &Settings,
    ) -> Vec<(PlayerId, Disconnect)> {
        if self.peers.is_empty() {
            self.replicator.skip_round();
            return Vec::new();
        }
        let viewers = self.peers.values_mut().map(|peer| &mut peer.viewer);
        let frame = (self.replicator).take_frame(&self.simulation.world, pace.is_paused, viewers);
        let mut failed = Vec::new();
        for (&player, peer) in &mut self.peers {
            if let Err(reason) = peer.send_update(&frame, pace, settings, &mut self.outbox, hub) {
                failed.push((player, reason));
            }
        }
        failed
    }
}
