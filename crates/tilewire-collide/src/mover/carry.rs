//! What moving solids do to a box: they carry it if it rides one, and push it out of their way.
//!
//! Each choice is made among all the solids at once, so their order cannot matter.

use std::cmp::Reverse;

use glam::I64Vec2;

use crate::error::Error;
use crate::geometry::{Aabb, Offset};
use crate::mover::leg::probe;
use crate::mover::obstacle::{Frame, Obstacle, Rank};
use crate::mover::world::World;
use crate::rays::Line;
use crate::tiles::Tiles;

/// The solids' effect on a box, in the map's coordinates.
pub(super) struct Shove {
    /// The slide among the tiles that they make it do.
    pub(super) offset: Offset,
    /// How far that takes it from where riding alone would have.
    pub(super) beyond_carry: I64Vec2,
    pub(super) rides: bool,
    pub(super) crushed: bool,
}

pub(super) fn shove<T: Tiles + ?Sized>(
    world: World<'_, T>,
    start: Aabb,
    rising: bool,
) -> Result<Shove, Error> {
    let frame = Frame::new(start, Offset::ZERO, world.tiles.y_axis());
    let movers = || {
        world.solids().filter_map(|solid| {
            Some(Mover {
                obstacle: frame.solid(solid, solid.start()).yielding()?,
                motion: frame.turn(solid.offset().0),
            })
        })
    };
    let underfoot = || movers().filter(|mover| !rising && mover.is_underfoot());
    let ride = underfoot().map(|mover| mover.claim()).max();
    // Of equal claims, the box takes only the motion that they have in common.
    let carry = underfoot()
        .filter(|mover| Some(mover.claim()) == ride)
        .map(|mover| [mover.motion; 2])
        .reduce(|[least, most], [motion, _]| [least.min(motion), most.max(motion)])
        .map_or(I64Vec2::ZERO, |[least, most]| {
            I64Vec2::ZERO.clamp(least, most)
        });

    let mut room = Room::UNBOUNDED;
    loop {
        let offset = Offset(frame.turn(room.nearest(carry)));
        let mut reached = I64Vec2::ZERO;
        if offset != Offset::ZERO {
            let moved = probe(world.without_solids(), start, offset)?;
            reached = frame.turn((moved.position() - start.position()).0);
        }
        // Only the earliest pushes count: they may take the box out of the way of the others.
        let pushes = || {
            movers()
                .filter_map(|mover| mover.push(reached))
                .filter(|(_, left)| room.and(*left) != room)
        };
        let Some(earliest) = pushes().map(|(time, _)| time).min_by(f64::total_cmp) else {
            return Ok(Shove {
                offset,
                beyond_carry: frame.turn(reached - carry),
                rides: ride.is_some(),
                crushed: !room.contains(reached),
            });
        };
        room = pushes()
            .filter(|(time, _)| *time == earliest)
            .fold(room, |room, (_, left)| room.and(left));
    }
}

/// A solid where it starts, and its motion, in the box's frame.
struct Mover {
    obstacle: Obstacle,
    motion: I64Vec2,
}

impl Mover {
    fn is_underfoot(&self) -> bool {
        self.obstacle.spans(0) && self.obstacle.max.y == 0
    }

    /// A box on several solids rides the one that ends highest, then the one most under it.
    fn claim(&self) -> (i64, Reverse<Rank>) {
        let nearness = Reverse(self.obstacle.level_rank(0, 0));
        (self.motion.y, nearness)
    }

    /// When the solid meets a box that moves by `shift`, and the room that it leaves that box.
    fn push(&self, shift: I64Vec2) -> Option<(f64, Room)> {
        let Obstacle {
            min, max, one_way, ..
        } = self.obstacle;
        let (from, delta) = (I64Vec2::ZERO, shift - self.motion);
        let impact = Line { from, delta }.enters(min, max)?;
        let mut room = Room::UNBOUNDED;
        match impact.unit_normal()?.map(|part| part as i8) {
            [0, 1] if one_way => room.platform = max.y + self.motion.y,
            _ if one_way => return None,
            [0, 1] => room.min.y = max.y + self.motion.y,
            [0, _] => room.max.y = min.y + self.motion.y,
            [1, _] => room.min.x = max.x + self.motion.x,
            _ => room.max.x = min.x + self.motion.x,
        }
        Some((impact.time.to_f64(), room))
    }
}

/// Where the solids that have met the box allow it to end.
#[derive(Clone, Copy, PartialEq)]
struct Room {
    min: I64Vec2,
    max: I64Vec2,
    /// A one-way solid lifts the box to this height if it can, and else passes through it.
    platform: i64,
}

impl Room {
    const UNBOUNDED: Self = Self {
        min: I64Vec2::MIN,
        max: I64Vec2::MAX,
        platform: i64::MIN,
    };

    fn and(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
            platform: self.platform.max(other.platform),
        }
    }

    fn contains(self, point: I64Vec2) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// The point nearest to `wanted`. A box that is squeezed along an axis moves least along it.
    fn nearest(self, wanted: I64Vec2) -> I64Vec2 {
        let wanted = wanted.with_y(wanted.y.max(self.platform));
        let wanted = I64Vec2::select(self.min.cmple(self.max), wanted, I64Vec2::ZERO);
        wanted.clamp(self.min.min(self.max), self.min.max(self.max))
    }
}
