use std::io::{self, Write};

use tilewire::testing::Harness;
use tilewire::{
    Aabb, Body, Client, ClientEvent, FileErrorKind, Game, Rates, Replay, Server, Settings,
    StateHash, StateKind, VerifyError,
};

use crate::game::{AIR, Action, DIRT, Event, Flaw, GROUND, Input, Kind, Mine, Rules};
use crate::support::*;

const DUG: [i32; 2] = [104, GROUND - 1];

/// Three seconds with a keyframe in each. Returns the file, and the hash at the start of each tick.
pub(crate) fn record(mut server: Server<Mine>) -> (Vec<u8>, Vec<StateHash>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder/game.replay");
    server.record(&path).unwrap();
    let mut hashes = vec![server.world().state_hash().unwrap()];
    let mut harness = lagged(server.with_settings(Settings::new().keyframe_interval(ms(1000))));
    let ann = harness.join(claim("ann", 0xa5).with_password("sesame"));
    let mut bob = ann;
    for frame in 0..144 * 3 {
        match frame {
            30 => bob = harness.join("bob"),
            50 => harness.input_mut(bob).left = true,
            100 => drop(harness.server_mut().command("ball 80")),
            200 => harness.client_mut(ann).act(Action::Dig(DUG)).unwrap(),
            250 => drop(harness.server_mut().command("say hello")),
            260 => {
                let item = drops(&mut harness)[0];
                harness.client_mut(ann).act(Action::Take(item)).unwrap();
            }
            _ => harness.input_mut(ann).jump = frame == 300,
        }
        harness.frame();
        if harness.server().status().tick == hashes.len() as u64 {
            hashes.push(harness.server().world().state_hash().unwrap());
        }
    }
    harness.server_mut().stop().unwrap();
    (std::fs::read(path).unwrap(), hashes)
}

fn open<G: Game>(game: G, bytes: &[u8]) -> Replay<G> {
    Replay::from_bytes(game, bytes.to_vec()).unwrap()
}

#[test]
fn a_replay_verifies_and_seeks_to_any_tick() {
    let (bytes, hashes) = record(server());
    let replay = open(Mine::default(), &bytes);
    assert_eq!(
        (replay.ticks(), replay.duration(), replay.is_complete()),
        (0..180, ms(3000), true)
    );
    assert_eq!(
        replay.keyframes().collect::<Vec<_>>(),
        [0, 60, 120, 180, 180]
    );
    assert_eq!(replay.player_names().collect::<Vec<_>>(), ["ann", "bob"]);
    assert_eq!(replay.verify().unwrap(), hashes[180]);
    assert_eq!(replay.as_bytes(), bytes);
    replay.check_determinism().unwrap();
    for tick in [179, 0, 1, 59, 60, 61, 100, 120, 180, 9999] {
        assert_eq!(
            replay.world_at(tick).unwrap().state_hash().unwrap(),
            hashes[tick.min(180) as usize]
        );
    }
    let unpacked = unpacked(&bytes);
    let holds = |part: &[u8]| unpacked.windows(part.len()).any(|window| window == part);
    assert!(holds(b"ball 80") && holds(b"ann") && !holds(b"sesame") && !holds(&[0xa5; 8]));
}

/// The entries of a replay, read as `docs/formats.md` describes them.
fn unpacked(bytes: &[u8]) -> Vec<u8> {
    let (mut rest, mut stream) = (&bytes[12..], flate2::write::DeflateDecoder::new(Vec::new()));
    while let Some((&[kind, a, b, c, d, ..], after)) = rest.split_first_chunk::<9>() {
        let (payload, after) = after.split_at(u32::from_be_bytes([a, b, c, d]) as usize);
        match kind {
            6 => stream
                .write_all(payload)
                .and_then(|()| stream.flush())
                .unwrap(),
            _ => stream = flate2::write::DeflateDecoder::new(stream.get_ref().clone()),
        }
        rest = &after[4..];
    }
    stream.get_ref().clone()
}

