//! The common move, in closed form: a small box goes less than a tile, among whole tiles.
//!
//! The tiles around the box are read once into a word, and all else is masks. Each leading side
//! crosses at most one tile line, so the only question is when, if ever, it is let through.

use glam::{I64Vec2, IVec2};

use crate::geometry::TILE_SHIFT;
use crate::{
    Aabb, Contact, Contacts, Moved, Offset, Position, Surface, TilePos, Tiles,
    UNITS_PER_TILE as TILE, YAxis,
};

const COLUMNS: i32 = 5;
const ROWS: i32 = 6;
/// A tile has two bits: its shape's index for empty, solid and one-way, and both for any other.
const ROW_BITS: i32 = 2 * COLUMNS;
/// The lower bit of each tile.
const CELLS: u64 = ((1 << (ROW_BITS * ROWS)) - 1) / 3;
/// Later than any move ends.
const NEVER: i32 = 1 << 30;

/// For each line of the window, the cells in it and beyond. Line 0 is just before the window.
type Lines = [u64; 16];
static COLUMNS_FROM: Lines = lines(1, COLUMNS);
static ROWS_FROM: Lines = lines(COLUMNS, ROWS);

const fn lines(stride: i32, count: i32) -> Lines {
    let mut from = [0; 16];
    let mut index = 0;
    while index < 16 * COLUMNS * ROWS {
        let (line, cell) = (index % 16, index / 16);
        if cell / stride % count + 1 >= line {
            from[line as usize] |= 1 << (2 * cell);
        }
        index += 1;
    }
    from
}

/// The move that the exact sweep would make, or `None` if it is not of the common kind.
#[inline(always)]
pub(super) fn slide<T: Tiles + ?Sized>(
    tiles: &T,
    start: Aabb,
    offset: Offset,
    drop_through: bool,
) -> Option<Moved> {
    if offset.0.x.abs() | offset.0.y.abs() >= TILE.into() {
        return None;
    }
    let (motion, position, size) = (offset.0.as_ivec2(), start.position().0, start.size().0);
    let x = Axis::new(position.x, size.x, motion.x, &COLUMNS_FROM);
    let y = Axis::new(position.y, size.y, motion.y, &ROWS_FROM);
    let window = Window::read(tiles, &x, &y)?;
    if window.solid & x.span.covered() & y.span.covered() != 0 {
        return None;
    }

    let y_down = tiles.y_axis() == YAxis::Down;
    let floors = window.solid | if drop_through { 0 } else { window.one_way };
    let falling = y.forwards == y_down;
    let [along_x, along_y] = cross(
        &x,
        window.solid,
        &y,
        if falling { floors } else { window.solid },
    );
    // What is not a whole unit is rounded back along x, and upwards along y.
    let travel = IVec2::new(x.travel(along_x, &y, true), y.travel(along_y, &x, falling));
    let aabb = Aabb::new(Position(position + travel), start.size()).ok()?;
    Position::from_wide(aabb.position().wide()).ok()?;

    let (columns, rows) = (x.span.moved(travel.x), y.span.moved(travel.y));
    let [left, right] = columns.touched().map(|line| line & rows.covered());
    let [lesser, greater] = rows.touched().map(|line| line & columns.covered());
    let [under, over] = if y_down {
        [greater, lesser]
    } else {
        [lesser, greater]
    };
    let up = I64Vec2::new(0, tiles.y_axis().up());
    let sides = |[floor, ceiling, left, right]: [u64; 4]| {
        Contacts([
            window.contact(floor, &columns, up),
            window.contact(ceiling, &columns, -up),
            window.contact(left, &rows, I64Vec2::X),
            window.contact(right, &rows, I64Vec2::NEG_X),
        ])
    };
    let [fell_on, rose_to] = either(along_y.blockers, falling);
    let [went_right, went_left] = either(along_x.blockers, x.forwards);
    Some(Moved {
        aabb,
        peak: if falling {
            start.position()
        } else {
            aabb.position()
        },
        contacts: sides([
            under & floors,
            over & window.solid,
            left & window.solid,
            right & window.solid,
        ]),
        hits: sides([fell_on, rose_to, went_left, went_right]),
        started_inside: false,
        crushed: false,
    })
}

