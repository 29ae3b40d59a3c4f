//! Slow geometry that shares nothing with the crate's: outlines, and trying every moment of note.

use tilewire_collide::{Aabb, Offset, Position, Ray, Shape, TilePos, UNITS_PER_TILE};

type Vector = [i128; 2];

/// A numerator and a positive denominator.
pub(crate) type Moment = (i128, i128);

pub(crate) fn to_f64((numerator, denominator): Moment) -> f64 {
    numerator as f64 / denominator as f64
}

fn wide(point: Position) -> Vector {
    point.to_units().map(i128::from)
}

fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1]]
}

fn cross(a: Vector, b: Vector) -> i128 {
    a[0] * b[1] - a[1] * b[0]
}

/// Each of these moments from 0 to just before 1, in order, with one between it and the next.
fn stretches(moments: impl Iterator<Item = (i128, i128)>) -> Vec<(Moment, Moment)> {
    let mut moments: Vec<Moment> = moments
        .map(|(n, d)| (n * d.signum(), d.abs()))
        .filter(|&(n, d)| 0 < n && n < d)
        .chain([(0, 1), (1, 1)])
        .collect();
    moments.sort_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)));
    moments.dedup_by(|a, b| a.0 * b.1 == b.0 * a.1);
    let mediant = |pair: &[Moment]| (pair[0], (pair[0].0 + pair[1].0, pair[0].1 + pair[1].1));
    moments.windows(2).map(mediant).collect()
}

/// When two moving rectangles, each given by its least and greatest corner, begin to overlap.
fn first_overlap(a: [Vector; 2], b: [Vector; 2], a_from_b: Vector) -> Option<Moment> {
    let gaps = |axis: usize| [b[0][axis] - a[1][axis], b[1][axis] - a[0][axis]];
    let overlap_at = |(n, d): Moment| {
        (0..2).all(|axis| {
            let [near, far] = gaps(axis);
            near * d < a_from_b[axis] * n && a_from_b[axis] * n < far * d
        })
    };
    let touches = (0..2).flat_map(|axis| gaps(axis).map(|gap| (gap, a_from_b[axis])));
    let mut stretches = stretches(touches).into_iter();
    Some(stretches.find(|&(_, during)| overlap_at(during))?.0)
}

fn corners(aabb: Aabb) -> [Vector; 2] {
    [wide(aabb.position()), wide(aabb.max())]
}

pub(crate) fn boxes_meet(boxes: [Aabb; 2], motions: [Offset; 2]) -> Option<Moment> {
    let [a, b] = motions.map(|motion| motion.to_units().map(i128::from));
    first_overlap(corners(boxes[0]), corners(boxes[1]), minus(a, b))
}

pub(crate) fn ray_enters(ray: Ray, aabb: Aabb) -> Option<Moment> {
    let (start, end) = (wide(ray.start()), wide(ray.end()));
    first_overlap([start; 2], corners(aabb), minus(end, start)).filter(|_| start != end)
}

/// Anticlockwise, in half tiles, with y up. The third edge of a one-way shape is its top.
#[rustfmt::skip]
const OUTLINES: [(Shape, &[Vector]); Shape::ALL.len()] = [
    (Shape::EMPTY, &[]),
    (Shape::SOLID, &[[0, 0], [2, 0], [2, 2], [0, 2]]),
    (Shape::ONE_WAY, &[[0, 0], [2, 0], [2, 2], [0, 2]]),
    (Shape::HALF_BOTTOM, &[[0, 0], [2, 0], [2, 1], [0, 1]]),
    (Shape::HALF_TOP, &[[0, 1], [2, 1], [2, 2], [0, 2]]),
    (Shape::HALF_LEFT, &[[0, 0], [1, 0], [1, 2], [0, 2]]),
    (Shape::HALF_RIGHT, &[[1, 0], [2, 0], [2, 2], [1, 2]]),
    (Shape::FLOOR_RISING_RIGHT, &[[0, 0], [2, 0], [2, 2]]),
    (Shape::FLOOR_RISING_LEFT, &[[0, 0], [2, 0], [0, 2]]),
    (Shape::CEILING_RISING_RIGHT, &[[0, 0], [2, 2], [0, 2]]),
    (Shape::CEILING_RISING_LEFT, &[[2, 0], [2, 2], [0, 2]]),
    (Shape::GENTLE_RISING_RIGHT_LOW, &[[0, 0], [2, 0], [2, 1]]),
    (Shape::GENTLE_RISING_RIGHT_HIGH, &[[0, 0], [2, 0], [2, 2], [0, 1]]),
    (Shape::GENTLE_RISING_LEFT_LOW, &[[0, 0], [2, 0], [0, 1]]),
    (Shape::GENTLE_RISING_LEFT_HIGH, &[[0, 0], [2, 0], [2, 1], [0, 2]]),
    (Shape::ONE_WAY_RISING_RIGHT, &[[0, 0], [2, 0], [2, 2]]),
    (Shape::ONE_WAY_RISING_LEFT, &[[0, 2], [0, 0], [2, 0]]),
];

