//! One round of updates on one thread, with no socket: 1,000 entities, all moving along both axes,
//! are seen by each of 50 real clients whose acks come two rounds late. Only the server is timed.

#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

#[cfg(feature = "peers")]
mod replicon;
mod tilewire;
mod workload;

use std::time::Instant;

use criterion::{Criterion, criterion_group, criterion_main};

use crate::workload::{CLIENTS, Match};

fn measure<M: Match>(criterion: &mut Criterion, name: &str) {
    let mut running = None;
    let mut group = criterion.benchmark_group("replicate");
    group.sample_size(20).bench_function(name, |bencher| {
        let running = running.get_or_insert_with(|| warm_up::<M>(name));
        bencher.iter_custom(|rounds| {
            let time_round = |_| {
                let start = Instant::now();
                running.serve();
                let time = start.elapsed();
                running.run_clients();
                time
            };
            (0..rounds).map(time_round).sum()
        });
    });
    group.finish();
}

/// Plays until all is steady, and prints the size of an update.
fn warm_up<M: Match>(name: &str) -> M {
    const ROUNDS: u64 = 60;
    let mut running = M::new();
    let mut play = || {
        for _ in 0..ROUNDS {
            running.serve();
            running.run_clients();
        }
        running.bytes_received()
    };
    let [before, after] = [play(), play()];
    running.assert_followed();
    let bytes = (after - before) / ROUNDS / CLIENTS as u64;
    println!("\nreplicate/{name}: {bytes} bytes to each client in a round");
    running
}

fn replicate(criterion: &mut Criterion) {
    measure::<tilewire::Swarm>(criterion, "tilewire");
    #[cfg(feature = "peers")]
    measure::<replicon::Swarm>(criterion, "replicon");
}

criterion_group!(benches, replicate);
criterion_main!(benches);
