use tilewire::channel::LocalChannel;
use tilewire::net::{ConnectOptions, SecureChannel};
use tilewire::{Client, Game, Identity};
use tilewire_host::{SimulatedLink, with_default_port};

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

/// Starts to log in at a server in this process.
pub(super) fn connect_local<G: Game + Default>(
    link: SimulatedLink,
    channel: LocalChannel,
    identity: Identity,
) -> Client<G> {
    // With datagrams, a loss costs what it would on the network.
    let channel = match link.is_lossy() {
        true => channel.with_datagrams(),
        false => channel,
    };
    link.log_in(G::default(), channel, identity, 0)
}

/// `name`, with the server's password if there is one.
pub(super) fn identity(name: String, password: Option<&str>) -> Identity {
    match password {
        Some(password) => Identity::new(name).with_password(password),
        None => Identity::new(name),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use clap::Parser;
    use tilewire::channel::{Channel, Privacy};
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
