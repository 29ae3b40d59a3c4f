//! Slopes, half tiles and platforms.

use tilewire_collide::{Offset, TilePos, move_and_slide, move_box};

use crate::scenes::*;

#[test]
fn a_body_crosses_a_hill_with_no_stall_and_no_hop_at_every_rate() {
    let hills = drawn(&[
        "....◢◣.......abdc....",
        "...◢##◣....ab####dc..",
        "#####################",
    ]);
    for rate in [20.0, 60.0, 240.0] {
        for (start, speed) in [(0.0, 8.0), (20.0, -8.0)] {
            let [mut body, mut level] = [player(start, 1.0); 2];
            for _ in 0..(2.5 * rate) as u32 {
                body.set_velocity_x(speed);
                level.set_velocity_x(speed);
                body.step(&hills, 1.0 / rate, &PLAIN.ground_snap(0.5))
                    .unwrap();
                level
                    .step(&solid_where(|_, y| y == 0), 1.0 / rate, &PLAIN)
                    .unwrap();
                assert!(body.on_floor());
                assert_eq!(
                    body.position().to_units()[0],
                    level.position().to_units()[0]
                );
            }
            assert_eq!(body.position(), level.position());
        }
    }
}

#[test]
fn falling_alone_does_not_slide_down_a_slope() {
    assert_eq!(
        end(slide(&drawn(&["◢"]), square(-0.5, 3.0), 0.0, -5.0)),
        [-0.5, 0.5]
    );
}

#[test]
fn the_height_on_a_gentle_slope_is_rounded_up() {
    let moved = move_and_slide(
        &drawn(&[".a"]),
        square(0.0, 0.0),
        Offset::from_units([101, -7]),
    )
    .unwrap();
    assert_eq!(moved.position().to_units(), [101, 51]);
    assert!(moved.contacts().floor().unwrap().is_slope());
}

#[test]
fn a_ramp_has_its_normal_at_a_seam_too() {
    for (ramp, on_seam) in [
        (drawn(&["ab"]), square(0.0, 0.5)),
        (drawn(&[".◢", "◢#"]), square(0.0, 1.0)),
    ] {
        let moved = slide(&ramp, on_seam, 0.0, -0.25);
        assert!(moved.contacts().floor().unwrap().is_slope());
    }
}

#[test]
fn a_ceiling_slope_keeps_x_and_pushes_down() {
    assert_eq!(
        end(slide(&drawn(&[".◥"]), square(0.0, 0.0), 0.5, 0.25)),
        [0.5, -0.5]
    );
}

#[test]
fn half_tiles_block_at_their_middle() {
    let small = |x, y| aabb(x, y, 0.25, 0.25);
    assert_eq!(
        end(slide(&drawn(&["▄"]), small(0.0, 2.0), 0.0, -3.0)),
        [0.0, 0.5]
    );
    assert_eq!(
        end(slide(&drawn(&["▀"]), small(0.0, -2.0), 0.0, 3.0)),
        [0.0, 0.25]
    );
    assert_eq!(
        end(slide(&drawn(&["▌"]), small(2.0, 0.0), -3.0, 0.0)),
        [0.5, 0.0]
    );
    assert_eq!(
        end(slide(&drawn(&["▐"]), small(-2.0, 0.0), 3.0, 0.0)),
        [0.25, 0.0]
    );
}

#[test]
fn a_platform_holds_until_the_box_drops_through() {
    let tiles = drawn(&["=", ".", "#"]);
    assert_eq!(end(slide(&tiles, square(0.0, 1.0), 0.0, 2.5)), [0.0, 3.5]);
    assert_eq!(end(slide(&tiles, square(0.0, 3.5), 0.0, -5.0)), [0.0, 3.0]);
    for (fall, height) in [(-0.25, 2.75), (-5.0, 1.0)] {
        let dropped = move_box(
            &tiles,
            square(0.0, 3.0),
            offset(0.0, fall),
            &PLAIN.drop_through(true),
        );
        assert_eq!(end(dropped.unwrap()), [0.0, height]);
    }
}

#[test]
fn the_tile_reported_is_the_one_most_under_the_box() {
    for (x, column) in [(0.25, 0), (0.75, 1)] {
        let moved = slide(&drawn(&["##"]), square(x, 1.0), 0.0, 0.0);
        assert_eq!(
            moved.contacts().floor().unwrap().tile(),
            Some(TilePos::new(column, 0))
        );
    }
}

#[test]
fn a_box_inside_a_floor_can_leave_it_and_move_along_it() {
    let tiles = drawn(&["##"]);
    assert_eq!(end(slide(&tiles, square(0.5, 0.75), 0.0, 0.5)), [0.5, 1.25]);
    assert_eq!(
        end(slide(&tiles, square(0.5, 0.75), 0.125, -0.5)),
        [0.625, 0.75]
    );
}

#[test]
fn stairs_hold_from_above_and_let_a_box_through_from_below_and_behind() {
    let stairs = drawn(&["...╱", "..╱.", ".╱..", "####"]);
    assert_eq!(
        end(slide(&stairs, square(0.0, 1.0), 2.5, -0.125)),
        [2.5, 3.5]
    );
    assert_eq!(
        end(slide(&stairs, square(3.0, 1.0), -3.0, -0.125)),
        [0.0, 1.0]
    );
    assert_eq!(end(slide(&stairs, square(2.5, 1.0), 0.0, 4.0)), [2.5, 5.0]);
    assert_eq!(end(slide(&stairs, square(2.5, 5.0), 0.0, -9.0)), [2.5, 3.5]);
    // The top of the flight holds a box that overhangs it.
    assert_eq!(end(slide(&stairs, square(3.5, 5.0), 0.0, -9.0)), [3.5, 4.0]);
    let past = move_box(
        &stairs,
        square(0.0, 1.0),
        offset(2.5, -0.125),
        &PLAIN.drop_through(true),
    );
    assert_eq!(end(past.unwrap()), [2.5, 1.0]);
}

#[test]
fn a_jump_that_does_not_clear_the_stairs_falls_back_to_the_ground() {
    for stairs in [["..╱", ".╱.", "╱..", "###"], ["╲..", ".╲.", "..╲", "###"]] {
        for x in [0.75, 1.25] {
            assert_eq!(
                end(slide(&drawn(&stairs), square(x, 2.5), 0.0, -9.0)),
                [x, 1.0]
            );
        }
    }
}