#[test]
fn a_replay_plays_through_the_clients_own_api() {
    let replay = open(Mine::default(), &record(server()).0);
    let mut client = Client::replay(&replay);
    let (mut events, mut bobs_path) = (Vec::new(), Vec::new());
    while !client.playback().unwrap().is_finished() {
        events.extend(client.update(ms(7), Input::default()));
        let bob = client
            .players()
            .get(1)
            .and_then(|bob| client.entity(bob.entity));
        bobs_path.extend(
            bob.filter(|_| client.render_time() > ms(700))
                .map(|bob| bob.position[0]),
        );
    }
    assert!(bobs_path.len() > 300 && bobs_path.is_sorted_by(|a, b| a > b));
    assert_eq!(
        (
            client.tiles().get(DUG),
            client.owned().unwrap().dirt,
            *client.global()
        ),
        (Some(AIR), 1, 1)
    );
    assert!(
        events
            .iter()
            .any(|event| matches!(event, ClientEvent::Said(text) if text == "hello"))
    );
    assert_eq!(
        events
            .iter()
            .filter(|event| matches!(event, ClientEvent::Game(Event::Jumped)))
            .count(),
        1
    );

    let bob = client.players()[1].clone();
    let playback = client.playback().unwrap();
    playback.seek(70).unwrap();
    playback.follow(bob.id);
    playback.set_speed(0.0);
    client.update(ms(500), Input::default());
    let then = replay.world_at(70).unwrap();
    assert_eq!(
        client.me().unwrap().position,
        then.entities
            .get(bob.entity)
            .unwrap()
            .body
            .position()
            .to_tiles()
    );
    assert_eq!((client.tiles().get(DUG), *client.global()), (Some(DIRT), 0));
}

#[test]
fn a_single_players_replay_plays_with_all_its_events() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut server = server();
    server.record(file.path()).unwrap();
    // It joins before the first tick, and leaves before the last.
    let mut player = server.connect_local("ann");
    for frame in 0..50 {
        server.advance(ms(10));
        player.update(ms(10), Input::default());
        if frame == 30 {
            player.quit();
        }
    }
    server.stop().unwrap();

    let mut client = Client::replay(&Replay::open(Mine::default(), file.path()).unwrap());
    let mut events = Vec::new();
    for _ in 0..60 {
        events.extend(client.update(ms(10), Input::default()));
    }
    use ClientEvent::{Game, Joined, Left};
    assert!(
        matches!(events[..], [Joined(_), Game(Event::Greeting), Left(_)]),
        "{events:?}"
    );
    assert!(client.owned().is_none());
}

#[test]
fn a_replay_verifies_whatever_was_done_to_the_world_before_its_server() {
    let mut world = Mine::default().world();
    let body_at = |x| Body::new(Aabb::from_tiles(x, 20.0, 1.0, 1.0).unwrap());
    let entity = world.entities.spawn(body_at(5.0), Kind::Drop);
    entity.keep_trail();
    entity.body = body_at(50.0);
    let mut harness = Harness::new(Server::new(world, Rates::default()));
    harness.run(ms(100));
    harness.replay().check_determinism().unwrap();
}

#[test]
fn with_fewer_hashes_a_difference_is_found_at_the_next() {
    let settings = Settings::new().hash_interval_ticks(10);
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut server = server().with_settings(settings);
    server.record(file.path()).unwrap();
    server.advance(ms(200));
    server.stop().unwrap();
    let flaw = Flaw::ScoresInTick(3);
    let error = Replay::open(Mine { flaw }, file.path())
        .unwrap()
        .verify()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "tick 9 differs from the recording in: global state"
    );
}

#[test]
fn verifying_names_the_first_tick_and_the_state_that_differ() {
    let flaw = Flaw::ScoresInTick(77);
    let error = open(Mine { flaw }, &record(server()).0)
        .verify()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "tick 77 differs from the recording in: global state"
    );
}

#[test]
fn the_determinism_check_finds_state_outside_the_world_and_outside_the_save() {
    let check = |flaw| {
        let mut harness = Harness::new(Server::new(Mine { flaw }.world(), Rates::default()));
        harness.run(ms(500));
        harness.replay().check_determinism().unwrap_err()
    };
    let error = check(Flaw::CountsOutsideTheWorld(Default::default()));
    assert!(
        matches!(&error, VerifyError::NotRepeatable { tick: 7, kinds } if kinds == &[StateKind::ServerOnly]),
        "{error}"
    );
    assert_eq!(
        check(Flaw::UsesUnsavedState).to_string(),
        "tick 9 differs after a save and a load in: global state"
    );
}

#[test]
fn a_file_cut_short_plays_up_to_its_last_whole_record() {
    let (bytes, hashes) = record(server());
    let mut ends = Vec::new();
    for length in (0..bytes.len()).step_by(97).chain([bytes.len() - 1]) {
        match Replay::from_bytes(Mine::default(), bytes[..length].to_vec()) {
            Ok(replay) => {
                assert!(!replay.is_complete());
                assert_eq!(
                    replay.verify().unwrap(),
                    hashes[replay.ticks().end as usize]
                );
                ends.push(replay.ticks().end);
            }
            // Without its first keyframe there is nothing to play.
            Err(error) => assert!(ends.is_empty() && length < 3000, "{error}"),
        }
    }
    assert!(
        ends.is_sorted() && ends.len() > 20 && ends.last() == Some(&180),
        "{ends:?}"
    );
}

