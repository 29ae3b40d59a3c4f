//! The thread that compresses and writes saves, off the tick.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::error::SaveError;
use super::folder::{Folder, Previous};
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::Rooms;
use crate::gate::Accounts;
use crate::state::Capture;

pub(super) struct Saver<G: Game> {
    pub(super) path: PathBuf,
    jobs: SyncSender<Job<G>>,
    thread: JoinHandle<()>,
    outcomes: Arc<Mutex<Outcomes>>,
    /// The server's real time.
    pub(super) now: Duration,
}

/// How the saves have gone.
#[derive(Clone, Default)]
pub(crate) struct Outcomes {
    pub(crate) written: u64,
    pub(crate) failed: u64,
    /// Why the latest failed, if it did.
    pub(crate) failure: Option<String>,
    /// The server's real time at which the world was as it is on the disk.
    pub(crate) saved_at: Duration,
}

struct Job<G: Game> {
    rooms: Capture<G::Tile>,
    accounts: Accounts,
    previous: Previous,
    taken_at: Duration,
    outcome: SyncSender<Result<(), SaveError>>,
}

/// A save that is being written.
pub(crate) struct PendingSave(Receiver<Result<(), SaveError>>);

impl PendingSave {
    pub(crate) fn wait(self) -> Result<(), SaveError> {
        self.0.recv().map_err(|_| SaveError::NoFolder)?
    }
}

impl<G: Game> Saver<G> {
    pub(super) fn new(folder: Folder) -> Result<Self, FileError> {
        let (path, outcomes) = (folder.save.clone(), Arc::default());
        let (jobs, queue) = mpsc::sync_channel::<Job<G>>(1);
        let noted = Arc::clone(&outcomes);
        let thread = thread::Builder::new()
            .name("tilewire-save".into())
            .spawn(move || {
                for job in queue {
                    let outcome = folder.store::<G>(job.rooms, job.accounts, job.previous);
                    note(&noted, outcome.as_ref().map(|()| job.taken_at));
                    job.outcome.send(outcome).ok();
                }
            });
        Ok(Self {
            thread: thread.map_err(|error| FileErrorKind::from(error).at(&*path))?,
            path,
            jobs,
            outcomes,
            now: Duration::ZERO,
        })
    }

    /// Copies the state, and hands it to the thread.
    pub(super) fn start(
        &self,
        rooms: &Rooms<G>,
        accounts: &Accounts,
    ) -> Result<PendingSave, SaveError> {
        let (job, pending) = self.job(rooms, accounts, Previous::BackedUp)?;
        match self.jobs.try_send(job) {
            Err(TrySendError::Full(_)) => Err(SaveError::Busy),
            _ => Ok(pending),
        }
    }

    /// Saves behind any earlier saves, and waits for the outcome.
    pub(super) fn save(
        &self,
        rooms: &Rooms<G>,
        accounts: &Accounts,
        previous: Previous,
    ) -> Result<(), SaveError> {
        let (job, pending) = self.job(rooms, accounts, previous)?;
        self.jobs.send(job).map_err(|_| SaveError::NoFolder)?;
        pending.wait()
    }

    /// Waits for the saves that were started, and unlocks the folder.
    pub(super) fn finish(self) {
        drop(self.jobs);
        self.thread.join().ok();
    }

    pub(super) fn outcomes(&self) -> Outcomes {
        let outcomes = self.outcomes.lock();
        outcomes.unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn job(
        &self,
        rooms: &Rooms<G>,
        accounts: &Accounts,
        previous: Previous,
    ) -> Result<(Job<G>, PendingSave), SaveError> {
        let rooms = Capture::of(rooms)
            .map_err(|error| SaveError::File(FileErrorKind::from(error).at(&*self.path)))
            .inspect_err(|error| note(&self.outcomes, Err(error)))?;
        let (outcome, pending) = mpsc::sync_channel(1);
        let job = Job {
            rooms,
            accounts: accounts.clone(),
            previous,
            taken_at: self.now,
            outcome,
        };
        Ok((job, PendingSave(pending)))
    }
}

fn note(outcomes: &Mutex<Outcomes>, taken_at: Result<Duration, &SaveError>) {
    match taken_at.err() {
        None => log::debug!("the world was saved"),
        Some(error @ SaveError::NotSynced(_)) => log::error!("{error}"),
        Some(error) => {
            log::error!("the world was not saved, and the previous save stands: {error}")
        }
    }
    let mut outcomes = outcomes.lock().unwrap_or_else(PoisonError::into_inner);
    outcomes.failure = taken_at.err().map(SaveError::to_string);
    match taken_at {
        Ok(time) => (outcomes.written, outcomes.saved_at) = (outcomes.written + 1, time),
        Err(_) => outcomes.failed += 1,
    }
}
