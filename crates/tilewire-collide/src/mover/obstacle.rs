//! Tiles and solids, grown by the size of the moving box, so that the box is a point.
//!
//! Coordinates here are in a [`Frame`]. Heights are in half units, in which a gentle slope is exact.

use glam::I64Vec2;

use crate::contact::{Contact, Side, Surface};
use crate::error::Error;
use crate::geometry::{Aabb, Offset};
use crate::hull::{Hull, Slope};
use crate::solid::MovingSolid;
use crate::y_axis::YAxis;

/// Coordinates in which a box starts at the origin, y is up and the box does not move left.
///
/// Every rule is written once, in these, so a mirrored scene cannot but give the mirrored result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) start: Aabb,
    signs: I64Vec2,
}

impl Frame {
    pub(crate) fn new(start: Aabb, offset: Offset, y_axis: YAxis) -> Self {
        let signs = I64Vec2::new(if offset.0.x < 0 { -1 } else { 1 }, y_axis.up());
        Self { start, signs }
    }

    /// Turns a vector of the map into one of the frame, or back.
    pub(crate) fn turn(&self, vector: I64Vec2) -> I64Vec2 {
        vector * self.signs
    }

    /// The box when it is at `point`.
    pub(crate) fn aabb_at(&self, point: I64Vec2) -> Result<Aabb, Error> {
        self.start.moved_by(Offset(self.turn(point)))
    }

    /// Turns a side in the map into one in the frame, or back.
    pub(super) fn side(&self, side: Side) -> Side {
        match side {
            Side::Left if self.signs.x < 0 => Side::Right,
            Side::Right if self.signs.x < 0 => Side::Left,
            _ => side,
        }
    }

    /// The contact with a face on `side` of the box, which climbs at `rate` unless it is a wall.
    pub(super) fn contact(&self, side: Side, surface: Surface, rate: i64) -> Contact {
        let upwards = match rate % 2 {
            0 => I64Vec2::new(-rate / 2, 1),
            _ => I64Vec2::new(-rate, 2),
        };
        let facing = match side {
            Side::Floor => upwards,
            Side::Ceiling => -upwards,
            Side::Left => I64Vec2::X,
            Side::Right => I64Vec2::NEG_X,
        };
        Contact::new(surface, self.turn(facing))
    }

    /// The points at which the box would overlap `hull`, whose coordinates count from `origin`.
    pub(crate) fn obstacle(&self, hull: Hull, origin: I64Vec2, surface: Surface) -> Obstacle {
        let least = self.start.position().wide() - origin;
        let greatest = least + self.start.size().wide();
        let (a, b) = (self.turn(hull.min - greatest), self.turn(hull.max - least));
        let mut obstacle = Obstacle {
            min: a.min(b),
            max: a.max(b),
            top_slope: None,
            bottom_slope: None,
            twice_middle: a.x + b.x,
            row: a.y.min(b.y),
            one_way: false,
            surface,
        };
        if let Some(Slope { normal, limit }) = hull.slope {
            let deepest = I64Vec2::select(normal.cmpgt(I64Vec2::ZERO), least, greatest);
            let limit = limit - normal.dot(deepest);
            let normal = self.turn(normal);
            let halves = 2 / normal.y;
            let edge = Some(Edge {
                base: limit * halves,
                rate: -normal.x * halves,
            });
            match normal.y > 0 {
                true => obstacle.top_slope = edge,
                false => obstacle.bottom_slope = edge,
            }
        }
        obstacle
    }

    /// The obstacle that `solid` is when it is at `place`.
    pub(super) fn solid(&self, solid: &MovingSolid, place: Aabb) -> Obstacle {
        let hull = Hull {
            min: place.position().wide(),
            max: place.max().wide(),
            slope: None,
        };
        let mut obstacle = self.obstacle(hull, I64Vec2::ZERO, Surface::MovingSolid(solid.id()));
        obstacle.one_way = solid.is_one_way();
        obstacle
    }
}

/// A line that is not vertical.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    /// The height at x = 0.
    pub(crate) base: i64,
    /// The height gained for each unit of x: from -2 to 2.
    pub(crate) rate: i64,
}

impl Edge {
    pub(crate) fn level(y: i64) -> Self {
        Self {
            base: 2 * y,
            rate: 0,
        }
    }

    pub(crate) fn height(self, x: i64) -> i64 {
        self.base + self.rate * x
    }

    /// Where a slanted edge has the height of `y` units.
    fn reaches(self, y: i64) -> i64 {
        (2 * y - self.base) / self.rate
    }
}

/// Of faces that a box meets at once, it reports the one with the least of this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// Twice the distance, along the face, from the box's middle to the obstacle's.
    distance: i64,
    slant: i8,
    falls: bool,
    height: i64,
    row: i64,
    pub(super) surface: Surface,
}

impl Rank {
    /// Whether the two faces are slopes that mirror each other about the box's middle.
    pub(super) fn mirrors(self, other: Self) -> bool {
        (self.distance, self.slant) == (other.distance, other.slant) && self.falls != other.falls
    }
}

