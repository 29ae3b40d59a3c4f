//! The tiles around a box, as the bits of a word. A set of cells is a mask of that word.

use std::hint::select_unpredictable;

use glam::{I64Vec2, IVec2};

use crate::contact::{Contact, Contacts, Surface};
use crate::geometry::{Aabb, TilePos};
use crate::tiles::Tiles;
use crate::units::{MAX_COORDINATE, TILE_SHIFT, UNITS_PER_TILE as TILE};
use crate::y_axis::YAxis;

/// The most columns and rows that a window has.
const LARGEST: IVec2 = IVec2::new(5, 6);
/// Enough for most moves of a character of up to 1 by 2 tiles. A fixed size is read with no loop.
const USUAL: IVec2 = IVec2::new(2, 3);
/// A cell has two bits, which hold its shape's index: the lower is solid, and the upper one-way.
const ROW_BITS: i32 = 2 * LARGEST.x;
/// The lower bit of each cell.
const CELLS: u64 = ((1 << (ROW_BITS * LARGEST.y)) - 1) / 3;

/// For each column, or each row, the cells in it and beyond.
type Lines = [u64; 8];
const COLUMNS: &Lines = &lines(1, LARGEST.x);
const ROWS: &Lines = &lines(LARGEST.x, LARGEST.y);

const fn lines(stride: i32, count: i32) -> Lines {
    let mut lines = [0; 8];
    let mut index = 0;
    while index < 8 * LARGEST.x * LARGEST.y {
        let (line, cell) = (index % 8, index / 8);
        if cell / stride % count >= line {
            lines[line as usize] |= 1 << (2 * cell);
        }
        index += 1;
    }
    lines
}

/// The extent of the box along one axis, in units from the start of the window.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) min: i32,
    pub(super) max: i32,
    lines: &'static Lines,
}

impl Span {
    /// The lines that the box is in.
    #[inline(always)]
    pub(super) fn covered(self) -> u64 {
        self.cells_from(self.min) ^ self.cells_from(self.max - 1 + TILE)
    }

    /// The lines that the two ends touch from outside, if they do.
    #[inline(always)]
    pub(super) fn touched(self) -> [u64; 2] {
        let between = |at: i32| self.cells_from(at - 1) ^ self.cells_from(at);
        [between(self.min), between(self.max + TILE)]
    }

    /// The displacement that puts the leading end on a tile line.
    #[inline(always)]
    pub(super) fn to_next_line(self, forwards: bool) -> i32 {
        select_unpredictable(forwards, -self.max & (TILE - 1), -(self.min & (TILE - 1)))
    }

    #[inline(always)]
    pub(super) fn moved(self, by: i32) -> Self {
        self.with_ends(self.min + by, self.max + by)
    }

    #[inline(always)]
    pub(super) fn with_ends(self, min: i32, max: i32) -> Self {
        Self { min, max, ..self }
    }

    /// The line that holds the coordinate `at`.
    #[inline(always)]
    pub(super) fn line(self, at: i32) -> u64 {
        self.cells_from(at) & !self.cells_from(at + TILE)
    }

    #[inline(always)]
    fn cells_from(self, at: i32) -> u64 {
        self.lines[(at >> TILE_SHIFT) as usize % 8]
    }
}

/// The tiles that the box covers or touches anywhere in its move.
pub(super) struct Window {
    origin: IVec2,
    bits: u64,
}

