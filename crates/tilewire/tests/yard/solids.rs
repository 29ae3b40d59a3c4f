//! What solid entities do to each other, with no network.

use tilewire::collide::overlap;

use crate::game::{CRATE, GROUND, Input, PLAYER, Scene, Thing, WALL, run};

const HEAD: f64 = GROUND + PLAYER[1];
const JUMP: Input = Input {
    run: 0,
    climb: 0,
    jump: true,
    fire: false,
    aim: 0,
};
const ORDERS: [[usize; 3]; 6] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

fn stack_holds<const DOWN: bool>() {
    for order in ORDERS {
        let mut scene = Scene::<DOWN>::new();
        let mut stack =
            order.map(|level| (level, scene.player([190.0, GROUND + 2.0 * level as f64])));
        stack.sort();
        let stack = stack.map(|(_, id)| id);
        scene.run(30);
        // Over the flat, up the hill, a jump, and down again.
        for (input, ticks) in [(run(1), 150), (JUMP, 5), (run(0), 40), (run(-1), 150)] {
            scene.hold(stack[0], input);
            for _ in 0..ticks {
                scene.run(1);
                let [x, y] = scene.at(stack[0]);
                let above = [stack[1], stack[2]].map(|id| scene.at(id));
                assert_eq!(above, [[x, y + PLAYER[1]], [x, y + 2.0 * PLAYER[1]]]);
            }
            assert_eq!(scene.at(stack[0])[1] > 10.0, input.jump);
        }
        assert_eq!(scene.at(stack[0]), [190.0, GROUND]);
    }
}

#[test]
fn a_stack_of_three_runs_climbs_and_jumps_as_one() {
    stack_holds::<false>();
    stack_holds::<true>();
}

#[test]
fn a_ceiling_stops_a_whole_stack() {
    let mut scene = Scene::<false>::new();
    let [carrier, rider] = [GROUND, HEAD].map(|y| scene.player([15.0, y]));
    scene.hold(carrier, JUMP);
    let mut highest = 0.0_f64;
    for _ in 0..40 {
        scene.run(1);
        highest = std::cmp::max_by(highest, scene.at(rider)[1], f64::total_cmp);
    }
    // It has begun to fall by the end of the step that reaches the ceiling.
    assert!(
        (0.0..0.02).contains(&(8.0 - PLAYER[1] - highest)),
        "{highest}"
    );
}

#[test]
fn a_wall_scrapes_a_rider_off_and_does_not_hold_the_carrier() {
    let mut scene = Scene::<false>::new();
    let [carrier, rider] = [GROUND, HEAD].map(|y| scene.player([50.0, y]));
    let beam = scene.thing([52.0, HEAD + 0.5], Thing::Cart);
    scene.body(beam).set_acceleration([0.0; 2]);
    scene.hold(carrier, run(1));
    scene.run(60);
    assert_eq!(scene.at(carrier), [58.0, GROUND]);
    assert_eq!(scene.at(rider), [52.0 - PLAYER[0], GROUND]);
}

#[test]
fn two_who_walk_into_each_other_stand_still() {
    let mut scene = Scene::<false>::new();
    let pair = [50.0, 53.1].map(|x| scene.player([x, GROUND]));
    scene.hold(pair[0], run(1));
    scene.hold(pair[1], run(-1));
    scene.run(12);
    let met = pair.map(|id| scene.at(id));
    assert_eq!(met[0][0] + PLAYER[0], met[1][0]);
    for _ in 0..60 {
        scene.run(1);
        assert_eq!(pair.map(|id| scene.at(id)), met);
    }
}

#[test]
fn a_follower_is_not_held_up() {
    for way in [-1, 1] {
        let mut scene = Scene::<false>::new();
        let pair = [50.0, 50.75].map(|x| scene.player([x, GROUND]));
        pair.iter().for_each(|&id| scene.hold(id, run(way)));
        scene.run(2);
        let before = pair.map(|id| scene.at(id)[0]);
        scene.run(60);
        assert_eq!(
            pair.map(|id| scene.at(id)[0]),
            before.map(|x| x + 8.0 * f64::from(way))
        );
    }
}

#[test]
fn two_who_start_in_one_place_walk_apart() {
    let mut scene = Scene::<false>::new();
    let pair = [(); 2].map(|()| scene.player([50.0, GROUND]));
    scene.hold(pair[0], run(1));
    (0..60).for_each(|_| drop(scene.0.tick()));
    assert_eq!(
        pair.map(|id| scene.at(id)),
        [[58.0, GROUND], [50.0, GROUND]]
    );
}

#[test]
fn the_order_of_joining_changes_nothing_and_nothing_ever_overlaps() {
    for seed in 0..6 {
        let outcome = |order: [usize; 3]| {
            let (mut scene, mut rng) = (Scene::<false>::new(), fastrand::Rng::with_seed(seed));
            // Under the ceiling, or at the foot of the hill.
            let left = [8.0, 194.0][seed as usize % 2];
            let crates = [[1.0, 0.0], [1.2, 1.0], [3.5, 0.0]]
                .map(|[x, y]| scene.thing([left + x, GROUND + y], CRATE));
            let mut players = order.map(|at| (at, scene.player([left + 2.5 * at as f64, GROUND])));
            players.sort();
            let mut path = Vec::new();
            for _ in 0..80 {
                for (_, id) in players {
                    let inwards = (left + 3.0 - scene.at(id)[0]).signum() as i8;
                    let (run, jump) = (rng.i8(-1..=1), rng.u8(..3) == 0);
                    let run = if rng.bool() { run } else { inwards };
                    scene.hold(id, Input { run, jump, ..JUMP });
                }
                scene.run(8);
                let world = scene.0.world();
                for entity in world.entities.iter() {
                    assert_eq!(overlap(&world.terrain, entity.body.aabb()), Ok(None));
                }
                path.push((
                    players.map(|(_, id)| scene.at(id)),
                    crates.map(|id| scene.at(id)),
                ));
            }
            path
        };
        assert_eq!(outcome(ORDERS[0]), outcome(ORDERS[1 + seed as usize % 5]));
    }
}

