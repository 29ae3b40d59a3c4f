//! The exact sweep, for every shape and every length of move.

use glam::I64Vec2;

use crate::contact::{Contact, Contacts, Side};
use crate::error::Error;
use crate::geometry::{Aabb, Offset, Position};
use crate::mover::corridor::{Corridor, Course, Face, Guide, Wall};
use crate::mover::moved::Moved;
use crate::mover::scene::Scene;
use crate::mover::sweep_hit::SweepHit;
use crate::mover::world::World;
use crate::tiles::Tiles;
use crate::units::TILE;

/// Where the corners of a box's path are put, if anyone wants them.
pub(crate) type Trail<'a> = Option<&'a mut Vec<Position>>;

/// One straight move, under way.
pub(super) struct Slider<'a, T: ?Sized> {
    scene: Scene<'a, T>,
    motion: I64Vec2,
    course: Course,
    /// Where x ends if nothing more blocks it.
    last_x: i64,
    /// The fine steps that free flight would still rise. It is also the time that is left.
    rise: i128,
    peak: I64Vec2,
    hits: Contacts,
    trail: Trail<'a>,
}

impl<'a, T: Tiles + ?Sized> Slider<'a, T> {
    pub(super) fn new(
        world: World<'a, T>,
        start: Aabb,
        offset: Offset,
        trail: Trail<'a>,
    ) -> Result<Self, Error> {
        let scene = Scene::new(world, start, offset)?;
        let motion = scene.frame.turn(offset.0);
        let course = Course::new(motion);
        Ok(Self {
            scene,
            motion,
            course,
            last_x: motion.x,
            rise: course.fine(2 * motion.y),
            peak: I64Vec2::ZERO,
            hits: Contacts::default(),
            trail,
        })
    }

    /// Makes the whole move, sliding along what blocks it and walking up steps of `step_up` units.
    pub(super) fn slide(mut self, step_up: i64) -> Result<Moved, Error> {
        while self.is_under_way() {
            self.advance(step_up);
        }
        self.report()
    }

    /// Slides until the box hits a ceiling, and gives the box against it, and the ceiling.
    pub(super) fn first_bump(mut self) -> Result<Option<(Aabb, Contact)>, Error> {
        while self.is_under_way() {
            let x = self.course.x;
            self.advance(0);
            if let Some(ceiling) = self.hits.ceiling() {
                let aabb = self.scene.frame.aabb_at(self.course.point().with_x(x))?;
                return Ok(Some((aabb, ceiling)));
            }
        }
        Ok(None)
    }

    /// Moves up to the first face that blocks, if any does.
    pub(super) fn sweep(mut self) -> Result<(Moved, Option<SweepHit>), Error> {
        let mut time = None;
        while self.is_under_way() && time.is_none() {
            time = match self.motion.x {
                0 => self
                    .move_vertically(self.rise)
                    .map(|face| self.time_at(face)),
                _ => self.fly(),
            };
        }
        let moved = self.report()?;
        let hit = time
            .zip(moved.hits.iter().next())
            .map(|(time, (side, contact))| SweepHit {
                time,
                aabb: moved.aabb,
                side,
                contact,
            });
        Ok((moved, hit))
    }

    fn is_under_way(&self) -> bool {
        self.course.x < self.last_x || self.rise != 0
    }

    /// Slides along one piece of the path.
    fn advance(&mut self, step_up: i64) {
        if self.motion.x == 0 {
            self.move_vertically(self.rise);
            return;
        }
        let corridor = self.corridor(self.course);
        match (corridor.wall, corridor.guide(self.course.x + 1)) {
            (Some(wall), _) => self.meet_wall(wall, step_up),
            (None, Guide::Wedged(face)) => self.meet_wedge(&corridor, face),
            (None, _) if self.course.x == self.last_x => self.settle(&corridor),
            (None, guide) => self.follow(&corridor, guide),
        }
    }

    /// Goes straight through one corridor, and gives the time of the hit if something is in the way.
    fn fly(&mut self) -> Option<f64> {
        let corridor = self.corridor(self.course);
        let x = self.course.x;
        if let Some(wall) = corridor.wall {
            self.hit_wall(wall);
            return Some(x as f64 / self.motion.x as f64);
        }
        let y = self.course.free(x + 1);
        let in_the_way = corridor
            .faces()
            .filter(|face| face.stops(&self.course, x + 1, y));
        // A time is never negative, so its bits are in its order.
        let first = in_the_way.min_by_key(|&face| (self.time_at(face).to_bits(), face.rank));
        let Some(face) = first else {
            self.follow(&corridor, Guide::Free);
            return None;
        };
        self.hit_face(face);
        self.go(x, corridor.clamp(x, self.course.fine(face.edge.height(x))));
        Some(self.time_at(face))
    }

    /// When the straight line from the start meets the face.
    fn time_at(&self, face: Face) -> f64 {
        let closing = 2 * self.motion.y - face.edge.rate * self.motion.x;
        face.edge.base.abs() as f64 / closing.abs() as f64
    }

    /// What is ahead of a box on `course`, for about a tile of its way.
    fn corridor(&self, course: Course) -> Corridor {
        let mut width = (self.last_x - course.x).clamp(1, TILE);
        if self.motion.y.abs() > self.motion.x.max(TILE) {
            width = width.min(1 + TILE * self.motion.x / self.motion.y.abs());
        }
        let end = course.x + width;
        // No slope is steeper than 45 degrees, so none takes the box further than this.
        let (y, free) = (course.round(course.y), course.round(course.free(end)));
        let (low, high) = (free.min(y - width) - 2, free.max(y + width) + 2);
        let mut corridor = Corridor::new(course, end);
        let (from, to) = (I64Vec2::new(course.x, low), I64Vec2::new(end, high));
        self.scene
            .obstacles(from, to, |obstacle| corridor.add(obstacle));
        corridor
    }

