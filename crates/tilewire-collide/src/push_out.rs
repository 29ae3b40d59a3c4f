use std::cmp::Reverse;

use glam::I64Vec2;

use crate::error::Error;
use crate::geometry::{Aabb, Offset};
use crate::mover::{Cover, Edge, Scene, World, within_limit};
use crate::options::MoveOptions;
use crate::tiles::Tiles;
use crate::units::{MAX_COORDINATE, TILE};

/// The nearest place where the box overlaps nothing, at most `max_distance` tiles away along each
/// axis; `None` if there is none. A box that is free stays where it is.
///
/// Of places equally near, the highest is taken, then the leftmost.
///
/// # Errors
///
/// If `max_distance` is not from 0 to [`MoveOptions::MAX_AID`], or the search would cover more
/// than [`MoveOptions::DEFAULT_MAX_TILES`].
pub fn push_out(
    tiles: &(impl Tiles + ?Sized),
    aabb: Aabb,
    max_distance: f64,
) -> Result<Option<Aabb>, Error> {
    if !(0.0..=MoveOptions::MAX_AID).contains(&max_distance) {
        return Err(Error::Invalid(
            "push_out's distance must be from 0 to 16 tiles",
        ));
    }
    let reach = (max_distance * TILE as f64).round() as i64;
    let stops_per_axis = 8 * (reach / TILE + 1) as u64;
    let cover = Cover::new(aabb, Offset::ZERO).swept();
    within_limit(
        cover * stops_per_axis * stops_per_axis,
        MoveOptions::DEFAULT_MAX_TILES,
    )?;

    let mut nearest = None;
    for way in [[1, 1], [-1, 1], [1, -1], [-1, -1]] {
        Quadrant::new(tiles, aabb, way.into(), reach)?.search(&mut nearest);
    }
    let up = I64Vec2::new(1, tiles.y_axis().up());
    nearest
        .map(|shift| aabb.moved_by(Offset(shift * up)))
        .transpose()
}

/// The places on one side of the box, and either above or below it.
///
/// In each column, the nearest free place is reached by leaving one obstacle after another. From
/// column to column that way out changes only where edges end or cross, so the search goes by runs
/// of columns, in each of which the way out ends on one straight edge.
struct Quadrant<'a, T: ?Sized> {
    /// Its x grows away from the box.
    scene: Scene<'a, T>,
    /// The signs of a shift into it, with y up.
    way: I64Vec2,
    /// How far the box may go along each axis.
    reach: I64Vec2,
}

impl<'a, T: Tiles + ?Sized> Quadrant<'a, T> {
    fn new(tiles: &'a T, aabb: Aabb, way: I64Vec2, reach: i64) -> Result<Self, Error> {
        let scene = Scene::unsettled(World::of_tiles(tiles), aabb, Offset(way))?;
        let in_map = way * I64Vec2::new(1, tiles.y_axis().up());
        let front = (aabb.max().wide() * in_map).max(aabb.position().wide() * in_map);
        let reach = (i64::from(MAX_COORDINATE) * TILE - front).min(I64Vec2::splat(reach));
        Ok(Self { scene, way, reach })
    }

    /// Replaces `nearest`, a shift with y up, by any better one.
    fn search(&self, nearest: &mut Option<I64Vec2>) {
        let cost = |shift: &I64Vec2| (shift.length_squared(), Reverse(shift.y), shift.x);
        let mut x = 0;
        while x <= self.reach.x && nearest.is_none_or(|best| x * x <= best.length_squared()) {
            let mut run = Run {
                first: x,
                last: self.reach.x.min(x + TILE),
            };
            if let Some(edge) = self.way_out(&mut run) {
                // Rounding can move the best whole column a little from the perpendicular's foot.
                let foot = -edge.base * edge.rate / (4 + edge.rate * edge.rate);
                let foot = foot.clamp(run.first, run.last);
                let columns = (foot - 2).max(run.first)..=(foot + 2).min(run.last);
                let shifts = columns.map(|x| I64Vec2::new(x * self.way.x, height_on(edge, x)));
                *nearest = shifts.chain(*nearest).min_by_key(cost);
            }
            x = run.last + 1;
        }
    }

    /// The edge on which the box is first free, if that is in reach. Shortens `run` until the
    /// answer holds for all of it.
    fn way_out(&self, run: &mut Run) -> Option<Edge> {
        let x = run.first;
        let mut edge = Edge::level(0);
        loop {
            run.end_at_crossing(edge, Edge::level(self.reach.y * self.way.y));
            let (from, to) = (height_on(edge, x), height_on(edge, run.last));
            if from.abs() > self.reach.y {
                return None;
            }
            let mut next = edge;
            let (from, to) = (I64Vec2::new(x, from), I64Vec2::new(run.last, to));
            self.scene.whole_obstacles(from, to, |obstacle| {
                if obstacle.one_way {
                    return;
                }
                let ends = [Some(obstacle.min.x), Some(obstacle.max.x), obstacle.kink()];
                ends.into_iter().flatten().for_each(|end| run.end_near(end));
                let (top, bottom) = (obstacle.top(x, x), obstacle.bottom(x, x));
                if obstacle.spans(x) {
                    run.end_at_crossing(edge, top);
                    run.end_at_crossing(edge, bottom);
                }
                let exit = if self.way.y > 0 { top } else { bottom };
                if obstacle.contains(from) && exit.height(x).abs() > next.height(x).abs() {
                    next = exit;
                }
            });
            if next == edge {
                return Some(edge);
            }
            edge = next;
        }
    }
}

/// The least whole height that is not below `edge`. Only floors are at half units.
fn height_on(edge: Edge, x: i64) -> i64 {
    (edge.height(x) + 1).div_euclid(2)
}

/// Columns that are alike.
struct Run {
    first: i64,
    last: i64,
}

impl Run {
    /// How far from a change its effect may show, because of rounding.
    const BLUR: i64 = 2;

    /// Keeps the run clear of a change at `x`, or else makes it one column.
    fn end_near(&mut self, x: i64) {
        if x + Self::BLUR >= self.first {
            self.last = self.last.min(self.first.max(x - Self::BLUR));
        }
    }

    fn end_at_crossing(&mut self, a: Edge, b: Edge) {
        if let Some(x) = (b.base - a.base).checked_div(a.rate - b.rate) {
            self.end_near(x);
        }
    }
}
