//! What the shell promises, tried on a real binary. Each game's `tests/shell.rs` includes this
//! module, and gives it `BINARY`, `RATES` and the flags for a `SMALL_WORLD`.

#[path = "../../../../crates/tilewire-host/tests/host/process.rs"]
#[allow(dead_code, reason = "the host's own tests use the rest")]
mod process;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use self::process::{PATIENCE, ServerProcess, stops};
use super::{BINARY, RATES, SMALL_WORLD};

/// An empty folder for one test.
pub(crate) fn folder(test: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = folder.join(env!("CARGO_PKG_NAME")).join(test);
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.args(arguments.split_whitespace());
    command.current_dir(folder).env_remove("DISPLAY");
    command.env("TILEWIRE_DATA", folder.join("data/tilewire"));
    command
}

/// The exit code, the output and the errors.
pub(crate) fn run(folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = command(folder, arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    (output.status.code().unwrap(), out, errors)
}

/// The arguments for a small server on a free port.
pub(crate) fn serving(flags: &str) -> String {
    format!("serve --bind 127.0.0.1:0 {SMALL_WORLD} {flags}")
}

pub(crate) fn serve(folder: &Path, flags: &str) -> ServerProcess {
    ServerProcess::start(&mut command(folder, &serving(flags)))
}

/// A number in a line of JSON.
fn figure(json: &str, key: &str) -> f64 {
    let (_, rest) = json.split_once(&format!("\"{key}\":")).expect(json);
    rest.split([',', '}']).next().unwrap().parse().expect(json)
}

/// Waits until a figure of the server's status has reached `least`, and returns it.
fn wait_for(server: &mut ServerProcess, key: &str, least: f64) -> f64 {
    let pause = Duration::from_millis(20);
    for _ in 0..PATIENCE.div_duration_f32(pause) as u32 {
        let value = figure(&server.ask("status json\n"), key);
        if value >= least {
            return value;
        }
        std::thread::sleep(pause);
    }
    panic!("{key} has not reached {least}");
}

/// Lets two bots of three play for 100 ticks, stops the server, and returns their report.
fn play_until_stopped(folder: &Path, mut server: ServerProcess, how: &str, flags: &str) -> String {
    let bots = format!(
        "bots --connect {} --count 3 --seconds 120 --name b --json {flags}",
        server.address
    );
    let bots = command(folder, &bots).stdout(Stdio::piped()).spawn();
    wait_for(&mut server, "players", 2.0);
    let tick = wait_for(&mut server, "tick", 0.0);
    wait_for(&mut server, "tick", tick + 100.0);
    server.stop(how);
    assert_eq!(server.finish().0, Some(0), "{how}");
    let output = bots.unwrap().wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn bots_report_how_they_fared_when_the_server_stops() {
    let folder = folder("stops");
    let settings = "max_players = 2\npassword = 'sesame'";
    fs::write(folder.join("server.toml"), settings).unwrap();
    for how in stops() {
        let server = serve(&folder, "--config server.toml");
        let report = play_until_stopped(&folder, server, how, "--password sesame --latency 20");
        assert_eq!(figure(&report, "connected"), 2.0);
        assert_eq!(figure(&report, "disconnected"), 2.0);
        assert!(figure(&report, "bytes_per_client_per_second") > 0.0);
        assert!(figure(&report, "ping_median_ms") >= 40.0, "{report}");
        let reasons = r#""reasons":{"server full":1,"server stopped":2}"#;
        assert!(report.contains(reasons), "{report}");
    }
}

#[test]
fn bots_that_stay_to_the_end_are_not_disconnected() {
    let folder = folder("bots");
    let server = serve(&folder, "--password sesame");
    let bots = format!("bots --connect {} --count 2 --json", server.address);
    let (code, report, _) = run(&folder, &format!("{bots} --seconds 3 --password sesame"));
    let counts = ["connected", "disconnected"].map(|key| figure(&report, key));
    assert_eq!((code, counts), (0, [2.0, 0.0]), "{report}");

    let (code, report, error) = run(&folder, &format!("{bots} --seconds 60"));
    assert_eq!((code, figure(&report, "connected")), (1, 0.0));
    assert!(error.contains("password"), "{error}");
}

#[test]
fn bots_use_the_encrypted_link_and_check_a_fingerprint_unless_they_are_plain() {
    let folder = folder("links");
    let mut server = serve(&folder, "");
    let (address, key) = (server.address.clone(), server.fingerprint());
    let bots = |flags: &str| format!("bots --count 1 --seconds 120 --connect {address}{flags}");
    // A machine too loaded to finish QUIC's handshake in time falls back to TLS.
    for (flags, links) in [
        (format!("#{key} --loss 10"), &["quic", "tls"][..]),
        (" --plain".into(), &["tcp"]),
    ] {
        let mut command = command(&folder, &bots(&flags));
        let mut bot = command.stdout(Stdio::null()).spawn().unwrap();
        wait_for(&mut server, "players", 1.0);
        server.ask("list\n");
        let row = server.next_line();
        assert!(links.iter().any(|link| row.contains(link)), "{row}");
        server.ask(format!("kick bot{}-1\n", bot.id()));
        bot.wait().unwrap();
    }
    for (flags, cause) in [
        (format!("#{}", "0".repeat(64)), &*key),
        ("#123".into(), "fingerprint"),
        (format!("#{key} --plain"), "cannot check a fingerprint"),
    ] {
        let (code, _, error) = run(&folder, &bots(&flags));
        assert!(code == 1 && error.contains(cause), "{error}");
    }
}

#[test]
fn a_replay_verifies_alone_and_damage_exits_with_1() {
    let folder = folder("replay");
    let server = serve(&folder, "--record good --tickrate 50 --update-rate 25");
    play_until_stopped(&folder, server, "stop", "");
    let (code, verdict, error) = run(&folder, "replay verify good");
    assert!(code == 0 && verdict.starts_with("good matches"), "{error}");
    let (_, info, _) = run(&folder, "replay info good");
    assert!(
        info.contains("rates: 50/") && info.contains("b-1, b-2"),
        "{info}"
    );

    assert!(info.ends_with("build: yes\nplays: every tick\n"), "{info}");

    let mut bytes = fs::read(folder.join("good")).unwrap();
    fs::write(folder.join("cut"), &bytes[..bytes.len() - 1]).unwrap();
    fs::write(folder.join("empty"), "").unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(folder.join("flipped"), bytes).unwrap();
    for file in ["cut", "empty", "flipped", "missing"] {
        let (code, _, error) = run(&folder, &format!("replay verify {file}"));
        assert!(code == 1 && error.contains(file), "{file}: {code}, {error}");
    }
    assert!(run(&folder, "replay info cut").1.contains("complete: no"));
}

#[test]
fn a_recording_over_another_file_is_refused_and_leaves_it() {
    let folder = folder("record");
    fs::write(folder.join("notes"), "mine").unwrap();
    let (code, out, error) = run(&folder, &serving("--record notes"));
    assert_eq!((code, &*out), (1, ""), "{error}");
    assert!(error.contains("notes: it is not a replay"), "{error}");
    assert_eq!(fs::read(folder.join("notes")).unwrap(), b"mine");
}

#[test]
fn an_empty_password_opens_no_server() {
    let mut command = command(&folder("password"), &serving("--password"));
    let output = command.arg("").output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]));
    assert!(error.contains("--password is empty"), "{error}");
}

#[test]
fn the_rates_are_the_games_own_and_bad_ones_are_refused() {
    let folder = folder("rates");
    let status = serve(&folder, "").ask("status\n");
    assert!(status.ends_with(RATES), "{status}");
    let (code, _, error) = run(
        &folder,
        "serve --bind 127.0.0.1:0 --tickrate 20 --update-rate 90",
    );
    assert!(code == 1 && error.contains("update_rate 90"), "{error}");
}

#[test]
fn every_subcommand_has_help() {
    let folder = folder("help");
    for subcommand in ["", "play", "join", "serve", "bots", "replay", "replay play"] {
        let (code, help, error) = run(&folder, &format!("{subcommand} --help"));
        assert!(code == 0 && help.contains("Usage:"), "{error}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_one_line_points_to_serve_and_the_demo() {
    let folder = folder("display");
    for arguments in ["", "play --record never --secret never"] {
        let (code, out, error) = run(&folder, arguments);
        assert_eq!((code, &*out, error.lines().count()), (1, "", 1), "{error}");
        let words = ["no display", "serve", "demo"];
        assert!(words.iter().all(|word| error.contains(word)), "{error}");
    }
    assert!(!folder.join("never").exists());
}
