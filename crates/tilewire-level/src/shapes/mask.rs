//! What a drawing covers of each tile, and which shape that is.
//!
//! A tile is sampled at 16 by 16 points. So a drawing made by hand matches if its edges are within
//! about 1/32 of a tile, and several drawings in one tile add up. Here, y always grows downwards.

use std::ops::{BitOr, Range};
use std::sync::LazyLock;

use tilewire_collide::Shape;

use super::names::solid_of;
use crate::geometry::extent;

const SAMPLES: usize = 16;
const STEP: f64 = 1.0 / SAMPLES as f64;

/// The corners of a figure, in tiles.
pub(super) type Outline = Vec<[f64; 2]>;

/// The samples that are covered, row by row from the top. The lowest bit is on the left.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mask([u16; SAMPLES]);

/// The corners of the shapes that block from all sides, in half tiles. A floor starts with its top.
const CORNERS: &[(Shape, &[[u8; 2]])] = &[
    (Shape::EMPTY, &[]),
    (Shape::SOLID, &[[0, 0], [2, 0], [2, 2], [0, 2]]),
    (Shape::HALF_BOTTOM, &[[0, 1], [2, 1], [2, 2], [0, 2]]),
    (Shape::HALF_TOP, &[[0, 0], [2, 0], [2, 1], [0, 1]]),
    (Shape::HALF_LEFT, &[[0, 0], [1, 0], [1, 2], [0, 2]]),
    (Shape::HALF_RIGHT, &[[1, 0], [2, 0], [2, 2], [1, 2]]),
    (Shape::FLOOR_RISING_RIGHT, &[[0, 2], [2, 0], [2, 2]]),
    (Shape::FLOOR_RISING_LEFT, &[[0, 0], [2, 2], [0, 2]]),
    (Shape::CEILING_RISING_RIGHT, &[[0, 0], [2, 0], [0, 2]]),
    (Shape::CEILING_RISING_LEFT, &[[0, 0], [2, 0], [2, 2]]),
    (Shape::GENTLE_RISING_RIGHT_LOW, &[[2, 1], [2, 2], [0, 2]]),
    (
        Shape::GENTLE_RISING_RIGHT_HIGH,
        &[[0, 1], [2, 0], [2, 2], [0, 2]],
    ),
    (Shape::GENTLE_RISING_LEFT_LOW, &[[0, 1], [2, 2], [0, 2]]),
    (
        Shape::GENTLE_RISING_LEFT_HIGH,
        &[[0, 0], [2, 1], [2, 2], [0, 2]],
    ),
];

/// A shape in the tile (0, 0). A one-way shape gives the solid one with the same top.
pub(super) fn outline_of(shape: Shape) -> Outline {
    let solid = solid_of(shape).unwrap_or(shape);
    let corners = CORNERS
        .iter()
        .filter(|entry| entry.0 == solid)
        .flat_map(|entry| entry.1);
    corners
        .map(|corner| corner.map(|halves| f64::from(halves) / 2.0))
        .collect()
}

/// The corners of a shape, for drawing it: clockwise as the player sees them, from (0, 0) at the
/// tile's top left to (1, 1). A one-way shape has only the two ends of its top.
///
/// ```
/// use tilewire_level::{Shape, shape_corners};
///
/// assert_eq!(shape_corners(Shape::FLOOR_RISING_LEFT), [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
/// assert_eq!(shape_corners(Shape::ONE_WAY_RISING_RIGHT), [[0.0, 1.0], [1.0, 0.0]]);
/// assert_eq!(shape_corners(Shape::ONE_WAY), [[0.0, 0.0], [1.0, 0.0]]);
/// ```
pub fn shape_corners(shape: Shape) -> Vec<[f64; 2]> {
    let mut corners = outline_of(shape);
    if shape.is_one_way() {
        corners.truncate(2);
    }
    corners
}

/// Each shape, with the samples that it must cover and those that it may. They differ in the
/// samples that lie on a slope, or next to it.
static PATTERNS: LazyLock<Vec<(Shape, Mask, Mask)>> = LazyLock::new(|| {
    let pattern = |&(shape, _): &(Shape, _)| {
        let [raised, lowered] = [-0.4 * STEP, 0.4 * STEP].map(|shift| {
            let outline = outline_of(shape)
                .iter()
                .map(|&[x, y]| [x, y + shift])
                .collect();
            fill_row(&[outline], 0, 0..1)[0]
        });
        (shape, raised.zip(lowered, |a, b| a & b), raised | lowered)
    };
    CORNERS.iter().map(pattern).collect()
});

