use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use tilewire::testing::Harness;
use tilewire::{Client, FileError, FileErrorKind, Game, Rates, Server, Settings};

use crate::game::{AIR, Flaw, GROUND, Kind, Mine, Rules};
use crate::support::*;

fn create(folder: &Path) -> Server<Mine> {
    Server::open(Mine::default(), folder, Rates::default(), Mine::world).unwrap()
}

fn reopen<G: Game>(game: G, folder: &Path) -> Result<Server<G>, FileError> {
    Server::open(game, folder, Rates::default(), |_| {
        panic!("the world exists")
    })
}

/// A folder whose world has seen the recorded game, and a ban.
fn played_world() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut server = create(folder.path());
    server.command("ban eve").unwrap();
    crate::replays::record(server);
    folder
}

fn assert_holds_the_played_world(folder: &Path) {
    let server = reopen(Mine::default(), folder).unwrap();
    let world = server.world();
    assert_eq!(
        (world.clock().time(), world.global, world.server_only.ticks),
        (ms(3000), 1, 180)
    );
    assert_eq!(
        [104, 105].map(|x| world.terrain.tile([x, GROUND - 1])),
        [Some(AIR), Some(1)]
    );
    assert_eq!(
        world
            .entities
            .iter()
            .map(|entity| entity.state)
            .collect::<Vec<_>>(),
        [Kind::Ball]
    );

    let mut harness = Harness::new(server);
    let [thief, eve, ann] =
        [claim("ann", 1), "eve".into(), claim("ann", 0xa5)].map(|who| harness.join(who));
    harness.run(ms(100));
    assert!(harness.client(thief).me().is_none() && harness.client(eve).me().is_none());
    assert_eq!(bag(&harness, ann).dirt, 1);
    harness.replay().verify().unwrap();
}

#[test]
fn a_save_holds_tiles_entities_players_globals_claims_and_bans_but_no_secret() {
    let folder = played_world();
    let bytes = fs::read(folder.path().join("world.save")).unwrap();
    assert!(!bytes.windows(8).any(|window| window == [0xa5; 8]));
    assert_holds_the_played_world(folder.path());
}

#[test]
fn a_save_passes_between_a_folder_and_bytes() {
    let from_save = |bytes: &[u8]| Server::from_save(Mine::default(), bytes, Rates::default());
    let bytes = fs::read(played_world().path().join("world.save")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let again = from_save(&bytes).unwrap().to_save().unwrap();
    fs::write(folder.path().join("world.save"), again).unwrap();
    assert_holds_the_played_world(folder.path());

    let cut = from_save(&bytes[..bytes.len() - 1]).err().unwrap();
    assert!(matches!(cut.kind(), FileErrorKind::Damaged { .. }), "{cut}");
}

#[test]
fn the_host_keeps_its_name_with_any_secret_and_a_stranger_never_gets_it() {
    let mut server = server();
    let is_let_in = |server: &mut Server<Mine>, mut client: Client<Mine>| {
        for _ in 0..10 {
            client.update(ms(20), Default::default());
            server.advance(ms(20));
        }
        client.player().is_some() && client.disconnect_reason().is_none()
    };
    for identity in ["ann".into(), claim("ann", 1), claim("ann", 2), "ann".into()] {
        let client = server.connect_local(identity);
        assert!(is_let_in(&mut server, client));
    }
    let (near, far) = tilewire::channel::local_pair();
    server.add_channel(near);
    let stranger = Client::over(Mine::default(), far, claim("ann", 1));
    assert!(!is_let_in(&mut server, stranger));
}

#[test]
fn the_committed_saves_still_open() {
    for fixture in [
        &include_bytes!("../fixtures/format-1.save")[..],
        include_bytes!("../fixtures/format-2.save"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("world.save"), fixture).unwrap();
        assert_holds_the_played_world(folder.path());
    }
}

/// Writes the fixtures of a new format version. Those of earlier versions stay as they are.
#[test]
#[ignore = "run by hand, when a format changes"]
fn write_fixtures() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    fs::copy(
        played_world().path().join("world.save"),
        fixtures.join("new.save"),
    )
    .unwrap();
    fs::write(
        fixtures.join("new.replay"),
        crate::replays::record(server()).0,
    )
    .unwrap();
}

#[test]
fn an_automatic_save_keeps_those_who_are_playing() {
    let (folder, crashed) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut server = create(&folder.path().join("new/world"));
    server.save().unwrap();
    let path = folder.path().join("new/world/world.save");
    let empty = fs::read(&path).unwrap();
    let mut harness =
        Harness::new(server.with_settings(Settings::new().autosave_interval(ms(1000))));
    harness.join(claim("ann", 1));
    harness.run(ms(500));
    harness.server_mut().command("tp ann 77").unwrap();
    harness.run(ms(600));
    wait_until(|| fs::read(&path).unwrap() != empty);

    fs::copy(&path, crashed.path().join("world.save")).unwrap();
    let mut harness = Harness::new(reopen(Mine::default(), crashed.path()).unwrap());
    assert_eq!(harness.server().status().entities, 0);
    let ann = harness.join(claim("ann", 1));
    harness.run(ms(100));
    assert_eq!(x_of(&harness, ann), 77.0);
}

