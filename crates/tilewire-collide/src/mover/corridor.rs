//! What lies just ahead of a box: a wall, or room between floors and ceilings.

use glam::I64Vec2;

use crate::contact::Side;
use crate::mover::obstacle::{Edge, Obstacle, Rank};

/// The box's place on its way, with no rounding, and its heading.
///
/// `y` counts in steps so fine that the box rises by a whole number of them for each unit of x.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    pub(super) x: i64,
    pub(super) y: i128,
    /// The fine steps in half a unit.
    pub(super) fineness: i128,
    /// The fine steps that free flight rises for each unit of x.
    pub(super) climb: i128,
}

impl Course {
    /// At the origin, heading along `motion`, whose x is not negative.
    pub(super) fn new(motion: I64Vec2) -> Self {
        Self {
            x: 0,
            y: 0,
            fineness: motion.x.max(1).into(),
            climb: (2 * motion.y).into(),
        }
    }

    /// A height in half units, in fine steps.
    pub(super) fn fine(&self, height: i64) -> i128 {
        i128::from(height) * self.fineness
    }

    /// A fine height in units, rounded up. Ceilings are at whole units, so that is never in a solid.
    pub(super) fn round(&self, y: i128) -> i64 {
        // Only the longest moves need the wide division, which is many times slower.
        match i64::try_from(-y) {
            Ok(depth) => -depth.div_euclid(2 * self.fineness as i64),
            Err(_) => -(-y).div_euclid(2 * self.fineness) as i64,
        }
    }

    pub(super) fn point(&self) -> I64Vec2 {
        I64Vec2::new(self.x, self.round(self.y))
    }

    /// The height that free flight would have at `x`.
    pub(super) fn free(&self, x: i64) -> i128 {
        self.y + self.climb * i128::from(x - self.x)
    }
}

/// A floor or a ceiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Face {
    pub(super) side: Side,
    pub(super) edge: Edge,
    pub(super) rank: Rank,
}

impl Face {
    /// The obstacle's top or bottom edge, from the course's x to `to`, whichever faces the box.
    ///
    /// `None` if the box is level with the obstacle, or under a one-way top.
    pub(super) fn towards(course: &Course, obstacle: &Obstacle, to: i64) -> Option<Self> {
        let x = course.x;
        let (top, bottom) = (obstacle.top(x, to), obstacle.bottom(x, to));
        let (side, edge) = if course.fine(top.height(x)) <= course.y {
            (Side::Floor, top)
        } else if course.fine(bottom.height(x)) >= course.y && !obstacle.one_way {
            (Side::Ceiling, bottom)
        } else {
            return None;
        };
        Some(Self {
            side,
            edge,
            rank: obstacle.level_rank(x, edge.rate),
        })
    }

    /// Of faces on one side, the box at `x` meets the one with the least of this first.
    fn remoteness(&self, x: i64) -> (i64, Rank) {
        let height = self.edge.height(x);
        let depth = if self.side == Side::Floor {
            -height
        } else {
            height
        };
        (depth, self.rank)
    }

    /// Takes the slot, if the box at `x` meets this face before the one that is in it.
    pub(super) fn compete(self, slot: &mut Option<Self>, x: i64) {
        if slot.is_none_or(|other| self.remoteness(x) < other.remoteness(x)) {
            *slot = Some(self);
        }
    }

    /// Whether the fine height `y`, at `x`, is behind the face.
    pub(super) fn stops(&self, course: &Course, x: i64, y: i128) -> bool {
        let height = course.fine(self.edge.height(x));
        if self.side == Side::Floor {
            y < height
        } else {
            y > height
        }
    }
}

/// The upright faces that the box is against, as one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wall {
    pub(super) rank: Rank,
    /// The fine heights between which it is known to block, and what it is made of there.
    pub(super) bottom: (i128, Rank),
    pub(super) top: (i128, Rank),
}

/// What decides the box's height at some x in a corridor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Guide {
    Free,
    Along(Face),
    /// The floor is above the ceiling there. This is whichever of them is slanted against the box.
    Wedged(Face),
}

/// A stretch of x, from the box on, in which no obstacle begins, ends or bends.
///
/// Its floor is the highest of some lines and its ceiling the lowest of others. So a box that has
/// met either stays on it, and the box's height is that of free flight, clamped between them.
#[derive(Debug)]
pub(super) struct Corridor {
    course: Course,
    pub(super) end: i64,
    pub(super) wall: Option<Wall>,
    /// The nearest face of each rate that there is, and then no more.
    floors: [Option<Face>; 5],
    ceilings: [Option<Face>; 5],
}

impl Corridor {
    pub(super) fn new(course: Course, end: i64) -> Self {
        Self {
            course,
            end,
            wall: None,
            floors: [None; 5],
            ceilings: [None; 5],
        }
    }

    pub(super) fn add(&mut self, obstacle: &Obstacle) {
        let x = self.course.x;
        if x < obstacle.min.x {
            self.end_by(obstacle.min.x);
        } else if x < obstacle.max.x {
            self.end_by(obstacle.max.x);
            self.end_by(obstacle.kink().unwrap_or(x));
            match Face::towards(&self.course, obstacle, x + 1) {
                Some(face) => self.add_face(face),
                None if obstacle.one_way => self.end_above(obstacle.top(x, x + 1)),
                None => self.add_wall(obstacle),
            }
        }
    }

