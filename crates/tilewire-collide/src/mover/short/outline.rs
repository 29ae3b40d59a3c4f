//! The top of each shape that is a floor, as a table made from the hulls.

use crate::shape::Shape;
use crate::units::UNITS_PER_TILE as TILE;
use crate::y_axis::YAxis;

/// Further from its tile than any floor is, in half units.
pub(super) const FAR: i32 = 5 * TILE;

/// A shape's top, in half units above its tile's bottom: a line, and the level at which it ends.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub(super) left: i32,
    pub(super) rate: i32,
    pub(super) high: i32,
    /// It is solid from its top down.
    pub(super) can_be_step: bool,
}

/// For each shape, as it is and mirrored.
pub(super) static OUTLINES: [[Outline; Shape::ALL.len()]; 2] = [outlines(1), outlines(-1)];

const fn outlines(way: i64) -> [Outline; Shape::ALL.len()] {
    const fn level(high: i32, can_be_step: bool) -> Outline {
        Outline {
            left: high,
            rate: 0,
            high,
            can_be_step,
        }
    }
    // What is not a floor counts as so high that the box is in it, and so is left to the sweep.
    let mut outlines = [level(FAR, false); Shape::ALL.len()];
    outlines[0] = level(-FAR, true);
    let mut index = 1;
    while index < outlines.len() {
        let shape = Shape::ALL[index];
        if let Some(hull) = shape.hull(YAxis::Up)
            && hull.min.x == 0
            && hull.min.y == 0
            && hull.max.x == TILE as i64
        {
            let flat = level(2 * hull.max.y as i32, !shape.is_one_way());
            match hull.slope {
                None => outlines[index] = flat,
                Some(slope) if slope.normal.y > 0 => {
                    let rate = (-2 * way * slope.normal.x / slope.normal.y) as i32;
                    let left = if rate > 0 {
                        flat.high - rate * TILE
                    } else {
                        flat.high
                    };
                    outlines[index] = Outline { left, rate, ..flat };
                }
                Some(_) => {}
            }
        }
        index += 1;
    }
    outlines
}
