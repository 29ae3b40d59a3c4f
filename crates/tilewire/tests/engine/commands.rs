use tilewire::channel::Privacy;
use tilewire::testing::{Harness, Script};
use tilewire::{ClientEvent, Disconnect, Identity, Rates, Settings};

use crate::disguise::{pair_at, visit};
use crate::game::{Action, Event, Mine};
use crate::support::*;

fn answer(harness: &mut Harness<Mine>, line: &str) -> String {
    let answer = harness.server_mut().command(line);
    harness.run(ms(100));
    answer.unwrap_or_else(|error| format!("error: {error}"))
}

#[test]
fn help_lists_the_built_in_commands_and_the_games() {
    let harness = &mut Harness::new(server());
    let help = answer(harness, "help");
    let names: Vec<_> = help
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    let expected = "help stop recording save list kick ban unban unclaim unclaim_unused say status pause resume rates tickrate \
                    physics_rate_min update_rate tp fill ball boom";
    assert_eq!(names.join(" "), expected);
    assert_eq!(
        answer(harness, " HELP tp\r\n"),
        "tp <name> <x>  Moves a player"
    );
    assert_eq!(
        answer(harness, "help x"),
        "error: there is no command \"x\"; `help` lists them"
    );
    assert_eq!(
        answer(harness, "tp ann far"),
        "error: x \"far\": expected a number; usage: tp <name> <x>"
    );
    assert_eq!(
        answer(harness, "save"),
        "error: this server has no folder to save to"
    );
    assert_eq!(answer(harness, "  "), "");
}

#[test]
fn players_are_listed_told_kicked_and_banned() {
    let harness = &mut Harness::new(server());
    let [ann, bob] = ["Ann Lee", "bob"].map(|name| harness.join(name));
    harness.run(ms(200));
    let list = answer(harness, "list");
    assert!(
        list.starts_with("2 of 16 players\nAnn Lee (player 1, local"),
        "{list}"
    );

    harness.take_events(ann);
    answer(harness, "say hello \x1b[2J all");
    assert!(
        matches!(&harness.take_events(ann)[..], [ClientEvent::Said(text)] if text == "hello \u{fffd}[2J all")
    );

    assert_eq!(
        answer(harness, "kick \"ann lee\" be nice"),
        "kicked ann lee"
    );
    assert_eq!(
        harness.client(ann).disconnect_reason(),
        Some(&Disconnect::Kicked("be nice".into()))
    );
    assert_eq!(
        answer(harness, "kick ann"),
        "error: no player is called \"ann\""
    );

    assert_eq!(answer(harness, "ban bob"), "banned bob");
    assert_eq!(
        harness.client(bob).disconnect_reason(),
        Some(&Disconnect::Kicked("banned".into()))
    );
    let banned = harness.join("BOB");
    harness.run(ms(100));
    assert_eq!(answer(harness, "unban Bob"), "unbanned Bob");
    let back = harness.join("bob");
    assert_eq!(answer(harness, "unban bob"), "error: \"bob\" is not banned");
    assert!(matches!(
        harness.client(banned).disconnect_reason(),
        Some(Disconnect::Refused(_))
    ));
    assert!(harness.client(back).me().is_some());
}

#[test]
fn each_rate_changes_live() {
    let harness = &mut Harness::new(server());
    let refused = "error: update_rate 60 is above tickrate 30; `rates` sets all three at once";
    assert_eq!(answer(harness, "tickrate 30"), refused);
    assert_eq!(answer(harness, "update_rate 10"), "the rates are 60/60/10");
    assert_eq!(answer(harness, "tickrate 30"), "the rates are 30/60/10");
    assert_eq!(
        answer(harness, "physics_rate_min 90"),
        "the rates are 30/90/10"
    );
    let before = harness.server().status().tick;
    harness.run(ms(1000));
    assert_eq!(harness.server().status().tick - before, 30);
}

#[test]
fn status_is_also_one_line_of_json() {
    let mut server = server();
    let _client = server.connect_local("ann");
    server.command("ball 50").unwrap();
    server.advance(ms(1000));
    let line = server.command("status json").unwrap();
    let status: serde_json::Value = serde_json::from_str(&line).unwrap();
    let numbers = ["tick", "players", "entities", "dropped_ticks"].map(|key| status[key].as_u64());
    assert_eq!(numbers, [15, 1, 2, 45].map(Some));
    assert!(!line.contains('\n'));
    assert!(
        server
            .command("status")
            .unwrap()
            .starts_with("tick 15 at 60/60/60\nplayers: 1, entities: 2")
    );
}

#[test]
fn stop_tells_every_client_after_its_last_words() {
    at_each_rate(["ann"], |harness, [ann], _| {
        harness.server_mut().command("say bye").unwrap();
        assert_eq!(answer(harness, "stop"), "stopped");
        harness.run(ms(200));
        let events = harness.take_events(ann);
        assert!(
            matches!(
                &events[..],
                [
                    ClientEvent::Said(_),
                    ClientEvent::Disconnected(Disconnect::ServerStopped)
                ]
            ),
            "{events:?}"
        );
        assert_eq!(answer(harness, "list"), "error: the server has stopped");
    });
}

#[test]
fn pings_are_shared_on_request() {
    let mut harness = lagged(server().with_settings(Settings::new().share_pings(ms(1000))));
    let [ann, _] = ["ann", "bob"].map(|name| harness.join(name));
    harness.run(ms(3000));
    let ping = harness.client(ann).players()[1].ping.unwrap();
    assert!((ms(70)..ms(150)).contains(&ping), "{ping:?}");
}

#[test]
fn a_script_plays_the_same_at_any_update_rate() {
    let play = |update_rate| {
        let mut script = Script::new(
            Mine::default().world(),
            Rates::new(60, 60, update_rate).unwrap(),
        );
        let ann = script.join("ann");
        script.command("tp ann 50").unwrap();
        script.hold(
            ann,
            crate::game::Input {
                jump: true,
                ..Default::default()
            },
            ms(0),
        );
        script.act(ann, Action::Dig([0, 40]));
        assert_eq!(script.tick(), [(ann, Action::Dig([0, 40]))]);
        assert_eq!(script.tick(), []);
        assert_eq!(script.take_events(), [Event::Greeting, Event::Jumped]);
        script.leave(ann);
        script.world().state_hash().unwrap()
    };
    assert_eq!(play(60), play(20));
}

#[test]
fn last_words_reach_a_client_that_has_asked_for_few_updates() {
    let harness = &mut Harness::new(server());
    let ann = harness.join("ann");
    harness.run(ms(100));
    harness.client_mut(ann).limit_update_rate(1).unwrap();
    harness.run(ms(100));
    harness.server_mut().command("say bye").unwrap();
    answer(harness, "stop");
    let events = harness.take_events(ann);
    assert!(
        matches!(
            &events[..],
            [.., ClientEvent::Said(_), ClientEvent::Disconnected(_)]
        ),
        "{events:?}"
    );
}

#[test]
fn list_shows_no_port_where_a_proxy_has_told_only_the_address() {
    for (address, shown) in [
        ("192.0.2.1:4000", "192.0.2.1:4000"),
        ("192.0.2.1:0", "192.0.2.1"),
        ("[2001:db8::1]:0", "2001:db8::1"),
    ] {
        let mut server = server();
        let link = pair_at(Privacy::Open, address.parse().unwrap());
        let _ann = visit(&mut server, link, Identity::guest("ann")).unwrap();
        let list = server.command("list").unwrap();
        assert!(list.contains(&format!(", {shown}, ")), "{list}");
    }
}
