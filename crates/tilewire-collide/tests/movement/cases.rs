//! Situations that have gone wrong for the users of other engines.

use tilewire_collide::{
    Body, Error, Offset, Shape, Surface, TilePos, move_and_slide, move_box_among, overlap,
    push_out, sweep,
};

use crate::scenes::*;

const RAMP: &[&str] = &["..◢#####", "########"];

#[test]
fn floor_seam() {
    let moves = repeat(
        &solid_where(|_, y| y == 0),
        square(0.0, 1.0),
        offset(0.25, -0.125),
        40,
        &PLAIN,
    );
    assert_eq!(end(moves[39]), [10.0, 1.0]);
    for moved in moves {
        assert_eq!((moved.contacts().wall(), moved.hits().wall()), (None, None));
    }
}

#[test]
fn wall_seam() {
    let moved = slide(&solid_where(|x, _| x == 2), square(1.0, 3.0), 0.25, -0.5);
    assert_eq!(end(moved), [1.0, 2.5]);
    assert_eq!(moved.contacts().wall().unwrap().normal(), [-1.0, 0.0]);
    assert_eq!(moved.contacts().floor(), None);
}

#[test]
fn sticking() {
    let moves = repeat(
        &solid_where(|x, _| x == 2),
        square(1.0, 0.0),
        offset(0.5, 0.25),
        100,
        &PLAIN,
    );
    assert_eq!(end(moves[99]), [1.0, 25.0]);
}

#[test]
fn tunnelling() {
    let tiles = solid_where(|x, y| (x, y) == (10, 0));
    let bullet = aabb(0.0, 0.5, 0.125, 0.125);
    let moved = slide(&tiles, bullet, 500.0, 0.0);
    assert_eq!(end(moved), [9.875, 0.5]);
    assert_eq!(moved.hits().wall().unwrap().normal(), [-1.0, 0.0]);

    let hit = sweep(&tiles, bullet, offset(500.0, 0.0)).unwrap().unwrap();
    assert_eq!((hit.time(), hit.aabb()), (9.875 / 500.0, moved.aabb()));
    assert_eq!(hit.contact().normal(), [-1.0, 0.0]);
    assert_eq!(hit.contact().tile(), Some(TilePos::new(10, 0)));
}

#[test]
fn one_bad_speed() {
    for units in 4096..=3 * 4096 {
        let moved = move_and_slide(
            &solid_where(|x, _| x == 2),
            square(0.0, 0.0),
            Offset::from_units([units, 0]),
        );
        assert_eq!(end(moved.unwrap()), [1.0, 0.0], "{units} units");
    }
}

#[test]
fn passing_a_corner() {
    let moved = slide(
        &solid_where(|x, y| (x, y) == (1, 1)),
        square(0.0, 0.0),
        -1.0,
        1.0,
    );
    assert_eq!(end(moved), [-1.0, 1.0]);
    assert!(moved.contacts().is_empty() && moved.hits().is_empty());
}

#[test]
fn corner_head_on() {
    let moved = slide(
        &solid_where(|x, y| (x, y) == (1, 1)),
        square(0.0, 0.0),
        0.5,
        0.5,
    );
    assert_eq!(end(moved), [0.5, 0.0]);
}

#[test]
fn floor_ends_mid_move() {
    let moved = slide(&drawn(&["#"]), square(0.0, 1.0), 2.0, -2.0);
    assert_eq!(end(moved), [2.0, 0.0]);
    assert_eq!(moved.contacts().floor(), None);
    assert_eq!(
        moved.hits().floor().unwrap().tile(),
        Some(TilePos::new(0, 0))
    );
}

#[test]
fn spawned_inside() {
    let (tiles, inside) = (solid_where(|_, y| y == 0), square(0.0, 0.75));
    let moved = slide(&tiles, inside, 0.0, -0.125);
    assert!(moved.started_inside());
    assert_eq!(end(moved), [0.0, 0.75]);
    assert_eq!(overlap(&tiles, inside), Ok(Some(TilePos::new(0, 0))));
    assert_eq!(push_out(&tiles, inside, 1.0), Ok(Some(square(0.0, 1.0))));
}

#[test]
fn exact_fit_shaft() {
    assert_eq!(
        end(slide(&drawn(&["#.#"]), square(1.0, 1.0), 0.0, -2.0)),
        [1.0, -1.0]
    );
}

#[test]
fn exact_gap_crossed() {
    assert_eq!(
        end(slide(&drawn(&["#.#"]), square(0.0, 1.0), 2.0, -2.0)),
        [2.0, 1.0]
    );
}

#[test]
fn exact_side_corridor() {
    let tiles = solid_where(|x, y| x == 1 && y != 2);
    assert_eq!(end(slide(&tiles, square(0.0, 4.0), 1.0, -4.0)), [0.5, 2.0]);
}

