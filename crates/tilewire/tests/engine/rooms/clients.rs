//! What clients see of rooms, over bad links.

use tilewire::channel::Conditions;
use tilewire::testing::{Harness, Seat};
use tilewire::{Client, ClientEvent};

use super::tower::{Action, CAVE, Event, GROUND, Thing, Tower, count, door, server};
use crate::support::{JITTER, ROUND_TRIP, ms};

pub(super) fn lossy(seed: u64) -> Harness<Tower> {
    let link = Conditions::new().latency(ROUND_TRIP / 2).jitter(JITTER);
    let link = link.loss(0.05);
    Harness::new(server()).with_conditions(link).with_seed(seed)
}

/// Fails if the client would draw missing ground, or a crate of another map.
#[track_caller]
pub(super) fn assert_drawable(client: &Client<Tower>) {
    let Some(me) = client.me() else { return };
    let [width, height] = client.tiles().size();
    let x = me.position[0] as i32;
    for x in (x - 60..x + 60).filter(|x| (0..width).contains(x)) {
        assert_eq!(client.tiles().get([x, GROUND - 1]), Some(height as u8));
    }
    for seen in client.entities() {
        assert!([Thing::Player, Thing::Crate(height)].contains(seen.view));
    }
}

fn describe(event: ClientEvent<Tower>) -> Option<String> {
    match event {
        ClientEvent::WorldReplaced => Some("new world".into()),
        ClientEvent::Game(Event::Hello(room)) => Some(format!("hello {room}")),
        ClientEvent::Game(Event::Goodbye(room)) => Some(format!("goodbye {room}")),
        ClientEvent::Joined(player) => Some(format!("{} came", player.name)),
        ClientEvent::Left(player) => Some(format!("{} went", player.name)),
        ClientEvent::Said(text) => Some(text),
        ClientEvent::Disconnected(reason) => Some(reason.to_string()),
        _ => None,
    }
}

fn told(game: &mut Harness<Tower>, seat: Seat) -> Vec<String> {
    let events = game.take_events(seat).into_iter();
    events.filter_map(describe).collect()
}

#[test]
fn a_client_goes_through_a_door_in_one_frame_and_is_told() {
    for seed in 0..8 {
        let mut game = lossy(seed);
        let [ann, bob] = ["ann", "bob"].map(|name| game.join(name));
        game.run(ms(1500));
        let _ = [ann, bob].map(|seat| game.take_events(seat));

        *game.input_mut(ann) = true;
        game.client_mut(ann).act(door("cave", 700.0)).unwrap();
        let mut last_x = 0.0;
        for _ in 0..200 {
            game.frame();
            let client = game.client(ann);
            assert_drawable(client);
            let [x, y] = client.me().expect("it is drawn in every frame").position;
            assert_eq!(client.room() == "cave", x >= 700.0, "seed {seed}");
            assert_eq!(client.room() == "cave", client.tiles().size() == CAVE);
            assert!(x >= last_x && y == f64::from(GROUND), "seed {seed}");
            last_x = x;
        }
        assert!(last_x > 705.0, "it runs on");
        let expected = ["goodbye main", "new world", "ann came", "hello cave"];
        assert_eq!(told(&mut game, ann), expected);
        assert_eq!(told(&mut game, bob), ["ann went"]);

        *game.input_mut(ann) = false;
        game.server_mut().command("say closing").unwrap();
        game.run(ms(1000));
        assert_eq!([ann, bob].map(|it| told(&mut game, it)), [["closing"]; 2]);
        game.assert_converged();
    }
}

#[test]
fn a_player_can_be_sent_on_before_its_client_has_seen_a_room() {
    let mut game = lossy(0);
    let ann = game.join("ann");
    game.run(ms(700));
    game.server_mut().command("change 2 64 64").unwrap();
    game.client_mut(ann).act(door("cave", 50.0)).unwrap();
    game.run(ms(700));
    game.server_mut().command("change 2 64 64").unwrap();
    // Its entity in the main room has the id of ann's in the cave.
    let miner = game.join("miner");
    game.run(ms(1000));
    let expected = ["hello main", "goodbye main", "miner came", "hello cave"];
    assert_eq!(told(&mut game, miner), expected);
    game.assert_converged();
}

#[test]
fn the_console_reaches_any_room() {
    let mut game = lossy(0);
    let ann = game.join("ann");
    game.run(ms(1000));
    game.server_mut().command("add \"top floor\" 40").unwrap();
    game.client_mut(ann).act(door("top floor", 9.0)).unwrap();
    game.run(ms(1000));
    let mut run = |line| (game.server_mut().command(line)).unwrap_or_else(|it| it.to_string());
    assert_eq!(run("where"), "main");
    assert_eq!(run("@cave where"), "cave");
    assert_eq!(run(" @\"top floor\"  where"), "top floor");
    assert_eq!(run("@attic where"), "there is no room \"attic\"");
    assert!(run("@cave stop").contains("is not one of the game's own"));
    assert!(run("list").contains("ann (player 1, in top floor, "));
    assert!(run("status json").contains("\"rooms\":3,\"entities\":4,"));
    game.replay().verify().unwrap();
}

#[test]
fn random_traffic_between_rooms_loses_nothing_and_replays() {
    const ROOMS: [&str; 4] = ["main", "cave", "a", "b"];
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut game = lossy(seed);
        let seats = ["ann", "bob", "cy"].map(|name| game.join(name));
        game.run(ms(1000));
        let mut counted = [0; 3];
        for _ in 0..120 {
            let (turn, room) = (random.usize(..3), ROOMS[random.usize(..4)]);
            let (client, height) = (game.client_mut(seats[turn]), random.u8(20..120));
            match random.u8(..10) {
                0..4 => client.act(door(room, random.u8(..150).into())).unwrap(),
                4..7 => counted[turn] += client.act(Action::Count).map_or(0, |()| 1),
                7 => drop(game.server_mut().command(&format!("add {room} {height}"))),
                8 => drop(game.server_mut().command(&format!("remove {room}"))),
                _ => *game.input_mut(seats[turn]) ^= true,
            }
            for _ in 0..random.u8(..12) {
                game.frame();
                for seat in seats {
                    assert_drawable(game.client(seat));
                }
            }
        }
        seats.iter().for_each(|&it| *game.input_mut(it) = false);
        game.run(ms(2000));
        game.assert_converged();
        for (seat, counted) in seats.into_iter().zip(counted) {
            assert_eq!(count(&game, seat), counted, "seed {seed}");
            let heard = game
                .take_events(seat)
                .into_iter()
                .filter_map(|it| match it {
                    ClientEvent::Game(Event::Counted(count)) => Some(count),
                    _ => None,
                });
            assert!(heard.eq(1..=counted), "seed {seed}");
        }
        game.replay().check_determinism().unwrap();
    }
}
