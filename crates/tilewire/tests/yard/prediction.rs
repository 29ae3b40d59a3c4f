//! What clients draw of solid and predicted entities, at 100 ms and 144 frames a second.

use tilewire::testing::{Harness, Seat};
use tilewire::{Client, EntityId, Identity, Secret, Seen, Server};

use crate::game::{
    Action, BULLET_SPEED, CRATE, GROUND, PLAYER, RUN_SPEED, Rules, Thing, View, Yard, edit, ms,
    online, rates, run,
};

const LOSSES: [f64; 2] = [0.0, 0.05];
const HEAD: f64 = GROUND + PLAYER[1];
/// How far a runner gets in a frame.
const STRIDE: f64 = RUN_SPEED as f64 / 144.0;

fn drawn(harness: &Harness<Yard>, seat: Seat, id: EntityId) -> [f64; 2] {
    harness.client(seat).entity(id).unwrap().position
}

fn corrections(harness: &Harness<Yard>, seat: Seat) -> u64 {
    harness.client(seat).stats().corrections
}

fn bullets(harness: &Harness<Yard>, seat: Seat) -> Vec<Seen<'_, Yard>> {
    let entities = harness.client(seat).entities();
    entities.filter(|it| *it.view == View::Bullet).collect()
}

#[test]
fn standing_on_a_player_on_a_crate_needs_no_correction() {
    for loss in LOSSES {
        let players = [[50.0, GROUND + 1.0], [50.0, HEAD + 1.0]];
        let (mut harness, seats, _) = online(loss, players, [([50.0, GROUND], CRATE)]);
        let before = seats.map(|seat| corrections(&harness, seat));
        harness.run(ms(2000));
        assert_eq!(seats.map(|seat| corrections(&harness, seat)), before);
        assert_eq!(
            seats.map(|seat| harness.client(seat).me().unwrap().position),
            players
        );
        harness.assert_converged();
    }
}

#[test]
fn a_stack_that_runs_is_one_on_every_screen() {
    for loss in LOSSES {
        let players = [0.0, 1.0, 2.0].map(|level| [50.0, GROUND + level * PLAYER[1]]);
        let (mut harness, seats, []) = online(loss, players, []);
        let ids = seats.map(|seat| harness.entity(seat).id());
        *harness.input_mut(seats[0]) = run(1);
        harness.run(ms(600));
        let before = seats.map(|seat| corrections(&harness, seat));
        for _ in 0..300 {
            harness.frame();
            for seat in seats {
                let xs = ids.map(|id| drawn(&harness, seat, id)[0]);
                assert!(xs.iter().all(|x| (x - xs[0]).abs() < 0.01), "{xs:?}");
            }
        }
        assert_eq!(seats.map(|seat| corrections(&harness, seat)), before);
        assert!(drawn(&harness, seats[2], ids[2])[0] > 70.0);
    }
}

#[test]
fn a_cart_that_only_the_server_moves_is_ridden() {
    let (mut harness, [ann], [cart]) = online(
        0.05,
        [[50.0, GROUND + 1.0]],
        [([50.0, GROUND], Thing::Cart)],
    );
    edit(&mut harness, |world| {
        (world.entities.get_mut(cart).unwrap().body).set_velocity_x(6.0);
    });
    harness.run(ms(600));
    let before = corrections(&harness, ann);
    harness.run(ms(2000));
    let [me, cart] = [harness.entity(ann).id(), cart].map(|id| drawn(&harness, ann, id)[0]);
    assert!((me - cart).abs() < 0.001 && me > 60.0, "{me} on {cart}");
    assert_eq!(corrections(&harness, ann), before);
}

#[test]
fn a_crate_is_pushed_with_no_correction_and_a_bystander_sees_no_gap() {
    for loss in LOSSES {
        let players = [[50.0, GROUND], [45.0, GROUND]];
        let (mut harness, [ann, bob], [load]) = online(loss, players, [([53.0, GROUND], CRATE)]);
        let (pusher, before) = (harness.entity(ann).id(), corrections(&harness, ann));
        *harness.input_mut(ann) = run(1);
        for frame in 0..400 {
            harness.frame();
            for seat in [ann, bob] {
                let [front, back] = [load, pusher].map(|id| drawn(&harness, seat, id)[0]);
                let gap = front - back - PLAYER[0];
                assert!(
                    gap > -0.1 && (frame < 120 || gap.abs() < 0.01),
                    "{gap} in frame {frame}"
                );
            }
        }
        assert_eq!(corrections(&harness, ann), before);
    }
}

