//! A slow mover in exact arithmetic, which shares no code and no method with the real one.
//!
//! At each moment it tries velocities in the order that the rules prefer them, takes the first that
//! enters nothing, and keeps it until the box crosses the line of any face at all.

use tilewire_collide::{Aabb, Offset, Shape, Side, Size, TilePos};

type Vector = [i128; 2];

const UP: Vector = [0, 1];
const HALF_TILE: i128 = 2048;

/// A shape's corners, anticlockwise, in half tiles.
fn corners(shape: Shape) -> &'static [Vector] {
    match shape {
        Shape::EMPTY => &[],
        Shape::SOLID | Shape::ONE_WAY => &[[0, 0], [2, 0], [2, 2], [0, 2]],
        Shape::HALF_BOTTOM => &[[0, 0], [2, 0], [2, 1], [0, 1]],
        Shape::HALF_TOP => &[[0, 1], [2, 1], [2, 2], [0, 2]],
        Shape::HALF_LEFT => &[[0, 0], [1, 0], [1, 2], [0, 2]],
        Shape::HALF_RIGHT => &[[1, 0], [2, 0], [2, 2], [1, 2]],
        Shape::FLOOR_RISING_RIGHT | Shape::ONE_WAY_RISING_RIGHT => &[[0, 0], [2, 0], [2, 2]],
        Shape::FLOOR_RISING_LEFT | Shape::ONE_WAY_RISING_LEFT => &[[0, 0], [2, 0], [0, 2]],
        Shape::CEILING_RISING_RIGHT => &[[0, 0], [2, 2], [0, 2]],
        Shape::CEILING_RISING_LEFT => &[[2, 0], [2, 2], [0, 2]],
        Shape::GENTLE_RISING_RIGHT_LOW => &[[0, 0], [2, 0], [2, 1]],
        Shape::GENTLE_RISING_RIGHT_HIGH => &[[0, 0], [2, 0], [2, 2], [0, 1]],
        Shape::GENTLE_RISING_LEFT_LOW => &[[0, 0], [2, 0], [0, 1]],
        Shape::GENTLE_RISING_LEFT_HIGH => &[[0, 0], [2, 0], [2, 1], [0, 2]],
        _ => panic!("the reference does not know {shape:?}"),
    }
}

/// The shape that `shape` is in a mirror.
pub(crate) fn mirrored(shape: Shape) -> Shape {
    let is_image = |other: &&Shape| {
        let (ours, theirs) = (corners(shape), corners(**other));
        shape.is_one_way() == other.is_one_way()
            && ours.len() == theirs.len()
            && ours.iter().all(|&[x, y]| theirs.contains(&[2 - x, y]))
    };
    *Shape::ALL.iter().find(is_image).unwrap()
}

