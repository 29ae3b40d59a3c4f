use tilewire::ClientEvent;
use tilewire::testing::Harness;

use crate::game::{AIR, Action, DIRT, Event, GROUND, LIFT_X, Mine, SPAWN_X};
use crate::support::*;

#[test]
fn a_lone_player_who_runs_jumps_digs_and_rides_a_lift_is_never_corrected() {
    at_each_rate(["ann"], |harness, [ann], rates| {
        let corrections = harness.client(ann).stats().corrections;
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut lead, mut highest) = (0, 0.0_f64);
        let mut frame = |harness: &mut Harness<Mine>| {
            harness.frame();
            let server_tick = harness.server().world().clock().tick();
            lead = lead.max(harness.client(ann).clock().unwrap().tick() - server_tick);
        };

        harness.input_mut(ann).right = true;
        harness.run_until(ms(3000), |harness| {
            harness.client(ann).me().unwrap().position[0] >= LIFT_X + 1.0
        });
        harness.input_mut(ann).right = false;
        for _ in 0..144 * 8 {
            frame(harness);
            let height = harness.entity(ann).body.position().to_tiles()[1];
            highest = if height > highest { height } else { highest };
        }
        assert!(
            highest > f64::from(GROUND) + 3.5,
            "the lift carried it to {highest}"
        );

        for n in 0..144 * 20 {
            if rng.u32(..8) == 0 {
                let input = harness.input_mut(ann);
                (input.left, input.right, input.jump) = (rng.bool(), rng.bool(), rng.bool());
                input.boost = rng.f32();
            }
            if n % 100 == 0 {
                let tile = harness.client(ann).body().unwrap().position().tile();
                harness
                    .client_mut(ann)
                    .act(Action::Dig([
                        tile.x + rng.i32(0..2),
                        tile.y.min(GROUND) - 1,
                    ]))
                    .unwrap();
            }
            frame(harness);
        }
        assert!(drops(harness).len() > 5);
        assert_eq!(harness.client(ann).stats().corrections, corrections);
        let allowed = ROUND_TRIP / 2 + JITTER + rates.duration_of(2);
        assert!(
            rates.duration_of(lead) <= allowed,
            "it leads by {lead} ticks"
        );
    });
}

#[test]
fn the_own_player_moves_at_once_and_evenly() {
    at_each_rate(["ann"], |harness, [ann], rates| {
        harness.input_mut(ann).left = true;
        harness.run(rates.duration_of(1) + ms(14));
        assert!(harness.client(ann).me().unwrap().position[0] < SPAWN_X);
        assert_eq!(x_of(harness, ann), SPAWN_X);
        harness.run(rates.duration_of(2));
        for _ in 0..500 {
            let before = harness.client(ann).me().unwrap().position[0];
            harness.frame();
            let speed = (before - harness.client(ann).me().unwrap().position[0]) * 144.0;
            assert!((7.5..8.5).contains(&speed), "{speed}");
        }
    });
}

#[test]
fn a_rider_is_drawn_standing_on_its_lift() {
    at_each_rate(["ann"], |harness, [ann], _| {
        harness
            .server_mut()
            .command(&format!("tp ann {}", LIFT_X + 1.0))
            .unwrap();
        harness.run(ms(3000));
        let mut platforms = Vec::new();
        for _ in 0..300 {
            harness.frame();
            let client = harness.client(ann);
            client.platforms(&mut platforms);
            let deck = platforms[0].aabb().max().to_tiles()[1];
            assert!((client.me().unwrap().position[1] - deck).abs() < 0.001);
        }
    });
}

#[test]
fn a_correction_is_smoothed_on_screen() {
    at_each_rate(["ann"], |harness, [ann], _| {
        harness
            .server_mut()
            .command(&format!("tp ann {}", SPAWN_X - 1.0))
            .unwrap();
        for _ in 0..200 {
            let before = harness.client(ann).me().unwrap().position[0];
            harness.frame();
            let step = before - harness.client(ann).me().unwrap().position[0];
            assert!((0.0..0.1).contains(&step), "{step}");
        }
        assert_eq!(harness.client(ann).me().unwrap().position[0], SPAWN_X - 1.0);
        assert_eq!(harness.client(ann).stats().corrections, 1);
    });
}

#[test]
fn two_dig_one_tile_and_it_drops_once() {
    at_each_rate(["ann", "bob"], |harness, seats, rates| {
        let tile = [103, GROUND - 1];
        for seat in seats {
            harness.client_mut(seat).act(Action::Dig(tile)).unwrap();
        }
        harness.run(rates.duration_of(1) + ms(14));
        assert_eq!(harness.server().world().terrain.tile(tile), Some(DIRT));
        for _ in 0..144 {
            assert_eq!(
                seats.map(|seat| harness.client(seat).tiles().get(tile)),
                [Some(AIR); 2]
            );
            harness.frame();
        }
        assert_eq!(drops(harness).len(), 1);
        let events = seats.into_iter().flat_map(|seat| harness.take_events(seat));
        assert_eq!(
            events
                .filter(|event| matches!(event, ClientEvent::Denied(Action::Dig(_))))
                .count(),
            1
        );
        harness.assert_converged();
    });
}

