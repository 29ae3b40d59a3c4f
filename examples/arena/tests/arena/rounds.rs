use std::collections::BTreeSet;
use std::time::Duration;

use tilewire::testing::Harness;
use tilewire::{ClientEvent, PlayerId, Rates, Replay, Server, World};
use tilewire_arena::{
    Arena, BREAK_TIME, BUILT_IN_LEVEL, Event, Layout, MAX_HEALTH, Opponent, take_turns,
};
use tilewire_kit::Level;
use tilewire_kit::game::Bot as _;

use crate::scene::{Scene, aiming, with, world};

fn hall(width: usize) -> World<Arena> {
    let map = format!("{}\n", ".".repeat(width)).repeat(8);
    world(&map, Layout::default())
}

fn rates() -> Rates {
    Rates::new(60, 60, 20).unwrap()
}

fn frags(scene: &Scene) -> Vec<i16> {
    let ranking = scene.script.world().global.scoreboard.ranking();
    ranking.iter().map(|score| score.frags).collect()
}

/// The killer goes on firing at a victim who comes back at once.
fn duel() -> (Scene, [PlayerId; 2]) {
    let (mut scene, [killer, victim]) = Scene::new(hall(20), rates(), [[0, 7], [5, 7]]);
    scene.hold(victim, with(aiming(1.0, 0.0), |input| input.respawn = true));
    scene.hold(killer, with(aiming(1.0, 0.0), |input| input.blaster = true));
    (scene, [killer, victim])
}

#[test]
fn the_standings_stay_through_a_break_in_which_nobody_fights() {
    let (mut scene, [killer, victim]) = duel();
    scene.script.command("frag_limit 2").unwrap();
    while scene.script.world().global.round.on_break.is_none() {
        assert!(scene.script.world().clock().tick() < 600);
        scene.script.tick();
    }
    assert_eq!(
        scene.script.take_events().last(),
        Some(&Event::Won { winner: killer })
    );
    scene.run(BREAK_TIME - 100);
    assert_eq!(
        (frags(&scene), scene.script.take_events()),
        (vec![2, 0], vec![])
    );

    scene.hold(killer, aiming(1.0, 0.0));
    scene.run(200);
    let round = scene.script.world().global.round;
    assert_eq!(
        (frags(&scene), round.on_break, round.frag_limit),
        (vec![0, 0], None, 2)
    );
    assert_eq!([killer, victim].map(|it| scene.health(it)), [MAX_HEALTH; 2]);
}

#[test]
fn a_grenade_that_goes_off_in_the_break_hurts_nobody() {
    let (mut scene, [killer, _]) = duel();
    scene.run(2000);
    scene.tap(killer, with(aiming(0.0, 1.0), |input| input.grenade = true));
    for bad in ["frag_limit 0", "frag_limit 1001", "frag_limit"] {
        assert!(scene.script.command(bad).is_err());
    }
    scene.script.command("frag_limit 1").unwrap();
    scene.run(2000);
    let events = scene.script.take_events();
    assert!(
        matches!(events[..], [.., Event::Won { .. }, Event::Blast { .. }]),
        "{events:?}"
    );
    assert_eq!(scene.health(killer), MAX_HEALTH);
}

#[test]
fn opponents_use_every_weapon_and_play_the_maps_in_turn() {
    let map = |text: &str| {
        let level = Level::from_text("arena", text).unwrap();
        Layout::of(&level).into_world(&level)
    };
    let flat = |width| map(&format!("{}\n", ".".repeat(width)).repeat(8));
    let mut world = take_turns(flat(24), vec![map(BUILT_IN_LEVEL), flat(30)]);
    (world.global.round.frag_limit, world.global.round.break_time) = (1, 1000);
    world.server_only.max_matches = Some(2);
    let mut game = Harness::new(Server::new(world, rates()))
        .with_lag(Duration::from_millis(100), Duration::ZERO)
        .with_loss(0.05)
        .with_frame_rate(30);
    let mut bots = [0, 1, 2].map(|seed| (game.join(format!("bot {seed}")), Opponent::new(seed)));
    let (watcher, mut widths, mut weapons) = (bots[0].0, vec![24], BTreeSet::new());
    game.run_until(Duration::from_secs(180), |game| {
        for (seat, bot) in &mut bots {
            *game.input_mut(*seat) = bot.think(game.client_mut(*seat), Duration::from_millis(33));
        }
        for event in game.take_events(watcher) {
            match event {
                ClientEvent::WorldReplaced => widths.push(game.client(watcher).tiles().size()[0]),
                ClientEvent::Game(Event::Shot { .. }) => drop(weapons.insert("blaster")),
                ClientEvent::Game(Event::Beam { .. }) => drop(weapons.insert("railgun")),
                ClientEvent::Game(Event::Blast { .. }) => drop(weapons.insert("grenade")),
                _ => {}
            }
        }
        widths.len() == 4
    });
    let built_in = map(BUILT_IN_LEVEL).terrain.tiles().size()[0];
    assert_eq!((widths, weapons.len()), (vec![24, built_in, 30, 24], 3));
    assert_eq!(game.server().world().entities.players().count(), 3);
    game.replay().check_determinism().unwrap();
}

/// In it a round is won, and the fight goes on.
#[test]
fn a_recording_of_the_first_release_verifies() {
    let bytes = include_bytes!("../fixtures/0.1.0.replay").to_vec();
    let replay = Replay::from_bytes(Arena, bytes).unwrap();
    replay.verify().unwrap();
    let last = replay.world_at(replay.ticks().end - 1).unwrap();
    assert_eq!(last.global.scoreboard.ranking()[0].frags, 1);
}