impl Mask {
    /// The samples that a shape may cover. A one-way shape covers only those along its top.
    pub(super) fn of(shape: Shape) -> Self {
        if let Some(solid) = solid_of(shape) {
            let Self(rows) = Self::of(solid);
            let above = |row: usize| row.checked_sub(1).map_or(0, |row| rows[row]);
            return Self(std::array::from_fn(|row| rows[row] & !above(row)));
        }
        let pattern = PATTERNS.iter().find(|pattern| pattern.0 == shape);
        pattern.map_or_else(Self::default, |pattern| pattern.2)
    }

    pub(super) fn shape(self) -> Option<Shape> {
        let fits =
            |&&(_, must, may): &&(Shape, Self, Self)| self | must == self && self | may == may;
        PATTERNS.iter().find(fits).map(|pattern| pattern.0)
    }

    fn zip(self, other: Self, join: impl Fn(u16, u16) -> u16) -> Self {
        Self(std::array::from_fn(|row| join(self.0[row], other.0[row])))
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

/// The columns and rows that some outlines reach into, within `limits`.
pub(super) fn reach(outlines: &[Outline], limits: [Range<i32>; 2]) -> [Range<i32>; 2] {
    let [min, max] = extent(outlines.iter().flatten().copied()).unwrap_or_default();
    [0, 1].map(|axis| {
        let Range { start, end } = limits[axis];
        (min[axis].floor() as i32).clamp(start, end)..(max[axis].ceil() as i32).clamp(start, end)
    })
}

/// Where an outline crosses the line on which the coordinate `axis` is `at`.
fn crossings(outline: &Outline, axis: usize, at: f64) -> impl Iterator<Item = f64> {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    edges
        .filter(move |(from, to)| (from[axis] <= at) != (to[axis] <= at))
        .map(move |(from, to)| {
            let along = (at - from[axis]) / (to[axis] - from[axis]);
            from[1 - axis] + along * (to[1 - axis] - from[1 - axis])
        })
}

/// The coordinate of a tile's nth sample.
fn sample(tile: i32, nth: usize) -> f64 {
    f64::from(tile) + (nth as f64 + 0.5) * STEP
}

/// The number of samples from the start of `tile` to `coordinate`.
fn samples_before(coordinate: f64, tile: i32) -> usize {
    ((coordinate - f64::from(tile)) / STEP).round() as usize
}

/// What the outlines together cover of each tile in one row.
pub(super) fn fill_row(outlines: &[Outline], row: i32, columns: Range<i32>) -> Vec<Mask> {
    let mut masks = vec![Mask::default(); columns.len()];
    for (outline, line) in outlines
        .iter()
        .flat_map(|outline| (0..SAMPLES).map(move |line| (outline, line)))
    {
        let mut edges = Vec::from_iter(crossings(outline, 1, sample(row, line)));
        edges.sort_by(f64::total_cmp);
        for span in edges.as_chunks::<2>().0 {
            let [from, to] =
                span.map(|x| samples_before(x, columns.start).min(columns.len() * SAMPLES));
            for (column, mask) in masks
                .iter_mut()
                .enumerate()
                .take(to.div_ceil(SAMPLES))
                .skip(from / SAMPLES)
            {
                let below = |end: usize| {
                    ((1_u32 << end.saturating_sub(column * SAMPLES).min(SAMPLES)) - 1) as u16
                };
                mask.0[line] |= below(to) & !below(from);
            }
        }
    }
    masks
}

/// The row that holds the top of the outlines in one column, and what lies under that top in that
/// tile. It is `None` if they miss the column. A one-way platform is nothing but its top, so it
/// may be drawn as a box, a strip or a line.
pub(super) fn top_in_column(outlines: &[Outline], column: i32) -> Option<(i32, Mask)> {
    let tops: [_; SAMPLES] = std::array::from_fn(|nth| {
        let all = outlines
            .iter()
            .flat_map(|outline| crossings(outline, 0, sample(column, nth)));
        all.min_by(f64::total_cmp)
    });
    let highest = tops.iter().flatten().copied().min_by(f64::total_cmp)?;
    let row = (highest + STEP / 2.0).floor() as i32;
    let mut mask = Mask::default();
    for (nth, top) in tops.into_iter().enumerate() {
        let first = top.map_or(SAMPLES, |top| samples_before(top, row));
        mask.0
            .iter_mut()
            .skip(first)
            .for_each(|line| *line |= 1 << nth);
    }
    Some((row, mask))
}
