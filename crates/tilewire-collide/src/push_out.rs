use std::cmp::Reverse;

use glam::I64Vec2;

use crate::error::Error;
use crate::geometry::{Aabb, Offset};
use crate::mover::{Cover, Scene, World, within_limit};
use crate::options::MoveOptions;
use crate::tiles::Tiles;
use crate::units::TILE;

/// The nearest place where the box overlaps nothing, at most `max_distance` tiles away along each
/// axis; `None` if there is none. A box that is free stays where it is.
///
/// Sideways, it tries the places where a side is on a half-tile line, so among slopes the answer
/// may be up to half a tile along the slope from the very nearest. Of places equally near, the
/// highest is taken, then the leftmost.
///
/// # Errors
///
/// If `max_distance` is not from 0 to [`MoveOptions::MAX_AID`], or the search would cover more
/// than [`MoveOptions::DEFAULT_MAX_TILES`].
pub fn push_out(
    tiles: &(impl Tiles + ?Sized),
    aabb: Aabb,
    max_distance: f64,
) -> Result<Option<Aabb>, Error> {
    if !(0.0..=MoveOptions::MAX_AID).contains(&max_distance) {
        return Err(Error::Invalid(
            "push_out's distance must be from 0 to 16 tiles",
        ));
    }
    let reach = (max_distance * TILE as f64).round() as i64;
    let stops_per_axis = 8 * (reach / TILE + 1) as u64;
    let cover = Cover::new(aabb, Offset::ZERO).swept();
    within_limit(
        cover * stops_per_axis * stops_per_axis,
        MoveOptions::DEFAULT_MAX_TILES,
    )?;

    let scene = Scene::unsettled(World::of_tiles(tiles), aabb, Offset::ZERO)?;
    let cost = |point: &I64Vec2| (point.length_squared(), Reverse(point.y), point.x);
    let mut best: Option<I64Vec2> = None;
    for x in columns(aabb, reach) {
        if best.is_some_and(|best| x * x > best.length_squared()) {
            continue;
        }
        let exits = [1, -1].map(|way| exit(&scene, x, way, reach));
        let in_range = exits
            .into_iter()
            .flatten()
            .filter(|&point| scene.frame.aabb_at(point).is_ok());
        best = in_range.chain(best).min_by_key(cost);
    }
    best.map(|point| scene.frame.aabb_at(point)).transpose()
}

/// The sideways shifts worth trying: none, and each that puts a side on a half-tile line.
fn columns(aabb: Aabb, reach: i64) -> impl Iterator<Item = i64> {
    const HALF: i64 = TILE / 2;
    let aligning =
        move |side: i64| (-reach + (reach - side).rem_euclid(HALF)..=reach).step_by(HALF as usize);
    let sides = [aabb.position().wide().x, aabb.max().wide().x];
    [0].into_iter().chain(sides.into_iter().flat_map(aligning))
}

/// The first free point at `x`, going up or down from the box's own height.
fn exit<T: Tiles + ?Sized>(scene: &Scene<'_, T>, x: i64, way: i64, reach: i64) -> Option<I64Vec2> {
    let mut distance = 0;
    while distance <= reach {
        let point = I64Vec2::new(x, distance * way);
        scene.whole_obstacles(point, point, |obstacle| {
            if obstacle.contains(point) {
                let [bottom, top] = obstacle.span(x);
                let halves = if way > 0 { top } else { -bottom };
                distance = distance.max((halves + 1) / 2);
            }
        });
        if distance == point.y.abs() {
            return Some(point);
        }
    }
    None
}
