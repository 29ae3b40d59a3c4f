use std::ops::Range;

use crate::rates::Rates;

/// One tick for the game to run, from [`Scheduler::next_tick`](crate::Scheduler::next_tick).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tick {
    pub(crate) number: u64,
    pub(crate) first_step: u64,
    pub(crate) rates: Rates,
}

impl Tick {
    /// The tick's number. A new scheduler counts from zero.
    #[inline]
    pub fn number(self) -> u64 {
        self.number
    }

    /// The numbers of the physics steps in this tick. They run on from one tick to the next,
    /// through a change of rates too.
    #[inline]
    pub fn steps(self) -> Range<u64> {
        self.first_step
            ..self
                .first_step
                .saturating_add(self.rates.steps_per_tick().into())
    }

    /// Whether clients get an update at the end of this tick.
    #[inline]
    pub fn update_due(self) -> bool {
        self.rates.update_due(self.number)
    }

    /// The rates that this tick runs at, which give its length and that of its steps.
    #[inline]
    pub fn rates(self) -> Rates {
        self.rates
    }
}
