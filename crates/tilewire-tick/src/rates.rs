use std::fmt;
use std::time::Duration;

/// How often a game ticks, steps its physics and updates its clients, each per second.
///
/// ```
/// use tilewire_tick::Rates;
///
/// let rates = Rates::new(25, 60, 25)?;
/// assert_eq!((rates.steps_per_tick(), rates.physics_rate()), (3, 75));
/// assert_eq!(rates.to_string(), "25/60/25");
/// # Ok::<(), tilewire_tick::RatesError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rates {
    tickrate: u32,
    physics_rate_min: u32,
    update_rate: u32,
    steps_per_tick: u32,
}

/// Why three numbers are not valid [`Rates`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RatesError {
    /// The tickrate or the update rate is zero.
    #[error("{setting} 0 is below the minimum of 1")]
    Zero {
        /// The name of the rate.
        setting: &'static str,
    },
    /// A rate is above [`Rates::MAX`].
    #[error("{setting} {rate} is above the maximum of {}", Rates::MAX)]
    TooHigh {
        /// The name of the rate.
        setting: &'static str,
        /// The value that it was given.
        rate: u32,
    },
    /// There would be more updates than ticks to report.
    #[error("update_rate {update} is above tickrate {tick}")]
    UpdateAboveTick {
        /// The update rate.
        update: u32,
        /// The tickrate.
        tick: u32,
    },
}

impl Rates {
    /// The most that any of the three settings may be.
    pub const MAX: u32 = 10_000;

    /// Checks and combines the three settings.
    ///
    /// A `physics_rate_min` at or below the tickrate, zero included, means one step a tick.
    ///
    /// # Errors
    ///
    /// Unless `1 <= update_rate <= tickrate <= MAX` and `physics_rate_min <= MAX`.
    pub fn new(tickrate: u32, physics_rate_min: u32, update_rate: u32) -> Result<Self, RatesError> {
        for (setting, rate) in [("tickrate", tickrate), ("update_rate", update_rate)] {
            if rate == 0 {
                return Err(RatesError::Zero { setting });
            }
        }
        for (setting, rate) in [
            ("tickrate", tickrate),
            ("physics_rate_min", physics_rate_min),
        ] {
            if rate > Self::MAX {
                return Err(RatesError::TooHigh { setting, rate });
            }
        }
        if update_rate > tickrate {
            return Err(RatesError::UpdateAboveTick {
                update: update_rate,
                tick: tickrate,
            });
        }
        let steps_per_tick = physics_rate_min.div_ceil(tickrate).max(1);
        Ok(Self {
            tickrate,
            physics_rate_min,
            update_rate,
            steps_per_tick,
        })
    }

    /// Game-state updates per second.
    #[inline]
    pub const fn tickrate(self) -> u32 {
        self.tickrate
    }

    /// The least physics frequency that was asked for. See [`physics_rate`](Self::physics_rate).
    #[inline]
    pub const fn physics_rate_min(self) -> u32 {
        self.physics_rate_min
    }

    /// Server-to-client updates per second.
    #[inline]
    pub const fn update_rate(self) -> u32 {
        self.update_rate
    }

    /// The equal physics steps in each tick: `ceil(physics_rate_min / tickrate)`, at least one.
    #[inline]
    pub const fn steps_per_tick(self) -> u32 {
        self.steps_per_tick
    }

    /// Physics steps per second.
    #[inline]
    pub const fn physics_rate(self) -> u32 {
        self.tickrate * self.steps_per_tick
    }

    /// The seconds of game time in a tick.
    #[inline]
    pub const fn tick_dt(self) -> f32 {
        1.0 / self.tickrate as f32
    }

    /// The seconds of game time in a physics step.
    ///
    /// Its bits depend on the physics rate alone, so 20/60/20 and 60/60/60 simulate alike.
    #[inline]
    pub const fn step_dt(self) -> f32 {
        1.0 / self.physics_rate() as f32
    }

    /// The game time in `ticks` ticks, rounded up to a nanosecond: the least time that yields them.
    ///
    /// The rounding happens once, so ask for the whole span instead of adding up single ticks.
    pub fn duration_of(self, ticks: u64) -> Duration {
        let tickrate = u64::from(self.tickrate);
        let nanos = (ticks % tickrate * 1_000_000_000).div_ceil(tickrate);
        Duration::from_secs(ticks / tickrate) + Duration::from_nanos(nanos)
    }

    /// The whole ticks in `time`.
    pub fn ticks_in(self, time: Duration) -> u64 {
        let ticks = time.as_nanos() * u128::from(self.tickrate) / 1_000_000_000;
        u64::try_from(ticks).unwrap_or(u64::MAX)
    }

    /// Whether clients get an update at the end of this tick.
    ///
    /// Any `tickrate` consecutive ticks hold exactly `update_rate` updates, evenly spread. An
    /// update closes its group of ticks: at 60/60/20 it follows ticks 2, 5, 8 and so on.
    #[inline]
    pub const fn update_due(self, tick: u64) -> bool {
        let ticks_into_second = (tick % self.tickrate as u64) as u32 + 1;
        ticks_into_second * self.update_rate % self.tickrate < self.update_rate
    }
}

/// 60/60/60.
impl Default for Rates {
    fn default() -> Self {
        Self {
            tickrate: 60,
            physics_rate_min: 60,
            update_rate: 60,
            steps_per_tick: 1,
        }
    }
}

/// Shows `tickrate/physics_rate_min/update_rate`.
impl fmt::Display for Rates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}/{}/{}",
            self.tickrate, self.physics_rate_min, self.update_rate
        )
    }
}
