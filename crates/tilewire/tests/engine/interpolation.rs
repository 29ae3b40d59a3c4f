use tilewire::channel::Conditions;
use tilewire::testing::{Harness, Seat};
use tilewire::{ClientEvent, Rates, Server};

use crate::game::{Action, Event, Kind, Mine, RUN_SPEED, SPAWN_X};
use crate::support::*;

/// Where `watcher` draws `runner`.
fn drawn_x(harness: &mut Harness<Mine>, watcher: Seat, runner: Seat) -> f64 {
    let id = harness.entity(runner).id();
    harness.client(watcher).entity(id).unwrap().position[0]
}

#[test]
fn another_player_at_constant_speed_never_moves_backward_or_stands_still() {
    at_each_rate(["ann", "bob"], |harness, [ann, bob], _| {
        harness.server_mut().command("tp bob 160").unwrap();
        harness.input_mut(bob).left = true;
        harness.run(ms(500));
        for _ in 0..144 * 14 {
            let before = drawn_x(harness, ann, bob);
            harness.frame();
            let speed = (before - drawn_x(harness, ann, bob)) * 144.0 / f64::from(RUN_SPEED);
            assert!((0.9..1.1).contains(&speed), "{speed} of the true speed");
        }
    });
}

#[test]
fn a_teleport_does_not_smear() {
    at_each_rate(["ann", "bob"], |harness, [ann, bob], _| {
        harness.server_mut().command("tp bob 98").unwrap();
        for _ in 0..100 {
            harness.frame();
            for x in [drawn_x(harness, ann, bob), drawn_x(harness, bob, bob)] {
                assert!(x == SPAWN_X || x == 98.0, "{x}");
            }
        }
        assert_eq!(drawn_x(harness, ann, bob), 98.0);
    });
}

#[test]
fn starvation_holds_still_after_a_short_extrapolation() {
    at_each_rate(["ann", "bob"], |harness, [ann, bob], _| {
        harness.input_mut(bob).left = true;
        harness.run(ms(1000));
        let (start, buffered) = (
            drawn_x(harness, ann, bob),
            harness.client(ann).stats().buffered,
        );
        harness.link(ann).stall(ms(2000));
        harness.run(ms(500));
        let held = drawn_x(harness, ann, bob);
        let expected = (buffered + ms(100)).as_secs_f64() * f64::from(RUN_SPEED);
        assert!((start - held - expected).abs() < 0.01, "{start} to {held}");
        harness.run(ms(1000));
        assert_eq!(drawn_x(harness, ann, bob), held);
    });
}

#[test]
fn the_delay_adapts_to_jitter_and_the_overlay_shows_the_link() {
    let mut harness = Harness::new(server()).with_lag(ROUND_TRIP, ms(0));
    let ann = harness.join("ann");
    let mean_buffer = |harness: &mut Harness<Mine>| {
        harness.run(ms(16_000));
        let frames = (0..144).map(|_| {
            harness.frame();
            harness.client(ann).stats().buffered
        });
        frames.sum::<std::time::Duration>() / 144
    };
    let steady = mean_buffer(&mut harness);
    let link = harness.client(ann).stats().link;
    assert!(
        (ms(100)..ms(125)).contains(&link.round_trip.unwrap()) && link.bytes_received > 1000,
        "{link:?}"
    );

    harness
        .link(ann)
        .set_conditions(Conditions::new().latency(ms(20)).jitter(ms(100)));
    let rough = mean_buffer(&mut harness);
    harness
        .link(ann)
        .set_conditions(Conditions::new().latency(ms(50)));
    let calm_again = mean_buffer(&mut harness);
    assert!(
        steady < ms(25) && rough > ms(35) && calm_again < ms(25),
        "{steady:?} {rough:?} {calm_again:?}"
    );
}

#[test]
fn a_shot_is_tested_where_the_shooter_saw_its_target() {
    at_each_rate(["ann", "bob"], |harness, [ann, bob], _| {
        harness.input_mut(bob).left = true;
        harness.run(ms(500));
        let target = harness.entity(bob).id();
        for (offset, hits) in [(-0.02, false), (0.02, true), (0.73, true), (0.77, false)] {
            let x = drawn_x(harness, ann, bob) + offset;
            harness
                .client_mut(ann)
                .act(Action::Shoot([x, 11.0]))
                .unwrap();
            harness.run(ms(500));
            assert_eq!(
                game_events(harness, ann).contains(&Event::Hit(target)),
                hits,
                "at {offset}"
            );
        }
    });
}

#[test]
fn the_rewind_is_bounded() {
    let mut harness = Harness::new(server());
    let bob = harness.join("bob");
    let mut harness = harness.with_lag(ms(700), ms(0));
    let ann = harness.join("ann");
    harness.run(ms(3000));
    harness.input_mut(bob).left = true;
    harness.run(ms(2000));

    let shooter = harness.client(ann).player().unwrap();
    let (_, seen) = harness.server().world().as_seen_by(shooter).next().unwrap();
    let behind = seen.position().to_tiles()[0] - x_of(&harness, bob);
    assert!(
        (behind - 0.25 * f64::from(RUN_SPEED)).abs() < 0.001,
        "{behind}"
    );
    let x = drawn_x(&mut harness, ann, bob) + 0.4;
    harness
        .client_mut(ann)
        .act(Action::Shoot([x, 11.0]))
        .unwrap();
    harness.run(ms(1500));
    assert!(
        harness
            .take_events(ann)
            .iter()
            .any(|event| matches!(event, ClientEvent::Denied(_)))
    );
}

#[test]
fn a_ballistic_entity_costs_nothing_between_bounces_and_is_drawn_on_its_path() {
    let mut harness = Harness::new(Server::new(Mine::default().world(), Rates::default()));
    let ann = harness.join("ann");
    harness.run(ms(1000));
    let bytes_in = |harness: &mut Harness<Mine>, time| {
        let before = harness.client(ann).stats().link.bytes_received;
        harness.run(time);
        harness.client(ann).stats().link.bytes_received - before
    };
    let idle = bytes_in(&mut harness, ms(500));
    harness.server_mut().command("ball 60").unwrap();
    harness.run(ms(100));
    assert!(bytes_in(&mut harness, ms(500)) <= idle + 40);

    harness.client_mut(ann).show_interpolation(false);
    for _ in 0..144 * 5 {
        harness.frame();
        let ball = harness
            .server()
            .world()
            .entities
            .iter()
            .find(|e| e.state == Kind::Ball)
            .unwrap();
        let (id, actual) = (ball.id(), ball.body.position().to_tiles());
        let drawn = harness.client(ann).entity(id).unwrap().position;
        assert!(
            (0..2).all(|axis| (drawn[axis] - actual[axis]).abs() < 0.032),
            "{drawn:?} {actual:?}"
        );
    }
}
