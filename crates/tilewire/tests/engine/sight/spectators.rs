//! Clients that watch with no body.

use tilewire::channel::Channel;
use tilewire::codec::{Login, encode};
use tilewire::testing::{Harness, Seat};
use tilewire::{
    ActError, Camera, Client, ClientEvent, Disconnect, Identity, Server, Settings, TileMap, World,
};

use super::fog::{Action, Event, Fog, body_at, rates, throw};
use super::teams::{act, heard, seated, sees};
use crate::support::{RawClient, claim, lagged, ms};

fn watch(harness: &mut Harness<Fog>, identity: impl Into<Identity>) -> Seat {
    let seat = harness.join(identity.into().spectating());
    harness.run(ms(1000));
    seat
}

fn steer(harness: &mut Harness<Fog>, seat: Seat, steer: impl FnOnce(&mut Camera)) {
    steer(harness.client_mut(seat).camera().unwrap());
    harness.run(ms(1000));
}

fn reason(harness: &Harness<Fog>, seat: Seat) -> String {
    let reason = harness.client(seat).disconnect_reason();
    reason.map_or("none".into(), Disconnect::to_string)
}

fn add_room(harness: &mut Harness<Fog>, name: &str, world: World<Fog>) {
    (harness.server_mut()).edit(|rooms| rooms.add(name, world).unwrap());
}

#[test]
fn by_default_nobody_may_watch() {
    let mut harness = Harness::new(crate::support::server());
    let eve = harness.join(Identity::new("eve").spectating());
    let mut local = (harness.server_mut()).connect_local(Identity::new("host").spectating());
    harness.run(ms(500));
    local.update(ms(10), Default::default());
    for client in [harness.client(eve), &local] {
        let refusal = Disconnect::Refused("this server does not let you watch".into());
        assert_eq!(
            (client.disconnect_reason(), client.room()),
            (Some(&refusal), "")
        );
    }
}

#[test]
fn a_follower_is_shown_just_what_its_player_is() {
    let (mut harness, [ann, bob]) = seated(["ann", "bob"]);
    let eve = watch(&mut harness, "eve");
    let connected = harness.take_events(eve).into_iter().next();
    assert!(matches!(connected, Some(ClientEvent::Connected(id)) if id.is_spectator()));
    assert_eq!(harness.client(eve).player(), harness.client(ann).player());
    assert_eq!(harness.client(eve).players().len(), 2);
    assert_eq!(
        harness.client_mut(eve).act(Action::Bang),
        Err(ActError::NotPlaying)
    );
    assert!(harness.client_mut(ann).camera().is_none());

    *harness.input_mut(eve) = [5, 0];
    act(&mut harness, bob, Action::Cloak(true));
    act(&mut harness, bob, Action::TellTeam);
    act(&mut harness, ann, Action::TellTeam);
    assert!(!sees(&harness, eve, bob));
    assert_eq!(heard(&mut harness, eve), [Event::ToTeam(b'a')]);
    harness.assert_converged();

    steer(&mut harness, eve, Camera::follow_next);
    assert_eq!(
        harness.client(eve).me().unwrap().id,
        harness.entity(bob).id()
    );
    assert_eq!(harness.client(eve).owned(), Some(&b'b'));
    harness.assert_converged();
}

