use std::time::{Duration, Instant};

/// Spaces costly work out to a rate, with room for a burst.
#[derive(Debug)]
pub(crate) struct Throttle {
    interval: Duration,
    burst: Duration,
    /// When all the work that was booked would have been done at the steady rate.
    booked_until: Option<Instant>,
}

impl Throttle {
    pub(crate) fn new(per_second: u32, burst: u32) -> Self {
        let interval = Duration::from_secs(1) / per_second;
        Self {
            interval,
            burst: interval * (burst - 1),
            booked_until: None,
        }
    }

    /// A handshake takes about as long as serving 20 players once, so those who play hardly wait.
    pub(crate) fn for_handshakes() -> Self {
        Self::new(500, 8)
    }

    /// The earliest time for the next piece of work.
    pub(crate) fn next_slot(&self, now: Instant) -> Instant {
        let booked = self
            .booked_until
            .map_or(Duration::ZERO, |until| until.saturating_duration_since(now));
        now + booked.saturating_sub(self.burst)
    }

    /// Takes that slot.
    pub(crate) fn book(&mut self, now: Instant) -> Instant {
        let slot = self.next_slot(now);
        self.booked_until =
            Some(self.booked_until.map_or(now, |until| until.max(now)) + self.interval);
        slot
    }
}

#[test]
fn a_burst_goes_at_once_and_the_rest_at_the_rate() {
    let (start, mut throttle) = (tilewire_channel::driver::now(), Throttle::new(100, 3));
    for now in [start, start + Duration::from_secs(60)] {
        let waits = [(); 5].map(|()| (throttle.book(now) - now).as_millis());
        assert_eq!(waits, [0, 0, 0, 10, 20]);
    }
}
