//! Shares a round of updates among the workers.
//!
//! First each room's frame is taken, side by side. The worker that took it also writes that room's
//! clients, while the frame is in its cache, unless they are a large share of all. Those are left for
//! a second step, in which each client is a part of its own.

use std::collections::BTreeMap;

use tilewire_channel::{Disconnect, Hub};

use super::channels::Channels;
use super::group::{Group, Turn};
use super::peer::Pace;
use crate::game::Game;
use crate::game_world::{RoomName, Rooms};
use crate::ids::PlayerId;
use crate::replication::Outbox;
use crate::settings::Settings;
use crate::workers::{Task, Workers};

/// One worker writes a room that has at most one in so many of the clients, or at most a few.
const SMALL_SHARE: usize = 32;
const FEW_CLIENTS: usize = 8;

#[derive(Default)]
pub(super) struct Round {
    by_room: Task<Desk>,
    by_client: Task<Desk>,
    /// Empty, and kept for its allocation.
    channels: Channels<'static>,
}

/// What one worker keeps for itself.
#[derive(Default)]
struct Desk {
    outbox: Outbox,
    failed: Vec<(PlayerId, Disconnect)>,
}

impl Round {
    /// Returns the players whose links must end, in order.
    pub(super) fn run<G: Game>(
        &mut self,
        groups: &mut BTreeMap<RoomName, Group<G>>,
        rooms: &Rooms<G>,
        hub: &mut Hub,
        workers: &mut Workers,
        pace: Pace,
        settings: &Settings,
    ) -> Vec<(PlayerId, Disconnect)> {
        let channels = std::mem::take(&mut self.channels).of(hub);
        let world_of = |room: &str| rooms.get(room).expect("a group's clients are in its room");
        let send = |(player, peer, frame): Turn<'_, G>, desk: &mut Desk| {
            let sent = peer.send_update(&frame, pace, settings, &mut desk.outbox, &channels);
            desk.failed.extend(sent.err().map(|why| (player, why)));
        };
        let sizes = groups.values().map(|group| group.peers.len());
        let most_in_small = (sizes.clone().sum::<usize>() / SMALL_SHARE).max(FEW_CLIENTS);
        let in_large = sizes.filter(|&size| size > most_in_small).sum();

        let (count, parts) = (groups.len(), groups.iter_mut());
        workers.run(&mut self.by_room, count, parts, |(room, group), desk| {
            let world = world_of(room);
            group.begin_round(world, rooms.clock());
            if group.peers.len() <= most_in_small {
                (group.turns(world, pace.is_paused)).for_each(|turn| send(turn, desk));
            }
        });
        let turns = (groups.iter_mut())
            .filter(|(_, group)| group.peers.len() > most_in_small)
            .flat_map(|(room, group)| group.turns(world_of(room), pace.is_paused));
        workers.run(&mut self.by_client, in_large, turns, send);
        self.channels = channels.emptied();

        let desks = (self.by_room.states.iter_mut()).chain(&mut self.by_client.states);
        let mut failed: Vec<_> = desks.flat_map(|desk| desk.failed.drain(..)).collect();
        failed.sort_by_key(|&(player, _)| player);
        failed
    }
}