#[test]
fn the_followed_player_is_interpolated_and_its_predicted_events_come_once() {
    let (mut harness, [ann]) = seated(["ann"]);
    let eve = watch(&mut harness, "eve");
    harness.run(ms(4000));
    *harness.input_mut(ann) = [-6, 0];
    harness.run(ms(500));
    let mut last = harness.client(eve).me().unwrap().position[0];
    for _ in 0..120 {
        harness.frame();
        let x = harness.client(eve).me().unwrap().position[0];
        let step = std::mem::replace(&mut last, x) - x;
        assert!((step - 0.1).abs() < 0.02, "{step}");
    }
    *harness.input_mut(ann) = [0, 0];
    harness.run(ms(1000));
    let (own, watched) = (heard(&mut harness, ann), heard(&mut harness, eve));
    assert!(watched.len().abs_diff(own.len()) <= 2 && own.len() > 140);
    assert!(watched.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn a_free_camera_sees_all_that_is_around_it() {
    let (mut harness, [ann]) = seated(["ann"]);
    let ball = throw(harness.server_mut(), body_at([590.0, 20.0]));
    let eve = watch(&mut harness, "eve");
    act(&mut harness, ann, Action::Cloak(true));
    steer(&mut harness, eve, |camera| camera.move_to([130.0, 20.0]));
    let client = harness.client(eve);
    assert!(client.player().is_none() && client.me().is_none() && client.owned().is_none());
    assert!(sees(&harness, eve, ann));
    harness.assert_converged();

    harness.take_events(eve);
    for x in 130..560 {
        (harness.client_mut(eve).camera().unwrap()).move_to([x.into(), 20.0]);
        harness.frame();
        assert!(harness.client(eve).tiles().get([x, 20]).is_some());
    }
    assert!(harness.client(eve).entity(ball).is_some() && !sees(&harness, eve, ann));
    assert!(harness.take_events(eve).is_empty());
    for far in [f64::MAX, f64::NEG_INFINITY, f64::NAN] {
        steer(&mut harness, eve, |camera| camera.move_to([far; 2]));
        harness.assert_converged();
    }
}

#[test]
fn a_follower_goes_through_doors_and_turns_to_another_when_its_player_leaves() {
    let (mut harness, [ann, bob]) = seated(["ann", "bob"]);
    add_room(&mut harness, "hall", Fog.world());
    let eve = watch(&mut harness, "eve");
    act(&mut harness, ann, Action::Enter("hall".into()));
    assert_eq!(harness.client(eve).room(), "hall");
    assert_eq!(heard(&mut harness, eve), [Event::ToTeam(b'a')]);
    harness.assert_converged();

    for (leaver, followed) in [(ann, harness.client(bob).player()), (bob, None)] {
        harness.client_mut(leaver).quit();
        harness.run(ms(1000));
        assert_eq!(
            (harness.client(eve).room(), harness.client(eve).player()),
            ("main", followed)
        );
        harness.assert_converged();
    }
    let amy = harness.join("amy");
    harness.run(ms(1500));
    assert_eq!(
        harness.client(eve).me().unwrap().id,
        harness.entity(amy).id()
    );
}

#[test]
fn a_camera_wakes_no_room_and_outlives_the_one_that_it_is_in() {
    let (mut harness, [_]) = seated(["ann"]);
    let small = |width| World::new(Fog, TileMap::new([width, 8], 1).unwrap());
    let mut attic = small(40);
    attic
        .entities
        .spawn(body_at([5.0, 5.0]), Default::default());
    add_room(&mut harness, "attic", attic);
    let eve = watch(&mut harness, "eve");
    steer(&mut harness, eve, |camera| {
        camera.move_to_room("attic", [0.0; 2]);
        camera.move_to([5.0; 2]);
    });
    let client = harness.client(eve);
    assert_eq!((client.room(), client.entities().count()), ("attic", 1));
    let behind = harness.server().rooms().clock().time() - client.render_time();
    assert!(!harness.server().rooms().is_awake("attic") && behind < ms(300));
    harness.assert_converged();

    harness.server_mut().edit(|rooms| {
        rooms.remove("attic").unwrap();
        rooms.add("attic", small(200)).unwrap();
    });
    harness.run(ms(1000));
    assert_eq!(harness.client(eve).tiles().size(), [200, 8]);
    harness.assert_converged();

    (harness.server_mut()).edit(|rooms| rooms.remove("attic").unwrap());
    harness.run(ms(1000));
    assert_eq!(harness.client(eve).room(), "main");
    harness.assert_converged();
}

#[test]
fn a_camera_in_a_sleeping_room_hears_what_the_operator_says_once() {
    let (mut harness, [ann]) = seated(["ann"]);
    add_room(&mut harness, "attic", Fog.world());
    let eve = watch(&mut harness, "eve");
    steer(&mut harness, eve, |it| it.move_to_room("attic", [5.0; 2]));
    harness.server_mut().command("say closing soon").unwrap();
    harness.run(ms(1000));
    assert!(!harness.server().rooms().is_awake("attic"));

    let mut replay = Client::replay(&harness.replay());
    replay.camera().unwrap().move_to_room("attic", [5.0; 2]);
    let replayed = (0..100).flat_map(|_| replay.update(ms(100), [0, 0]));
    let [live, played] = [eve, ann].map(|seat| harness.take_events(seat));
    for events in [live, played, replayed.collect()] {
        let said = events.iter().filter_map(|event| match event {
            ClientEvent::Said(text) => Some(text),
            _ => None,
        });
        assert_eq!(Vec::from_iter(said), ["closing soon"]);
    }
}

#[test]
fn cuts_are_rationed_and_the_last_one_holds() {
    let (mut harness, seats) = seated(["ann", "bob", "cy"]);
    let eve = watch(&mut harness, "eve");
    let ids = seats.map(|seat| harness.client(seat).player().unwrap());
    for frame in 0..=182 {
        (harness.client_mut(eve).camera().unwrap()).follow(ids[frame / 4 % 2 + frame / 182]);
        harness.frame();
    }
    harness.run(ms(1000));
    let events = harness.take_events(eve).into_iter();
    let cuts = events
        .filter(|it| matches!(it, ClientEvent::WorldReplaced))
        .count();
    assert!((4..=14).contains(&cuts), "{cuts}");
    assert_eq!(harness.client(eve).player(), Some(ids[2]));
    harness.assert_converged();
}

#[test]
fn spectators_have_places_of_their_own_and_pass_every_check() {
    let settings = Settings::new()
        .max_players(1)
        .max_spectators(1)
        .password("word");
    let server = Fog::server().with_settings(settings);
    let mut harness = lagged(server.with_admission(|who| match who.name {
        "spy" if who.is_spectator => Err("no spies".into()),
        _ => Ok(()),
    }));
    let named = |name| Identity::guest(name).with_password("word");
    harness.server_mut().command("ban mal").unwrap();
    let ann = harness.join(named("ann"));
    harness.run(ms(500));
    for (identity, expected) in [
        (Identity::new("eve"), "password"),
        (named("mal"), "banned"),
        (named("snoop"), "does not let you watch"),
        (named("spy"), "no spies"),
        (named("ann"), "name is taken"),
        (named("eve"), "none"),
        (named("ivy"), "full"),
    ] {
        let seat = watch(&mut harness, identity);
        assert!(
            reason(&harness, seat).contains(expected),
            "{}",
            reason(&harness, seat)
        );
    }
    let status = harness.server().status();
    assert_eq!(
        (status.players, status.spectators, status.entities),
        (1, 1, 1)
    );
    let list = harness.server_mut().command("list").unwrap();
    assert!(
        list.starts_with("1 of 1 players, 1 of 1 spectators") && list.contains("eve (spectator")
    );

    harness.server_mut().command("ban eve").unwrap();
    assert_eq!(harness.server().status().spectators, 0);
    let eve = watch(&mut harness, named("eve"));
    assert!(reason(&harness, eve).contains("banned") && reason(&harness, ann) == "none");
}

#[test]
fn a_spectator_proves_a_claim_and_makes_none() {
    let mut harness = lagged(Fog::server());
    let early = watch(&mut harness, claim("referee", 2));
    assert!(reason(&harness, early).contains("does not let you watch"));
    let eve = watch(&mut harness, claim("eve", 2));
    harness.client_mut(eve).quit();
    harness.run(ms(500));
    let [referee, eve] = ["referee", "eve"].map(|name| harness.join(claim(name, 1)));
    harness.run(ms(1000));
    assert_eq!(reason(&harness, eve), "none");

    let impostor = watch(&mut harness, claim("referee", 2));
    assert!(reason(&harness, impostor).contains("name is taken"));
    let watching = watch(&mut harness, claim("referee", 1));
    assert!(reason(&harness, referee).contains("logged in again"));
    assert_eq!(
        harness.client(watching).player(),
        harness.client(eve).player()
    );
}

#[test]
fn a_guest_goes_from_watching_to_playing_and_back() {
    let mut harness = lagged(Fog::server());
    let guest = Identity::guest("ann");
    for is_spectator in [true, false, true, true] {
        let identity = guest.clone();
        let seat = harness.join(if is_spectator {
            identity.spectating()
        } else {
            identity
        });
        harness.run(ms(1000));
        let (status, watching) = (harness.server().status(), usize::from(is_spectator));
        assert_eq!(
            (status.spectators, status.entities),
            (watching, 1 - watching)
        );
        assert_eq!(reason(&harness, seat), "none");
        harness.assert_converged();
    }
}

#[test]
fn watching_changes_no_byte_of_a_replay_or_a_save() {
    let files = [false, true].map(|is_watched| {
        let folder = tempfile::tempdir().unwrap();
        let (world, replay) = (folder.path().join("world"), folder.path().join("replay"));
        let mut server = Server::open(Fog, &world, rates(), Fog::world).unwrap();
        server.record(&replay).unwrap();
        let mut harness = lagged(server).with_loss(0.05);
        add_room(&mut harness, "attic", Fog.world());
        let ann = harness.join(claim("ann", 1));
        *harness.input_mut(ann) = [0, 1];
        harness.run(ms(1000));
        let eve = is_watched.then(|| harness.join(claim("eve", 2).spectating()));
        harness.run(ms(1000));
        if let Some(camera) = eve.and_then(|eve| harness.client_mut(eve).camera()) {
            camera.move_to_room("attic", [9.0; 2]);
        }
        harness.run(ms(1000));
        assert!(eve.is_none_or(|eve| harness.client(eve).room() == "attic"));
        let _bob = harness.server_mut().connect_local("bob");
        harness.run(ms(200));
        harness.server_mut().stop().unwrap();
        [world.join("world.save"), replay].map(|path| std::fs::read(path).unwrap())
    });
    assert!(files[0] == files[1]);
}

#[test]
fn a_spectator_that_plays_and_a_player_that_steers_are_closed() {
    let (hello, inputs, camera) = (2, 8, 11);
    // An ack of nothing, no inputs, and one action.
    let action = [0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0, 0, 1, 3];
    for (flags, id, payload, expected) in [
        (2, inputs, &action[..], Some("cannot play")),
        (0, inputs, &action[..], None),
        (0, camera, &[1][..], Some("no camera")),
        (2, camera, &[1][..], None),
        (4, camera, &[1][..], Some("unknown flags")),
    ] {
        let (mut server, mut greeting) = (Fog::server(), Vec::new());
        let mut client = RawClient::connect(&mut server);
        encode(&(2_u16, "fog", flags as u8), &mut greeting).unwrap();
        client.send(hello, &greeting);
        let (protocol, username) = (1, "eve");
        client.0.send_packet(&Login { protocol, username }).unwrap();
        client.send(id, payload);
        server.advance(ms(100));
        let reason = client.receive().1.map(|it| it.to_string());
        assert_eq!(reason.is_some(), expected.is_some(), "{reason:?}");
        assert!(
            reason
                .zip(expected)
                .is_none_or(|(reason, it)| reason.contains(it))
        );
    }
}

#[test]
fn a_replay_opens_on_a_named_player_and_takes_the_same_camera() {
    let (mut harness, [bot]) = seated(["bot"]);
    let ann = harness.join(claim("ann", 1));
    let ball = throw(harness.server_mut(), body_at([590.0, 20.0]));
    harness.run(ms(1500));
    let mut client = Client::replay(&harness.replay());
    let mut after = |steer: &dyn Fn(&mut Camera)| {
        steer(client.camera().unwrap());
        client.update(ms(5000), [0, 0]);
        (client.player(), client.entity(ball).is_some())
    };
    let [bot, ann] = [bot, ann].map(|seat| harness.client(seat).player());
    assert_eq!(after(&|_| {}), (ann, false));
    assert_eq!(after(&Camera::follow_next), (bot, false));
    assert_eq!(
        after(&|camera| camera.move_to([300.0, 20.0])),
        (None, false)
    );
    assert_eq!(after(&|camera| camera.move_to([580.0, 20.0])), (None, true));
    assert_eq!(after(&|camera| camera.follow(ann.unwrap())), (ann, false));
}

#[test]
fn a_replays_camera_goes_back_to_its_last_tile_after_the_playback_has_followed() {
    let (harness, [ann]) = seated(["ann"]);
    let ann = harness.client(ann).player().unwrap();
    let mut client = Client::replay(&harness.replay());
    for _ in 0..2 {
        client.camera().unwrap().move_to([300.0, 20.0]);
        client.update(ms(500), [0, 0]);
        assert_eq!(client.player(), None);
        client.playback().unwrap().follow(ann);
        client.update(ms(500), [0, 0]);
        assert_eq!(client.player(), Some(ann));
    }
    assert_eq!(client.camera().unwrap().position(), None);

    // Within one frame, the last call holds.
    client.camera().unwrap().move_to([300.0, 20.0]);
    client.playback().unwrap().follow(ann);
    client.update(ms(500), [0, 0]);
    assert_eq!(client.player(), Some(ann));
    for _ in 0..2 {
        client.playback().unwrap().follow(ann);
        client.camera().unwrap().move_to([300.0, 20.0]);
        client.update(ms(500), [0, 0]);
        assert_eq!(client.player(), None);
    }
}

#[test]
fn the_game_can_tell_the_hosts_own_client_from_one_with_no_address() {
    let mut server = Fog::server();
    let snoop = || Identity::guest("snoop").spectating();
    let (channel, far_end) = tilewire::channel::local_pair();
    server.add_channel(channel);
    let far = Client::over(Fog, far_end, snoop());
    for (mut client, is_admitted) in [(far, false), (server.connect_local(snoop()), true)] {
        for _ in 0..20 {
            client.update(ms(10), [0, 0]);
            server.advance(ms(10));
        }
        assert_eq!(client.disconnect_reason().is_none(), is_admitted);
    }
}