    pub(super) fn faces(&self) -> impl Iterator<Item = Face> {
        self.floors.iter().chain(&self.ceilings).flatten().copied()
    }

    /// The floor or ceiling that the fine height `y`, at `x`, is behind.
    pub(super) fn face_stopping(&self, x: i64, y: i128) -> Option<Face> {
        let mut faces = self.bounds(x).into_iter().flatten();
        faces.find(|face| face.stops(&self.course, x, y)).copied()
    }

    pub(super) fn guide(&self, x: i64) -> Guide {
        if let [Some(floor), Some(ceiling)] = self.bounds(x)
            && floor.edge.height(x) > ceiling.edge.height(x)
        {
            return Guide::Wedged(if floor.edge.rate > 0 {
                *floor
            } else {
                *ceiling
            });
        }
        self.face_stopping(x, self.course.free(x))
            .map_or(Guide::Free, Guide::Along)
    }

    /// The last x up to which the box keeps the guide that it has one unit ahead.
    pub(super) fn end_of(&self, guide: Guide) -> i64 {
        if self.guide(self.end) == guide {
            return self.end;
        }
        let (mut kept, mut lost) = (self.course.x + 1, self.end);
        while lost - kept > 1 {
            let middle = kept.midpoint(lost);
            if self.guide(middle) == guide {
                kept = middle;
            } else {
                lost = middle;
            }
        }
        kept
    }

    /// The face that leads the box from `x` to a place on `face` a unit further on. It is another
    /// if the two meet just there.
    pub(super) fn leading_to(&self, face: Face, x: i64) -> Face {
        let [floor, ceiling] = self.bounds(x);
        let nearest = if face.side == Side::Floor {
            floor
        } else {
            ceiling
        };
        let meets = |other: &Face| other.edge.height(x + 1) == face.edge.height(x + 1);
        nearest.copied().filter(meets).unwrap_or(face)
    }

    /// The fine height that the box has at `x`.
    pub(super) fn height(&self, x: i64) -> i128 {
        self.clamp(x, self.course.free(x))
    }

    /// The highest floor at `x`, if it is at most `depth` fine steps below the fine height `y`.
    pub(super) fn floor_within(&self, x: i64, y: i128, depth: i128) -> Option<Face> {
        let [floor, _] = self.bounds(x);
        let is_near = |floor: &Face| y - self.course.fine(floor.edge.height(x)) <= depth;
        floor.copied().filter(is_near)
    }

    /// Puts the box at the fine height `y`, heading down more steeply than any floor does.
    pub(super) fn press_down(&mut self, y: i128) {
        (self.course.y, self.course.climb) = (y, self.course.fine(-3));
    }

    /// The fine height nearest to `y` that is free at `x`.
    pub(super) fn clamp(&self, x: i64, y: i128) -> i128 {
        let face = self.face_stopping(x, y);
        face.map_or(y, |face| self.course.fine(face.edge.height(x)))
    }

    /// Whether the box touches both the floor and the ceiling.
    pub(super) fn is_tight(&self) -> bool {
        let Course { x, y, .. } = self.course;
        self.clamp(x, y - 1) == self.clamp(x, y + 1)
    }

    /// The highest floor and the lowest ceiling at `x`.
    #[inline]
    fn bounds(&self, x: i64) -> [Option<&Face>; 2] {
        [&self.floors, &self.ceilings].map(|faces| {
            let faces = faces.iter().map_while(Option::as_ref);
            faces.reduce(|a, b| {
                if b.remoteness(x) < a.remoteness(x) {
                    b
                } else {
                    a
                }
            })
        })
    }

    fn end_by(&mut self, x: i64) {
        if x > self.course.x {
            self.end = self.end.min(x);
        }
    }

    /// Ends the corridor where the box has risen through a platform, which is a floor from then on.
    fn end_above(&mut self, top: Edge) {
        let course = self.course;
        if course.free(self.end) > course.fine(top.height(self.end)) {
            let gap = course.fine(top.height(course.x)) - course.y;
            let closing = course.climb - course.fine(top.rate);
            self.end_by(course.x + ((gap + closing - 1) / closing) as i64);
        }
    }

    fn add_face(&mut self, face: Face) {
        let faces = match face.side {
            Side::Floor => &mut self.floors,
            _ => &mut self.ceilings,
        };
        let is_slot =
            |slot: &&mut Option<Face>| slot.is_none_or(|other| other.edge.rate == face.edge.rate);
        if let Some(slot) = faces.iter_mut().find(is_slot) {
            face.compete(slot, self.course.x);
        }
    }

    fn add_wall(&mut self, obstacle: &Obstacle) {
        let rank = obstacle.wall_rank(self.course.point().y);
        let [bottom, top] = obstacle
            .span(self.course.x)
            .map(|height| (self.course.fine(height), rank));
        let wall = self.wall.get_or_insert(Wall { rank, bottom, top });
        wall.rank = wall.rank.min(rank);
        wall.bottom = wall.bottom.min(bottom);
        wall.top = wall.top.max(top);
    }
}
