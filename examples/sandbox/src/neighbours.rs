use tilewire::collide::{Broadphase, Layers};
use tilewire::{Aabb, Body, Entities, EntityId};

use crate::{Sandbox, Thing};

const DROPS: Layers = Layers::from_bits(1);
const ENEMIES: Layers = Layers::from_bits(2);

/// Finds what is near a player without looking at everything. It is rebuilt in each tick, and kept
/// only for its allocations.
#[derive(Clone, Default)]
pub(crate) struct Neighbours {
    broadphase: Broadphase,
    ids: Vec<EntityId>,
    found: Vec<usize>,
}

impl Neighbours {
    pub(crate) fn rebuild(&mut self, entities: &Entities<Sandbox>) {
        self.ids.clear();
        self.broadphase.rebuild(entities.iter().map(|entity| {
            self.ids.push(entity.id());
            let layer = match entity.state {
                Thing::Miner => Layers::NONE,
                Thing::Drop(_) => DROPS,
                Thing::Enemy(_) => ENEMIES,
            };
            (entity.body.aabb(), layer)
        }));
    }

    pub(crate) fn drops_around(
        &mut self,
        aabb: Aabb,
        range: [f64; 2],
    ) -> impl Iterator<Item = EntityId> {
        self.around(aabb, range, DROPS)
    }

    pub(crate) fn enemies_around(
        &mut self,
        aabb: Aabb,
        range: [f64; 2],
    ) -> impl Iterator<Item = EntityId> {
        self.around(aabb, range, ENEMIES)
    }

    fn around(
        &mut self,
        aabb: Aabb,
        [across, up]: [f64; 2],
        layer: Layers,
    ) -> impl Iterator<Item = EntityId> {
        let [x, y] = aabb.center().to_tiles();
        let region = Aabb::from_tiles(x - across, y - up, 2.0 * across, 2.0 * up).unwrap_or(aabb);
        self.broadphase.overlapping(region, layer, &mut self.found);
        self.found.iter().map(|&index| self.ids[index])
    }
}

/// From the middle of one body to the middle of another, in tiles.
pub(crate) fn offset_between(from: &Body, to: &Body) -> [f32; 2] {
    to.aabb().center().relative_to(from.aabb().center())
}