#[test]
fn damage_anywhere_is_reported() {
    let (bytes, _) = record(server());
    for at in (0..60)
        .chain((60..bytes.len()).step_by(23))
        .chain(bytes.len() - 30..bytes.len())
    {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        let error = Replay::from_bytes(Mine::default(), damaged)
            .err()
            .expect("damage is noticed");
        match error.kind() {
            FileErrorKind::WrongKind("replay") => assert!(at < 8),
            FileErrorKind::NewerFormat { .. } => assert!((8..12).contains(&at)),
            FileErrorKind::Damaged { offset, .. } => assert!(*offset <= at as u64),
            other => panic!("{other} for byte {at}"),
        }
    }
    let longer = Replay::from_bytes(Mine::default(), [&bytes[..], &[1]].concat());
    assert!(
        longer
            .err()
            .unwrap()
            .to_string()
            .ends_with("bytes follow the last record")
    );
}

#[test]
fn under_another_revision_with_unchanged_rules_every_tick_plays_and_it_verifies() {
    let (bytes, hashes) = record(server());
    let replay = open(Rules::<2, 1>::default(), &bytes);
    assert!(replay.can_simulate() && !replay.has_same_rules());
    assert_eq!(replay.verify().unwrap(), hashes[180]);
    assert_eq!(
        replay.world_at(150).unwrap().state_hash().unwrap(),
        hashes[150]
    );

    let migrated = open(Rules::<1, 2>::default(), &bytes)
        .world_at(150)
        .unwrap();
    assert_eq!(
        (migrated.clock().tick(), migrated.terrain.tile([0, 0])),
        (150, Some(7))
    );
}

#[test]
fn under_changed_rules_each_keyframe_is_exact_and_verify_names_the_spans_and_the_cause() {
    let (bytes, hashes) = record(server());
    let flaw = Flaw::ScoresInTick(77);
    let replay = open(Rules::<2, 1> { flaw: flaw.clone() }, &bytes);
    assert_eq!(
        replay.verify().unwrap_err().to_string(),
        "these ticks differ from the recording: 77 to 119; \
         the game's rules have changed, from revision 1 to 2"
    );
    let mut client = Client::replay(&replay);
    let mut exact = std::collections::BTreeMap::new();
    while !client.playback().unwrap().is_finished() {
        client.update(ms(7), Input::default());
        let world = client.playback().unwrap().world();
        let tick = world.clock().tick();
        exact.insert(tick, world.state_hash().unwrap() == hashes[tick as usize]);
    }
    let expected = (60..=180).map(|tick| (tick, !(78..120).contains(&tick)));
    assert_eq!(exact.split_off(&60), expected.collect());
    assert_eq!((*client.global(), client.players().len()), (1, 2));

    let old = open(Mine { flaw }, include_bytes!("../fixtures/format-1.replay"));
    assert_eq!(
        old.verify().unwrap_err().to_string(),
        "these ticks differ from the recording: 77 to 119; \
         the engine has been corrected, from revision 1 to 2"
    );
}

#[test]
fn a_keyframe_holds_only_the_chunks_that_changed() {
    let size_with = |interval, rounds| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut server = server().with_settings(Settings::new().keyframe_interval(ms(interval)));
        server.record(file.path()).unwrap();
        (0..rounds).for_each(|_| server.advance(ms(100)));
        server.stop_recording().unwrap();
        file.as_file().metadata().unwrap().len()
    };
    let [first, without, with_ten] =
        [(9000, 0), (9000, 10), (100, 10)].map(|it| size_with(it.0, it.1));
    assert!(
        with_ten > without && (with_ten - without) / 10 < first / 10,
        "{first} {without} {with_ten}"
    );
}

#[test]
fn a_recording_that_fails_stops_and_says_so_while_the_game_goes_on() {
    struct FullAfter(usize);
    impl Write for FullAfter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self
                .0
                .checked_sub(bytes.len())
                .ok_or(io::Error::other("the disk is full"))?;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut server = server();
    server.record_to(FullAfter(3500)).unwrap();
    (0..20).for_each(|_| server.advance(ms(100)));
    let status = server.status();
    assert_eq!(
        (status.tick, status.recording_error.as_deref()),
        (120, Some("the disk is full"))
    );
    assert_eq!(server.stop().unwrap_err().to_string(), "the disk is full");
}

#[test]
fn the_committed_replays_still_verify() {
    let new = include_bytes!("../fixtures/format-2.replay");
    assert_eq!(open(Mine::default(), new).ticks(), 0..180);
    open(Mine::default(), new).verify().unwrap();

    let replay = open(
        Mine::default(),
        include_bytes!("../fixtures/format-1.replay"),
    );
    assert_eq!(
        replay.verify().unwrap().to_string(),
        "06298d38f2a90ab61fb2b6e01638550f7286d957"
    );
}
