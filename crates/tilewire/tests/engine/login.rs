use tilewire::testing::Harness;
use tilewire::{ClientEvent, Disconnect, Ending, Identity, Secret, Settings};

use crate::game::{Event, Mine, SPAWN_X};
use crate::support::*;

/// Why the server turns this client away, if it does.
fn refusal(harness: &mut Harness<Mine>, identity: impl Into<Identity>) -> Option<String> {
    let seat = harness.join(identity);
    harness.run(ms(50));
    harness
        .client(seat)
        .disconnect_reason()
        .map(Disconnect::to_string)
}

#[test]
fn a_bare_login_is_approved_first_and_then_gets_tile_sets() {
    let mut server = server();
    let mut client = RawClient::log_in(&mut server, 1, "guest");
    server.advance(ms(100));
    assert_eq!(client.receive().0[0], (3, vec![0, 0, 0, 1]));
    server.command("fill 0 101 9 1 0").unwrap();
    server.advance(ms(100));
    let (frames, reason) = client.receive();
    assert!(frames.contains(&(33, vec![0, 0, 0, 101, 0, 0, 0, 9, 0, 0, 0, 0])));
    assert_eq!(reason, None);
}

#[test]
fn another_protocol_or_engine_is_refused_with_both_versions() {
    let mut server = server();
    let mut old = RawClient::log_in(&mut server, 7, "ann");
    let mut earlier = RawClient::connect(&mut server);
    earlier.send(2, &[0, 1, 0xff]);
    let mut other_game = RawClient::connect(&mut server);
    other_game.send(2, &[0, 2, 0, 1, b'x', 0]);
    server.advance(ms(10));

    let mismatch = Disconnect::VersionMismatch {
        server: 1,
        client: 7,
    };
    assert_eq!(old.receive(), (vec![], Some(mismatch)));
    let other = |text: &str| (vec![], Some(Ending::OtherVersion(text.into()).into()));
    assert_eq!(
        earlier.receive(),
        other("it has engine protocol 2, and this game has 1")
    );
    assert_eq!(other_game.receive(), other("its game is \"mine\""));
}

#[test]
fn a_connection_has_five_seconds_to_log_in() {
    let mut server = server();
    let mut silent = RawClient::connect(&mut server);
    server.advance(ms(0));
    server.advance(ms(4999));
    assert_eq!(silent.receive().1, None);
    server.advance(ms(1));
    assert_eq!(silent.receive().1, Some(Disconnect::TimedOut));
}

#[test]
fn the_limit_the_password_and_the_hook_each_keep_players_out() {
    let server = server().with_settings(Settings::new().max_players(2).password("sesame"));
    let no_trolls = |applicant: &tilewire::Applicant<'_>| match applicant.name {
        "troll" => Err("no trolls".into()),
        _ => Ok(()),
    };
    let harness = &mut Harness::new(server.with_admission(no_trolls));
    let knowing = |name| Identity::new(name).with_password("sesame");
    let wrong = Some("refused: the password is wrong or missing".to_owned());
    assert_eq!(refusal(harness, "ann"), wrong);
    assert_eq!(
        refusal(harness, Identity::new("ann").with_password("Sesame")),
        wrong
    );
    assert_eq!(
        refusal(harness, knowing("troll")).unwrap(),
        "refused: no trolls"
    );
    assert_eq!(refusal(harness, knowing("ann")), None);

    let mut host = harness.server_mut().connect_local("host");
    assert_eq!(refusal(harness, knowing("bob")).unwrap(), "server full");
    assert!(matches!(
        host.update(ms(1), Default::default()).into_iter().next(),
        Some(ClientEvent::Connected(_))
    ));
}

#[test]
fn names_may_be_any_script_but_not_long_or_controlling() {
    let harness = &mut Harness::new(server());
    for name in ["Zoë Ångström", "山田太郎", "می\u{200c}نا", &"я".repeat(32)] {
        assert_eq!(refusal(harness, name), None);
    }
    let control = "a name cannot hold control characters";
    let bad = [
        ("", "a name has 1 to 32 characters, not 0"),
        (&"я".repeat(33), "a name has 1 to 32 characters, not 33"),
        ("a\nb", control),
        ("\x1b[2J", control),
        ("a\u{9b}b", control),
        ("a\u{202e}b", control),
        ("\u{3164}", "a name needs a visible character"),
        (" ann", "a name cannot begin or end with a space"),
    ];
    for (name, problem) in bad {
        let expected = format!("refused: that name is not allowed: {problem}");
        assert_eq!(refusal(harness, name), Some(expected));
    }
    for name in ["山田\u{200b}太郎", "Zoe\u{308} Ångström", "ZOË ÅNGSTRÖM"] {
        assert_eq!(
            refusal(harness, name).unwrap(),
            "refused: that name is taken"
        );
    }
}

