//! One step of a body: its flight, piece by piece, and what collisions do to its velocity.

use glam::DVec2;

use crate::body::flight::{Flight, Remainder};
use crate::contact::{Contact, Side};
use crate::error::Error;
use crate::geometry::Offset;
use crate::mover::{Journey, Moved};
use crate::options::MoveOptions;
use crate::tiles::Tiles;

/// A body's motion during a step, apart from the body so that a failed step changes nothing.
pub(super) struct Step {
    pub(super) velocity: DVec2,
    pub(super) acceleration: DVec2,
    pub(super) terminal_speed: f32,
    pub(super) remainder: Remainder,
    /// The time that is left.
    pub(super) seconds: f64,
    pub(super) up: f64,
}

impl Step {
    #[inline]
    pub(super) fn slide<T: Tiles + ?Sized>(
        &mut self,
        journey: &mut Journey<'_, T>,
    ) -> Result<(), Error> {
        let flight = self.flight();
        for piece in flight.pieces(self.seconds) {
            let (_, fractions) = piece?;
            journey.slide(Offset::from_wide(self.remainder.carry(fractions))?)?;
        }
        self.velocity = flight.velocity(self.seconds);
        self.lose_blocked_velocity(&journey.moved);
        Ok(())
    }

    pub(super) fn stop<T: Tiles + ?Sized>(
        &mut self,
        journey: &mut Journey<'_, T>,
    ) -> Result<(), Error> {
        if self.fly(journey)?.is_some() {
            self.velocity = DVec2::ZERO;
        }
        Ok(())
    }

    pub(super) fn bounce<T: Tiles + ?Sized>(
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
            if let Some(hit) = journey.sweep(Offset::from_wide(self.remainder.carry(fractions))?)? {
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
    pub(super) fn lose_blocked_velocity(&mut self, moved: &Moved) {
        // A slope stops x only where it meets a floor or a ceiling, and leaves no wall contact.
        let is_blocked = |side| {
            let hit = moved.hits().on(side);
            hit.is_some_and(|hit| hit.is_slope() || moved.contacts().on(side).is_some())
        };
        if (self.velocity.x <= 0.0) & is_blocked(Side::Left)
            | (self.velocity.x >= 0.0) & is_blocked(Side::Right)
        {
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