#[inline(always)]
fn either(cells: u64, first: bool) -> [u64; 2] {
    [keep(cells, first), keep(cells, !first)]
}

#[inline(always)]
fn keep(cells: u64, wanted: bool) -> u64 {
    cells & u64::from(wanted).wrapping_neg()
}

/// When each axis crosses its line. The one that can go first does, and x wins a tie.
#[inline(always)]
fn cross(x: &Axis, walls: u64, y: &Axis, levels: u64) -> [Crossing; 2] {
    let (x_first, y_first) = (x.cross_before(y, walls), y.cross_before(x, levels));
    if x_first.time.min(y_first.time) == NEVER {
        [x_first, y_first]
    } else if x_first.time <= y_first.time {
        [x_first, y.cross_after(x, x_first, levels)]
    } else {
        [x.cross_after(y, y_first, walls), y_first]
    }
}

/// When a leading side enters the next line of tiles.
///
/// The whole move takes the product of the two axes' speeds, so every time is a whole number.
#[derive(Clone, Copy)]
struct Crossing {
    time: i32,
    /// The cells that make it wait.
    blockers: u64,
}

/// The extent of the box along one axis, in units from the start of the window's line 0.
#[derive(Clone, Copy)]
struct Span {
    min: i32,
    max: i32,
    lines: &'static Lines,
}

impl Span {
    /// The cells in the line that holds the coordinate `at`, and beyond.
    #[inline(always)]
    fn cells_from(&self, at: i32) -> u64 {
        self.lines[(at >> TILE_SHIFT) as usize % 16]
    }

    #[inline(always)]
    fn line(&self, at: i32) -> u64 {
        self.cells_from(at) ^ self.cells_from(at + TILE)
    }

    #[inline(always)]
    fn covered(&self) -> u64 {
        self.cells_from(self.min) ^ self.cells_from(self.max - 1 + TILE)
    }

    /// The lines that the two ends touch from outside, if they do.
    #[inline(always)]
    fn touched(&self) -> [u64; 2] {
        [self.min, self.max + TILE].map(|at| self.cells_from(at - 1) ^ self.cells_from(at))
    }

    #[inline(always)]
    fn moved(self, by: i32) -> Self {
        Self {
            min: self.min + by,
            max: self.max + by,
            ..self
        }
    }
}

/// One axis of the move.
struct Axis {
    span: Span,
    /// The map's line that is line 1 of the window.
    first_line: i32,
    /// How many lines to read.
    line_count: i32,
    forwards: bool,
    distance: i32,
    /// The distance, but at least 1.
    speed: i32,
    /// How far the leading side is from the next line, and that line's cells.
    gap: i32,
    ahead: u64,
    /// How far the box must go to leave its hindmost line, and that line's cells.
    lag: i32,
    hindmost: u64,
}

impl Axis {
    #[inline(always)]
    fn new(position: i32, size: i32, motion: i32, lines: &'static Lines) -> Self {
        let first_line = (position + motion.min(0) - 1) >> TILE_SHIFT;
        let min = position - (first_line - 1) * TILE;
        let span = Span {
            min,
            max: min + size,
            lines,
        };
        let needed = (span.max + motion.max(0)) >> TILE_SHIFT;
        let forwards = motion > 0;
        let (front, back) = if forwards {
            (-span.max, -min)
        } else {
            (min, span.max)
        };
        Self {
            span,
            first_line,
            // The same count for every move of one box keeps the reading loops predictable.
            line_count: needed.max((size >> TILE_SHIFT) + 3),
            forwards,
            distance: motion.abs(),
            speed: motion.abs().max(1),
            gap: front & (TILE - 1),
            ahead: span.line(if forwards {
                span.max - 1 + TILE
            } else {
                min - TILE
            }),
            lag: ((back - 1) & (TILE - 1)) + 1,
            hindmost: span.line(if forwards { min } else { span.max - 1 }),
        }
    }

