//! Real clients at a round trip of 100 ms.

use std::time::Duration;

use tilewire::testing::{Harness, Seat};
use tilewire::{Client, Identity, Secret, Server};
use tilewire_coop::scenery::Scenery;
use tilewire_coop::{Coop, Thing, View};

use crate::party::{built_in, keys, rates};

const SECOND: Duration = Duration::from_secs(1);

fn online(server: Server<Coop>) -> Harness<Coop> {
    Harness::new(server).with_lag(SECOND / 10, Duration::ZERO)
}

fn hold(game: &mut Harness<Coop>, seat: Seat, names: &str, is_done: fn([f64; 2]) -> bool) {
    *game.input_mut(seat) = keys(names);
    let place = |game: &Harness<Coop>| game.client(seat).body().unwrap().position().to_tiles();
    game.run_until(10 * SECOND, |game| is_done(place(game)));
    *game.input_mut(seat) = keys("");
}

fn to_the_first_gem(game: &mut Harness<Coop>, seat: Seat) {
    hold(game, seat, "right", |[x, _]| x > 11.7);
    hold(game, seat, "jump", |[_, y]| y < 11.0);
}

#[test]
fn slopes_a_gem_a_ladder_a_throw_and_a_push_need_no_correction() {
    let mut game = online(Server::new(built_in(), rates()));
    let ada = game.join("Ada");
    game.run(2 * SECOND);
    let before = game.client(ada).stats().corrections;

    to_the_first_gem(&mut game, ada);
    assert_eq!(game.client(ada).owned().unwrap().gems, 1);
    hold(&mut game, ada, "right", |[x, _]| x > 21.0);
    hold(&mut game, ada, "up", |[_, y]| y <= 10.125);
    *game.input_mut(ada) = keys("throw");
    game.run(SECOND / 30);
    assert!(
        game.client(ada)
            .entities()
            .any(|it| matches!(it.view, View::Thing(Thing::Ball { .. })))
    );
    hold(&mut game, ada, "right", |[x, _]| x > 45.0);
    game.run(SECOND);
    assert_eq!(game.client(ada).stats().corrections, before);
}

#[test]
fn a_player_rides_on_a_friend_and_the_recording_is_deterministic() {
    let mut game = online(Server::new(built_in(), rates()));
    let [ada, ben] = ["Ada", "Ben"].map(|name| game.join(name));
    game.run(SECOND);
    hold(&mut game, ada, "jump throw", |[_, y]| y < 13.5);
    game.run(SECOND);
    hold(&mut game, ben, "right", |[x, _]| x > 10.0);
    game.run(SECOND);
    let [above, below] = [ada, ben].map(|seat| game.entity(seat).body.position().to_tiles());
    assert_eq!(above, [below[0], below[1] - 0.875]);
    game.replay().check_determinism().unwrap();
}

#[test]
fn a_levels_art_is_sent_once_and_is_there_in_the_frame_of_arrival_and_in_a_replay() {
    let mut game = online(Server::new(built_in(), rates())).with_loss(0.05);
    let ada = game.join("Ada");
    game.run(2 * SECOND);
    let received = |game: &Harness<Coop>| game.client(ada).stats().link.bytes_received as usize;
    let before = received(&game);
    game.server_mut().command("go keep").unwrap();
    game.run_until(2 * SECOND, |game| game.client(ada).room() != "main");
    let stage = game.client(ada).global().clone();
    assert_eq!(stage.title, "Keep");
    assert_eq!(Scenery::unpack(&stage.scenery).unwrap().images.len(), 2);
    game.run(2 * SECOND);
    let bytes = received(&game) - before;
    assert!(
        bytes < 2 * stage.scenery.len(),
        "{bytes} for {}",
        stage.scenery.len()
    );

    let mut watcher = Client::replay(&game.replay());
    for _ in 0..40 {
        watcher.update(SECOND / 10, keys(""));
    }
    assert_eq!(watcher.global().scenery, stage.scenery);
}

#[test]
fn a_save_keeps_the_gems_and_the_level_that_a_player_is_in() {
    let folder = tempfile::tempdir().unwrap();
    let secret = Secret::load_or_create(folder.path().join("secret")).unwrap();
    let identity = Identity::new("Ada").with_secret(secret);
    let mut game = online(Server::new(built_in(), rates()));
    let ada = game.join(identity.clone());
    game.run(SECOND);
    to_the_first_gem(&mut game, ada);
    game.run(SECOND);
    game.server_mut().command("go grotto").unwrap();

    let save = game.server().to_save().unwrap();
    let mut game = online(Server::from_save(Coop, &save, rates()).unwrap());
    let ada = game.join(identity);
    game.run(SECOND);
    assert_eq!(game.client(ada).global().title, "Grotto");
    assert_eq!(game.client(ada).owned().unwrap().gems, 1);
    assert_eq!(game.server().world().global.gems_found, 1);
}
