use std::collections::VecDeque;
use std::time::Duration;

use tilewire_codec::{Decode, Encode};
use tilewire_collide::{Aabb, Body, Position, UNITS_PER_TILE};
use tilewire_tick::Rates;

/// More than a step up or a lift adds to a tick's move.
const TELEPORT_TILES: f32 = 1.5;

/// Where a body was, and how fast.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    position: Position,
    speed: f32,
}

impl Motion {
    #[inline]
    pub(crate) fn of(body: &Body) -> Self {
        let [x, y] = body.velocity();
        Self {
            position: body.position(),
            // Slopes turn speed along one axis into motion along the other.
            speed: x.abs() + y.abs(),
        }
    }
}

/// Whether a body went further in one tick than its velocity explains.
#[inline]
pub(crate) fn is_teleport(before: Motion, after: Motion, rates: Rates) -> bool {
    let moved = (after.position - before.position).to_units();
    let beyond_slack =
        moved.map(|units| units.abs() as f32 / UNITS_PER_TILE as f32 - TELEPORT_TILES);
    if beyond_slack.iter().all(|&tiles| tiles <= 0.0) {
        return false;
    }
    let speeds = [before.speed, after.speed];
    let explained = |tiles: f32| speeds.iter().any(|speed| tiles <= speed * rates.tick_dt());
    !beyond_slack.into_iter().all(explained)
}

/// An entity's box at the ends of the latest ticks.
#[derive(Clone, Debug, Default, Encode, Decode)]
pub(crate) struct Trail(VecDeque<Point>);

#[derive(Clone, Copy, Debug, Encode, Decode)]
struct Point {
    nanos: u64,
    aabb: Aabb,
    teleported: bool,
}

impl Trail {
    pub(crate) fn extend(&mut self, now: Duration, aabb: Aabb, teleported: bool, span: Duration) {
        let oldest_needed = now.saturating_sub(span).as_nanos() as u64;
        while self
            .0
            .get(1)
            .is_some_and(|next| next.nanos <= oldest_needed)
        {
            self.0.pop_front();
        }
        self.0.push_back(Point {
            nanos: now.as_nanos() as u64,
            aabb,
            teleported,
        });
    }

    /// The box as a client drew it at `time`, if the entity was there by then.
    pub(crate) fn at(&self, time: Duration) -> Option<Aabb> {
        let nanos = time.as_nanos() as u64;
        let index = self.0.iter().rposition(|point| point.nanos <= nanos)?;
        let from = self.0[index];
        let Some(to) = self.0.get(index + 1).filter(|to| !to.teleported) else {
            return Some(from.aabb);
        };
        let (part, whole) = (nanos - from.nanos, to.nanos - from.nanos);
        let [start, end] = [from.aabb, to.aabb].map(|aabb| aabb.position().to_units());
        let between = [0, 1].map(|axis| {
            let distance = i128::from(end[axis]) - i128::from(start[axis]);
            (i128::from(start[axis]) + distance * i128::from(part) / i128::from(whole)) as i32
        });
        Aabb::new(Position::from_units(between).ok()?, from.aabb.size()).ok()
    }
}
