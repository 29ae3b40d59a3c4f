//! What a server counts for its operator.

use std::collections::BTreeMap;
use std::fs;

use tilewire::channel::{Channel, ListenOptions, TcpChannel};
use tilewire::codec::Login;
use tilewire::net::ServerKey;
use tilewire::testing::Harness;
use tilewire::{Disconnect, Identity, Phase, Rates, Server, Settings};

use crate::game::Mine;
use crate::support::*;

fn above_zero(counts: &BTreeMap<&'static str, u64>) -> Vec<(&'static str, u64)> {
    let counts = counts.iter().map(|(&word, &count)| (word, count));
    counts.filter(|&(_, count)| count > 0).collect()
}

#[test]
fn each_failed_login_is_counted_once_under_its_reason() {
    let settings = Settings::new().max_players(2).password("word");
    let server = server().with_settings(settings);
    let server = server.with_admission(|who| (who.name != "mal").then_some(()).ok_or("no".into()));
    let mut harness = Harness::new(server);
    let words = Vec::from_iter(harness.server().status().refusals.into_keys());
    harness.server_mut().command("ban eve").unwrap();
    let knowing = ["ann", "ANN", "\n", "eve", "mal", "bob", "cy"];
    let knowing = knowing.map(|name| Identity::new(name).with_password("word"));
    let guessing = [(); 6].map(|()| Identity::new("dan").with_password("guess"));
    for identity in knowing.into_iter().chain(guessing) {
        harness.join(identity);
        harness.run(ms(50));
    }
    let server = harness.server_mut();
    let mut others = [(); 3].map(|()| RawClient::connect(server));
    let _old = RawClient::log_in(server, 7, "old");
    others[0].send(33, &[]);
    // A peer chooses its own last word.
    others[1].0.close(Disconnect::ServerFull);
    harness.run(ms(6000));

    let status = harness.server().status();
    let expected = [
        ("abandoned", 1),
        ("admission", 1),
        ("banned", 1),
        ("full", 1),
        ("name", 2),
        ("password", 6),
        ("protocol", 1),
        ("timed_out", 1),
        ("version", 1),
    ];
    assert_eq!(above_zero(&status.refusals), expected);
    assert_eq!(Vec::from_iter(status.refusals.into_keys()), words);
    assert_eq!(status.logins, 2);
}

#[test]
fn a_connection_past_the_listeners_cap_is_counted_also_after_unbinding() {
    let options = ListenOptions::new().max_connections(1);
    let settings = Settings::new().listen_options(options);
    let mut server = server().with_settings(settings.key(ServerKey::generate()));
    let address = server.bind("127.0.0.1:0").unwrap();
    let _players = [("ann", 0), ("bob", 1)].map(|(username, refusals)| {
        let (mut channel, protocol) = (TcpChannel::connect(address), 1);
        channel.send_packet(&Login { protocol, username }).unwrap();
        channel.flush();
        wait_until(|| {
            server.advance(ms(1));
            let status = server.status();
            (status.players, status.refusals["connections"]) == (1, refusals)
        });
        channel
    });
    server.unbind();
    assert_eq!(above_zero(&server.status().refusals), [("connections", 1)]);
}

#[test]
fn bytes_outlast_the_players_who_leave() {
    let mut harness = lagged(server()).with_loss(0.1);
    let [ann, _] = ["ann", "bob"].map(|name| harness.join(name));
    harness.run(ms(5000));
    let before = harness.server().status();
    let link = harness.client(ann).stats().link;
    assert!(before.bytes_sent > link.bytes_received && link.bytes_received > 0);
    assert!(before.bytes_received > link.bytes_sent && link.bytes_sent > 0);
    assert_eq!((before.pings.len(), before.losses.len()), (2, 2));

    harness.client_mut(ann).quit();
    harness.server_mut().command("kick bob").unwrap();
    harness.run(ms(2000));
    let after = harness.server().status();
    assert_eq!(above_zero(&after.departures), [("kicked", 1), ("quit", 1)]);
    assert!(after.bytes_sent >= before.bytes_sent && after.bytes_received >= before.bytes_received);
    assert_eq!((after.pings, after.losses), (vec![], vec![]));
}

#[test]
fn the_status_names_phases_and_rooms_and_its_json_takes_any_name() {
    let (mut server, name) = (server(), r"a\b {ü}");
    let added = server.edit(|rooms| rooms.add(name, Mine::default().world()));
    added.unwrap();
    server.watch_ticks(|_| {});
    server.advance(ms(20));
    let mut status = server.status();
    let mut room = status.slowest_rooms[0].clone();
    (room.name, room.simulate, room.send) = (format!("{name}\"\x1b"), ms(3), ms(1));
    status.slowest_rooms = vec![room];

    let shown = format!("{name}\"\u{fffd}");
    let text = status.to_string();
    let simulate = status.tick_mean.of(Phase::Simulate);
    assert!(
        text.contains(&format!(" simulate {simulate:.2?}, ")),
        "{text}"
    );
    assert!(text.ends_with(&format!("room {shown}: simulate 3.00ms, send 1.00ms")));
    let json: serde_json::Value = serde_json::from_str(&status.to_json()).unwrap();
    let room = serde_json::json!([{ "name": shown, "simulate_ms": 3.0, "send_ms": 1.0 }]);
    assert_eq!(json["slowest_rooms"], room);
    let millis = json["phase_mean_ms"]["simulate"].as_f64().unwrap();
    assert!((millis - simulate.as_secs_f64() * 1e3).abs() < 0.001);
}

#[test]
fn only_a_save_that_works_resets_the_age() {
    assert_eq!(server().status().save_age, None);
    let folder = tempfile::tempdir().unwrap();
    let opened = Server::open(Mine::default(), &folder, Rates::default(), Mine::world);
    let mut server = opened.unwrap();
    let saves = |server: &Server<Mine>| {
        let status = server.status();
        (status.saves, status.failed_saves, status.save_age)
    };
    server.advance(ms(100));
    server.save().unwrap();
    server.advance(ms(20));
    assert_eq!(saves(&server), (2, 0, Some(ms(20))));

    fs::create_dir(folder.path().join("world.save.new")).unwrap();
    server.save().unwrap_err();
    server.advance(ms(30));
    assert_eq!(saves(&server), (2, 1, Some(ms(50))));
}
