//! The metrics and their names.
//!
//! A label's value is a `&'static str`. So no name of a player or a room can be one, and the number
//! of series does not grow with the game.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tilewire::{Phase, Status, TickTime};

/// In seconds. They include the length of a tick at 120, 60, 40, 30, 20 and 10 Hz.
const BUCKETS: [f64; 15] = [
    0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.0083, 0.0125, 0.0167, 0.025, 0.0333, 0.05, 0.1,
    0.25, 1.0,
];

type Label = [(&'static str, &'static str); 1];

pub(super) struct TickHistograms {
    whole: Histogram,
    phases: Family<Label, Histogram>,
}

impl TickHistograms {
    pub(super) fn new() -> Self {
        let phases: Family<_, _> = Family::new_with_constructor(|| Histogram::new(BUCKETS));
        for phase in Phase::ALL {
            drop(phases.get_or_create(&[("phase", phase.name())]));
        }
        let whole = Histogram::new(BUCKETS);
        Self { whole, phases }
    }

    pub(super) fn observe(&self, time: &TickTime) {
        self.whole.observe(time.total().as_secs_f64());
        for &phase in Phase::ALL {
            let histogram = self.phases.get_or_create(&[("phase", phase.name())]);
            histogram.observe(time.of(phase).as_secs_f64());
        }
    }
}

/// The page, in Prometheus's text format.
pub(super) fn write(status: &Status, ticks: &TickHistograms) -> String {
    let mut page = Page(Registry::with_prefix("tilewire"));
    page.ticks(status, ticks);
    page.players(status);
    page.links(status);
    page.files(status);
    let mut text = String::new();
    prometheus_text::encode(&mut text, &page.0).expect("a string takes any text");
    text
}

struct Page(Registry);

impl Page {
    fn ticks(&mut self, status: &Status, ticks: &TickHistograms) {
        let (whole, phases) = (ticks.whole.clone(), ticks.phases.clone());
        (self.0).register("tick_duration_seconds", "The work of a tick", whole);
        (self.0).register("tick_phase_duration_seconds", "The same by phase", phases);
        let slowest = status.slowest_rooms.first().map(|room| room.total());
        let slowest = slowest.unwrap_or_default().as_secs_f64();
        self.gauge("slowest_room_seconds", "What it costs in a tick", slowest);
        self.counter("dropped_ticks", "Ticks given up on", status.dropped_ticks);
        let tickrate = status.rates.tickrate();
        self.gauge("tickrate_hertz", "Ticks due in a second", tickrate);
        self.gauge("paused", "Whether game time stands still", status.paused);
        self.gauge("workers", "Threads of the tick", status.workers as f64);
        self.gauge("rooms", "Rooms, awake or asleep", status.rooms as f64);
        self.gauge("entities", "Entities in all rooms", status.entities as f64);
    }

    fn players(&mut self, status: &Status) {
        self.gauge("players", "Players in the game", status.players as f64);
        self.gauge("max_players", "How many may be", status.max_players as f64);
        self.gauge("spectators", "Clients that watch", status.spectators as f64);
        self.counter("logins", "Logins that passed", status.logins);
        self.by_reason(
            "refusals",
            "Connections that did not log in",
            &status.refusals,
        );
        self.by_reason(
            "departures",
            "Players' links that ended",
            &status.departures,
        );
    }

    fn links(&mut self, status: &Status) {
        self.counter("sent_bytes", "Frames sent", status.bytes_sent);
        self.counter("received_bytes", "Frames received", status.bytes_received);
        let (pings, losses) = (&status.pings, &status.losses);
        self.spread("ping_seconds", "Round trips", pings, Duration::as_secs_f64);
        self.spread("loss_ratio", "Packets to a player lost", losses, |loss| {
            loss.fraction().into()
        });
    }

    fn files(&mut self, status: &Status) {
        self.counter("saves", "Saves written", status.saves);
        self.counter("save_failures", "Saves that failed", status.failed_saves);
        let has_failed = status.save_error.is_some();
        self.gauge("last_save_failed", "Whether the latest did", has_failed);
        if let Some(age) = status.save_age {
            self.gauge(
                "save_age_seconds",
                "What a crash would lose",
                age.as_secs_f64(),
            );
        }
        let has_failed = status.recording_error.is_some();
        self.gauge("recording_failed", "Whether an error ended it", has_failed);
    }

    fn gauge(&mut self, name: &str, help: &str, value: impl Into<f64>) {
        self.0.register(name, help, ConstGauge::new(value.into()));
    }

    fn counter(&mut self, name: &str, help: &str, count: u64) {
        self.0.register(name, help, ConstCounter::new(count));
    }

    fn by_reason(&mut self, name: &str, help: &str, counts: &BTreeMap<&'static str, u64>) {
        let family = Family::<Label, Counter>::default();
        for (&reason, &count) in counts {
            family.get_or_create(&[("reason", reason)]).inc_by(count);
        }
        self.0.register(name, help, family);
    }

    /// Three of the players' figures. With no player there is none, since 0 would be a lie.
    fn spread<T>(&mut self, name: &str, help: &str, sorted: &[T], value: fn(&T) -> f64) {
        let Some(last) = sorted.len().checked_sub(1) else {
            return;
        };
        let family = Family::<Label, Gauge<f64, AtomicU64>>::default();
        for (rank, percent) in [("median", 50), ("p90", 90), ("worst", 100)] {
            let figure = &sorted[last.min(sorted.len() * percent / 100)];
            family.get_or_create(&[("rank", rank)]).set(value(figure));
        }
        self.0.register(name, help, family);
    }
}

#[test]
fn a_spread_has_the_figures_of_its_ranks() {
    let mut page = Page(Registry::default());
    page.spread("many", "", &Vec::from_iter(0..20), |&n| n.into());
    page.spread("one", "", &[7], |&n| n.into());
    page.spread("none", "", &[0; 0], |&n| n.into());
    let mut text = String::new();
    prometheus_text::encode(&mut text, &page.0).unwrap();
    let samples = text.lines().filter_map(|line| {
        let (series, value) = line.split_once("\"} ")?;
        Some((series, value.parse::<f64>().unwrap()))
    });
    let samples = BTreeMap::from_iter(samples);
    assert_eq!(
        Vec::from_iter(samples.into_values()),
        [10.0, 18.0, 19.0, 7.0, 7.0, 7.0]
    );
    assert!(!text.contains("none"));
}
