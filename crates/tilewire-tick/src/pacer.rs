use std::time::{Duration, Instant};

use spin_sleep::SpinSleeper;

use crate::pacer_stats::PacerStats;
use crate::scheduler::Scheduler;

/// Enough for a virtual machine's late wake-ups, and at most 1.5% of a core at 60 Hz.
const MIN_DEFAULT_SPIN_NS: u32 = 250_000;

/// Runs a [`Scheduler`] on the real clock, for a loop that has no window to set its pace.
///
/// Deadlines are absolute: neither the loop's work nor a late wake-up delays the ticks after it.
/// Each is taken from the scheduler afresh, so rates, pause and time scale may change at any time.
///
/// ```
/// use tilewire_tick::{Pacer, Rates, Scheduler};
///
/// let mut scheduler = Scheduler::new(Rates::new(500, 500, 100)?);
/// let mut pacer = Pacer::new();
/// while scheduler.next_tick_number() < 10 {
///     pacer.wait(&mut scheduler);
///     while let Some(tick) = scheduler.next_tick() {
///         println!("tick {}", tick.number());
///     }
/// }
/// println!("{}", pacer.stats());
/// # Ok::<(), tilewire_tick::RatesError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pacer {
    /// The moment up to which the scheduler has been given the time.
    advanced_to: Option<Instant>,
    max_wait: Duration,
    sleeper: SpinSleeper,
    stats: PacerStats,
}

impl Pacer {
    /// The default of [`with_max_wait`](Self::with_max_wait).
    const DEFAULT_MAX_WAIT: Duration = Duration::from_millis(100);

    /// A pacer whose clock starts at its first [`wait`](Self::wait).
    pub fn new() -> Self {
        let spin_ns = SpinSleeper::default().native_accuracy_ns();
        Self {
            advanced_to: None,
            max_wait: Self::DEFAULT_MAX_WAIT,
            sleeper: SpinSleeper::new(spin_ns.max(MIN_DEFAULT_SPIN_NS)),
            stats: PacerStats::default(),
        }
    }

    /// Sets how long a wait may last with no tick due, so that a paused or slow loop still gets to
    /// read its commands: 100 ms by default, and at most an hour.
    #[must_use]
    pub fn with_max_wait(mut self, max_wait: Duration) -> Self {
        self.max_wait = max_wait.min(Duration::from_secs(3600));
        self
    }

    /// Sets how long before a deadline the thread stops sleeping and starts to spin: up to a
    /// second, and by default 250 µs (on Windows, at least the timer's resolution). More is more
    /// punctual; zero costs the least CPU.
    #[must_use]
    pub fn with_spin(mut self, spin: Duration) -> Self {
        self.sleeper = SpinSleeper::new(spin.min(Duration::from_secs(1)).as_nanos() as u32);
        self
    }

    /// Sleeps until the next tick is due, or for the [longest wait](Self::with_max_wait), and
    /// advances `scheduler` to the present. Returns how many ticks its catch-up limit dropped.
    pub fn wait(&mut self, scheduler: &mut Scheduler) -> u64 {
        self.wait_on(&mut RealClock(self.sleeper), scheduler)
    }

    /// How punctual the loop has been.
    pub fn stats(&self) -> &PacerStats {
        &self.stats
    }

    /// Starts the statistics afresh.
    pub fn reset_stats(&mut self) {
        self.stats = PacerStats::default();
    }

    fn wait_on(&mut self, clock: &mut impl Clock, scheduler: &mut Scheduler) -> u64 {
        let called = clock.now();
        let advanced_to = self.advanced_to.unwrap_or(called);
        let give_up = called + self.max_wait;
        let until_tick = scheduler.time_until_next_tick();
        let deadline = until_tick
            .map(|time| advanced_to + time)
            .filter(|&at| at <= give_up);

        clock.sleep_until(deadline.unwrap_or(give_up));
        let woke = clock.now();
        self.advanced_to = Some(woke);

        // A tick that was due beforehand, such as a single step, had no deadline to meet.
        if let Some(deadline) = deadline.filter(|&at| at > advanced_to) {
            self.stats.record(woke - deadline, called > deadline);
        }
        scheduler.advance(woke - advanced_to)
    }
}

