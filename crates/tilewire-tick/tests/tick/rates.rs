use std::time::Duration;

use proptest::prelude::*;
use tilewire_tick::Rates;

use crate::{any_rates, rates, seeded};

#[test]
fn errors_name_both_numbers() {
    for ((tick, physics, update), message) in [
        ((60, 60, 90), "update_rate 90 is above tickrate 60"),
        ((0, 60, 20), "tickrate 0 is below the minimum of 1"),
        ((60, 60, 0), "update_rate 0 is below the minimum of 1"),
        (
            (10_001, 60, 20),
            "tickrate 10001 is above the maximum of 10000",
        ),
        (
            (60, 20_000, 20),
            "physics_rate_min 20000 is above the maximum of 10000",
        ),
    ] {
        assert_eq!(
            Rates::new(tick, physics, update).unwrap_err().to_string(),
            message
        );
    }
}

#[test]
fn physics_takes_the_fewest_equal_steps_that_reach_its_minimum() {
    for (tick, minimum, steps) in [
        (20, 40, 2),
        (25, 60, 3),
        (60, 60, 1),
        (60, 61, 2),
        (60, 0, 1),
    ] {
        assert_eq!(
            rates(tick, minimum, 1).steps_per_tick(),
            steps,
            "{tick}/{minimum}"
        );
    }
}

#[test]
fn a_step_is_as_long_at_any_tickrate_with_the_same_physics_rate() {
    for tickrate in [1, 2, 3, 5, 12, 20, 30, 60] {
        assert_eq!(rates(tickrate, 60, 1).step_dt(), 1.0 / 60.0);
    }
    assert_eq!(rates(20, 60, 1).tick_dt(), 0.05);
}

#[test]
fn the_default_is_sixty_of_each() {
    assert_eq!(Rates::default(), rates(60, 60, 60));
}

#[test]
fn an_update_closes_its_group_of_ticks() {
    let due: Vec<_> = (0..10)
        .filter(|&tick| rates(60, 60, 20).update_due(tick))
        .collect();
    assert_eq!(due, [2, 5, 8]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_second_has_its_updates_evenly_spread(rates in any_rates(), start in 0..u64::MAX - 10_000) {
        let (ticks, updates) = (u64::from(rates.tickrate()), u64::from(rates.update_rate()));
        let due: Vec<_> = (start..start + ticks).filter(|&tick| rates.update_due(tick)).collect();
        prop_assert_eq!(due.len() as u64, updates);
        let even_gaps = ticks / updates..=ticks.div_ceil(updates);
        prop_assert!(due.windows(2).all(|pair| even_gaps.contains(&(pair[1] - pair[0]))));
    }

    #[test]
    fn duration_of_is_the_least_time_that_holds_the_ticks(rates in any_rates(), ticks in 1..=u64::MAX) {
        let time = rates.duration_of(ticks);
        prop_assert_eq!(rates.ticks_in(time), ticks);
        prop_assert_eq!(rates.ticks_in(time - Duration::from_nanos(1)), ticks - 1);
    }
}
