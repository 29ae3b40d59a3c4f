use tilewire::channel::Conditions;
use tilewire::testing::{Harness, Seat};
use tilewire::world::ChunkPos;
use tilewire::{
    ClientEvent, Decode, Disconnect, Encode, Packet, Rates, Server, Settings, TileMap, World,
};

use crate::game::{Action, Event, GROUND, Input, Mine, secret_of};
use crate::support::*;

fn loaded(harness: &mut Harness<Mine>, seat: Seat) -> Vec<ChunkPos> {
    harness
        .client(seat)
        .tiles()
        .chunks()
        .map(|(pos, _)| pos)
        .collect()
}

/// A world whose upper layer hardly compresses, behind a link of 20,000 bytes a second.
fn noisy_world_on_a_slow_link() -> Harness<Mine> {
    let mut tiles = Mine::default().world().terrain.tiles().clone();
    let mut rng = fastrand::Rng::with_seed(1);
    for tile in (0..300).flat_map(|x| (0..64).map(move |y| [x, y])) {
        tiles.set_on(1, tile, rng.u8(..)).unwrap();
    }
    let server = Server::new(World::new(Mine::default(), tiles), Rates::default());
    let server = server.with_settings(Settings::new().chunk_queue_bytes(1000));
    Harness::new(server).with_conditions(Conditions::new().latency(ms(50)).bytes_per_second(20_000))
}

#[test]
fn chunks_stream_nearest_first_and_an_edit_in_flight_is_not_lost() {
    let harness = &mut noisy_world_on_a_slow_link();
    let ann = harness.join("ann");
    let mut arrivals: Vec<(u32, ChunkPos)> = Vec::new();
    for frame in 0..144 * 2 {
        // Each frame edits every chunk in view: before, during and after its flight.
        for (x, y) in (32..192)
            .step_by(32)
            .flat_map(|x| [(x, 20), (x, 40)])
            .filter(|_| frame < 100 && frame % 10 == 0)
        {
            harness
                .server_mut()
                .command(&format!("fill 1 {} {y} 1 7", x + frame / 10))
                .unwrap();
        }
        harness.frame();
        let new = loaded(harness, ann)
            .into_iter()
            .filter(|pos| arrivals.iter().all(|(_, old)| old != pos));
        arrivals.extend(new.map(|pos| (frame, pos)).collect::<Vec<_>>());
    }
    let arrival = |x, y| {
        arrivals
            .iter()
            .find(|(_, pos)| *pos == ChunkPos { x, y })
            .unwrap()
            .0
    };
    let outward = [arrival(3, 0), arrival(3, 1), arrival(1, 0), arrival(5, 1)];
    assert!(outward.is_sorted_by(|a, b| a < b), "{arrivals:?}");
    harness.assert_converged();
}

#[test]
fn chunks_and_entities_unload_behind_the_player_without_flapping() {
    let harness = &mut Harness::new(server());
    let [ann, bob] = ["ann", "bob"].map(|name| harness.join(name));
    harness.run(ms(100));
    let bob = harness.entity(bob).id();
    let mut visit = |x: f64| {
        harness
            .server_mut()
            .command(&format!("tp ann {x}"))
            .unwrap();
        harness.run(ms(100));
        (
            loaded(harness, ann),
            harness.client(ann).entity(bob).is_some(),
        )
    };
    // Back and forth over a chunk's border, and then over the edge of Bob's visibility.
    for [here, there] in [[159.0, 161.0], [163.0, 166.0]] {
        visit(here);
        let settled = visit(there);
        assert!(settled.1);
        assert_eq!([visit(here), visit(there)], [settled.clone(), settled]);
    }
    let (chunks, sees_bob) = visit(500.0);
    assert!(
        !sees_bob && chunks.iter().all(|pos| pos.x >= 12),
        "{chunks:?}"
    );
    assert!(visit(100.0).1);
    harness.assert_converged();
}

#[test]
fn a_huge_world_costs_a_client_only_its_view() {
    let mut tiles = TileMap::new([8400, 2400], 2).unwrap();
    tiles.fill(0..8400, 0..GROUND, 1);
    let mut server = Server::new(World::new(Mine::default(), tiles), Rates::default());
    let mut client = server.connect_local("ann");
    server.advance(ms(20));
    server.command("tp ann 8390").unwrap();
    server.advance(ms(20));
    client.update(ms(40), Input::default());
    assert_eq!(
        (client.tiles().get([8399, 9]), client.tiles().get([100, 9])),
        (Some(1), None)
    );
    assert!(
        client.stats().link.bytes_received < 2000,
        "{:?}",
        client.stats()
    );
}

