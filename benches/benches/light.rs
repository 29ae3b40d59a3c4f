//! The `light` and `relight` benchmarks: a view of the cave, with sky and torches.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use fastrand::Rng;
use tilewire_benches::Cave;
use tilewire_light::{Light, LightMap, Rgb, Settings, Tile};

const ORIGIN: [i32; 2] = [400, 24];
const VIEW: [u32; 2] = [200, 130];
const REACH: u32 = 16;
/// The cave is cut open above this row; y points down.
const SURFACE: i32 = 48;
const SKY: Rgb = [255, 240, 220];
const TORCHES: usize = 50;

struct Scene {
    solid: Vec<bool>,
    /// The first solid row of each column.
    ground: Vec<i32>,
    torches: Vec<([f64; 2], Rgb)>,
}

impl Scene {
    fn new() -> Self {
        let cave = Cave::generate();
        let is_solid = |x, y| y >= SURFACE && cave.is_solid(x, y);
        let ground = |x| (0..).find(|&y| is_solid(x, y)).expect("the rim is solid");
        let mut rng = Rng::with_seed(2);
        let torches = std::iter::repeat_with(|| {
            let position = [0, 1].map(|i| f64::from(ORIGIN[i]) + rng.f64() * f64::from(VIEW[i]));
            (position, [255, rng.u8(160..), rng.u8(100..)])
        });
        let underground = |[x, y]: [i32; 2]| y > ground(x) && !is_solid(x, y);
        Self {
            solid: Cave::tiles().map(|[x, y]| is_solid(x, y)).collect(),
            ground: (0..Cave::WIDTH).map(ground).collect(),
            torches: torches
                .filter(|(position, _)| underground(position.map(|at| at as i32)))
                .take(TORCHES)
                .collect(),
        }
    }

    fn is_solid(&self, x: i32, y: i32) -> bool {
        self.solid[(y * Cave::WIDTH + x) as usize]
    }

    fn sees_sky(&self, x: i32, y: i32) -> bool {
        y < self.ground[x as usize]
    }

    fn toggle(&mut self, [x, y]: [i32; 2]) {
        self.solid[(y * Cave::WIDTH + x) as usize] ^= true;
    }

    /// A solid tile beside each torch that has one.
    fn dig_sites(&self) -> Vec<[i32; 2]> {
        let tiles = self.torches.iter().map(|(at, _)| at.map(|at| at as i32));
        let beside = |[x, y]: [i32; 2]| [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]];
        let site = |tile| beside(tile).into_iter().find(|&[x, y]| self.is_solid(x, y));
        tiles.filter_map(site).collect()
    }

    fn light_map(&self) -> LightMap {
        let mut map = LightMap::new(VIEW, Settings::default().reach(REACH)).unwrap();
        map.set_sky(SKY);
        map.set_lights(
            self.torches
                .iter()
                .map(|&(at, color)| Light::new(at, color).unwrap()),
        );
        self.update(&mut map);
        map
    }

    fn update(&self, map: &mut LightMap) -> usize {
        let tile_at = |x, y| {
            if self.is_solid(x, y) {
                Tile::WALL
            } else {
                Tile::AIR
            }
        };
        map.update(black_box(ORIGIN), tile_at, |x, y| self.sees_sky(x, y))
    }

    fn light_from_scratch(&self, map: &mut LightMap) -> usize {
        map.mark_all_edited();
        self.update(map)
    }
}

fn light(criterion: &mut Criterion) {
    let scene = Scene::new();
    let mut map = scene.light_map();
    let mut group = criterion.benchmark_group("light");
    group.bench_function("tilewire", |b| {
        b.iter(|| scene.light_from_scratch(&mut map))
    });
    #[cfg(feature = "peers")]
    {
        let mut sweeps = sweeps::Sweeps::new();
        sweeps.light(&scene);
        sweeps.assert_close_to(&map, &scene);
        group.bench_function("sweeps", |b| b.iter(|| sweeps.light(black_box(&scene))));
    }
    group.bench_function("tilewire_smoothed", |b| {
        b.iter(|| {
            scene.light_from_scratch(&mut map);
            black_box(map.smooth());
        });
    });
}

/// Each iteration digs the next site or, once all are dug, fills the next one in again.
fn relight(criterion: &mut Criterion) {
    let mut scene = Scene::new();
    let mut map = scene.light_map();
    let mut sites = scene.dig_sites().into_iter().cycle();
    let mut edit = |scene: &mut Scene| {
        let site = sites.next().expect("some torch is beside a wall");
        scene.toggle(site);
        site
    };
    let mut group = criterion.benchmark_group("relight");
    group.bench_function("tilewire", |b| {
        b.iter(|| {
            map.mark_edited(edit(&mut scene));
            scene.update(&mut map)
        });
    });
    assert!(map.smooth().rgba() == scene.light_map().smooth().rgba());
    group.bench_function("full", |b| {
        b.iter(|| {
            edit(&mut scene);
            scene.light_from_scratch(&mut map)
        });
    });
}

