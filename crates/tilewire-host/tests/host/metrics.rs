//! `--metrics`, as a scraper sees it. `.ci/prometheus` tries it with the real one.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use crate::process::{PATIENCE, ServerProcess};
use crate::{ANY_PORT, connect, join, refusal, run_until, start};

type Samples = BTreeMap<String, f64>;

/// A server, and the address of its metrics.
fn start_with(folder: &Path, flags: &[&str]) -> (ServerProcess, String) {
    let server = start(folder, &[&ANY_PORT, flags].concat());
    let mut log = std::iter::repeat_with(|| server.log.recv_timeout(PATIENCE).unwrap());
    let address = log.find_map(|line| {
        let url = line.strip_prefix("metrics on http://")?;
        Some(url.strip_suffix("/metrics")?.to_owned())
    });
    (server, address.unwrap())
}

fn ask(address: &str, request: &[u8]) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(request).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

/// Scrapes until `is_done` holds.
fn scrape_until(address: &str, mut is_done: impl FnMut(&Samples) -> bool) -> Samples {
    let (pause, mut samples) = (Duration::from_millis(50), Samples::new());
    for _ in 0..PATIENCE.div_duration_f32(pause) as u32 {
        let answer = ask(address, b"GET /metrics HTTP/1.1\r\n\r\n");
        let lines = answer.lines().filter_map(|it| it.strip_prefix("tilewire_"));
        let pairs = lines.map(|line| line.split_once(' ').unwrap());
        samples = pairs.map(|(a, b)| (a.into(), b.parse().unwrap())).collect();
        if !samples.is_empty() && is_done(&samples) {
            return samples;
        }
        thread::sleep(pause);
    }
    panic!("still waiting: {samples:?}");
}

pub(crate) fn the_page_follows_the_server_and_holds_no_players_text(folder: &Path) {
    let (mut server, address) = start_with(folder, &["--metrics", "0", "--max-players", "1"]);
    assert!(address.starts_with("127.0.0.1:"), "{address}");
    let empty = scrape_until(&address, |_| true);
    let mut player = join(&server, "zq} 1");
    let mut other = connect(&server.address, "zq");
    run_until(&mut other, |it, _| it.disconnect_reason().is_some());
    assert_eq!(server.ask("save\n"), "saved");
    fs::create_dir(folder.join("world/world.save.new")).unwrap();
    assert!(server.ask("save\n").starts_with("error"));

    let page = scrape_until(&address, |page| {
        player.update(Duration::from_millis(50), ());
        page["last_save_failed"] == 1.0 && page.contains_key("ping_seconds{rank=\"worst\"}")
    });
    for series in [
        "players",
        "max_players",
        "rooms",
        "entities",
        "logins_total",
        "refusals_total{reason=\"full\"}",
        "save_failures_total",
    ] {
        assert_eq!(page[series], 1.0, "{series}");
    }
    assert_eq!((page["saves_total"], page["tickrate_hertz"]), (2.0, 20.0));
    for series in [
        "sent_bytes_total",
        "received_bytes_total",
        "save_age_seconds",
        "slowest_room_seconds",
        "tick_phase_duration_seconds_sum{phase=\"simulate\"}",
    ] {
        assert!(page[series] > 0.0, "{series}");
    }
    let phases = page.iter();
    let phases = phases.filter(|(name, _)| name.starts_with("tick_phase_duration_seconds_sum"));
    let phases: f64 = phases.map(|(_, seconds)| seconds).sum();
    assert!((phases - page["tick_duration_seconds_sum"]).abs() < 1e-6);
    let manual = include_str!("../../../../docs/metrics.md");
    for series in page.keys() {
        assert!(empty.contains_key(series) || series.contains("{rank="));
        let name = series.split('{').next().unwrap();
        let name = name.split_inclusive("duration_seconds").next().unwrap();
        let reason = series.split_once("reason=\"");
        let reason = reason.map(|(_, rest)| rest.trim_end_matches("\"}"));
        for word in reason.into_iter().chain([name]) {
            assert!(manual.contains(&format!("`{word}`")), "{word}");
        }
    }
}

pub(crate) fn slow_scrapers_hold_up_neither_the_tick_nor_a_scrape_nor_the_stop(folder: &Path) {
    fs::write(folder.join("server.toml"), "metrics = '127.0.0.1:0'").unwrap();
    let (mut server, address) = start_with(folder, &["--config", "server.toml"]);
    let requests = ["", "GET /met", "GET /metrics HTTP/1.1\r\n\r\n"];
    let mut slow = Vec::from_iter(requests.repeat(20).into_iter().map(|request| {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(request.as_bytes()).ok();
        stream
    }));
    let ticks = |page: &Samples| page["tick_duration_seconds_count"];
    let before = ticks(&scrape_until(&address, |_| true));
    // All but the newest have been ended by now.
    slow[0].set_nonblocking(true).unwrap();
    assert_eq!(slow[0].read(&mut [0]).unwrap(), 0);
    scrape_until(&address, |page| ticks(page) > before);
    server.stop("stop");
    assert_eq!(server.finish().0, Some(0));
}

pub(crate) fn a_wrong_request_or_address_is_told_why(folder: &Path) {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for address in [
        &taken.local_addr().unwrap().to_string(),
        "127.0.0.1",
        "70000",
    ] {
        let error = refusal(folder, &[ANY_PORT, ["--metrics", address]].concat());
        let cause = format!("cannot serve metrics on {address}: ");
        assert!(error.contains(&cause), "{error}");
    }
    assert!(!folder.join("world").exists());

    fs::write(folder.join("server.toml"), "metrics = 0").unwrap();
    let (_server, address) = start_with(folder, &["--config", "server.toml"]);
    let long = format!("GET /{}", "x".repeat(20_000));
    for (request, status) in [
        ("GET / HTTP/1.0\r\n\r\n", "404"),
        ("POST /metrics HTTP/1.1\r\n\r\n", "501"),
        ("\x16\x03\x01", "400"),
        (&long, "400"),
    ] {
        let answer = ask(&address, request.as_bytes());
        assert_eq!(answer.split(' ').nth(1), Some(status), "{answer}");
    }
}
