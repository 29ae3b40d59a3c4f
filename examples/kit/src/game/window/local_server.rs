use std::net::SocketAddr;
use std::rc::Rc;

use tilewire::{Game, Host, SaveError};

/// The server of a single-player game.
pub(in crate::game) struct LocalServer<G: Game> {
    pub(super) host: Rc<Host<G>>,
    /// Where it listens when it is opened to the LAN.
    addresses: Vec<SocketAddr>,
    bound: Option<SocketAddr>,
}

impl<G: Game> LocalServer<G> {
    pub(in crate::game) fn new(host: Host<G>, addresses: Vec<SocketAddr>) -> Self {
        Self {
            host: Rc::new(host),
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
        match (self.host.bind(&self.addresses[..]), self.host.fingerprint()) {
            (Ok(bound), Ok(fingerprint)) => {
                self.bound = Some(bound);
                tilewire_host::print_fingerprint(fingerprint);
                tilewire_host::print_listening(bound);
                format!("Open to the LAN on {bound}\nFingerprint {fingerprint}")
            }
            (Err(error), _) => format!("Not open to the LAN: {error}"),
            (_, Err(stopped)) => format!("Not open to the LAN: {stopped}"),
        }
    }

    pub(super) fn stop(self) -> Result<(), SaveError> {
        Rc::into_inner(self.host).map_or(Ok(()), Host::stop)
    }

    /// Runs a console command, and returns its answer or its error.
    pub(super) fn command(&self, line: &str) -> String {
        let answer = self.host.command(line);
        answer.unwrap_or_else(|error| error.to_string())
    }
}