#[test]
fn two_reach_for_one_item_and_the_losers_gain_is_undone() {
    at_each_rate(["ann", "bob"], |harness, seats, rates| {
        harness
            .client_mut(seats[0])
            .act(Action::Dig([103, GROUND - 1]))
            .unwrap();
        harness.run(ms(500));
        let item = drops(harness)[0];
        for seat in seats {
            harness.client_mut(seat).act(Action::Take(item)).unwrap();
        }
        harness.run(rates.duration_of(1) + ms(14));
        let dirt = |harness: &mut Harness<Mine>| {
            seats.map(|seat| harness.client(seat).owned().unwrap().dirt)
        };
        assert_eq!(dirt(harness), [1, 1]);
        harness.run(ms(1000));
        assert_eq!(dirt(harness).iter().sum::<u32>(), 1);
        assert_eq!(drops(harness), []);
        harness.assert_converged();
    });
}

#[test]
fn a_predicted_edit_that_the_server_refuses_is_taken_back() {
    at_each_rate(["ann", "bob"], |harness, [ann, bob], rates| {
        harness
            .client_mut(ann)
            .act(Action::Dig([103, GROUND - 1]))
            .unwrap();
        harness.run(ms(500));
        let (item, tile) = (drops(harness)[0], [105, GROUND]);
        harness.client_mut(bob).act(Action::Take(item)).unwrap();
        harness.run(ms(500));

        // Ann's client believes in the item, and builds with it.
        harness.client_mut(ann).act(Action::Take(item)).unwrap();
        harness.client_mut(ann).act(Action::Place(tile)).unwrap();
        harness.run(rates.duration_of(1) + ms(14));
        assert_eq!(harness.client(ann).tiles().get(tile), Some(DIRT));
        harness.run(ms(1000));
        assert_eq!(harness.client(ann).tiles().get(tile), Some(AIR));
        assert_eq!(harness.server().world().terrain.tile(tile), Some(AIR));
        harness.assert_converged();
    });
}

#[test]
fn a_predicted_event_comes_once_to_its_owner_and_once_to_the_others() {
    at_each_rate(["ann", "bob"], |harness, [ann, bob], rates| {
        harness.input_mut(ann).jump = true;
        harness.frame();
        harness.input_mut(ann).jump = false;
        harness.run(rates.duration_of(1) + ms(7));
        assert_eq!(game_events(harness, ann), [Event::Jumped]);
        harness.run(ms(1000));
        assert_eq!(game_events(harness, ann), []);
        assert_eq!(game_events(harness, bob), [Event::Jumped]);
    });
}

#[test]
fn everything_converges_after_a_two_second_stall() {
    at_each_rate(["ann", "bob"], |harness, [ann, bob], rates| {
        harness.input_mut(ann).left = true;
        harness.run(ms(300));
        harness.link(ann).stall(ms(2000));
        harness.run(ms(100));
        harness.input_mut(ann).left = false;
        harness
            .client_mut(ann)
            .act(Action::Dig([90, GROUND - 1]))
            .unwrap();
        harness
            .client_mut(bob)
            .act(Action::Dig([95, GROUND - 1]))
            .unwrap();
        harness.run(ms(3500));
        // The server repeated her last input for as long as it heard nothing.
        assert!(x_of(harness, ann) < SPAWN_X - 3.0);
        assert_eq!(drops(harness).len(), 2);
        harness.assert_converged();

        let stats = harness.client(ann).stats();
        assert!(
            stats.corrections > 0 && rates.duration_of(stats.predicted_ticks) < ms(300),
            "{stats:?}"
        );
        harness.input_mut(ann).jump = true;
        harness.run(ms(2000));
        assert_eq!(harness.client(ann).stats().corrections, stats.corrections);
    });
}

#[test]
fn clients_recover_when_the_server_or_their_own_frames_stall() {
    for server_stalls in [true, false] {
        let mut server = server();
        let mut client = server.connect_local("ann");
        let mut frames = |count, server_runs: bool, client_runs: bool| {
            for n in 0..count {
                if server_runs {
                    server.advance(ms(5));
                }
                if client_runs {
                    let jump = n % 40 < 20;
                    client.update(
                        ms(5),
                        crate::game::Input {
                            jump,
                            ..Default::default()
                        },
                    );
                }
            }
            client.stats()
        };
        frames(400, true, true);
        // The lost time is never made up, as when ticks are dropped or a frame time is clamped.
        frames(1000, !server_stalls, server_stalls);
        let settled = frames(1600, true, true);
        let later = frames(400, true, true);
        assert!(
            later.predicted_ticks <= 3 && later.buffered < ms(40),
            "{later:?}"
        );
        assert_eq!(later.corrections, settled.corrections);
    }
}

#[test]
fn prediction_holds_through_a_pause_and_a_change_of_rates() {
    at_each_rate(["ann"], |harness, [ann], _| {
        harness.input_mut(ann).left = true;
        harness.run(ms(500));
        harness.server_mut().set_paused(true);
        harness.run(ms(500));
        let (tick, drawn) = (
            harness.server().status().tick,
            harness.client(ann).me().unwrap().position,
        );
        harness.run(ms(3000));
        assert!(harness.client(ann).is_paused());
        assert_eq!(
            (
                harness.server().status().tick,
                harness.client(ann).me().unwrap().position
            ),
            (tick, drawn)
        );

        harness.server_mut().set_paused(false);
        harness.run(ms(500));
        assert_eq!(harness.client(ann).stats().corrections, 0);
        harness.server_mut().command("rates 25 100 10").unwrap();
        harness.run(ms(3000));
        assert_eq!(
            harness.client(ann).clock().unwrap().rates().to_string(),
            "25/100/10"
        );
        let corrections = harness.client(ann).stats().corrections;
        harness.input_mut(ann).left = false;
        harness.run(ms(1000));
        assert_eq!(harness.client(ann).stats().corrections, corrections);
        harness.assert_converged();
        harness.replay().verify().unwrap();
    });
}
