//! What a player is told when joining fails, a link ends, or the server falls silent.

use std::time::Duration;

use tilewire::testing::{Harness, Seat};
use tilewire::{Client, Disconnect, Ending, Identity, Rates, Server, Settings};

use crate::game::{Input, Mine};
use crate::support::*;

fn ending(harness: &mut Harness<Mine>, seat: Seat) -> Option<Ending> {
    harness.run(ms(100));
    let reason = harness.client(seat).disconnect_reason();
    reason.map(Disconnect::ending)
}

#[test]
fn each_failed_login_has_its_own_ending() {
    let settings = Settings::new().max_players(2).password("word");
    let server = server().with_settings(settings);
    let server = server.with_admission(|who| (who.name != "mal").then_some(()).ok_or("no".into()));
    let harness = &mut Harness::new(server);
    harness.server_mut().command("ban eve").unwrap();
    let knowing = |name: &str, secret| claim(name, secret).with_password("word");
    let bad_name = Ending::BadName("a name cannot hold double quotes".into());
    for (identity, expected) in [
        (knowing("ann", 1), None),
        (knowing("ANN", 2), Some(Ending::NameTaken)),
        (knowing("\"", 2), Some(bad_name)),
        (knowing("eve", 2), Some(Ending::Banned(String::new()))),
        (knowing("mal", 2), Some(Ending::Refused("no".into()))),
        (Identity::new("bob"), Some(Ending::WrongPassword)),
        (knowing("bob", 2), None),
        (knowing("cy", 3), Some(Ending::Full)),
    ] {
        let seat = harness.join(identity);
        assert_eq!(ending(harness, seat), expected);
    }
}

#[test]
fn each_way_to_be_put_out_has_its_own_ending() {
    for (command, expected) in [
        ("kick ann be kind", Ending::Kicked("be kind".into())),
        ("ban ann", Ending::Banned(String::new())),
        ("ban ann spam", Ending::Banned("spam".into())),
        ("stop", Ending::ServerClosed),
    ] {
        let harness = &mut Harness::new(server());
        let seat = harness.join("ann");
        assert_eq!(ending(harness, seat), None);
        harness.server_mut().command(command).unwrap();
        assert_eq!(ending(harness, seat), Some(expected));
    }
    let harness = &mut Harness::new(server());
    let first = harness.join(claim("ann", 1));
    assert_eq!(ending(harness, first), None);
    harness.join(claim("ann", 1));
    assert_eq!(ending(harness, first), Some(Ending::LoggedInElsewhere));
}

/// Runs frames, with or without the server, and gives the first time at which it seemed silent.
fn first_silence(
    client: &mut Client<Mine>,
    mut server: Option<&mut Server<Mine>>,
    frames: u64,
) -> Option<Duration> {
    (1..=frames).map(|frame| ms(10 * frame)).find(|_| {
        if let Some(server) = &mut server {
            server.advance(ms(10));
        }
        client.update(ms(10), Input::default());
        client.server_silence().is_some()
    })
}

#[test]
fn a_server_that_hangs_shows_within_a_second_and_one_that_runs_never() {
    for (tickrate, update_rate, limit, is_paused) in [
        (60, 20, 60, false),
        (1, 1, 60, false),
        (60, 60, 1, false),
        (60, 20, 1, true),
    ] {
        let rates = Rates::new(tickrate, 60, update_rate).unwrap();
        let mut server = Server::new(Mine::default().world(), rates);
        server.set_paused(is_paused);
        let mut client = server.connect_local("ann");
        client.limit_update_rate(limit).unwrap();
        assert_eq!(first_silence(&mut client, None, 200), None);
        for frames in [300, 317, 333] {
            assert_eq!(first_silence(&mut client, Some(&mut server), frames), None);
            let noticed = first_silence(&mut client, None, 100).unwrap();
            assert!((ms(400)..=ms(800)).contains(&noticed), "{noticed:?}");
            server.advance(ms(1000));
            server.advance(ms(200));
        }
        client.quit();
        assert_eq!(first_silence(&mut client, None, 200), None);
    }
}

#[test]
fn a_client_that_gets_updates_gets_no_heartbeat() {
    for (update_rate, expected) in [(20, 0..=0), (1, 35..=40)] {
        let rates = Rates::new(20, 60, update_rate).unwrap();
        let mut server = Server::new(Mine::default().world(), rates);
        let mut client = RawClient::log_in(&mut server, 1, "ann");
        (0..1000).for_each(|_| server.advance(ms(10)));
        let (frames, _) = client.receive();
        let heartbeats = frames.iter().filter(|(id, _)| *id == 31).count();
        assert!(expected.contains(&heartbeats), "{heartbeats}");
    }
}
