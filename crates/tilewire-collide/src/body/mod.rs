//! A box with a velocity, under gravity.

mod flight;
mod step;

pub(crate) use flight::Remainder;

use glam::Vec2;

use crate::body::flight::Hop;
use crate::body::step::Step;
use crate::contact::{Contact, Contacts};
use crate::error::Error;
use crate::geometry::{Aabb, Offset, Position, Size};
use crate::mover::{Journey, Moved, Trail, is_clear_of_solids, short};
use crate::options::{Aids, MoveOptions, Response};
use crate::solid::MovingSolid;
use crate::tiles::Tiles;
use crate::units::UNITS_PER_TILE;

/// A box that flies under constant acceleration and collides with tiles.
///
/// Its flight is integrated exactly, so a jump is the same at every step rate. Velocities are in
/// tiles per second, in the map's coordinates: with y down, gravity is positive.
///
/// ```
/// use tilewire_collide::{Aabb, Body, MoveOptions, Shape, TilePos};
///
/// let ground = |tile: TilePos| Shape::solid_if(tile.y < 0);
/// let mut body = Body::new(Aabb::from_tiles(0.0, 3.0, 0.75, 1.75)?).with_acceleration([0.0, -90.0]);
/// while !body.on_floor() {
///     body.set_velocity_x(8.0);
///     body.step(&ground, 1.0 / 60.0, &MoveOptions::new())?;
/// }
/// assert_eq!((body.position().to_tiles()[1], body.velocity()), (0.0, [8.0, 0.0]));
/// # Ok::<(), tilewire_collide::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub(crate) aabb: Aabb,
    pub(crate) remainder: Remainder,
    pub(crate) velocity: Vec2,
    pub(crate) acceleration: Vec2,
    pub(crate) terminal_speed: f32,
    pub(crate) contacts: Contacts,
}

impl Body {
    /// A body at rest, with no acceleration and no terminal speed. It has no contacts until it steps.
    pub fn new(aabb: Aabb) -> Self {
        Self {
            aabb,
            remainder: Remainder::default(),
            velocity: Vec2::ZERO,
            acceleration: Vec2::ZERO,
            terminal_speed: f32::INFINITY,
            contacts: Contacts::default(),
        }
    }

    /// The body with this velocity.
    #[must_use]
    pub fn with_velocity(mut self, velocity: impl Into<[f32; 2]>) -> Self {
        self.set_velocity(velocity);
        self
    }

    /// The body with this acceleration, such as gravity.
    #[must_use]
    pub fn with_acceleration(mut self, acceleration: impl Into<[f32; 2]>) -> Self {
        self.set_acceleration(acceleration);
        self
    }

    /// The body with this [terminal speed](Self::set_terminal_speed).
    #[must_use]
    pub fn with_terminal_speed(mut self, speed: f32) -> Self {
        self.set_terminal_speed(speed);
        self
    }

    /// Advances by `seconds`. Velocity towards a face that blocks the body at the end is lost.
    ///
    /// # Errors
    ///
    /// If a number is not finite, `seconds` or the terminal speed is negative, or the move breaks
    /// a limit. The body is then unchanged.
    #[inline]
    pub fn step(
        &mut self,
        tiles: &(impl Tiles + ?Sized),
        seconds: impl Into<f64>,
        options: &MoveOptions,
    ) -> Result<Moved, Error> {
        self.advance(tiles, &[], seconds.into(), options)
    }

    /// As [`step`](Self::step), while `solids` move too. They carry and push the body, which takes
    /// no velocity from them.
    #[inline]
    pub fn step_among(
        &mut self,
        tiles: &(impl Tiles + ?Sized),
        solids: &[MovingSolid],
        seconds: impl Into<f64>,
        options: &MoveOptions,
    ) -> Result<Moved, Error> {
        self.advance(tiles, solids, seconds.into(), options)
    }

