//! The shared subcommands, in this game's binary.

#[path = "../../kit/tests/shell/mod.rs"]
mod shell;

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
