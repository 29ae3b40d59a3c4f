//! The built-in levels, played from the start to the flag with nothing but keys.

use tilewire::testing::Script;
use tilewire_coop::{Action, Coop, Event, Thing};

use crate::party::{Turn, built_in, rates};

fn is_dazed(thing: &Thing) -> bool {
    matches!(thing, Thing::Beetle { daze, .. } if *daze > 4.9)
}

fn is_open(thing: &Thing) -> bool {
    matches!(thing, Thing::Gate { is_open: true, .. })
}

fn to_the_high_plank(turn: &mut Turn) {
    turn.go(12.5).jump_to(12.5).go(21.5).climb_to(11.0).go(26.5);
}

fn to_the_high_ledge(turn: &mut Turn) {
    // The crate falls onto the switch, and the pond has a gem.
    turn.go(36.0)
        .go(50.5)
        .hold("down", |it| it.body().on_floor());
    turn.go_with("jump", 57.5).enter("Grotto");

    turn.go(7.2).hold("throw", |it| it.sees(is_dazed));
    turn.go(11.5).jump_to(11.5).go(14.5).jump_to(16.0);
    turn.go(22.5).hold("down", |it| it.feet() > 18.5).go(25.5);
    turn.hold("up", |it| it.feet() < 17.5)
        .go(29.5)
        .go_with("jump", 35.0);
    turn.go(36.3).jump_to(40.0);
    turn.go(43.0)
        .hold("right", |_| true)
        .hold("up throw", |it| it.sees(is_open));
    turn.go(52.4);
}

fn to_the_vault(turn: &mut Turn) {
    turn.go(50.5).enter("Keep");
    turn.go(12.7).jump_to(13.5).jump_to(15.5);
    turn.go(17.3).hold("throw", |it| it.sees(is_dazed));
    turn.go(21.5).jump_to(21.5).go(24.5).jump_to(26.0);
}

fn to_the_flag(turn: &mut Turn) {
    turn.go(28.5).climb_to(12.0);
    turn.go(34.5)
        .jump_to(34.5)
        .go(35.6)
        .jump_to(38.0)
        .go(38.5)
        .jump_to(38.5);
    turn.go(19.5).go(18.5).jump_to(18.5).go(15.3).go(17.5);
    turn.hold("down", |it| it.feet() == 12.0)
        .go(10.0)
        .go(4.6)
        .jump_to(2.5);
    assert!(turn.hero().has_finished);
}

fn gems_found(game: &Script<Coop>) -> Vec<[u32; 2]> {
    let stages = game.rooms().iter().map(|level| &level.global);
    stages.map(|stage| [stage.gems_found, stage.gems]).collect()
}

#[test]
fn one_player_reaches_the_flag_with_two_gems_of_each_level() {
    let mut game = Script::new(built_in(), rates());
    let ada = game.join("Ada");
    for leg in [
        to_the_high_plank,
        to_the_high_ledge,
        to_the_vault,
        to_the_flag,
    ] {
        leg(&mut Turn(&mut game, ada));
    }
    assert_eq!(gems_found(&game), [[2, 3]; 3]);
    let finishes = game
        .take_events()
        .into_iter()
        .filter(|it| *it == Event::Finished(ada));
    assert_eq!(finishes.count(), 1);
}

#[test]
fn two_players_find_every_gem() {
    let mut game = Script::new(built_in(), rates());
    let [ada, ben] = ["Ada", "Ben"].map(|name| game.join(name));
    let both = |game: &mut Script<Coop>, leg: fn(&mut Turn)| {
        for player in [ada, ben] {
            leg(&mut Turn(game, player));
        }
    };
    // In each pair of jumps, the first lands on the friend's head.
    both(&mut game, to_the_high_plank);
    Turn(&mut game, ada)
        .jump_to(26.5)
        .jump_to(26.5)
        .hold("down", |it| it.feet() == 11.0);
    both(&mut game, to_the_high_ledge);
    Turn(&mut game, ada)
        .jump_to(52.4)
        .jump_to(54.5)
        .jump_to(54.5);
    both(&mut game, to_the_vault);
    Turn(&mut game, ben).go(32.5);
    Turn(&mut game, ada).go(40.5).go(30.0);
    both(&mut game, to_the_flag);
    assert_eq!(gems_found(&game), [[3, 3]; 3]);
}

#[test]
fn a_gate_stays_shut_to_one_who_leaves_its_switch_and_a_retry_brings_the_crate_back() {
    let mut game = Script::new(built_in(), rates());
    let ada = game.join("Ada");
    let crate_x = |game: &Script<Coop>| {
        let mut all = game.world().entities.iter();
        let found = all.find(|it| matches!(it.state, Thing::Crate(_))).unwrap();
        found.body.aabb().center().to_tiles()[0]
    };
    let mut turn = Turn(&mut game, ada);
    to_the_high_plank(&mut turn);
    turn.go(29.3)
        .jump_to(32.0)
        .go(28.0)
        .go(34.5)
        .hold("", |it| it.sees(is_open));
    turn.hold("right jump", |it| it.x() > 36.0 && it.body().on_wall());
    assert_eq!(turn.x(), 37.625);
    assert!(crate_x(&game) < 28.0);

    game.act(ada, Action::Retry);
    game.tick();
    assert_eq!([Turn(&mut game, ada).x(), crate_x(&game)], [3.5, 30.5]);
}

#[test]
fn a_beetle_sends_a_player_back_to_the_door_unless_it_is_jumped_on() {
    let mut game = Script::new(built_in(), rates());
    let ada = game.join("Ada");
    game.command("go grotto").unwrap();
    game.command("go nowhere").unwrap_err();
    let mut turn = Turn(&mut game, ada);
    turn.go(8.5).hold("", |it| it.x() == 3.5);
    assert!(!turn.sees(is_dazed));

    let is_near = |it: &Turn| {
        let mut all = it.level().entities.iter();
        let beetle = all
            .find(|it| matches!(it.state, Thing::Beetle { .. }))
            .unwrap();
        beetle.body.velocity()[0] < 0.0 && beetle.body.position().to_tiles()[0] < 9.2
    };
    turn.go(7.3)
        .hold("", is_near)
        .hold("right", |it| it.sees(is_dazed));
    assert!(turn.x() > 8.0 && turn.body().velocity()[1] < 0.0);
}
