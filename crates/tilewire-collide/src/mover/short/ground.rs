//! A short move over open ground: floors of any slant under the box, and nothing beside or above it.
//!
//! It is worked out with y up and the box moving right. The move is cut into stretches where a side
//! of the box crosses a tile line. In a stretch each column's floor is one straight line, so the
//! highest of them is convex, and its two ends tell all. Heights are in half units above the box's
//! start, in which a gentle slope is exact.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::{I64Vec2, IVec2};

use crate::contact::{Contact, Contacts, Surface};
use crate::geometry::{Aabb, TilePos};
use crate::mover::moved::Moved;
use crate::mover::short::outline::{FAR, OUTLINES};
use crate::mover::short::top::Top;
use crate::options::Aids;
use crate::shape::Shape;
use crate::tiles::Tiles;
use crate::units::{MAX_COORDINATE, TILE_SHIFT, UNITS_PER_TILE as TILE};
use crate::y_axis::YAxis;

/// The greatest width and height of a box.
const LARGEST: i32 = 4 * TILE;
/// Far enough inside the range that no box or move here can leave it.
const RANGE: i32 = (MAX_COORDINATE - 16) * TILE;

/// What comes of a move in which only the floor has a part.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// How far the box goes along the map's y.
    climb: i32,
    contact: Option<Contact>,
    hit: Option<Contact>,
}

impl Stride {
    #[inline(always)]
    pub(super) fn report(self, start: Aabb, run: i32, y_axis: YAxis) -> Moved {
        Moved {
            contacts: Contacts([self.contact, None, None, None]),
            hits: Contacts([self.hit, None, None, None]),
            ..Moved::straight(start, IVec2::new(run, self.climb), y_axis)
        }
    }
}

/// The move, or `None` if anything but the floor may have a part in it, or the box meets an edge or
/// a tie exactly.
#[inline(never)]
pub(super) fn slide<T: Tiles + ?Sized>(
    tiles: &T,
    start: Aabb,
    motion: IVec2,
    aids: &Aids,
) -> Option<Stride> {
    let view = View::new(tiles, start, motion, aids.drop_through)?;
    let (run, rise) = (view.run, view.rise);
    // Heights are multiplied by this, so that free flight is at a whole height at every x.
    let fineness = run.max(1);
    let round = |y: i32| -(-y).div_euclid(2 * fineness);
    let walks = rise <= 0;
    let snap = select_unpredictable(walks, 2 * aids.ground_snap, 0);
    // The floors that are too deep to have been read may be in reach.
    let snaps_deep = (snap - 2 * rise + 4 >= 2 * TILE) & (snap > 0);

    let (mut x, mut y, mut highest) = (0, 0, 0);
    let mut floor = view.floor(0, 0)?;
    if floor.here > 0 {
        return None;
    }
    // On a gentle slope, the box may rest half a unit above the surface.
    let mut stands = floor.here >= -1;
    let (mut has_stood, mut last_hit) = (false, Top::NONE);
    loop {
        has_stood |= stands;
        if select_unpredictable(has_stood & snaps_deep, floor.there, 0) <= -FAR {
            return None;
        }
        let (here, there) = (floor.here * fineness, floor.there * fineness);
        let free = y + 2 * rise * select_unpredictable(run == 0, 1, floor.end - x);
        let clings = stands & (snap > 0) & (y - here <= snap * fineness) & (run > 0);
        let is_turned = rise | (y - here) | (y - there) != 0;
        if !is_turned && clings && floor.top.rate() != 0 {
            return None;
        }
        let hits = select_unpredictable(clings, is_turned, free < there);
        last_hit = Top::select(hits, floor.top, last_hit);
        y = select_unpredictable(clings, there, free.max(there));
        (x, stands, highest) = (floor.end, y == there, highest.max(y));
        if x == run {
            break;
        }

        floor = view.floor(x, y.div_euclid(2 * fineness))?;
        let step = floor.here * fineness - y;
        if step > 0 {
            if !(stands && walks && floor.can_be_step && step <= 2 * aids.step_up * fineness) {
                return None;
            }
            y += step;
            floor = view.floor(x, y.div_euclid(2 * fineness))?;
            highest = highest.max(y);
        }
        if floor.here * fineness + i32::from(!stands) > y {
            return None;
        }
    }

    let mut height = round(y);
    let gap = 2 * height - floor.there;
    let snaps = has_stood & (gap > 1) & (gap <= snap + 1);
    height = select_unpredictable(snaps, (floor.there + 1) >> 1, height);
    let (mut contact, mut hit) = (None, None);
    if snaps | (gap <= 1) {
        contact = Some(view.contact(floor.top.unless_tied()?));
        hit = contact.filter(|_| snaps | (last_hit != Top::NONE));
    } else if last_hit != Top::NONE {
        hit = Some(view.contact(last_hit.unless_shared().filter(|_| rise != 0)?));
    }
    (highest <= 2 * height.max(0) * fineness).then_some(Stride {
        climb: (height ^ view.flip.y) - view.flip.y,
        contact,
        hit,
    })
}

