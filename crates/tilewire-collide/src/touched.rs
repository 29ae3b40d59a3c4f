//! The tiles that a box passes over.

use std::ops::Range;

use glam::I64Vec2;

use crate::error::Error;
use crate::geometry::{Aabb, Position, Size, TilePos};
use crate::mover::{Cover, within_limit};
use crate::options::MoveOptions;
use crate::units::{TILE, TILE_SHIFT};

/// Replaces the contents of `out` with every tile that a box of `size` overlaps as it goes
/// straight from each position of `path` to the next: spikes, coins, water.
///
/// Tiles are listed as the box enters them, whatever they hold. One that it leaves and enters again
/// is listed again. The path of a slide comes from [`move_box_traced`](crate::move_box_traced) or
/// [`Body::step_traced`](crate::Body::step_traced).
///
/// ```
/// use tilewire_collide::{Position, Size, TilePos, tiles_touched};
///
/// let path = [Position::ORIGIN, Position::from_tiles(1.5, 0.0)?];
/// let mut touched = Vec::new();
/// tiles_touched(Size::TILE, &path, &mut touched)?;
/// assert_eq!(touched, [0, 1, 2].map(|x| TilePos::new(x, 0)));
/// # Ok::<(), tilewire_collide::Error>(())
/// ```
///
/// # Errors
///
/// If the box leaves the range, or covers more than [`MoveOptions::DEFAULT_MAX_TILES`]. `out` is
/// then unchanged.
pub fn tiles_touched(size: Size, path: &[Position], out: &mut Vec<TilePos>) -> Result<(), Error> {
    let mut tiles: u64 = 0;
    for (index, &to) in path.iter().enumerate() {
        let leg = to - path[index.saturating_sub(1)];
        tiles = tiles.saturating_add(Cover::new(Aabb::new(to, size)?, leg).swept());
    }
    within_limit(tiles, MoveOptions::DEFAULT_MAX_TILES)?;

    out.clear();
    if let Some(start) = path.first() {
        let [columns, rows] =
            [0, 1].map(|axis| Axis::new(*start, *start, size, axis).covered(0, 1));
        list(columns, rows, out);
    }
    for leg in path.windows(2) {
        enter_tiles(
            [0, 1].map(|axis| Axis::new(leg[0], leg[1], size, axis)),
            out,
        );
    }
    Ok(())
}

/// Lists the tiles that one straight leg enters, a column or a row at a time.
fn enter_tiles([mut x, mut y]: [Axis; 2], out: &mut Vec<TilePos>) {
    loop {
        let x_is_first = x.gap * y.distance <= y.gap * x.distance;
        if x.gap < x.distance && (x_is_first || y.gap >= y.distance) {
            let rows = y.covered(x.gap, x.distance);
            list(x.enter(), rows, out);
        } else if y.gap < y.distance {
            let columns = x.covered(y.gap, y.distance);
            list(columns, y.enter(), out);
        } else {
            return;
        }
    }
}

fn list(columns: Range<i32>, rows: Range<i32>, out: &mut Vec<TilePos>) {
    out.extend(rows.flat_map(|y| columns.clone().map(move |x| TilePos::new(x, y))));
}

/// One axis of a leg, mirrored if need be so that the box moves forwards.
struct Axis {
    backwards: bool,
    /// Where the trailing side starts.
    tail: i128,
    distance: i128,
    /// The next line of tiles to be entered, and how far the box goes before it does.
    next: i32,
    gap: i128,
}

impl Axis {
    fn new(from: Position, to: Position, size: Size, axis: usize) -> Self {
        let pick = |vector: I64Vec2| vector[axis];
        let (start, size, motion) = (pick(from.wide()), pick(size.wide()), pick((to - from).0));
        let tail = if motion < 0 { -(start + size) } else { start };
        let next = (tail + size + TILE - 1) >> TILE_SHIFT;
        Self {
            backwards: motion < 0,
            tail: tail.into(),
            distance: motion.abs().into(),
            next: next as i32,
            gap: (next * TILE - tail - size).into(),
        }
    }

    /// The lines that the box has entered, and has not left by the share `part / whole` of the leg.
    fn covered(&self, part: i128, whole: i128) -> Range<i32> {
        let tail = self.tail + self.distance * part / whole;
        self.unmirrored((tail >> TILE_SHIFT) as i32..self.next)
    }

    fn enter(&mut self) -> Range<i32> {
        self.next += 1;
        self.gap += i128::from(TILE);
        self.unmirrored(self.next - 1..self.next)
    }

    fn unmirrored(&self, lines: Range<i32>) -> Range<i32> {
        if self.backwards {
            -lines.end..-lines.start
        } else {
            lines
        }
    }
}
