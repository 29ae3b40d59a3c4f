use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::Serialize;
use tilewire::{ClientStats, Disconnect};

/// How one bot fared.
pub(super) struct Outcome {
    /// For how long it was in the game, if it got in.
    pub(super) played: Option<Duration>,
    pub(super) stats: ClientStats,
    pub(super) ended: Option<Disconnect>,
}

/// The times between the frames in which updates arrived: how often each came, by milliseconds.
#[derive(Default)]
pub(super) struct Gaps(BTreeMap<u128, u64>);

impl Gaps {
    pub(super) fn add(&mut self, gap: Duration) {
        *self.0.entry(gap.as_millis()).or_default() += 1;
    }

    fn p99_millis(all: &[Self]) -> Option<u128> {
        let mut counts: Vec<_> = all.iter().flat_map(|gaps| &gaps.0).collect();
        counts.sort_unstable();
        let mut above: u64 = counts.iter().map(|(_, count)| *count).sum();
        let allowed = above / 100;
        counts.into_iter().find_map(|(&millis, count)| {
            above -= count;
            (above <= allowed).then_some(millis)
        })
    }
}

/// How all of them fared. The fields are the keys of the JSON.
#[derive(Serialize)]
pub(super) struct Report {
    count: usize,
    seconds: f64,
    connected: usize,
    disconnected: usize,
    bytes_per_client_per_second: f64,
    sent_bytes_per_client_per_second: f64,
    ping_median_ms: Option<f64>,
    ping_max_ms: Option<f64>,
    corrections: u64,
    corrections_per_client_per_second: f64,
    stale_percent: f64,
    update_gap_p99_ms: Option<u128>,
    late_inputs_percent: f64,
    reasons: BTreeMap<String, usize>,
}

impl Report {
    pub(super) fn new(outcomes: &[Outcome], gaps: &[Gaps], elapsed: Duration) -> Self {
        let connected = || outcomes.iter().filter(|bot| bot.played.is_some());
        let played: Duration = outcomes.iter().filter_map(|bot| bot.played).sum();
        let total = |figure: fn(&ClientStats) -> u64| -> u64 {
            connected().map(|bot| figure(&bot.stats)).sum()
        };
        let per_second = |total: u64| match total {
            0 => 0.0,
            _ => rounded(total as f64 / played.as_secs_f64()),
        };
        let mean = |share: fn(&ClientStats) -> f64| {
            let weight =
                |time: Duration| time.div_duration_f64(played.max(Duration::from_nanos(1)));
            let parts = outcomes
                .iter()
                .filter_map(|bot| Some(share(&bot.stats) * weight(bot.played?)));
            rounded(parts.fold(0.0, |sum, part| sum + part))
        };
        let mut pings: Vec<_> = connected()
            .flat_map(|bot| bot.stats.link.round_trip)
            .collect();
        pings.sort_unstable();
        let millis = |ping: &Duration| rounded(ping.as_secs_f64() * 1e3);
        let corrections = total(|stats| stats.corrections);
        Self {
            count: outcomes.len(),
            seconds: rounded(elapsed.as_secs_f64()),
            connected: connected().count(),
            disconnected: connected().filter(|bot| bot.ended.is_some()).count(),
            bytes_per_client_per_second: per_second(total(|stats| stats.link.bytes_received)),
            sent_bytes_per_client_per_second: per_second(total(|stats| stats.link.bytes_sent)),
            ping_median_ms: pings.get(pings.len() / 2).map(millis),
            ping_max_ms: pings.last().map(millis),
            corrections,
            corrections_per_client_per_second: per_second(corrections),
            stale_percent: mean(|stats| stats.stale_percent),
            update_gap_p99_ms: Gaps::p99_millis(gaps),
            late_inputs_percent: mean(|stats| stats.late_inputs_percent),
            reasons: count_reasons(outcomes),
        }
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("its only map has strings for keys")
    }

    /// The commonest reason, if no bot got in.
    pub(super) fn why_none_connected(&self) -> Option<&str> {
        let commonest = self.reasons.iter().max_by_key(|&(_, count)| count);
        let (reason, _) = commonest.filter(|_| self.connected == 0)?;
        Some(reason)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} of {} bots connected, and {} disconnected, in {:.1} s",
            self.connected, self.count, self.disconnected, self.seconds
        )?;
        writeln!(
            f,
            "bytes per client per second: {:.0} received, {:.0} sent",
            self.bytes_per_client_per_second, self.sent_bytes_per_client_per_second
        )?;
        if let Some((median, max)) = self.ping_median_ms.zip(self.ping_max_ms) {
            writeln!(f, "ping: median {median:.1} ms, worst {max:.1} ms")?;
        }
        writeln!(
            f,
            "stale: {:.2}% of the time; late: {:.2}% of the inputs",
            self.stale_percent, self.late_inputs_percent
        )?;
        write!(
            f,
            "corrections: {}, or {:.2} per client per second",
            self.corrections, self.corrections_per_client_per_second
        )?;
        let mut reasons = self.reasons.iter();
        reasons.try_for_each(|(reason, count)| write!(f, "\n{count} x {reason}"))
    }
}

/// How many bots did not play to the end, by reason.
fn count_reasons(outcomes: &[Outcome]) -> BTreeMap<String, usize> {
    let mut reasons = BTreeMap::new();
    for bot in outcomes {
        let reason = match (&bot.ended, bot.played) {
            (Some(reason @ Disconnect::ChangedKey(_)), _) => {
                format!("{reason}, or once with --accept-changed-key")
            }
            (Some(reason), _) => reason.to_string(),
            (None, None) => "no answer before the end".to_owned(),
            (None, Some(_)) => continue,
        };
        *reasons.entry(reason).or_default() += 1;
    }
    reasons
}

fn rounded(figure: f64) -> f64 {
    (figure * 1e3).round() / 1e3
}

#[test]
fn rates_count_only_the_time_in_the_game() {
    let bot = |seconds: Option<u64>, bytes, ended| {
        let mut stats = ClientStats::default();
        stats.link.bytes_received = bytes;
        stats.link.round_trip = seconds.map(Duration::from_millis);
        stats.corrections = 2;
        stats.stale_percent = bytes as f64 / 1000.0;
        let played = seconds.map(Duration::from_secs);
        Outcome {
            played,
            stats,
            ended,
        }
    };
    let outcomes = [
        bot(Some(8), 8000, None),
        bot(Some(2), 3000, Some(Disconnect::TimedOut)),
        bot(None, 50, Some(Disconnect::ServerFull)),
    ];
    let mut gaps = [Gaps::default(), Gaps::default()];
    (1..=100).for_each(|millis| gaps[millis as usize % 2].add(Duration::from_millis(millis)));
    let report = Report::new(&outcomes, &gaps, Duration::from_secs(8));
    assert_eq!((report.connected, report.disconnected), (2, 1));
    assert_eq!(report.bytes_per_client_per_second, 1100.0);
    assert_eq!(report.corrections_per_client_per_second, 0.4);
    assert_eq!(report.stale_percent, 7.0);
    assert_eq!(report.update_gap_p99_ms, Some(99));
    assert_eq!(report.ping_max_ms, Some(8.0));
    assert_eq!(report.reasons["server full"], 1);
    assert_eq!(report.why_none_connected(), None);
}
