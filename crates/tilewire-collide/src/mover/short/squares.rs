//! A short move among whole tiles, with walls and ceilings.
//!
//! The tiles around the box are read once into a word, and all else is masks, with few branches.

use std::hint::select_unpredictable;

use glam::IVec2;

use crate::geometry::Aabb;
use crate::mover::moved::Moved;
use crate::mover::short::corner::{self, Travel};
use crate::mover::short::window::{Span, Window, keep};
use crate::options::Aids;
use crate::units::UNITS_PER_TILE as TILE;
use crate::y_axis::YAxis;

/// The move, or `None` if another shape is near, or an aid may change it.
#[inline(always)]
pub(super) fn slide(
    window: &Window,
    [x, y]: [Span; 2],
    start: Aabb,
    motion: IVec2,
    aids: &Aids,
    y_axis: YAxis,
) -> Option<Moved> {
    let y_down = y_axis == YAxis::Down;
    let falling = (motion.y > 0) == y_down;
    let [walls, one_way] = window.cells()?;
    let floors = walls | keep(one_way, !aids.drop_through);
    let levels = walls | keep(floors, falling);

    // Floors here are a whole tile apart, so a shorter snap finds none and a lower step-up no step.
    let may_snap = (aids.ground_snap > 0) & (aids.ground_snap + motion.y.abs() >= TILE);
    let [along_x, along_y] = match apart([x, y], motion, walls, levels) {
        Some([_, along_y]) if may_snap && along_y.blockers == 0 => return None,
        Some(travel) => travel,
        None if may_snap => return None,
        None => corner::travel([x, y], motion, walls, levels, falling)?,
    };
    let may_step = aids.step_up >= TILE && along_x.blockers != 0;
    let bumps = keep(along_y.blockers, !falling & (aids.corner_correction > 0));
    if may_step || (bumps != 0 && may_dodge(x, motion.x, aids.corner_correction, bumps)) {
        return None;
    }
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
    let contacts = window.contacts(touched, [x, y], y_axis);
    Some(Moved {
        contacts,
        hits: window.contacts(hit, [x, y], y_axis).updated_by(&contacts),
        ..Moved::straight(
            start,
            IVec2::new(along_x.distance, along_y.distance),
            y_axis,
        )
    })
}

/// Whether a shift of up to `correction` might take the box from under all the `ceilings`.
#[inline]
fn may_dodge(x: Span, motion: i32, correction: i32, ceilings: u64) -> bool {
    let shift = correction + motion.abs();
    let escapes = |min, max| ceilings & x.with_ends(min, max).covered() == 0;
    shift >= x.max - x.min
        || (motion >= 0 && escapes(x.min + shift, x.max))
        || (motion <= 0 && escapes(x.min, x.max - shift))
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
