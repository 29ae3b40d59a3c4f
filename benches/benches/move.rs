//! 1,000 boxes run, fall and jump in the cave. One iteration moves each of them once.

use std::hint::black_box;
use std::time::Duration;

use criterion::{
    BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main, measurement::WallTime,
};
use fastrand::Rng;
use tilewire_benches::Cave;
use tilewire_collide::{
    Aabb, Body, MoveOptions, Moved, Offset, Shape, TilePos, Tiles, UNITS_PER_TILE, move_and_slide,
};

const RUNNERS: usize = 1_000;
const SIZE: [f32; 2] = [0.75, 1.75];
/// Speeds are in units a step, which every mover can take with no loss.
const TOP_SPEED: i32 = UNITS_PER_TILE / 2;
const GRAVITY: i32 = UNITS_PER_TILE / 40;

/// What a mover tells the game.
#[derive(Clone, Copy, Default)]
struct Touching {
    floor: bool,
    ceiling: bool,
    wall: bool,
}

/// The game's side of a box: it turns round at walls, and jumps now and then.
struct Runner {
    velocity: [i32; 2],
    rng: Rng,
}

impl Runner {
    fn react(&mut self, touching: Touching) {
        let [x, y] = &mut self.velocity;
        let take_off = if self.rng.u8(..) < 16 { TOP_SPEED } else { 0 };
        *x = if touching.wall { -*x } else { *x };
        *y = if touching.ceiling { 0 } else { *y };
        *y = if touching.floor { take_off } else { *y };
        *y = (*y - GRAVITY).max(-TOP_SPEED);
    }
}

/// The same runners at every call, each with the lower left corner of a free place.
fn spawn(cave: &Cave) -> impl Iterator<Item = (Runner, [f32; 2])> {
    let mut rng = Rng::with_seed(2);
    let candidates = std::iter::repeat_with(move || {
        let (x, y) = (rng.i32(0..Cave::WIDTH), rng.i32(0..Cave::HEIGHT));
        let speed = rng.i32(TOP_SPEED / 10..=TOP_SPEED) * if rng.bool() { 1 } else { -1 };
        let runner = Runner {
            velocity: [speed, 0],
            rng: rng.fork(),
        };
        let is_free = !cave.is_solid(x, y) && !cave.is_solid(x, y + 1);
        is_free.then_some((runner, [x as f32 + 0.125, y as f32 + 0.125]))
    });
    candidates.flatten().take(RUNNERS)
}

/// Times a mover, which keeps each box as a `Place` of its own.
fn measure<Place>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    cave: &Cave,
    place: impl Fn([f32; 2]) -> Place,
    mover: impl Fn(&mut Place, [i32; 2]) -> Touching,
) {
    let mut boxes: Vec<_> = spawn(cave)
        .map(|(runner, corner)| (runner, place(corner)))
        .collect();
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            for (runner, place) in black_box(&mut boxes) {
                let touching = mover(place, runner.velocity);
                runner.react(touching);
            }
        });
    });
}

fn in_tiles(units: [i32; 2]) -> [f32; 2] {
    units.map(|units| units as f32 / UNITS_PER_TILE as f32)
}

/// A map of shapes. The compiler must not learn which of them it holds.
fn map_of(shape: impl Fn(i32, i32) -> Shape) -> impl Tiles {
    let shapes: Vec<_> = black_box(Cave::tiles().map(|[x, y]| shape(x, y)).collect());
    move |TilePos { x, y }| {
        let inside = (0..Cave::WIDTH).contains(&x) && (0..Cave::HEIGHT).contains(&y);
        if inside {
            shapes[(y * Cave::WIDTH + x) as usize]
        } else {
            Shape::SOLID
        }
    }
}

/// The cave's tile, but a ramp where it is the outer corner of a step in the floor.
fn ramped(cave: &Cave, x: i32, y: i32) -> Shape {
    let solid = [(0, 0), (0, 1), (-1, 0), (1, 0)].map(|(dx, dy)| cave.is_solid(x + dx, y + dy));
    match solid {
        [true, false, false, true] => Shape::FLOOR_RISING_RIGHT,
        [true, false, true, false] => Shape::FLOOR_RISING_LEFT,
        [here, ..] => Shape::solid_if(here),
    }
}

fn aabb_at([x, y]: [f32; 2]) -> Aabb {
    Aabb::from_tiles(x.into(), y.into(), SIZE[0].into(), SIZE[1].into()).expect("it is in the cave")
}

impl From<Moved> for Touching {
    fn from(moved: Moved) -> Self {
        Self {
            floor: moved.contacts().floor().is_some(),
            ceiling: moved.contacts().ceiling().is_some(),
            wall: moved.hits().wall().is_some(),
        }
    }
}

fn boxes(group: &mut BenchmarkGroup<'_, WallTime>, name: &str, cave: &Cave, tiles: &impl Tiles) {
    measure(group, name, cave, aabb_at, |aabb, velocity| {
        let moved = move_and_slide(tiles, *aabb, Offset::from_units(velocity))
            .expect("it stays in the cave");
        *aabb = moved.aabb();
        moved.into()
    });
}

fn bodies(group: &mut BenchmarkGroup<'_, WallTime>, cave: &Cave, tiles: &impl Tiles) {
    let place = |corner| Body::new(aabb_at(corner)).with_acceleration([0.0, -1.0]);
    measure(group, "tilewire_body", cave, place, |body, velocity| {
        body.set_velocity(in_tiles(velocity).map(|tiles| tiles * 60.0));
        body.step(tiles, 1.0 / 60.0, &MoveOptions::new())
            .expect("it stays in the cave")
            .into()
    });
}

