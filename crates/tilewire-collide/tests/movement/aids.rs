//! Step-up, ground snap and corner correction.

use tilewire_collide::{Aabb, MoveOptions, Tiles, move_box};

use crate::scenes::*;

fn go(tiles: &impl Tiles, start: Aabb, [dx, dy]: [f64; 2], options: MoveOptions) -> [f64; 2] {
    end(move_box(tiles, start, offset(dx, dy), &options).unwrap())
}

#[test]
fn step_up_climbs_stairs_at_full_speed() {
    let stairs = drawn(&["...▄#", ".▄###", "#####"]);
    let (start, walk) = (square(0.0, 1.0), [3.5, -0.125]);
    assert_eq!(go(&stairs, start, walk, PLAIN.step_up(0.5)), [3.5, 3.0]);
    assert_eq!(go(&stairs, start, walk, PLAIN.step_up(0.49)), [0.0, 1.0]);
    assert_eq!(go(&stairs, start, walk, PLAIN), [0.0, 1.0]);
}

#[test]
fn step_up_needs_a_floor_and_headroom() {
    let (options, start) = (PLAIN.step_up(1.0), square(0.0, 1.0));
    assert_eq!(
        go(&drawn(&[".#", "##"]), start, [0.5, 0.0], options),
        [0.5, 2.0]
    );
    for blocked in [[".#", ".#", "##"], ["▀.", ".#", "##"], ["..", ".#", ".#"]] {
        assert_eq!(go(&drawn(&blocked), start, [0.5, 0.0], options), [0.0, 1.0]);
    }
}

#[test]
fn ground_snap_reaches_only_so_far_and_only_from_a_floor() {
    let (tiles, snap) = (drawn(&["#▄▄"]), PLAIN.ground_snap(0.5));
    let start = square(0.5, 1.0);
    assert_eq!(go(&tiles, start, [0.75, 0.0], snap), [1.25, 0.5]);
    assert_eq!(
        go(&tiles, start, [0.75, 0.0], PLAIN.ground_snap(0.49)),
        [1.25, 1.0]
    );
    assert_eq!(go(&tiles, start, [0.0, 0.125], snap), [0.5, 1.125]);
    assert_eq!(
        go(&tiles, square(0.5, 1.25), [0.0, -0.125], snap),
        [0.5, 1.125]
    );
}

#[test]
fn corner_correction_slips_past_a_near_corner() {
    let (tiles, options) = (drawn(&["#", ".", "."]), PLAIN.corner_correction(0.25));
    assert_eq!(
        go(&tiles, square(0.75, 0.75), [0.0, 0.5], options),
        [1.0, 1.25]
    );
    assert_eq!(
        go(&tiles, square(-0.875, 0.75), [0.0, 0.5], options),
        [-1.0, 1.25]
    );
    assert_eq!(
        go(&tiles, square(0.75, 0.75), [0.125, 0.5], options),
        [1.0625, 1.25]
    );
    assert_eq!(
        go(&tiles, square(0.75, 0.75), [0.0, 0.5], PLAIN),
        [0.75, 1.0]
    );
}

#[test]
fn corner_correction_does_not_go_too_far_backwards_or_into_a_wall() {
    let (tiles, options) = (drawn(&["#", ".", "."]), PLAIN.corner_correction(0.25));
    assert_eq!(
        go(&tiles, square(0.625, 0.75), [0.0, 0.5], options),
        [0.625, 1.0]
    );
    assert_eq!(
        go(&tiles, square(0.875, 0.75), [-0.125, 0.5], options),
        [0.75, 1.0]
    );
    let walled = drawn(&["#.", "..", ".▐"]);
    assert_eq!(
        go(&walled, aabb(0.875, 0.75, 0.625, 1.0), [0.0, 0.5], options),
        [0.875, 1.0]
    );
}

#[test]
fn a_bad_option_is_named() {
    for (options, name) in [
        (PLAIN.step_up(f64::NAN), "step_up"),
        (PLAIN.ground_snap(-1.0), "ground_snap"),
        (PLAIN.corner_correction(1e30), "corner_correction"),
    ] {
        let error = move_box(&empty(), square(0.0, 0.0), offset(0.0, 0.0), &options).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("{name} must be from 0 to 16 tiles")
        );
    }
}
