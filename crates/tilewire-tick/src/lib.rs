//! A fixed-timestep scheduler that never reads a clock.
//!
//! [`Rates`] says how often the game ticks, how often physics steps and how often clients are
//! updated. A [`Scheduler`] turns the elapsed time that you hand it into [`Tick`]s at those rates.
//! A loop with no window to set its pace sleeps with a `Pacer` (feature `pacer`, on by default).
//!
//! ```
//! use std::time::Duration;
//! use tilewire_tick::{Rates, Scheduler};
//!
//! // 20 ticks a second, physics at 60 Hz or more, 10 updates a second.
//! let mut scheduler = Scheduler::new(Rates::new(20, 60, 10)?);
//! let (mut steps, mut updates) = (0, 0);
//!
//! for _frame in 0..125 {
//!     scheduler.advance(Duration::from_millis(8));
//!     while let Some(tick) = scheduler.next_tick() {
//!         for _step in tick.steps() {
//!             steps += 1; // Move the bodies by `tick.rates().step_dt()` seconds.
//!         }
//!         if tick.update_due() {
//!             updates += 1; // Send the state to the clients.
//!         }
//!     }
//!     // Draw, `scheduler.alpha()` of the way from the previous state to the latest.
//! }
//! assert_eq!((scheduler.next_tick_number(), steps, updates), (20, 60, 10));
//! # Ok::<(), tilewire_tick::RatesError>(())
//! ```

#[cfg(feature = "codec")]
mod codec;
#[cfg(feature = "pacer")]
mod pacer;
#[cfg(feature = "pacer")]
mod pacer_stats;
mod rates;
mod scheduler;
mod speed;
mod tick;

#[cfg(feature = "pacer")]
pub use pacer::Pacer;
#[cfg(feature = "pacer")]
pub use pacer_stats::PacerStats;
pub use rates::{Rates, RatesError};
pub use scheduler::Scheduler;
pub use speed::TimeScaleError;
pub use tick::Tick;

#[cfg(all(doctest, feature = "pacer"))]
#[doc = include_str!("../README.md")]
struct Readme;
