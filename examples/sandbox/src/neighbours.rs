//! What is near a body, from middle to middle.

use tilewire::{Aabb, Body, EntityId, Found, World};

use crate::Sandbox;

/// The entities whose middles are within `range` of a box's, across and up, and the ways there.
pub(crate) fn around(
    world: &World<Sandbox>,
    aabb: Aabb,
    range: [f32; 2],
) -> impl Iterator<Item = (Found, [f32; 2])> + use<> {
    let near = world.near(aabb.grown(range[0].into(), range[1].into()));
    near.into_iter().filter_map(move |found| {
        let way = found.aabb.center().relative_to(aabb.center());
        (way[0].abs() <= range[0] && way[1].abs() <= range[1]).then_some((found, way))
    })
}

/// Where several players want one thing, they have it in this order: roughly from left to right.
pub(crate) fn precedence(id: EntityId, aabb: Aabb) -> (i32, EntityId) {
    (aabb.center().tile().x.max(0) / 8, id)
}

/// From the middle of one body to the middle of another, in tiles.
pub(crate) fn offset_between(from: &Body, to: &Body) -> [f32; 2] {
    to.aabb().center().relative_to(from.aabb().center())
}