fn dot(a: Vector, b: Vector) -> i128 {
    a[0] * b[0] + a[1] * b[1]
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// The box's position and the time, as fractions over one denominator.
#[derive(Clone, Copy, Debug)]
pub(crate) struct State {
    position: Vector,
    time: i128,
    over: i128,
}

impl State {
    pub(crate) fn at(aabb: Aabb) -> Self {
        let position = aabb.position().to_units().map(i128::from);
        Self {
            position,
            time: 0,
            over: 1,
        }
    }

    pub(crate) fn units(&self) -> [f64; 2] {
        self.position.map(|part| part as f64 / self.over as f64)
    }

    /// The share of the move that is done.
    pub(crate) fn share(&self) -> f64 {
        2.0 * self.time as f64 / self.over as f64
    }

    /// The state after `span / (per * over)` more time.
    fn after(self, velocity: Vector, span: i128, per: i128) -> Self {
        let [x, y] = [0, 1].map(|axis| self.position[axis] * per + velocity[axis] * span);
        let (time, over) = (self.time * per + span, self.over * per);
        let common = [x, y, time].into_iter().fold(over, gcd);
        Self {
            position: [x / common, y / common],
            time: time / common,
            over: over / common,
        }
    }
}

/// The box is behind this face while `dot(normal, position) < limit`.
#[derive(Clone, Copy)]
struct Face {
    normal: Vector,
    limit: i128,
}

impl Face {
    fn depth(&self, state: &State) -> i128 {
        self.limit * state.over - dot(self.normal, state.position)
    }
}

/// The positions at which the box overlaps one tile: those behind all the faces.
struct Block {
    tile: TilePos,
    faces: Vec<Face>,
    one_way: bool,
}

impl Block {
    fn new(tile: TilePos, shape: Shape, size: Vector) -> Self {
        let origin = [tile.x, tile.y].map(|line| 2 * i128::from(line));
        let points: Vec<_> = corners(shape)
            .iter()
            .map(|corner| [0, 1].map(|axis| (origin[axis] + corner[axis]) * HALF_TILE))
            .collect();
        let mut normals = vec![UP, [0, -1], [1, 0], [-1, 0]];
        for (from, to) in points.iter().zip(points.iter().cycle().skip(1)) {
            let normal = [to[1] - from[1], from[0] - to[0]];
            if !normal.contains(&0) {
                normals.push(normal.map(|part| part / gcd(normal[0], normal[1])));
            }
        }
        let face = |normal: Vector| {
            let tile_reach = points
                .iter()
                .map(|&point| dot(normal, point))
                .max()
                .unwrap();
            let box_reach = dot(normal.map(|part| part.min(0)), size);
            Face {
                normal,
                limit: tile_reach - box_reach,
            }
        };
        Self {
            tile,
            faces: normals.into_iter().map(face).collect(),
            one_way: shape.is_one_way(),
        }
    }

    /// The faces that the box is on, or `None` if it is clear of the block.
    fn touched(&self, state: &State) -> Option<Vec<Vector>> {
        self.faces
            .iter()
            .all(|face| face.depth(state) >= 0)
            .then(|| {
                let on = self.faces.iter().filter(|face| face.depth(state) == 0);
                on.map(|face| face.normal).collect()
            })
    }

    fn stops(&self, state: &State, velocity: Vector, ledges_hold: bool) -> bool {
        self.touched(state).is_some_and(|normals| {
            let is_on_top = normals.iter().any(|normal| normal[1] > 0);
            let is_at_end = normals.iter().any(|normal| normal[1] == 0);
            let holds = !self.one_way || is_on_top && (ledges_hold || !is_at_end);
            holds && normals.iter().all(|&normal| dot(normal, velocity) < 0)
        })
    }

    /// The least way out, in half units along an axis; not positive if the box is outside.
    fn depth(&self, state: &State) -> i128 {
        let way_out = |face: &Face| 2 * face.depth(state) / face.normal[1].abs().max(1);
        if self.one_way {
            0
        } else {
            self.faces.iter().map(way_out).min().unwrap()
        }
    }
}

/// A map, for a box of one size.
pub(crate) struct Reference(Vec<Block>);

impl Reference {
    pub(crate) fn new(tiles: impl IntoIterator<Item = (TilePos, Shape)>, size: Size) -> Self {
        let size = size.to_units().map(i128::from);
        let tiles: Vec<_> = tiles.into_iter().collect();
        let block = |&(tile, shape): &(TilePos, Shape)| {
            let mut block = Block::new(tile, shape, size);
            // Stairs that go on in the next tile hold a box only a unit past their tip.
            let stairs = [
                (Shape::ONE_WAY_RISING_RIGHT, 1, 2),
                (Shape::ONE_WAY_RISING_LEFT, -1, 3),
            ];
            for (stairs, way, high_side) in stairs {
                let next = (TilePos::new(tile.x + way, tile.y + 1), stairs);
                if shape == stairs && tiles.contains(&next) {
                    block.faces[high_side].limit -= size[0] - 1;
                }
            }
            block
        };
        let filled = tiles.iter().filter(|(_, shape)| *shape != Shape::EMPTY);
        Self(filled.map(block).collect())
    }

    /// How deep the box is in each tile, in half units.
    pub(crate) fn depths(&self, aabb: Aabb) -> impl Iterator<Item = (TilePos, i128)> {
        self.0
            .iter()
            .map(move |block| (block.tile, block.depth(&State::at(aabb)).max(0)))
    }

    pub(crate) fn is_free(&self, aabb: Aabb) -> bool {
        self.depths(aabb).all(|(_, depth)| depth == 0)
    }

    /// Each face that the box is on, other than at its very end: the side, tile and direction.
    pub(crate) fn contacts(&self, state: &State) -> Vec<(Side, TilePos, Vector)> {
        // On a gentle slope, the box may rest half a unit above the surface.
        let sunk = state.after([0, -1], state.over, 2);
        let mut contacts = Vec::new();
        for block in &self.0 {
            let gentle = block
                .touched(&sunk)
                .filter(|on| on.iter().any(|normal| normal[1] == 2));
            let normals = block.touched(state).or(gentle).unwrap_or_default();
            let side = match normals[..] {
                [[1, 0]] => Side::Left,
                [[-1, 0]] => Side::Right,
                [[_, 1 | 2]] | [UP, [_, 1 | 2]] => Side::Floor,
                [[_, -1]] | [[0, -1], [_, -1]] => Side::Ceiling,
                _ => continue,
            };
            if !block.one_way || side == Side::Floor {
                contacts.push((side, block.tile, normals[normals.len() - 1]));
            }
        }
        contacts
    }

    /// The end of a slide.
    pub(crate) fn slide(&self, aabb: Aabb, offset: Offset) -> State {
        let (mut state, wanted) = (State::at(aabb), velocity_of(offset));
        while 2 * state.time < state.over {
            state = self.run(state, self.velocity(&state, wanted));
        }
        state
    }

    /// The first moment at which something is in the way.
    pub(crate) fn sweep(&self, aabb: Aabb, offset: Offset) -> Option<State> {
        let (mut state, wanted) = (State::at(aabb), velocity_of(offset));
        while 2 * state.time < state.over {
            if self.0.iter().any(|block| block.stops(&state, wanted, true)) {
                return Some(state);
            }
            state = self.run(state, wanted);
        }
        None
    }

    /// The rules: keep x if any y allows it, with y as near to the wanted one as can be.
    fn velocity(&self, state: &State, [x, y]: Vector) -> Vector {
        let is_free = |velocity, ledges_hold| {
            !self
                .0
                .iter()
                .any(|block| block.stops(state, velocity, ledges_hold))
        };
        let mut climbs = [y, 0, x, -x, x / 2, -x / 2];
        climbs.sort_by_key(|climb| (climb - y).abs());
        let keeping_x = |ledges_hold| {
            climbs
                .into_iter()
                .map(|y| [x, y])
                .find(|&velocity| is_free(velocity, ledges_hold))
        };
        // A falling box that has no room on the very end of a platform passes under it.
        let passing_under = || keeping_x(y >= 0 || !is_free([0, y], true));
        let upright = || Some([0, y]).filter(|&velocity| is_free(velocity, true));
        keeping_x(true)
            .or_else(passing_under)
            .or_else(upright)
            .unwrap_or([0, 0])
    }

    /// Goes on until the line of some face is crossed, or time is up.
    fn run(&self, state: State, velocity: Vector) -> State {
        let (mut span, mut per) = (state.over - 2 * state.time, 2);
        for face in self.0.iter().flat_map(|block| &block.faces) {
            let (depth, speed) = (face.depth(&state), dot(face.normal, velocity));
            if depth.signum() * speed.signum() == 1 && depth.abs() * per < span * speed.abs() {
                (span, per) = (depth.abs(), speed.abs());
            }
        }
        state.after(velocity, span, per)
    }
}

/// A move lasts half a unit of time, so that the velocity along a gentle slope is whole.
fn velocity_of(offset: Offset) -> Vector {
    offset.to_units().map(|units| 2 * i128::from(units))
}
