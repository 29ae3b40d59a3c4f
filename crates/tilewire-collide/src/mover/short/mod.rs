//! The shortcut: a small box goes less than a tile, and the answer is found in closed form.
//!
//! Whatever it answers is exactly what the general sweep would, with every aid. Whatever it is not
//! sure of, it leaves to the sweep. Among whole tiles it is `squares`, and where other
//! shapes are near, `ground`.

mod corner;
mod ground;
mod outline;
mod squares;
mod window;

pub(crate) use ground::rest;

use glam::IVec2;

use crate::geometry::{Aabb, Offset};
use crate::mover::moved::Moved;
use crate::options::Aids;
use crate::tiles::Tiles;
use crate::units::TILE;

/// The slide that the general sweep would make, or `None` if it is not of the common kind.
#[inline(always)]
pub(crate) fn slide<T: Tiles + ?Sized>(
    tiles: &T,
    start: Aabb,
    offset: Offset,
    aids: Aids,
) -> Option<Moved> {
    let is_short = |distance| (1 - TILE..TILE).contains(&distance);
    if !is_short(offset.0.x) || !is_short(offset.0.y) {
        return None;
    }
    let motion = offset.0.as_ivec2();
    if let Some(moved) = squares::slide(tiles, start, motion, aids) {
        return Some(moved);
    }
    // By way of a local, so that the report above can stay in registers.
    let moved = slide_on_slopes(tiles, start, motion, aids)?;
    Some(moved)
}

#[inline(never)]
fn slide_on_slopes<T: Tiles + ?Sized>(
    tiles: &T,
    start: Aabb,
    motion: IVec2,
    aids: Aids,
) -> Option<Moved> {
    ground::slide(tiles, start, motion, aids)
}
