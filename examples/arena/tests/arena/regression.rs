//! The same scripts, with fixed tick stamps and a fixed rewind, at each of three sets of rates.

use std::time::Duration;

use tilewire::collide::overlap;
use tilewire::{Rates, StateHash};
use tilewire_arena::{Input, Layout, Thing};

use crate::scene::{Scene, aiming, with, world};

const REWIND: Duration = Duration::from_millis(100);

/// A pile of crates that a jump clears by 0.07 tiles, a shaft that is a quarter of a tile wider
/// than a player, and a corridor off it that is a quarter higher.
const COURSE: &str = "
.............#......
.............#......
.............#......
....##.......#......
....##.......#......
....##.......#......
##########.#########
##########.#########
##########.....#####
##########.....#####
##########.#########
##########.#########";

/// A wall that is thinner than a bullet's step.
const RANGE: &str = "
............#......
............#......
............#......
............#......
............#......
............#......
###################";

/// Plays a script at all three rates. Only the update rate differs between the first two.
fn at_each_rate(play: impl Fn(Rates) -> Scene) {
    let hashes: [StateHash; 3] = [(60, 60, 60), (60, 60, 20), (20, 60, 20)].map(|(a, b, c)| {
        println!("at {a}/{b}/{c}");
        let scene = play(Rates::new(a, b, c).unwrap());
        scene.script.world().state_hash().unwrap()
    });
    assert_eq!(hashes[0].differences(&hashes[1]), []);
}

#[test]
fn the_crate_is_climbed_and_the_gap_is_entered() {
    at_each_rate(|rates| {
        let (mut scene, [runner]) = Scene::new(world(COURSE, Layout::default()), rates, [[0, 5]]);
        scene.rewind = REWIND;
        let right = with(Input::default(), |input| input.right = true);
        scene.hold(runner, right);
        scene.run(600);
        assert_eq!(scene.feet(runner), [4.0, 6.0], "against the crates");

        scene.hold(runner, with(right, |input| input.jump = true));
        scene.run(450);
        assert_eq!(scene.feet(runner)[1], 3.0, "on the crates");

        scene.hold(runner, Input::default());
        scene.run(300);
        scene.hold(runner, right);
        scene.run(2000);
        assert_eq!(scene.feet(runner), [15.0, 10.0], "at the corridor's end");
        scene
    });
}

#[test]
fn no_bullet_passes_a_wall() {
    at_each_rate(|rates| {
        let tiles = [[0, 5], [13, 5]];
        let (mut scene, [shooter, hidden]) =
            Scene::new(world(RANGE, Layout::default()), rates, tiles);
        scene.rewind = REWIND;
        scene.hold(hidden, with(Input::default(), |input| input.left = true));
        let mut sparks = std::collections::BTreeSet::new();
        // Walking up to the wall, it fires from every part of a step away, and at last point-blank.
        for shot in 0..40_i16 {
            let fire = with(aiming(20.0, f32::from(1 - shot % 8)), |i| i.blaster = true);
            scene.tap(shooter, with(fire, |input| input.right = true));
            scene.watch(150, |world| {
                for shot in world.entities.iter().filter(|e| e.player().is_none()) {
                    assert!(shot.body.aabb().max().to_tiles()[0] <= 12.0);
                    assert_eq!(overlap(&world.terrain, shot.body.aabb()), Ok(None));
                    sparks.extend(matches!(shot.state, Thing::Spark { .. }).then(|| shot.id()));
                }
            });
            scene.tap(shooter, with(Input::default(), |i| i.right = shot > 30));
        }
        assert_eq!(scene.feet(shooter)[0], 12.0);
        assert_eq!((sparks.len(), scene.health(hidden)), (40, 100));
        scene
    });
}

#[test]
fn no_bullet_passes_a_player() {
    for distance in 1..=10 {
        at_each_rate(|rates| {
            let tiles = [[10 - distance, 5], [10, 5], [11, 5]];
            let (mut scene, [shooter, front, behind]) =
                Scene::new(world(RANGE, Layout::default()), rates, tiles);
            scene.rewind = REWIND;
            scene.hold(
                shooter,
                with(aiming(1.0, 0.0), |input| input.blaster = true),
            );
            scene.run(900);
            scene.hold(shooter, Input::default());
            scene.run(300);
            assert_eq!(
                [front, behind].map(|p| scene.health(p)),
                [100 - 5 * 12, 100]
            );
            scene
        });
    }
}

#[test]
fn a_player_who_runs_at_a_bullet_is_hit() {
    for head_start in 0..10 {
        at_each_rate(|rates| {
            let tiles = [[0, 5], [11, 5]];
            let (mut scene, [shooter, runner]) =
                Scene::new(world(RANGE, Layout::default()), rates, tiles);
            scene.rewind = REWIND;
            scene.hold(runner, with(Input::default(), |input| input.left = true));
            scene.run(50 * head_start);
            scene.tap(
                shooter,
                with(aiming(1.0, 0.0), |input| input.blaster = true),
            );
            scene.run(300);
            assert_eq!(scene.health(runner), 88);
            scene
        });
    }
}

#[test]
fn the_railgun_hits_where_the_shooter_saw_its_target() {
    for (rewind, health) in [(REWIND, 40), (Duration::ZERO, 100)] {
        at_each_rate(|rates| {
            let tiles = [[0, 5], [9, 5]];
            let (mut scene, [shooter, jumper]) =
                Scene::new(world(RANGE, Layout::default()), rates, tiles);
            scene.rewind = rewind;
            scene.hold(jumper, with(Input::default(), |input| input.jump = true));
            scene.run(100);
            assert!(scene.feet(jumper)[1] < 5.0, "it has left the line of fire");
            scene.tap(
                shooter,
                with(aiming(1.0, 0.0), |input| input.railgun = true),
            );
            assert_eq!(scene.health(jumper), health);
            scene
        });
    }
}
