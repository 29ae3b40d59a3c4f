use tilewire::{PlayerId, Rates};
use tilewire_arena::{Event, FRAGS_TO_WIN, Input, Layout, Lift, Supply};

use crate::scene::{Scene, aiming, standing_in, with, world};

const ROOM: &str = r"
..........#.............
..........#.............
..........#.............
..........#.............
----......#....../#\....
..........#...../###\...
..........#..../#####\..
########################";

fn room<const N: usize>(layout: Layout, tiles: [[i32; 2]; N]) -> (Scene, [PlayerId; N]) {
    Scene::new(world(ROOM, layout), Rates::new(60, 60, 20).unwrap(), tiles)
}

fn railgun(x: f32, y: f32) -> Input {
    with(aiming(x, y), |input| input.railgun = true)
}

fn scores(scene: &Scene) -> Vec<(PlayerId, i16, u16)> {
    let ranking = scene.script.world().global.scoreboard.ranking();
    let line = |s: &tilewire_arena::Score| (s.player, s.frags, s.deaths);
    ranking.iter().map(line).collect()
}

#[test]
fn a_runner_stays_on_the_ground_over_a_hill() {
    let (mut scene, [runner]) = room(Layout::default(), [[12, 6]]);
    scene.hold(runner, with(Input::default(), |input| input.right = true));
    scene.watch(1500, |world| {
        assert!(world.entities.player(runner).unwrap().body.on_floor());
    });
    assert_eq!(scene.feet(runner), [24.0, 7.0]);
}

#[test]
fn the_lift_carries_a_rider_up_and_down_drops_it() {
    let lift = Some(Lift {
        floor: [6, 7],
        rise: 5,
    });
    let (mut scene, [rider]) = room(
        Layout {
            lift,
            ..Layout::default()
        },
        [[7, 6]],
    );
    scene.run(1200);
    assert_eq!(scene.feet(rider)[1], 2.0);
    scene.tap(rider, with(Input::default(), |input| input.down = true));
    scene.run(500);
    assert_eq!(scene.feet(rider)[1], 7.0);
}

#[test]
fn there_is_one_more_jump_in_the_air_and_no_third() {
    let (mut scene, [jumper]) = room(Layout::default(), [[7, 6]]);
    let rises = [(); 3].map(|()| {
        scene.tap(jumper, with(Input::default(), |input| input.jump = true));
        let [_, speed] = scene.entity(jumper).body.velocity();
        scene.run(50);
        speed < -16.0
    });
    assert_eq!(rises, [true, true, false]);
}

#[test]
fn a_beam_pierces_players_but_no_wall_and_needs_a_slug() {
    let (mut scene, [shooter, near, far, hidden]) =
        room(Layout::default(), [[0, 6], [4, 6], [9, 6], [11, 6]]);
    scene.tap(shooter, railgun(1.0, 0.0));
    assert_eq!(
        [shooter, near, far, hidden].map(|p| scene.health(p)),
        [100, 40, 40, 100]
    );

    scene.hold(shooter, railgun(0.0, 1.0));
    scene.run(5000);
    let events = scene.script.take_events();
    let beams = events.iter().filter(|e| matches!(e, Event::Beam { .. }));
    assert_eq!((beams.count(), scene.loadout(shooter).slugs), (2, 0));
}

#[test]
fn shots_pass_one_way_tiles() {
    let (mut scene, [above, below]) = room(Layout::default(), [[1, 3], [1, 6]]);
    scene.tap(above, with(railgun(0.0, 1.0), |input| input.blaster = true));
    assert_eq!(scene.health(below), 100 - 60 - 12);
}