#[test]
fn a_crate_that_two_push_in_turn_passes_between_the_timelines_smoothly() {
    for loss in LOSSES {
        let players = [[50.0, GROUND], [49.0, GROUND]];
        let (mut harness, seats, [load]) = online(loss, players, [([51.0, GROUND], CRATE)]);
        let mut last = seats.map(|seat| drawn(&harness, seat, load)[0]);
        // The second keeps up, stays behind, and catches up again when the first has stopped.
        for (runs, frames) in [([1, 1], 200), ([1, 0], 150), ([0, 1], 200), ([1, 1], 100)] {
            for (seat, way) in seats.into_iter().zip(runs) {
                *harness.input_mut(seat) = run(way);
            }
            for _ in 0..frames {
                harness.frame();
                let now = seats.map(|seat| drawn(&harness, seat, load)[0]);
                for step in [0, 1].map(|seat| now[seat] - last[seat]) {
                    assert!((-0.001..3.5 * STRIDE).contains(&step), "a step of {step}");
                }
                last = now;
            }
        }
        seats
            .iter()
            .for_each(|&seat| *harness.input_mut(seat) = run(0));
        harness.run(ms(2000));
        harness.assert_converged();
    }
}

#[test]
fn two_who_walk_into_each_other_come_to_rest_on_both_screens() {
    let (mut harness, seats, []) = online(0.05, [[50.0, GROUND], [58.0, GROUND]], []);
    let ids = seats.map(|seat| harness.entity(seat).id());
    *harness.input_mut(seats[0]) = run(1);
    *harness.input_mut(seats[1]) = run(-1);
    harness.run(ms(2000));
    let met = seats.map(|seat| harness.entity(seat).body.position().to_tiles());
    for _ in 0..200 {
        harness.frame();
        for seat in seats {
            assert_eq!(ids.map(|id| drawn(&harness, seat, id)), met);
        }
    }
}

#[test]
fn a_bullet_is_drawn_at_once_and_once_and_flies_straight() {
    for (loss, is_action) in [(0.0, false), (0.0, true), (0.05, false), (0.05, true)] {
        let (mut harness, [ann, bob], []) = online(loss, [[50.0, GROUND], [40.0, GROUND]], []);
        for _ in 0..4 {
            let tick = harness.client(ann).clock().unwrap().tick();
            match is_action {
                true => harness.client_mut(ann).act(Action::Fire).unwrap(),
                false => harness.input_mut(ann).fire = true,
            }
            harness.frame();
            harness.input_mut(ann).fire = false;
            harness.run_until(ms(20), |it| it.client(ann).clock().unwrap().tick() > tick);
            let first = bullets(&harness, ann)[0];
            let (first_id, mut x) = (first.first_id, first.position[0]);
            assert!(first.id.is_provisional() && x - 50.375 < 0.25);
            assert_eq!(harness.client(ann).entities().count(), 3);

            let (mut frames, mut is_confirmed, mut is_seen_by_bob) = (0, false, false);
            for frame in 0..200 {
                harness.frame();
                is_seen_by_bob |= bullets(&harness, bob).len() == 1;
                match bullets(&harness, ann)[..] {
                    [] => {}
                    [bullet] => {
                        let step =
                            bullet.position[0] - std::mem::replace(&mut x, bullet.position[0]);
                        let expected = f64::from(BULLET_SPEED) / 144.0;
                        assert!((step / expected - 1.0).abs() < 0.06, "a step of {step}");
                        assert_eq!((bullet.first_id, frames), (first_id, frame));
                        is_confirmed |= !bullet.id.is_provisional();
                        frames += 1;
                    }
                    _ => panic!("the bullet is doubled"),
                }
            }
            assert!(is_confirmed && is_seen_by_bob && (90..100).contains(&frames));
        }
    }
}