impl Window {
    /// The window and the box in it.
    ///
    /// `None` if it is too large, out of range, or holds a shape that a cell cannot.
    #[inline(always)]
    pub(super) fn read<T: Tiles + ?Sized>(
        tiles: &T,
        aabb: Aabb,
        motion: IVec2,
    ) -> Option<(Self, [Span; 2])> {
        let origin = (aabb.position().0 + motion.min(IVec2::ZERO) - 1) >> TILE_SHIFT;
        let min = aabb.position().0 - origin * TILE;
        let max = min + aabb.size().0;
        let reach = max + motion.max(IVec2::ZERO);
        let in_range = |line| (-MAX_COORDINATE..=MAX_COORDINATE - LARGEST.y).contains(&line);
        // One branch for both axes: a spare distance that is negative sets the sign.
        let fits = |size: IVec2| (size.x * TILE - 1 - reach.x) | (size.y * TILE - 1 - reach.y) >= 0;
        let bits = if !in_range(origin.x) || !in_range(origin.y) {
            return None;
        } else if fits(USUAL) {
            read_bits(tiles, origin, USUAL)?
        } else if fits(USUAL + 1) {
            read_bits(tiles, origin, USUAL + 1)?
        } else if fits(LARGEST) {
            read_bits(tiles, origin, (reach >> TILE_SHIFT) + 1)?
        } else {
            return None;
        };
        let x = Span {
            min: min.x,
            max: max.x,
            lines: COLUMNS,
        };
        let y = Span {
            min: min.y,
            max: max.y,
            lines: ROWS,
        };
        Some((Self { origin, bits }, [x, y]))
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.bits == 0
    }

    /// The solid cells and the one-way cells; `None` if a cell is neither, nor empty.
    #[inline(always)]
    pub(super) fn cells(&self) -> Option<[u64; 2]> {
        let (solid, one_way) = (self.bits & CELLS, self.bits >> 1 & CELLS);
        (solid & one_way == 0).then_some([solid, one_way])
    }

    /// The contacts with the cells on each side of a box, which are in the order of `Side`.
    #[inline(always)]
    pub(super) fn contacts(
        &self,
        [floor, ceiling, left, right]: [u64; 4],
        [x, y]: [Span; 2],
        y_axis: YAxis,
    ) -> Contacts {
        let up = I64Vec2::new(0, y_axis.up());
        // Of two walls equally near, the lower one on the screen is reported.
        let later_is_lower = y_axis == YAxis::Down;
        Contacts([
            self.contact(floor, x, up, false),
            self.contact(ceiling, x, -up, false),
            self.contact(left, y, I64Vec2::X, later_is_lower),
            self.contact(right, y, I64Vec2::NEG_X, later_is_lower),
        ])
    }

    /// The contact with whichever of `cells`, all in one line, is nearest to the middle of `span`.
    #[inline(always)]
    fn contact(
        &self,
        cells: u64,
        span: Span,
        facing: I64Vec2,
        later_wins_ties: bool,
    ) -> Option<Contact> {
        if cells == 0 {
            return None;
        }
        let twice_middle = span.min + span.max + i32::from(later_wins_ties);
        let later = span.cells_from((twice_middle + TILE) >> 1);
        let (before, after) = (
            (cells & !later | 1).ilog2(),
            (cells & later).trailing_zeros(),
        );
        let axis = usize::from(facing.x != 0);
        let twice_between = (cell(before)[axis] + cell(after)[axis] + 1) * TILE;
        let takes_before =
            (cells & later == 0) | (cells & !later != 0) & (twice_middle <= twice_between);
        let tile = self.origin + cell(select_unpredictable(takes_before, before, after));
        Some(Contact::new(
            Surface::Tile(TilePos::new(tile.x, tile.y)),
            facing,
        ))
    }
}

#[inline(always)]
fn cell(bit: u32) -> IVec2 {
    IVec2::new(
        (bit % ROW_BITS as u32 / 2) as i32,
        (bit / ROW_BITS as u32) as i32,
    )
}

/// `None` if a shape's index does not fit in a cell.
#[inline(always)]
fn read_bits<T: Tiles + ?Sized>(tiles: &T, origin: IVec2, size: IVec2) -> Option<u64> {
    let (mut bits, mut seen) = (0, 0);
    for row in 0..size.y {
        let mut row_bits = 0;
        for column in (0..size.x).rev() {
            let index = u64::from(
                tiles
                    .shape(TilePos::new(origin.x + column, origin.y + row))
                    .index(),
            );
            row_bits = row_bits * 4 + index;
            seen |= index;
        }
        bits |= row_bits << (row * ROW_BITS);
    }
    (seen < 4).then_some(bits)
}

#[inline(always)]
pub(super) fn keep(cells: u64, wanted: bool) -> u64 {
    select_unpredictable(wanted, cells, 0)
}