#[test]
fn what_has_not_changed_costs_nothing() {
    let harness = &mut Harness::new(server());
    let ann = harness.join("ann");
    let second_of_bytes = |harness: &mut Harness<Mine>| {
        harness.run(ms(2000));
        let before = harness.client(ann).stats().link.bytes_received;
        harness.run(ms(1000));
        harness.client(ann).stats().link.bytes_received - before
    };
    let alone = second_of_bytes(harness);
    harness.join("bob");
    for x in 40..90 {
        harness
            .client_mut(ann)
            .act(Action::Dig([x, GROUND - 1]))
            .unwrap();
    }
    let among_fifty = second_of_bytes(harness);
    assert_eq!(harness.client(ann).entities().count(), 52);
    assert!(
        alone < 1000 && among_fifty <= alone + 60,
        "{alone} {among_fifty}"
    );
}

#[test]
fn owner_only_state_reaches_no_one_else() {
    let harness = &mut Harness::new(server());
    let mut eve = RawClient::log_in(harness.server_mut(), 1, "eve");
    let ann = harness.join("ann");
    harness.run(ms(500));
    let heard: Vec<u8> = eve
        .receive()
        .0
        .into_iter()
        .flat_map(|(_, payload)| payload)
        .collect();
    // A delta is in runs of up to seven bytes, so look for a part that lies within one.
    let has = |secret: u64| {
        heard
            .windows(4)
            .any(|bytes| bytes == &secret.to_be_bytes()[4..])
    };
    assert!(has(secret_of(
        harness.server().player_named("eve").unwrap()
    )));
    assert!(!has(harness.client(ann).owned().unwrap().secret));
}

#[test]
fn an_event_never_arrives_before_its_entity_and_goes_only_to_those_near() {
    at_each_rate(["ann", "bob", "far"], |harness, [ann, bob, far], _| {
        harness.server_mut().command("tp far 400").unwrap();
        harness.run(ms(300));
        let mut announced = 0;
        for frame in 0..300 {
            if frame % 10 == 0 && frame < 200 {
                harness
                    .client_mut(ann)
                    .act(Action::Dig([50 + frame / 10, GROUND - 1]))
                    .unwrap();
            }
            harness.frame();
            for event in game_events(harness, bob) {
                assert!(
                    matches!(event, Event::Dropped(id) if harness.client(bob).entity(id).is_some())
                );
                announced += 1;
            }
        }
        assert_eq!((announced, *harness.client(far).global()), (20, 20));
        harness.server_mut().command("boom 390").unwrap();
        harness.run(ms(300));
        assert_eq!(
            [game_events(harness, bob), game_events(harness, far)],
            [vec![], vec![Event::Boom]]
        );
    });
}

#[test]
fn a_client_that_asks_or_falls_behind_gets_fewer_updates() {
    let server = server().with_settings(Settings::new().chunk_queue_bytes(256));
    let harness = &mut Harness::new(server).with_datagrams(false);
    let [ann, bob] = ["ann", "bob"].map(|name| harness.join(name));
    harness.client_mut(ann).limit_update_rate(25).unwrap();
    harness.run(ms(1000));
    let packets = |harness: &mut Harness<Mine>| {
        [ann, bob].map(|seat| harness.client(seat).stats().link.messages_received)
    };
    let before = packets(harness);
    harness.link(bob).stall(ms(9_000));
    harness.run(ms(5_000));
    harness.server_mut().command("fill 0 96 32 20 1").unwrap();
    harness.server_mut().command("boom 100").unwrap();
    harness.run(ms(5_000));
    let after = packets(harness);
    assert!(
        (250..280).contains(&(after[0] - before[0])) && after[1] - before[1] < 200,
        "{before:?} {after:?}"
    );
    assert_eq!(game_events(harness, bob), [Event::Greeting, Event::Boom]);
    harness.assert_converged();
}

#[test]
fn a_client_that_never_reads_is_closed_once_its_events_pass_the_limit() {
    let mut server = server().with_settings(
        Settings::new()
            .chunk_queue_bytes(256)
            .max_backlog_bytes(500),
    );
    let mut deaf = RawClient::log_in(&mut server, 1, "deaf");
    for _ in 0..100 {
        server.command("say is anybody there?").unwrap();
        server.advance(ms(20));
    }
    assert_eq!(deaf.receive().1, Some(Disconnect::TooSlow));
}

#[test]
fn the_games_own_packets_pass_both_ways() {
    #[derive(Encode, Decode, Packet)]
    #[wire(id = 256)]
    struct Number(u8);

    let server = server().with_packet_handler(|server, player, frame| {
        let Number(number) = frame.decode().unwrap();
        server.send_packet(player, &Number(number + 1)).unwrap();
    });
    let harness = &mut Harness::new(server);
    let ann = harness.join("ann");
    harness.client_mut(ann).send_packet(&Number(1)).unwrap();
    harness.run(ms(100));
    let is_answer = |event: &_| matches!(event, ClientEvent::Packet(id, bytes) if id.get() == 256 && bytes == &[2]);
    assert!(harness.take_events(ann).iter().any(is_answer));
    let forged = harness
        .client_mut(ann)
        .send_packet(&tilewire::codec::TileSet { x: 0, y: 0, id: 0 });
    assert_eq!(
        forged.unwrap_err().to_string(),
        "TileSet: id 33 belongs to the engine"
    );
}

