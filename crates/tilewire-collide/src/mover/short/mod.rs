//! The shortcut: a small box goes less than a tile, and the answer is found in closed form.
//!
//! Whatever it answers is exactly what the general sweep would, with every aid. Whatever it is not
//! sure of, it leaves to the sweep. Among whole tiles it is `squares`, and where other
//! shapes are near, `ground`.

mod corner;
mod ground;
mod outline;
mod squares;
mod top;
mod window;

pub(crate) use ground::rest;

use crate::geometry::{Aabb, Offset};
use crate::mover::moved::Moved;
use crate::mover::short::window::Window;
use crate::options::Aids;
use crate::tiles::Tiles;
use crate::units::TILE;

/// The slide that the general sweep would make, or `None` if it is not of the common kind.
#[inline(always)]
pub(crate) fn slide<T: Tiles + ?Sized>(
    tiles: &T,
    start: Aabb,
    offset: Offset,
    aids: &Aids,
) -> Option<Moved> {
    slide_then(tiles, start, offset, aids, false, std::convert::identity)
}

/// As [`slide`], and hands the report to `finish`, which is compiled anew for each kind of move.
///
/// `on_slope` is a guess at where the box stands. It changes only how long the answer takes.
#[inline(always)]
pub(crate) fn slide_then<T: Tiles + ?Sized, R>(
    tiles: &T,
    start: Aabb,
    offset: Offset,
    aids: &Aids,
    on_slope: bool,
    finish: impl FnOnce(Moved) -> R,
) -> Option<R> {
    let is_short = |distance| (1 - TILE..TILE).contains(&distance);
    if !is_short(offset.0.x) || !is_short(offset.0.y) {
        return None;
    }
    let (motion, y_axis) = (offset.0.as_ivec2(), tiles.y_axis());
    if !on_slope && let Some((window, spans)) = Window::read(tiles, start, motion) {
        if window.is_empty() {
            return Some(finish(Moved::straight(start, motion, y_axis)));
        }
        if let Some(moved) = squares::slide(&window, spans, start, motion, aids, y_axis) {
            return Some(finish(moved));
        }
    }
    let stride = ground::slide(tiles, start, motion, aids)?;
    Some(finish(stride.report(start, motion.x, y_axis)))
}
