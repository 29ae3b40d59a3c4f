use std::time::Duration;

use proptest::prelude::*;
use tilewire_tick::Scheduler;

use crate::{any_rates, frame, ms, rates, scheduler, seeded};

const NANOSECOND: Duration = Duration::from_nanos(1);

#[test]
fn six_seconds_of_the_regression_set() {
    for (rates, expected) in [
        (rates(60, 60, 60), (360, 360, 360)),
        (rates(60, 60, 20), (360, 360, 120)),
        (rates(20, 60, 20), (120, 360, 120)),
    ] {
        let mut scheduler = Scheduler::new(rates);
        let ticks: Vec<_> = (0..750)
            .flat_map(|_| frame(&mut scheduler, ms(8)))
            .collect();
        let steps = ticks.iter().flat_map(|tick| tick.steps()).count();
        let updates = ticks.iter().filter(|tick| tick.update_due()).count();
        assert_eq!((ticks.len(), steps, updates), expected, "{rates}");
    }
}

/// Billions of ticks take too long to run, so most are dropped, and counted as such.
#[test]
fn a_year_ends_on_a_tick_to_the_nanosecond() {
    const SECONDS: u64 = 365 * 24 * 3600;
    for tickrate in [7, 60, 144] {
        let mut scheduler = scheduler(tickrate);
        let mut left = Duration::from_secs(SECONDS) - NANOSECOND;
        while !left.is_zero() {
            let elapsed = left.min(Duration::new(997, 123_456_789));
            frame(&mut scheduler, elapsed);
            left -= elapsed;
        }
        let ticks = scheduler.next_tick_number() + scheduler.dropped_ticks();
        assert_eq!(ticks, SECONDS * u64::from(tickrate) - 1);
        assert_eq!(frame(&mut scheduler, NANOSECOND).len(), 1);
        assert_eq!(scheduler.alpha(), 0.0);
    }
}

#[test]
fn alpha_runs_from_zero_to_just_below_one() {
    let mut scheduler = scheduler(10);
    assert_eq!(scheduler.alpha(), 0.0);
    frame(&mut scheduler, ms(125));
    assert!((scheduler.alpha() - 0.25).abs() < 1e-6);
    frame(&mut scheduler, ms(75) - NANOSECOND);
    assert_eq!(scheduler.alpha(), 1.0_f32.next_down());
    scheduler.advance(ms(150));
    assert_eq!(scheduler.alpha(), 1.0, "a tick is waiting");
}

#[test]
fn a_stall_drops_whole_ticks_and_no_tick_numbers() {
    let mut scheduler = scheduler(100);
    assert_eq!(scheduler.advance(ms(2003)), 175);
    let numbers: Vec<_> = frame(&mut scheduler, ms(0))
        .iter()
        .map(|tick| tick.number())
        .collect();
    assert_eq!(numbers, Vec::from_iter(0..25));
    assert_eq!(scheduler.time_until_next_tick(), Some(ms(7)));
    assert_eq!(scheduler.dropped_ticks(), 175);
}

#[test]
fn catch_up_is_configurable_and_at_least_one_tick() {
    for (limit, ticks) in [(Duration::ZERO, 1), (ms(1000), 100), (Duration::MAX, 500)] {
        assert_eq!(
            frame(&mut scheduler(100).with_max_catch_up(limit), ms(5000)).len(),
            ticks
        );
    }
}

#[test]
fn extreme_times_and_numbers_do_not_overflow() {
    let mut scheduler = scheduler(10_000)
        .with_max_catch_up(Duration::MAX)
        .starting_at(u64::MAX);
    scheduler.set_time_scale(1000.0).unwrap();
    scheduler.set_nudge(1.0);
    scheduler.advance(Duration::MAX);
    assert!(scheduler.advance(Duration::MAX) > 0);
    scheduler.set_rates(rates(9_999, 10_000, 9_999));
    assert!(scheduler.next_tick().is_some_and(|tick| tick.update_due()));
    assert_eq!(scheduler.next_tick_number(), u64::MAX);
}

#[test]
fn scheduling_does_not_allocate() {
    let mut scheduler = Scheduler::new(rates(20, 60, 10));
    let mut updates = 0;
    let counted = allocation_counter::measure(|| {
        for frame in 0..1000 {
            scheduler.set_nudge(0.01);
            scheduler.advance(ms(frame));
            while let Some(tick) = scheduler.next_tick() {
                updates += u32::from(tick.update_due());
            }
        }
    });
    assert!(updates > 1000);
    assert_eq!(counted.count_total, 0);
}

#[cfg(feature = "pacer")]
#[test]
fn pacing_is_never_early_and_does_not_allocate() {
    let (mut scheduler, mut pacer) = (scheduler(1000), tilewire_tick::Pacer::new());
    let counted = allocation_counter::measure(|| {
        for _ in 0..20 {
            pacer.wait(&mut scheduler);
            assert!(std::iter::from_fn(|| scheduler.next_tick()).count() >= 1);
        }
    });
    assert_eq!((pacer.stats().deadlines(), counted.count_total), (20, 0));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn frames_give_the_ticks_of_their_sum(
        rates in any_rates(),
        time_scale in 0.0..2.0,
        nudge in -0.1..0.1,
        frames in prop::collection::vec(0..=250_000_000_u64, 0..20),
    ) {
        let mut cut = Scheduler::new(rates);
        cut.set_time_scale(time_scale).unwrap();
        cut.set_nudge(nudge);
        let mut whole = cut.clone().with_max_catch_up(Duration::MAX);

        let frames = frames.into_iter().map(Duration::from_nanos);
        let expected = frame(&mut whole, frames.clone().sum());
        let ticks: Vec<_> = frames.flat_map(|elapsed| frame(&mut cut, elapsed)).collect();
        prop_assert_eq!(ticks, expected);
        prop_assert_eq!(cut.alpha(), whole.alpha());
    }

    #[test]
    fn time_until_next_tick_is_exact(
        rates in any_rates(),
        time_scale in 0.01..10.0,
        head_start in 0..100_000_000_u64,
    ) {
        let mut scheduler = Scheduler::new(rates);
        scheduler.set_time_scale(time_scale).unwrap();
        frame(&mut scheduler, Duration::from_nanos(head_start));
        let wait = scheduler.time_until_next_tick().unwrap();
        prop_assert!(frame(&mut scheduler, wait - NANOSECOND).is_empty());
        scheduler.advance(NANOSECOND);
        prop_assert_eq!(scheduler.time_until_next_tick(), Some(Duration::ZERO));
        prop_assert!(scheduler.next_tick().is_some());
    }
}
