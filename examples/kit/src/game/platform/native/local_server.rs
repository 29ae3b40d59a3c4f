use std::io;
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
    /// While it is open, the words that say where.
    opening: Option<String>,
    has_been_shared: bool,
    why_not_stopped: Option<String>,
}

impl<G: Game> LocalServer<G> {
    pub(in crate::game) fn new(host: Host<G>, addresses: Vec<SocketAddr>, exit: &Exit) -> Self {
        let host = Rc::new(host);
        lost_display::stop_at_exit(&host, exit.signal.clone());
        Self {
            host,
            addresses,
            opening: None,
            has_been_shared: false,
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

    /// Saves and stops the server. If the save fails, the game goes on.
    pub(in crate::game) fn save_to_leave(&self) -> Result<(), String> {
        match self.host.command("stop") {
            Err(error) if self.host.with(|it| it.is_stopped()) == Ok(false) => {
                let cause = self.host.status().ok().and_then(|it| it.save_error);
                Err(cause.unwrap_or_else(|| error.to_string()))
            }
            _ => Ok(()),
        }
    }

    /// Whether others may be in the game.
    pub(in crate::game) fn has_been_shared(&self) -> bool {
        self.has_been_shared
    }

    pub(in crate::game) fn opening(&self) -> Option<&str> {
        self.opening.as_deref()
    }

    pub(in crate::game) fn share_label(&self) -> Option<&'static str> {
        Some(match self.opening {
            Some(_) => "Close to the LAN",
            None => "Open to the LAN",
        })
    }

    /// Opens the game to the LAN, or closes it to newcomers, and says what came of it.
    pub(in crate::game) fn share(&mut self) -> String {
        if self.opening.take().is_some() {
            // A server that has stopped has no port either.
            self.host.unbind().ok();
            return "Closed to the LAN; those who have joined stay".into();
        }
        (self.open()).unwrap_or_else(|error| format!("Not open to the LAN: {error}"))
    }

    /// Opens the game to the LAN, and says where.
    pub(in crate::game) fn open(&mut self) -> io::Result<String> {
        let fingerprint = self.host.fingerprint().map_err(io::Error::other)?;
        let bound = self.host.bind(&self.addresses[..])?;
        self.has_been_shared = true;
        tilewire_host::print_fingerprint(fingerprint);
        tilewire_host::print_listening(bound);
        let mut words = format!("Open to the LAN on {bound}\nFingerprint {fingerprint}");
        if self.host.with(|it| it.lacks_discovery_port()) == Ok(true) {
            words += "\nAnother program keeps the game from being listed, so others must type your address";
        }
        Ok(self.opening.insert(words).clone())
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
