use glam::I64Vec2;

use crate::contact::Surface;
use crate::error::Error;
use crate::geometry::{Aabb, Offset, TilePos};
use crate::mover::{Scene, World};
use crate::tiles::Tiles;

/// A tile whose solid part shares some area with the box: the one with the least x, then y.
///
/// Touching is not overlapping, and one-way tiles are never overlapped.
///
/// # Errors
///
/// If the box covers more than [`DEFAULT_MAX_TILES`](crate::MoveOptions::DEFAULT_MAX_TILES).
pub fn overlap(tiles: &(impl Tiles + ?Sized), aabb: Aabb) -> Result<Option<TilePos>, Error> {
    let scene = Scene::unsettled(World::of_tiles(tiles), aabb, Offset::ZERO)?;
    let mut first: Option<TilePos> = None;
    scene.whole_obstacles(I64Vec2::ZERO, I64Vec2::ZERO, |obstacle| {
        if let Surface::Tile(tile) = obstacle.surface
            && obstacle.contains(I64Vec2::ZERO)
        {
            first = Some(first.map_or(tile, |other| other.min(tile)));
        }
    });
    Ok(first)
}