fn outline(shape: Shape) -> &'static [Vector] {
    OUTLINES.iter().find(|row| row.0 == shape).unwrap().1
}

pub(crate) fn mirrored(shape: Shape) -> Shape {
    let is_mirror = |other: &&Shape| {
        let (ours, theirs) = (outline(shape), outline(**other));
        shape.is_one_way() == other.is_one_way()
            && ours.len() == theirs.len()
            && ours.iter().all(|&[x, y]| theirs.contains(&[2 - x, y]))
    };
    *Shape::ALL.iter().find(is_mirror).unwrap()
}

/// A point whose coordinates are a vector over a denominator.
#[derive(Clone, Copy)]
struct Point(Vector, i128);

impl Point {
    fn on(ray: Ray, (n, d): Moment) -> Self {
        let (start, end) = (wide(ray.start()), wide(ray.end()));
        Self([0, 1].map(|axis| start[axis] * (d - n) + end[axis] * n), d)
    }

    /// Positive if it is to the left of the edge.
    fn side_of(self, [from, to]: [Vector; 2]) -> i128 {
        cross(minus(to, from), minus(self.0, from.map(|c| c * self.1)))
    }
}

/// A tile that is not empty.
pub(crate) struct Polygon {
    pub(crate) tile: TilePos,
    one_way: bool,
    edges: Vec<[Vector; 2]>,
}

impl Polygon {
    pub(crate) fn new(tile: TilePos, shape: Shape) -> Option<Self> {
        let half = i128::from(UNITS_PER_TILE / 2);
        let corner = [tile.x, tile.y].map(|c| 2 * i128::from(c));
        let points = outline(shape).iter();
        let points = points.map(|point| [0, 1].map(|axis| (corner[axis] + point[axis]) * half));
        let edges = points.clone().zip(points.cycle().skip(1));
        (shape != Shape::EMPTY).then(|| Self {
            tile,
            one_way: shape.is_one_way(),
            edges: edges.map(Into::into).collect(),
        })
    }

    fn holds(&self, point: Point) -> bool {
        self.edges.iter().all(|&edge| point.side_of(edge) >= 0)
    }

    /// The unit normals of the faces that `ray` is on at `moment`.
    pub(crate) fn normals_at(&self, ray: Ray, moment: Moment) -> Vec<[f32; 2]> {
        let point = Point::on(ray, moment);
        let edges = self.edges.iter();
        let touched = edges.filter(|&&edge| self.holds(point) && point.side_of(edge) == 0);
        let normal = |&[from, to]: &[Vector; 2]| {
            let [x, y] = minus(to, from).map(|c| c as f32);
            [y, -x].map(|c| c / (x * x + y * y).sqrt())
        };
        touched.map(normal).collect()
    }
}

/// Whether there is solid all around `point`.
pub(crate) fn is_buried(map: &[Polygon], point: Position) -> bool {
    let [x, y] = wide(point);
    let directions = [[9, 1], [3, 2], [2, 3], [1, 9]].into_iter();
    let mut nearby = directions
        .flat_map(|[dx, dy]| [[dx, dy], [-dx, dy], [dx, -dy], [-dx, -dy]])
        .map(|[dx, dy]| Point([x * 100 + dx, y * 100 + dy], 100));
    nearby.all(|point| map.iter().any(|tile| !tile.one_way && tile.holds(point)))
}

/// The first moment at which `ray` touches solid on its left and on its right.
pub(crate) fn ray_blocked(map: &[Polygon], ray: Ray, one_way_blocks: bool) -> Option<Moment> {
    let (start, end) = (wide(ray.start()), wide(ray.end()));
    let edges = map.iter().flat_map(|tile| &tile.edges);
    let crossings = edges.map(|&edge| {
        let [before, after] = [start, end].map(|end| Point(end, 1).side_of(edge));
        (before, before - after)
    });
    let lands = |tile: &Polygon| {
        let [before, after] = [start, end].map(|end| Point(end, 1).side_of(tile.edges[2]));
        one_way_blocks && after > before
    };
    let is_blocked = |&(moment, soon_after): &(Moment, Moment)| {
        let here = Point::on(ray, moment);
        // What the ray only leaves behind at its start does not count.
        let probe = Point::on(ray, if moment.0 == 0 { soon_after } else { moment });
        let is_on_top = |tile: &Polygon| here.side_of(tile.edges[2]) == 0;
        let sides: Vec<i128> = map
            .iter()
            .filter(|tile| tile.holds(probe) && (!tile.one_way || (lands(tile) && is_on_top(tile))))
            .flat_map(|tile| &tile.edges)
            .map(|&[corner, _]| Point(corner, 1).side_of([start, end]).signum())
            .collect();
        sides.contains(&1) && sides.contains(&-1)
    };
    Some(stretches(crossings).into_iter().find(is_blocked)?.0)
}
