use std::time::Duration;

use crate::rates::Rates;
use crate::speed::{Speed, TimeScaleError};
use crate::tick::Tick;

/// The credit that one tick costs. A nanosecond earns `tickrate * speed in millionths`, a whole
/// number at every rate, so time is counted with no rounding at all.
const TICK_COST: u128 = 1_000_000_000 * Speed::MILLION as u128;

/// Turns elapsed time into ticks.
///
/// Each frame, hand the time to [`advance`](Self::advance), then call
/// [`next_tick`](Self::next_tick) until it gives `None`. Any setting may change between two ticks.
/// The ticks depend on the total time alone, however it is cut into frames, as long as no frame is
/// longer than the [catch-up limit](Self::with_max_catch_up).
#[derive(Clone, Debug)]
pub struct Scheduler {
    next: Tick,
    /// Time that has passed and that no tick has yet been run for.
    credit: u128,
    credit_per_nanosecond: u64,
    /// Credit stays below this; ticks are dropped to keep it so.
    credit_limit: u128,
    speed: Speed,
    /// The last speed that was not zero, in millionths. The limit follows this one, so that the
    /// ticks that were due stay due while time stands still.
    running_speed: u64,
    max_catch_up: Duration,
    /// While paused, the single steps that have been asked for and not yet run.
    paused: Option<u32>,
    dropped_ticks: u64,
}

impl Scheduler {
    /// The default of [`with_max_catch_up`](Self::with_max_catch_up).
    const DEFAULT_MAX_CATCH_UP: Duration = Duration::from_millis(250);

    /// A running scheduler whose first tick, number 0, is due one tick's time from now.
    pub fn new(rates: Rates) -> Self {
        let mut scheduler = Self {
            next: Tick {
                number: 0,
                first_step: 0,
                rates,
            },
            credit: 0,
            credit_per_nanosecond: 0,
            credit_limit: 0,
            speed: Speed::NORMAL,
            running_speed: 0,
            max_catch_up: Self::DEFAULT_MAX_CATCH_UP,
            paused: None,
            dropped_ticks: 0,
        };
        scheduler.apply_settings();
        scheduler
    }

    /// Starts the count at `tick`, as [`reset_to`](Self::reset_to) does.
    #[must_use]
    pub fn starting_at(mut self, tick: u64) -> Self {
        self.reset_to(tick);
        self
    }

    /// Sets how much real time is made up for after a stall: 250 ms by default, and always at
    /// least one tick. Ticks beyond that are dropped. `Duration::MAX` never drops one.
    #[must_use]
    pub fn with_max_catch_up(mut self, max_catch_up: Duration) -> Self {
        self.max_catch_up = max_catch_up;
        self.apply_settings();
        self.drop_excess_ticks();
        self
    }

    /// Lets `elapsed` real time pass, and returns how many ticks the catch-up limit dropped.
    ///
    /// A dropped tick takes no number: the game falls behind the clock and skips nothing.
    #[inline]
    pub fn advance(&mut self, elapsed: Duration) -> u64 {
        self.credit += credit_for(elapsed, self.credit_per_nanosecond);
        if self.credit < self.credit_limit {
            0
        } else {
            self.drop_excess_ticks()
        }
    }

    /// Takes the next tick, if it is due.
    #[inline]
    pub fn next_tick(&mut self) -> Option<Tick> {
        match &mut self.paused {
            None => self.credit = self.credit.checked_sub(TICK_COST)?,
            Some(single_steps) => *single_steps = single_steps.checked_sub(1)?,
        }
        let tick = self.next;
        self.next.number = tick.number.saturating_add(1);
        self.next.first_step = tick.steps().end;
        Some(tick)
    }

    /// How far time has run from the last tick towards the next, for drawing between two states.
    ///
    /// It is at least 0 and below 1, or exactly 1 while enough time for a tick is waiting.
    #[inline]
    pub fn alpha(&self) -> f32 {
        if self.credit >= TICK_COST {
            return 1.0;
        }
        let alpha = self.credit as i64 as f32 * (1.0 / TICK_COST as f32);
        // A nanosecond short of a tick rounds to 1 in an `f32`.
        if alpha < 1.0 {
            alpha
        } else {
            1.0_f32.next_down()
        }
    }

    /// The least real time that makes the next tick due: zero if it is due already, and `None`
    /// if no time would, because of a pause or a time scale of zero.
    pub fn time_until_next_tick(&self) -> Option<Duration> {
        if let Some(single_steps) = self.paused {
            return (single_steps > 0).then_some(Duration::ZERO);
        }
        let missing = TICK_COST.saturating_sub(self.credit) as u64;
        match (missing, self.credit_per_nanosecond) {
            (0, _) => Some(Duration::ZERO),
            (_, 0) => None,
            (_, earned) => Some(Duration::from_nanos(missing.div_ceil(earned))),
        }
    }

