//! Three failures of real games, on a bare body, at every rate and from many starting places.

use tilewire_collide::{Body, Tiles};

use crate::scenes::*;

/// Calls `check` with each rate, and each of 40 shares from 0 to 1.
fn at_every_rate(check: impl Fn(u32, f64)) {
    for rate in [20, 30, 40, 60, 120, 240] {
        for start in 0..40 {
            check(rate, f64::from(start) / 39.0);
        }
    }
}

/// Steps for half a second, with `push` applied before each step. Gives the greatest height.
fn run(body: &mut Body, tiles: &impl Tiles, rate: u32, push: impl Fn(&mut Body)) -> f64 {
    let peaks = (0..rate / 2).map(|_| {
        push(body);
        body.step(tiles, 1.0 / f64::from(rate), &PLAIN)
            .unwrap()
            .peak()
            .to_tiles()[1]
    });
    peaks.max_by(f64::total_cmp).unwrap()
}

#[test]
fn a_jump_peaks_at_the_same_height_and_gets_onto_a_box_two_tiles_high() {
    let tiles = solid_where(|x, y| y < 0 || x >= 0 && y < 2);
    at_every_rate(|rate, share| {
        let mut body = player(-0.75 - 1.5 * share, 0.0).with_velocity([0.0, 19.0]);
        let peak = run(&mut body, &tiles, rate, |body| body.set_velocity_x(8.0));
        assert!((peak - 2.0056).abs() <= 0.002, "{peak} at {rate} Hz");
        assert_eq!(body.position().to_tiles()[1], 2.0, "{rate} Hz, {share}");
        assert!(body.on_floor());
    });
}

#[test]
fn a_runner_falls_into_a_gap_one_tile_wide() {
    let tiles = solid_where(|x, y| y < 0 && x != 0);
    at_every_rate(|rate, share| {
        let mut body = player(-1.0 - share, 0.0);
        run(&mut body, &tiles, rate, |body| body.set_velocity_x(8.0));
        let [x, y] = body.position().to_tiles();
        assert!(x == 0.25 && y < -1.0, "({x}, {y}) at {rate} Hz");
    });
}

/// `push` drives the body against `tiles`, and along them on `axis`.
fn assert_no_drag(tiles: &impl Tiles, axis: usize, push: impl Fn(&mut Body)) {
    at_every_rate(|rate, share| {
        let mut start = [0.0; 2];
        start[axis] = share;
        let [mut touching, mut free] = [player(start[0], start[1]); 2];
        run(&mut touching, tiles, rate, &push);
        run(&mut free, &empty(), rate, &push);
        assert!(!touching.contacts().is_empty());
        assert_ne!(free.position().to_tiles()[axis], share);
        assert_eq!(
            touching.position().to_units()[axis],
            free.position().to_units()[axis]
        );
        assert_eq!(touching.velocity()[axis], free.velocity()[axis]);
    });
}

#[test]
fn a_floor_does_not_slow_a_body() {
    assert_no_drag(&solid_where(|_, y| y < 0), 0, |body| {
        body.set_velocity_x(7.3)
    });
}

#[test]
fn a_ceiling_does_not_slow_a_body() {
    assert_no_drag(&solid_where(|_, y| y >= 2), 0, |body| {
        body.set_velocity([-7.3, 9.0])
    });
}

#[test]
fn a_wall_does_not_slow_a_body() {
    assert_no_drag(&solid_where(|x, _| x < 0), 1, |body| {
        body.set_velocity_x(-8.0)
    });
}

#[test]
fn a_fall_through_terminal_speed_ends_in_the_same_place() {
    at_every_rate(|rate, share| {
        let mut body = player(0.0, share)
            .with_velocity([3.0, 7.0])
            .with_terminal_speed(20.0);
        run(&mut body, &empty(), rate, |_| ());
        // 0.3 s of acceleration falls 1.95 tiles, and 0.2 s at 20 tiles/s falls 4.
        let [x, y] = body.position().to_tiles();
        assert!(
            x == 1.5 && (y - (share - 5.95)).abs() <= 1.0 / 4096.0,
            "({x}, {y})"
        );
        assert_eq!(body.velocity(), [3.0, -20.0]);
    });
}
