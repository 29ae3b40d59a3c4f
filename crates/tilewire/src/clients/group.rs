use std::collections::BTreeMap;
use std::time::Duration;

use super::peer::Peer;
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::World;
use crate::ids::PlayerId;
use crate::replication::{Frame, Replicator};
use crate::stopwatch::{RecentMean, Stopwatch};

pub(super) type Turn<'a, G> = (PlayerId, &'a mut Peer<G>, Frame<'a, G>);

/// The clients in one room, who share the work of a round.
pub(super) struct Group<G: Game> {
    pub(super) peers: BTreeMap<PlayerId, Peer<G>>,
    pub(super) replicator: Replicator,
    /// How long a round takes, on all workers together.
    pub(super) round_time: RecentMean,
    /// How long the latest one took to begin.
    frame_time: Option<Duration>,
}

impl<G: Game> Group<G> {
    pub(super) fn new() -> Self {
        Self {
            peers: BTreeMap::new(),
            replicator: Replicator::default(),
            round_time: RecentMean::default(),
            frame_time: None,
        }
    }

    /// Takes in a client. It gets this room in the next round, and all that is announced from now on.
    pub(super) fn attach(&mut self, player: PlayerId, mut peer: Peer<G>) {
        peer.viewer.restart();
        self.replicator.enter(&mut peer.viewer);
        self.peers.insert(player, peer);
    }

    /// Takes a client out, with all that was announced to it so far.
    pub(super) fn detach(&mut self, player: PlayerId) -> Option<Peer<G>> {
        let mut peer = self.peers.remove(&player)?;
        self.replicator.leave(&mut peer.viewer);
        Some(peer)
    }

    /// Has every client start afresh, as if it came from another room.
    pub(super) fn restart(&mut self) {
        let old = std::mem::replace(self, Self::new());
        for (player, mut peer) in old.peers {
            old.replicator.leave(&mut peer.viewer);
            self.attach(player, peer);
        }
    }

    /// Does the work of a round that its clients share.
    pub(super) fn begin_round(&mut self, world: &World<G>, clock: Clock) {
        let mut stopwatch = Stopwatch::start();
        let mut send_time = Duration::ZERO;
        let viewers = self.peers.values_mut().map(|peer| {
            send_time += peer.send_time;
            &mut peer.viewer
        });
        self.replicator.begin_round(world, clock, viewers);
        if let Some(frame_time) = self.frame_time.replace(stopwatch.lap()) {
            self.round_time.add(frame_time + send_time);
        }
    }

    /// The rest of that round: each client, with the frame that it is to be sent.
    pub(super) fn turns<'a>(
        &'a mut self,
        world: &'a World<G>,
        is_paused: bool,
    ) -> impl Iterator<Item = Turn<'a, G>> {
        let replicator = &self.replicator;
        let peers = self.peers.iter_mut();
        peers.map(move |(&player, peer)| (player, peer, replicator.frame(world, is_paused)))
    }
}
