//! One step of a body: its flight, piece by piece, and what collisions do to its velocity.

use glam::DVec2;

use super::flight::Flight;
use super::{Body, Remainder};
use crate::mover::{Journey, Trail, short};
use crate::{Aabb, Contact, Error, MoveOptions, Moved, MovingSolid, Response, Side, Tiles};

impl Body {
    #[inline]
    pub(super) fn advance<T: Tiles + ?Sized>(
        &mut self,
        tiles: &T,
        solids: &[MovingSolid],
        seconds: f64,
        options: &MoveOptions,
    ) -> Result<Moved, Error> {
        self.check()?;
        check_duration(seconds)?;
        options.check()?;
        if solids.is_empty() && options.is_plain() {
            let mut step = self.begin_step(tiles, seconds);
            if let Some(moved) = step.slide_shortly(tiles, self.aabb, options.drop_through) {
                return self.end_step(&step, moved);
            }
        }
        // By way of a local, so that the report above can stay in registers.
        let moved = self.travel(tiles, solids, seconds, options, None)?;
        Ok(moved)
    }

    /// A step of any kind.
    #[inline(never)]
    pub(super) fn travel<T: Tiles + ?Sized>(
        &mut self,
        tiles: &T,
        solids: &[MovingSolid],
        seconds: f64,
        options: &MoveOptions,
        trail: Trail<'_>,
    ) -> Result<Moved, Error> {
        self.check()?;
        check_duration(seconds)?;
        let mut step = self.begin_step(tiles, seconds);
        let rising = step.velocity.y * step.up > 0.0;
        let mut journey = Journey::begin(tiles, solids, self.aabb, rising, options, trail)?;
        match options.response {
            Response::Slide => step.slide(&mut journey)?,
            Response::Stop => step.stop(&mut journey)?,
            Response::Bounce(restitution) => step.bounce(&mut journey, restitution.into())?,
        }
        self.end_step(&step, journey.moved)
    }

    #[inline(always)]
    fn begin_step<T: Tiles + ?Sized>(&self, tiles: &T, seconds: f64) -> Step {
        Step {
            velocity: self.velocity.as_dvec2(),
            acceleration: self.acceleration.as_dvec2(),
            terminal_speed: self.terminal_speed,
            remainder: self.remainder,
            seconds,
            up: tiles.y_axis().up() as f64,
        }
    }

    #[inline(always)]
    fn end_step(&mut self, step: &Step, moved: Moved) -> Result<Moved, Error> {
        let velocity = step.velocity.as_vec2();
        if !velocity.is_finite() {
            return Err(Error::NotFinite);
        }
        self.aabb = moved.aabb();
        self.contacts = *moved.contacts();
        self.velocity = velocity;
        self.remainder = step.remainder;
        Ok(moved)
    }

    /// Checks the numbers that the setters take on trust.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        if !self.velocity.is_finite()
            || !self.acceleration.is_finite()
            || self.terminal_speed.is_nan()
        {
            return Err(Error::NotFinite);
        }
        if self.terminal_speed < 0.0 {
            return Err(Error::Invalid("a terminal speed must not be negative"));
        }
        Ok(())
    }
}

#[inline]
fn check_duration(seconds: f64) -> Result<(), Error> {
    if !seconds.is_finite() {
        return Err(Error::NotFinite);
    }
    if seconds < 0.0 {
        return Err(Error::Invalid("a step's duration must not be negative"));
    }
    Ok(())
}

/// A body's motion during a step, apart from the body so that a failed step changes nothing.
struct Step {
    velocity: DVec2,
    acceleration: DVec2,
    terminal_speed: f32,
    remainder: Remainder,
    /// The time that is left.
    seconds: f64,
    up: f64,
}

impl Step {
    /// What [`slide`](Self::slide) does, if that is one short move.
    #[inline(always)]
    fn slide_shortly<T: Tiles + ?Sized>(
        &mut self,
        tiles: &T,
        start: Aabb,
        drop_through: bool,
    ) -> Option<Moved> {
        let flight = self.flight();
        let offset = self.remainder.carry(flight.single_piece(self.seconds)?);
        let moved = short::slide(tiles, start, offset.ok()?, drop_through)?;
        self.velocity = flight.velocity(self.seconds);
        self.lose_blocked_velocity(&moved);
        Some(moved)
    }

    #[inline]
    fn slide<T: Tiles + ?Sized>(&mut self, journey: &mut Journey<'_, T>) -> Result<(), Error> {
        let flight = self.flight();
        for piece in flight.pieces(self.seconds) {
            let (_, fractions) = piece?;
            journey.slide(self.remainder.carry(fractions)?)?;
        }
        self.velocity = flight.velocity(self.seconds);
        self.lose_blocked_velocity(&journey.moved);
        Ok(())
    }

    fn stop<T: Tiles + ?Sized>(&mut self, journey: &mut Journey<'_, T>) -> Result<(), Error> {
        if self.fly(journey)?.is_some() {
            self.velocity = DVec2::ZERO;
        }
        Ok(())
    }

    fn bounce<T: Tiles + ?Sized>(
        &mut self,
        journey: &mut Journey<'_, T>,
        restitution: f64,
    ) -> Result<(), Error> {
        let whole_step = self.seconds;
        for _ in 0..MoveOptions::MAX_BOUNCES {
            let Some(face) = self.fly(journey)? else {
                return Ok(());
            };
            let normal = face.unit_normal();
            let rebound = -restitution * self.velocity.dot(normal);
            let pull = -self.acceleration.dot(normal);
            if rebound > 0.0 && rebound > pull * whole_step {
                self.velocity = face.reflect(self.velocity, restitution);
            } else {
                // A rebound that would be over within a step is a body at rest on the face.
                self.velocity = face.reflect(self.velocity, 0.0);
                self.acceleration = face.reflect(self.acceleration, 0.0);
            }
        }
        self.slide(journey)
    }

    /// Flies until the step ends, or up to a face.
    fn fly<T: Tiles + ?Sized>(
        &mut self,
        journey: &mut Journey<'_, T>,
    ) -> Result<Option<Contact>, Error> {
        let flight = self.flight();
        let mut began = 0.0;
        for piece in flight.pieces(self.seconds) {
            let (ends, fractions) = piece?;
            if let Some(hit) = journey.sweep(self.remainder.carry(fractions)?)? {
                let time = began + (ends - began) * hit.time();
                self.velocity = flight.velocity(time);
                self.seconds -= time;
                self.remainder = Remainder::default();
                return Ok(Some(hit.contact()));
            }
            began = ends;
        }
        self.velocity = flight.velocity(self.seconds);
        Ok(None)
    }

    #[inline]
    fn flight(&self) -> Flight {
        Flight::new(self.velocity, self.acceleration, self.terminal_speed)
    }

    #[inline(always)]
    fn lose_blocked_velocity(&mut self, moved: &Moved) {
        let ahead = if self.velocity.x < 0.0 {
            Side::Left
        } else {
            Side::Right
        };
        // A slope stops x only where it meets a floor or a ceiling, and leaves no wall contact.
        let hit = moved.hits().on(ahead);
        if hit.is_some_and(|hit| hit.is_slope() || moved.contacts().on(ahead).is_some()) {
            (self.velocity.x, self.remainder.0[0]) = (0.0, 0);
        }
        let ahead = if self.velocity.y * self.up > 0.0 {
            Side::Ceiling
        } else {
            Side::Floor
        };
        if moved.contacts().on(ahead).is_some() {
            (self.velocity.y, self.remainder.0[1]) = (0.0, 0);
        }
    }
}