#[test]
fn a_blast_hurts_the_thrower_and_nobody_behind_a_wall() {
    let (mut scene, [thrower, hidden]) = room(Layout::default(), [[9, 6], [11, 6]]);
    for _ in 0..2 {
        scene.tap(
            thrower,
            with(aiming(0.0, 1.0), |input| input.grenade = true),
        );
        scene.run(2500);
    }
    assert_eq!([thrower, hidden].map(|p| scene.health(p)), [0, 100]);
    assert_eq!(scores(&scene), [(hidden, 0, 0), (thrower, -1, 1)]);
}

#[test]
fn the_dead_do_nothing_and_come_back_shielded_far_from_the_others() {
    let (mut scene, [victim, killer]) = room(Layout::default(), [[5, 6], [0, 6]]);
    scene.script.world_mut().server_only.spawns = [[2, 6], [8, 6], [4, 6]].map(standing_in).into();
    scene.hold(killer, railgun(1.0, 0.0));
    scene.run(1100);
    assert_eq!(scores(&scene), [(killer, 1, 0), (victim, 0, 1)]);

    scene.tap(victim, with(railgun(-1.0, 0.0), |input| input.left = true));
    scene.run(2800);
    assert_eq!([victim, killer].map(|p| scene.health(p)), [0, 100]);
    assert_eq!(scene.entity(victim).body.aabb(), standing_in([5, 6]));

    scene.hold(killer, with(aiming(1.0, 0.0), |input| input.blaster = true));
    scene.run(1000);
    assert_eq!(scene.entity(victim).body.aabb(), standing_in([8, 6]));
    assert_eq!(scene.health(victim), 100);
    scene.run(400);
    assert!(scene.health(victim) < 100, "the shield has worn off");
}

#[test]
fn with_no_break_the_scores_start_again_at_the_frag_limit() {
    let (mut scene, [killer, victim]) = room(Layout::default(), [[0, 6], [5, 6]]);
    scene.script.world_mut().global.round.break_time = 0;
    scene.hold(victim, with(Input::default(), |input| input.respawn = true));
    scene.hold(killer, with(aiming(1.0, 0.0), |input| input.blaster = true));
    scene.run(56_000);
    let events = scene.script.take_events();
    let won = events
        .iter()
        .position(|e| *e == Event::Won { winner: killer });
    let kills = events[..won.expect("a winner")]
        .iter()
        .filter(|e| matches!(e, Event::Killed { .. }));
    assert_eq!(kills.count(), FRAGS_TO_WIN as usize);
    assert_eq!(scores(&scene), [(killer, 0, 0), (victim, 0, 0)]);

    scene.script.leave(killer);
    assert_eq!(scores(&scene), [(victim, 0, 0)]);
}

#[test]
fn a_pickup_waits_for_one_who_needs_it_and_restocks() {
    let supplies = [Supply::Health, Supply::Slugs, Supply::Grenades];
    let pickups = supplies.map(|supply| (standing_in([5, 6]), supply)).into();
    let (mut scene, [shooter, camper]) = room(
        Layout {
            pickups,
            ..Layout::default()
        },
        [[0, 6], [5, 6]],
    );
    let stock = |scene: &Scene| {
        let loadout = scene.loadout(camper);
        [scene.health(camper), loadout.slugs, loadout.grenades]
    };
    assert_eq!(stock(&scene), [100, 5, 5]);
    scene.tap(shooter, railgun(1.0, 0.0));
    scene.run(8000);
    assert_eq!(stock(&scene), [90, 5, 5]);
    scene.run(2100);
    assert_eq!(stock(&scene), [100, 6, 6]);
}

#[test]
fn chat_is_made_printable_and_a_long_line_is_refused() {
    let (mut scene, [from]) = room(Layout::default(), [[0, 6]]);
    for line in ["hi\n\x1b[2J", " ", &"x".repeat(201)] {
        scene.script.act(from, line.into());
    }
    assert_eq!(scene.script.tick().len(), 2);
    let text = "hi\u{fffd}\u{fffd}[2J".into();
    assert_eq!(scene.script.take_events(), [Event::Chat { from, text }]);
}
