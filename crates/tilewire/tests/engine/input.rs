//! Keys and actions, from a frame to the server's tick.

use tilewire::testing::Harness;
use tilewire::{ActError, Rates, Server, Settings};

use crate::game::{Action, Input, Mine, SPAWN_X};
use crate::support::*;

#[test]
fn a_key_tapped_for_one_frame_is_seen_by_exactly_one_tick() {
    for (tickrate, frame_rate) in [(20, 144), (60, 144), (60, 60), (60, 25), (120, 17)] {
        let server = Server::new(
            Mine::default().world(),
            Rates::new(tickrate, 60, 20).unwrap(),
        );
        let mut harness = lagged(server).with_frame_rate(frame_rate);
        let ann = harness.join("ann");
        harness.run(ms(4000));
        for tap in 0..20 {
            harness.input_mut(ann).jump = true;
            harness.frame();
            harness.input_mut(ann).jump = false;
            harness.run(ms(150 + 7 * tap));
        }
        harness.run(ms(500));
        assert_eq!(
            bag(&harness, ann).ticks_with_jump,
            20,
            "{tickrate} Hz at {frame_rate} frames"
        );
    }
}

#[test]
fn a_burst_of_actions_is_rate_limited_and_each_runs_once() {
    let settings = Settings::new().actions_per_second(50);
    let mut harness = lagged(server().with_settings(settings));
    let ann = harness.join("ann");
    assert_eq!(
        harness.client_mut(ann).act(Action::Count),
        Err(ActError::NotPlaying)
    );
    harness.run(ms(1000));
    for _ in 0..256 {
        harness.client_mut(ann).act(Action::Count).unwrap();
    }
    assert_eq!(
        harness.client_mut(ann).act(Action::Count),
        Err(ActError::TooMany)
    );
    harness.run(ms(1100));
    assert!(
        (95..=105).contains(&bag(&harness, ann).counted),
        "{:?}",
        bag(&harness, ann)
    );
    harness.link(ann).stall(ms(700));
    harness.run(ms(5000));
    assert_eq!(bag(&harness, ann).counted, 256);
    harness.assert_converged();
}

#[test]
fn a_tap_beside_a_slow_frame_is_seen_by_exactly_one_tick() {
    for slow_frame in 0..3 {
        let mut server = server();
        let mut client = server.connect_local("ann");
        let mut frame = |millis, jump| {
            (0..millis).for_each(|_| server.advance(ms(1)));
            client.update(
                ms(millis),
                Input {
                    jump,
                    ..Input::default()
                },
            );
        };
        for _ in 0..3 {
            (0..400).for_each(|_| frame(7, false));
            (0..3).for_each(|n| frame(if n == slow_frame { 120 } else { 7 }, n == 1));
        }
        (0..50).for_each(|_| frame(7, false));
        assert_eq!(client.owned().unwrap().ticks_with_jump, 3, "{slow_frame}");
    }
}

#[test]
fn frames_in_step_with_ticks_cause_no_correction() {
    for (frame_rate, seed) in [(60, 1), (60, 2), (30, 3), (59, 4)] {
        let mut harness = lagged(server()).with_frame_rate(frame_rate).with_seed(seed);
        let ann = harness.join("ann");
        harness.run(ms(3000));
        for frame in 0..600 {
            harness.input_mut(ann).left = frame % 2 == 0;
            harness.frame();
        }
        assert_eq!(harness.client(ann).stats().corrections, 0, "{frame_rate}");
    }
}

#[test]
fn actions_that_were_sent_before_quitting_still_run() {
    let mut harness = lagged(server().with_settings(Settings::new().actions_per_second(10)));
    let ann = harness.join(claim("ann", 1));
    harness.run(ms(1000));
    (0..15).for_each(|_| harness.client_mut(ann).act(Action::Count).unwrap());
    harness.run(ms(30));
    harness.client_mut(ann).act(Action::Count).unwrap();
    harness.client_mut(ann).quit();
    harness.run(ms(1000));
    assert_eq!(harness.server().status().players, 0);
    let ann = harness.join(claim("ann", 1));
    harness.run(ms(300));
    assert_eq!(bag(&harness, ann).counted, 16);
}

#[test]
fn the_own_player_does_not_freeze_when_the_rates_fall() {
    for rates in ["rates 10 60 10", "update_rate 1"] {
        let mut harness = Harness::new(server()).with_lag(ms(300), JITTER);
        let ann = harness.join("ann");
        harness.input_mut(ann).left = true;
        harness.run(ms(2000));
        harness.server_mut().command(rates).unwrap();
        for _ in 0..12 {
            let before = harness.client(ann).me().unwrap().position[0];
            harness.run(ms(300));
            let after = harness.client(ann).me().unwrap().position[0];
            assert!(after < before - 0.5, "{rates}: {before} to {after}");
        }
    }
}

#[test]
fn input_flows_however_the_first_frames_fall() {
    for (first_frame, frame) in [0, 30]
        .into_iter()
        .flat_map(|first| [7, 16, 25, 33, 50, 75].map(|n| (first, n)))
    {
        let mut server = Server::new(Mine::default().world(), Rates::new(40, 40, 40).unwrap());
        let mut client = server.connect_local("ann");
        let left = Input {
            left: true,
            ..Input::default()
        };
        server.advance(ms(30));
        client.update(ms(first_frame), left.clone());
        for _ in 0..1000 / frame {
            server.advance(ms(frame));
            client.update(ms(frame), left.clone());
        }
        let x = client.me().unwrap().position[0];
        assert!(x < SPAWN_X - 6.5, "{x} with frames of {frame} ms");
    }
}
