//! Which of a world's entities are in a region, or on a ray.

use tilewire_collide::{Aabb, Body, Ray, RayHit};

use super::entities::Entities;
use super::entity::{Entity, Player};
use crate::found::{self, Found};
use crate::game::Game;
use crate::ids::EntityId;
use crate::solids::{Bodies, Solid};

/// In the order of their ids.
pub(crate) fn in_region<G: Game>(
    entities: &Entities<G>,
    region: Aabb,
) -> impl Iterator<Item = &Entity<G>> {
    at(entities, entities.cells().in_region(region))
}

pub(crate) fn on_ray<G: Game>(entities: &Entities<G>, ray: Ray) -> Vec<(Found, RayHit<()>)> {
    let indices = entities.cells().beside_ray(ray);
    found::on_ray(ray, at(entities, indices).map(Found::of))
}

/// A world's bodies, with the rules that give their colliders.
pub(crate) struct WorldBodies<'a, G: Game>(pub(crate) &'a G, pub(crate) &'a mut Entities<G>);

impl<G: Game> Bodies for WorldBodies<'_, G> {
    fn solids_in(&self, region: Aabb) -> Vec<Solid> {
        let near = in_region(self.1, region);
        near.filter_map(|entity| entity.solid(self.0)).collect()
    }

    fn body(&self, id: EntityId) -> Body {
        self.1.get(id).expect("it was found a moment ago").body
    }

    fn set_body(&mut self, id: EntityId, body: Body) {
        if let Some(entity) = self.1.even_if_despawned(id) {
            entity.body = body;
        }
    }
}

impl Found {
    pub(crate) fn of<G: Game>(entity: &Entity<G>) -> Self {
        Self {
            id: entity.id,
            player: entity.player().map(Player::id),
            aabb: entity.body.aabb(),
        }
    }
}

fn at<G: Game>(entities: &Entities<G>, indices: Vec<usize>) -> impl Iterator<Item = &Entity<G>> {
    let listed = indices.into_iter().map(|index| &entities.list[index]);
    listed.filter(|entity| !entity.despawned)
}
