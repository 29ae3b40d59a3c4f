use std::ops::Range;
use std::time::Duration;

use tilewire_codec::encode;
use tilewire_collide::Aabb;

use super::sights::Sights;
use crate::game::Game;
use crate::game_world::World;
use crate::ids::EntityId;
use crate::protocol::Pose;

/// What clients may know of a world at one update. It is the baseline of those who got that update.
#[derive(Clone, Default)]
pub(super) struct Picture {
    /// Counts from 1. The empty picture, which a new client has, is 0.
    pub(super) serial: u64,
    pub(super) time: Duration,
    /// Sorted. Each entity has one index in this, `boxes` and `entries`, which lie apart because
    /// they are read at different times.
    pub(super) ids: Vec<EntityId>,
    pub(super) boxes: Vec<Aabb>,
    entries: Vec<Entry>,
    views: Vec<u8>,
    pub(super) global: Vec<u8>,
}

#[derive(Clone)]
struct Entry {
    pose: Pose,
    view: Range<u32>,
}

impl Picture {
    /// Takes in the entities that may be in sight, and tells `sights` of them.
    pub(super) fn take<G: Game>(&mut self, world: &World<G>, previous: &Self, sights: &mut Sights) {
        self.serial = previous.serial + 1;
        self.time = world.clock.time();
        self.ids.clear();
        self.boxes.clear();
        self.entries.clear();
        self.views.clear();
        let game = world.game();
        for entity in world.entities.iter() {
            let (aabb, start) = (entity.body.aabb(), self.views.len());
            if !sights.may_see(aabb) {
                continue;
            }
            if let Err(error) = encode(&game.view(entity), &mut self.views) {
                log::error!(
                    "entity {} is hidden, as its view cannot be sent: {error}",
                    entity.id
                );
                continue;
            }
            let mut pose = Pose::of(&entity.body, entity.teleports);
            if game.is_ballistic(entity) {
                let earlier = previous
                    .ids
                    .binary_search(&entity.id)
                    .ok()
                    .map(|index| &previous.entries[index].pose);
                pose = pose.in_flight(&entity.body, self.time, earlier);
            }
            let view = start as u32..self.views.len() as u32;
            sights.spot(self.ids.len() as u32, aabb);
            self.ids.push(entity.id);
            self.boxes.push(aabb);
            self.entries.push(Entry { pose, view });
        }
        self.global.clear();
        if let Err(error) = encode(&world.global, &mut self.global) {
            log::error!("the global state cannot be sent: {error}");
            self.global.clone_from(&previous.global);
        }
    }

    #[inline]
    pub(super) fn pose_and_view(&self, index: usize) -> (&Pose, &[u8]) {
        let Entry { pose, view } = &self.entries[index];
        (pose, &self.views[view.start as usize..view.end as usize])
    }
}