fn tilewire(group: &mut BenchmarkGroup<'_, WallTime>, cave: &Cave) {
    let whole_tiles = map_of(|x, y| Shape::solid_if(cave.is_solid(x, y)));
    boxes(group, "tilewire", cave, &whole_tiles);
    // The peers have no part in these two: a whole `Body` step, and a cave that is full of ramps.
    bodies(group, cave, &whole_tiles);
    boxes(
        group,
        "tilewire_slopes",
        cave,
        &map_of(|x, y| ramped(cave, x, y)),
    );
}

/// What a game writes for itself: `f32`, x and then y, whole tiles, less than a tile a step.
#[cfg(feature = "peers")]
mod naive {
    use super::*;

    const SKIN: f32 = 1.0 / 1024.0;

    pub(super) fn bench(group: &mut BenchmarkGroup<'_, WallTime>, cave: &Cave) {
        measure(
            group,
            "naive",
            cave,
            |corner| (corner, SIZE),
            |(corner, size), velocity| {
                let [dx, dy] = in_tiles(velocity);
                let wall = move_along::<0>(corner, *size, dx, |x, y| cave.is_solid(x, y));
                let level = move_along::<1>(corner, *size, dy, |y, x| cave.is_solid(x, y));
                Touching {
                    floor: level && dy < 0.0,
                    ceiling: level && dy > 0.0,
                    wall,
                }
            },
        );
    }

    /// Coordinates in the cave are positive, so a cast rounds them down, and faster than `floor`.
    fn move_along<const AXIS: usize>(
        corner: &mut [f32; 2],
        size: [f32; 2],
        distance: f32,
        is_solid: impl Fn(i32, i32) -> bool,
    ) -> bool {
        corner[AXIS] += distance;
        let line = (corner[AXIS] + if distance > 0.0 { size[AXIS] } else { 0.0 }) as i32;
        let (first, last) = (
            corner[1 - AXIS] as i32,
            (corner[1 - AXIS] + size[1 - AXIS]) as i32,
        );
        let blocked = (first..last + 1).any(|across| is_solid(line, across));
        if blocked {
            corner[AXIS] = line as f32
                + if distance > 0.0 {
                    -size[AXIS] - SKIN
                } else {
                    1.0 + SKIN
                };
        }
        blocked
    }
}

/// Rapier's character controller, with its aids off.
#[cfg(feature = "peers")]
mod rapier {
    use rapier2d::control::KinematicCharacterController;
    use rapier2d::prelude::{ColliderBuilder, Cuboid, IVector, PhysicsWorld, Pose, Vector};

    use super::*;

    pub(super) fn bench(group: &mut BenchmarkGroup<'_, WallTime>, cave: &Cave) {
        // The two are close, and voxels are usually the faster.
        bench_on(group, "rapier", cave, vec![voxels(cave)]);
        bench_on(group, "rapier_cuboids", cave, merged_cuboids(cave));
    }

    fn bench_on(
        group: &mut BenchmarkGroup<'_, WallTime>,
        name: &str,
        cave: &Cave,
        colliders: Vec<ColliderBuilder>,
    ) {
        let mut world = PhysicsWorld::new();
        for collider in colliders {
            world.insert_collider(collider, None);
        }
        world.step();
        let queries = world.query_pipeline();
        let controller = KinematicCharacterController {
            snap_to_ground: None,
            ..Default::default()
        };
        let cuboid = Cuboid::new(Vector::from(SIZE) / 2.0);
        let place = |corner| Vector::from(corner) + cuboid.half_extents;
        measure(group, name, cave, place, |middle, velocity| {
            let mut touching = Touching::default();
            let (pose, motion) = (Pose::from_translation(*middle), in_tiles(velocity).into());
            let moved =
                controller.move_shape(1.0 / 60.0, &queries, &cuboid, &pose, motion, |collision| {
                    touching.wall |= collision.hit.normal1.x.abs() > 0.7;
                    touching.ceiling |= collision.hit.normal1.y < -0.7;
                });
            *middle += moved.translation;
            Touching {
                floor: moved.grounded,
                ..touching
            }
        });
    }

    fn voxels(cave: &Cave) -> ColliderBuilder {
        let solid = Cave::tiles().filter(|&[x, y]| cave.is_solid(x, y));
        ColliderBuilder::voxels(Vector::ONE, &solid.map(IVector::from).collect::<Vec<_>>())
    }

    /// Covers the solid tiles with rectangles, each as wide and then as high as it can be.
    fn merged_cuboids(cave: &Cave) -> Vec<ColliderBuilder> {
        let mut left: std::collections::BTreeSet<_> = Cave::tiles()
            .filter(|&[x, y]| cave.is_solid(x, y))
            .map(|[x, y]| (y, x))
            .collect();
        let mut cuboids = Vec::new();
        while let Some(&(y, x)) = left.first() {
            let width = (x..).take_while(|&x| left.contains(&(y, x))).count() as i32;
            let mut height = 0;
            while (x..x + width).all(|x| left.contains(&(y + height, x))) {
                for x in x..x + width {
                    left.remove(&(y + height, x));
                }
                height += 1;
            }
            let half = IVector::new(width, height).as_vec2() / 2.0;
            cuboids.push(
                ColliderBuilder::cuboid(half.x, half.y)
                    .translation(IVector::new(x, y).as_vec2() + half),
            );
        }
        cuboids
    }
}

fn bench(criterion: &mut Criterion) {
    let cave = Cave::generate();
    let mut group = criterion.benchmark_group("move");
    group
        .sample_size(20)
        .throughput(Throughput::Elements(RUNNERS as u64));
    tilewire(&mut group, &cave);
    #[cfg(feature = "peers")]
    {
        naive::bench(&mut group, &cave);
        rapier::bench(&mut group, &cave);
    }
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_millis(1500));
    targets = bench
}
criterion_main!(benches);
