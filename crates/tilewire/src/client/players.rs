use std::collections::BTreeMap;
use std::time::Duration;

use tilewire_codec::DecodeError;

use crate::ids::{EntityId, PlayerId};
use crate::names::printable;
use crate::protocol::PlayerInfo;
use crate::protocol::limits::{MAX_LISTED_PLAYERS, MAX_NAME_BYTES};

/// The players that a client lists. A leaver stays for as long as its entity is drawn.
#[derive(Default)]
pub(super) struct Players {
    /// Sorted by entity, which is the order in which they joined.
    pub(super) list: Vec<PlayerInfo>,
    /// Each one's newest entity.
    entities: BTreeMap<PlayerId, EntityId>,
    /// The last answer of [`own_entity`](Self::own_entity), until the list changes.
    own: Option<(PlayerId, EntityId)>,
}

impl Players {
    /// Lists a player, unless it is listed, and returns it with its name made printable.
    pub(super) fn add(&mut self, mut player: PlayerInfo) -> Result<PlayerInfo, DecodeError> {
        if self.list.len() >= MAX_LISTED_PLAYERS {
            return Err(DecodeError::invalid("too many players have joined"));
        }
        if player.name.len() > MAX_NAME_BYTES {
            return Err(DecodeError::invalid("a player's name is too long"));
        }
        player.name = printable(&player.name);
        if let Err(index) = self.index_of(player.entity) {
            let newest = self.entities.entry(player.id).or_insert(player.entity);
            *newest = player.entity.max(*newest);
            self.list.insert(index, player.clone());
            self.own = None;
        }
        Ok(player)
    }

    pub(super) fn remove(&mut self, entity: EntityId) {
        if let Ok(index) = self.index_of(entity) {
            let id = self.list.remove(index).id;
            self.own = None;
            if self.entity_of(id) == Some(entity) {
                self.entities.remove(&id);
            }
        }
    }

    /// Takes round trips in milliseconds. They mostly come in the list's order, which saves a search.
    pub(super) fn set_pings(&mut self, pings: &[(PlayerId, u16)]) {
        let (mut next, is_each_listed_once) = (0, self.list.len() == self.entities.len());
        for &(id, millis) in pings {
            let is_next = is_each_listed_once && self.list.get(next).is_some_and(|it| it.id == id);
            let search = || self.index_of(self.entity_of(id)?).ok();
            if let Some(index) = is_next.then_some(next).or_else(search) {
                self.list[index].ping = Some(Duration::from_millis(millis.into()));
                next = index + 1;
            }
        }
    }

    pub(super) fn entity_of(&self, id: PlayerId) -> Option<EntityId> {
        self.entities.get(&id).copied()
    }

    /// The same, for the one player that every update asks about.
    pub(super) fn own_entity(&mut self, id: PlayerId) -> Option<EntityId> {
        if self.own.is_none_or(|(player, _)| player != id) {
            self.own = self.entity_of(id).map(|entity| (id, entity));
        }
        self.own.map(|(_, entity)| entity)
    }

    pub(super) fn with_entity(&self, entity: EntityId) -> Option<&PlayerInfo> {
        Some(&self.list[self.index_of(entity).ok()?])
    }

    fn index_of(&self, entity: EntityId) -> Result<usize, usize> {
        self.list
            .binary_search_by_key(&entity, |player| player.entity)
    }
}
