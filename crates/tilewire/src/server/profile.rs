//! Where the time of a server's ticks goes.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use crate::stopwatch::Stopwatch;

const WINDOW: Duration = Duration::from_secs(60);

/// A part of a tick's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Reading what clients have sent since the tick before, with logins and the game's own packets.
    Receive,
    /// The game's hooks, in all rooms.
    Simulate,
    /// Writing the clients' updates, and handing them to their links.
    Send,
    /// Hashing and encoding for recordings and automatic saves.
    Store,
    /// What was asked of the [`Host`](crate::Host) since the tick before, such as commands.
    Calls,
}

impl Phase {
    /// Each of them.
    pub const ALL: &[Self] = &[
        Self::Receive,
        Self::Simulate,
        Self::Send,
        Self::Store,
        Self::Calls,
    ];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Receive => "receive",
            Self::Simulate => "simulate",
            Self::Send => "send",
            Self::Store => "store",
            Self::Calls => "calls",
        }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How long a tick took, by the wall clock. Of ticks that run in one go to catch up, the first has
/// the receiving and the last the sending.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TickTime([Duration; Phase::ALL.len()]);

impl TickTime {
    /// The time of one phase.
    pub fn of(&self, phase: Phase) -> Duration {
        self.0[phase as usize]
    }

    /// The time of all phases.
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }
}

pub(super) type Watcher = Box<dyn FnMut(&TickTime) + Send>;

/// Times the ticks, once it is switched on.
#[derive(Default)]
pub(super) struct Profile {
    stopwatch: Option<Stopwatch>,
    current: TickTime,
    /// Each with the real time at which it ran.
    recent: VecDeque<(Duration, TickTime)>,
    pub(super) watchers: Vec<Watcher>,
}

impl Profile {
    pub(super) fn switch_on(&mut self) {
        self.stopwatch = Some(Stopwatch::start());
    }

    pub(super) fn is_on(&self) -> bool {
        self.stopwatch.is_some()
    }

    /// Leaves out the time since the last call, in which the server was waiting.
    pub(super) fn resume(&mut self) {
        self.stopwatch.as_mut().map(Stopwatch::lap);
    }

    /// Counts the time since the last call towards a phase of the present tick.
    pub(super) fn charge(&mut self, phase: Phase) {
        if let Some(stopwatch) = &mut self.stopwatch {
            self.current.0[phase as usize] += stopwatch.lap();
        }
    }

    /// Forgets the work so far, which belongs to no tick.
    pub(super) fn discard(&mut self) {
        self.current = TickTime::default();
    }

    pub(super) fn finish_tick(&mut self, now: Duration) {
        if self.is_on() {
            let expired = (self.recent).partition_point(|&(at, _)| now - at > WINDOW);
            self.recent.drain(..expired);
            self.recent.push_back((now, self.current));
            (self.watchers.iter_mut()).for_each(|watch| watch(&self.current));
            self.discard();
        }
    }

    /// Of the last minute's ticks.
    pub(super) fn percentiles<const N: usize>(&self, percents: [usize; N]) -> [Duration; N] {
        let mut times: Vec<_> = self.recent.iter().map(|(_, time)| time.total()).collect();
        times.sort_unstable();
        percents.map(|percent| {
            let time = times.get(times.len() * percent / 100);
            time.copied().unwrap_or_default()
        })
    }

    /// Of the last minute's ticks.
    pub(super) fn mean(&self) -> TickTime {
        TickTime(std::array::from_fn(|phase| {
            let sum: Duration = self.recent.iter().map(|(_, time)| time.0[phase]).sum();
            sum / self.recent.len().max(1) as u32
        }))
    }
}

#[test]
fn the_figures_cover_the_last_minute() {
    let mut profile = Profile::default();
    profile.switch_on();
    profile.current.0[Phase::Store as usize] = Duration::from_secs(9);
    profile.finish_tick(Duration::ZERO);
    for millis in 0..200 {
        profile.current.0[Phase::Send as usize] = Duration::from_millis(199 - millis);
        profile.finish_tick(Duration::from_secs(61));
    }
    assert_eq!(
        profile.percentiles([50, 99]),
        [100, 198].map(Duration::from_millis)
    );
    let mean = profile.mean();
    assert_eq!(mean.of(Phase::Send), Duration::from_micros(99_500));
    assert_eq!(mean.total(), mean.of(Phase::Send));
}
