//! Reports to the REST interface of the Agones SDK sidecar.

use std::env;
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use tilewire::{Game, Host};
use ureq::Agent;

use crate::error::HostError;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";

/// Between two health reports, or two tries of a call. Agones wants one every 5 s by default.
const INTERVAL: Duration = Duration::from_secs(1);
const CALL_TIMEOUT: Duration = Duration::from_secs(2);
const SHUTDOWN_TRIES: u32 = 3;

/// The process that Agones runs beside a game server, in the same pod.
pub(crate) struct Sidecar {
    agent: Agent,
    port: NonZeroU16,
}

impl Sidecar {
    /// `None` if the port variable is unset or empty.
    pub(crate) fn from_env() -> Result<Option<Self>, HostError> {
        let value = env::var_os(PORT_VARIABLE).unwrap_or_default();
        let value = value.to_string_lossy();
        if value.is_empty() {
            return Ok(None);
        }
        let port = value.trim().parse();
        let port = port.map_err(|_| HostError::AgonesPort(value.into()))?;
        let config = Agent::config_builder()
            // A cluster may set `HTTP_PROXY` in every pod, and a proxy cannot reach this one's loopback.
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(CALL_TIMEOUT));
        let agent = config.build().into();
        Ok(Some(Self { agent, port }))
    }

    /// Says that `host` is ready, and then that it is healthy, until the sender is dropped. A
    /// thread of its own does it, so that a slow sidecar delays neither ticks nor the console.
    pub(crate) fn report_on<'scope, G: Game>(
        &'scope self,
        host: &'scope Host<G>,
        scope: &'scope Scope<'scope, '_>,
    ) -> Sender<()> {
        let (keep_going, end) = mpsc::channel();
        scope.spawn(move || self.report(host, &end));
        keep_going
    }

    /// Lets Agones delete the pod. The world is saved by now, so a failure is only logged.
    pub(crate) fn shut_down(&self) {
        for tries_left in (0..SHUTDOWN_TRIES).rev() {
            match self.post("shutdown") {
                Ok(()) => return log::info!("Agones took /shutdown"),
                Err(error) if tries_left == 0 => log::warn!("Agones missed /shutdown: {error}"),
                Err(_) => thread::sleep(INTERVAL),
            }
        }
    }

    fn report<G: Game>(&self, host: &Host<G>, end: &Receiver<()>) {
        let wait = || end.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout);
        let mut ready = Call::new(self, "ready");
        // Never again once it is taken: that would offer an allocated server to other players.
        while !ready.send() {
            if !wait() {
                return;
            }
        }
        let mut health = Call::new(self, "health");
        // The server's own thread answers, so a tick that hangs holds up the reports too. A pause
        // does not: a Fleet deletes an unhealthy server, and its world with it.
        while wait() && host.status().is_ok() {
            health.send();
        }
    }

    fn post(&self, path: &str) -> Result<(), ureq::Error> {
        let request = self
            .agent
            .post(format!("http://127.0.0.1:{}/{path}", self.port));
        let mut response = request.content_type("application/json").send("{}")?;
        if !response.status().is_success() {
            return Err(ureq::Error::StatusCode(response.status().as_u16()));
        }
        // Only a connection that has been read to the end is used again.
        response.body_mut().read_to_vec().map(drop)
    }
}

/// A call that is made again and again, and logged only when its outcome changes.
struct Call<'a> {
    sidecar: &'a Sidecar,
    path: &'static str,
    was_taken: Option<bool>,
}

impl<'a> Call<'a> {
    fn new(sidecar: &'a Sidecar, path: &'static str) -> Self {
        Self {
            sidecar,
            path,
            was_taken: None,
        }
    }

    /// Whether the sidecar took it.
    fn send(&mut self) -> bool {
        let (path, port) = (self.path, self.sidecar.port);
        let outcome = self.sidecar.post(path);
        if self.was_taken.replace(outcome.is_ok()) != Some(outcome.is_ok()) {
            match &outcome {
                Ok(()) => log::info!("Agones took /{path}"),
                Err(error) => log::warn!("Agones missed /{path} on port {port}: {error}; retrying"),
            }
        }
        outcome.is_ok()
    }
}
