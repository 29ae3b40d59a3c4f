use std::time::Duration;

use clap::value_parser;
use tilewire::channel::{Channel, Conditioned, Conditions, TcpChannel};
use tilewire::{Client, Game, Identity};

/// With this much latency and jitter, a client still logs in before the server gives up on it.
const MAX_MILLIS: i64 = 1000;

/// The flags that make a link worse than it is.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Simulated link", about = None, long_about = None)]
pub(super) struct LinkArgs {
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
}

impl LinkArgs {
    /// Starts to log in at `HOST[:PORT]`. `seed` chooses the jitter.
    pub(super) fn connect<G: Game + Default>(
        self,
        address: &str,
        identity: Identity,
        seed: u64,
    ) -> Client<G> {
        let channel = TcpChannel::connect(tilewire_host::with_default_port(address));
        self.log_in(channel, identity, seed)
    }

    pub(super) fn log_in<G: Game + Default>(
        self,
        channel: impl Channel + Send + Sync + 'static,
        identity: Identity,
        seed: u64,
    ) -> Client<G> {
        // A conditioner times its pings by the frame, and a bare TCP link times them exactly.
        if self.latency == 0 && self.jitter == 0 {
            return Client::over(G::default(), channel, identity);
        }
        let conditions = Conditions::new()
            .latency(Duration::from_millis(self.latency.into()))
            .jitter(Duration::from_millis(self.jitter.into()))
            .seed(seed);
        Client::over(
            G::default(),
            Conditioned::new(channel, conditions),
            identity,
        )
    }
}

/// `name`, with the server's password if there is one.
pub(super) fn identity(name: String, password: Option<&str>) -> Identity {
    match password {
        Some(password) => Identity::new(name).with_password(password),
        None => Identity::new(name),
    }
}
