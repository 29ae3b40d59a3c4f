use std::time::Duration;

use proptest::prelude::*;
use tilewire_tick::Scheduler;

use crate::{any_rates, frame, ms, rates, scheduler, seeded};

fn ticks_in_ten_seconds(scheduler: &mut Scheduler) -> usize {
    (0..1000).map(|_| frame(scheduler, ms(10)).len()).sum()
}

#[test]
fn a_pause_ignores_time_and_keeps_its_place() {
    let mut scheduler = scheduler(10);
    frame(&mut scheduler, ms(130));
    scheduler.set_paused(true);
    assert!(scheduler.is_paused());
    assert_eq!(ticks_in_ten_seconds(&mut scheduler), 0);
    assert_eq!(scheduler.time_until_next_tick(), None);
    scheduler.set_paused(false);
    assert_eq!(scheduler.time_until_next_tick(), Some(ms(70)));
}

#[test]
fn ticks_that_were_due_wait_out_a_pause() {
    let mut scheduler = scheduler(100);
    scheduler.advance(ms(200));
    scheduler.set_paused(true);
    assert_eq!(frame(&mut scheduler, ms(5000)), []);
    scheduler.set_paused(false);
    assert_eq!(frame(&mut scheduler, ms(0)).len(), 20);
}

#[test]
fn each_single_step_is_one_tick() {
    let mut scheduler = scheduler(60);
    scheduler.single_step();
    scheduler.single_step();
    assert_eq!(scheduler.time_until_next_tick(), Some(Duration::ZERO));
    assert_eq!(ticks_in_ten_seconds(&mut scheduler), 2);
}

#[test]
fn time_scale_and_nudge_multiply() {
    for (time_scale, nudge, ticks) in [
        (0.0, 0.0, 0),
        (0.5, 0.0, 300),
        (100.0, 0.0, 60_000),
        (1.0, 0.02, 612),
        (1.0, -0.05, 570),
        (2.0, 0.01, 1212),
        (1.0, 7.0, 660),
        (1.0, f64::NEG_INFINITY, 540),
        (1.0, f64::NAN, 600),
    ] {
        let mut scheduler = scheduler(60);
        scheduler.set_time_scale(time_scale).unwrap();
        scheduler.set_nudge(nudge);
        assert_eq!(
            ticks_in_ten_seconds(&mut scheduler),
            ticks,
            "{time_scale} and {nudge}"
        );
    }
}

#[test]
fn a_bad_time_scale_is_refused() {
    let mut scheduler = scheduler(60);
    for bad in [-1.0, 1000.5, f64::NAN, f64::INFINITY] {
        let error = scheduler.set_time_scale(bad).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("time scale {bad} is outside 0 to 1000")
        );
    }
    assert_eq!(scheduler.time_scale(), 1.0);
}

#[test]
fn new_rates_start_at_the_next_tick_even_within_a_frame() {
    let (slow, fast) = (rates(20, 60, 20), rates(100, 100, 50));
    let mut scheduler = Scheduler::new(slow);
    scheduler.advance(ms(75));
    let first = scheduler.next_tick().unwrap();
    scheduler.set_rates(fast);
    let rest = frame(&mut scheduler, ms(0));

    let ticks = [first].into_iter().chain(rest);
    let ticks: Vec<_> = ticks
        .map(|tick| (tick.number(), tick.steps(), tick.rates()))
        .collect();
    assert_eq!(ticks, [(0, 0..3, slow), (1, 3..4, fast), (2, 4..5, fast)]);
    assert_eq!(scheduler.time_until_next_tick(), Some(ms(5)));
}

#[test]
fn a_scheduler_that_starts_late_agrees_with_one_that_ran() {
    let mut early = Scheduler::new(rates(20, 60, 7));
    frame(&mut early, ms(250));
    let mut late = Scheduler::new(early.rates()).starting_at(5);
    assert_eq!(frame(&mut late, ms(250)), frame(&mut early, ms(250)));
}

#[test]
fn a_reset_forgets_the_ticks_that_were_due() {
    let mut scheduler = scheduler(100);
    scheduler.advance(ms(55));
    scheduler.reset_to(1000);
    assert_eq!(scheduler.time_until_next_tick(), Some(ms(10)));
    assert_eq!(frame(&mut scheduler, ms(10))[0].number(), 1000);
}

#[test]
fn a_higher_tickrate_does_not_pass_the_catch_up_limit_while_time_stands_still() {
    let mut scheduler = scheduler(20).with_max_catch_up(Duration::ZERO);
    scheduler.advance(ms(49));
    scheduler.set_time_scale(0.0).unwrap();
    scheduler.set_rates(rates(240, 240, 240));
    assert_eq!(frame(&mut scheduler, ms(16)).len(), 1);
    assert_eq!(scheduler.dropped_ticks(), 10);
}

#[test]
fn ticks_that_were_due_wait_out_a_time_scale_of_zero() {
    let mut scheduler = scheduler(100);
    scheduler.advance(ms(200));
    scheduler.set_time_scale(0.0).unwrap();
    assert_eq!(frame(&mut scheduler, ms(5000)).len(), 20);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_order_of_controls_makes_more_ticks_due_than_the_limit(
        limit in prop_oneof![Just(0), 0..300_u64],
        controls in prop::collection::vec((0..5, any_rates(), 0..400_u64), 1..30),
    ) {
        let mut scheduler = scheduler(20).with_max_catch_up(ms(limit));
        for (control, rates, number) in controls {
            match control {
                0 => scheduler.set_rates(rates),
                1 => scheduler.set_time_scale((number % 2) as f64).unwrap(),
                2 => scheduler.set_paused(number % 2 == 0),
                3 => _ = scheduler.next_tick(),
                _ => _ = scheduler.advance(ms(number)),
            }
            let mut running = scheduler.clone();
            running.set_paused(false);
            let due = std::iter::from_fn(|| running.next_tick()).count() as u64;
            let most = (limit * u64::from(scheduler.rates().tickrate())).div_ceil(1000).max(1);
            prop_assert!(due <= most, "{due} ticks are due, and the limit is {most}");
        }
    }
}
