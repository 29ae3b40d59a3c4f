//! The demo as its user runs it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const REGRESSION_SET: [&str; 3] = [
    "--tickrate 60 --physics-rate-min 60 --update-rate 60",
    "--tickrate 60 --physics-rate-min 60 --cl-updaterate 20",
    "--tickrate 20 --physics-rate-min 60 --update-rate 20",
];

fn demo(flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilewire-demo"));
    command
        .args(flags.split_whitespace())
        .current_dir(std::env::temp_dir());
    command
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn play(flags: &str) -> Value {
    serde_json::from_str(&printed(demo(flags).arg("--json"))).unwrap()
}

fn play_on(map: &str, flags: &str) -> Value {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("map"), map).unwrap();
    let mut command = demo(flags);
    command
        .args(["--fast", "--json", "--map", "map"])
        .current_dir(folder.path());
    serde_json::from_str(&printed(&mut command)).unwrap()
}

fn counts(report: &Value) -> [u64; 3] {
    ["ticks", "physics_steps", "updates"].map(|key| report[key].as_u64().unwrap())
}

#[test]
fn the_regression_set_ends_in_one_state() {
    let reports = REGRESSION_SET.map(|rates| play(&format!("{rates} --seconds 6 --fast")));
    assert_eq!(
        reports.each_ref().map(counts),
        [[360, 360, 360], [360, 360, 120], [120, 360, 120]]
    );
    for report in &reports {
        assert_eq!(report["state_hash"], reports[0]["state_hash"]);
        assert_eq!(
            report["distance_travelled"],
            reports[0]["distance_travelled"]
        );
        assert_eq!(report["bodies_in_walls"], 0);
    }
    assert!(reports[0]["distance_travelled"].as_f64().unwrap() > 100.0);
}

/// 0.84 s is 50 steps, which ends inside a tick at 20 Hz.
#[test]
fn paced_and_fast_agree_even_when_the_match_ends_inside_a_tick() {
    let expected = play("--seconds 0.84 --fast");
    assert_eq!(expected["physics_steps"], 50);
    for rates in REGRESSION_SET {
        let summary = printed(&mut demo(&format!("{rates} --seconds 0.84")));
        let hash = expected["state_hash"].as_str().unwrap();
        assert!(summary.contains(hash), "{summary}");
        assert!(summary.contains("overruns") && !summary.contains(" of 0\n"));
    }
}

#[test]
fn each_seed_has_its_own_hash_run_after_run() {
    let hashes =
        || [1, 2, 3].map(|seed| play(&format!("--fast --seed {seed}"))["state_hash"].clone());
    let [a, b, c] = hashes();
    assert!(a != b && b != c && a != c);
    assert_eq!(hashes(), [a, b, c]);
}

#[test]
fn no_body_enters_a_wall_on_generated_maps() {
    for seed in 0..9 {
        let mut random = fastrand::Rng::with_seed(seed);
        let glyphs: Vec<_> = r"............####-/\_".chars().collect();
        let mut row = || {
            (0..30)
                .map(|_| random.choice(&glyphs).unwrap())
                .collect::<String>()
                + "\n"
        };
        let map: String = (0..20).map(|_| row()).collect();
        let rate = [3, 20, 60][seed as usize % 3];
        let report = play_on(
            &map,
            &format!("--seed {seed} --tickrate {rate} --physics-rate-min 0"),
        );
        assert_eq!(report["bodies_in_walls"], 0, "seed {seed}:\n{map}");
        assert!(report["distance_travelled"].as_f64().unwrap() > 20.0);
    }
}

#[test]
fn tiny_open_and_ldtk_levels_play() {
    let layer = json!({
        "__identifier": "Walls", "__type": "IntGrid", "__cWid": 2, "__cHei": 2, "intGridCsv": [0, 0, 0, 1],
    });
    let ldtk = json!({ "levels": [{ "identifier": "One", "layerInstances": [layer] }] });
    for map in [".\n.", &"........\n".repeat(8), &ldtk.to_string()] {
        let report = play_on(map, "");
        assert_eq!(
            (counts(&report), &report["bodies_in_walls"]),
            ([600, 600, 200], &json!(0))
        );
    }
}

#[test]
fn odd_flags_play() {
    for (flags, expected) in [
        ("--bots 1 --seconds 1", [60, 60, 20]),
        ("--bots 64 --seconds 1", [60, 60, 20]),
        ("--seconds 0", [0, 0, 0]),
        ("--tickrate 1 --physics-rate-min 1", [10, 10, 10]),
        ("--update-rate 1", [600, 600, 10]),
        ("--tickrate 25 --update-rate 7 --seconds 4", [100, 300, 28]),
    ] {
        assert_eq!(
            counts(&play(&format!("--fast {flags}"))),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn bad_flags_are_refused_with_the_cause() {
    for (flags, cause) in [
        ("--update-rate 90", "update_rate 90 is above tickrate 60"),
        ("--tickrate 0", "tickrate 0 is below the minimum of 1"),
        ("--bots 0", "0 is not in 1..=128"),
        ("--seconds -1", "from 0 to 86400"),
        ("--seconds NaN", "from 0 to 86400"),
        ("--map no-such.ldtk", "no-such.ldtk: cannot read it"),
    ] {
        let output = demo(flags).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && output.stdout.is_empty(),
            "{flags}"
        );
        assert!(message.contains(cause), "{flags}: {message}");
    }
}

#[test]
fn the_summary_is_plain_text_and_shows_what_reached_the_bots() {
    let summary = printed(&mut demo("--fast --bots 5"));
    assert!(summary.contains("3 local, 2 over TCP"), "{summary}");
    assert!(
        summary.contains("Each bot got     200 updates"),
        "{summary}"
    );
    assert!(
        !summary.contains(" 0 tile edits") && !summary.contains('\x1b'),
        "{summary}"
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = demo("--fast --seconds 1").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_plain_socket_can_log_in_and_watch() {
    let mut command = demo("--seconds 60");
    let mut child = command
        .env("RUST_LOG", "tilewire_demo=info")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let address = log.find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()));

    let mut socket = TcpStream::connect(address.unwrap()).unwrap();
    socket.write_all(b"\0\x0a\0\x01\0\0\0\x01\0\x02me").unwrap();
    let frames = std::iter::from_fn(|| {
        let mut length = [0; 2];
        socket.read_exact(&mut length).ok()?;
        let mut frame = vec![0; u16::from_be_bytes(length).into()];
        socket.read_exact(&mut frame).ok().map(|()| frame)
    });
    let mut packets = frames.filter(|frame| frame[..2] != [0, 0]);
    let (first, tile_set) = (packets.next(), packets.find(|frame| frame[..2] == [0, 33]));
    child.kill().unwrap();
    child.wait().unwrap();

    assert_eq!(first.unwrap(), [0, 3, 0, 0, 0, 8]);
    assert_eq!(tile_set.unwrap().len(), 14);
}
