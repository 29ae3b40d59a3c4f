//! What players are told, beside what they are not.

use tilewire::ClientEvent;
use tilewire::testing::{Harness, Seat};

use super::fog::{Action, Event, Fog, HEARINGS, body_at, throw};
use crate::support::{lagged, ms};

pub(super) fn seated<const N: usize>(names: [&str; N]) -> (Harness<Fog>, [Seat; N]) {
    let mut harness = lagged(Fog::server()).with_loss(0.05).with_frame_rate(60);
    // One by one, so that their ids are in this order.
    let seats = names.map(|name| {
        let seat = harness.join(name);
        harness.run_until(ms(3000), |it| it.client(seat).player().is_some());
        seat
    });
    harness.run(ms(1300));
    (harness, seats)
}

/// Does something, and lets everyone hear of it.
pub(super) fn act(harness: &mut Harness<Fog>, seat: Seat, action: Action) {
    harness.client_mut(seat).act(action).unwrap();
    harness.run(ms(700));
}

pub(super) fn sees(harness: &Harness<Fog>, viewer: Seat, other: Seat) -> bool {
    harness
        .client(viewer)
        .entity(harness.entity(other).id())
        .is_some()
}

pub(super) fn heard(harness: &mut Harness<Fog>, seat: Seat) -> Vec<Event> {
    let events = harness.take_events(seat).into_iter();
    let of_game = events.filter_map(|event| match event {
        ClientEvent::Game(event) => Some(event),
        _ => None,
    });
    of_game.collect()
}

#[test]
fn a_team_is_seen_from_any_distance_with_its_events() {
    let (mut harness, [ann, amy, bob]) = seated(["ann", "amy", "bob"]);
    act(&mut harness, amy, Action::Warp([500.0, 20.0]));
    act(&mut harness, amy, Action::Charge(3));
    assert!(sees(&harness, ann, amy) && sees(&harness, amy, ann));
    assert!(!sees(&harness, bob, amy) && !sees(&harness, amy, bob));
    assert_eq!(heard(&mut harness, ann), [Event::Charged(3)]);
    assert_eq!(heard(&mut harness, bob), []);
    harness.assert_converged();
}

#[test]
fn a_distant_entity_that_is_near_nobody_is_shown_while_it_is_listed_and_not_hidden() {
    let (mut harness, [ann]) = seated(["ann"]);
    let beacon = throw(harness.server_mut(), body_at([2.0, 20.0]));
    for (charge, is_cloaked, is_seen) in [
        (255, false, true),
        (255, true, false),
        (255, false, true),
        (0, false, false),
    ] {
        harness.server_mut().edit(|rooms| {
            let entities = &mut rooms.get_mut("main").unwrap().entities;
            let state = &mut entities.get_mut(beacon).unwrap().state;
            (state.charge, state.is_cloaked) = (charge, is_cloaked);
        });
        harness.run(ms(700));
        assert_eq!(harness.client(ann).entity(beacon).is_some(), is_seen);
    }
}

#[test]
fn an_event_reaches_those_who_can_hear_it() {
    let (mut harness, seats @ [_, amy, _]) = seated(["ann", "amy", "bob"]);
    act(&mut harness, amy, Action::TellTeam);
    act(&mut harness, amy, Action::Bang);
    act(&mut harness, amy, Action::Warp([130.0, 20.0]));
    act(&mut harness, amy, Action::Bang);
    let [team, here, there] = [
        Event::ToTeam(b'a'),
        Event::Bang([100.0, 20.0]),
        Event::Bang([130.0, 20.0]),
    ];
    let expected = [
        vec![team.clone(), here.clone()],
        vec![team, here.clone(), there],
        vec![here],
    ];
    assert_eq!(seats.map(|seat| heard(&mut harness, seat)), expected);
}

#[test]
fn the_game_is_asked_once_who_hears_of_an_entitys_end() {
    let (mut harness, [ann]) = seated(["ann"]);
    let ball = throw(harness.server_mut(), body_at([105.0, 20.0]));
    harness.run(ms(700));
    HEARINGS.set(0);
    act(&mut harness, ann, Action::Destroy(ball));
    assert_eq!(heard(&mut harness, ann), [Event::Hit(ball)]);
    assert_eq!(HEARINGS.get(), 1);
}

#[test]
fn one_who_leaves_a_room_does_not_overhear_its_last_events() {
    let (mut harness, [zoe, bob]) = seated(["zoe", "bob"]);
    (harness.server_mut()).edit(|rooms| rooms.add("cellar", Fog.world()).unwrap());
    act(&mut harness, zoe, Action::Enter("cellar".into()));
    assert_eq!(harness.client(zoe).room(), "cellar");
    assert_eq!(heard(&mut harness, bob), [Event::ToTeam(b'b')]);
    assert_eq!(heard(&mut harness, zoe), []);
}

#[test]
fn a_blind_shot_hits() {
    let (mut harness, [ann, bob]) = seated(["ann", "bob"]);
    act(&mut harness, bob, Action::Cloak(true));
    act(&mut harness, ann, Action::Shoot([100.25, 20.25]));
    let target = harness.entity(bob).id();
    assert_eq!(heard(&mut harness, ann), [Event::Hit(target)]);
}

#[test]
fn a_ball_that_comes_into_sight_is_told_within_the_flights_tolerance() {
    let mut harness = Harness::new(Fog::server()).with_frame_rate(60);
    let [ann, bob] = ["ann", "bob"].map(|name| harness.join(name));
    harness.run(ms(500));
    act(&mut harness, bob, Action::Warp([130.0, 20.0]));
    let body = body_at([125.0, 25.0]).with_velocity([-14.0, 30.0]);
    let ball = throw(harness.server_mut(), body.with_acceleration([0.0, -20.0]));
    let mut checks = [0, 0];
    for _ in 0..400 {
        harness.frame();
        let world = harness.server().world();
        let (tick, truth) = (
            world.clock().tick(),
            world.entities.get(ball).unwrap().body.position(),
        );
        for (seat, checks) in [ann, bob].into_iter().zip(&mut checks) {
            let client = harness.client_mut(seat);
            client.show_interpolation(false);
            if let Some(seen) = client
                .entity(ball)
                .filter(|_| client.stats().update_age.is_zero())
            {
                let errors =
                    [0, 1].map(|axis| (seen.position[axis] - truth.to_tiles()[axis]).abs());
                assert!(
                    errors.iter().all(|&it| it <= 1.0 / 32.0),
                    "{errors:?} in tick {tick}"
                );
                *checks += 1;
            }
        }
    }
    assert!(checks.iter().all(|&count| count > 15), "{checks:?}");
}

#[test]
fn random_hiding_over_lossy_links_converges_and_replays() {
    let (mut harness, seats) = seated(["ann", "amy", "bob"]);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..4 {
        for _ in 0..60 {
            let seat = seats[rng.usize(..3)];
            let action = match rng.u8(..4) {
                0 => Action::Cloak(rng.bool()),
                1 => Action::Charge(rng.u8(253..)),
                _ => Action::Warp([
                    rng.choice([20.0, 105.0, 115.0, 400.0]).unwrap(),
                    60.0 * rng.f64(),
                ]),
            };
            harness.client_mut(seat).act(action).unwrap();
            harness.run(ms(rng.u64(..60)));
        }
        harness.run(ms(1500));
        harness.assert_converged();
    }
    harness.replay().check_determinism().unwrap();
}
