//! What keeps a save from being lost: backups, links, permissions, and a stop that waits.

use std::fs;
use std::path::Path;

use tilewire::{FileError, Rates, Rooms, Server};

use crate::game::Mine;
use crate::support::*;

fn open(folder: &Path) -> Result<Server<Mine>, FileError> {
    Server::open(Mine::default(), folder, Rates::default(), Mine::world)
}

/// A folder with saves of the ticks 0, 6 and 12.
fn three_saves() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut server = open(folder.path()).unwrap();
    server.advance(ms(100));
    server.save().unwrap();
    server.advance(ms(100));
    server.stop().unwrap();
    folder
}

fn flip(path: &Path, at: usize, bit: u8) {
    let mut bytes = fs::read(path).unwrap();
    bytes[at] ^= 1 << bit;
    fs::write(path, bytes).unwrap();
}

#[test]
fn any_flipped_bit_names_the_newest_backup() {
    let folder = three_saves();
    let [save, backup] = ["world.save", "world.save.1"].map(|name| folder.path().join(name));
    let length = fs::read(&save).unwrap().len();
    let header = (0..12).flat_map(|at| (0..8).map(move |bit| (at, bit)));
    for (at, bit) in header.chain((12..length).step_by(41).map(|at| (at, at as u8 % 8))) {
        flip(&save, at, bit);
        let error = open(folder.path()).err().expect("the damage is noticed");
        assert_eq!(error.backup(), Some(&*backup), "{error}");
        flip(&save, at, bit);
    }
}

#[test]
fn the_step_that_the_error_gives_restores_the_newest_good_save() {
    let folder = three_saves();
    let [save, first, second] =
        ["", ".1", ".2"].map(|end| folder.path().join(format!("world.save{end}")));
    flip(&save, 900, 0);
    flip(&first, 900, 0);
    let error = open(folder.path()).err().unwrap().to_string();
    let advice = format!(
        "wrong checksum; the newest backup that opens is {}: to restore it, copy it to {}",
        second.display(),
        save.display()
    );
    assert!(error.ends_with(&advice), "{error}");

    fs::remove_file(&save).unwrap();
    let missing = open(folder.path())
        .err()
        .expect("no new world pushes the backups out");
    assert_eq!(missing.backup(), Some(&*second));
    flip(&first, 900, 0);
    fs::copy(&first, &save).unwrap();
    assert_eq!(open(folder.path()).unwrap().status().tick, 6);
}

fn backup_tick(folder: &Path) -> u64 {
    let backup = Rooms::read_save(Mine::default(), folder.join("world.save.1"));
    backup.unwrap().clock().tick()
}

#[test]
fn a_save_that_changes_nothing_leaves_the_backups() {
    let folder = three_saves();
    open(folder.path()).unwrap().save().unwrap();
    assert_eq!(backup_tick(folder.path()), 6);
    open(folder.path()).unwrap().command("ban eve").unwrap();
    assert_eq!(backup_tick(folder.path()), 12);
}

#[test]
fn after_stop_the_newest_backup_is_the_earlier_save_even_if_players_had_to_leave() {
    let folder = three_saves();
    let mut harness = tilewire::testing::Harness::new(open(folder.path()).unwrap());
    harness.join(claim("ann", 1));
    harness.run(ms(100));
    harness.server_mut().command("stop").unwrap();
    let saved = Rooms::read_save(Mine::default(), folder.path()).unwrap();
    assert_eq!(saved.main().absent_players().count(), 1);
    drop(open(folder.path()).unwrap());
    assert_eq!(backup_tick(folder.path()), 12);
}

#[test]
fn a_save_is_read_with_no_lock_and_no_write() {
    let folder = three_saves();
    let contents = || {
        let files = fs::read_dir(folder.path())
            .unwrap()
            .map(|it| it.unwrap().path());
        let mut files: Vec<_> = files.map(|it| (fs::read(&it).unwrap(), it)).collect();
        files.sort();
        files
    };
    let mut running = tilewire::testing::Harness::new(open(folder.path()).unwrap());
    let ann = running.join(claim("Ann", 1));
    running.run(ms(100));
    running.client_mut(ann).quit();
    running.run(ms(100));
    running.server_mut().save().unwrap();

    let before = contents();
    let migrated = crate::game::Rules::<1, 2>::default();
    let rooms = Rooms::read_save(migrated, folder.path()).unwrap();
    let world = rooms.main();
    assert_eq!(world.terrain.tile([0, 0]), Some(7));
    let names: Vec<_> = world.absent_players().map(|(name, ..)| name).collect();
    assert_eq!(names, ["ann"]);
    let backup = Rooms::read_save(Mine::default(), folder.path().join("world.save.1"));
    assert_eq!(backup.unwrap().clock().tick(), 12);
    assert!(Rooms::read_save(Mine::default(), folder.path().join("nothing")).is_err());
    assert_eq!(contents(), before);
}

#[test]
#[cfg(unix)]
fn a_linked_save_stays_a_link_with_its_permissions_and_a_dangling_one_is_an_error() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (elsewhere, folder) = (three_saves(), tempfile::tempdir().unwrap());
    let [target, link] = [&elsewhere, &folder].map(|it| it.path().join("world.save"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();

    open(folder.path()).unwrap().advance(ms(100));
    assert_eq!(fs::read_link(&link).unwrap(), target);
    let saved = Rooms::read_save(Mine::default(), &target).unwrap();
    assert_eq!(saved.clock().tick(), 18);
    for file in [&target, &folder.path().join("world.save.1")] {
        assert_eq!(
            fs::metadata(file).unwrap().permissions().mode() & 0o777,
            0o640
        );
    }

    fs::remove_file(&target).unwrap();
    let error = open(folder.path()).err().unwrap().to_string();
    assert!(
        error.contains(&format!("it is a link to {}", target.display())),
        "{error}"
    );
    assert!(link.is_symlink() && !target.exists());
}

#[test]
fn stop_keeps_the_server_running_until_the_save_is_written_or_it_is_forced() {
    let folder = three_saves();
    let obstacle = folder.path().join("world.save.new");
    let mut server = open(folder.path()).unwrap();
    fs::create_dir(&obstacle).unwrap();
    let error = server.command("stop").unwrap_err().to_string();
    assert!(
        error.starts_with("not saved: ") && error.contains("`stop force`"),
        "{error}"
    );
    server.advance(ms(100));
    fs::remove_dir(&obstacle).unwrap();
    assert_eq!(server.command("stop").unwrap(), "stopped");

    let host = open(folder.path()).unwrap();
    assert_eq!(host.status().tick, 18);
    let host = host.spawn();
    fs::create_dir(&obstacle).unwrap();
    let error = host.command("stop force").unwrap_err().to_string();
    assert!(error.starts_with("stopped, but: "), "{error}");
    assert!(host.stop().is_err());
}