    /// The crossing, if the other axis has not made its own by then.
    #[inline(always)]
    fn cross_before(&self, other: &Self, solid: u64) -> Crossing {
        let left_behind = if other.lag <= other.gap {
            other.lag * self.speed
        } else {
            NEVER
        };
        self.cross(other, solid & other.span.covered(), left_behind)
    }

    /// The crossing, once the other axis has made its own.
    #[inline(always)]
    fn cross_after(&self, other: &Self, crossed: Crossing, solid: u64) -> Crossing {
        let delay = if other.lag > other.gap {
            crossed.time - other.gap * self.speed
        } else {
            0
        };
        self.cross(
            other,
            solid & (other.span.covered() | other.ahead),
            other.lag * self.speed + delay,
        )
    }

    /// The crossing past `solid`, of which the other axis's hindmost line is out of the way from
    /// the time `left_behind`.
    #[inline(always)]
    fn cross(&self, other: &Self, solid: u64, left_behind: i32) -> Crossing {
        let arrival = self.gap * other.speed;
        let arrives = self.distance > self.gap;
        let lasting = solid & self.ahead & !other.hindmost;
        let passing = keep(solid & self.ahead & other.hindmost, left_behind > arrival);
        let time = if passing == 0 { arrival } else { left_behind };
        Crossing {
            time: if arrives && lasting == 0 && time < self.speed * other.speed {
                time
            } else {
                NEVER
            },
            blockers: keep(if lasting == 0 { passing } else { lasting }, arrives),
        }
    }

    /// The displacement along this axis.
    #[inline(always)]
    fn travel(&self, crossing: Crossing, other: &Self, round_back: bool) -> i32 {
        let mut distance = if crossing.blockers == 0 {
            self.distance
        } else {
            self.gap
        };
        if keep(crossing.blockers, crossing.time != NEVER) != 0 {
            let rest = self.speed * other.speed - crossing.time;
            distance += (rest + if round_back { 0 } else { other.speed - 1 }) / other.speed;
        }
        if self.forwards { distance } else { -distance }
    }
}

/// The tiles that the box covers or touches anywhere in the move.
struct Window {
    origin: TilePos,
    solid: u64,
    one_way: u64,
}

impl Window {
    /// `None` if it would be too large, or holds a shape that is not a whole tile.
    #[inline(always)]
    fn read<T: Tiles + ?Sized>(tiles: &T, x: &Axis, y: &Axis) -> Option<Self> {
        if x.line_count > COLUMNS || y.line_count > ROWS {
            return None;
        }
        let origin = TilePos::new(x.first_line, y.first_line);
        let mut bits = 0;
        for row in (0..y.line_count).rev() {
            let mut row_bits = 0;
            for column in (0..x.line_count).rev() {
                let shape = tiles.shape(TilePos::new(origin.x + column, origin.y + row));
                row_bits = row_bits << 2 | u64::from(shape.index().min(3));
            }
            bits = bits << ROW_BITS | row_bits;
        }
        let (solid, one_way) = (bits & CELLS, bits >> 1 & CELLS);
        (solid & one_way == 0).then_some(Self {
            origin,
            solid,
            one_way,
        })
    }

    /// The contact with whichever of `cells`, all in one line, is nearest to the middle of `span`.
    #[inline(always)]
    fn contact(&self, cells: u64, span: &Span, facing: I64Vec2) -> Option<Contact> {
        if cells == 0 {
            return None;
        }
        let twice_middle = span.min + span.max;
        let later = span.cells_from((twice_middle + TILE) / 2);
        let [before, after] = [
            (cells & !later | 1).ilog2(),
            (cells & later).trailing_zeros(),
        ]
        .map(|bit| IVec2::new(bit as i32 / 2 % COLUMNS, bit as i32 / ROW_BITS));
        let sum = if facing.x == 0 {
            before.x + after.x
        } else {
            before.y + after.y
        };
        let before_is_nearer = twice_middle <= (sum + 3) * TILE;
        let cell = if cells & later == 0 || cells & !later != 0 && before_is_nearer {
            before
        } else {
            after
        };
        let tile = TilePos::new(self.origin.x + cell.x, self.origin.y + cell.y);
        Some(Contact::new(Surface::Tile(tile), facing))
    }
}
