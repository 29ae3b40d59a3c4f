//! Recording to files, and never over anything.

use std::fs;
use std::path::Path;

use tilewire::testing::Harness;
use tilewire::{FileErrorKind, Rates, Replay, Server, Settings};

use crate::game::{Flaw, Mine};
use crate::support::*;

/// The ticks of a replay that is complete and verifies.
#[track_caller]
fn ticks_in(path: impl AsRef<Path>) -> std::ops::Range<u64> {
    let replay = Replay::open(Mine::default(), path).unwrap();
    replay.verify().unwrap();
    assert!(replay.is_complete());
    replay.ticks()
}

#[test]
fn earlier_replays_are_kept_in_order_beside_the_new_one() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    for round in 1..=4 {
        let mut server = server();
        server.record(file("last.replay")).unwrap();
        (0..round).for_each(|_| server.advance(ms(100)));
        if round == 3 {
            fs::remove_file(file("last.1.replay")).unwrap();
        }
    }
    let names = ["last.2.replay", "last.3.replay", "last.replay"];
    assert_eq!(
        names.map(|name| ticks_in(file(name))),
        [0..12, 0..18, 0..24]
    );
}

#[test]
fn any_other_file_and_a_live_recording_are_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    let mut first = Server::open(
        Mine::default(),
        folder.path(),
        Rates::default(),
        Mine::world,
    )
    .unwrap();
    let own = first.record(file("world.save.new")).unwrap_err();
    assert!(matches!(own.kind(), FileErrorKind::NotReplaceable));
    first.save().unwrap();
    first.record(file("live")).unwrap();
    fs::write(file("server.toml"), "x = 1").unwrap();

    let mut second = server();
    second.record(file("second")).unwrap();
    let not_a_replay = "it is not a replay, so nothing is recorded over it";
    for (name, problem) in [
        ("world.save", not_a_replay),
        ("server.toml", not_a_replay),
        (".", not_a_replay),
        ("live", "another server is writing to it"),
    ] {
        let before = fs::read(file(name)).ok();
        let error = second.record(file(name)).unwrap_err().to_string();
        assert_eq!(error, format!("{}: {problem}", file(name).display()));
        assert_eq!(fs::read(file(name)).ok(), before);
    }
    second.advance(ms(100));
    second.stop().unwrap();
    assert_eq!(ticks_in(file("second")), 0..6);
}

#[test]
fn starting_a_recording_ends_the_last_and_one_can_be_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    let mut harness = Harness::new(server());
    harness.join("ann");
    for name in ["a.replay", "b.replay", "b.replay"] {
        let command = format!("recording \"{}\"", file(name).display());
        harness.server_mut().command(&command).unwrap();
        harness.run(ms(500));
    }
    assert!(harness.server_mut().stop_recording().unwrap());
    assert!(harness.server_mut().command("recording off").is_err());
    harness.run(ms(500));
    let names = ["a.replay", "b.1.replay", "b.replay"];
    assert_eq!(
        names.map(|name| ticks_in(file(name))),
        [0..30, 30..60, 60..90]
    );
    assert_eq!(harness.replay().ticks(), 0..120);
}

#[test]
fn at_the_size_limit_it_goes_on_in_a_new_file_with_no_gap() {
    let folder = tempfile::tempdir().unwrap();
    let settings = Settings::new()
        .max_replay_bytes(500)
        .keyframe_interval(ms(1000));
    let mut harness = Harness::new(server().with_settings(settings));
    harness
        .server_mut()
        .record(folder.path().join("long"))
        .unwrap();
    harness.join(claim("ann", 1));
    harness.run(ms(2500));
    harness.server_mut().stop().unwrap();
    let ticks = ["long.1", "long.2", "long"].map(|name| ticks_in(folder.path().join(name)));
    assert_eq!(ticks, [0..60, 60..120, 120..150]);
}

#[test]
fn after_a_panic_the_replay_has_every_tick_before_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let flaw = Flaw::PanicsInTick(9);
    let mut server = Server::new(Mine { flaw }.world(), Rates::default());
    server.record(file.path()).unwrap();
    let crash = std::thread::spawn(move || (0..20).for_each(|_| server.advance(ms(10))));
    assert!(crash.join().is_err());
    let replay = Replay::open(Mine::default(), file.path()).unwrap();
    assert_eq!((replay.ticks(), replay.is_complete()), (0..9, false));
}

#[test]
fn a_tail_of_zeros_plays_like_a_cut() {
    let (bytes, _) = crate::replays::record(server());
    for length in (bytes.len() / 2..=bytes.len()).rev().step_by(61) {
        let ticks = |zeros| {
            let bytes = [&bytes[..length], &vec![0; zeros]].concat();
            Replay::from_bytes(Mine::default(), bytes).unwrap().ticks()
        };
        assert_eq!([ticks(3), ticks(4096)], [ticks(0), ticks(0)]);
    }
}

#[test]
fn even_a_short_replay_is_a_third_smaller_than_in_format_1() {
    let old = include_bytes!("../fixtures/format-1.replay").len();
    let new = crate::replays::record(server()).0.len();
    assert!(new < old * 2 / 3, "{new} against {old}");
}
