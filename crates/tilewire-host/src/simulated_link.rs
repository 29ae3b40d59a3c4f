use std::time::Duration;

use clap::value_parser;
use tilewire::channel::{Channel, Conditioned, Conditions};
use tilewire::{Client, Game, Identity};

/// With this much latency and jitter, a client still logs in before the server gives up on it.
const MAX_MILLIS: i64 = 1000;
const MAX_LOSS_PERCENT: f64 = 50.0;

/// The flags `--latency`, `--jitter` and `--loss`, which make a client's link worse than it is.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Simulated link", about = None, long_about = None)]
#[group(id = "tilewire_host_simulated_link")]
pub struct SimulatedLink {
    /// Milliseconds of delay in each direction
    #[arg(
        long,
        visible_alias = "latency-ms",
        value_name = "MS",
        default_value_t = 0
    )]
    #[arg(value_parser = value_parser!(u32).range(..=MAX_MILLIS))]
    latency: u32,

    /// Up to this many more milliseconds, at random
    #[arg(
        long,
        visible_alias = "jitter-ms",
        value_name = "MS",
        default_value_t = 0
    )]
    #[arg(value_parser = value_parser!(u32).range(..=MAX_MILLIS))]
    jitter: u32,

    /// The share of packets that are lost in each direction, from 0 to 50
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = parse_percent)]
    loss: f64,
}

impl SimulatedLink {
    /// Whether it loses packets.
    pub fn is_lossy(self) -> bool {
        self.loss > 0.0
    }

    /// Starts to log in over `channel`, made as bad as the flags say. `seed` chooses the jitter and
    /// the losses.
    pub fn log_in<G: Game>(
        self,
        game: G,
        channel: impl Channel + Send + Sync + 'static,
        identity: Identity,
        seed: u64,
    ) -> Client<G> {
        // A conditioner times its pings by the frame, and a bare link times them exactly.
        if self.latency == 0 && self.jitter == 0 && !self.is_lossy() {
            return Client::over(game, channel, identity);
        }
        let conditions = Conditions::new()
            .latency(Duration::from_millis(self.latency.into()))
            .jitter(Duration::from_millis(self.jitter.into()))
            .loss(self.loss / 100.0)
            .seed(seed);
        Client::over(game, Conditioned::new(channel, conditions), identity)
    }
}

fn parse_percent(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok();
    let percent = percent.filter(|percent| (0.0..=MAX_LOSS_PERCENT).contains(percent));
    percent.ok_or_else(|| format!("expected a number from 0 to {MAX_LOSS_PERCENT}"))
}
