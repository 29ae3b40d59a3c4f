use std::hint::black_box;

use fastrand::Rng;
use tilewire_collide::{Shape, TilePos, Tiles};

/// A seeded cellular-automaton map, about 40% solid, with a solid rim.
#[derive(Clone, Debug)]
pub struct Cave {
    solid: Vec<bool>,
}

impl Cave {
    /// Its width in tiles.
    pub const WIDTH: i32 = 1024;
    /// Its height in tiles.
    pub const HEIGHT: i32 = 256;

    /// Grows the cave: the same one at every call.
    pub fn generate() -> Self {
        let mut rng = Rng::with_seed(1);
        let mut cave = Self::from_fn(|_, _| rng.u32(..1000) < 470);
        for _ in 0..5 {
            cave = Self::from_fn(|x, y| cave.solid_around(x, y) >= 5);
        }
        cave
    }

    /// Whether a tile is solid. All that lies outside the map is.
    #[inline]
    pub fn is_solid(&self, x: i32, y: i32) -> bool {
        let inside = (0..Self::WIDTH).contains(&x) && (0..Self::HEIGHT).contains(&y);
        !inside || self.solid[(y * Self::WIDTH + x) as usize]
    }

    /// Every tile's coordinates, row by row.
    pub fn tiles() -> impl Iterator<Item = [i32; 2]> {
        (0..Self::HEIGHT).flat_map(|y| (0..Self::WIDTH).map(move |x| [x, y]))
    }

    /// A tile as a full square, or nothing.
    pub fn square(&self, x: i32, y: i32) -> Shape {
        Shape::solid_if(self.is_solid(x, y))
    }

    /// As [`square`](Self::square), but a ramp where the tile is the outer corner of a step in the floor.
    pub fn ramped(&self, x: i32, y: i32) -> Shape {
        let solid = [(0, 0), (0, 1), (-1, 0), (1, 0)].map(|(dx, dy)| self.is_solid(x + dx, y + dy));
        match solid {
            [true, false, false, true] => Shape::FLOOR_RISING_RIGHT,
            [true, false, true, false] => Shape::FLOOR_RISING_LEFT,
            [here, ..] => Shape::solid_if(here),
        }
    }

    /// The cave as a map of shapes. The compiler cannot learn which of them it holds.
    #[inline]
    pub fn map(&self, shape: fn(&Self, i32, i32) -> Shape) -> impl Tiles + use<> {
        let shapes: Vec<_> = black_box(Self::tiles().map(|[x, y]| shape(self, x, y)).collect());
        move |TilePos { x, y }| {
            let inside = (0..Self::WIDTH).contains(&x) && (0..Self::HEIGHT).contains(&y);
            if inside {
                shapes[(y * Self::WIDTH + x) as usize]
            } else {
                Shape::SOLID
            }
        }
    }

    fn from_fn(mut is_solid: impl FnMut(i32, i32) -> bool) -> Self {
        let on_rim = |x, y| x == 0 || y == 0 || x == Self::WIDTH - 1 || y == Self::HEIGHT - 1;
        let solid = Self::tiles().map(|[x, y]| on_rim(x, y) || is_solid(x, y));
        Self {
            solid: solid.collect(),
        }
    }

    fn solid_around(&self, x: i32, y: i32) -> usize {
        let block = (y - 1..=y + 1).flat_map(|y| (x - 1..=x + 1).map(move |x| (x, y)));
        block.filter(|&(x, y)| self.is_solid(x, y)).count()
    }
}

#[test]
fn about_two_fifths_are_solid() {
    let cave = Cave::generate();
    let solid = Cave::tiles().filter(|&[x, y]| cave.is_solid(x, y)).count();
    let percent = 100 * solid / Cave::tiles().count();
    assert!((38..=42).contains(&percent), "{percent}% solid");
}
