//! Lifts and pushers.

use tilewire_collide::{Aabb, Moved, MovingSolid, Offset, Tiles, move_box_among};

use crate::random::for_seeds;
use crate::scenes::*;

fn among(tiles: &impl Tiles, solids: &[MovingSolid], start: Aabb, dx: f64, dy: f64) -> Moved {
    move_box_among(tiles, solids, start, offset(dx, dy), &PLAIN).unwrap()
}

#[test]
fn a_rider_stays_on_a_lift_whichever_way_it_goes() {
    for [dx, dy] in [
        [0.3, 0.0],
        [0.0, 0.7],
        [0.0, -3.0],
        [-0.2, -0.4],
        [5.0, 5.0],
    ] {
        for one_way in [false, true] {
            let (mut deck, mut body) = (aabb(0.0, 0.0, 2.0, 0.5), player(0.5, 0.5));
            for _ in 0..20 {
                let lift = solid(deck, dx, dy).with_one_way(one_way);
                let moved = body
                    .step_among(&empty(), &[lift], 1.0 / 60.0, &PLAIN)
                    .unwrap();
                deck = lift.end();
                assert_eq!(body.position() - deck.position(), offset(0.5, 0.5));
                assert!(body.on_floor() && !moved.crushed());
            }
        }
    }
}

#[test]
fn a_body_pushed_sideways_in_mid_air_keeps_falling() {
    let (mut wall, [mut pushed, mut free]) = (aabb(-1.0, -50.0, 1.0, 100.0), [player(0.0, 0.0); 2]);
    for _ in 0..30 {
        let pusher = solid(wall, 0.125, 0.0);
        pushed
            .step_among(&empty(), &[pusher], 1.0 / 60.0, &PLAIN)
            .unwrap();
        free.step(&empty(), 1.0 / 60.0, &PLAIN).unwrap();
        wall = pusher.end();
    }
    assert_eq!(pushed.position() - free.position(), offset(3.75, 0.0));
    assert_eq!(pushed.velocity(), free.velocity());
}

#[test]
fn a_box_ahead_of_a_pusher_goes_as_far_as_the_faster_of_them() {
    let pusher = [solid(square(0.0, 0.0), 0.5, 0.0)];
    for (own, x) in [(-1.0, 1.5), (0.25, 1.5), (0.75, 1.75)] {
        assert_eq!(
            end(among(&empty(), &pusher, square(1.0, 0.0), own, 0.0)),
            [x, 0.0]
        );
    }
}

#[test]
fn a_fast_thin_pusher_does_not_pass_through() {
    let blade = [solid(aabb(-5.0, 0.0, 0.125, 1.0), 20.0, 0.0)];
    assert_eq!(
        end(among(&empty(), &blade, square(0.0, 0.0), 0.0, 0.0)),
        [15.125, 0.0]
    );
}

#[test]
fn a_wall_wipes_a_rider_off_and_does_not_crush_it() {
    let lift = [solid(aabb(0.0, 0.0, 3.0, 1.0), 0.5, 0.0)];
    let moved = among(
        &solid_where(|x, y| (x, y) == (2, 1)),
        &lift,
        square(0.75, 1.0),
        0.0,
        0.0,
    );
    assert_eq!((end(moved), moved.crushed()), ([1.0, 1.0], false));
}

#[test]
fn a_solid_lift_crushes_against_a_ceiling_and_a_one_way_lift_does_not() {
    let (ceiling, lift) = (
        solid_where(|_, y| y == 2),
        solid(square(0.0, 0.0), 0.0, 0.25),
    );
    assert!(among(&ceiling, &[lift], square(0.0, 1.0), 0.0, 0.0).crushed());
    assert!(
        !among(
            &ceiling,
            &[lift.with_one_way(true)],
            square(0.0, 1.0),
            0.0,
            0.0
        )
        .crushed()
    );
}

#[test]
fn two_solids_crush_between_them() {
    let jaws = [
        solid(square(0.0, 0.0), 0.5, 0.0),
        solid(square(2.25, 0.0), 0.0, 0.0),
    ];
    let moved = among(&empty(), &jaws, square(1.0, 0.0), 0.0, 0.0);
    assert_eq!((end(moved), moved.crushed()), ([1.25, 0.0], true));
}

#[test]
fn a_one_way_solid_pushes_nothing_from_the_side_or_from_above() {
    let solids = [
        solid(square(-1.0, 0.0), 0.5, 0.0).with_one_way(true),
        solid(square(0.0, 1.0), 0.0, -0.5).with_one_way(true),
    ];
    let moved = move_box_among(&empty(), &solids, square(0.0, 0.0), Offset::ZERO, &PLAIN).unwrap();
    assert_eq!(end(moved), [0.0, 0.0]);
}

#[test]
fn order_does_not_matter_and_only_a_crushed_box_ends_in_a_solid() {
    for_seeds(3_000, |random| {
        let (scene, options, offset) = (random.scene(), random.options(), random.offset());
        let mut solids = random.solids(scene.start);
        let moved = move_box_among(&scene, &solids, scene.start, offset, &options).unwrap();
        random.shuffle(&mut solids);
        assert_eq!(
            Ok(moved),
            move_box_among(&scene, &solids, scene.start, offset, &options)
        );

        assert!(scene.reference().is_free(moved.aabb()));
        let inside =
            |solid: &MovingSolid| !solid.is_one_way() && solid.end().overlaps(moved.aabb());
        assert!(moved.crushed() || !solids.iter().any(inside));
    });
}
