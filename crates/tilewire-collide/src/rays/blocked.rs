//! What stops a line: the first point at which it has solid on both sides.
//!
//! That one rule covers the inside of a tile, the seam between two, and the corner where two meet
//! on a diagonal, and it reads the same from either end of the line.

use glam::I64Vec2;

use crate::geometry::TilePos;
use crate::hull::Hull;
use crate::rays::crossing::{Crossing, Face, Impact, Line, Side, Time};
use crate::rays::walk::Walk;
use crate::shape::Shape;
use crate::tiles::Tiles;
use crate::units::TILE_SHIFT;

/// A map, as one line sees it.
pub(super) struct Obstacles<'a, T: ?Sized> {
    pub(super) tiles: &'a T,
    pub(super) line: Line,
    pub(super) one_way_blocks: bool,
}

impl<T: Tiles + ?Sized> Obstacles<'_, T> {
    #[inline]
    pub(super) fn first_hit(&self, mut walk: Walk) -> Option<(TilePos, Impact)> {
        if self.line.delta == I64Vec2::ZERO {
            return None;
        }
        loop {
            let tile = walk.tile();
            let shape = self.tiles.shape(tile);
            if shape != Shape::EMPTY {
                if shape == Shape::SOLID
                    && let Some(impact) = walk.entry_through_side()
                {
                    return Some((tile, impact));
                }
                if let Some(hit) = self.hit_at(tile) {
                    return Some(hit);
                }
            }
            if !walk.advance() {
                return None;
            }
        }
    }

    #[inline(never)]
    fn hit_at(&self, tile: TilePos) -> Option<(TilePos, Impact)> {
        let crossing = self.crossing(tile)?;
        let time = match crossing.side {
            Side::Both => crossing.entry.time,
            Side::Left | Side::Right => self.first_pinch(tile, crossing)?,
        };
        // Faces meet only at whole units. Anywhere else, the one face there is the one hit.
        let Some(point) = self.line.exact_point(time) else {
            return Some((tile, crossing.entry));
        };
        Some(match self.best_face(point) {
            Some((tile, normal)) => (tile, Impact { time, normal }),
            None => (tile, Impact::INSIDE),
        })
    }

    fn crossing(&self, tile: TilePos) -> Option<Crossing> {
        let shape = self.tiles.shape(tile);
        let hull = shape.hull(self.tiles.y_axis())?;
        let crossing = Crossing::new(self.line.relative_to(tile.corner()), hull)?;
        if !shape.is_one_way() {
            return Some(crossing);
        }
        let exit = crossing.entry.time;
        let lands = self.blocks(shape, crossing.entry.normal);
        lands.then_some(Crossing { exit, ..crossing })
    }

    fn blocks(&self, shape: Shape, normal: I64Vec2) -> bool {
        let y_axis = self.tiles.y_axis();
        let slope = shape.hull(y_axis).and_then(|hull| hull.slope);
        let top = slope.map_or(I64Vec2::new(0, y_axis.up()), |slope| slope.normal);
        !shape.is_one_way() || (self.one_way_blocks && normal == top)
    }

    /// When a line that grazes `tile` first has another tile against its other side.
    fn first_pinch(&self, tile: TilePos, graze: Crossing) -> Option<Time> {
        let centre = I64Vec2::new(tile.x.into(), tile.y.into());
        block(centre - 1, centre + 1)
            .filter_map(|neighbour| self.crossing(neighbour))
            .filter(|other| other.side != graze.side)
            .filter_map(|other| {
                let time = graze.entry.time.max(other.entry.time);
                (time <= graze.exit.min(other.exit)).then_some(time)
            })
            .min()
    }

    /// Of the faces at `point` that look at the line and that no tile hides, the most level one.
    fn best_face(&self, point: I64Vec2) -> Option<(TilePos, I64Vec2)> {
        let delta = self.line.delta;
        let edges = self.corners(point).flat_map(|corner| {
            let edges = corner.edges();
            edges.map(move |(normal, along)| (corner, normal, along))
        });
        // Looks seven degrees off the face, which is less than the angle between any two faces.
        let is_open =
            |normal: I64Vec2, along: I64Vec2| !self.is_solid_towards(point, 8 * along + normal);
        edges
            .filter(|&(corner, normal, along)| {
                // A line can start between a one-way tile and a solid that lies on it.
                let in_reach = corner.shape.is_one_way() || is_open(normal, along);
                in_reach && normal.dot(delta) < 0 && self.blocks(corner.shape, normal)
            })
            .max_by_key(|&(_, normal, along)| {
                let levelness = 10 * normal.y * normal.y / normal.length_squared();
                let head_on = -normal.dot(delta);
                let upness = normal.y * self.tiles.y_axis().up();
                (
                    is_open(normal, along),
                    levelness,
                    head_on,
                    along.dot(delta),
                    upness,
                )
            })
            .map(|(corner, normal, _)| (corner.tile, normal))
    }

    fn is_solid_towards(&self, point: I64Vec2, direction: I64Vec2) -> bool {
        self.corners(point)
            .any(|corner| !corner.shape.is_one_way() && corner.extends_towards(direction))
    }

    fn corners(&self, point: I64Vec2) -> impl Iterator<Item = Corner> {
        block((point - 1) >> TILE_SHIFT, point >> TILE_SHIFT).filter_map(move |tile| {
            let shape = self.tiles.shape(tile);
            let hull = shape.hull(self.tiles.y_axis())?;
            let point = point - tile.corner();
            let touches = Face::all_of(hull).all(|face| face.depth(point) >= 0);
            touches.then_some(Corner {
                tile,
                shape,
                hull,
                point,
            })
        })
    }
}

/// A tile's solid, seen from very close to a point in it or on its outline.
#[derive(Clone, Copy)]
struct Corner {
    tile: TilePos,
    shape: Shape,
    hull: Hull,
    /// Measured from the tile.
    point: I64Vec2,
}

impl Corner {
    fn normals(self) -> impl Iterator<Item = I64Vec2> {
        let faces = Face::all_of(self.hull).filter(move |face| face.depth(self.point) == 0);
        faces.map(|face| face.normal)
    }

    fn extends_towards(self, direction: I64Vec2) -> bool {
        self.normals().all(|normal| normal.dot(direction) <= 0)
    }

    /// The normal and the direction of each edge that leaves the point.
    fn edges(self) -> impl Iterator<Item = (I64Vec2, I64Vec2)> {
        self.normals()
            .flat_map(|normal| [(normal, normal.perp()), (normal, -normal.perp())])
            .filter(move |&(_, along)| self.extends_towards(along))
    }
}

/// The tiles from `first` to `last`, both included.
fn block(first: I64Vec2, last: I64Vec2) -> impl Iterator<Item = TilePos> {
    let (first, last) = (first.as_ivec2(), last.as_ivec2());
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| TilePos::new(x, y)))
}
