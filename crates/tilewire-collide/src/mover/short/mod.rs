//! The common move, in closed form: a small box goes less than a tile, among whole tiles.
//!
//! The tiles around the box are read once into a word, and all else is masks, with few branches.

mod corner;
mod window;

use std::hint::select_unpredictable;

use glam::IVec2;

use crate::geometry::{Aabb, Offset};
use crate::mover::moved::Moved;
use crate::mover::short::corner::Travel;
use crate::mover::short::window::{Span, Window, keep};
use crate::tiles::Tiles;
use crate::units::TILE;
use crate::y_axis::YAxis;

/// The move that the exact sweep would make, or `None` if it is not of the common kind.
#[inline(always)]
pub(crate) fn slide<T: Tiles + ?Sized>(
    tiles: &T,
    start: Aabb,
    offset: Offset,
    drop_through: bool,
) -> Option<Moved> {
    let is_short = |distance| (1 - TILE..TILE).contains(&distance);
    if !is_short(offset.0.x) || !is_short(offset.0.y) {
        return None;
    }
    let motion = offset.0.as_ivec2();
    let (window, [x, y]) = Window::read(tiles, start, motion)?;
    let y_down = tiles.y_axis() == YAxis::Down;
    let falling = (motion.y > 0) == y_down;
    let arrive = |travel: IVec2| {
        let aabb = start.nudged(travel);
        let has_risen = !falling & (travel.y != 0);
        let peak = if has_risen { aabb } else { start }.position();
        Moved {
            peak,
            ..Moved::at(aabb)
        }
    };
    if window.is_empty() {
        return Some(arrive(motion));
    }

    let [walls, one_way] = window.cells()?;
    let floors = walls | keep(one_way, !drop_through);
    let levels = walls | keep(floors, falling);

    let [along_x, along_y] = match apart([x, y], motion, walls, levels) {
        Some(travel) => travel,
        None => corner::travel([x, y], motion, walls, levels, falling)?,
    };
    let (x, y) = (x.moved(along_x.distance), y.moved(along_y.distance));
    let [left, right] = x.touched();
    let [lesser, greater] = y.touched();
    let [under, over] = if y_down {
        [greater, lesser]
    } else {
        [lesser, greater]
    };

    let (columns, rows) = (x.covered(), y.covered());
    let touched = [
        under & columns & floors,
        over & columns & walls,
        left & rows & walls,
        right & rows & walls,
    ];
    let [level, wall] = [along_y.blockers, along_x.blockers];
    let hit = [
        keep(level, falling),
        keep(level, !falling),
        keep(wall, motion.x < 0),
        keep(wall, motion.x >= 0),
    ];
    let contacts = window.contacts(touched, [x, y], tiles.y_axis());
    Some(Moved {
        contacts,
        hits: window
            .contacts(hit, [x, y], tiles.y_axis())
            .updated_by(&contacts),
        ..arrive(IVec2::new(along_x.distance, along_y.distance))
    })
}

/// The move, if neither axis depends on when the other gets anywhere: each is either free, or
/// blocked by a tile that is in its way from start to end.
#[inline(always)]
fn apart([x, y]: [Span; 2], motion: IVec2, walls: u64, levels: u64) -> Option<[Travel; 2]> {
    let (columns, rows) = (x.covered(), y.covered());
    let (next_columns, next_rows) = (x.moved(motion.x).covered(), y.moved(motion.y).covered());
    let (new_column, new_row) = (next_columns & !columns, next_rows & !rows);
    let x_blockers = walls & new_column & rows & next_rows;
    let y_blockers = levels & new_row & columns & next_columns;

    let swept_columns = columns | keep(new_column, x_blockers == 0);
    let in_the_way = walls & rows | keep(levels & new_row, y_blockers == 0);
    let travel = |span: Span, motion: i32, blockers| Travel {
        distance: select_unpredictable(blockers == 0, motion, span.to_next_line(motion > 0)),
        blockers,
    };
    (in_the_way & swept_columns == 0).then(|| {
        [
            travel(x, motion.x, x_blockers),
            travel(y, motion.y, y_blockers),
        ]
    })
}
