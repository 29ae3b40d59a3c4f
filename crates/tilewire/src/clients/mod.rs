//! The clients that have logged in: their inputs go in, and their updates come out.
//!
//! Each is in the [`Group`] of its player's room, and follows the player through doors. A
//! spectator is in that of the room which it is shown.

mod channels;
mod group;
mod input_queue;
mod peer;
mod round;
mod spectator;

pub(crate) use peer::{Pace, Peer};

use std::collections::BTreeMap;
use std::ops::Bound;
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Hub};

use self::group::Group;
use self::round::Round;
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::{MAIN_ROOM, News, RoomName, Rooms};
use crate::ids::PlayerId;
use crate::protocol::{Notice, ToClient};
use crate::settings::Settings;
use crate::simulation::TickInputOf;
use crate::workers::Workers;

pub(crate) struct Clients<G: Game> {
    /// Only rooms with a client have one.
    groups: BTreeMap<RoomName, Group<G>>,
    whereabouts: BTreeMap<PlayerId, RoomName>,
    /// Those whose player is about to enter a room.
    in_transit: BTreeMap<PlayerId, Peer<G>>,
    round: Round,
}

impl<G: Game> Clients<G> {
    pub(crate) fn new() -> Self {
        Self {
            groups: BTreeMap::new(),
            whereabouts: BTreeMap::new(),
            in_transit: BTreeMap::new(),
            round: Round::default(),
        }
    }

    /// Takes in the client of a player who is about to join, a new client of one who plays, or a
    /// spectator. It is welcomed in the next round.
    pub(crate) fn add(&mut self, player: PlayerId, connection: ConnectionId, settings: &Settings) {
        let peer = Peer::new(player, connection, settings);
        match self.group_of(player) {
            Some(group) => group.attach(player, peer),
            None if player.is_spectator() => self.place(player, peer, MAIN_ROOM.into()),
            None => drop(self.in_transit.insert(player, peer)),
        }
    }

    /// Takes a client out, with all that was announced to it so far.
    pub(crate) fn remove(&mut self, player: PlayerId) -> Option<Peer<G>> {
        let room = self.whereabouts.remove(&player)?;
        let group = self.groups.get_mut(&room)?;
        let peer = group.detach(player);
        if group.peers.is_empty() {
            self.groups.remove(&room);
        }
        peer
    }

    pub(crate) fn get_mut(&mut self, player: PlayerId) -> Option<&mut Peer<G>> {
        self.group_of(player)?.peers.get_mut(&player)
    }

    /// A player who has quit, and whose last action has run.
    pub(crate) fn next_to_leave(&self) -> Option<PlayerId> {
        let mut peers = self.groups.values().flat_map(|group| &group.peers);
        peers.find_map(|(&player, peer)| peer.is_done().then_some(player))
    }

    /// Fills in what the players do in the tick at which `clock` stands.
    pub(crate) fn take_due(
        &mut self,
        clock: &Clock,
        settings: &Settings,
        due: &mut TickInputOf<G>,
    ) {
        due.clear();
        for group in self.groups.values_mut() {
            for (&player, peer) in &mut group.peers {
                peer.take_due(player, clock, settings, due, |refused| {
                    group.replicator.announce_denial(player, refused);
                });
            }
        }
    }

    /// Tells a player that its action was refused.
    pub(crate) fn deny(&mut self, player: PlayerId, action: &G::Action) {
        if let Some(group) = self.group_of(player) {
            group.replicator.announce_denial(player, action);
        }
    }

    /// Passes on what has happened in a room, and moves a client whose player has moved.
    pub(crate) fn tell(&mut self, room: RoomName, news: News<G>) {
        match news {
            News::Entered { player, .. } => {
                if let Some(peer) = self.in_transit.remove(&player) {
                    self.place(player, peer, room.clone());
                }
                self.bring_followers(player, &room);
            }
            News::Left(player, _) => {
                let peer = self.remove(player);
                self.in_transit.extend(peer.map(|peer| (player, peer)));
            }
            News::Replaced => self
                .groups
                .get_mut(&room)
                .into_iter()
                .for_each(Group::restart),
            News::Event(..) | News::Said(_) => {}
        }
        if let Some(group) = self.groups.get_mut(&room) {
            group.replicator.announce_news(news);
        }
    }

