use tilewire_collide::{Aabb, Ray, RayHit};

use crate::ids::{EntityId, PlayerId};

/// An entity that is in a region or on a ray. See [`World::near`](crate::World::near).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// Its id.
    pub id: EntityId,
    /// The player that it is, if it is one.
    pub player: Option<PlayerId>,
    /// Its box.
    pub aabb: Aabb,
}

/// Those of `candidates` that `ray` gets into, the nearest first, and then in the order of their ids.
pub(crate) fn on_ray(
    ray: Ray,
    candidates: impl Iterator<Item = Found>,
) -> Vec<(Found, RayHit<()>)> {
    let hits = candidates.filter_map(|found| Some((found, ray.cast_at_box(found.aabb)?)));
    let mut hits: Vec<_> = hits.collect();
    hits.sort_by(|a, b| a.1.time().total_cmp(&b.1.time()).then(a.0.id.cmp(&b.0.id)));
    hits
}
