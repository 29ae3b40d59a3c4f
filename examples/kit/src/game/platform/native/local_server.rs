use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use tilewire::{Game, Host, SaveError};

use super::exit::Exit;
use super::lost_display;

/// The server of a single-player game, on a thread of its own.
pub(in crate::game) struct LocalServer<G: Game> {
    host: Rc<Host<G>>,
    /// Where it listens when it is opened to the LAN.
    addresses: Vec<SocketAddr>,
    bound: Option<SocketAddr>,
    why_not_stopped: Option<String>,
}

impl<G: Game> LocalServer<G> {
    pub(in crate::game) fn new(host: Host<G>, addresses: Vec<SocketAddr>, exit: &Exit) -> Self {
        let host = Rc::new(host);
        lost_display::stop_at_exit(&host, exit.signal.clone());
        Self {
            host,
            addresses,
            bound: None,
            why_not_stopped: None,
        }
    }

    /// Returns how much of a frame's time has passed for the game: all of it.
    pub(in crate::game) fn keep_up(&mut self, elapsed: Duration) -> Duration {
        elapsed
    }

    pub(in crate::game) fn set_paused(&self, paused: bool) {
        // A server that has stopped says so on the screen.
        self.host.set_paused(paused).ok();
    }

    /// The median and the 99th percentile.
    pub(in crate::game) fn tick_times(&self) -> Option<[Duration; 2]> {
        let status = self.host.status().ok()?;
        Some([status.tick_median, status.tick_p99])
    }

    /// A failed save is in the log, and holds the window open at the end.
    pub(in crate::game) fn warning(&self) -> Option<String> {
        None
    }

    /// Whether the window may close: not while the world cannot be saved.
    pub(in crate::game) fn try_stop(&mut self, exit: &Exit) -> bool {
        let is_stopped = exit.signal.try_stop(&self.host);
        if !is_stopped && self.why_not_stopped.is_none() {
            self.why_not_stopped = self.host.status().ok().and_then(|it| it.save_error);
        }
        is_stopped
    }

    pub(in crate::game) fn why_not_stopped(&self) -> Option<&str> {
        self.why_not_stopped.as_deref()
    }

    /// Opens the game to the LAN, or closes it to newcomers, and says what came of it.
    pub(in crate::game) fn share(&mut self) -> String {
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

    pub(in crate::game) fn stop(self) -> Result<(), SaveError> {
        Rc::into_inner(self.host).map_or(Ok(()), Host::stop)
    }

    /// Runs a console command, and returns its answer or its error.
    pub(in crate::game) fn command(&self, line: &str) -> String {
        let answer = self.host.command(line);
        answer.unwrap_or_else(|error| error.to_string())
    }
}
