use tilewire::testing::Script;
use tilewire::{Aabb, Body, Rates};

use crate::game::{AIR, Action, GROUND, Kind, Mine};

#[test]
fn distinct_entities_can_be_changed_together() {
    let mut world = Mine::default().world();
    let body = Body::new(Aabb::from_tiles(0.0, 0.0, 1.0, 1.0).unwrap());
    let [a, b] = [Kind::Ball, Kind::Drop].map(|kind| world.entities.spawn(body, kind).id());
    assert!(world.entities.get_disjoint_mut([a, a]).is_none());
    let [drop, ball] = world.entities.get_disjoint_mut([b, a]).unwrap();
    assert_eq!((drop.state, ball.state), (Kind::Drop, Kind::Ball));
    drop.despawn();
    assert!(world.entities.get_disjoint_mut([a, b]).is_none());
}

#[test]
fn step_entities_visits_all_but_players_and_the_despawned_in_order() {
    let mut script = Script::new(Mine::default().world(), Rates::default());
    script.join("ann");
    let world = script.world_mut();
    // Partly outside the map.
    let mut expected: Vec<_> = (-150..150)
        .map(|x| Body::new(Aabb::from_tiles(x.into(), 0.0, 1.0, 1.0).unwrap()))
        .map(|body| world.entities.spawn(body, Kind::Ball).id())
        .collect();
    let gone = expected.remove(200);
    world.entities.get_mut(gone).unwrap().despawn();
    let mut visited = Vec::new();
    world.step_entities(|_, entity| visited.push(entity.id()));
    assert_eq!(visited, expected);
}

#[test]
fn entities_meet_each_edit_but_not_one_that_was_denied() {
    let mut script = Script::new(Mine::default().world(), Rates::default());
    let player = script.join("ann");
    let body = Body::new(Aabb::from_tiles(50.25, GROUND.into(), 0.5, 0.5).unwrap());
    let body = body.with_acceleration([0.0, -90.0]);
    let drop = script.world_mut().entities.spawn(body, Kind::Drop).id();
    let settle = |script: &mut Script<Mine>| {
        (0..30).for_each(|_| _ = script.tick());
        let body = script.world().entities.get(drop).unwrap().body;
        body.position().tile().y
    };
    assert_eq!(settle(&mut script), GROUND);

    // With nothing in the bag, placing too sets the tile and is then undone.
    for (y, fill) in [
        (GROUND - 1, Action::Place as fn(_) -> _),
        (GROUND - 2, Action::Feint),
    ] {
        script.world_mut().terrain.set_tile([50, y], AIR).unwrap();
        script.act(player, fill([50, y]));
        assert_eq!(script.tick().len(), 1);
        assert_eq!(settle(&mut script), y);
    }
}
