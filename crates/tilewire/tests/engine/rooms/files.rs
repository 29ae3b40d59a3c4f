//! Rooms in saves and in replays.

use std::sync::atomic::Ordering;

use tilewire::testing::Harness;
use tilewire::{Client, Rates, Replay, Server};

use super::clients::assert_drawable;
use super::tower::{Action, CAVE, MAIN, Tower, count, door, server};
use crate::support::{claim, ms};

#[test]
fn a_player_comes_back_in_the_room_where_it_left_even_after_a_crash() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let open = |folder, create: fn(Tower) -> _| {
        Harness::new(Server::open(Tower::default(), folder, Rates::default(), create).unwrap())
    };
    let mut game = open(&folders[0], Tower::world);
    let ann = game.join(claim("ann", 1));
    game.run(ms(200));
    for action in [Action::Count, door("cave", 700.0)] {
        game.client_mut(ann).act(action).unwrap();
    }
    game.run(ms(200));
    game.server_mut().save().unwrap();
    let [save, copy] = folders.each_ref().map(|it| it.path().join("world.save"));
    std::fs::copy(save, copy).unwrap();
    drop(game);

    for folder in &folders {
        let mut game = open(folder, |_| unreachable!("it is saved"));
        let ann = game.join(claim("ann", 1));
        game.run(ms(300));
        assert_eq!(game.client(ann).room(), "cave");
        assert_eq!(game.client(ann).me().unwrap().position[0], 700.0);
        assert_eq!(count(&game, ann), 1);
        game.assert_converged();
    }
}

#[test]
fn playback_follows_a_player_through_doors_and_seeks_across_a_change_of_map() {
    let mut game = Harness::new(server());
    let [ann, bob] = ["ann", "bob"].map(|name| game.join(name));
    game.run(ms(500));
    game.client_mut(bob).act(door("cave", 700.0)).unwrap();
    game.run(ms(500));
    game.server_mut().command("@cave change 2 64 70").unwrap();
    game.run(ms(500));
    game.client_mut(bob).act(door("main", 30.0)).unwrap();
    game.run(ms(500));

    let mut watcher = Client::replay(&game.replay());
    let [ann, bob] = [ann, bob].map(|seat| game.client(seat).player().unwrap());
    watcher.playback().unwrap().follow(bob);
    let mut maps = Vec::new();
    while !watcher.playback().unwrap().is_finished() {
        watcher.update(ms(7), false);
        assert_drawable(&watcher);
        if watcher.player() == Some(bob) {
            maps.push(watcher.tiles().size());
        }
    }
    maps.dedup();
    assert_eq!(maps, [MAIN, CAVE, [64, 70], MAIN]);

    for (player, tick, size) in [(bob, 50, CAVE), (bob, 75, [64, 70]), (ann, 75, MAIN)] {
        let playback = watcher.playback().unwrap();
        playback.follow(player);
        playback.seek(tick).unwrap();
        watcher.update(ms(0), false);
        assert_eq!(watcher.tiles().size(), size);
        assert_eq!(watcher.me().unwrap().player, Some(player));
        assert_drawable(&watcher);
    }
}

#[test]
fn a_replay_needs_no_file_that_a_hook_or_the_operator_has_read() {
    type Load = fn(&mut Harness<Tower>, tilewire::testing::Seat);
    let loads: [Load; 3] = [
        |game, _| drop(game.server_mut().command("load")),
        |game, ann| game.client_mut(ann).act(Action::Load).unwrap(),
        |game, _| {
            let floor = Tower::default().floor([333, 50]);
            (game.server_mut().edit(|rooms| rooms.add("file", floor))).unwrap();
        },
    ];
    for load in loads {
        let mut game = Harness::new(server());
        let file = &game.server().world().game().file;
        file.store(333, Ordering::Relaxed);
        let ann = game.join("ann");
        game.run(ms(300));
        load(&mut game, ann);
        game.run(ms(300));
        game.client_mut(ann).act(door("file", 300.0)).unwrap();
        game.run(ms(300));

        let bytes = game.replay().as_bytes().to_vec();
        let replay = Replay::from_bytes(Tower::default(), bytes).unwrap();
        let live = game.server().rooms().state_hash().unwrap();
        assert_eq!(replay.verify().unwrap(), live);
        let mut watcher = Client::replay(&replay);
        (0..100).for_each(|_| drop(watcher.update(ms(10), false)));
        assert_eq!(watcher.tiles().size(), [333, 50]);

        let resumed = Server::new(replay.world_at(u64::MAX).unwrap(), Rates::default());
        let names = resumed.rooms().iter().map(|world| world.room());
        assert!(names.eq(["cave", "file", "main"]));
        assert_eq!(resumed.status().entities, 3, "ann has left");
    }
}
