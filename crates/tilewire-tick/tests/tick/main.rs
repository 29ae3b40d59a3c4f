//! The scheduler and its rates, through the public API and on virtual time.

mod controls;
mod rates;
mod timing;

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilewire_tick::{Rates, Scheduler, Tick};

fn rates(tickrate: u32, physics_rate_min: u32, update_rate: u32) -> Rates {
    Rates::new(tickrate, physics_rate_min, update_rate).unwrap()
}

fn scheduler(tickrate: u32) -> Scheduler {
    Scheduler::new(rates(tickrate, tickrate, tickrate))
}

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// Lets `elapsed` pass, and takes every tick that is then due.
fn frame(scheduler: &mut Scheduler, elapsed: Duration) -> Vec<Tick> {
    scheduler.advance(elapsed);
    std::iter::from_fn(|| scheduler.next_tick()).collect()
}

fn any_rates() -> impl Strategy<Value = Rates> {
    let tickrate = prop_oneof![1..=240_u32, 1..=Rates::MAX];
    tickrate
        .prop_flat_map(|tickrate| (Just(tickrate), 0..=Rates::MAX, 1..=tickrate))
        .prop_map(|(tick, physics, update)| rates(tick, physics, update))
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