#[test]
fn a_row_of_crates_is_pushed_with_its_load_up_to_a_wall() {
    let mut scene = Scene::<false>::new();
    let floor = GROUND + 5.0;
    let player = scene.player([WALL - 10.0, floor]);
    let crates = [[-8.0, 0.0], [-8.0, 1.0], [-6.0, 0.0], [-8.0, 2.0]]
        .map(|[x, y]| scene.thing([WALL + x, floor + y], CRATE));
    scene.hold(player, run(1));
    scene.run(30);
    assert_eq!(scene.at(player), [WALL - 6.0, floor]);
    scene.run(60);
    let ends = [[-2.0, 0.0], [-2.0, 1.0], [-1.0, 0.0], [-2.0, 2.0]];
    assert_eq!(
        crates.map(|id| scene.at(id)),
        ends.map(|[x, y]| [WALL + x, floor + y])
    );
    assert_eq!(scene.at(player), [WALL - 2.0 - PLAYER[0], floor]);
}

#[test]
fn a_crate_goes_up_a_slope_and_stays_between_two_who_push() {
    let mut scene = Scene::<false>::new();
    let [left, right] = [[196.0, GROUND], [212.0, 9.0]].map(|at| scene.player(at));
    let load = scene.thing([198.0, GROUND], CRATE);
    scene.hold(left, run(1));
    scene.hold(right, Input::default());
    scene.run(150);
    scene.hold(right, run(-1));
    for _ in 0..30 {
        scene.run(1);
        assert_eq!(scene.at(load), [211.0, 9.0]);
    }
}

#[test]
fn a_rider_on_two_crates_is_carried_once() {
    let mut scene = Scene::<false>::new();
    let pusher = scene.player([49.25, GROUND]);
    for x in [50.0, 51.0] {
        scene.thing([x, GROUND], CRATE);
    }
    let rider = scene.player([50.5, GROUND + 1.0]);
    scene.hold(pusher, run(1));
    scene.run(60);
    let [x, y] = scene.at(rider);
    assert!((x - 58.5).abs() < 0.15 && y == GROUND + 1.0, "{x}, {y}");
}

#[test]
fn a_one_way_entity_lets_a_jump_through_and_then_lifts() {
    let mut scene = Scene::<false>::new();
    let player = scene.player([50.0, GROUND]);
    let plank = scene.thing([50.0, GROUND + 1.0], Thing::Plank);
    scene.body(plank).set_acceleration([0.0; 2]);
    scene.hold(player, JUMP);
    scene.run(3);
    scene.hold(player, Input::default());
    scene.run(40);
    assert_eq!(scene.at(player), [50.0, GROUND + 2.0]);
    scene.body(plank).set_velocity([1.0, 3.0]);
    scene.run(60);
    assert_eq!(scene.at(player), [51.0, GROUND + 5.0]);
}

#[test]
fn a_lift_takes_a_stack_along_once() {
    let mut scene = Scene::<false>::new();
    scene.0.world_mut().global.has_lift = true;
    let load = scene.thing([61.0, 6.5], CRATE);
    let rider = scene.player([61.0, 7.5]);
    scene.run(120);
    assert_eq!(
        [load, rider].map(|id| scene.at(id)),
        [[63.0, 10.5], [63.0, 11.5]]
    );
}

#[test]
fn with_no_gravity_a_crate_is_pushed_along_y_and_nothing_rides() {
    let mut scene = Scene::<true>::new();
    let player = scene.player([50.0, 10.0]);
    let load = scene.thing([50.0, 12.0], CRATE);
    for id in [player, load] {
        scene.body(id).set_acceleration([0.0; 2]);
    }
    let climb = 1;
    scene.hold(player, Input { climb, ..run(0) });
    scene.run(30);
    scene.hold(player, run(1));
    scene.run(30);
    assert_eq!(
        [player, load].map(|id| scene.at(id)),
        [[54.0, 14.0], [50.0, 15.75]]
    );
}

#[test]
fn a_ball_gives_way_from_whatever_side_it_is_met() {
    for start in (0..40).map(|at| f64::from(at) / 16.0) {
        let mut scene = Scene::<false>::new();
        let player = scene.player([47.0 + start, 10.0]);
        let ball = scene.thing([50.0, 13.0], Thing::Ball);
        for id in [player, ball] {
            scene.body(id).set_acceleration([0.0; 2]);
        }
        scene.hold(player, Input { climb: 1, ..run(1) });
        scene.run(30);
        assert_eq!(scene.at(player), [51.0 + start, 14.0]);
        assert_ne!(scene.at(ball), [50.0, 13.0]);
    }
}