#[test]
fn a_second_server_on_the_same_world_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = create(folder.path());
    let error = reopen(Mine::default(), folder.path()).err().unwrap();
    assert_eq!(
        error.to_string(),
        format!(
            "{}: the world is in use by another server",
            folder.path().display()
        )
    );
    first.stop().unwrap();
    reopen(Mine::default(), folder.path()).unwrap();
}

#[test]
fn a_damaged_or_newer_file_is_refused_by_name_and_left_alone() {
    let folder = played_world();
    let path = folder.path().join("world.save");
    let good = fs::read(&path).unwrap();
    let with_byte = |at: usize, byte| [&good[..at], &[byte], &good[at + 1..]].concat();
    drop(reopen(Rules::<1, 2>::default(), folder.path()).unwrap());
    for backup in 1..=4 {
        fs::remove_file(folder.path().join(format!("world.save.{backup}"))).ok();
    }
    let second_record = 12 + 13 + u32::from_be_bytes(good[13..17].try_into().unwrap());
    let damaged = |problem| format!("damaged at byte {second_record}: {problem}");
    let cases = [
        (
            fs::read(&path).unwrap(),
            "written by a newer game: data version 2, and this one reads up to 1",
        ),
        (
            with_byte(11, 3),
            "written by a newer engine: format 3, and this one reads up to 2",
        ),
        (with_byte(900, !good[900]), &damaged("wrong checksum")),
        (good[..900].to_vec(), &damaged("the file is cut short")),
        (Vec::new(), "not a Tilewire save"),
    ];
    for (bytes, problem) in cases {
        fs::write(&path, &bytes).unwrap();
        let error = reopen(Mine::default(), folder.path()).err().unwrap();
        assert_eq!(error.to_string(), format!("{}: {problem}", path.display()));
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn an_older_save_goes_through_the_games_migration_and_is_kept() {
    let folder = played_world();
    let old = fs::read(folder.path().join("world.save")).unwrap();
    let flaw = Flaw::HasNoMigration;
    let error = reopen(Rules::<1, 2> { flaw }, folder.path()).err().unwrap();
    assert!(
        matches!(error.kind(), FileErrorKind::Unreadable { problem, .. } if problem == "tiles of data version 1: too old")
    );

    // The second time, it is of version 2 already.
    for _ in 0..2 {
        let mut harness = Harness::new(reopen(Rules::<1, 2>::default(), folder.path()).unwrap());
        let ann = harness.join(claim("ann", 0xa5));
        harness.run(ms(100));
        assert_eq!(
            (
                bag(&harness, ann).dirt,
                harness.server().world().terrain.tile([0, 0])
            ),
            (10, Some(7))
        );
    }
    assert_eq!(fs::read(folder.path().join("world.save.v1")).unwrap(), old);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_keeps_the_previous_save_and_says_so() {
    let folder = played_world();
    let before = fs::read(folder.path().join("world.save")).unwrap();
    let mut server = reopen(Mine::default(), folder.path()).unwrap();
    let fill_disk =
        || std::os::unix::fs::symlink("/dev/full", folder.path().join("world.save.new")).unwrap();
    server.advance(ms(100));

    fill_disk();
    let error = server.command("save").unwrap_err().to_string();
    assert!(
        error.starts_with("not saved: ") && error.contains("world.save: No space left"),
        "{error}"
    );
    assert!(
        server
            .command("status")
            .unwrap()
            .contains("the latest save failed")
    );
    assert_eq!(fs::read(folder.path().join("world.save")).unwrap(), before);

    assert_eq!(server.command("save").unwrap(), "saved");
    assert_eq!(server.status().save_error, None);
    fill_disk();
    assert!(server.stop().is_err());
}

const VICTIM_FOLDER: &str = "TILEWIRE_TEST_FOLDER";

/// Saves as fast as it can, with the same number in the first chunk and in the last.
#[test]
#[ignore = "started by the test below"]
fn victim() {
    let Some(folder) = std::env::var_os(VICTIM_FOLDER) else {
        return;
    };
    let mut server = create(Path::new(&folder));
    for n in 0..5000 {
        for x in [0, 599] {
            server
                .command(&format!("fill 1 {x} 0 1 {}", 1 + n % 250))
                .unwrap();
        }
        server.save().unwrap();
        println!("\nsaved");
    }
}

#[test]
fn killing_the_process_at_any_moment_leaves_a_world_that_opens() {
    let folder = tempfile::tempdir().unwrap();
    for round in 0..12 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["saves::victim", "--exact", "--ignored", "--nocapture"]);
        let mut child = command
            .env(VICTIM_FOLDER, folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "saved"));
        std::thread::sleep(std::time::Duration::from_micros(round * 730));
        child.kill().unwrap();
        child.wait().unwrap();

        let server = reopen(Mine::default(), folder.path()).unwrap();
        let [first, last] = [0, 599].map(|x| server.world().terrain.tiles().get_on(1, [x, 0]));
        assert!(first == last && first > Some(0));
    }
}
