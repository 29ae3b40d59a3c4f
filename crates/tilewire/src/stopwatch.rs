//! Measures how long work takes. That may decide which thread does it, and never what comes of it.

use std::time::Duration;

/// Stands still where there is no clock.
pub(crate) struct Stopwatch {
    #[cfg(native)]
    since: std::time::Instant,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self {
            #[cfg(native)]
            #[expect(clippy::disallowed_methods, reason = "no outcome depends on it")]
            since: std::time::Instant::now(),
        }
    }

    /// The time since the start, or the last lap.
    pub(crate) fn lap(&mut self) -> Duration {
        #[cfg(native)]
        {
            let before = std::mem::replace(self, Self::start());
            self.since - before.since
        }
        #[cfg(not(native))]
        Duration::ZERO
    }
}

/// A mean in which the latest few dozen times count most.
#[derive(Clone, Copy, Default)]
pub(crate) struct RecentMean(Option<Duration>);

impl RecentMean {
    pub(crate) fn add(&mut self, time: Duration) {
        self.0 = Some(self.0.map_or(time, |mean| (mean * 31 + time) / 32));
    }

    pub(crate) fn get(self) -> Duration {
        self.0.unwrap_or_default()
    }
}
