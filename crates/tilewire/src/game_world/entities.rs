use std::sync::{Mutex, MutexGuard, PoisonError};

use tilewire_collide::Body;

use super::entity::{Entity, Player};
use super::heirloom::Heirloom;
use super::id_index::IdIndex;
use crate::cells::Cells;
use crate::clock::Clock;
use crate::game::Game;
use crate::ids::{EntityId, PlayerId};

const LISTED: &str = "a player's entity is in the list";

/// A world's entities, in the order in which they were spawned.
pub struct Entities<G: Game> {
    /// Sorted by id. Despawned ones stay until the tick ends, so that indices hold within it.
    pub(crate) list: Heirloom<Vec<Entity<G>>>,
    ids: IdIndex,
    /// Sorted by player.
    pub(crate) players: Vec<(PlayerId, EntityId)>,
    /// For each of `players`, its index in `list`.
    player_indices: Vec<usize>,
    pub(crate) last_entity: EntityId,
    pub(crate) last_player: PlayerId,
    /// The boxes in `list`. Whatever lends an entity out touches it here.
    cells: Mutex<Cells>,
}

impl<G: Game> Entities<G> {
    /// Adds an entity.
    pub fn spawn(&mut self, body: Body, state: G::Entity) -> &mut Entity<G> {
        self.last_entity.0 += 1;
        self.push(Entity::new(self.last_entity, body, state))
    }

    /// An entity, unless it has been despawned.
    pub fn get(&self, id: EntityId) -> Option<&Entity<G>> {
        self.index_of(id).map(|index| &self.list[index])
    }

    /// An entity, unless it has been despawned.
    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut Entity<G>> {
        self.at_mut(self.index_of(id)?)
    }

    /// Several entities at once, unless one has been despawned or is named twice.
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        ids: [EntityId; N],
    ) -> Option<[&mut Entity<G>; N]> {
        let indices = ids.map(|id| self.index_of(id).unwrap_or(usize::MAX));
        (indices.iter()).for_each(|&index| self.cells_mut().touch(index));
        self.list.get_disjoint_mut(indices).ok()
    }

    /// A player's entity, unless it has left.
    pub fn player(&self, id: PlayerId) -> Option<&Entity<G>> {
        self.index_of_player(id).map(|index| &self.list[index])
    }

    /// A player's entity, unless it has left.
    pub fn player_mut(&mut self, id: PlayerId) -> Option<&mut Entity<G>> {
        self.at_mut(self.index_of_player(id)?)
    }

    /// All entities.
    pub fn iter(&self) -> impl Iterator<Item = &Entity<G>> {
        self.list.iter().filter(|entity| !entity.despawned)
    }

    /// All entities.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Entity<G>> {
        self.cells_mut().touch_all();
        self.list.iter_mut().filter(|entity| !entity.despawned)
    }

    /// The players' entities, in the order in which they joined the game.
    pub fn players(&self) -> impl Iterator<Item = &Entity<G>> {
        self.player_indices.iter().map(|&index| &self.list[index])
    }

    pub(crate) fn new() -> Self {
        Self {
            list: Heirloom::default(),
            ids: IdIndex::default(),
            players: Vec::new(),
            player_indices: Vec::new(),
            last_entity: EntityId(0),
            last_player: PlayerId(0),
            cells: Mutex::default(),
        }
    }

    #[inline]
    pub(crate) fn at_mut(&mut self, index: usize) -> Option<&mut Entity<G>> {
        self.cells_mut().touch(index);
        self.list.get_mut(index)
    }

    /// An entity that was despawned in this tick.
    pub(super) fn despawned(&self, id: EntityId) -> Option<&Entity<G>> {
        Some(&self.list[self.place_of(id)?]).filter(|it| it.despawned)
    }

    pub(crate) fn even_if_despawned(&mut self, id: EntityId) -> Option<&mut Entity<G>> {
        self.at_mut(self.place_of(id)?)
    }

    /// Takes a spawn back and, if no other has followed, its id too.
    pub(crate) fn unspawn(&mut self, id: EntityId) {
        if let Some(entity) = self.get_mut(id) {
            entity.despawn();
        }
        if id == self.last_entity && self.list.pop_if(|it| it.id == id && it.despawned).is_some() {
            self.ids.remove(self.list.len());
            self.last_entity.0 -= 1;
            self.cells_mut().touch_all();
        }
    }

    /// Where the entities in `list` now are.
    pub(super) fn cells(&self) -> MutexGuard<'_, Cells> {
        let mut cells = self.cells.lock().unwrap_or_else(PoisonError::into_inner);
        cells.refresh(self.list.len(), |index| self.list[index].body.aabb());
        cells
    }

    #[inline]
    fn cells_mut(&mut self) -> &mut Cells {
        self.cells.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds an entity whose id is above all others.
    pub(crate) fn push(&mut self, entity: Entity<G>) -> &mut Entity<G> {
        let index = self.list.len();
        self.ids.push(entity.id);
        self.list.push(entity);
        &mut self.list[index]
    }

    /// Lists an entity as that of a player.
    pub(crate) fn add_player(&mut self, player: PlayerId, entity: EntityId) {
        let place = self.players.partition_point(|&(other, _)| other < player);
        self.players.insert(place, (player, entity));
        let index = self.place_of(entity).expect(LISTED);
        self.player_indices.insert(place, index);
    }

    pub(super) fn spawn_player(
        &mut self,
        body: Body,
        state: G::Entity,
        new: Player<G>,
    ) -> EntityId {
        let (player, entity) = (new.id, self.spawn(body, state));
        entity.keep_trail();
        entity.player = Some(Box::new(new));
        self.add_player(player, self.last_entity);
        self.last_entity
    }

    pub(crate) fn index_of_player(&self, id: PlayerId) -> Option<usize> {
        let found = self.players.binary_search_by_key(&id, |&(id, _)| id);
        Some(self.player_indices[found.ok()?])
    }

    pub(crate) fn remove_player(&mut self, id: PlayerId) -> Option<Entity<G>> {
        let index = self.index_of_player(id)?;
        self.players.retain(|&(other, _)| other != id);
        self.ids.remove(index);
        self.cells_mut().touch_all();
        let entity = self.list.remove(index);
        self.find_players();
        Some(entity)
    }

    /// Removes the players that `keep` refuses, with their entities.
    pub(super) fn retain_players(&mut self, keep: impl Fn(PlayerId) -> bool) {
        for (id, _) in self.players.clone() {
            if !keep(id) {
                self.remove_player(id);
            }
        }
    }

    pub(crate) fn finish_tick(&mut self, clock: &Clock) {
        let count = self.list.len();
        self.ids.clear();
        self.list.retain_mut(|entity| {
            entity.finish_tick(clock);
            if !entity.despawned {
                self.ids.push(entity.id);
            }
            !entity.despawned
        });
        if self.list.len() != count {
            self.cells_mut().touch_all();
        }
        self.find_players();
    }

    fn find_players(&mut self) {
        self.player_indices.clear();
        for &(_, entity) in &self.players {
            let index = self.place_of(entity).expect(LISTED);
            self.player_indices.push(index);
        }
    }

    /// Its index in `list`, even if it has been despawned.
    fn place_of(&self, id: EntityId) -> Option<usize> {
        (self.ids).get(id, |index| {
            self.list.get(index).is_some_and(|it| it.id == id)
        })
    }

    fn index_of(&self, id: EntityId) -> Option<usize> {
        self.place_of(id)
            .filter(|&index| !self.list[index].despawned)
    }
}
