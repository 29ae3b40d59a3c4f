//! Real clients and a real server, on virtual time.

use std::collections::BTreeSet;
use std::time::Duration;

use tilewire::testing::{Harness, Seat};
use tilewire::{ClientEvent, Rates, Server, World};
use tilewire_arena::{Aim, Arena, BUILT_IN_LEVEL, Bot, Event, Input, Layout, Lift, View};
use tilewire_kit::Level;
use tilewire_kit::game::Bot as _;

use crate::scene::{aiming, health, standing_in, with, world};

const FRAME_RATE: u32 = 60;
const SECOND: Duration = Duration::from_secs(1);

fn harness(world: World<Arena>, round_trip_millis: u64) -> Harness<Arena> {
    Harness::new(Server::new(world, Rates::new(60, 60, 20).unwrap()))
        .with_frame_rate(FRAME_RATE)
        .with_lag(Duration::from_millis(round_trip_millis), Duration::ZERO)
}

/// An empty hall with a player at each of these columns.
fn hall<const N: usize>(
    lift: Option<Lift>,
    round_trip_millis: u64,
    columns: [i32; N],
) -> (Harness<Arena>, [Seat; N]) {
    let map = format!("{}\n", ".".repeat(60)).repeat(40);
    let mut world = world(
        &map,
        Layout {
            lift,
            ..Layout::default()
        },
    );
    world.server_only.spawns = columns.map(|x| standing_in([x, 39])).into();
    let mut game = harness(world, round_trip_millis);
    let seats = columns.map(|x| game.join(format!("at {x}").as_str()));
    game.run(2 * SECOND);
    (game, seats)
}

struct Brawl {
    game: Harness<Arena>,
    bots: Vec<(Seat, Bot)>,
}

impl Brawl {
    fn of(count: u64, round_trip_millis: u64, loss: f64) -> Self {
        let level = Level::from_text("arena", BUILT_IN_LEVEL).unwrap();
        let mut game =
            harness(Layout::of(&level).into_world(&level), round_trip_millis).with_loss(loss);
        let join = |seed| (game.join(format!("bot {seed}").as_str()), Bot::new(seed));
        let bots = (0..count).map(join).collect();
        Self { game, bots }
    }

    fn play(&mut self, seconds: u32, mut meddle: impl FnMut(&mut Harness<Arena>, Seat)) {
        for _ in 0..seconds * FRAME_RATE {
            for (seat, bot) in &mut self.bots {
                *self.game.input_mut(*seat) =
                    bot.think(self.game.client_mut(*seat), SECOND / FRAME_RATE);
                meddle(&mut self.game, *seat);
            }
            self.game.frame();
        }
    }
}

fn received(game: &mut Harness<Arena>, seat: Seat) -> u64 {
    game.client(seat).stats().link.bytes_received
}

#[test]
fn eight_bots_that_move_and_fire_cost_each_client_at_most_4500_bytes_a_second() {
    assert_brawl_costs_at_most(4500, Brawl::of(8, 0, 0.0));
}

#[test]
fn at_100_ms_and_5_percent_loss_they_cost_at_most_7500() {
    assert_brawl_costs_at_most(7500, Brawl::of(8, 100, 0.05));
}

fn assert_brawl_costs_at_most(limit: u64, mut brawl: Brawl) {
    const SECONDS: u32 = 10;
    let seats: Vec<_> = brawl.bots.iter().map(|(seat, _)| *seat).collect();
    brawl.play(2, |_, _| {});
    let before: Vec<_> = seats
        .iter()
        .map(|&s| received(&mut brawl.game, s))
        .collect();
    brawl.game.take_events(seats[0]);

    let mut visited = BTreeSet::new();
    brawl.play(SECONDS, |game, seat| {
        let entity = game.entity(seat);
        visited.insert((entity.id(), <[i32; 2]>::from(entity.body.position().tile())));
    });

    let game = &mut brawl.game;
    let events = game.take_events(seats[0]);
    let mut most = 0;
    for (seat, before) in seats.into_iter().zip(before) {
        let (player, entity) = (game.client(seat).player(), game.entity(seat).id());
        let shots = events.iter().filter(
            |event| matches!(event, ClientEvent::Game(Event::Shot { by }) if Some(*by) == player),
        );
        assert!(shots.count().abs_diff(5 * SECONDS as usize) <= 1);
        assert!(visited.iter().filter(|(id, _)| *id == entity).count() > 40);

        let bytes_per_second = (received(game, seat) - before) / u64::from(SECONDS);
        println!("{bytes_per_second} bytes a second");
        most = most.max(bytes_per_second);
    }
    assert!(most <= limit, "{most}");
}

