//! Seeded random scenes. Round numbers are common in them, because exact corners are the hard part.

use fastrand::Rng;
use tilewire_collide::{
    Aabb, Body, MoveOptions, MovingSolid, Offset, Position, Response, Shape, Size, TilePos, Tiles,
};

use crate::reference::Reference;
use crate::scenes::SYMBOLS;

/// The width and height of the map, which is empty all around.
const SIDE: i32 = 7;

/// A small map and a box in it.
#[derive(Clone)]
pub(crate) struct Scene {
    shapes: Vec<Shape>,
    pub(crate) start: Aabb,
}

/// The map, as [`drawn`](crate::scenes::drawn) takes it.
impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let symbol = |shape| {
            SYMBOLS
                .chars()
                .zip(Shape::ALL)
                .find(|(_, known)| *known == shape)
                .unwrap()
                .0
        };
        let mut rows = self.shapes.chunks(SIDE as usize).rev();
        rows.try_for_each(|row| writeln!(f, "{}", String::from_iter(row.iter().map(symbol))))
    }
}

impl Tiles for Scene {
    fn shape(&self, TilePos { x, y }: TilePos) -> Shape {
        let inside = (0..SIDE).contains(&x) && (0..SIDE).contains(&y);
        if inside {
            self.shapes[(y * SIDE + x) as usize]
        } else {
            Shape::EMPTY
        }
    }
}

impl Scene {
    pub(crate) fn reference(&self) -> Reference {
        self.reference_for(self.start.size())
    }

    pub(crate) fn reference_for(&self, size: Size) -> Reference {
        let tiles = (0..SIDE * SIDE).map(|index| TilePos::new(index % SIDE, index / SIDE));
        Reference::new(tiles.map(|tile| (tile, self.shape(tile))), size)
    }
}

pub(crate) struct Random(Rng);

/// Runs `check` once for each seed, and names the seed that fails. `TILEWIRE_SOAK=100` runs a
/// hundred times as many.
pub(crate) fn for_seeds(count: u64, check: impl Fn(&mut Random) + std::panic::RefUnwindSafe) {
    let factor = std::env::var("TILEWIRE_SOAK").map_or(1, |text| text.parse().unwrap());
    for seed in 0..count * factor {
        let outcome = std::panic::catch_unwind(|| check(&mut Random(Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "seed {seed} failed");
    }
}

impl Random {
    pub(crate) fn rng(&mut self) -> &mut Rng {
        &mut self.0
    }

    /// The box may start anywhere.
    pub(crate) fn any_scene(&mut self) -> Scene {
        let palette = match self.0.u8(..8) {
            0 => &Shape::ALL[1..2],
            1 => &Shape::ALL[1..3],
            2 => &[
                Shape::SOLID,
                Shape::FLOOR_RISING_RIGHT,
                Shape::FLOOR_RISING_LEFT,
            ],
            3 => &[
                Shape::ONE_WAY,
                Shape::ONE_WAY_RISING_RIGHT,
                Shape::ONE_WAY_RISING_LEFT,
            ],
            _ => &Shape::ALL[1..],
        };
        let percent = self.0.u8(10..50);
        let shapes = (0..SIDE * SIDE).map(|_| match self.0.u8(..100) < percent {
            true => palette[self.0.usize(..palette.len())],
            false => Shape::EMPTY,
        });
        Scene {
            shapes: shapes.collect(),
            start: self.aabb(),
        }
    }

    /// The box starts outside every solid.
    pub(crate) fn scene(&mut self) -> Scene {
        loop {
            let scene = self.any_scene();
            if scene.reference().is_free(scene.start) {
                return scene;
            }
        }
    }

    pub(crate) fn aabb(&mut self) -> Aabb {
        let position = Position::from_units([(); 2].map(|()| self.units(0, SIDE - 1)));
        let largest = if self.one_in(8) { 5 } else { 2 };
        let size = Size::from_units([(); 2].map(|()| self.units(0, largest).max(1)));
        Aabb::new(position.unwrap(), size.unwrap()).unwrap()
    }

    pub(crate) fn offset(&mut self) -> Offset {
        let longest = if self.one_in(3) { 5 } else { 1 };
        Offset::from_units([(); 2].map(|()| match self.0.u8(..12) {
            0 => 0,
            1 => self.0.i32(-4..=4),
            _ => self.units(-longest, longest),
        }))
    }

    /// A body that walks, jumps or falls, at up to 20 tiles a second.
    pub(crate) fn body(&mut self, start: Aabb) -> Body {
        let velocity = [(); 2].map(|()| self.units(-20, 20) as f32 / 4096.0);
        let gravity = [0.0, -90.0, 30.0][self.0.usize(..3)];
        Body::new(start)
            .with_velocity(velocity)
            .with_acceleration([0.0, gravity])
            .with_terminal_speed(self.0.u8(1..30).into())
    }

    /// A plain slide, or any mix of aids and responses.
    pub(crate) fn options(&mut self) -> MoveOptions {
        let [step, snap, corner] = [(); 3].map(|()| [0.0, 0.0, 0.25, 0.5, 1.0][self.0.usize(..5)]);
        let response = match self.0.u8(..8) {
            0 => Response::Stop,
            1 => Response::Bounce(self.0.f32()),
            _ => Response::Slide,
        };
        let aids = MoveOptions::new()
            .step_up(step)
            .ground_snap(snap)
            .corner_correction(corner);
        aids.drop_through(self.one_in(8)).response(response)
    }

    /// Solids with ids of their own, none of which starts in `rider`, though some are under it.
    pub(crate) fn solids(&mut self, rider: Aabb) -> Vec<MovingSolid> {
        let mut solids = Vec::new();
        for id in 0..self.0.u32(1..6) {
            let size = self.aabb().size();
            let underfoot = [self.units(-1, 1), -size.to_units()[1]];
            let near = if self.one_in(3) {
                underfoot
            } else {
                [self.units(-2, 2), self.units(-2, 2)]
            };
            let start = Aabb::new(
                rider.position().moved_by(Offset::from_units(near)).unwrap(),
                size,
            )
            .unwrap();
            let solid = MovingSolid::new(start, self.offset()).unwrap().with_id(id);
            if !start.overlaps(rider) {
                solids.push(solid.with_one_way(self.one_in(4)));
            }
        }
        solids
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.0.u8(..count) == 0
    }

    /// A number of units, between two numbers of tiles.
    fn units(&mut self, least: i32, greatest: i32) -> i32 {
        let grain = [1, 1, 512, 1024, 2048][self.0.usize(..5)];
        self.0.i32(least * 4096 / grain..=greatest * 4096 / grain) * grain
    }
}