    /// As [`step_among`](Self::step_among), and replaces the contents of `path` with positions
    /// along the way, as [`move_box_traced`](crate::move_box_traced) does.
    pub fn step_traced(
        &mut self,
        tiles: &(impl Tiles + ?Sized),
        solids: &[MovingSolid],
        seconds: impl Into<f64>,
        options: &MoveOptions,
        path: &mut Vec<Position>,
    ) -> Result<Moved, Error> {
        self.travel(tiles, solids, seconds.into(), options, Some(path))
    }

    /// The body's box.
    #[inline]
    pub fn aabb(&self) -> Aabb {
        self.aabb
    }

    /// The least corner of the box.
    #[inline]
    pub fn position(&self) -> Position {
        self.aabb.position()
    }

    /// The size of the box.
    #[inline]
    pub fn size(&self) -> Size {
        self.aabb.size()
    }

    /// The velocity, in tiles per second.
    #[inline]
    pub fn velocity(&self) -> [f32; 2] {
        self.velocity.into()
    }

    /// The acceleration, in tiles per second squared.
    #[inline]
    pub fn acceleration(&self) -> [f32; 2] {
        self.acceleration.into()
    }

    /// The terminal speed; infinite if there is none.
    #[inline]
    pub fn terminal_speed(&self) -> f32 {
        self.terminal_speed
    }

    /// What the body touched at the end of its last step.
    #[inline]
    pub fn contacts(&self) -> &Contacts {
        &self.contacts
    }

    /// Whether the last step ended on a floor.
    #[inline]
    pub fn on_floor(&self) -> bool {
        self.contacts.floor().is_some()
    }

    /// Whether the last step ended against a wall.
    #[inline]
    pub fn on_wall(&self) -> bool {
        self.contacts.wall().is_some()
    }

    /// Whether the last step ended against a ceiling.
    #[inline]
    pub fn on_ceiling(&self) -> bool {
        self.contacts.ceiling().is_some()
    }

    /// How fast the floor lifts the body at its present horizontal velocity, in tiles per
    /// second. It is 0 on level ground, downhill and in the air.
    ///
    /// A jump leaves a slope only if it is faster than this, so add it to the jump's own speed.
    ///
    /// ```
    /// # use tilewire_collide::{Aabb, Body, MoveOptions, Shape, TilePos};
    /// let hill = |tile: TilePos| match tile.y == tile.x {
    ///     true => Shape::FLOOR_RISING_RIGHT,
    ///     false => Shape::solid_if(tile.y < tile.x),
    /// };
    /// let mut body = Body::new(Aabb::from_tiles(0.0, 1.0, 1.0, 2.0)?).with_acceleration([0.0, -90.0]);
    /// body.set_velocity_x(20.0);
    /// body.step(&hill, 1.0 / 60.0, &MoveOptions::new())?;
    /// assert_eq!(body.floor_rise(), 20.0);
    ///
    /// body.set_velocity_y(19.0 + body.floor_rise());
    /// body.step(&hill, 1.0 / 60.0, &MoveOptions::new())?;
    /// assert!(!body.on_floor());
    /// # Ok::<(), tilewire_collide::Error>(())
    /// ```
    #[inline]
    pub fn floor_rise(&self) -> f32 {
        let [x, y] = self
            .contacts
            .floor()
            .map_or([0, 1], |floor| floor.facing)
            .map(f32::from);
        let rise = -self.velocity.x * x / y.abs();
        if rise > 0.0 { rise } else { 0.0 }
    }

    /// Teleports or resizes the body, with no regard to tiles. It keeps its velocity, and has no
    /// contacts until it steps.
    pub fn set_aabb(&mut self, aabb: Aabb) {
        self.aabb = aabb;
        self.remainder = Remainder::default();
        self.contacts = Contacts::default();
    }

    /// Shifts the body with no regard to tiles, as something does that carries it. Unlike
    /// [`set_aabb`](Self::set_aabb), that keeps its contacts.
    ///
    /// # Errors
    ///
    /// If it would end out of range. The body is then unchanged.
    pub fn carry_by(&mut self, offset: Offset) -> Result<(), Error> {
        self.aabb = self.aabb.moved_by(offset)?;
        Ok(())
    }

