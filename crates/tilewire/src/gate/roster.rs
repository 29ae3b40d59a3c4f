use std::collections::BTreeMap;

use tilewire_channel::ConnectionId;

use crate::identity::name_key;
use crate::ids::PlayerId;

/// Who has logged in, and over which connection.
#[derive(Default)]
pub(crate) struct Roster {
    members: BTreeMap<PlayerId, Member>,
    /// Those whose link is open.
    players: BTreeMap<ConnectionId, PlayerId>,
}

pub(crate) struct Member {
    pub(crate) connection: ConnectionId,
    pub(crate) name: String,
    /// Whether it is a local client of whoever runs the server.
    pub(super) is_host: bool,
}

impl Roster {
    pub(crate) fn len(&self) -> usize {
        self.members.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (PlayerId, &Member)> {
        self.members.iter().map(|(&player, it)| (player, it))
    }

    pub(crate) fn get(&self, player: PlayerId) -> Option<&Member> {
        self.members.get(&player)
    }

    pub(crate) fn named(&self, name: &str) -> Option<(PlayerId, &Member)> {
        let key = name_key(name);
        self.iter().find(|(_, it)| name_key(&it.name) == key)
    }

    pub(crate) fn player_on(&self, connection: ConnectionId) -> Option<PlayerId> {
        self.players.get(&connection).copied()
    }

    pub(crate) fn insert(&mut self, player: PlayerId, member: Member) {
        self.players.insert(member.connection, player);
        self.members.insert(player, member);
    }

    /// Forgets a link that has ended, and returns its player, who is still a member.
    pub(crate) fn unlink(&mut self, connection: ConnectionId) -> Option<PlayerId> {
        self.players.remove(&connection)
    }

    pub(crate) fn remove(&mut self, player: PlayerId) -> Option<Member> {
        let member = self.members.remove(&player)?;
        self.unlink(member.connection);
        Some(member)
    }
}