/// An open convex region that the box may not enter: a rectangle, less what a slope cuts off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub(crate) min: I64Vec2,
    pub(crate) max: I64Vec2,
    top_slope: Option<Edge>,
    bottom_slope: Option<Edge>,
    /// `min.x + max.x` of the whole tile or solid.
    twice_middle: i64,
    /// `min.y` before any face was pushed in, to tell such faces apart whichever way y grows.
    row: i64,
    /// Only the top blocks.
    pub(crate) one_way: bool,
    pub(crate) surface: Surface,
}

impl Obstacle {
    /// The top edge from `from` to `to`, between which it has no kink.
    ///
    /// At the kink itself it is the slope, so that a long ramp has one normal across its seams.
    pub(crate) fn top(&self, from: i64, to: i64) -> Edge {
        match self.top_slope {
            Some(slope) if slope.height(from) + slope.height(to) <= 4 * self.max.y => slope,
            _ => Edge::level(self.max.y),
        }
    }

    /// The bottom edge, as for [`top`](Self::top).
    pub(crate) fn bottom(&self, from: i64, to: i64) -> Edge {
        match self.bottom_slope {
            Some(slope) if slope.height(from) + slope.height(to) >= 4 * self.min.y => slope,
            _ => Edge::level(self.min.y),
        }
    }

    /// The heights of the bottom and the top at `x`.
    pub(crate) fn span(&self, x: i64) -> [i64; 2] {
        [self.bottom(x, x).height(x), self.top(x, x).height(x)]
    }

    /// The x at which the slope meets the level edge beside it.
    pub(crate) fn kink(&self) -> Option<i64> {
        let top = self.top_slope.map(|slope| slope.reaches(self.max.y));
        top.or(self.bottom_slope.map(|slope| slope.reaches(self.min.y)))
    }

    /// Takes away the level top beyond the slope, on which a box rests that overhangs the tip.
    pub(super) fn end_at_tip(&mut self) {
        let Some(slope) = self.top_slope else { return };
        let tip = slope.reaches(self.max.y);
        match slope.rate > 0 {
            true => self.max.x = self.max.x.min(tip + 1),
            false => self.min.x = self.min.x.max(tip - 1),
        }
    }

    /// Whether the box, at `x`, is over, under or in the obstacle.
    pub(crate) fn spans(&self, x: i64) -> bool {
        self.min.x < x && x < self.max.x
    }

    pub(crate) fn contains(&self, point: I64Vec2) -> bool {
        !self.one_way && self.spans(point.x) && {
            let [bottom, top] = self.span(point.x);
            bottom < 2 * point.y && 2 * point.y < top
        }
    }

    /// How a face of this obstacle ranks, if it climbs at `rate` and the box is at `x`.
    pub(super) fn level_rank(&self, x: i64, rate: i64) -> Rank {
        Rank {
            distance: (self.twice_middle - 2 * x).abs(),
            slant: rate.abs() as i8,
            falls: rate < 0,
            height: self.min.y,
            row: self.row,
            surface: self.surface,
        }
    }

    /// How an upright face of this obstacle ranks, if the box is at `y`.
    pub(super) fn wall_rank(&self, y: i64) -> Rank {
        Rank {
            distance: (self.min.y + self.max.y - 2 * y).abs(),
            ..self.level_rank(0, 0)
        }
    }

    /// What blocks a box that starts at the origin, if anything does.
    ///
    /// If the box starts inside, the nearest faces are pushed in until they only touch it, so it
    /// can go anywhere but deeper.
    pub(super) fn yielding(mut self) -> Option<Self> {
        if !self.contains(I64Vec2::ZERO) {
            return Some(self);
        }
        let [bottom, top] = self.span(0);
        let depth = top.min(-bottom).min(2 * self.max.x).min(-2 * self.min.x);
        let bounds = [
            &mut self.min.x,
            &mut self.min.y,
            &mut self.max.x,
            &mut self.max.y,
        ];
        for bound in bounds.into_iter().filter(|bound| 2 * bound.abs() == depth) {
            *bound = 0;
        }
        for slope in [&mut self.top_slope, &mut self.bottom_slope]
            .into_iter()
            .flatten()
        {
            if slope.base.abs() == depth {
                slope.base = 0;
            }
        }
        // A slope may now run into the level edge across from it, and the obstacle ends there.
        let top = self
            .top_slope
            .map(|slope| (slope.reaches(self.min.y), slope.rate > 0));
        let bottom = self
            .bottom_slope
            .map(|slope| (slope.reaches(self.max.y), slope.rate < 0));
        match top.or(bottom) {
            Some((tip, true)) => self.min.x = self.min.x.max(tip),
            Some((tip, false)) => self.max.x = self.max.x.min(tip),
            None => {}
        }
        self.twice_middle = self.min.x + self.max.x;
        self.min.cmplt(self.max).all().then_some(self)
    }
}