    /// Sets the velocity. The next step checks it.
    #[inline]
    pub fn set_velocity(&mut self, velocity: impl Into<[f32; 2]>) {
        self.velocity = velocity.into().into();
    }

    /// Sets the horizontal velocity.
    #[inline]
    pub fn set_velocity_x(&mut self, x: f32) {
        self.velocity.x = x;
    }

    /// Sets the vertical velocity.
    #[inline]
    pub fn set_velocity_y(&mut self, y: f32) {
        self.velocity.y = y;
    }

    /// Sets the acceleration, which holds until it is set again.
    #[inline]
    pub fn set_acceleration(&mut self, acceleration: impl Into<[f32; 2]>) {
        self.acceleration = acceleration.into().into();
    }

    /// Limits the vertical speed in the direction of the acceleration. A faster body slows at once.
    #[inline]
    pub fn set_terminal_speed(&mut self, speed: f32) {
        self.terminal_speed = speed;
    }

    #[inline]
    fn advance<T: Tiles + ?Sized>(
        &mut self,
        tiles: &T,
        solids: &[MovingSolid],
        seconds: f64,
        options: &MoveOptions,
    ) -> Result<Moved, Error> {
        if options.is_slide() && is_clear_of_solids(solids, self.aabb, options.aids) {
            // A floor that stops the least fall stops every fall, so the flight need not be known.
            if self.only_falls(tiles, seconds)
                && let Some(moved) = short::rest(tiles, self.aabb, options.aids.drop_through)
            {
                self.velocity = Vec2::new(self.velocity.x + self.acceleration.x, 0.0);
                self.contacts = *moved.contacts();
                return Ok(moved);
            }
            if let Some(outcome) = self.hop(tiles, seconds, &options.aids) {
                return outcome;
            }
        }
        // By way of a local, so that the report above can stay in registers.
        let moved = self.travel(tiles, solids, seconds, options, None)?;
        Ok(moved)
    }

    /// What [`travel`](Self::travel) does, if that is one short slide.
    #[inline(always)]
    fn hop<T: Tiles + ?Sized>(
        &mut self,
        tiles: &T,
        seconds: f64,
        aids: &Aids,
    ) -> Option<Result<Moved, Error>> {
        let mut step = self.begin_step(tiles, seconds);
        let hop = Hop::new(
            step.velocity,
            step.acceleration,
            step.terminal_speed,
            seconds,
        )?;
        step.velocity = hop.velocity;
        let offset = Offset(step.remainder.carry(hop.fractions));
        let on_slope = self.contacts.floor().is_some_and(Contact::is_slope);
        short::slide_then(
            tiles,
            self.aabb,
            offset,
            aids,
            on_slope,
            #[inline(always)]
            |moved| {
                step.lose_blocked_velocity(&moved);
                self.end_step(&step, moved)
            },
        )
    }

    /// Whether the body is still, and would fall straight down by between a unit and a tile.
    #[inline(always)]
    fn only_falls<T: Tiles + ?Sized>(&self, tiles: &T, seconds: f64) -> bool {
        const TWO_UNITS: f64 = 2.0 / UNITS_PER_TILE as f64;
        let bits =
            self.velocity.x.to_bits() | self.velocity.y.to_bits() | self.acceleration.x.to_bits();
        let speed = f64::from(self.acceleration.y) * -tiles.y_axis().up() as f64 * seconds;
        // The shift drops the sign of a zero.
        bits << 1 == 0
            && self.remainder.0[1] == 0
            && (TWO_UNITS..1.0).contains(&(speed * seconds))
            && (0.0..f64::from(self.terminal_speed)).contains(&speed)
    }

    /// A step of any kind.
    #[inline(never)]
    fn travel<T: Tiles + ?Sized>(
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
