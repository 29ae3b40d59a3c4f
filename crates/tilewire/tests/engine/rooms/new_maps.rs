//! Every way to give a running world another map.

use tilewire::testing::Harness;
use tilewire::{ClientEvent, Rates, Rooms, Server};

use super::clients::lossy;
use super::tower::{Action, CAVE, Event, MAIN, Tower, Way, count, door, script, server};
use crate::support::{claim, ms};

#[test]
fn clients_and_the_replay_follow_any_hook_that_changes_the_map_in_any_way() {
    let hooks = [Action::Change, Action::ChangeInStep, Action::ChangeInTick];
    for (index, way) in Way::ALL.into_iter().enumerate() {
        for hook in hooks.map(Some).into_iter().chain([None]) {
            println!("{:?}", hook.map_or(Err(way), |hook| Ok(hook(way))));
            let mut game = lossy(index as u64);
            let [ann, bob] = ["ann", "bob"].map(|name| game.join(name));
            game.run(ms(700));
            game.client_mut(bob).act(Action::Count).unwrap();
            game.run(ms(300));
            let before = game.server().world().clock().tick();
            match hook {
                Some(hook) => game.client_mut(ann).act(hook(way)).unwrap(),
                None => drop(
                    game.server_mut()
                        .command(&format!("change {index} 900 100")),
                ),
            }
            game.run(ms(500));
            // Beyond the old map.
            game.client_mut(ann).act(door("main", 800.0)).unwrap();
            game.run(ms(1000));

            assert_eq!(game.server().world().clock().tick(), before + 90);
            for seat in [ann, bob] {
                assert_eq!(game.client(seat).tiles().size(), CAVE);
                assert_eq!(game.client(seat).disconnect_reason(), None);
                let events = game.take_events(seat).into_iter();
                let told = events.filter(|it| matches!(it, ClientEvent::WorldReplaced));
                assert_eq!(told.count(), 1);
            }
            assert_eq!(game.client(ann).me().unwrap().position[0], 800.0);
            assert_eq!(count(&game, bob), 1);
            game.assert_converged();

            let cy = game.join("cy");
            game.run(ms(700));
            assert_eq!(game.client(cy).player().unwrap().get(), 3);
            game.replay().check_determinism().unwrap();
        }
    }
}

#[test]
fn a_new_world_loses_no_errand_no_event_and_nobody_who_is_away() {
    let mut script = script();
    let [ann, bob] = ["ann", "bob"].map(|name| script.join(name));
    script.act(bob, Action::Count);
    script.tick();
    script.leave(bob);
    script.take_events();
    for action in [
        Action::Count,
        Action::Lever("cave".into()),
        Action::Change(Way::World),
    ] {
        script.act(ann, action);
    }
    script.tick();
    assert_eq!(
        script.take_events(),
        [Event::Counted(1), Event::Hello("main".into())]
    );
    assert!(script.rooms().get("cave").unwrap().global.is_open);
    let away = script.world().absent_players();
    assert!(
        away.map(|(name, _, _, &count)| (name, count))
            .eq([("bob", 1)])
    );
}

#[test]
fn a_room_can_be_reset_when_its_first_player_joins_or_its_last_one_leaves() {
    for rule in [Action::ResetForFirst, Action::ResetAfterLast] {
        let mut game = lossy(0);
        let [ann, bob] = ["ann", "bob"].map(|name| game.join(name));
        game.run(ms(700));
        for action in [Action::Count, door("cave", 30.0), rule, door("main", 30.0)] {
            game.client_mut(ann).act(action).unwrap();
            game.run(ms(300));
        }
        for seat in [ann, bob] {
            game.client_mut(seat).act(door("cave", 30.0)).unwrap();
        }
        game.run(ms(1000));
        assert_eq!(game.client(bob).tiles().size(), [64, 70]);
        assert_eq!(
            (game.client(bob).global().visitors, count(&game, ann)),
            (2, 1)
        );
        game.assert_converged();
        game.replay().check_determinism().unwrap();
    }
}

#[test]
fn a_save_follows_a_change_of_map() {
    for way in 0..Way::ALL.len() {
        let folder = tempfile::tempdir().unwrap();
        let server = Server::open(Tower::default(), &folder, Rates::default(), Tower::world);
        let mut game = Harness::new(server.unwrap());
        game.join(claim("ann", 1));
        game.run(ms(200));
        let change = format!("change {way} 90 200");
        game.server_mut().command(&change).unwrap();
        game.server_mut().stop().unwrap();

        let saved = Rooms::read_save(Tower::default(), &folder).unwrap();
        assert_eq!(saved.main().terrain.tiles().size(), [90, 200]);
        assert_eq!(saved.main().absent_players().count(), 1);
        assert!(saved.contains("cave"));
    }
}

#[test]
#[should_panic(expected = "client 0 differs from the server in the map's size")]
fn a_client_on_the_wrong_map_has_not_converged() {
    let mut game = Harness::new(server());
    game.join("ann");
    game.run(ms(500));
    game.assert_converged();
    // It differs only far from the player.
    let change = format!("change 0 {} {}", MAIN[0] + 300, MAIN[1]);
    game.server_mut().command(&change).unwrap();
    game.assert_converged();
}
