//! How late an idle 60 Hz loop wakes, and what its waiting costs.
//!
//! `cargo bench -p tilewire-benches --bench pacing`
//!
//! Every contender is timed from outside, against deadlines counted from just before it starts.

#![expect(clippy::disallowed_methods, reason = "this measures the real clock")]

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use tilewire_tick::{Pacer, Rates, Scheduler};

const TICKS: u64 = 240;

fn main() {
    println!("{TICKS} ticks at 60 Hz: lateness in microseconds, and the share of one core");
    println!(
        "{:<20}{:>10}{:>10}{:>10}{:>9}",
        "", "median", "p99", "max", "CPU"
    );
    report("tilewire", paced(Pacer::new()));
    report(
        "tilewire, no spin",
        paced(Pacer::new().with_spin(Duration::ZERO)),
    );
    report("thread::sleep", |deadline| {
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
    });
}

fn paced(mut pacer: Pacer) -> impl FnMut(Instant) {
    let mut scheduler = Scheduler::new(Rates::default());
    move |_deadline| {
        while scheduler.next_tick().is_none() {
            pacer.wait(&mut scheduler);
        }
    }
}

fn report(name: &str, mut wait_until: impl FnMut(Instant)) {
    let mut lateness = Vec::with_capacity(TICKS as usize);
    let (cpu, start) = (ThreadTime::now(), Instant::now());
    for tick in 1..=TICKS {
        let deadline = start + Rates::default().duration_of(tick);
        wait_until(deadline);
        lateness.push(deadline.elapsed());
    }
    let cpu = 100.0 * cpu.elapsed().as_secs_f64() / start.elapsed().as_secs_f64();

    lateness.sort();
    let [median, p99, max] = [50, 99, 100]
        .map(|percent| lateness[(lateness.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e6);
    println!("{name:<20}{median:>10.1}{p99:>10.1}{max:>10.1}{cpu:>8.2}%");
}
