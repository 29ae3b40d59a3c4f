//! Which entities one client is told of in one round. Nothing else decides that.

use tilewire_collide::{Aabb, Body};

use super::frame::Frame;
use super::snapshot::Entry;
use crate::game::Game;
use crate::game_world::{Entity, can_see};
use crate::ids::EntityId;

pub(super) struct Sight<'a, G: Game> {
    pub(super) frame: &'a Frame<'a, G>,
    /// The player whose sight it is. A camera has none, and nothing is hidden from it.
    pub(super) own: Option<&'a Entity<G>>,
    /// The indices in the snapshot of the entities that are near enough to keep, in order.
    pub(super) nearby: &'a [u32],
    /// Where an entity must be to be added.
    pub(super) inner: Aabb,
    /// Those that need not be near, in order.
    pub(super) distant: &'a [EntityId],
}

impl<'a, G: Game> Sight<'a, G> {
    /// The indices in the snapshot of the entities that the client may have, in order.
    #[inline]
    pub(super) fn entities(&self, buffer: &'a mut Vec<u32>) -> impl Iterator<Item = u32> {
        let mut candidates = self.nearby;
        if !self.distant.is_empty() {
            let entries = &self.frame.snapshot.entries;
            let index_of = |id| entries.binary_search_by_key(id, |entry| entry.id).ok();
            buffer.clear();
            buffer.extend(self.nearby);
            buffer.extend(self.distant.iter().filter_map(index_of).map(|it| it as u32));
            buffer.sort_unstable();
            buffer.dedup();
            candidates = buffer;
        }
        // No look-up here can panic, so none is left for a game that hides nothing.
        candidates.iter().copied().filter(|&index| {
            let pair = self.own.zip(self.frame.entity(index));
            pair.is_none_or(|(own, entity)| can_see(self.frame.world, own, entity))
        })
    }

    /// Whether one of those is to be added, if the client does not have it.
    #[inline]
    pub(super) fn takes_in(&self, entry: &Entry) -> bool {
        entry.aabb.overlaps(self.inner) || self.distant.binary_search(&entry.id).is_ok()
    }

    /// The body of the entity with this index in the snapshot.
    pub(super) fn body(&self, index: u32) -> &'a Body {
        let entity = self.frame.entity(index);
        &entity.expect("a snapshot is of its frame's world").body
    }
}
