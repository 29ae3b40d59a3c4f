//! Which of a world's entities are in a region, or on a ray.

use tilewire_collide::{Aabb, Body, Position, Ray, RayHit, Size, UNITS_PER_TILE};

use super::cells::Cells;
use super::entities::Entities;
use super::entity::{Entity, Player};
use crate::found::{self, Found};
use crate::game::Game;
use crate::ids::EntityId;
use crate::solids::{Bodies, Solid};

/// A ray is looked along in pieces of up to this many units.
const PIECE_UNITS: u64 = 4 * UNITS_PER_TILE as u64;

/// In the order of their ids.
pub(crate) fn in_region<G: Game>(
    entities: &Entities<G>,
    region: Aabb,
) -> impl Iterator<Item = &Entity<G>> {
    let mut indices = Vec::new();
    entities.cells().overlapping(region, &mut indices);
    at(entities, indices)
}

pub(crate) fn on_ray<G: Game>(entities: &Entities<G>, ray: Ray) -> Vec<(Found, RayHit<()>)> {
    let indices = beside_ray(&entities.cells(), ray);
    match indices {
        Some(indices) => found::on_ray(ray, at(entities, indices).map(Found::of)),
        None => found::on_ray(ray, entities.iter().map(Found::of)),
    }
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

fn at<G: Game>(
    entities: &Entities<G>,
    mut indices: Vec<usize>,
) -> impl Iterator<Item = &Entity<G>> {
    indices.sort_unstable();
    indices.dedup();
    let listed = indices.into_iter().map(|index| &entities.list[index]);
    listed.filter(|entity| !entity.despawned)
}

/// All that the ray may hit, or `None` if it is quicker to try every entity.
fn beside_ray(cells: &Cells, ray: Ray) -> Option<Vec<usize>> {
    let (start, way) = (ray.start().to_units(), (ray.end() - ray.start()).to_units());
    let length = way[0].unsigned_abs().max(way[1].unsigned_abs());
    let count = length.div_ceil(PIECE_UNITS).max(1) as i64;
    let point =
        |at: i64| [0, 1].map(|axis| (i64::from(start[axis]) + way[axis] * at / count) as i32);
    let mut indices = Vec::new();
    for piece in 0..count {
        let (from, to) = (point(piece), point(piece + 1));
        // The ends are rounded, by under a unit.
        let least = Position::from_units([0, 1].map(|axis| from[axis].min(to[axis]) - 2));
        let size = Size::from_units([0, 1].map(|axis| (from[axis] - to[axis]).abs() + 4));
        let region = Aabb::new(least.ok()?, size.ok()?).ok()?;
        if cells.is_slower_than_a_scan(region, count as usize) {
            return None;
        }
        cells.overlapping(region, &mut indices);
    }
    Some(indices)
}
