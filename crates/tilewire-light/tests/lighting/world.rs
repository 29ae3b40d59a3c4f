//! Worlds to light, made by hand or at random.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use tilewire_light::{Light, LightMap, Rgb, Settings, Tile};

pub(crate) const WHITE: Rgb = [255; 3];

/// A tile with its properties in view, for the reference.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cell {
    pub(crate) is_wall: bool,
    pub(crate) absorption: Rgb,
    pub(crate) glow: Rgb,
}

impl Cell {
    pub(crate) const AIR: Self = Self {
        is_wall: false,
        absorption: [0; 3],
        glow: [0; 3],
    };
    pub(crate) const WALL: Self = Self {
        is_wall: true,
        ..Self::AIR
    };

    pub(crate) fn random(rng: &mut Rng, percent_walls: u32) -> Self {
        let mut cell = match rng.u32(..100) {
            roll if roll < percent_walls => Self::WALL,
            90..96 => Self {
                absorption: color(rng).map(|part| part / 6),
                ..Self::AIR
            },
            96.. => Self {
                absorption: color(rng),
                ..Self::AIR
            },
            _ => Self::AIR,
        };
        if rng.u32(..150) == 0 {
            cell.glow = color(rng);
        }
        cell
    }

    fn tile(self) -> Tile {
        let plain = if self.is_wall {
            Tile::WALL
        } else {
            Tile::absorbing(self.absorption)
        };
        plain.glowing(self.glow)
    }
}

/// Endless air, but for its `cells`.
#[derive(Clone, Default)]
pub(crate) struct World {
    pub(crate) cells: BTreeMap<[i32; 2], Cell>,
    pub(crate) exposed: BTreeSet<[i32; 2]>,
    pub(crate) sky: Rgb,
    pub(crate) lights: Vec<Light>,
}

impl World {
    /// Random tiles and patches of sky from `[0, 0]` up to `size`, without lights.
    pub(crate) fn random(rng: &mut Rng, size: [u32; 2]) -> Self {
        let percent_walls = rng.u32(..50);
        let all = || tiles([0, 0], size);
        Self {
            cells: all()
                .map(|at| (at, Cell::random(rng, percent_walls)))
                .collect(),
            exposed: all().filter(|_| rng.u32(..200) == 0).collect(),
            sky: color(rng),
            lights: Vec::new(),
        }
    }

    pub(crate) fn with_light(position: [f64; 2]) -> Self {
        Self {
            lights: vec![Light::new(position, WHITE).unwrap()],
            ..Self::default()
        }
    }

    pub(crate) fn fill(&mut self, origin: [i32; 2], size: [u32; 2], cell: Cell) {
        self.cells.extend(tiles(origin, size).map(|at| (at, cell)));
    }

    pub(crate) fn cell(&self, at: [i32; 2]) -> Cell {
        self.cells.get(&at).copied().unwrap_or_default()
    }

    pub(crate) fn update(&self, map: &mut LightMap, origin: [i32; 2]) -> usize {
        map.set_sky(self.sky);
        map.set_lights(self.lights.iter().copied());
        let sees_sky = |x, y| self.exposed.contains(&[x, y]);
        map.update(origin, |x, y| self.cell([x, y]).tile(), sees_sky)
    }

    pub(crate) fn lit(&self, origin: [i32; 2], size: [u32; 2], settings: Settings) -> LightMap {
        let mut map = LightMap::new(size, settings).unwrap();
        self.update(&mut map, origin);
        map
    }
}

pub(crate) fn tiles(origin: [i32; 2], size: [u32; 2]) -> impl Iterator<Item = [i32; 2]> {
    let along = move |axis: usize| (0..size[axis] as i32).map(move |at| origin[axis] + at);
    along(1).flat_map(move |y| along(0).map(move |x| [x, y]))
}

pub(crate) fn color(rng: &mut Rng) -> Rgb {
    [(); 3].map(|()| if rng.bool() { 255 } else { rng.u8(..) })
}

pub(crate) fn random_light(rng: &mut Rng, size: [u32; 2]) -> Light {
    Light::new(size.map(|side| rng.f64() * f64::from(side)), color(rng)).unwrap()
}

pub(crate) fn random_settings(rng: &mut Rng) -> Settings {
    let transmission = if rng.bool() { 0 } else { rng.u8(..) };
    Settings::default()
        .reach(rng.u32(2..13))
        .wall_depth(rng.u32(1..6))
        .wall_transmission(transmission)
}

pub(crate) fn red(map: &LightMap, tile: [i32; 2]) -> u8 {
    map.light_at(tile).unwrap()[0]
}

/// Checks a property for `cases` seeds, the same at every run, and names the one that fails.
pub(crate) fn for_each_seed(cases: u64, property: impl Fn(&mut Rng) + std::panic::RefUnwindSafe) {
    for seed in 0..cases {
        let outcome = std::panic::catch_unwind(|| property(&mut Rng::with_seed(seed)));
        assert!(outcome.is_ok(), "seed {seed} fails");
    }
}
