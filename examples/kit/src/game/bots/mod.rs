//! Real clients that play by themselves, many to a thread.

mod report;

use std::io::{self, Write};
use std::num::{NonZeroU16, NonZeroUsize};
use std::thread;
use std::time::{Duration, Instant};

use clap::value_parser;
use tilewire::channel::TcpChannel;
use tilewire::{Client, ClientEvent};
use tilewire_host::{StopSignal, with_default_port};

use self::report::{Gaps, Outcome, Report};
use super::link::{self, LinkArgs, TrustArgs};
use super::{App, Bot, Failure};

const MAX_BOTS: i64 = 10_000;
const MAX_SECONDS: f64 = 86_400.0;
/// Another thread starts for each so many bots, while that leaves a core for a server.
const BOTS_PER_THREAD: usize = 128;

#[derive(clap::Args)]
pub(super) struct Bots {
    /// The server. The default port is 7777, and a fingerprint says which key it must have
    #[arg(long, value_name = "HOST[:PORT][#FINGERPRINT]")]
    connect: String,

    #[command(flatten)]
    trust: TrustArgs,

    /// Uses plain TCP instead of the encrypted link
    #[arg(long, conflicts_with_all = ["password", "accept_changed_key"])]
    plain: bool,

    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 8)]
    #[arg(value_parser = value_parser!(u16).range(1..=MAX_BOTS))]
    count: u16,

    /// How long they play
    #[arg(long, value_name = "S", default_value = "10", value_parser = parse_seconds)]
    seconds: Duration,

    /// Prints the report as one line of JSON
    #[arg(long)]
    json: bool,

    /// The bots are NAME-1, NAME-2 and so on [default: "bot" and the process's id]
    #[arg(long)]
    name: Option<String>,

    /// The server's password
    #[arg(long)]
    password: Option<String>,

    /// Chooses the bots' whims
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// How often in a second a bot reads, thinks and sends
    #[arg(long, value_name = "HZ", default_value = "30")]
    frame_rate: NonZeroU16,

    #[command(flatten)]
    link: LinkArgs,
}

impl Bots {
    pub(super) fn run<A: App>(self) -> Result<(), Failure> {
        if self.plain && self.connect.contains('#') {
            return Err("plain TCP cannot check a fingerprint; leave out one of the two".into());
        }
        // A connection takes several files, and the usual soft limit is 1,024.
        rlimit::increase_nofile_limit(u64::MAX)?;
        let started = Instant::now();
        let outcomes = self.play::<A>(&StopSignal::install()?);
        let report = Report::new(&outcomes, started.elapsed());
        let text = if self.json {
            serde_json::to_string(&report)?
        } else {
            report.to_string()
        };
        writeln!(io::stdout(), "{text}")?;
        match report.why_none_connected() {
            Some(reason) => Err(format!("no bot got in at {}: {reason}", self.connect).into()),
            None => Ok(()),
        }
    }

    fn play<A: App>(&self, stop: &StopSignal) -> Vec<Outcome> {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let count = usize::from(self.count);
        let threads = count.div_ceil(BOTS_PER_THREAD).min(cores - 1).max(1);
        thread::scope(|scope| {
            let start = |first| {
                let numbers = (first..=count).step_by(threads);
                scope.spawn(move || self.play_on_this_thread::<A>(numbers, stop))
            };
            let threads: Vec<_> = (1..=threads).map(start).collect();
            let outcomes = threads.into_iter().map(|thread| thread.join());
            outcomes
                .flat_map(|outcomes| outcomes.expect("a bot does not panic"))
                .collect()
        })
    }

    fn play_on_this_thread<A: App>(
        &self,
        numbers: impl Iterator<Item = usize>,
        stop: &StopSignal,
    ) -> Vec<Outcome> {
        let mut players: Vec<Player<A>> = numbers.map(|number| self.connect(number)).collect();
        let frame = Duration::from_secs(1) / u32::from(self.frame_rate.get());
        let mut due = Instant::now();
        let end = due + self.seconds;
        while due < end && !stop.is_raised() && players.iter().any(Player::is_linked) {
            // A thread that is behind skips frames, and the next one covers their time.
            due = (due + frame).max(Instant::now()).min(end);
            thread::sleep(due.saturating_duration_since(Instant::now()));
            players.iter_mut().for_each(Player::run_frame);
        }
        players.into_iter().map(Player::finish).collect()
    }

    fn connect<A: App>(&self, number: usize) -> Player<A> {
        let name = match &self.name {
            Some(name) => format!("{name}-{number}"),
            None => format!("bot{}-{number}", std::process::id()),
        };
        let identity = link::identity(name, self.password.as_deref());
        let seed = self.seed.rotate_left(32) ^ number as u64;
        let client = if self.plain {
            let channel = TcpChannel::connect(with_default_port(&self.connect));
            self.link.log_in(channel, identity, seed)
        } else {
            let channel = self.trust.connect(&self.connect);
            self.link.log_in(channel, identity, seed)
        };
        Player {
            client,
            brain: A::Bot::new(seed),
            last_frame: Instant::now(),
            played: None,
            gaps: Gaps::default(),
        }
    }
}

struct Player<A: App> {
    client: Client<A::Game>,
    brain: A::Bot,
    last_frame: Instant,
    /// For how long it has been in the game, counted from the frame in which it got in.
    played: Option<Duration>,
    gaps: Gaps,
}

impl<A: App> Player<A> {
    fn is_linked(&self) -> bool {
        self.client.disconnect_reason().is_none()
    }

    fn run_frame(&mut self) {
        if !self.is_linked() {
            return;
        }
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_frame, now);
        let input = match self.client.body() {
            Some(_) => self.brain.think(&mut self.client, elapsed),
            None => Default::default(),
        };
        let was_playing = self.client.clock().is_some() && !self.client.is_paused();
        let gap = self.client.stats().update_age + elapsed;
        let events = self.client.update(elapsed, input);
        if was_playing && self.client.stats().update_age < gap {
            self.gaps.add(gap);
        }
        if events
            .iter()
            .any(|event| matches!(event, ClientEvent::Connected(_)))
        {
            self.played = Some(Duration::ZERO);
        }
        if let Some(played) = &mut self.played {
            *played += elapsed;
        }
    }

    fn finish(self) -> Outcome {
        Outcome {
            played: self.played,
            gaps: self.gaps,
            stats: self.client.stats(),
            ended: self.client.disconnect_reason().cloned(),
        }
    }
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok();
    let seconds = seconds.filter(|&seconds| seconds > 0.0 && seconds <= MAX_SECONDS);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("expected a number above 0, up to {MAX_SECONDS}"))
}
