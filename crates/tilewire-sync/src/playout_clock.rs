use std::time::Duration;

use crate::offset::{Offset, duration};

const MARGIN_SECONDS: f64 = 0.005;
/// For how many seconds a gap between updates is remembered.
const GAP_SECONDS: usize = 8;
/// A longer gap is an outage, which no delay is planned for.
const MAX_PLANNED_GAP: Duration = Duration::from_millis(250);

/// The server time at which to draw what the server controls.
///
/// It trails the updates by just enough that the next one is usually there before it is needed: the
/// time between updates, plus their jitter. While updates keep getting lost it trails by the gap that
/// this leaves. It never runs backward, and when updates stop it halts after a short extrapolation.
#[derive(Clone, Debug)]
pub struct PlayoutClock {
    local: Duration,
    offset: Option<Offset>,
    latest_update: Duration,
    /// The longest gap between two updates in each recent second, this one first.
    gaps: [Duration; GAP_SECONDS],
    max_extrapolation: Duration,
    now: Duration,
}

impl Default for PlayoutClock {
    /// A clock that extrapolates for at most 100 ms.
    fn default() -> Self {
        Self::new(Duration::from_millis(100))
    }
}

impl PlayoutClock {
    /// A clock that runs at most `max_extrapolation` past the latest update.
    pub fn new(max_extrapolation: Duration) -> Self {
        Self {
            local: Duration::ZERO,
            offset: None,
            latest_update: Duration::ZERO,
            gaps: Default::default(),
            max_extrapolation,
            now: Duration::ZERO,
        }
    }

    /// Notes that the update for `server_time` has just arrived.
    pub fn on_update(&mut self, server_time: Duration) {
        let local = self.local.as_secs_f64();
        let lateness = |needed_at: Duration| local - needed_at.as_secs_f64() + MARGIN_SECONDS;
        match &mut self.offset {
            Some(offset) => {
                let gap = server_time.saturating_sub(self.latest_update);
                if gap <= MAX_PLANNED_GAP {
                    self.gaps[0] = self.gaps[0].max(gap);
                }
                // An update is needed from the moment that the one before it has been drawn, and
                // that one might have been lost.
                let needed_at = server_time.saturating_sub(usual_gap(self.gaps));
                offset.observe(lateness(needed_at.min(self.latest_update)));
            }
            None => {
                self.offset = Some(Offset::guess(lateness(server_time)));
                self.now = server_time;
            }
        }
        self.latest_update = server_time;
    }

    /// Lets real time pass.
    pub fn advance(&mut self, elapsed: Duration) {
        let second = self.local.as_secs();
        self.local = self.local.saturating_add(elapsed);
        if self.local.as_secs() > second {
            self.gaps.rotate_right(1);
            self.gaps[0] = Duration::ZERO;
        }
        if let Some(offset) = &mut self.offset {
            offset.advance(elapsed);
            let wanted = duration(self.local.as_secs_f64() - offset.value());
            let limit = self.latest_update.saturating_add(self.max_extrapolation);
            self.now = self.now.max(wanted.min(limit));
        }
    }

    /// Lets real time pass while the server is paused: the clock runs on to the latest update and
    /// waits there.
    pub fn advance_paused(&mut self, elapsed: Duration) {
        let wanted = self.now.saturating_add(elapsed);
        self.now = self.now.max(wanted.min(self.latest_update));
    }

    /// The server time to draw.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// How long the updates in hand will last. It is zero while the clock extrapolates.
    pub fn buffered(&self) -> Duration {
        self.latest_update.saturating_sub(self.now)
    }
}

/// The longest that has come in two different seconds.
fn usual_gap(mut gaps: [Duration; GAP_SECONDS]) -> Duration {
    gaps.sort_unstable();
    gaps[GAP_SECONDS - 2]
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    /// Plays 20 updates a second for ten seconds. Returns the least and the mean buffer in the last five.
    fn play(clock: &mut PlayoutClock, jitter_ms: u32) -> (Duration, Duration) {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut update, mut arrival) = (0, 0);
        let mut buffers = Vec::new();
        for now in 0..10_000 {
            while arrival <= now {
                clock.on_update(MS * 50 * update);
                update += 1;
                arrival = 50 * update + rng.u32(..=jitter_ms);
            }
            let before = clock.now();
            clock.advance(MS);
            if now >= 5_000 {
                assert!((clock.now() - before).abs_diff(MS) <= MS / 19);
                buffers.push(clock.buffered());
            }
        }
        let mean = buffers.iter().sum::<Duration>() / 5_000;
        (buffers.into_iter().min().unwrap(), mean)
    }

    #[test]
    fn the_delay_grows_with_jitter_and_the_buffer_never_runs_dry() {
        let (steady_least, steady_mean) = play(&mut PlayoutClock::default(), 0);
        let (rough_least, rough_mean) = play(&mut PlayoutClock::default(), 40);
        assert!(!steady_least.is_zero() && !rough_least.is_zero());
        assert!(steady_mean < MS * 32, "{steady_mean:?}");
        assert!(rough_mean > steady_mean + MS * 15, "{rough_mean:?}");
    }

    #[test]
    fn the_delay_covers_rare_losses_and_shrinks_when_they_end() {
        let mut clock = PlayoutClock::default();
        for now in 0..50_000 {
            let is_lost = now < 30_000 && now % 3_000 == 1_000;
            if now % 50 == 0 && !is_lost {
                clock.on_update(MS * now);
            }
            clock.advance(MS);
            assert!(now < 8_000 || !clock.buffered().is_zero(), "at {now} ms");
        }
        assert!(clock.buffered() < MS * 10, "{:?}", clock.buffered());
    }

    #[test]
    fn halts_shortly_after_the_last_update() {
        let mut clock = PlayoutClock::default();
        play(&mut clock, 0);
        clock.advance(MS * 2_000);
        assert_eq!(clock.now(), MS * (9_950 + 100));
    }

    #[test]
    fn a_pause_shows_the_last_update() {
        let mut clock = PlayoutClock::default();
        clock.on_update(MS * 100);
        clock.on_update(MS * 150);
        clock.advance_paused(MS * 2_000);
        assert_eq!(clock.now(), MS * 150);
    }
}