/// What comes of any move straight down, if the box is on a floor.
#[inline(always)]
pub(crate) fn rest<T: Tiles + ?Sized>(tiles: &T, start: Aabb, drop_through: bool) -> Option<Moved> {
    let view = View::new(tiles, start, IVec2::ZERO, drop_through)?;
    let floor = view
        .floor(0, -1)
        .filter(|floor| (-1..=0).contains(&floor.there))?;
    let contact = Some(view.contact(floor.top.unless_tied()?));
    let stride = Stride {
        climb: 0,
        contact,
        hit: contact,
    };
    Some(stride.report(start, 0, tiles.y_axis()))
}

/// The map and the move, mirrored so that y is up and the box does not move left.
struct View<'a, T: ?Sized> {
    tiles: &'a T,
    /// All ones along an axis that is mirrored.
    flip: IVec2,
    min: IVec2,
    max: IVec2,
    run: i32,
    rise: i32,
    drop_through: bool,
}

impl<'a, T: Tiles + ?Sized> View<'a, T> {
    #[inline(always)]
    fn new(tiles: &'a T, start: Aabb, motion: IVec2, drop_through: bool) -> Option<Self> {
        let flip = IVec2::new(motion.x >> 31, -i32::from(tiles.y_axis() == YAxis::Down));
        let size = start.size().0;
        let min = ((start.position().0 + (size & flip)) ^ flip) - flip;
        let (max, motion) = (min + size, (motion ^ flip) - flip);
        let in_range = |at| (-RANGE..=RANGE).contains(&at);
        // A side that is on a tile line may touch a wall.
        let is_on_line = |x: i32| x & (TILE - 1) == 0;
        let is_unfit = !in_range(min.x)
            || !in_range(min.y)
            || size.max_element() > LARGEST
            || is_on_line(max.x)
            || is_on_line(min.x + motion.x)
            || is_on_line(max.x + motion.x);
        (!is_unfit).then_some(Self {
            tiles,
            flip,
            min,
            max,
            run: motion.x,
            rise: motion.y,
            drop_through,
        })
    }

    /// The floor in the stretch that starts `x` units along the way and `y` units up. `None` unless
    /// all above the box's feet is empty, as high as it can get in the stretch.
    #[inline(always)]
    fn floor(&self, x: i32, y: i32) -> Option<Floor> {
        let (tail, lead) = (self.min.x + x, self.max.x + x);
        let to_next_line = TILE - (tail & (TILE - 1)).max(lead & (TILE - 1));
        let length = to_next_line.min(self.run - x);
        let feet = (self.min.y + y) >> TILE_SHIFT;
        let head = ((self.max.y + y + self.rise.max(self.run) + 1) >> TILE_SHIFT).max(feet + 1);
        let stretch = Stretch {
            x,
            length,
            feet,
            head,
        };

        let (first, last) = (tail >> TILE_SHIFT, lead >> TILE_SHIFT);
        let mut floor = self.floor_in(first, stretch)?;
        if first < last {
            floor.add(self.floor_in(last, stretch)?);
            for column in first + 1..last {
                floor.add(self.floor_in(column, stretch)?);
            }
        }
        Some(floor)
    }