#[test]
fn a_bullet_that_lasts_for_one_update_does_not_come_back() {
    for frame_rate in [144, 12] {
        let (harness, [ann], []) = online(0.05, [[50.0, GROUND]], []);
        let mut harness = harness.with_frame_rate(frame_rate);
        harness.run(ms(2000));
        for steps_left in (1..6).cycle().take(15) {
            let throw = Action::Throw(Thing::Bullet { steps_left });
            harness.client_mut(ann).act(throw).unwrap();
            harness.run(ms(170));
            for _ in 0..frame_rate / 3 {
                assert_eq!(
                    bullets(&harness, ann).len(),
                    0,
                    "{steps_left} at {frame_rate}"
                );
                harness.frame();
            }
        }
    }
}

#[test]
fn a_spawn_that_is_predicted_no_more_is_still_drawn_once() {
    let (mut harness, [ann], []) = online(0.05, [[50.0, GROUND]], []);
    let throw = Action::Throw(Thing::Arrow { steps_left: 20 });
    harness.client_mut(ann).act(throw).unwrap();
    harness.run(ms(30));
    let first_ids =
        |it: &Harness<Yard>| Vec::from_iter(it.client(ann).entities().map(|it| it.first_id));
    let at_first = first_ids(&harness);
    assert!(at_first[1].is_provisional());
    for _ in 0..200 {
        harness.frame();
        assert_eq!(first_ids(&harness), at_first);
    }
}

#[test]
fn spawns_that_the_client_cannot_foresee_rename_no_bullet() {
    let (mut harness, [ann], []) = online(0.0, [[50.0, GROUND]], []);
    (harness.client_mut(ann).act(Action::Throw(Thing::Flare))).unwrap();
    harness.run(ms(300));
    harness.client_mut(ann).act(Action::Fire).unwrap();
    harness.run(ms(30));
    let first_id = bullets(&harness, ann)[0].first_id;
    harness.run(ms(400));
    assert_eq!(bullets(&harness, ann)[0].first_id, first_id);
}

#[test]
fn a_local_player_s_bullet_flies_straight_too() {
    let mut harness = Harness::new(Server::new(Yard::world(), tilewire::Rates::default()));
    let ann = harness.join("ann");
    harness.run(ms(3000));
    harness.client_mut(ann).act(Action::Fire).unwrap();
    harness.run(ms(30));
    for _ in 0..60 {
        let before = bullets(&harness, ann)[0].position[0];
        harness.frame();
        let step = bullets(&harness, ann)[0].position[0] - before;
        assert!(
            (step * 144.0 / f64::from(BULLET_SPEED) - 1.0).abs() < 0.06,
            "{step}"
        );
    }
}

#[test]
fn a_coin_goes_when_it_is_touched_and_the_own_view_is_predicted() {
    let (mut harness, [ann], [coin]) =
        online(0.05, [[50.0, GROUND]], [([52.0, GROUND], Thing::Coin)]);
    let before = corrections(&harness, ann);
    *harness.input_mut(ann) = run(1);
    harness.input_mut(ann).aim = 7;
    harness.run(ms(25));
    for _ in 0..144 {
        let client = harness.client(ann);
        let has_it = client.body().unwrap().aabb().max().to_tiles()[0] > 52.0;
        let (aim, coins) = (7, has_it.into());
        assert_eq!(client.entity(coin).is_none(), has_it);
        assert_eq!(*client.me().unwrap().view, View::Player { aim, coins });
        harness.frame();
    }
    assert_eq!(
        (harness.client(ann).owned(), corrections(&harness, ann)),
        (Some(&1), before)
    );
}

#[test]
fn a_coin_that_another_takes_first_is_given_up() {
    let players = [[50.0, GROUND], [54.75, GROUND]];
    let (mut harness, seats, _) = online(0.0, players, [([52.0, GROUND], Thing::Coin)]);
    *harness.input_mut(seats[0]) = run(1);
    *harness.input_mut(seats[1]) = run(-1);
    harness.run_until(ms(400), |it| {
        seats
            .iter()
            .all(|&seat| it.client(seat).owned() == Some(&1))
    });
    harness.run(ms(2000));
    assert_eq!(
        seats.map(|seat| *harness.client(seat).owned().unwrap()),
        [1, 0]
    );
    harness.assert_converged();
}

