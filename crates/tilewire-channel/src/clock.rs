use std::time::{Duration, Instant};

/// The real clock, for the few drivers that need it.
#[derive(Debug)]
pub(crate) struct Clock(Instant);

#[expect(clippy::disallowed_methods, reason = "drivers read the time here")]
impl Clock {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    pub(crate) fn now(&self) -> Duration {
        self.0.elapsed()
    }
}

/// The time on a network thread.
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
pub fn now() -> Instant {
    Clock::start().0
}
