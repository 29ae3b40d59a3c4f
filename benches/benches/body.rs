//! 1,000 characters in the cave with ramps, at 60 Hz. One iteration steps each of them once.
//!
//! In the group `body` they run and jump, and in `rest` they stand still.

use std::hint::black_box;
use std::time::Duration;

use criterion::{
    BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main, measurement::WallTime,
};
use fastrand::Rng;
use tilewire_benches::{Cave, NaiveBox, Touching};
use tilewire_collide::{Aabb, Body, MoveOptions, Tiles};

type Group<'a> = BenchmarkGroup<'a, WallTime>;

const RUNNERS: usize = 1_000;
const SIZE: [f32; 2] = [0.75, 1.75];
const SECONDS: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 90.0;
const JUMP_SPEED: f32 = 19.0;
/// Half a tile a step, since the naive mover would pass through a floor at a whole one.
const TERMINAL_SPEED: f32 = 30.0;
const STEP_UP: f32 = 0.5;
const GROUND_SNAP: f32 = 0.5;
const AIDS: MoveOptions = MoveOptions::new()
    .step_up(STEP_UP as f64)
    .ground_snap(GROUND_SNAP as f64)
    .corner_correction(0.25);
/// Enough for all to have landed before the timing starts.
const SETTLING_STEPS: usize = 120;

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Running,
    Standing,
}

/// The game's side of a character: it turns round at walls, and jumps now and then.
struct Runner {
    speed: f32,
    jumps: bool,
    /// The chance of a jump, in 256ths for each step on a floor.
    eagerness: u8,
    rng: Rng,
}

impl Runner {
    #[inline(always)]
    fn react(&mut self, touching: Touching) {
        self.speed = if touching.wall {
            -self.speed
        } else {
            self.speed
        };
        self.jumps = touching.floor & (self.rng.u8(..) < self.eagerness);
    }
}

/// The same runners at every call, each with the lower left corner of a free place.
fn spawn(cave: &Cave, pace: Pace) -> impl Iterator<Item = (Runner, [f32; 2])> {
    let mut rng = Rng::with_seed(2);
    let candidates = std::iter::repeat_with(move || {
        let (x, y) = (rng.i32(0..Cave::WIDTH), rng.i32(0..Cave::HEIGHT));
        let speed = (3.0 + 9.0 * rng.f32()) * if rng.bool() { 1.0 } else { -1.0 };
        let (speed, eagerness) = match pace {
            Pace::Running => (speed, 16),
            Pace::Standing => (0.0, 0),
        };
        let runner = Runner {
            speed,
            jumps: false,
            eagerness,
            rng: rng.fork(),
        };
        let is_free = !cave.is_solid(x, y) && !cave.is_solid(x, y + 1);
        is_free.then_some((runner, [x as f32 + 0.125, y as f32 + 0.125]))
    });
    candidates.flatten().take(RUNNERS)
}

/// Times a controller, which keeps each character as a `State` of its own.
fn measure<State>(
    group: &mut Group<'_>,
    name: &str,
    runners: impl Iterator<Item = (Runner, [f32; 2])>,
    state: impl Fn([f32; 2]) -> State,
    step: impl Fn(&mut State, &Runner) -> Touching,
) {
    let mut all: Vec<_> = runners
        .map(|(runner, corner)| (runner, state(corner)))
        .collect();
    let mut steps_owed = SETTLING_STEPS;
    group.bench_function(name, |bencher| {
        let mut step_all = |times| {
            for _ in 0..times {
                for (runner, state) in black_box(&mut all) {
                    let touching = step(state, runner);
                    runner.react(touching);
                }
            }
        };
        step_all(std::mem::take(&mut steps_owed));
        bencher.iter(|| step_all(1));
    });
}

