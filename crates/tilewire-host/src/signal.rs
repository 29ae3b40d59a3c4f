#![expect(
    clippy::disallowed_methods,
    reason = "the process's own timing reaches no world"
)]

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::low_level::exit;
use tilewire::{Game, Host};

use crate::error::HostError;
use crate::output::{self, STDERR};
use crate::system::{self, Request};

/// A request this soon after the first is the same one: `timeout` and `sudo` pass signals on twice.
const REPEAT_AFTER: Duration = Duration::from_secs(1);
/// How long a process has to end by itself after a second Ctrl-C.
const LAST_CHANCE: Duration = Duration::from_secs(2);
const SAVE_RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// Turns Ctrl-C, SIGTERM and a closed terminal into a flag, so that a program can save before it
/// ends. A second Ctrl-C ends the process within 2 s, whatever it is doing.
#[derive(Clone, Debug)]
pub struct StopSignal(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// Nothing needs saving yet, so a request ends the process at once.
    is_loading: bool,
    first_request: Option<Instant>,
    is_repeated: bool,
    last_failed_save: Option<Instant>,
}

impl StopSignal {
    /// From now on, the first of them does not end the process. Under `nohup`, SIGHUP stays ignored.
    pub fn install() -> Result<Self, HostError> {
        Self::listen(false)
    }

    /// Ends the process at any request, until [`Self::finish_loading`]. Leaving that to the system
    /// would not do: it drops the signals that process 1, as in a container, does not handle.
    pub(crate) fn install_for_loading() -> Result<Self, HostError> {
        Self::listen(true)
    }

    pub(crate) fn finish_loading(&self) {
        self.lock().is_loading = false;
    }

    /// Whether one of them has come.
    pub fn is_raised(&self) -> bool {
        self.lock().first_request.is_some()
    }

    /// Does what SIGTERM does, as for a window's close button.
    pub fn raise(&self) {
        self.take(Request::Terminate);
    }

    /// Whether the time has come for [`Host::stop`]. Call it often.
    ///
    /// Once the flag is raised, this saves and stops the server. If the save fails, the game goes on
    /// and it is tried every 5 s, until it works or the request is repeated.
    pub fn try_stop<G: Game>(&self, host: &Host<G>) -> bool {
        let state = self.lock();
        let is_due = |failed: Instant| failed.elapsed() >= SAVE_RETRY_INTERVAL;
        if state.is_repeated {
            return true;
        } else if state.first_request.is_none() || !state.last_failed_save.is_none_or(is_due) {
            return false;
        }
        drop(state);
        match host.command("stop") {
            Err(_) if is_running(host) => {
                if (self.lock().last_failed_save.replace(Instant::now())).is_none() {
                    log::error!("stopping as soon as a save works; ask again to stop without one");
                }
                false
            }
            _ => true,
        }
    }

    fn listen(is_loading: bool) -> Result<Self, HostError> {
        let signal = Self(Arc::default());
        signal.lock().is_loading = is_loading;
        let listener = signal.clone();
        system::listen(move |request| listener.take(request)).map_err(HostError::Signal)?;
        Ok(signal)
    }

    fn take(&self, request: Request) {
        let mut state = self.lock();
        if state.is_loading {
            output::flush();
            exit(request as i32);
        }
        let first = *state.first_request.get_or_insert_with(Instant::now);
        // A terminal that closes is no one's decision to do without the save.
        if first.elapsed() < REPEAT_AFTER || request == Request::HangUp {
            return;
        }
        state.is_repeated = true;
        drop(state);
        if request == Request::Interrupt {
            thread::sleep(LAST_CHANCE);
            STDERR.print("error: ended by a second Ctrl-C, without waiting for the save");
            output::flush();
            exit(request as i32);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Unlike [`Host::is_stopped`], this does not wait for the clients to have been told.
pub(crate) fn is_running<G: Game>(host: &Host<G>) -> bool {
    host.with(|server| server.is_stopped()) == Ok(false)
}
