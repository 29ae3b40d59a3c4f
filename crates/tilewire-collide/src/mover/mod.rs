//! Moving a box among tiles and moving solids.

mod carry;
mod corridor;
mod cover;
mod journey;
mod leg;
mod moved;
mod obstacle;
mod scene;
pub(crate) mod short;
mod slide;
mod sweep_hit;
mod world;

pub(crate) use cover::{Cover, within_limit};
pub(crate) use journey::Journey;
pub use moved::Moved;
pub(crate) use obstacle::Edge;
pub(crate) use scene::Scene;
pub(crate) use slide::Trail;
pub use sweep_hit::SweepHit;
pub(crate) use world::{World, is_clear_of_solids};

use crate::error::Error;
use crate::geometry::{Aabb, Offset, Position};
use crate::mover::slide::Slider;
use crate::options::{Aids, MoveOptions};
use crate::solid::MovingSolid;
use crate::tiles::Tiles;

/// Moves a box by `offset`, along the true diagonal, sliding along whatever blocks it.
///
/// A component of the motion is held back while, and only while, a face blocks it. On an exact
/// corner the horizontal one wins. On a slope it is kept, and the height follows the surface.
///
/// # Errors
///
/// If the box would end out of range, or cover more than [`MoveOptions::DEFAULT_MAX_TILES`].
#[inline]
pub fn move_and_slide(
    tiles: &(impl Tiles + ?Sized),
    aabb: Aabb,
    offset: Offset,
) -> Result<Moved, Error> {
    move_box(tiles, aabb, offset, &const { MoveOptions::new() })
}

/// As [`move_and_slide`], with a character's aids or another response.
#[inline]
pub fn move_box(
    tiles: &(impl Tiles + ?Sized),
    aabb: Aabb,
    offset: Offset,
    options: &MoveOptions,
) -> Result<Moved, Error> {
    move_box_among(tiles, &[], aabb, offset, options)
}

/// As [`move_box`], while `solids` move too. They carry and push the box, and then it moves.
#[inline]
pub fn move_box_among(
    tiles: &(impl Tiles + ?Sized),
    solids: &[MovingSolid],
    aabb: Aabb,
    offset: Offset,
    options: &MoveOptions,
) -> Result<Moved, Error> {
    if options.is_slide()
        && is_clear_of_solids(solids, aabb, options.aids)
        && let Some(moved) = short::slide(tiles, aabb, offset, &options.aids)
    {
        return Ok(moved);
    }
    // By way of a local, so that the report above can stay in registers.
    let moved = travel(tiles, solids, aabb, offset, options, None)?;
    Ok(moved)
}

/// As [`move_box_among`], and replaces the contents of `path` with positions along the way.
///
/// The box went straight from each to the next, to within a unit.
/// [`tiles_touched`](crate::tiles_touched) takes such a path.
pub fn move_box_traced(
    tiles: &(impl Tiles + ?Sized),
    solids: &[MovingSolid],
    aabb: Aabb,
    offset: Offset,
    options: &MoveOptions,
    path: &mut Vec<Position>,
) -> Result<Moved, Error> {
    travel(tiles, solids, aabb, offset, options, Some(path))
}

/// The first face that would block a box on its way along `offset`, with no sliding.
///
/// A box that ends just touching a face, or passes along one, has not hit it.
///
/// # Errors
///
/// As for [`move_and_slide`].
pub fn sweep(
    tiles: &(impl Tiles + ?Sized),
    aabb: Aabb,
    offset: Offset,
) -> Result<Option<SweepHit>, Error> {
    if short::slide(tiles, aabb, offset, &Aids::NONE).is_some_and(|moved| moved.hits.is_empty()) {
        return Ok(None);
    }
    let (_, hit) = Slider::new(World::of_tiles(tiles), aabb, offset, None)?.sweep()?;
    Ok(hit)
}

#[inline(never)]
fn travel<T: Tiles + ?Sized>(
    tiles: &T,
    solids: &[MovingSolid],
    aabb: Aabb,
    offset: Offset,
    options: &MoveOptions,
    trail: Trail<'_>,
) -> Result<Moved, Error> {
    let rising = offset.0.y * tiles.y_axis().up() > 0;
    let mut journey = Journey::begin(tiles, solids, aabb, rising, options, trail)?;
    journey.travel(offset)?;
    Ok(journey.moved)
}
