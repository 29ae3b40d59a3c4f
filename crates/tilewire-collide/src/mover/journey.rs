//! A whole move: what the moving solids do to the box, then its own legs and their aids.

use glam::I64Vec2;

use crate::error::Error;
use crate::geometry::{Aabb, Offset};
use crate::mover::carry;
use crate::mover::leg::{probe, slide_on};
use crate::mover::moved::Moved;
use crate::mover::scene::Scene;
use crate::mover::slide::{Slider, Trail, Walk};
use crate::mover::sweep_hit::SweepHit;
use crate::mover::world::World;
use crate::options::{MoveOptions, Response};
use crate::solid::MovingSolid;
use crate::tiles::Tiles;

pub(crate) struct Journey<'a, T: ?Sized> {
    world: World<'a, T>,
    options: &'a MoveOptions,
    trail: Trail<'a>,
    /// How far solids have pushed the box. Its own motion that way is used up first, so that
    /// walking away from a pusher adds nothing to the faster of the two.
    head_start: I64Vec2,
    /// The solids have shifted the box from a floor, and its own move has yet to begin.
    was_shifted: bool,
    pub(crate) moved: Moved,
}

impl<'a, T: Tiles + ?Sized> Journey<'a, T> {
    /// Lets the solids move, and carry or push the box. One that is `rising` rides nothing.
    #[inline]
    pub(crate) fn begin(
        tiles: &'a T,
        solids: &'a [MovingSolid],
        start: Aabb,
        rising: bool,
        options: &'a MoveOptions,
        mut trail: Trail<'a>,
    ) -> Result<Self, Error> {
        options.check()?;
        if let Some(trail) = &mut trail {
            trail.clear();
            trail.push(start.position());
        }
        let world = World {
            tiles,
            solids,
            drop_through: options.aids.drop_through,
            max_tiles: options.max_tiles,
        };
        let mut journey = Self {
            world,
            options,
            trail,
            head_start: I64Vec2::ZERO,
            was_shifted: false,
            moved: Moved::at(start),
        };
        if !solids.is_empty() {
            let shove = carry::shove(world, start, rising)?;
            if shove.offset != Offset::ZERO {
                let trail = journey.trail.as_deref_mut();
                slide_on(
                    &mut journey.moved,
                    world.without_solids(),
                    shove.offset,
                    Walk::default(),
                    trail,
                )?;
                if options.aids.ground_snap > 0 && !rising {
                    let still = probe(world.without_solids(), start, Offset::ZERO)?;
                    journey.was_shifted = shove.rides || still.contacts.floor().is_some();
                }
            }
            journey.head_start = shove.beyond_carry;
            journey.moved.crushed = shove.crushed;
        }
        Ok(journey)
    }

    /// Moves by `offset`, with the response of the options.
    pub(super) fn travel(&mut self, mut offset: Offset) -> Result<(), Error> {
        match self.options.response {
            Response::Slide => self.slide(offset),
            Response::Stop => self.sweep(offset).map(drop),
            Response::Bounce(restitution) => {
                for _ in 0..MoveOptions::MAX_BOUNCES {
                    let Some(hit) = self.sweep(offset)? else {
                        return Ok(());
                    };
                    let rest = offset.0.as_dvec2() * (1.0 - hit.time);
                    let rebound = hit.contact.reflect(rest, restitution.into());
                    offset = Offset::from_wide(rebound.round().as_i64vec2())?;
                }
                self.slide(offset)
            }
        }
    }

    /// Slides by `offset`, with the aids of the options.
    #[inline]
    pub(crate) fn slide(&mut self, offset: Offset) -> Result<(), Error> {
        let offset = self.less_head_start(offset);
        let rising = offset.0.y * self.up() > 0;
        let walk = Walk {
            step_up: self.options.aids.step_up,
            ground_snap: self.options.aids.ground_snap,
            was_shifted: std::mem::take(&mut self.was_shifted),
        };
        if !rising {
            return self.leg(offset, walk);
        }
        if self.options.aids.corner_correction > 0 {
            let unaided = probe(self.world, self.moved.aabb, offset)?;
            if unaided.hits.ceiling().is_some() {
                self.dodge_corner(offset)?;
            } else if self.trail.is_none() {
                self.moved.extend(&unaided, self.world.tiles.y_axis());
                return Ok(());
            }
        }
        self.leg(offset, Walk::default())
    }

    /// Moves by `offset`, or up to the first face that blocks it.
    pub(crate) fn sweep(&mut self, offset: Offset) -> Result<Option<SweepHit>, Error> {
        let offset = self.less_head_start(offset);
        let (start, trail) = (self.moved.aabb, self.trail.as_deref_mut());
        let (leg, hit) = Slider::new(self.world, start, offset, trail)?.sweep()?;
        self.moved.extend(&leg, self.world.tiles.y_axis());
        Ok(hit)
    }

    #[inline]
    fn leg(&mut self, offset: Offset, walk: Walk) -> Result<(), Error> {
        let trail = self.trail.as_deref_mut();
        slide_on(&mut self.moved, self.world, offset, walk, trail)
    }

    /// Moves the box aside, if a little of that lets it rise by `offset` without a bump.
    fn dodge_corner(&mut self, offset: Offset) -> Result<(), Error> {
        let [left, right] = [-1, 1].map(|way| match way * offset.0.x {
            0.. => self.dodge(offset, way),
            _ => Ok(None),
        });
        let aside = match (left?, right?) {
            // To favour either side would break the mirror symmetry.
            (Some(left), Some(right)) if left == right => return Ok(()),
            (Some(left), right) if right.is_none_or(|right| left < right) => -left,
            (_, Some(right)) => right,
            _ => return Ok(()),
        };
        self.leg(Offset(I64Vec2::new(aside, 0)), Walk::default())
    }

    /// The least distance in the direction `way` from which the move does not bump.
    fn dodge(&self, offset: Offset, way: i64) -> Result<Option<i64>, Error> {
        let mut distance = 0;
        while distance <= self.options.aids.corner_correction.into() {
            let aside = Offset(I64Vec2::new(distance * way, 0));
            let start = probe(self.world, self.moved.aabb, aside)?;
            if !start.hits.is_empty() {
                break;
            }
            match Slider::new(self.world, start.aabb, offset, None)?.first_bump()? {
                None => return Ok(Some(distance)),
                Some((_, ceiling)) if ceiling.is_slope() => break,
                Some((bumped, _)) => distance += self.overhang(bumped, way)?,
            }
        }
        Ok(None)
    }

    /// How far a box must go in the direction `way` to be clear of the ceilings that it is under.
    fn overhang(&self, aabb: Aabb, way: i64) -> Result<i64, Error> {
        let scene = Scene::new(self.world, aabb, Offset(I64Vec2::new(way, 0)))?;
        let mut overhang = 1;
        scene.obstacles(I64Vec2::ZERO, I64Vec2::ZERO, |obstacle| {
            if obstacle.spans(0) && !obstacle.one_way && obstacle.min.y == 0 {
                overhang = overhang.max(obstacle.max.x);
            }
        });
        Ok(overhang)
    }

    #[inline]
    fn less_head_start(&mut self, offset: Offset) -> Offset {
        if self.head_start == I64Vec2::ZERO {
            return offset;
        }
        let used = offset.0.clamp(
            self.head_start.min(I64Vec2::ZERO),
            self.head_start.max(I64Vec2::ZERO),
        );
        self.head_start -= used;
        Offset(offset.0 - used)
    }

    #[inline]
    fn up(&self) -> i64 {
        self.world.tiles.y_axis().up()
    }
}
