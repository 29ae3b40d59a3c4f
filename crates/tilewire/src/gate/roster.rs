use std::collections::BTreeMap;
use std::time::Duration;

use log::Level;
use tilewire_channel::{ConnectionId, Disconnect};

use super::accounts::Owner;
use super::counts::{self, Counts};
use super::peer_log::PeerLog;
use crate::ids::PlayerId;
use crate::names::{NameKey, saved_name};
use crate::protocol::login::PublicKey;

/// Who has logged in, and over which connection.
pub(crate) struct Roster {
    members: BTreeMap<PlayerId, Member>,
    /// Those whose link is open.
    players: BTreeMap<ConnectionId, PlayerId>,
    pub(crate) logins: u64,
    pub(crate) departures: Counts,
    /// The id that the next spectator gets, unless they have run out.
    pub(crate) next_spectator: Option<PlayerId>,
    log: PeerLog,
    now: Duration,
}

pub(crate) struct Member {
    pub(crate) connection: ConnectionId,
    pub(crate) name: String,
    pub(crate) key: NameKey,
    pub(super) role: Role,
    /// Whether it is a local client of whoever runs the server.
    pub(super) is_host: bool,
    pub(crate) is_spectator: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// With the key of its token, if it has one.
    Guest(Option<PublicKey>),
    Owner(Owner),
}

impl Member {
    pub(super) fn new(
        connection: ConnectionId,
        name: String,
        role: Role,
        is_spectator: bool,
    ) -> Self {
        Self {
            connection,
            key: NameKey::of(&name),
            name,
            role,
            is_host: false,
            is_spectator,
        }
    }

    pub(crate) fn is_claimed(&self) -> bool {
        matches!(self.role, Role::Owner(_))
    }

    /// Whether `new` is the same person on another link. A local link never dies unnoticed.
    pub(super) fn gives_way_to(&self, new: &Self) -> bool {
        let is_proven = self.role == new.role && self.role != Role::Guest(None);
        is_proven && !self.is_host && saved_name(&self.name) == saved_name(&new.name)
    }
}

impl Roster {
    pub(super) fn new() -> Self {
        Self {
            members: BTreeMap::new(),
            players: BTreeMap::new(),
            logins: 0,
            departures: counts::no_departures(),
            next_spectator: Some(PlayerId::FIRST_SPECTATOR),
            log: PeerLog::new("players who came and went", Level::Info, 500),
            now: Duration::ZERO,
        }
    }

    pub(super) fn poll(&mut self, now: Duration) {
        self.now = now;
        self.log.poll(now);
    }

    pub(crate) fn players(&self) -> usize {
        self.members.len() - self.spectators()
    }

    pub(crate) fn spectators(&self) -> usize {
        self.members.range(PlayerId::FIRST_SPECTATOR..).count()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (PlayerId, &Member)> {
        self.members.iter().map(|(&player, it)| (player, it))
    }

    pub(crate) fn get(&self, player: PlayerId) -> Option<&Member> {
        self.members.get(&player)
    }

    pub(crate) fn with_key(&self, key: &NameKey) -> Option<(PlayerId, &Member)> {
        self.iter().find(|(_, member)| member.key == *key)
    }

    pub(crate) fn player_on(&self, connection: ConnectionId) -> Option<PlayerId> {
        self.players.get(&connection).copied()
    }

    pub(crate) fn insert(&mut self, player: PlayerId, member: Member) {
        let (name, log) = (&member.name, &mut self.log);
        if member.is_spectator {
            log.write(self.now, format_args!("{name} joined as a spectator"));
            self.next_spectator = player.0.checked_add(1).map(PlayerId);
        } else {
            log.write(self.now, format_args!("{name} joined as player {player}"));
        }
        self.logins += 1;
        self.players.insert(member.connection, player);
        self.members.insert(player, member);
    }

    /// Forgets a link that has ended, and returns its player, who is still a member.
    pub(crate) fn unlink(&mut self, connection: ConnectionId) -> Option<PlayerId> {
        self.players.remove(&connection)
    }

    /// Returns the member's connection.
    pub(crate) fn remove(&mut self, player: PlayerId, reason: &Disconnect) -> Option<ConnectionId> {
        let Member {
            connection, name, ..
        } = self.members.remove(&player)?;
        (self.log).write(self.now, format_args!("{name} left: {reason}"));
        let word = counts::departure_word(reason);
        *self.departures.entry(word).or_default() += 1;
        self.unlink(connection);
        Some(connection)
    }
}