#[test]
fn ground_flicker() {
    let tiles = solid_where(|_, y| y == 0);
    let landed = slide(&tiles, square(0.0, 1.5), 0.0, -0.5);
    let rested = slide(&tiles, landed.aabb(), 0.0, 0.0);
    assert!(landed.contacts().floor().is_some() && rested.contacts().floor().is_some());
}

#[test]
fn one_way_from_the_side() {
    assert_eq!(
        end(slide(&drawn(&["..="]), square(0.0, 0.5), 4.0, -0.125)),
        [4.0, 0.375]
    );
}

#[test]
fn one_way_short_jump() {
    let tiles = drawn(&["=", ".", "#"]);
    // 15 tiles/s under gravity 60 rises 1.875 tiles.
    let mut body = Body::new(square(0.0, 1.0))
        .with_acceleration([0.0, -60.0])
        .with_velocity([0.0, 15.0]);
    let peaks = (0..60).map(|_| {
        body.step(&tiles, 1.0 / 60.0, &PLAIN)
            .unwrap()
            .peak()
            .to_units()[1]
    });
    assert_eq!(
        peaks.max().map(|units| f64::from(units) / 4096.0),
        Some(2.875)
    );
    assert_eq!(body.position().to_tiles(), [0.0, 1.0]);
}

#[test]
fn slope_crest() {
    let rightwards = repeat(
        &drawn(RAMP),
        square(0.0, 1.0),
        offset(0.125, -0.0625),
        32,
        &PLAIN,
    );
    let mirrored = drawn(&["#####◣..", "########"]);
    let leftwards = repeat(
        &mirrored,
        square(7.0, 1.0),
        offset(-0.125, -0.0625),
        32,
        &PLAIN,
    );
    for (step, (right, left)) in (1..).zip(rightwards.into_iter().zip(leftwards)) {
        let x = f64::from(step) * 0.125;
        assert_eq!(end(right), [x, x.clamp(1.0, 2.0)]);
        assert_eq!(end(left), [7.0 - x, x.clamp(1.0, 2.0)]);
        assert!(right.contacts().floor().is_some() && left.contacts().floor().is_some());
    }
}

#[test]
fn jump_into_a_slope() {
    let moved = slide(&drawn(RAMP), square(1.0, 1.0), 0.75, 0.25);
    assert_eq!(end(moved), [1.75, 1.75]);
    let diagonal = std::f32::consts::FRAC_1_SQRT_2;
    assert_eq!(
        moved.contacts().floor().unwrap().normal(),
        [-diagonal, diagonal]
    );
    assert_eq!(overlap(&drawn(RAMP), moved.aabb()), Ok(None));
}

#[test]
fn down_a_slope() {
    let moves = repeat(
        &drawn(RAMP),
        square(4.0, 2.0),
        offset(-0.5, 0.0),
        8,
        &PLAIN.ground_snap(0.5),
    );
    assert!(moves.iter().all(|moved| moved.contacts().floor().is_some()));
    assert_eq!(end(moves[7]), [0.0, 1.0]);
}

#[test]
fn rising_one_way_lift() {
    let lift = solid(square(0.0, 0.0), 0.0, 0.5)
        .with_one_way(true)
        .with_id(7);
    let moved = move_box_among(
        &empty(),
        &[lift],
        square(0.0, 1.25),
        offset(0.0, -0.5),
        &PLAIN,
    )
    .unwrap();
    assert_eq!(end(moved), [0.0, 1.5]);
    assert_eq!(
        moved.contacts().floor().unwrap().surface(),
        Surface::MovingSolid(7)
    );
}

#[test]
fn pushed_while_idle() {
    let pusher = [solid(square(0.0, 0.0), 0.5, 0.0)];
    let pushed = move_box_among(&empty(), &pusher, square(1.0, 0.0), Offset::ZERO, &PLAIN).unwrap();
    assert_eq!((end(pushed), pushed.crushed()), ([1.5, 0.0], false));

    let wall = |tile: TilePos| Shape::solid_if(tile.x == 2);
    let crushed = move_box_among(&wall, &pusher, square(1.0, 0.0), Offset::ZERO, &PLAIN).unwrap();
    assert_eq!((end(crushed), crushed.crushed()), ([1.0, 0.0], true));
}

#[test]
fn bad_numbers() {
    for (bad, error) in [
        (f32::NAN, Error::NotFinite),
        (f32::INFINITY, Error::NotFinite),
        (1e30, Error::TooFar),
        (-1e30, Error::TooFar),
    ] {
        assert_eq!(Offset::from_tiles(bad.into(), 0.0), Err(error));
        assert_eq!(Offset::from_tiles(0.0, bad.into()), Err(error));
        let at_rest = Body::new(square(0.0, 0.0));
        for before in [
            at_rest.with_velocity([bad, 0.0]),
            at_rest.with_acceleration([0.0, bad]),
        ] {
            let mut body = before;
            assert_eq!(body.step(&empty(), 1.0 / 60.0, &PLAIN), Err(error));
            // NaN is not equal to itself, but prints the same.
            assert_eq!(format!("{body:?}"), format!("{before:?}"));
        }
    }
}
