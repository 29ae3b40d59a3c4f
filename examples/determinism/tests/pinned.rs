//! The committed replay is worth running elsewhere: it holds here, and it reaches everything.

use tilewire::Shape;
use tilewire_determinism::{Tally, pinned_hash, pinned_replay};

fn tally() -> Tally {
    let replay = pinned_replay().unwrap();
    replay.world_at(replay.ticks().end).unwrap().global
}

#[test]
fn it_gives_the_pinned_hashes() {
    let replay = pinned_replay().unwrap();
    assert!(replay.is_complete());
    assert_eq!(replay.verify().unwrap().to_string(), pinned_hash());
}

#[test]
fn every_shape_of_the_level_is_hit_and_every_slope_on_its_slanted_face() {
    let tally = tally();
    for (index, shape) in Shape::ALL[..tally.shapes.len()].iter().enumerate() {
        let is_slope = format!("{shape:?}").contains("Rising");
        assert!(tally.shapes[index] > 0, "{shape:?} in {tally:?}");
        assert_eq!(tally.slopes[index] > 0, is_slope, "{shape:?} in {tally:?}");
    }
}

#[test]
fn solid_and_one_way_platforms_move_and_are_touched() {
    let (tally, world) = (tally(), pinned_replay().unwrap().world_at(10).unwrap());
    let solids = world.terrain.moving_solids();
    let one_way: Vec<_> = solids.iter().map(|solid| solid.is_one_way()).collect();
    assert_eq!(one_way, [false, true, false]);
    assert!(solids.iter().all(|solid| solid.start() != solid.end()));
    assert!(!tally.platforms.contains(&0), "{tally:?}");
    assert!(tally.crushes > 0, "{tally:?}");
}

#[test]
fn the_broadphase_finds_pairs_and_rays() {
    let tally = tally();
    assert!(tally.collisions > 0 && tally.shots > 0, "{tally:?}");
}
