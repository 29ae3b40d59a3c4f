use std::collections::VecDeque;
use std::time::Duration;

use tilewire_codec::{Decode, Encode, EncodeError, Writer, encode};
use tilewire_collide::{Aabb, Body, Position, UNITS_PER_TILE};
use tilewire_tick::Rates;

use super::viewpoint::Viewpoint;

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
    teleports: u8,
}

/// The entity came to this point by a teleport in the tick.
const ARRIVES: u8 = 1;
/// It left this point by a teleport before the next tick.
const LEAVES: u8 = 2;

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
            teleports: ARRIVES * u8::from(teleported),
        });
    }

    /// Notes a teleport since the last tick.
    pub(crate) fn note_teleport(&mut self) {
        if let Some(last) = self.0.back_mut() {
            last.teleports |= LEAVES;
        }
    }

    /// Writes it for a state hash. That covers what ticks have done, and so no teleport between two.
    pub(crate) fn write_for_hash(
        trail: Option<&Self>,
        out: &mut Vec<u8>,
    ) -> Result<(), EncodeError> {
        encode(&trail.is_some(), out)?;
        let Some(Self(points)) = trail else {
            return Ok(());
        };
        Writer::new(out).write_varint(points.len() as u64);
        points.iter().try_for_each(|&point| {
            let teleports = point.teleports & ARRIVES;
            encode(&Point { teleports, ..point }, out)
        })
    }

    /// The box as a client drew it, if it drew one. The trail ends at `now`, and covers `span`.
    ///
    /// A client blends the two updates that it has, whatever the ticks between them did. Past the
    /// later one it guesses, and gets the true path: a guess could be made to go through a wall.
    pub(crate) fn as_drawn(
        &self,
        viewpoint: Viewpoint,
        now: Duration,
        span: Duration,
    ) -> Option<Aabb> {
        let [nanos, oldest] =
            [viewpoint.rewind(), span].map(|ago| now.saturating_sub(ago).as_nanos() as u64);
        let reached = self.0.iter().rposition(|point| point.nanos <= nanos)?;
        let last = self.0.len() - 1;
        let [older, newer] = viewpoint.updates.map(usize::from);
        let [from, to] = [older, newer].map(|ago| last.saturating_sub(ago));
        if older <= newer || from > reached {
            return self.between(reached, reached + 1, nanos);
        }
        if to <= reached {
            let teleport = (to..reached).find(|&index| self.teleports_after(index));
            return teleport.map_or_else(
                || self.between(reached, reached + 1, nanos),
                |index| Some(self.0[index].aabb),
            );
        }
        let is_newer_than_the_update = older > last && self.0[0].nanos > oldest;
        self.between(from, to, nanos)
            .filter(|_| !is_newer_than_the_update)
    }

    /// `nanos` must lie from the first of the two points to before the second.
    fn between(&self, from: usize, to: usize, nanos: u64) -> Option<Aabb> {
        let is_continuous =
            to < self.0.len() && !(from..to).any(|index| self.teleports_after(index));
        let from = self.0[from];
        if !is_continuous {
            return Some(from.aabb);
        }
        let to = self.0[to];
        let (part, whole) = (
            nanos.checked_sub(from.nanos)?,
            to.nanos.checked_sub(from.nanos)?,
        );
        let [start, end] = [from.aabb, to.aabb].map(|aabb| aabb.position().to_units());
        let between = [0, 1].map(|axis| {
            let distance = i128::from(end[axis]) - i128::from(start[axis]);
            (i128::from(start[axis]) + distance * i128::from(part) / i128::from(whole)) as i32
        });
        Aabb::new(Position::from_units(between).ok()?, from.aabb.size()).ok()
    }

    fn teleports_after(&self, index: usize) -> bool {
        self.0[index].teleports & LEAVES != 0 || self.0[index + 1].teleports & ARRIVES != 0
    }
}

#[test]
fn no_viewpoint_reaches_beyond_the_rewind_and_a_guess_gets_the_true_path() {
    let (ms, mut trail) = (Duration::from_millis, Trail::default());
    // It runs a tile in each tick, and stops at a wall.
    for tick in 0..=40_u8 {
        let aabb = Aabb::from_tiles(tick.min(37).into(), 0.0, 1.0, 1.0).unwrap();
        trail.extend(ms(25) * tick.into(), aabb, false, ms(250));
    }
    let x_at = |rewind, updates| {
        let viewpoint = Viewpoint::new(ms(rewind), updates).within(ms(250));
        let aabb = trail.as_drawn(viewpoint, ms(1000), ms(250));
        aabb.unwrap().position().to_tiles()[0]
    };
    for (rewind, pair) in (0..400)
        .step_by(7)
        .flat_map(|rewind| (0..400).map(move |pair| (rewind, pair)))
    {
        assert!((30.0..=37.0).contains(&x_at(rewind, [pair / 20, pair % 20])));
    }
    assert_eq!(x_at(25, [6, 4]), 37.0);
    assert_eq!(x_at(75, [6, 0]), 35.5);
}
