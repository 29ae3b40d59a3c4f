use std::fmt;
use std::time::Duration;

use tilewire_tick::Rates;

use super::profile::TickTime;

/// How a server is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// How many ticks the world has run, ever.
    pub tick: u64,
    /// The rates.
    pub rates: Rates,
    /// Whether the game is paused.
    pub paused: bool,
    /// How many are playing.
    pub players: usize,
    /// How many rooms there are, sleeping ones included.
    pub rooms: usize,
    /// How many entities there are in them, players included.
    pub entities: usize,
    /// How many ticks this server has given up on because it was too far behind.
    pub dropped_ticks: u64,
    /// The median of a tick's work over the last 60 s, with its receiving and sending. Only a server
    /// that is [spawned](crate::Server::spawn) or [watched](crate::Server::watch_ticks) times its
    /// ticks; another has zero here.
    pub tick_median: Duration,
    /// The 99th percentile of the same.
    pub tick_p99: Duration,
    /// The mean of the same, phase by phase.
    pub tick_mean: TickTime,
    /// The five rooms that take longest, the slowest first. None, if the ticks are not timed.
    pub slowest_rooms: Vec<RoomTime>,
    /// How many threads the tick has. See [`Settings::max_workers`](crate::Settings::max_workers).
    pub workers: usize,
    /// Why the latest save failed, if it did.
    pub save_error: Option<String>,
    /// Why recording has stopped, if it has failed.
    pub recording_error: Option<String>,
}

impl Status {
    /// One line of JSON, with times in milliseconds.
    pub fn to_json(&self) -> String {
        let (rates, millis) = (self.rates, |time: Duration| time.as_secs_f64() * 1e3);
        let fields = [
            ("tick", self.tick.to_string()),
            ("tickrate", rates.tickrate().to_string()),
            ("physics_rate_min", rates.physics_rate_min().to_string()),
            ("update_rate", rates.update_rate().to_string()),
            ("paused", self.paused.to_string()),
            ("players", self.players.to_string()),
            ("rooms", self.rooms.to_string()),
            ("entities", self.entities.to_string()),
            ("dropped_ticks", self.dropped_ticks.to_string()),
            ("tick_median_ms", format!("{:.3}", millis(self.tick_median))),
            ("tick_p99_ms", format!("{:.3}", millis(self.tick_p99))),
            ("save_failed", self.save_error.is_some().to_string()),
            (
                "recording_failed",
                self.recording_error.is_some().to_string(),
            ),
        ];
        let fields = fields.map(|(key, value)| format!("\"{key}\":{value}"));
        format!("{{{}}}", fields.join(","))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paused = if self.paused { ", paused" } else { "" };
        writeln!(f, "tick {} at {}{paused}", self.tick, self.rates)?;
        write!(f, "players: {}, entities: {}", self.players, self.entities)?;
        if self.rooms > 1 {
            write!(f, ", rooms: {}", self.rooms)?;
        }
        writeln!(f)?;
        write!(
            f,
            "tick time: median {:.2?}, 99% {:.2?}",
            self.tick_median, self.tick_p99
        )?;
        write!(f, "; dropped ticks: {}", self.dropped_ticks)?;
        if let Some(error) = &self.save_error {
            write!(f, "\nthe latest save failed: {error}")?;
        }
        if let Some(error) = &self.recording_error {
            write!(f, "\nrecording has stopped: {error}")?;
        }
        Ok(())
    }
}

/// What one room costs in a tick, as a mean over the latest few dozen. It is the time of all workers
/// together, so the rooms' times may add up to more than the tick's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoomTime {
    /// The room's name.
    pub name: String,
    /// Its share of [`Phase::Simulate`](crate::Phase::Simulate).
    pub simulate: Duration,
    /// Its share of [`Phase::Send`](crate::Phase::Send).
    pub send: Duration,
}

impl RoomTime {
    /// The time of both phases.
    pub fn total(&self) -> Duration {
        self.simulate + self.send
    }
}
