//! What moving solids do to a box: they carry it if it rides one, and push it out of their way.
//!
//! Each choice is made among all the solids at once, so their order cannot matter.

use std::cmp::Reverse;

use glam::I64Vec2;

use super::journey::slide;
use super::obstacle::{Frame, Obstacle};
use super::scene::World;
use crate::{Aabb, Error, Offset, Tiles};

/// The solids' effect on a box, in the map's coordinates.
pub(super) struct Shove {
    /// The slide among the tiles that they make it do.
    pub(super) offset: Offset,
    /// How far that takes it from where riding alone would have.
    pub(super) beyond_carry: I64Vec2,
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
    let ride = movers()
        .filter(|mover| !rising && mover.is_underfoot())
        .max_by_key(Mover::claim);
    let carry = ride.map_or(I64Vec2::ZERO, |mover| mover.motion);

    let mut room = Room::UNBOUNDED;
    loop {
        let offset = Offset(frame.turn(room.nearest(carry)));
        let mut reached = I64Vec2::ZERO;
        if offset != Offset::ZERO {
            let moved = slide(
                World {
                    solids: &[],
                    ..world
                },
                start,
                offset,
                0,
                None,
            )?;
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
    fn claim(&self) -> impl Ord + use<> {
        let nearness = Reverse((
            self.obstacle.distance(I64Vec2::ZERO).x,
            self.obstacle.surface,
        ));
        (self.motion.y, nearness, self.motion.x)
    }

    /// When the solid meets a box that moves by `shift`, and the room that it leaves that box.
    fn push(&self, shift: I64Vec2) -> Option<(f64, Room)> {
        let Obstacle {
            min, max, one_way, ..
        } = self.obstacle;
        let (time, normal) = enters(shift - self.motion, min, max)?;
        let mut room = Room::UNBOUNDED;
        match normal {
            [0, 1] if one_way => room.platform = max.y + self.motion.y,
            _ if one_way => return None,
            [0, 1] => room.min.y = max.y + self.motion.y,
            [0, _] => room.max.y = min.y + self.motion.y,
            [1, _] => room.min.x = max.x + self.motion.x,
            _ => room.max.x = min.x + self.motion.x,
        }
        Some((time, room))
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

/// When, and by which face, the line from the origin to `delta` gets into a rectangle.
fn enters(delta: I64Vec2, min: I64Vec2, max: I64Vec2) -> Option<(f64, [i64; 2])> {
    let (a, b) = (
        min.as_dvec2() / delta.as_dvec2(),
        max.as_dvec2() / delta.as_dvec2(),
    );
    let (entry, exit) = (a.min(b), a.max(b));
    let time = entry.max_element();
    let normal = if entry.y >= entry.x {
        [0, -delta.y.signum()]
    } else {
        [-delta.x.signum(), 0]
    };
    let hits =
        !a.is_nan() && !b.is_nan() && (0.0..1.0).contains(&time) && time < exit.min_element();
    hits.then_some((time, normal))
}
