//! Motion under constant acceleration, in closed form.

use glam::{DVec2, I64Vec2};

use crate::error::Error;
use crate::units::{MAX_OFFSET, TILE};

/// A unit is this many of the fractions that a [`Remainder`] counts.
const FRACTIONS: i64 = 1 << 16;

/// Free flight from some moment on. Times are in seconds from then.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    velocity: DVec2,
    acceleration: DVec2,
    /// When the vertical speed stops growing; infinite if it never does.
    terminal_time: f64,
}

impl Flight {
    #[inline]
    pub(super) fn new(mut velocity: DVec2, acceleration: DVec2, terminal_speed: f32) -> Self {
        let mut terminal_time = f64::INFINITY;
        if acceleration.y != 0.0 {
            let terminal = f64::from(terminal_speed).copysign(acceleration.y);
            terminal_time = (terminal - velocity.y) / acceleration.y;
            if terminal_time < 0.0 {
                (velocity.y, terminal_time) = (terminal, 0.0);
            }
        }
        Self {
            velocity,
            acceleration,
            terminal_time,
        }
    }

    #[inline]
    pub(super) fn velocity(&self, time: f64) -> DVec2 {
        self.velocity + self.acceleration * self.time_accelerating(time)
    }

    /// The straight pieces that stand for the first `duration` of the flight: when each ends, and
    /// its displacement in fractions of a unit. They meet at the apex and at terminal speed.
    #[inline]
    pub(super) fn pieces(
        self,
        duration: f64,
    ) -> impl Iterator<Item = Result<(f64, I64Vec2), Error>> {
        let splits = self
            .bends()
            .into_iter()
            .filter(move |&time| 0.0 < time && time < duration);
        let mut before = I64Vec2::ZERO;
        splits.chain([duration]).map(move |time| {
            let total = self.displacement(time)?;
            Ok((time, total - std::mem::replace(&mut before, total)))
        })
    }

    #[inline]
    fn bends(&self) -> [f64; 2] {
        [-self.velocity.y / self.acceleration.y, self.terminal_time]
    }

    #[inline]
    fn displacement(&self, time: f64) -> Result<I64Vec2, Error> {
        let accelerating = self.time_accelerating(time);
        let tiles = displacement(self.velocity, self.acceleration, time, accelerating);
        if !tiles.abs().cmple(DVec2::splat(MAX_OFFSET.into())).all() {
            return Err(Error::TooFar);
        }
        Ok(to_fractions(tiles))
    }

    #[inline]
    fn time_accelerating(&self, time: f64) -> DVec2 {
        DVec2::new(
            time,
            if time < self.terminal_time {
                time
            } else {
                self.terminal_time
            },
        )
    }
}

/// A flight of less than a tile that is just one of its [`pieces`](Flight::pieces).
pub(super) struct Hop {
    /// The displacement, in fractions of a unit.
    pub(super) fractions: I64Vec2,
    /// The velocity at the end.
    pub(super) velocity: DVec2,
}

impl Hop {
    /// The very numbers that [`Flight`] gives, found with no division. `None` if it may be of
    /// another kind, or an argument is not valid.
    #[inline(always)]
    pub(super) fn new(
        velocity: DVec2,
        acceleration: DVec2,
        terminal_speed: f32,
        duration: f64,
    ) -> Option<Self> {
        let speed = velocity.y * 1.0_f64.copysign(acceleration.y);
        let (gain, room) = (
            acceleration.y.abs() * duration,
            f64::from(terminal_speed) - speed,
        );
        let accelerating = DVec2::new(duration, if room == 0.0 { 0.0 } else { duration });
        let has_no_bend = ((room == 0.0) | (gain < room)) & ((speed >= 0.0) | (gain < -speed));
        let tiles = displacement(velocity, acceleration, duration, accelerating);
        // A NaN or an infinity in any argument fails one of these.
        let is_hop = has_no_bend
            && terminal_speed > 0.0
            && duration > 0.0
            && tiles.abs().cmplt(DVec2::ONE).all();
        is_hop.then(|| Self {
            fractions: to_fractions(tiles),
            velocity: velocity + acceleration * accelerating,
        })
    }
}

/// In tiles, after `time`, of which each axis has spent so much `accelerating`.
#[inline(always)]
fn displacement(velocity: DVec2, acceleration: DVec2, time: f64, accelerating: DVec2) -> DVec2 {
    velocity * time + acceleration * accelerating * (time - accelerating / 2.0)
}

#[inline(always)]
fn to_fractions(tiles: DVec2) -> I64Vec2 {
    (tiles * (TILE * FRACTIONS) as f64).as_i64vec2()
}

/// The part of a body's motion that is too small for its position: at most half a unit each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Remainder(pub(crate) [i32; 2]);

impl Remainder {
    pub(crate) const MAX: i32 = FRACTIONS as i32 / 2;

    /// Adds `fractions`, and takes out the nearest whole units.
    #[inline]
    pub(super) fn carry(&mut self, fractions: I64Vec2) -> I64Vec2 {
        let total = fractions + I64Vec2::from(self.0.map(i64::from));
        // A half of either sign stays in the remainder, or a body at rest would go back and forth.
        let nearest = |total: i64| {
            (total + i64::from(Self::MAX) - i64::from(total >= 0)).div_euclid(FRACTIONS)
        };
        let units = I64Vec2::new(nearest(total.x), nearest(total.y));
        self.0 = (total - units * FRACTIONS).as_ivec2().into();
        units
    }
}