#[test]
fn random_joins_leaves_edits_and_stalls_converge_and_the_replay_verifies() {
    let mut rng = fastrand::Rng::with_seed(1);
    at_each_rate([], |harness, [], _| {
        let mut seats: [Option<Seat>; 4] = [None; 4];
        for _ in 0..150 {
            let n = rng.usize(..seats.len());
            let tile = [rng.i32(60..200), rng.i32(GROUND - 3..GROUND)];
            match (seats[n], rng.u32(..12)) {
                (None, _) => seats[n] = Some(harness.join(claim(&format!("p{n}"), 1))),
                (Some(seat), _) if harness.client(seat).disconnect_reason().is_some() => {
                    seats[n] = None
                }
                (Some(seat), 0) => harness.client_mut(seat).quit(),
                (Some(seat), 8) => harness.link(seat).set_conditions(random_link(&mut rng)),
                (Some(seat), 1) => harness.link(seat).stall(ms(rng.u64(..1500))),
                (Some(_), 2) => drop(
                    harness
                        .server_mut()
                        .command(&format!("tp p{n} {}", rng.u32(120..400))),
                ),
                (Some(_), 3) => drop(harness.server_mut().command(&format!(
                    "fill 1 {} 0 {} {n}",
                    tile[0],
                    rng.u32(1..20)
                ))),
                (Some(seat), 4..=6) => drop(harness.client_mut(seat).act(Action::Dig(tile))),
                (Some(seat), 7) => {
                    let item = rng.choice(drops(harness));
                    item.map(|item| harness.client_mut(seat).act(Action::Take(item)));
                    harness.client_mut(seat).act(Action::Place(tile)).ok();
                }
                (Some(seat), _) => {
                    *harness.input_mut(seat) = Input {
                        left: rng.bool(),
                        right: rng.bool(),
                        jump: rng.bool(),
                        boost: 0.0,
                    }
                }
            }
            harness.run(ms(rng.u64(..120)));
        }
        for (n, seat) in seats.into_iter().enumerate() {
            seat.inspect(|&seat| *harness.input_mut(seat) = Input::default());
            let calm = Conditions::new().latency(ms(50));
            seat.inspect(|&seat| harness.link(seat).set_conditions(calm));
            // Nothing on the lift ever rests.
            harness.run(ms(500));
            harness
                .server_mut()
                .command(&format!("tp p{n} {}", 40 + 50 * n))
                .ok();
        }
        let late = harness.join("late");
        harness.run(ms(4000));
        assert!(harness.client(late).entities().count() > 5);
        harness.server_mut().set_paused(true);
        harness.run(ms(700));
        harness.assert_converged();
        let expected = harness.server().world().state_hash().unwrap();
        assert_eq!(harness.replay().verify().unwrap(), expected);
    });
}

#[test]
fn a_running_game_allocates_only_the_lists_of_events() {
    let mut server = server();
    let mut clients = ["ann", "bob"].map(|name| server.connect_local(name));
    server.command("ball 50").unwrap();
    let mut run = |frames| {
        let mut lists = 0;
        for n in 0..frames {
            server.advance(ms(10));
            for client in &mut clients {
                let (left, jump) = (n % 100 < 50, n % 50 == 0);
                let input = Input {
                    left,
                    right: !left,
                    jump,
                    boost: 0.0,
                };
                lists += u64::from(!client.update(ms(10), input).is_empty());
            }
        }
        lists
    };
    run(700);
    let mut lists = 0;
    let allocations = allocation_counter::measure(|| lists = run(300));
    assert!(lists < 30, "{lists} of 600 frames had events");
    assert_eq!(allocations.count_total, lists);
}

#[test]
fn a_client_that_ignores_entities_lists_none_and_plays_as_before() {
    let [looking, ignoring] = [false, true].map(|ignores| {
        let mut harness = lagged(server()).with_loss(0.05);
        let [ann, _] = ["ann", "bob"].map(|name| harness.join(name));
        harness.server_mut().command("ball 50").unwrap();
        harness.run(ms(1000));
        if ignores {
            harness.client_mut(ann).ignore_entities();
        }
        harness.input_mut(ann).right = true;
        harness.run(ms(2000));
        let (client, stats) = (harness.client(ann), harness.client(ann).stats());
        assert_eq!(client.entities().count() == 0, ignores);
        let body = *client.body().unwrap();
        (body, stats.corrections, stats.link.bytes_received)
    });
    assert_eq!(looking, ignoring);
}
