//! The load test: real clients that play by themselves, many to a thread.

#![expect(
    clippy::disallowed_methods,
    reason = "a bot's clock reaches a world only as a player's input"
)]

mod link;
mod player;
mod report;

use std::num::{NonZeroU16, NonZeroUsize};
use std::time::{Duration, Instant};
use std::{panic, thread};

use clap::value_parser;
use tilewire::{Client, Game};

use self::link::Link;
use self::player::Player;
use self::report::{Gaps, Outcome, Report};
use crate::error::HostError;
use crate::output::print_result;
use crate::signal::StopSignal;

const MAX_BOTS: i64 = 10_000;
const MAX_SECONDS: f64 = 86_400.0;
/// Another thread starts for each so many bots, while that leaves a core for a server.
const BOTS_PER_THREAD: usize = 128;

/// Connects clients that play by themselves, and reports what they measured
#[derive(clap::Args)]
#[group(id = "tilewire_host_bots")]
pub struct Bots {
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

    /// Chooses the bots' whims
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// How often in a second a bot reads, thinks and sends
    #[arg(long, value_name = "HZ", default_value = "30")]
    frame_rate: NonZeroU16,

    #[command(flatten)]
    link: Link,
}

impl Bots {
    /// Lets the bots play until their time is up or Ctrl-C comes, and prints their report.
    ///
    /// `new_bot` gets another seed for each bot, and gives the function that plays. That runs in
    /// each frame in which [`Client::body`] is `Some`, with the time since the last frame. It may
    /// [act](Client::act), and returns the held input. Hundreds share a thread, so it should think
    /// little.
    ///
    /// It takes over the [signals](StopSignal) and raises the process's limit on open files.
    pub fn run<G: Game, Play>(
        &self,
        game: G,
        new_bot: impl Fn(u64) -> Play + Sync,
    ) -> Result<(), HostError>
    where
        Play: FnMut(&mut Client<G>, Duration) -> G::Input,
    {
        self.link.check()?;
        // A connection takes several files, and the usual soft limit is 1,024.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            log::warn!("cannot raise the limit on open files: {error}");
        }
        let (stop, started) = (StopSignal::install()?, Instant::now());
        let (outcomes, gaps) = self.play(&stop, |number| {
            let seed = self.seed.rotate_left(32) ^ number as u64;
            let client = self.link.log_in(game.clone(), self.name_of(number), seed);
            Player::new(client, new_bot(seed))
        });
        let report = Report::new(&outcomes, &gaps, started.elapsed());
        let text = if self.json {
            report.to_json()
        } else {
            report.to_string()
        };
        print_result(&text).map_err(HostError::Print)?;
        match report.why_none_connected() {
            Some(reason) => Err(HostError::NoBotGotIn {
                address: self.link.address().into(),
                reason: reason.into(),
            }),
            None => Ok(()),
        }
    }

    fn name_of(&self, number: usize) -> String {
        match &self.name {
            Some(name) => format!("{name}-{number}"),
            None => format!("bot{}-{number}", std::process::id()),
        }
    }

    fn play<G: Game, Play>(
        &self,
        stop: &StopSignal,
        connect: impl Fn(usize) -> Player<G, Play> + Sync,
    ) -> (Vec<Outcome>, Vec<Gaps>)
    where
        Play: FnMut(&mut Client<G>, Duration) -> G::Input,
    {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let count = usize::from(self.count);
        let threads = count.div_ceil(BOTS_PER_THREAD).min(cores - 1).max(1);
        thread::scope(|scope| {
            let start = |first| {
                let players = (first..=count).step_by(threads).map(&connect);
                scope.spawn(move || self.play_on_this_thread(players.collect(), stop))
            };
            let threads: Vec<_> = (1..=threads).map(start).collect();
            let results = threads.into_iter().map(|thread| thread.join());
            let (outcomes, gaps): (Vec<_>, _) = results
                .map(|result| result.unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .unzip();
            (outcomes.into_iter().flatten().collect(), gaps)
        })
    }

    fn play_on_this_thread<G: Game, Play>(
        &self,
        mut players: Vec<Player<G, Play>>,
        stop: &StopSignal,
    ) -> (Vec<Outcome>, Gaps)
    where
        Play: FnMut(&mut Client<G>, Duration) -> G::Input,
    {
        let frame = Duration::from_secs(1) / u32::from(self.frame_rate.get());
        let (mut due, mut gaps) = (Instant::now(), Gaps::default());
        let end = due + self.seconds;
        while due < end && !stop.is_raised() && players.iter().any(Player::is_linked) {
            // A thread that is behind skips frames, and the next one covers their time.
            due = (due + frame).max(Instant::now()).min(end);
            thread::sleep(due.saturating_duration_since(Instant::now()));
            players.iter_mut().for_each(|it| it.run_frame(&mut gaps));
        }
        (players.into_iter().map(Player::finish).collect(), gaps)
    }
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok();
    let seconds = seconds.filter(|&seconds| seconds > 0.0 && seconds <= MAX_SECONDS);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("expected a number above 0, up to {MAX_SECONDS}"))
}