    /// Tells every client the round trips of the players in its room.
    pub(crate) fn share_pings(&mut self, ping_of: impl Fn(PlayerId) -> Option<Duration>) {
        let millis = |ping: Duration| ping.as_millis().try_into().unwrap_or(u16::MAX);
        for group in self.groups.values_mut() {
            let players = group.peers.keys().filter(|it| !it.is_spectator());
            let pings = players.filter_map(|&player| Some((player, millis(ping_of(player)?))));
            group.replicator.announce(&Notice::Pings(pings.collect()));
        }
    }

    /// Sends a round of updates, and returns the players whose links must end. A client that is
    /// behind gets no update, and later one that covers more.
    pub(crate) fn send_updates(
        &mut self,
        rooms: &Rooms<G>,
        hub: &mut Hub,
        workers: &mut Workers,
        pace: Pace,
        settings: &Settings,
    ) -> Vec<(PlayerId, Disconnect)> {
        self.aim_spectators(rooms, hub, pace.now);
        (self.round).run(&mut self.groups, rooms, hub, workers, pace, settings)
    }

    /// How long a round of updates takes for a room, on all workers together.
    pub(crate) fn round_time(&self, room: &str) -> Duration {
        let group = self.groups.get(room);
        group.map_or(Duration::ZERO, |group| group.round_time.get())
    }

    /// Points each spectator's viewer at what its camera is set on. One that cuts to another player
    /// or room starts afresh, so that its client never shows a mix of the two.
    fn aim_spectators(&mut self, rooms: &Rooms<G>, hub: &mut Hub, now: Duration) {
        let mut last = None;
        while let Some(id) = self.spectator_after(last) {
            last = Some(id);
            let peer = self.get_mut(id).expect("it has whereabouts");
            let spectator = peer.spectator.as_mut().expect("it has a spectator's id");
            let shot = spectator.aim(rooms, now);
            peer.viewer.camera = shot.tile;
            if (peer.viewer.player != shot.player || self.whereabouts[&id] != shot.world.room)
                && let Some(mut peer) = self.remove(id)
            {
                peer.viewer.player = shot.player;
                // If the link has ended, the hub says so next.
                (hub.send_packet(peer.connection, &ToClient::Following(shot.player))).ok();
                self.place(id, peer, shot.world.room.clone());
            }
        }
    }

    /// Moves a player's followers along at once, so that they hear how it is greeted.
    fn bring_followers(&mut self, player: PlayerId, room: &RoomName) {
        let mut last = None;
        while let Some(id) = self.spectator_after(last) {
            last = Some(id);
            if (self.get_mut(id)).is_some_and(|it| it.viewer.player == Some(player))
                && let Some(peer) = self.remove(id)
            {
                self.place(id, peer, room.clone());
            }
        }
    }

    fn spectator_after(&self, last: Option<PlayerId>) -> Option<PlayerId> {
        let from = last.map_or(Bound::Included(PlayerId::FIRST_SPECTATOR), Bound::Excluded);
        Some(*self.whereabouts.range((from, Bound::Unbounded)).next()?.0)
    }

    fn place(&mut self, player: PlayerId, peer: Peer<G>, room: RoomName) {
        let group = self.groups.entry(room.clone()).or_insert_with(Group::new);
        group.attach(player, peer);
        self.whereabouts.insert(player, room);
    }

    fn group_of(&mut self, player: PlayerId) -> Option<&mut Group<G>> {
        self.groups.get_mut(self.whereabouts.get(&player)?)
    }
}