    /// Goes on for as long as one guide holds.
    fn follow(&mut self, corridor: &Corridor, guide: Guide) {
        let (from, end) = (self.course, corridor.end_of(guide));
        if let Guide::Along(face) = guide {
            self.hit_face(face);
            // The path has its corner here, within a unit of where the box met the face.
            self.go(from.x + 1, from.fine(face.edge.height(from.x + 1)));
        }
        self.go(end, corridor.clamp(end, from.free(end)));
        self.rise -= from.free(end) - from.y;
    }

    /// Ends a move whose x cannot go another whole unit.
    fn settle(&mut self, corridor: &Corridor) {
        let (x, y) = (self.course.x, self.course.y + self.rise);
        if let Some(face) = corridor.face_stopping(x, y) {
            self.hit_face(face);
        }
        self.go(x, corridor.clamp(x, y));
        self.stop();
    }

    fn meet_wall(&mut self, wall: Wall, step_up: i64) {
        if let Some(y) = self.top_of_step(wall, step_up) {
            return self.go(self.course.x, y);
        }
        self.hit_wall(wall);
        let way_round = if self.rise < 0 { wall.bottom } else { wall.top };
        self.move_vertically(way_round - self.course.y);
    }

    fn meet_wedge(&mut self, corridor: &Corridor, face: Face) {
        self.hit(Side::Right, self.contact(face));
        if corridor.is_tight() {
            // The box may be at the very mouth of the wedge, and free to pass over or under it.
            self.move_vertically(self.rise.signum());
        } else {
            self.settle(corridor);
        }
    }

    /// Goes on with x blocked, by up to `wanted` fine steps. A face that blocks that ends the move.
    fn move_vertically(&mut self, wanted: i128) -> Option<Face> {
        let Course { x, y, climb, .. } = self.course;
        let distance = wanted
            .abs()
            .min(self.rise.abs())
            .min(self.course.fine(2 * TILE));
        let target = y + distance * self.rise.signum();
        if let Some(face) = self.face_before(target) {
            self.hit_face(face);
            self.go(x, self.course.fine(face.edge.height(x)));
            self.stop();
            return Some(face);
        }
        self.go(x, target);
        self.rise -= target - y;
        // Time has passed, so x has less far to go; nowhere, if nothing moves it off the wall.
        let run = if self.motion.x == 0 {
            None
        } else {
            self.rise.checked_div(climb)
        };
        self.last_x = x + run.unwrap_or(0) as i64;
        None
    }

    /// The face that keeps the box from going straight up or down to the fine height `target`.
    fn face_before(&self, target: i128) -> Option<Face> {
        let course = &self.course;
        let heights = [course.y, target].map(|y| course.round(y));
        let from = I64Vec2::new(course.x, heights[0].min(heights[1]) - 1);
        let to = I64Vec2::new(course.x, heights[0].max(heights[1]));
        let mut nearest = None;
        self.scene.obstacles(from, to, |obstacle| {
            if obstacle.spans(course.x)
                && let Some(face) = Face::towards(course, obstacle, course.x)
                && face.stops(course, course.x, target)
            {
                face.compete(&mut nearest, course.x);
            }
        });
        nearest
    }

    /// The height at which a walking box gets past the wall, if that is within `step_up` units.
    fn top_of_step(&self, wall: Wall, step_up: i64) -> Option<i128> {
        if step_up == 0 || self.motion.y > 0 {
            return None;
        }
        let underfoot = self.course.y - self.course.fine(1) - 1;
        self.face_before(underfoot)?;
        let highest = self.course.y + self.course.fine(2 * step_up);
        let mut y = wall.top;
        while y <= highest && self.face_before(y).is_none() {
            let corridor = self.corridor(Course { y, ..self.course });
            match (corridor.wall, corridor.guide(self.course.x + 1)) {
                (Some(wall), _) => y = wall.top,
                (None, Guide::Wedged(_)) => return None,
                (None, _) => return Some(y),
            }
        }
        None
    }

    fn go(&mut self, x: i64, y: i128) {
        (self.course.x, self.course.y) = (x, y);
        let point = self.course.point();
        if point.y > self.peak.y {
            self.peak = point;
        }
        if let Some(trail) = &mut self.trail
            && let Ok(aabb) = self.scene.frame.aabb_at(point)
            && trail.last() != Some(&aabb.position())
        {
            trail.push(aabb.position());
        }
    }

    fn stop(&mut self) {
        (self.last_x, self.rise) = (self.course.x, 0);
    }

    fn hit_face(&mut self, face: Face) {
        self.hit(face.side, self.contact(face));
    }

    fn hit_wall(&mut self, wall: Wall) {
        let contact = self.scene.frame.contact(Side::Right, wall.rank.surface, 0);
        self.hit(Side::Right, contact);
    }

    fn hit(&mut self, side: Side, contact: Contact) {
        self.hits.add(self.scene.frame.side(side), contact);
    }

    fn contact(&self, face: Face) -> Contact {
        self.scene
            .frame
            .contact(face.side, face.rank.surface, face.edge.rate)
    }

    fn report(&self) -> Result<Moved, Error> {
        let (frame, end) = (&self.scene.frame, self.course.point());
        Ok(Moved {
            aabb: frame.aabb_at(end)?,
            peak: frame.aabb_at(self.peak)?.position(),
            contacts: self.scene.contacts(end),
            hits: self.hits,
            started_inside: self.scene.started_inside,
            crushed: false,
        })
    }
}
