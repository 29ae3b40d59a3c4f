use std::time::Duration;

use clap::value_parser;
use tilewire::channel::{Channel, Conditioned, Conditions, LocalChannel};
use tilewire::net::{ConnectOptions, SecureChannel};
use tilewire::{Client, Game, Identity};
use tilewire_host::with_default_port;

/// With this much latency and jitter, a client still logs in before the server gives up on it.
const MAX_MILLIS: i64 = 1000;
const MAX_LOSS_PERCENT: f64 = 50.0;

/// The flag that says which server to believe.
#[derive(Clone, Copy, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct TrustArgs {
    /// Accepts a key that is not the one that the server had before, and remembers it. Ask the
    /// server's operator first
    #[arg(long)]
    accept_changed_key: bool,
}

impl TrustArgs {
    /// Starts an encrypted link to `HOST[:PORT][#FINGERPRINT]`.
    pub(super) fn connect(self, address: &str) -> SecureChannel {
        self.connect_with(address, ConnectOptions::new())
    }

    fn connect_with(self, address: &str, options: ConnectOptions) -> SecureChannel {
        let options = options.accept_changed_key(self.accept_changed_key);
        SecureChannel::connect_with(with_default_port(address), options)
    }
}

/// The flags that make a link worse than it is.
#[derive(Clone, Copy, Default, clap::Args)]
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

    /// The share of packets that are lost in each direction, from 0 to 50
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = parse_percent)]
    loss: f64,
}

impl LinkArgs {
    /// Starts to log in at a server in this process.
    pub(super) fn connect_local<G: Game + Default>(
        self,
        channel: LocalChannel,
        identity: Identity,
    ) -> Client<G> {
        // With datagrams, a loss costs what it would on the network.
        if self.loss > 0.0 {
            return self.log_in(channel.with_datagrams(), identity, 0);
        }
        self.log_in(channel, identity, 0)
    }

    /// `seed` chooses the jitter and the losses.
    pub(super) fn log_in<G: Game + Default>(
        self,
        channel: impl Channel + Send + Sync + 'static,
        identity: Identity,
        seed: u64,
    ) -> Client<G> {
        // A conditioner times its pings by the frame, and a bare link times them exactly.
        if self.latency == 0 && self.jitter == 0 && self.loss == 0.0 {
            return Client::over(G::default(), channel, identity);
        }
        let conditions = Conditions::new()
            .latency(Duration::from_millis(self.latency.into()))
            .jitter(Duration::from_millis(self.jitter.into()))
            .loss(self.loss / 100.0)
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

fn parse_percent(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok();
    let percent = percent.filter(|percent| (0.0..=MAX_LOSS_PERCENT).contains(percent));
    percent.ok_or_else(|| format!("expected a number from 0 to {MAX_LOSS_PERCENT}"))
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use tilewire::channel::Privacy;
    use tilewire::net::{SecureListener, ServerKey};

    use super::*;
    use crate::game::platform::explain;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        trust: TrustArgs,
    }

    #[test]
    fn a_changed_key_is_refused_until_the_flag_that_the_refusal_names_has_been_given_once() {
        let (key, folder) = (ServerKey::generate(), tempfile::tempdir().unwrap());
        let listener = SecureListener::bind("127.0.0.1:0", &key).unwrap();
        let (address, file) = (
            listener.local_addr().to_string(),
            folder.path().join("known"),
        );
        let old = ServerKey::generate().fingerprint();
        std::fs::write(&file, format!("{address} {old}\n")).unwrap();
        let options = ConnectOptions::new()
            .remember_loopback(true)
            .known_servers(file);
        let visit = |arguments: &[&str]| {
            let trust = Flags::try_parse_from(arguments).unwrap().trust;
            let mut channel = trust.connect_with(&address, options.clone());
            while channel.privacy() == Privacy::Pending {
                channel.receive().map_err(|reason| explain(&reason))?;
                std::thread::sleep(Duration::from_millis(1));
            }
            Ok::<_, String>(channel.privacy())
        };

        let refusal = visit(&["play"]).unwrap_err();
        assert!(
            refusal.ends_with("or once with --accept-changed-key"),
            "{refusal}"
        );
        let accepted = Ok(Privacy::Certified(key.fingerprint()));
        assert_eq!(visit(&["play", "--accept-changed-key"]), accepted);
        assert_eq!(visit(&["play"]), accepted);
    }
}
