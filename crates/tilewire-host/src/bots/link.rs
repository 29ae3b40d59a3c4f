use std::time::Duration;

use clap::value_parser;
use tilewire::channel::{Channel, Conditioned, Conditions, TcpChannel};
use tilewire::net::{ConnectOptions, SecureChannel};
use tilewire::{Client, Game, Identity};

use crate::error::HostError;
use crate::options::with_default_port;

/// With this much latency and jitter, a client still logs in before the server gives up on it.
const MAX_MILLIS: i64 = 1000;
const MAX_LOSS_PERCENT: f64 = 50.0;

// How a bot reaches the server. Clap would show a doc comment as the command's summary.
#[derive(clap::Args)]
#[command(next_help_heading = "Link")]
#[group(id = "tilewire_host_link")]
pub(super) struct Link {
    /// The server. The default port is 7777, and a fingerprint says which key it must have
    #[arg(long, value_name = "HOST[:PORT][#FINGERPRINT]")]
    connect: String,

    /// The server's password
    #[arg(long)]
    password: Option<String>,

    /// Accepts a key that is not the one that the server had before, and remembers it. Ask the
    /// server's operator first
    #[arg(long)]
    accept_changed_key: bool,

    /// Uses plain TCP instead of the encrypted link
    #[arg(long, conflicts_with_all = ["password", "accept_changed_key"])]
    plain: bool,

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

impl Link {
    pub(super) fn address(&self) -> &str {
        &self.connect
    }

    pub(super) fn check(&self) -> Result<(), HostError> {
        if self.plain && self.connect.contains('#') {
            return Err(HostError::PlainWithFingerprint);
        }
        Ok(())
    }

    /// Starts to log in as a guest. `seed` chooses the jitter and the losses.
    pub(super) fn log_in<G: Game>(&self, game: G, name: String, seed: u64) -> Client<G> {
        let address = with_default_port(&self.connect);
        let identity = (self.password.iter()).fold(Identity::new(name), Identity::with_password);
        if self.plain {
            return self.log_in_over(TcpChannel::connect(address), game, identity, seed);
        }
        let options = ConnectOptions::new().accept_changed_key(self.accept_changed_key);
        let channel = SecureChannel::connect_with(address, options);
        self.log_in_over(channel, game, identity, seed)
    }

    fn log_in_over<G: Game>(
        &self,
        channel: impl Channel + Send + Sync + 'static,
        game: G,
        identity: Identity,
        seed: u64,
    ) -> Client<G> {
        // A conditioner times its pings by the frame, and a bare link times them exactly.
        if self.latency == 0 && self.jitter == 0 && self.loss == 0.0 {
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
