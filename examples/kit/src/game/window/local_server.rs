use std::net::SocketAddr;

use tilewire::{Game, Host};

/// The server of a single-player game.
pub(in crate::game) struct LocalServer<G: Game> {
    pub(super) host: Host<G>,
    /// Where it listens when it is opened to the LAN.
    addresses: Vec<SocketAddr>,
    bound: Option<SocketAddr>,
}

impl<G: Game> LocalServer<G> {
    pub(in crate::game) fn new(host: Host<G>, addresses: Vec<SocketAddr>) -> Self {
        Self {
            host,
            addresses,
            bound: None,
        }
    }

    /// Opens the game to the LAN, or closes it to newcomers, and says what came of it.
    pub(super) fn toggle_lan(&mut self) -> String {
        if self.bound.take().is_some() {
            // A server that has stopped has no port either.
            self.host.unbind().ok();
            return "Closed to the LAN; those who have joined stay".into();
        }
        match self.host.bind(&self.addresses[..]) {
            Ok(bound) => {
                self.bound = Some(bound);
                tilewire_host::print_listening(bound);
                format!("Open to the LAN on {bound}")
            }
            Err(error) => format!("Not open to the LAN: {error}"),
        }
    }

    /// Runs a console command, and returns its answer or its error.
    pub(super) fn command(&self, line: &str) -> String {
        let answer = self.host.command(line);
        answer.unwrap_or_else(|error| error.to_string())
    }
}
