//! Where a light between tile centres enters the grid.
//!
//! Any path from the light splits into whole moves and a remainder under three tiles long. So if
//! the 6x6 nearest tiles get their true levels, the spread gives all others theirs, and levels
//! follow the light without a step or a flicker.

use std::array;
use std::f32::consts::SQRT_2;

use crate::grid::{Grid, overlap};
use crate::level::{self, BLOCKED, Level};
use crate::light::Light;
use crate::region::Region;
use crate::spread::{Channel, SQRT_5};
use crate::strips::Strips;

const SIDE: usize = 6;
/// The two columns, and the two rows, whose centres the light is between.
const MIDDLE: [usize; 2] = [2, 3];
/// A light also sees what a tile next to its own sees, by a detour this many times the gap to that
/// tile. So the view around a corner fades in, where it would otherwise switch at the tile's edge.
const DETOUR_PER_GAP: f32 = 4.0;

/// Values for the tiles around a light, by row and then column.
type Patch<T> = [[T; SIDE]; SIDE];

/// Raises the levels around a light, if they are stale.
pub(crate) fn seed(light: &Light, grid: &Grid, stale: &Region, channel: &mut Channel) {
    let Some([x, y]) = grid.in_area(light.tile) else {
        return;
    };
    let own = light.offset.map(|offset| MIDDLE[usize::from(offset < 0.0)]);
    let [left, top] = [x - own[0], y - own[1]];
    let strips = Strips::covering(overlap(left..left + SIDE, grid.area(0)));
    if (top..top + SIDE).all(|y| (stale[y] & strips).is_empty()) {
        return;
    }
    let loss = array::from_fn(|row| {
        let losses = &grid.row(&channel.knight_loss, top + row)[left..left + SIDE];
        array::from_fn(|column| losses[column])
    });
    let brightness = f32::from(level::from_byte(light.color[channel.number]));
    for (y, costs) in (top..).zip(Geometry::new(own, light.offset).costs(&loss)) {
        for (level, cost) in grid.row_mut(&mut channel.level, y)[left..]
            .iter_mut()
            .zip(costs)
        {
            *level = (*level).max((brightness - cost) as Level);
        }
    }
}

/// A light's place in its patch. Lengths are in knight's moves, as losses are.
struct Geometry {
    own: [usize; 2],
    /// From the light to the next column, and the next row, on its nearer side.
    gaps: [f32; 2],
    distances: Patch<f32>,
}

impl Geometry {
    fn new(own: [usize; 2], offset: [f32; 2]) -> Self {
        let along = |axis: usize| -> [f32; SIDE] {
            let position = own[axis] as f32 + offset[axis];
            array::from_fn(|at| (at as f32 - position).abs() / SQRT_5)
        };
        let (dx, dy) = (along(0), along(1));
        let mut distances = [[0.0; SIDE]; SIDE];
        for (row, dy) in distances.iter_mut().zip(dy) {
            *row = dx.map(|dx| path_length(dx, dy));
        }
        Self {
            own,
            gaps: offset.map(|offset| (0.5 - offset.abs()) / SQRT_5),
            distances,
        }
    }

    /// The light's tile and the three around its nearest corner, each with what the cheapest detour
    /// to it costs. A detour may go either way round, so it is the same on both sides of an edge.
    fn viewpoints(&self, loss: &Patch<Level>) -> [([usize; 2], f32); 4] {
        let ([x, y], [gap_x, gap_y]) = (self.own, self.gaps);
        let [next_x, next_y] = self.own.map(|own| MIDDLE[0] + MIDDLE[1] - own);
        let crossing = |gap: f32, a: Level, b: Level| match a.max(b) {
            BLOCKED => f32::INFINITY,
            density => DETOUR_PER_GAP * gap * f32::from(density),
        };
        let [x_first, x_second] = [y, next_y].map(|y| crossing(gap_x, loss[y][x], loss[y][next_x]));
        let [y_first, y_second] = [x, next_x].map(|x| crossing(gap_y, loss[y][x], loss[next_y][x]));
        let diagonal = lesser(x_first + y_second, y_first + x_second);
        [
            ([x, y], 0.0),
            ([next_x, y], lesser(x_first, diagonal + y_second)),
            ([x, next_y], lesser(y_first, diagonal + x_second)),
            ([next_x, next_y], diagonal),
        ]
    }

    /// The least that light loses on its way to each tile.
    fn costs(&self, loss: &Patch<Level>) -> Patch<f32> {
        let mut costs = [[f32::INFINITY; SIDE]; SIDE];
        for (from, detour) in self.viewpoints(loss) {
            if detour == f32::INFINITY {
                continue;
            }
            let densest = densest_between(from, loss);
            for at in 0..SIDE * SIDE {
                let densest = densest.as_flattened()[at];
                let cost = detour + self.distances.as_flattened()[at] * f32::from(densest);
                let least = &mut costs.as_flattened_mut()[at];
                *least = if densest < BLOCKED && cost < *least {
                    cost
                } else {
                    *least
                };
            }
        }
        costs
    }
}

fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The length of the shortest mix of straight, diagonal and knight's moves, whole or in part.
fn path_length(dx: f32, dy: f32) -> f32 {
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let long = greater(dx, dy);
    let short = dx + dy - long;
    let with_straights = (long - 2.0 * short) + short * SQRT_5;
    let with_diagonals = (long - short) * SQRT_5 + (2.0 * short - long) * SQRT_2;
    // The mix that does not fit has a negative count of some move, and comes out shorter.
    greater(with_straights, with_diagonals)
}

/// For each tile, the greatest loss in the rectangle that it spans with `from`.
fn densest_between(from: [usize; 2], loss: &Patch<Level>) -> Patch<Level> {
    let mut densest = *loss;
    for row in &mut densest {
        accumulate_outward(row, from[0], Level::max);
    }
    accumulate_outward(&mut densest, from[1], |a, b| {
        array::from_fn(|x| a[x].max(b[x]))
    });
    densest
}

fn accumulate_outward<T: Copy>(values: &mut [T; SIDE], start: usize, merge: impl Fn(T, T) -> T) {
    for at in start + 1..SIDE {
        values[at] = merge(values[at], values[at - 1]);
    }
    for at in (0..start).rev() {
        values[at] = merge(values[at], values[at + 1]);
    }
}
