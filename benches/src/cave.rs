use fastrand::Rng;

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
