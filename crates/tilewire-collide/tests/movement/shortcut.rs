//! A traced move always takes the general sweep, and a plain one the shortcut where it can. Both
//! must report the very same.

use tilewire_collide::{Body, MoveOptions, Response, move_box, move_box_among, move_box_traced};

use crate::random::{Random, for_seeds};
use crate::scenes::*;
use crate::walkers::{Ground, walker};

/// Mostly slides, since only those have a shortcut.
fn options(random: &mut Random) -> MoveOptions {
    match random.rng().u8(..4) {
        0 => random.options(),
        1 => PLAIN.step_up(0.5).ground_snap(0.5).corner_correction(0.25),
        _ => random.options().response(Response::Slide),
    }
}

#[test]
fn a_ceiling_that_is_hit_on_a_seam_is_reported_alike() {
    let (tiles, start, by) = (
        drawn(&["##"]),
        aabb(0.5, -1.125, 0.75, 1.0),
        offset(0.25, 0.25),
    );
    let moved = move_box(&tiles, start, by, &PLAIN).unwrap();
    assert_eq!(
        move_box_traced(&tiles, &[], start, by, &PLAIN, &mut Vec::new()),
        Ok(moved)
    );
    assert_eq!(moved.hits().ceiling().unwrap().tile(), Some([1, 0].into()));
    assert_eq!(moved.peak().to_tiles(), [0.75, -1.0]);
}

#[test]
fn tracing_changes_no_move() {
    for_seeds(2_000, |random| {
        let (scene, options) = (random.any_scene(), options(random));
        let (mut aabb, mut path) = (scene.start, Vec::new());
        for round in 0..12 {
            let offset = random.offset();
            let solids = if round % 6 == 5 {
                random.solids(aabb)
            } else {
                Vec::new()
            };
            let moved = match solids.is_empty() {
                true => move_box(&scene, aabb, offset, &options),
                false => move_box_among(&scene, &solids, aabb, offset, &options),
            };
            let traced = move_box_traced(&scene, &solids, aabb, offset, &options, &mut path);
            assert_eq!(
                moved, traced,
                "\n{scene:?}{aabb:?} by {offset:?} with {options:?}"
            );
            aabb = moved.unwrap().aabb();
        }
    });
}

#[test]
fn tracing_changes_no_step() {
    for_seeds(1_000, |random| {
        let (scene, options) = (random.any_scene(), options(random));
        let seconds = 1.0 / random.rng().choice([16.0, 60.0, 64.0, 1000.0]).unwrap();
        let (mut body, mut path) = (random.body(scene.start), Vec::new());
        for step in 0..40 {
            let [x, y] = random.body(scene.start).velocity();
            match random.rng().u8(..24) {
                0..3 => body.set_velocity_x(x),
                3 => body.set_velocity_x(0.0),
                4 => body.set_velocity_y(y),
                _ => {}
            }
            let solids = if step % 10 == 9 {
                random.solids(body.aabb())
            } else {
                Vec::new()
            };
            let (before, mut traced) = (body, body);
            let expected = traced.step_traced(&scene, &solids, seconds, &options, &mut path);
            let moved = body.step_among(&scene, &solids, seconds, &options);
            assert_eq!(
                (moved, body),
                (expected, traced),
                "\n{scene:?}{before:?} with {options:?}"
            );
        }
    });
}

/// In the open, with long runs on slopes and much standing about, where the shortcut does the most.
#[test]
fn tracing_changes_no_step_on_open_ground() {
    for_seeds(300, |random| {
        let (options, rng) = (options(random), random.rng());
        let step = rng.i32(0..=3);
        let ground = Ground::new(rng, step);
        let (mut body, speed, seconds) = walker(rng, &ground, 10);
        let (seconds, mut path) = (rng.choice([seconds, 0.001]).unwrap(), Vec::new());
        for _ in 0..100 {
            match rng.u8(..30) {
                0 => body.set_velocity_x(speed),
                1 => body.set_velocity_x(-speed * rng.f32()),
                2 => body.set_velocity_x(-0.0),
                3 if body.on_floor() => body.set_velocity_y(19.0 * rng.f32()),
                _ => {}
            }
            let (before, mut traced) = (body, body);
            let expected = traced.step_traced(&ground, &[], seconds, &options, &mut path);
            let moved = body.step(&ground, seconds, &options);
            assert_eq!(
                (moved, body),
                (expected, traced),
                "{before:?} with {options:?}"
            );
            assert_eq!(
                body.velocity().map(f32::to_bits),
                traced.velocity().map(f32::to_bits)
            );
        }
    });
}

/// The shortcut has its own test for a bend in the flight, and for numbers that are not valid.
#[test]
fn tracing_changes_no_step_with_extreme_numbers() {
    const SIZES: [f32; 12] = [
        0.0,
        0.0,
        0.0,
        1e-45,
        1.0,
        2.0,
        3.0,
        64.0,
        128.0,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
    ];
    let (tiles, options) = (drawn(&["#◢"]), PLAIN.max_tiles(64));
    for_seeds(20_000, |random| {
        let rng = random.rng();
        let [vx, vy, ax, ay, terminal] = [0.2, 1.0, 0.2, 1.0, 1.0].map(|chance| {
            let size = if rng.f32() < chance {
                rng.choice(SIZES).unwrap()
            } else {
                0.0
            };
            if rng.bool() { size } else { -size }
        });
        let durations = [
            0.0,
            -0.0,
            5e-324,
            1e-39,
            1.0 / 64.0,
            1.0 / 64.0,
            -1.0 / 64.0,
            f64::INFINITY,
            f64::NAN,
        ];
        let seconds = rng.choice(durations).unwrap();
        let before = Body::new(aabb(0.125, rng.choice([1.0, 5.0]).unwrap(), 0.75, 1.75))
            .with_velocity([vx, vy])
            .with_acceleration([ax, ay])
            .with_terminal_speed(terminal);
        let (mut plain, mut traced) = (before, before);
        let moved = plain.step(&tiles, seconds, &options);
        let expected = traced.step_traced(&tiles, &[], seconds, &options, &mut Vec::new());
        // As text, in which zeros have signs and NaN equals itself.
        assert_eq!(
            format!("{:?}", (moved, plain)),
            format!("{:?}", (expected, traced)),
            "{before:?} for {seconds} s"
        );
    });
}

#[test]
fn a_body_at_rest_falls_in_the_step_after_its_floor_is_dug_away() {
    for floor in ["#", "◢", "=", "a"] {
        let mut body = player(0.125, 1.0);
        for _ in 0..60 {
            body.step(&drawn(&[floor]), 1.0 / 60.0, &PLAIN).unwrap();
        }
        let rested = body;
        body.step(&empty(), 1.0 / 60.0, &PLAIN).unwrap();
        assert!(rested.on_floor() && !body.on_floor());
        assert_eq!((body.position() - rested.position()).to_units(), [0, -51]);
    }
}
