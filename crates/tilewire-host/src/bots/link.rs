use tilewire::channel::TcpChannel;
use tilewire::net::{ConnectOptions, SecureChannel};
use tilewire::{Client, Game, Identity};

use crate::error::HostError;
use crate::options::with_default_port;
use crate::simulated_link::SimulatedLink;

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

    #[command(flatten)]
    simulated: SimulatedLink,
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
            let channel = TcpChannel::connect(address);
            return self.simulated.log_in(game, channel, identity, seed);
        }
        let options = ConnectOptions::new().accept_changed_key(self.accept_changed_key);
        let channel = SecureChannel::connect_with(address, options);
        self.simulated.log_in(game, channel, identity, seed)
    }
}
