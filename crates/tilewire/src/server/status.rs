use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use tilewire_channel::Loss;
use tilewire_tick::Rates;

use super::profile::{Phase, TickTime};
use crate::names::printable;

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
    /// How many are watching.
    pub spectators: usize,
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
    /// How many may play at once.
    pub max_players: usize,
    /// How many logins have passed, since this server started.
    pub logins: u64,
    /// How many connections did not log in, by reason. The reasons are a fixed set of words, which
    /// `docs/metrics.md` explains, and all are listed from the start.
    pub refusals: BTreeMap<&'static str, u64>,
    /// How many players' links have ended, by reason, in the same way.
    pub departures: BTreeMap<&'static str, u64>,
    /// The bytes that have left for all connections, with framing, but without the link's headers
    /// and encryption.
    pub bytes_sent: u64,
    /// The same for those that have arrived.
    pub bytes_received: u64,
    /// The players' round trips that are known, the least first.
    pub pings: Vec<Duration>,
    /// What the players' links lose on the way to them, the least first. Only those that have
    /// datagrams can tell.
    pub losses: Vec<Loss>,
    /// How many saves this server has written.
    pub saves: u64,
    /// How many it has failed to write.
    pub failed_saves: u64,
    /// The real time since the state that is on the disk, or since the start: what a crash would
    /// lose. `None` for a world that is not saved.
    pub save_age: Option<Duration>,
    /// Why the latest save failed, if it did.
    pub save_error: Option<String>,
    /// Why recording has stopped, if it has failed.
    pub recording_error: Option<String>,
}

impl Status {
    /// One line of JSON, with times in milliseconds.
    pub fn to_json(&self) -> String {
        let rates = self.rates;
        let phases = Phase::ALL.iter();
        let phases = phases.map(|&phase| (phase.name(), json_millis(self.tick_mean.of(phase))));
        let rooms = Vec::from_iter(self.slowest_rooms.iter().map(RoomTime::to_json));
        let fields = [
            ("tick", self.tick.to_string()),
            ("tickrate", rates.tickrate().to_string()),
            ("physics_rate_min", rates.physics_rate_min().to_string()),
            ("update_rate", rates.update_rate().to_string()),
            ("paused", self.paused.to_string()),
            ("players", self.players.to_string()),
            ("spectators", self.spectators.to_string()),
            ("rooms", self.rooms.to_string()),
            ("entities", self.entities.to_string()),
            ("dropped_ticks", self.dropped_ticks.to_string()),
            ("tick_median_ms", json_millis(self.tick_median)),
            ("tick_p99_ms", json_millis(self.tick_p99)),
            ("save_failed", self.save_error.is_some().to_string()),
            (
                "recording_failed",
                self.recording_error.is_some().to_string(),
            ),
            ("workers", self.workers.to_string()),
            ("phase_mean_ms", json_object(phases)),
            ("slowest_rooms", format!("[{}]", rooms.join(","))),
        ];
        json_object(fields)
    }

    /// Which phases and which rooms take the time.
    fn write_shares(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |&phase: &Phase| format!("{phase} {:.2?}", self.tick_mean.of(phase));
        let phases = Vec::from_iter(Phase::ALL.iter().map(describe));
        write!(f, "\nmean by phase: {}", phases.join(", "))?;
        if self.rooms > 1 {
            for room in &self.slowest_rooms {
                let (name, simulate, send) = (printable(&room.name), room.simulate, room.send);
                write!(f, "\nroom {name}: simulate {simulate:.2?}, send {send:.2?}")?;
            }
        }
        Ok(())
    }
}

fn json_object<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let fields = fields.into_iter();
    let fields = Vec::from_iter(fields.map(|(key, value)| format!("\"{key}\":{value}")));
    format!("{{{}}}", fields.join(","))
}

fn json_millis(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64() * 1e3)
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paused = if self.paused { ", paused" } else { "" };
        writeln!(f, "tick {} at {}{paused}", self.tick, self.rates)?;
        write!(f, "players: {}, entities: {}", self.players, self.entities)?;
        if self.spectators > 0 {
            write!(f, ", spectators: {}", self.spectators)?;
        }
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
        if self.workers > 1 {
            write!(f, "; workers: {}", self.workers)?;
        }
        if !self.tick_mean.total().is_zero() {
            self.write_shares(f)?;
        }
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

    fn to_json(&self) -> String {
        let name = printable(&self.name)
            .replace('\\', r"\\")
            .replace('"', "\\\"");
        json_object([
            ("name", format!("\"{name}\"")),
            ("simulate_ms", json_millis(self.simulate)),
            ("send_ms", json_millis(self.send)),
        ])
    }
}