#[test]
fn a_match_with_every_weapon_is_deterministic_and_replays() {
    let mut brawl = Brawl::of(5, 60, 0.05);
    brawl.play(6, |game, seat| {
        let is_late = game.server().world().clock().time() > 2 * SECOND;
        let input = game.input_mut(seat);
        (input.railgun, input.grenade) = (is_late, is_late);
    });
    let events = brawl.game.take_events(brawl.bots[0].0);
    assert!((events.iter()).any(|event| matches!(event, ClientEvent::Game(Event::Killed { .. }))));

    let replay = brawl.game.replay();
    replay.check_determinism().unwrap();
    let world = brawl.game.server().world();
    assert_eq!(replay.verify().unwrap(), world.state_hash().unwrap());
}

#[test]
fn a_projectile_in_free_flight_costs_no_bytes() {
    let bullet = with(aiming(1.0, -0.3), |input| input.blaster = true);
    let grenade = with(aiming(1.0, -2.0), |input| input.grenade = true);
    for input in [bullet, grenade] {
        let (mut game, [shooter, watcher]) = hall(None, 0, [0, 59]);
        let bytes_in_six_updates = |game: &mut Harness<Arena>| {
            let before = received(game, watcher);
            game.run(6 * SECOND / 20);
            received(game, watcher) - before
        };
        *game.input_mut(shooter) = input;
        game.frame();
        *game.input_mut(shooter) = Input {
            aim: input.aim,
            ..Input::default()
        };
        game.run(SECOND / 4);
        let place = |game: &mut Harness<Arena>| {
            let mut seen = game.client(watcher).entities();
            let shot = seen.find(|seen| !matches!(seen.view, View::Fighter { .. }));
            shot.expect("it is in flight").position[0]
        };
        let (from, in_flight, to) = (
            place(&mut game),
            bytes_in_six_updates(&mut game),
            place(&mut game),
        );
        // Whole seconds after the first count, so that both have as many pings.
        game.run(2 * SECOND - 6 * SECOND / 20);
        let at_rest = bytes_in_six_updates(&mut game);
        assert!(to > from + 3.0, "it flew from {from} to {to}");
        // A position would take five bytes or more in each update.
        assert!(in_flight < at_rest + 10, "{in_flight} against {at_rest}");
    }
}

#[test]
fn a_beam_at_a_runner_on_screen_hits_through_100_ms_of_lag() {
    let (mut game, [shooter, runner]) = hall(None, 100, [30, 0]);
    game.input_mut(runner).right = true;
    let runner_id = game.entity(runner).id();
    let offset = |game: &mut Harness<Arena>| {
        let client = game.client(shooter);
        let (me, it) = (
            client.me().unwrap().center(),
            client.entity(runner_id).unwrap().center(),
        );
        [0, 1].map(|axis| (it[axis] - me[axis]) as f32)
    };
    // From straight above, a beam would miss by all that the runner has moved since.
    game.run_until(5 * SECOND, |game| offset(game)[0] > -3.0);
    game.input_mut(shooter).jump = true;
    game.run_until(SECOND, |game| offset(game)[0] > -0.1);
    let aim = Aim::towards(offset(&mut game));
    *game.input_mut(shooter) = with(Input::default(), |i| (i.railgun, i.aim) = (true, aim));
    game.run(SECOND / 2);
    assert_eq!(health(game.entity(runner)), 40);
}

#[test]
fn running_firing_and_riding_the_lift_need_no_correction() {
    let lift = Lift {
        floor: [0, 40],
        rise: 20,
    };
    let (mut game, [rider]) = hall(Some(lift), 150, [1]);
    let before = game.client(rider).stats().corrections;
    *game.input_mut(rider) = with(aiming(1.0, 0.0), |i| {
        (i.left, i.blaster, i.railgun) = (true, true, true)
    });
    game.run(4 * SECOND);
    assert_eq!(game.entity(rider).body.aabb().max().to_tiles()[1], 20.0);
    game.run(2 * SECOND);
    assert_eq!(game.client(rider).stats().corrections, before);
}
