//! The shared subcommands, in this game's binary.

#[path = "../../kit/tests/shell/mod.rs"]
mod shell;

use std::fs;

const BINARY: &str = env!("CARGO_BIN_EXE_tilewire-sandbox");
const RATES: &str = "40/40/40";
const SMALL_WORLD: &str = "--size 96x64";

/// Sets the time of day if one is given, stops, and returns the hour that it was.
fn hour_in(folder: &std::path::Path, flags: &str, new_hour: &str) -> String {
    let mut server = shell::serve(folder, flags);
    let time = server.ask("time\n");
    server.ask(format!("time {new_hour}\n"));
    server.stop("stop");
    assert_eq!(server.finish().0, Some(0));
    time[..2].into()
}

#[test]
fn a_seed_and_a_size_reopen_their_world_unless_it_is_not_to_be_saved() {
    let folder = shell::folder("saves");
    assert_ne!(hour_in(&folder, "--no-save", "21"), "21");
    assert!(!folder.join("data/tilewire/sandbox").exists());
    assert_ne!(hour_in(&folder, "", "21"), "21");
    assert_ne!(hour_in(&folder, "--seed 2", "2"), "21");
    assert_ne!(hour_in(&folder, "--no-save", "2"), "21");
    assert_eq!(hour_in(&folder, "--seed 1", ""), "21");
    assert!(folder.join("data/tilewire/sandbox/seed-1-96x64").is_dir());
    assert_eq!(shell::run(&folder, "serve --no-save --world w").0, 2);
}

#[test]
fn a_downloaded_save_is_played_on_in_a_folder_beside_it() {
    let folder = shell::folder("download");
    hour_in(&folder, "--world w", "21");
    fs::copy(folder.join("w/world.save"), folder.join("got.save")).unwrap();
    let download = fs::read(folder.join("got.save")).unwrap();
    assert_eq!(hour_in(&folder, "--world got.save", "14"), "21");
    assert_eq!(hour_in(&folder, "--world got.save", ""), "14");
    assert_eq!(hour_in(&folder, "--world got.world", ""), "14");
    assert_eq!(fs::read(folder.join("got.save")).unwrap(), download);

    fs::write(folder.join("notes.txt"), "not a world at all").unwrap();
    for (file, cause) in [
        ("notes.txt", "not a Tilewire save"),
        ("w/world.save", "folder instead"),
    ] {
        let (code, _, error) = shell::run(&folder, &shell::serving(&format!("--world {file}")));
        assert!(code == 1 && error.contains(cause), "{error}");
    }
    assert!(!folder.join("notes.world").exists());
}

#[test]
fn a_damaged_save_names_a_backup_which_a_refused_start_has_left_alone() {
    let folder = shell::folder("damage");
    hour_in(&folder, "--world w", "21");
    hour_in(&folder, "--world w", "2");
    let refusal = |flags| shell::run(&folder, &shell::serving(flags));
    assert_eq!(refusal("--world w --record w/lock").0, 1);

    let [save, backup] = ["w/world.save", "w/world.save.1"].map(|name| folder.join(name));
    let mut bytes = fs::read(&save).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&save, &bytes).unwrap();
    let (code, _, error) = refusal("--world w");
    assert!(
        code == 1 && error.contains("world.save.1: to restore it"),
        "{error}"
    );
    assert_eq!(fs::read(&save).unwrap(), bytes);

    fs::copy(backup, save).unwrap();
    assert_eq!(hour_in(&folder, "--world w", ""), "21");
}
