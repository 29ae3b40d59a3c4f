//! A bounded soak on loopback: 1,000 QUIC and TLS connections that come and go, some of which stall
//! or fall silent, amid garbage. It fails if a healthy one loses or reorders a message, if memory
//! grows, or if the listener uses CPU once they have all gone. It reads its memory from Linux's
//! `/proc`.
//!
//! `cargo run --release -p tilewire-net --example link-soak -- [SECONDS]`
#![expect(clippy::disallowed_methods, reason = "a soak runs on real time")]

mod client;
mod server;

use std::collections::BTreeMap;
use std::error::Error;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use client::{Client, Role, babble};
use cpu_time::ProcessTime;
use fastrand::Rng;
use server::Server;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many clients of each role ended, and how many echoes they had.
type Tally = BTreeMap<Role, (u64, u64)>;

const CONNECTIONS: usize = 1000;
const TICK: Duration = Duration::from_millis(50);
const IDLE: Duration = Duration::from_secs(2);

fn main() -> ExitCode {
    match soak() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("the soak failed: {error}");
            ExitCode::FAILURE
        }
    }
}

fn soak() -> Result<()> {
    let seconds = match env::args().nth(1).map_or(Ok(60), |text| text.parse()) {
        Ok(seconds @ 45..=600) => seconds,
        _ => return Err("SECONDS must be a whole number from 45 to 600".into()),
    };
    rlimit::increase_nofile_limit(4 * CONNECTIONS as u64)?;
    let server = Server::spawn()?;
    let (tally, peaks_kib) = run_clients(server.address, Duration::from_secs(seconds))?;
    println!("clients, and their echoes: {tally:?}");

    thread::sleep(IDLE);
    let cpu = ProcessTime::now();
    thread::sleep(IDLE);
    let idle_cpu = cpu.elapsed();
    let endings = server.stop()?;
    println!("the server's reasons: {endings:?}");
    println!("peak memory in each third: {peaks_kib:?} KiB");
    println!("CPU in {IDLE:?} with no client: {idle_cpu:?}");

    let count = |reason| endings.get(reason).copied().unwrap_or(0);
    let ended = |role| tally.get(&role).map_or(0, |(clients, _)| *clients);
    check(
        endings.values().sum::<u64>() == tally.values().map(|(clients, _)| clients).sum(),
        "each connection must end once",
    )?;
    check(
        count("quit") == ended(Role::Healthy),
        "each healthy client must quit",
    )?;
    check(
        count("too slow") == ended(Role::Stalled),
        "each stalled client must be closed",
    )?;
    check(
        count("timed out") == ended(Role::Mute),
        "each mute client must time out",
    )?;
    check(
        peaks_kib[2] <= peaks_kib[1] + peaks_kib[1] / 5,
        "memory must grow by under a fifth",
    )?;
    check(idle_cpu < IDLE / 1000, "an idle listener must use no CPU")?;
    println!("passed");
    Ok(())
}

/// Keeps every slot filled for `duration`, and then lets the clients finish.
fn run_clients(address: SocketAddr, duration: Duration) -> Result<(Tally, [u64; 3])> {
    let (start, mut rng) = (Instant::now(), Rng::with_seed(1));
    let (mut clients, mut tally, mut peaks_kib) = (Vec::new(), Tally::default(), [0; 3]);
    loop {
        let now = start.elapsed();
        if let Some(peak) = peaks_kib.get_mut((3.0 * now.div_duration_f64(duration)) as usize) {
            *peak = resident_kib()?.max(*peak);
            babble(address, &mut rng)?;
            // As many as the listener takes in a tick.
            for _ in (clients.len()..CONNECTIONS).take(20) {
                clients.push(Client::connect(address, now, rng.fork())?);
            }
        } else if clients.is_empty() {
            return Ok((tally, peaks_kib));
        }
        for mut client in std::mem::take(&mut clients) {
            if client.tick(now)? {
                let (ended, echoes) = tally.entry(client.role).or_default();
                (*ended, *echoes) = (*ended + 1, *echoes + u64::from(client.echoed));
            } else {
                clients.push(client);
            }
        }
        thread::sleep((now + TICK).saturating_sub(start.elapsed()));
    }
}

fn resident_kib() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kib = line.and_then(|line| line.split_whitespace().next());
    Ok(kib.ok_or("/proc/self/status has no VmRSS")?.parse()?)
}

fn check(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(rule.into()) }
}