    /// As [`floor`](Self::floor), for one column.
    #[inline(always)]
    fn floor_in(&self, column: i32, stretch: Stretch) -> Option<Floor> {
        let Stretch {
            x,
            length,
            feet,
            head,
        } = stretch;
        let (tail, lead) = (self.min.x + x, self.max.x + x);
        let shape = |row| self.tiles.shape(self.tile(column, row));
        let is_open = (shape(feet + 1).index() | shape(head).index()) == 0;
        if !is_open || (head > feet + 2 && !is_empty(self.tiles, self.flip, column, feet + 2..head))
        {
            return None;
        }
        let (row, shape) = match shape(feet) {
            Shape::EMPTY => (feet - 1, shape(feet - 1)),
            shape => (feet, shape),
        };
        let outline = &OUTLINES[usize::from(self.flip.x != 0)][usize::from(shape.index())];
        if self.drop_through && !outline.can_be_step {
            return None;
        }
        let corner = select_unpredictable(outline.rate > 0, lead, tail) - column * TILE;
        let line = [0, length].map(|on| outline.left + outline.rate * (corner + on));
        let [here, there] = line.map(|line| 2 * (row * TILE - self.min.y) + line.min(outline.high));
        let off_middle = (tail + lead + 2 * length - 2 * column * TILE - TILE).abs();
        let rate = select_unpredictable(line[0] + line[1] < 2 * outline.high, outline.rate, 0);
        let top = Top::new(
            (there + 1) >> 1,
            off_middle,
            IVec2::new(column, row) - self.origin(),
            rate,
        );
        Some(Floor {
            end: x + length,
            here,
            there,
            top,
            can_be_step: outline.can_be_step,
        })
    }

    #[inline(always)]
    fn tile(&self, column: i32, row: i32) -> TilePos {
        TilePos::new(column ^ self.flip.x, row ^ self.flip.y)
    }

    /// No floor that the box can meet is left of this tile, or below it.
    #[inline(always)]
    fn origin(&self) -> IVec2 {
        (self.min >> TILE_SHIFT) - IVec2::new(0, 8)
    }

    #[inline(always)]
    fn contact(&self, top: Top) -> Contact {
        let (tile, rate) = (self.origin() + top.tile(), top.rate());
        let upwards = IVec2::new(-rate.signum(), 1 + (rate & 1));
        let facing = I64Vec2::from((upwards ^ self.flip) - self.flip);
        Contact::new(Surface::Tile(self.tile(tile.x, tile.y)), facing)
    }
}

/// Only a tall box needs this, and the others are faster without it in their way.
#[inline(never)]
fn is_empty<T: Tiles + ?Sized>(tiles: &T, flip: IVec2, column: i32, mut rows: Range<i32>) -> bool {
    rows.all(|row| tiles.shape(TilePos::new(column ^ flip.x, row ^ flip.y)) == Shape::EMPTY)
}

/// A part of the way in which the box covers the same columns.
#[derive(Clone, Copy)]
struct Stretch {
    x: i32,
    length: i32,
    /// The row that the box's bottom starts in, and the highest that its top can touch.
    feet: i32,
    head: i32,
}

/// The highest of the columns' floors, over one stretch.
struct Floor {
    /// How far along the way the stretch ends.
    end: i32,
    /// The height at the stretch's start and at its end.
    here: i32,
    there: i32,
    top: Top,
    can_be_step: bool,
}

impl Floor {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.here = self.here.max(other.here);
        self.there = self.there.max(other.there);
        self.can_be_step &= other.can_be_step;
        self.top.add(other.top);
    }
}