    /// The number that the next tick will have.
    pub fn next_tick_number(&self) -> u64 {
        self.next.number
    }

    /// Makes `tick` the next tick, due one tick's time from now, and forgets any that were due.
    ///
    /// Physics steps are numbered as if the present rates had held since tick 0.
    pub fn reset_to(&mut self, tick: u64) {
        self.next.number = tick;
        self.next.first_step = tick.saturating_mul(self.rates().steps_per_tick().into());
        self.credit = 0;
        self.paused = self.paused.map(|_| 0);
    }

    /// All the ticks that the catch-up limit has dropped.
    pub fn dropped_ticks(&self) -> u64 {
        self.dropped_ticks
    }

    /// The rates of the next tick.
    pub fn rates(&self) -> Rates {
        self.next.rates
    }

    /// Changes the rates from the next tick on. The time since the last tick carries over, as far
    /// as the [catch-up limit](Self::with_max_catch_up) allows.
    pub fn set_rates(&mut self, rates: Rates) {
        let (old, new) = (self.rates().tickrate(), rates.tickrate());
        self.credit = self.credit * u128::from(new) / u128::from(old);
        self.next.rates = rates;
        self.apply_settings();
        self.drop_excess_ticks();
    }

    /// Stops game time, or lets it run on from where it was. While it stands, no tick is due and
    /// elapsed time is ignored. When it runs on, single steps not yet taken are forgotten.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused.then(|| self.paused.unwrap_or(0));
        self.apply_settings();
    }

    /// Pauses, and makes one more tick due at once.
    pub fn single_step(&mut self) {
        self.set_paused(true);
        self.paused = self
            .paused
            .map(|single_steps| single_steps.saturating_add(1));
    }

    /// Whether the scheduler is paused.
    pub fn is_paused(&self) -> bool {
        self.paused.is_some()
    }

    /// Seconds of game time per second of real time; 1 by default.
    pub fn time_scale(&self) -> f64 {
        self.speed.time_scale()
    }

    /// Sets slow motion (below 1) or fast forward (above 1), to the nearest millionth. Ticks come
    /// less or more often, and each still simulates the same game time.
    ///
    /// # Errors
    ///
    /// If the scale is not from 0 to 1,000. The old one then stays.
    pub fn set_time_scale(&mut self, time_scale: f64) -> Result<(), TimeScaleError> {
        self.speed.set_time_scale(time_scale)?;
        self.apply_settings();
        Ok(())
    }

    /// The present [nudge](Self::set_nudge); 0 by default.
    pub fn nudge(&self) -> f64 {
        self.speed.nudge()
    }

    /// Runs slightly fast or slow, on top of the time scale, to follow a server's clock: `0.02` is
    /// 2% faster and `-0.02` is 2% slower. It is clamped to ±0.1, and NaN counts as 0.
    pub fn set_nudge(&mut self, nudge: f64) {
        self.speed.set_nudge(nudge);
        self.apply_settings();
    }

    fn apply_settings(&mut self) {
        let (tickrate, speed) = (u64::from(self.rates().tickrate()), self.speed.millionths());
        if speed > 0 {
            self.running_speed = speed;
        }
        self.credit_per_nanosecond = if self.is_paused() {
            0
        } else {
            tickrate * speed
        };
        let allowed = credit_for(self.max_catch_up, tickrate * self.running_speed);
        self.credit_limit = (allowed.div_ceil(TICK_COST).max(1) + 1) * TICK_COST;
    }

    /// Drops whole ticks only, so that the next ones stay on the same beat.
    #[cold]
    fn drop_excess_ticks(&mut self) -> u64 {
        let excess = (self.credit + TICK_COST).saturating_sub(self.credit_limit) / TICK_COST;
        self.credit -= excess * TICK_COST;
        let dropped = u64::try_from(excess).unwrap_or(u64::MAX);
        self.dropped_ticks = self.dropped_ticks.saturating_add(dropped);
        dropped
    }
}

/// A span of over 584 years counts as that long, which leaves credit far from overflowing.
#[inline]
fn credit_for(time: Duration, credit_per_nanosecond: u64) -> u128 {
    let nanoseconds = u64::try_from(time.as_nanos()).unwrap_or(u64::MAX);
    u128::from(nanoseconds) * u128::from(credit_per_nanosecond)
}
