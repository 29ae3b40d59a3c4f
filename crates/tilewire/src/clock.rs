use std::time::Duration;

use tilewire_codec::{Decode, Encode};
use tilewire_tick::Rates;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// The rates, and the tick and game time from which they have held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Epoch {
    pub(crate) rates: Rates,
    first_tick: u64,
    start_nanos: u64,
}

impl Epoch {
    /// The game time at which `tick` begins.
    pub(crate) fn start_of(&self, tick: u64) -> Duration {
        self.time_at(tick, 0)
    }

    /// The tick that is under way at `time`: all before it have ended.
    pub(crate) fn tick_at(&self, time: Duration) -> u64 {
        let since = time.saturating_sub(Duration::from_nanos(self.start_nanos));
        self.first_tick.saturating_add(self.rates.ticks_in(since))
    }

    // Rounded once, so that rates with the same physics rate give the same times.
    fn time_at(&self, tick: u64, step: u32) -> Duration {
        let ticks = u128::from(tick.saturating_sub(self.first_tick));
        let steps = ticks * u128::from(self.rates.steps_per_tick()) + u128::from(step);
        let nanos = (steps * NANOS_PER_SECOND).div_ceil(self.rates.physics_rate().into());
        let nanos = u64::try_from(nanos + u128::from(self.start_nanos));
        Duration::from_nanos(nanos.unwrap_or(u64::MAX))
    }
}

/// Where a simulation stands in game time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub(crate) epoch: Epoch,
    tick: u64,
    step: u32,
}

impl Clock {
    /// The number of the tick that is running or, between ticks, of the next one.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The game time at the start of this physics step or, after the last step, at the tick's end.
    ///
    /// It counts from the world's creation, and runs on through saves and changes of rate.
    pub fn time(&self) -> Duration {
        self.epoch.time_at(self.tick, self.step)
    }

    /// The seconds in a physics step.
    pub fn step_dt(&self) -> f32 {
        self.epoch.rates.step_dt()
    }

    /// The rates that hold now.
    pub fn rates(&self) -> Rates {
        self.epoch.rates
    }

    pub(crate) fn at(epoch: Epoch, tick: u64) -> Self {
        Self {
            epoch,
            tick,
            step: 0,
        }
    }

    pub(crate) fn end_of_step(&self) -> Duration {
        self.epoch.time_at(self.tick, self.step + 1)
    }

    pub(crate) fn finish_step(&mut self) {
        self.step += 1;
    }

    pub(crate) fn finish_tick(&mut self) {
        *self = Self::at(self.epoch, self.tick.saturating_add(1));
    }

    pub(crate) fn set_rates(&mut self, rates: Rates) {
        if rates != self.rates() {
            self.epoch = Epoch {
                rates,
                first_tick: self.tick,
                start_nanos: self.time().as_nanos() as u64,
            };
        }
    }
}

#[test]
fn time_runs_on_through_a_change_of_rates() {
    let mut clock = Clock::at(Epoch::default(), 90);
    clock.set_rates(Rates::new(7, 20, 7).unwrap());
    assert_eq!(clock.time(), Duration::from_millis(1500));
    assert_eq!(clock.epoch.start_of(97), Duration::from_millis(2500));
    for tick in 91..200 {
        let start = clock.epoch.start_of(tick);
        assert_eq!(clock.epoch.tick_at(start), tick);
        assert_eq!(
            clock.epoch.tick_at(start - Duration::from_nanos(1)),
            tick - 1
        );
    }
}
