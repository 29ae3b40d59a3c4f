//! One straight slide, by the quickest way that gives the exact answer.

use crate::error::Error;
use crate::geometry::{Aabb, Offset};
use crate::mover::moved::Moved;
use crate::mover::short;
use crate::mover::slide::{Slider, Trail, Walk};
use crate::mover::world::{World, is_clear_of_solids};
use crate::options::Aids;
use crate::tiles::Tiles;

/// What would come of one plain slide.
pub(super) fn probe<T: Tiles + ?Sized>(
    world: World<'_, T>,
    start: Aabb,
    offset: Offset,
) -> Result<Moved, Error> {
    let mut moved = Moved::at(start);
    slide_on(&mut moved, world, offset, Walk::default(), None)?;
    Ok(moved)
}

/// Adds one straight slide to `moved`, by the quickest way that gives the exact answer.
pub(super) fn slide_on<T: Tiles + ?Sized>(
    moved: &mut Moved,
    world: World<'_, T>,
    offset: Offset,
    walk: Walk,
    trail: Trail<'_>,
) -> Result<(), Error> {
    let (start, y_axis) = (moved.aabb, world.tiles.y_axis());
    let aids = Aids {
        step_up: walk.step_up,
        ground_snap: walk.ground_snap,
        corner_correction: 0,
        drop_through: world.drop_through,
    };
    if trail.is_none()
        && !walk.was_shifted
        && is_clear_of_solids(world.solids, start, aids)
        && let Some(leg) = short::slide(world.tiles, start, offset, &aids)
    {
        moved.extend(&leg, y_axis);
    } else {
        moved.extend(
            &Slider::new(world, start, offset, trail)?.slide(walk)?,
            y_axis,
        );
    }
    Ok(())
}