#[test]
fn saved_state_belongs_to_whoever_first_claimed_the_name() {
    let harness = &mut Harness::new(server());
    for (name, identity) in [("ann", claim("ann", 1)), ("guest", "guest".into())] {
        let seat = harness.join(identity);
        harness.run(ms(50));
        harness
            .server_mut()
            .command(&format!("tp {name} 55"))
            .unwrap();
        harness.client_mut(seat).quit();
        harness.run(ms(50));
    }
    for impostor in [claim("ann", 2), "ann".into()] {
        assert_eq!(
            refusal(harness, impostor).unwrap(),
            "refused: that name is taken"
        );
    }
    let seats = [harness.join(claim("ANN", 1)), harness.join("guest")];
    harness.run(ms(50));
    assert_eq!(seats.map(|seat| x_of(harness, seat)), [55.0, SPAWN_X]);
}

#[test]
fn an_owner_takes_over_from_its_own_dead_link_even_on_a_full_server() {
    let harness = &mut Harness::new(server().with_settings(Settings::new().max_players(1)));
    let old = harness.join(claim("ann", 1));
    harness.run(ms(50));
    harness.server_mut().command("tp ann 55").unwrap();
    let new = harness.join(claim("ann", 1));
    harness.run(ms(50));
    assert_eq!(x_of(harness, new), 55.0);
    let reason = Disconnect::Kicked("you have logged in again".into());
    assert_eq!(harness.client(old).disconnect_reason(), Some(&reason));
}

#[test]
fn unclaim_hands_a_name_and_its_state_to_a_new_secret() {
    let harness = &mut Harness::new(server());
    let unclaim = |harness: &mut Harness<Mine>| {
        harness
            .server_mut()
            .command("unclaim ANN")
            .map_err(|error| error.to_string())
    };
    assert_eq!(unclaim(harness).unwrap_err(), "nobody has claimed \"ANN\"");
    let old = harness.join(claim("ann", 1));
    harness.run(ms(50));
    harness.server_mut().command("tp ann 55").unwrap();
    assert_eq!(unclaim(harness).unwrap_err(), "ANN is in the game");
    harness.client_mut(old).quit();
    harness.run(ms(50));
    unclaim(harness).unwrap();
    let new = harness.join(claim("ann", 2));
    harness.run(ms(50));
    assert_eq!(x_of(harness, new), 55.0);
}

#[test]
fn claims_are_bounded_and_guests_still_get_in() {
    let harness = &mut Harness::new(server().with_settings(Settings::new().max_claimed_names(1)));
    assert_eq!(refusal(harness, claim("ann", 1)), None);
    assert!(
        refusal(harness, claim("bob", 2))
            .unwrap()
            .contains("no room for another claimed name")
    );
    assert_eq!(refusal(harness, "bob"), None);
}

#[test]
fn everyone_hears_of_joins_and_leaves() {
    at_each_rate(["ann"], |harness, [ann], _| {
        let bob = harness.join("bob");
        harness.run(ms(500));
        assert_eq!(game_events(harness, bob), [Event::Greeting]);
        harness.assert_converged();
        harness.client_mut(bob).quit();
        harness.run(ms(500));
        let events = harness.take_events(ann);
        let [ClientEvent::Joined(joined), ClientEvent::Left(left)] = &events[..] else {
            panic!("{events:?}");
        };
        assert_eq!([&joined.name, &left.name], ["bob"; 2]);
        assert!(matches!(
            harness.take_events(bob)[..],
            [ClientEvent::Disconnected(Disconnect::Quit)]
        ));
        harness.assert_converged();
    });
}

#[test]
fn a_secret_file_is_made_once() {
    let folder = tempfile::tempdir().unwrap();
    let harness = &mut Harness::new(server());
    let ann = |file: &str| {
        Identity::new("ann").with_secret(Secret::load_or_create(folder.path().join(file)).unwrap())
    };
    assert_eq!(refusal(harness, ann("new/a")), None);
    assert_eq!(refusal(harness, ann("new/a")), None);
    assert!(
        refusal(harness, ann("new/b"))
            .unwrap()
            .contains("that name is taken")
    );

    std::fs::write(folder.path().join("short"), "abc").unwrap();
    let error = Secret::load_or_create(folder.path().join("short")).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("short: a secret has 32 bytes, not 3")
    );
}

#[test]
fn first_starts_at_once_agree_on_a_secret_and_an_empty_file_is_filled() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("0"), "").unwrap();
    for round in 0..20 {
        let path = folder.path().join(round.to_string());
        let load = || {
            let mut bytes = Vec::new();
            tilewire::codec::encode(&Secret::load_or_create(&path).unwrap(), &mut bytes).unwrap();
            bytes
        };
        let secrets = std::thread::scope(|scope| {
            [(); 4]
                .map(|()| scope.spawn(load))
                .map(|it| it.join().unwrap())
        });
        assert_eq!(secrets, [(); 4].map(|()| std::fs::read(&path).unwrap()));
    }
}