/// What a game would write for itself. It has the lighter job: 8 neighbours, bytes, torches
/// snapped to tiles, one absorption for all colours, no check of corners and no fade into rock.
#[cfg(feature = "peers")]
mod sweeps {
    use super::{LightMap, ORIGIN, REACH, Rgb, SKY, Scene, VIEW};

    const MARGIN: usize = REACH as usize;
    const WIDTH: usize = VIEW[0] as usize + 2 * MARGIN;
    const HEIGHT: usize = VIEW[1] as usize + 2 * MARGIN;
    const STRAIGHT: u8 = 16;
    const DIAGONAL: u8 = 23;

    pub(super) struct Sweeps {
        light: Vec<Rgb>,
        shown: Vec<Rgb>,
        solid: Vec<bool>,
    }

    impl Sweeps {
        pub(super) fn new() -> Self {
            Self {
                light: vec![[0; 3]; WIDTH * HEIGHT],
                shown: vec![[0; 3]; WIDTH * HEIGHT],
                solid: vec![false; WIDTH * HEIGHT],
            }
        }

        pub(super) fn light(&mut self, scene: &Scene) {
            let rows = self
                .solid
                .chunks_mut(WIDTH)
                .zip(self.light.chunks_mut(WIDTH));
            for (y, (solid, light)) in (ORIGIN[1] - MARGIN as i32..).zip(rows) {
                for (x, (solid, light)) in
                    (ORIGIN[0] - MARGIN as i32..).zip(solid.iter_mut().zip(light))
                {
                    *solid = scene.is_solid(x, y);
                    *light = if scene.sees_sky(x, y) { SKY } else { [0; 3] };
                }
            }
            for &([x, y], color) in &scene.torches {
                self.light[index(x as i32, y as i32)] = color;
            }
            self.sweep::<true>();
            while self.sweep::<false>() && self.sweep::<true>() {}
            self.light_wall_faces();
        }

        /// One pass, after the sweeps, so that they can skip walls.
        fn light_wall_faces(&mut self) {
            self.shown.copy_from_slice(&self.light);
            for row in MARGIN..HEIGHT - MARGIN {
                for i in row * WIDTH + MARGIN..(row + 1) * WIDTH - MARGIN {
                    if self.solid[i] {
                        let [a, b, c, d] =
                            [i - 1, i + 1, i - WIDTH, i + WIDTH].map(|i| self.light[i]);
                        self.shown[i] = std::array::from_fn(|k| a[k].max(b[k]).max(c[k]).max(d[k]));
                    }
                }
            }
        }

        /// Lights each open tile from the four neighbours already passed. Tells if any changed.
        fn sweep<const FORWARD: bool>(&mut self) -> bool {
            let mut changed = false;
            for row in 1..HEIGHT - 1 {
                for column in 1..WIDTH - 1 {
                    let at = row * WIDTH + column;
                    let i = if FORWARD { at } else { WIDTH * HEIGHT - 1 - at };
                    if self.solid[i] {
                        continue;
                    }
                    let passed = |by| self.light[if FORWARD { i - by } else { i + by }];
                    let [a, b, c, d] = [1, WIDTH, WIDTH - 1, WIDTH + 1].map(passed);
                    for k in 0..3 {
                        let straight = a[k].max(b[k]).saturating_sub(STRAIGHT);
                        let best = straight.max(c[k].max(d[k]).saturating_sub(DIAGONAL));
                        if best > self.light[i][k] {
                            self.light[i][k] = best;
                            changed = true;
                        }
                    }
                }
            }
            changed
        }

        /// The rules differ, so only the total light in the open is comparable.
        pub(super) fn assert_close_to(&self, map: &LightMap, scene: &Scene) {
            let open = || view().filter(|&(x, y)| !scene.is_solid(x, y));
            let ours = open().flat_map(|(x, y)| map.light_at([x, y]).unwrap());
            let theirs = open().flat_map(|(x, y)| self.shown[index(x, y)]);
            let ratio = ours.map(f64::from).sum::<f64>() / theirs.map(f64::from).sum::<f64>();
            assert!((0.97..1.03).contains(&ratio), "{ratio} times the light");
        }
    }

    fn view() -> impl Iterator<Item = (i32, i32)> {
        let along = |i: usize| ORIGIN[i]..ORIGIN[i] + VIEW[i] as i32;
        along(1).flat_map(move |y| along(0).map(move |x| (x, y)))
    }

    fn index(x: i32, y: i32) -> usize {
        let [column, row] = [x - ORIGIN[0], y - ORIGIN[1]].map(|at| (at + MARGIN as i32) as usize);
        row * WIDTH + column
    }
}

criterion_group!(benches, light, relight);
criterion_main!(benches);
