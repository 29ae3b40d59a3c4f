use std::ops::Range;
use std::time::Duration;

use tilewire_codec::{EncodeError, encode};
use tilewire_collide::Aabb;

use super::sights::Sights;
use crate::protocol::Pose;
use crate::{EntityId, Game, World};

/// What clients may know of a world at one update. It is the baseline of those who got that update.
#[derive(Clone, Default)]
pub(super) struct Picture {
    /// Counts from 1. The empty picture, which a new client has, is 0.
    serial: u64,
    pub(super) time: Duration,
    /// Sorted. Each entity has one index in this, `boxes` and `entries`, which lie apart because
    /// every viewer reads many ids, and only the first to see an entity reads its entry.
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

    fn pose_and_view(&self, index: usize) -> (&Pose, &[u8]) {
        let Entry { pose, view } = &self.entries[index];
        (pose, &self.views[view.start as usize..view.end as usize])
    }
}

/// This round's changes to entities, each encoded once for each baseline.
#[derive(Default)]
pub(super) struct Changes {
    /// The serials of the baselines in use, and for each a slot for every entity in `slots`.
    baselines: Vec<u64>,
    slots: Vec<Option<Range<u32>>>,
    bytes: Vec<u8>,
}

/// Where the changes from one baseline are kept.
#[derive(Clone, Copy)]
pub(super) struct Since(usize);

impl Changes {
    /// Starts a round with the changes since the last, which most viewers need. To make them in
    /// order is much faster than as they are asked for.
    pub(super) fn begin(&mut self, old: &Picture, now: &Picture) {
        self.baselines.clear();
        self.slots.clear();
        self.bytes.clear();
        let since = self.since(Some(old), now);
        let mut earlier = old.ids.iter().enumerate().peekable();
        for (index, id) in now.ids.iter().enumerate() {
            while earlier.next_if(|&(_, other)| other < id).is_some() {}
            if let Some((before, _)) = earlier.next_if(|&(_, other)| other == id) {
                // A failure comes again for the viewer that asks.
                self.get(since, Some((old, before)), (now, index)).ok();
            }
        }
    }

    pub(super) fn since(&mut self, baseline: Option<&Picture>, now: &Picture) -> Since {
        let serial = baseline.map_or(0, |baseline| baseline.serial);
        let known = self.baselines.iter().position(|&other| other == serial);
        let index = known.unwrap_or_else(|| {
            self.baselines.push(serial);
            self.slots
                .resize(self.baselines.len() * now.entries.len(), None);
            self.baselines.len() - 1
        });
        Since(index * now.entries.len())
    }

    /// The change to the entity at `index` in `now`, from its entry in the baseline or from nothing.
    #[inline]
    pub(super) fn get(
        &mut self,
        since: Since,
        old: Option<(&Picture, usize)>,
        (now, index): (&Picture, usize),
    ) -> Result<&[u8], EncodeError> {
        let slot = &mut self.slots[since.0 + index];
        let range = match slot {
            Some(range) => range,
            None => {
                let (start, nothing) = (self.bytes.len(), Pose::default());
                let old = old.map_or((&nothing, &[][..]), |(old, index)| old.pose_and_view(index));
                let (pose, view) = now.pose_and_view(index);
                pose.write_change(view, old, now.time, &mut self.bytes)?;
                slot.insert(start as u32..self.bytes.len() as u32)
            }
        };
        Ok(&self.bytes[range.start as usize..range.end as usize])
    }
}
