use tilewire::ClientEvent;

use crate::game::{Action, CRATE, GROUND, Scene, Thing, View, edit, ms, online};

#[test]
fn a_refused_action_leaves_the_world_as_if_it_had_not_been_tried() {
    let outcome = |action: Option<Action>| {
        let mut scene = Scene::<false>::new();
        let [player, _] = [50.0, 48.0].map(|x| scene.player([x, GROUND]));
        scene.thing([51.0, GROUND], CRATE);
        scene.thing([51.0, GROUND + 1.0], CRATE);
        scene.thing([47.0, GROUND], Thing::Coin);
        scene.run(3);
        let player = scene.player_of(player);
        action.into_iter().for_each(|it| scene.0.act(player, it));
        scene.run(3);
        let (events, world) = (scene.0.take_events().len(), scene.0.world());
        (world.state_hash().unwrap(), events, world.global.score)
    };
    let [refused, meant] =
        [false, true].map(|is_meant| outcome(Some(Action::Rampage { is_meant })));
    assert_eq!(refused, outcome(None));
    assert_eq!((meant.1, meant.2), (1, 1));
}

#[test]
fn a_client_shows_nothing_of_what_it_refuses_itself() {
    let things = [([51.0, GROUND], CRATE), ([47.0, GROUND], Thing::Coin)];
    let (mut harness, [ann], _) = online(0.0, [[50.0, GROUND]], things);
    let scene = |harness: &tilewire::testing::Harness<_>| -> Vec<(_, View)> {
        let entities = harness.client(ann).entities();
        entities.map(|it| (it.position, *it.view)).collect()
    };
    let (before, is_meant) = (scene(&harness), false);
    (harness.client_mut(ann).act(Action::Rampage { is_meant })).unwrap();
    for _ in 0..72 {
        harness.frame();
        assert_eq!(scene(&harness), before);
    }
}

#[test]
fn a_spawn_that_the_server_refuses_is_taken_back() {
    let (mut harness, [ann], []) = online(0.05, [[50.0, GROUND]], []);
    edit(&mut harness, |world| world.global.score = -1);
    harness.client_mut(ann).act(Action::Fire).unwrap();
    harness.run(ms(30));
    assert_eq!(harness.client(ann).entities().count(), 2);
    harness.run_until(ms(500), |harness| {
        (harness.take_events(ann).iter()).any(|it| matches!(it, ClientEvent::Denied(_)))
    });
    assert_eq!(harness.client(ann).entities().count(), 1);
}
