//! The `link` benchmark: the server's CPU time for a tick in which each of 200 loopback clients
//! sends 20 bytes and is sent 200, unreliably.
//!
//! Both sides tick 60 times a second on the real clock, so acks, pings and timers cost what they do
//! in a game. The clients run in a second process, and the time is that of all the threads of this
//! one.
#![expect(clippy::disallowed_methods, reason = "a link runs on real time")]

#[cfg(feature = "peers")]
mod renet;
mod tilewire;
mod udp;
mod workload;

use std::io::{self, Read};
use std::net::SocketAddr;
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use cpu_time::ProcessTime;
use criterion::{Criterion, SamplingMode};
use workload::{CLIENTS, Client, Server, TICK};

/// The first argument of the process that runs the clients.
const AS_CLIENTS: &str = "--clients";

fn main() {
    let arguments: Vec<_> = env::args().collect();
    if let [_, flag, name, address] = &arguments[..]
        && flag == AS_CLIENTS
    {
        let address = address.parse().unwrap();
        match name.as_str() {
            "tilewire" => run_clients::<tilewire::Client>(address),
            #[cfg(feature = "peers")]
            "renet" => run_clients::<renet::Client>(address),
            _ => run_clients::<udp::Client>(address),
        }
    }
    let mut criterion = Criterion::default().configure_from_args();
    bench::<tilewire::Server>(&mut criterion, "tilewire");
    #[cfg(feature = "peers")]
    bench::<renet::Server>(&mut criterion, "renet");
    bench::<udp::Server>(&mut criterion, "udp");
    criterion.final_summary();
}

fn bench<S: Server>(criterion: &mut Criterion, name: &str) {
    let mut running = None;
    let mut group = criterion.benchmark_group("link");
    group
        .sampling_mode(SamplingMode::Flat)
        .sample_size(20)
        .warm_up_time(Duration::from_secs(1))
        .measurement_time(Duration::from_secs(5));
    group.bench_function(name, |bencher| {
        let running = running.get_or_insert_with(|| Running::<S>::start(name));
        bencher.iter_custom(|ticks| {
            let start = ProcessTime::now();
            (0..ticks).for_each(|_| running.tick());
            start.elapsed()
        });
    });
    if let Some(Running {
        ticks, confirmed, ..
    }) = running.as_ref().filter(|running| running.ticks > 60)
    {
        let share = *confirmed as f64 / (ticks * CLIENTS) as f64;
        assert!(
            share > 0.9,
            "only {share:.2} of the messages went there and back"
        );
    }
}

/// A server whose clients have all joined.
struct Running<S> {
    server: S,
    clients: process::Child,
    next_tick: Instant,
    ticks: usize,
    confirmed: usize,
}

impl<S: Server> Running<S> {
    fn start(name: &str) -> Self {
        let (server, address) = S::bind();
        let mut command = Command::new(env::current_exe().unwrap());
        command.args([AS_CLIENTS, name, &address.to_string()]);
        let clients = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut running = Self {
            server,
            clients,
            next_tick: Instant::now(),
            ticks: 0,
            confirmed: 0,
        };
        while running.server.clients() < CLIENTS {
            assert!(running.ticks < 3600, "the clients did not join");
            running.tick();
        }
        (running.ticks, running.confirmed) = (0, 0);
        running
    }

    fn tick(&mut self) {
        wait_for_tick(&mut self.next_tick);
        self.confirmed += self.server.tick();
        self.ticks += 1;
    }
}

impl<S> Drop for Running<S> {
    /// Waiting closes the clients' standard input, which ends them.
    fn drop(&mut self) {
        self.clients.wait().unwrap();
    }
}

fn run_clients<C: Client>(server: SocketAddr) -> ! {
    rlimit::increase_nofile_limit(4096).unwrap();
    thread::spawn(|| {
        io::stdin().read_to_end(&mut Vec::new()).unwrap();
        process::exit(0)
    });
    let mut clients: Vec<_> = (0..CLIENTS)
        .map(|index| (C::connect(server, index), 0))
        .collect();
    let mut next_tick = Instant::now();
    loop {
        wait_for_tick(&mut next_tick);
        for (client, updates) in &mut clients {
            *updates = client.receive().saturating_add(*updates);
            // Each input confirms one update, so the server can tell that both directions work.
            client.send(&workload::input(*updates > 0));
            *updates = updates.saturating_sub(1);
        }
    }
}

fn wait_for_tick(next: &mut Instant) {
    thread::sleep(next.saturating_duration_since(Instant::now()));
    *next = (*next + TICK).max(Instant::now());
}