fn tilewire(
    group: &mut Group<'_>,
    name: &str,
    runners: impl Iterator<Item = (Runner, [f32; 2])>,
    tiles: &impl Tiles,
    options: MoveOptions,
) {
    let body = |[x, y]: [f32; 2]| {
        let aabb = Aabb::from_tiles(x.into(), y.into(), SIZE[0].into(), SIZE[1].into());
        Body::new(aabb.expect("it is in the cave"))
            .with_acceleration([0.0, -GRAVITY])
            .with_terminal_speed(TERMINAL_SPEED)
    };
    let (seconds, options) = black_box((SECONDS, options));
    measure(group, name, runners, body, |body, runner| {
        body.set_velocity_x(runner.speed);
        if runner.jumps {
            body.set_velocity_y(JUMP_SPEED);
        }
        let moved = body.step(tiles, seconds, &options);
        moved.expect("it stays in the cave").into()
    });
}

/// Gravity and jumps for a mover that only takes offsets. `rise` is the vertical velocity.
#[inline(always)]
fn fly(rise: &mut f32, runner: &Runner, mover: impl FnOnce([f32; 2]) -> Touching) -> Touching {
    let from = if runner.jumps { JUMP_SPEED } else { *rise };
    *rise = (from - GRAVITY * SECONDS).clamp(-TERMINAL_SPEED, f32::INFINITY);
    let touching = mover([runner.speed * SECONDS, *rise * SECONDS]);
    let is_stopped = if *rise > 0.0 {
        touching.ceiling
    } else {
        touching.floor
    };
    *rise = if is_stopped { 0.0 } else { *rise };
    touching
}

/// The yardstick, on square tiles and with no aids.
fn naive(group: &mut Group<'_>, name: &str, cave: &Cave, pace: Pace) {
    let state = |corner| (NaiveBox::new(corner, SIZE), 0.0);
    measure(
        group,
        name,
        spawn(cave, pace),
        state,
        |(naive, rise), runner| fly(rise, runner, |offset| naive.move_by(cave, offset)),
    );
}

/// Rapier's character controller, with its own step-up and snap. It has no corner correction.
#[cfg(feature = "peers")]
fn rapier(group: &mut Group<'_>, cave: &Cave) {
    use rapier2d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};

    let controller = KinematicCharacterController {
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(STEP_UP),
            min_width: CharacterLength::Absolute(0.1),
            include_dynamic_bodies: false,
        }),
        snap_to_ground: Some(CharacterLength::Absolute(GROUND_SNAP)),
        // A little over the ramps' own angle, so that it neither stalls on them nor slides down.
        max_slope_climb_angle: 50_f32.to_radians(),
        min_slope_slide_angle: 50_f32.to_radians(),
        ..Default::default()
    };
    for (name, world) in tilewire_benches::RapierCave::both(cave, Cave::ramped) {
        let (runners, mover) = (spawn(cave, Pace::Running), world.mover(controller, SIZE));
        let state = |corner| (corner, 0.0);
        measure(group, name, runners, state, |(corner, rise), runner| {
            fly(rise, runner, |offset| mover(corner, offset))
        });
    }
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group
        .sample_size(20)
        .throughput(Throughput::Elements(RUNNERS as u64));
    group
}

fn bench(criterion: &mut Criterion) {
    let cave = Cave::generate();
    let (ramps, squares) = (cave.map(Cave::ramped), cave.map(Cave::square));

    let mut body = group(criterion, "body");
    for (name, tiles, options) in [
        ("tilewire", &ramps, AIDS),
        ("tilewire_square", &squares, AIDS),
        ("tilewire_square_unaided", &squares, MoveOptions::new()),
    ] {
        tilewire(&mut body, name, spawn(&cave, Pace::Running), tiles, options);
    }
    naive(&mut body, "naive", &cave, Pace::Running);
    #[cfg(feature = "peers")]
    rapier(&mut body, &cave);
    body.finish();

    let mut rest = group(criterion, "rest");
    tilewire(
        &mut rest,
        "tilewire",
        spawn(&cave, Pace::Standing),
        &ramps,
        AIDS,
    );
    // The yardstick is the same as in `body`. Standing still, it has no branch to mispredict.
    naive(&mut rest, "naive", &cave, Pace::Running);
    naive(&mut rest, "naive_standing", &cave, Pace::Standing);
    rest.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_millis(1500));
    targets = bench
}
criterion_main!(benches);
