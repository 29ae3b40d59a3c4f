//! 1,000 boxes run, fall and jump in the cave. One iteration moves each of them once.

use std::hint::black_box;
use std::time::Duration;

use criterion::{
    BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main, measurement::WallTime,
};
use fastrand::Rng;
use tilewire_benches::{Cave, Touching};
use tilewire_collide::{Aabb, Offset, Tiles, UNITS_PER_TILE, move_and_slide};

const RUNNERS: usize = 1_000;
const SIZE: [f32; 2] = [0.75, 1.75];
/// Speeds are in units a step, which every mover can take with no loss.
const TOP_SPEED: i32 = UNITS_PER_TILE / 2;
const GRAVITY: i32 = UNITS_PER_TILE / 40;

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

#[cfg(feature = "peers")]
fn in_tiles(units: [i32; 2]) -> [f32; 2] {
    units.map(|units| units as f32 / UNITS_PER_TILE as f32)
}

fn aabb_at([x, y]: [f32; 2]) -> Aabb {
    Aabb::from_tiles(x.into(), y.into(), SIZE[0].into(), SIZE[1].into()).expect("it is in the cave")
}

fn boxes(group: &mut BenchmarkGroup<'_, WallTime>, name: &str, cave: &Cave, tiles: &impl Tiles) {
    measure(group, name, cave, aabb_at, |aabb, velocity| {
        let moved = move_and_slide(tiles, *aabb, Offset::from_units(velocity))
            .expect("it stays in the cave");
        *aabb = moved.aabb();
        moved.into()
    });
}

fn tilewire(group: &mut BenchmarkGroup<'_, WallTime>, cave: &Cave) {
    boxes(group, "tilewire", cave, &cave.map(Cave::square));
    // The peers have no part in this one.
    boxes(group, "tilewire_slopes", cave, &cave.map(Cave::ramped));
}

#[cfg(feature = "peers")]
fn naive(group: &mut BenchmarkGroup<'_, WallTime>, cave: &Cave) {
    let place = |corner| tilewire_benches::NaiveBox::new(corner, SIZE);
    measure(group, "naive", cave, place, |naive, velocity| {
        naive.move_by(cave, in_tiles(velocity))
    });
}

/// Rapier's character controller, with its aids off.
#[cfg(feature = "peers")]
mod rapier {
    use rapier2d::control::KinematicCharacterController;
    use tilewire_benches::RapierCave;

    use super::*;

    pub(super) fn bench(group: &mut BenchmarkGroup<'_, WallTime>, cave: &Cave) {
        let controller = KinematicCharacterController {
            snap_to_ground: None,
            ..Default::default()
        };
        for (name, world) in RapierCave::both(cave, Cave::square) {
            let mover = world.mover(controller, SIZE);
            measure(
                group,
                name,
                cave,
                std::convert::identity,
                |corner, velocity| mover(corner, in_tiles(velocity)),
            );
        }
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
        naive(&mut group, &cave);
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
