use std::collections::BTreeMap;

use tilewire_channel::{Disconnect, Hub};

use super::peer::{Pace, Peer};
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::World;
use crate::ids::PlayerId;
use crate::replication::{Outbox, Replicator};
use crate::settings::Settings;

/// The clients in one room, who share the work of a round.
pub(super) struct Group<G: Game> {
    pub(super) peers: BTreeMap<PlayerId, Peer<G>>,
    pub(super) replicator: Replicator,
}

impl<G: Game> Group<G> {
    pub(super) fn new() -> Self {
        Self {
            peers: BTreeMap::new(),
            replicator: Replicator::default(),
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

    /// Sends a round of updates, and returns the players whose links must end.
    pub(super) fn send_updates(
        &mut self,
        world: &World<G>,
        clock: Clock,
        pace: Pace,
        settings: &Settings,
        outbox: &mut Outbox,
        hub: &mut Hub,
    ) -> Vec<(PlayerId, Disconnect)> {
        let viewers = self.peers.values_mut().map(|peer| &mut peer.viewer);
        let frame = self
            .replicator
            .take_frame(world, clock, pace.is_paused, viewers);
        let failed = self.peers.iter_mut().filter_map(|(&player, peer)| {
            let sent = peer.send_update(&frame, pace, settings, outbox, hub);
            Some((player, sent.err()?))
        });
        failed.collect()
    }
}
