#![expect(
    clippy::disallowed_methods,
    reason = "the host is the driver that reads the clock"
)]

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tilewire_tick::Pacer;

use super::Server;
use super::profile::Phase;
use super::status::Status;
use crate::client::Client;
use crate::commands::CommandError;
use crate::game::Game;
use crate::identity::Identity;
use crate::storage::SaveError;

/// Between ticks the server reads this often, so that it can tell clients when their input arrived.
const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// How long a stopping server waits for slow clients to take their reason.
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(2);

type Call<G> = Box<dyn FnOnce(&mut Server<G>) + Send>;

/// The server has stopped, and takes no more calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the server has stopped")]
#[non_exhaustive]
pub struct Stopped;

/// A [`Server`] on its own paced thread. Dropping it [stops](Self::stop) the server.
pub struct Host<G: Game> {
    /// `None` once the thread has been told to end.
    calls: Option<Sender<Call<G>>>,
    thread: Option<JoinHandle<Result<(), SaveError>>>,
}

impl<G: Game> Server<G> {
    /// Moves the server to its own thread, which runs it in real time.
    ///
    /// # Panics
    ///
    /// If the system cannot start a thread.
    pub fn spawn(self) -> Host<G> {
        let (calls, queue) = mpsc::channel();
        let thread = thread::Builder::new().name("tilewire-server".into());
        let thread = thread.spawn(move || self.run(&queue));
        Host {
            calls: Some(calls),
            thread: Some(thread.expect("the system starts a thread")),
        }
    }

    fn run(mut self, calls: &Receiver<Call<G>>) -> Result<(), SaveError> {
        let mut pacer = Pacer::new()
            .with_max_wait(POLL_INTERVAL)
            .with_spin(Duration::ZERO);
        let (start, before) = (Instant::now(), self.now);
        self.profile.switch_on();
        while !self.is_stopped {
            let dropped = pacer.wait(&mut self.scheduler);
            if dropped > 0 {
                log::warn!("the server is behind; ticks dropped: {dropped}");
            }
            self.serve(before + start.elapsed());
            let is_wanted = self.take_calls(calls);
            self.profile.charge(Phase::Calls);
            if !is_wanted {
                break;
            }
        }
        let outcome = self.stop();
        std::mem::take(&mut self.hub).shut_down(FAREWELL_TIMEOUT);
        outcome
    }

    /// Runs the calls that are waiting, and says whether more can come.
    fn take_calls(&mut self, calls: &Receiver<Call<G>>) -> bool {
        // Each caller waits for its call, so this many in a row are no accident.
        for _ in 0..64 {
            match calls.try_recv() {
                Ok(call) => call(self),
                Err(error) => return error == TryRecvError::Empty,
            }
        }
        true
    }
}

impl<G: Game> Host<G> {
    /// Runs `call` on the server's thread, between two ticks, and waits for its result.
    pub fn with<R: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Server<G>) -> R + Send + 'static,
    ) -> Result<R, Stopped> {
        let (result, answer) = mpsc::sync_channel(1);
        let call = Box::new(move |server: &mut Server<G>| drop(result.send(call(server))));
        self.calls
            .as_ref()
            .ok_or(Stopped)?
            .send(call)
            .map_err(|_| Stopped)?;
        answer.recv().map_err(|_| Stopped)
    }

    /// See [`Server::connect_local`].
    pub fn connect_local(&self, identity: impl Into<Identity>) -> Result<Client<G>, Stopped> {
        let identity = identity.into();
        self.with(|server| server.connect_local(identity))
    }

    /// See [`Server::bind`].
    pub fn bind(&self, address: impl ToSocketAddrs) -> io::Result<SocketAddr> {
        // Resolving a name may take seconds, which the tick does not have.
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        self.with(move |server| server.bind(&addresses[..]))
            .map_err(io::Error::other)?
    }

    /// See [`Server::fingerprint`].
    #[cfg(net)]
    pub fn fingerprint(&self) -> Result<tilewire_channel::Fingerprint, Stopped> {
        self.with(Server::fingerprint)
    }

    /// See [`Server::unbind`].
    pub fn unbind(&self) -> Result<(), Stopped> {
        self.with(Server::unbind)
    }

    /// See [`Server::set_paused`].
    pub fn set_paused(&self, paused: bool) -> Result<(), Stopped> {
        self.with(move |server| server.set_paused(paused))
    }

    /// See [`Server::command`]. The game goes on while `save` waits for the disk.
    pub fn command(&self, line: &str) -> Result<String, CommandError> {
        let line = line.to_owned();
        let reply = self.with(move |server| server.start_command(&line));
        reply
            .map_err(|stopped| CommandError::Failed(stopped.to_string()))?
            .wait()
    }

    /// See [`Server::status`].
    pub fn status(&self) -> Result<Status, Stopped> {
        self.with(|server| server.status())
    }

    /// Whether the server's thread has ended: after the command `stop`, or a panic in a hook.
    pub fn is_stopped(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// [Stops](Server::stop) the server, and waits until its clients have been told.
    ///
    /// # Panics
    ///
    /// If a hook has panicked on the server's thread.
    pub fn stop(mut self) -> Result<(), SaveError> {
        self.join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn join(&mut self) -> thread::Result<Result<(), SaveError>> {
        self.calls = None;
        self.thread.take().map_or(Ok(Ok(())), JoinHandle::join)
    }
}

impl<G: Game> Drop for Host<G> {
    fn drop(&mut self) {
        // A failure has been logged, and a panic printed.
        self.join().ok();
    }
}