#[test]
fn an_aim_turns_in_every_frame_at_a_loss_and_in_a_replay() {
    let (mut harness, [ann, bob], []) = online(0.05, [[50.0, GROUND], [60.0, GROUND]], []);
    let (id, mut live, mut replayed) = (harness.entity(bob).id(), Vec::new(), Vec::new());
    let note = |client: &Client<Yard>, aims: &mut Vec<f32>| {
        let aim = |view: &View| match *view {
            View::Player { aim, .. } => aim.into(),
            _ => 0.0,
        };
        let drawn = client.entity(id).map(|seen| seen.blend(aim));
        aims.extend(drawn.filter(|aim| (30.0..180.0).contains(aim)));
    };
    for aim in 0..=255 {
        harness.input_mut(bob).aim = aim;
        harness.frame();
        note(harness.client(ann), &mut live);
    }
    let mut client = Client::replay(&harness.replay());
    while !client.playback().unwrap().is_finished() {
        client.update(ms(7), run(0));
        note(&client, &mut replayed);
    }
    for aims in [live, replayed] {
        assert!(
            aims.len() > 140 && aims.is_sorted_by(|a, b| a < b),
            "{aims:?}"
        );
    }
}

#[test]
fn a_brawl_converges_and_replays() {
    let things = [
        ([51.0, GROUND], CRATE),
        ([51.0, 6.0], CRATE),
        ([56.0, GROUND], Thing::Coin),
    ];
    let players = [[50.0, GROUND], [53.0, GROUND], [53.0, HEAD]];
    let (mut harness, seats, _) = online(0.05, players, things);
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        for seat in seats {
            let input = harness.input_mut(seat);
            (input.run, input.jump, input.fire) = (rng.i8(-1..=1), rng.bool(), rng.u8(..8) == 0);
            let is_meant = rng.u8(..20) == 0;
            if rng.u8(..8) == 0 {
                (harness.client_mut(seat).act(Action::Rampage { is_meant })).unwrap();
            }
        }
        harness.run(ms(100));
    }
    seats
        .iter()
        .for_each(|&seat| *harness.input_mut(seat) = run(0));
    harness.run(ms(3000));
    harness.assert_converged();
    harness.replay().verify().unwrap();
    harness.replay().check_determinism().unwrap();
}

#[test]
fn a_stack_that_was_saved_holds_and_is_predicted() {
    let folder = tempfile::tempdir().unwrap();
    let open = || {
        let server = Server::open(Rules, folder.path(), rates(), |_| Yard::world()).unwrap();
        let mut harness = Harness::new(server).with_lag(ms(100), ms(0));
        let ann = harness.join(Identity::new("ann").with_secret(Secret::from_bytes([1; 32])));
        harness.run(ms(2000));
        (harness, ann)
    };
    let (mut harness, ann) = open();
    let id = harness.entity(ann).id();
    let top = edit(&mut harness, |world| {
        world.entities.get_mut(id).unwrap().body = Yard::body([49.25, GROUND], PLAYER);
        let mut add = |y| {
            world
                .entities
                .spawn(Yard::body([50.0, y], [1.0; 2]), CRATE)
                .id()
        };
        [4.0, 5.0, 6.0].map(&mut add)[2]
    });
    harness.client_mut(ann).act(Action::Fire).unwrap();
    harness.run(ms(200));
    harness.server_mut().stop().unwrap();
    drop(harness);

    let (mut harness, ann) = open();
    let before = corrections(&harness, ann);
    *harness.input_mut(ann) = run(1);
    harness.run(ms(1000));
    let ([x, _], top) = (
        harness.client(ann).me().unwrap().position,
        drawn(&harness, ann, top),
    );
    assert!(x > 55.0 && (top[0] - x - PLAYER[0]).abs() < 0.001 && top[1] == 6.0);
    assert_eq!(corrections(&harness, ann), before);
}
