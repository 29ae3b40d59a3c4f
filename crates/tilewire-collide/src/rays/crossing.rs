//! Where a straight line meets one convex solid.

use std::cmp::Ordering;

use glam::I64Vec2;

use crate::hull::Hull;

/// An exact moment along a [`Line`]: 0 at its start and 1 at its end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    numerator: i64,
    /// Positive.
    denominator: i64,
}

impl Time {
    pub(super) const START: Self = Self::new(0, 1);
    pub(super) const END: Self = Self::new(1, 1);

    #[inline]
    pub(super) const fn new(numerator: i64, denominator: i64) -> Self {
        Self {
            numerator,
            denominator,
        }
    }

    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// This share of `distance`, rounded down and rounded up.
    fn share_of(self, distance: i64) -> [i64; 2] {
        let product = i128::from(distance) * i128::from(self.numerator);
        let denominator = i128::from(self.denominator);
        let floor = product.div_euclid(denominator);
        [floor, floor + i128::from(floor * denominator != product)].map(|share| share as i64)
    }
}

impl Ord for Time {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let scaled = |a: &Self, b: &Self| i128::from(a.numerator) * i128::from(b.denominator);
        scaled(self, other).cmp(&scaled(other, self))
    }
}

impl PartialOrd for Time {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Time {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Time {}

/// The way from `from` to `from + delta`, in units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    pub(crate) from: I64Vec2,
    pub(crate) delta: I64Vec2,
}

impl Line {
    /// The same line, measured from `origin`.
    pub(super) fn relative_to(self, origin: I64Vec2) -> Self {
        let from = self.from - origin;
        Self { from, ..self }
    }

    /// Where the line is at `time`, if that is a whole number of units.
    pub(super) fn exact_point(self, time: Time) -> Option<I64Vec2> {
        let [[x, x_up], [y, y_up]] = self.delta.to_array().map(|axis| time.share_of(axis));
        (x == x_up && y == y_up).then_some(self.from + I64Vec2::new(x, y))
    }

    /// The least and greatest x, rounded outwards, that the line has between two values of y.
    pub(crate) fn x_range(self, y_range: [i64; 2]) -> [i64; 2] {
        let Self { from, delta } = self;
        let time_at = |y: i64| Time::new((y - from.y).abs(), delta.y.abs());
        let times = match delta.y {
            0 => [Time::START, Time::END],
            _ => y_range.map(time_at),
        };
        let [a, b] = times.map(|time| time.share_of(delta.x));
        [from.x + a[0].min(b[0]), from.x + a[1].max(b[1])]
    }

    /// Where the line gets into the rectangle. To touch its outline is not to get in.
    pub(crate) fn enters(self, min: I64Vec2, max: I64Vec2) -> Option<Impact> {
        let slope = None;
        let crossing = Crossing::new(self, Hull { min, max, slope })?;
        (crossing.side == Side::Both).then_some(crossing.entry)
    }

    /// Whether `point` is to the left of the line, with y up.
    fn has_on_left(self, point: I64Vec2) -> bool {
        let point = point - self.from;
        i128::from(self.delta.x) * i128::from(point.y)
            > i128::from(self.delta.y) * i128::from(point.x)
    }
}

/// The edge of a half-plane, which holds the points with `normal.dot(point) <= limit`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub(super) normal: I64Vec2,
    limit: i64,
}

impl Face {
    /// Of faces that are met at the same moment, the last one here counts as the one hit.
    pub(super) fn all_of(hull: Hull) -> impl Iterator<Item = Self> + Clone {
        let sides = [
            (I64Vec2::NEG_X, -hull.min.x),
            (I64Vec2::X, hull.max.x),
            (I64Vec2::NEG_Y, -hull.min.y),
            (I64Vec2::Y, hull.max.y),
        ];
        let slope = hull.slope.map(|slope| (slope.normal, slope.limit));
        let faces = sides.into_iter().chain(slope);
        faces.map(|(normal, limit)| Self { normal, limit })
    }

    /// Positive if `point` is behind the face, and zero if it is on it.
    pub(super) fn depth(self, point: I64Vec2) -> i64 {
        self.limit - self.normal.dot(point)
    }
}

/// The stretch of a line that lies in a hull or on its outline.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub(super) entry: Impact,
    pub(super) exit: Time,
    pub(super) side: Side,
}

/// Where a hull lies, as seen along a line that meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    Both,
}

impl Crossing {
    /// `None` unless some of the stretch lies strictly between the line's ends.
    pub(super) fn new(line: Line, hull: Hull) -> Option<Self> {
        let (mut entry, mut exit) = (Impact::INSIDE, Time::END);
        let mut along_face = false;
        for face in Face::all_of(hull) {
            let depth = face.depth(line.from);
            let outwards = face.normal.dot(line.delta);
            match outwards.cmp(&0) {
                Ordering::Less => {
                    let time = Time::new(-depth, -outwards);
                    if time >= entry.time {
                        let normal = face.normal;
                        entry = Impact { time, normal };
                    }
                }
                Ordering::Greater => exit = exit.min(Time::new(depth, outwards)),
                Ordering::Equal if depth < 0 => return None,
                Ordering::Equal => along_face |= depth == 0,
            }
        }
        if entry.time > exit || entry.time == Time::END || exit == Time::START {
            return None;
        }
        let side = if entry.time < exit && !along_face {
            Side::Both
        } else if line.has_on_left(point_inside(hull)) {
            Side::Left
        } else {
            Side::Right
        };
        Some(Self { entry, exit, side })
    }
}

fn point_inside(hull: Hull) -> I64Vec2 {
    // The middle of a triangle's bounds is on its slope.
    (hull.min + hull.max) / 2 - hull.slope.map_or(I64Vec2::ZERO, |slope| slope.normal)
}

/// When a face is hit, and which way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Impact {
    pub(crate) time: Time,
    /// Zero if there is no such face, because the line starts inside.
    pub(super) normal: I64Vec2,
}

impl Impact {
    pub(super) const INSIDE: Self = Self {
        time: Time::START,
        normal: I64Vec2::ZERO,
    };

    #[inline]
    pub(crate) fn unit_normal(self) -> Option<[f32; 2]> {
        Some(self.normal.as_dvec2().try_normalize()?.as_vec2().into())
    }

    /// The part of `delta` that comes before the impact, rounded away from the face, or else
    /// towards zero.
    pub(crate) fn part_of(self, delta: I64Vec2) -> I64Vec2 {
        I64Vec2::from_array([0, 1].map(|axis| {
            let [down, up] = self.time.share_of(delta[axis]);
            let rounds_up = (self.normal[axis], -delta[axis]) > (0, 0);
            if rounds_up { up } else { down }
        }))
    }
}