impl Default for Pacer {
    fn default() -> Self {
        Self::new()
    }
}

trait Clock {
    fn now(&self) -> Instant;
    fn sleep_until(&mut self, deadline: Instant);
}

struct RealClock(SpinSleeper);

impl Clock for RealClock {
    #[expect(
        clippy::disallowed_methods,
        reason = "the pacer is the driver that reads the clock"
    )]
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep_until(&mut self, deadline: Instant) {
        self.0.sleep_until(deadline);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rates::Rates;

    const OVERSLEEP: Duration = Duration::from_micros(300);

    /// A clock on which every sleep ends late.
    struct LateClock(Instant);

    impl Clock for LateClock {
        fn now(&self) -> Instant {
            self.0
        }

        fn sleep_until(&mut self, deadline: Instant) {
            if deadline > self.0 {
                self.0 = deadline + OVERSLEEP;
            }
        }
    }

    struct Loop {
        clock: LateClock,
        pacer: Pacer,
        scheduler: Scheduler,
    }

    impl Loop {
        fn at(tickrate: u32) -> Self {
            Self {
                clock: LateClock(RealClock(SpinSleeper::default()).now()),
                pacer: Pacer::new(),
                scheduler: Scheduler::new(Rates::new(tickrate, 0, 1).unwrap()),
            }
        }

        /// Works, then waits. Returns the time that both took and the ticks that were then due.
        fn turn(&mut self, work_ms: u64) -> (Duration, usize) {
            let start = self.clock.0;
            self.clock.0 += Duration::from_millis(work_ms);
            self.pacer.wait_on(&mut self.clock, &mut self.scheduler);
            (
                self.clock.0 - start,
                std::iter::from_fn(|| self.scheduler.next_tick()).count(),
            )
        }
    }

    #[test]
    fn work_and_late_wake_ups_do_not_add_up() {
        let mut game = Loop::at(60);
        let total: Duration = (0..6000).map(|turn| game.turn(turn % 10).0).sum();
        assert_eq!(total, Duration::from_secs(100) + OVERSLEEP);
        assert_eq!(game.scheduler.next_tick_number(), 6000);
        let stats = game.pacer.stats();
        assert_eq!((stats.deadlines(), stats.overruns()), (6000, 0));
        assert_eq!(
            (stats.mean_lateness(), stats.max_lateness()),
            (OVERSLEEP, OVERSLEEP)
        );
    }

    #[test]
    fn an_overrun_is_counted_and_made_up_for() {
        let mut game = Loop::at(100);
        game.turn(0);
        assert_eq!(game.turn(35), (Duration::from_millis(35), 3));
        assert_eq!(game.turn(0), (Duration::from_millis(5), 1));
        assert_eq!(game.pacer.stats().overruns(), 1);
        assert_eq!(
            game.pacer.stats().max_lateness(),
            Duration::from_millis(25) + OVERSLEEP
        );
        game.pacer.reset_stats();
        assert_eq!(game.pacer.stats().deadlines(), 0);
    }

    #[test]
    fn a_stall_reports_its_dropped_ticks() {
        let mut game = Loop::at(100);
        game.turn(0);
        game.clock.0 += Duration::from_secs(1);
        assert_eq!(game.pacer.wait_on(&mut game.clock, &mut game.scheduler), 75);
    }

    #[test]
    fn new_rates_move_the_next_deadline() {
        let mut game = Loop::at(100);
        game.turn(0);
        game.scheduler.set_rates(Rates::new(20, 0, 1).unwrap());
        assert_eq!(game.turn(1), (Duration::from_millis(50), 1));
    }

    #[test]
    fn a_slow_or_paused_loop_keeps_turning_and_is_never_late() {
        let idle_turn = (Pacer::DEFAULT_MAX_WAIT + OVERSLEEP, 0);
        let mut game = Loop::at(1);
        assert_eq!(game.turn(0), idle_turn);
        game.scheduler.set_paused(true);
        assert_eq!(game.turn(0), idle_turn);
        game.scheduler.single_step();
        assert_eq!(game.turn(1), (Duration::from_millis(1), 1));
        assert_eq!(game.pacer.stats().deadlines(), 0);
    }
}
