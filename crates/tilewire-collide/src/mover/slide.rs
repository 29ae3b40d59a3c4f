//! The exact sweep, for every shape and every length of move.

use glam::I64Vec2;

use crate::contact::{Contact, Contacts, Side, Surface};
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

/// The aids that keep a walker going, in units.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Walk {
    pub(super) step_up: i32,
    pub(super) ground_snap: i32,
    /// The box was on a floor until a moving solid shifted it, and still counts as on one.
    pub(super) was_shifted: bool,
}

/// One straight move, under way.
pub(super) struct Slider<'a, T: ?Sized> {
    scene: Scene<'a, T>,
    motion: I64Vec2,
    course: Course,
    /// Where x ends if nothing more blocks it.
    last_x: i64,
    /// The fine steps that free flight would still rise. It is also the time that is left.
    rise: i128,
    walk: Walk,
    /// Whether the box is on a floor, and whether it has been. Only a walker keeps track.
    stands: bool,
    has_stood: bool,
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
            walk: Walk::default(),
            stands: false,
            has_stood: false,
            peak: I64Vec2::ZERO,
            hits: Contacts::default(),
            trail,
        })
    }

    /// Makes the whole move, sliding along what blocks it.
    pub(super) fn slide(mut self, walk: Walk) -> Result<Moved, Error> {
        self.walk = walk;
        if walk.step_up | walk.ground_snap != 0 {
            // On a gentle slope, the box may rest half a unit above the surface.
            self.stands = walk.was_shifted || self.floor_within(1).is_some();
        }
        while self.is_under_way() {
            self.has_stood |= self.stands;
            self.advance();
        }
        let mut moved = self.report()?;
        if (self.has_stood || self.stands) && moved.contacts.floor().is_none() && self.snap_at_end()
        {
            moved = self.report()?;
        }
        moved.hits = moved.hits.updated_by(&moved.contacts);
        Ok(moved)
    }

    /// Slides until the box hits a ceiling, and gives the box against it, and the ceiling.
    pub(super) fn first_bump(mut self) -> Result<Option<(Aabb, Contact)>, Error> {
        while self.is_under_way() {
            let x = self.course.x;
            self.advance();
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
        let mut moved = self.report()?;
        if self.motion.x == 0 {
            moved.hits = moved.hits.updated_by(&moved.contacts);
        }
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
    fn advance(&mut self) {
        if self.motion.x == 0 {
            self.move_vertically(self.rise);
            return;
        }
        let mut corridor = self.corridor(self.course, 0);
        if self.clings() && corridor.wall.is_none() && self.course.x < self.last_x {
            self.keep_to_ground(&mut corridor);
        }
        match (corridor.wall, corridor.guide(self.course.x + 1)) {
            (Some(wall), _) => self.meet_wall(wall),
            (None, Guide::Wedged(face)) => self.meet_wedge(&corridor, face),
            (None, _) if self.course.x == self.last_x => self.settle(&corridor),
            (None, guide) => self.follow(&corridor, guide),
        }
    }

    fn snap(&self) -> i64 {
        self.walk.ground_snap.into()
    }

    fn clings(&self) -> bool {
        self.stands && self.walk.ground_snap > 0
    }

    /// Makes the box follow the corridor's floor, if that is within reach of the snap.
    fn keep_to_ground(&mut self, corridor: &mut Corridor) {
        let (Course { x, y, .. }, snap) = (self.course, self.snap());
        if corridor.floor_within(x, y, self.course.fine(1)).is_none() {
            *corridor = self.corridor(self.course, snap);
        }
        let Some(floor) = corridor.floor_within(x, y, self.course.fine(2 * snap)) else {
            return;
        };
        if self.course.fine(floor.edge.height(x)) < y {
            self.land_on(floor);
        }
        corridor.press_down(self.course.y);
    }

    /// Puts a box that has ended just above a floor on it, and tells whether it did.
    fn snap_at_end(&mut self) -> bool {
        if self.walk.ground_snap == 0 {
            return false;
        }
        let end = self.course.point();
        self.course.y = self.course.fine(2 * end.y);
        let is_in_range = |floor: &Face| {
            let y = self
                .course
                .round(self.course.fine(floor.edge.height(end.x)));
            self.scene.frame.aabb_at(end.with_y(y)).is_ok()
        };
        let floor = self.floor_within(2 * self.snap() + 1).filter(is_in_range);
        floor.inspect(|&floor| self.land_on(floor)).is_some()
    }

    /// The floor that is at most `depth` half units straight below the box.
    fn floor_within(&self, depth: i64) -> Option<Face> {
        self.face_before(self.course.y - self.course.fine(depth) - 1)
    }

    /// Goes straight down or up to a face.
    fn land_on(&mut self, face: Face) {
        let x = self.course.x;
        self.hit_face(face);
        self.go(x, self.course.fine(face.edge.height(x)));
    }

    /// Goes straight through one corridor, and gives the time of the hit if something is in the way.
    fn fly(&mut self) -> Option<f64> {
        let corridor = self.corridor(self.course, 0);
        let x = self.course.x;
        if let Some(wall) = corridor.wall {
            self.hit_wall(wall.rank.surface);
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

    /// What is ahead of a box on `course`, for about a tile of its way and `depth` units below it.
    fn corridor(&self, course: Course, depth: i64) -> Corridor {
        let mut width = (self.last_x - course.x).clamp(1, TILE);
        if self.motion.y.abs() > self.motion.x.max(TILE) {
            width = width.min(1 + TILE * self.motion.x / self.motion.y.abs());
        }
        let end = course.x + width;
        // No slope is steeper than 45 degrees, so none takes the box further than this.
        let (y, free) = (course.round(course.y), course.round(course.free(end)));
        let (low, high) = (free.min(y - depth - width) - 2, free.max(y + width) + 2);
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
            let face = if end == from.x + 1 {
                corridor.leading_to(face, from.x)
            } else {
                face
            };
            // A level floor does not hold back a box that goes along it.
            if self.motion.y != 0 || face.edge.rate != 0 {
                self.hit_face(face);
            }
            // The path has its corner here, within a unit of where the box met the face.
            self.go(from.x + 1, from.fine(face.edge.height(from.x + 1)));
        }
        self.go(end, corridor.height(end));
        self.stands = corridor.floor_within(end, self.course.y, 0).is_some();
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

    fn meet_wall(&mut self, wall: Wall) {
        let Course { x, y, .. } = self.course;
        if let Some(top) = self.top_of_step(wall) {
            return self.go(x, top);
        }
        // The ground may step down just where the roof does.
        if self.clings()
            && let Some(floor) = self.floor_within(2 * self.snap())
            && self.course.fine(floor.edge.height(x)) < y
        {
            return self.land_on(floor);
        }
        let (way_round, last) = if self.rise < 0 { wall.bottom } else { wall.top };
        self.hit_wall(last.surface);
        self.move_vertically(way_round - y);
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
            self.land_on(face);
            self.stop();
            return Some(face);
        }
        self.go(x, target);
        self.stands = false;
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

    /// The height at which a walking box gets past the wall, if it can step up so far.
    fn top_of_step(&self, wall: Wall) -> Option<i128> {
        if !self.stands {
            return None;
        }
        let highest = self.course.y + self.course.fine(2 * i64::from(self.walk.step_up));
        let mut y = wall.top.0;
        while y <= highest && self.face_before(y).is_none() {
            let corridor = self.corridor(Course { y, ..self.course }, 0);
            match (corridor.wall, corridor.guide(self.course.x + 1)) {
                (Some(wall), _) => y = wall.top.0,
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

    fn hit_wall(&mut self, surface: Surface) {
        let contact = self.scene.frame.contact(Side::Right, surface, 0);
        self.hit(Side::Right, contact);
    }

    fn hit(&mut self, side: Side, contact: Contact) {
        self.hits.0[self.scene.frame.side(side) as usize] = Some(contact);
    }

    fn contact(&self, face: Face) -> Contact {
        self.scene
            .frame
            .contact(face.side, face.rank.surface, face.edge.rate)
    }

    fn report(&self) -> Result<Moved, Error> {
        let (frame, end) = (&self.scene.frame, self.course.point());
        let ends_highest = end.y > 0 && end.y == self.peak.y;
        let peak = if ends_highest { end } else { self.peak };
        Ok(Moved {
            aabb: frame.aabb_at(end)?,
            peak: frame.aabb_at(peak)?.position(),
            contacts: self.scene.contacts(end),
            hits: self.hits,
            started_inside: self.scene.started_inside,
            crushed: false,
        })
    }
}
