//! A world's folder, and the thread that writes to it.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use crate::file::{self, Format, Origin, RecordWriter, Records};
use crate::gate::Accounts;
use crate::state::{Keyframe, Loader, Snapshot};
use crate::{FileError, FileErrorKind, Game, World};

const FORMAT: Format = Format {
    name: "save",
    magic: *b"TWIRESAV",
    version: 1,
};
const WORLD: u8 = 1;
const ACCOUNTS: u8 = 2;

const SAVE_FILE: &str = "world.save";
const UNFINISHED_FILE: &str = "world.save.new";
const LOCK_FILE: &str = "lock";

/// Why a world was not saved. The previous save is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The server was not [opened](crate::Server::open) on a folder, or has stopped.
    #[error("this server has no folder to save to")]
    NoFolder,
    /// One save is being written and another is waiting. Trying again later can help.
    #[error("earlier saves are still being written")]
    Busy,
    /// Writing failed.
    #[error(transparent)]
    File(#[from] FileError),
}

/// A world's folder, locked for as long as this lives, or its process does.
pub(crate) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(crate) fn lock(path: &Path) -> Result<Self, FileError> {
        let lock = || {
            fs::create_dir_all(path)?;
            let file = File::create(path.join(LOCK_FILE))?;
            match file.try_lock() {
                Ok(()) => Ok(file),
                Err(TryLockError::WouldBlock) => Err(FileErrorKind::InUse),
                Err(TryLockError::Error(error)) => Err(error.into()),
            }
        };
        Ok(Self {
            _lock: lock().map_err(|error| error.at(path))?,
            path: path.to_owned(),
        })
    }

    /// The saved world, if there is one.
    pub(crate) fn load<G: Game>(
        &self,
        game: &G,
    ) -> Result<Option<(World<G>, Accounts)>, FileError> {
        let path = self.path.join(SAVE_FILE);
        match file::read(&path) {
            Err(FileErrorKind::Io(error)) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            bytes => bytes.and_then(|bytes| self.parse(&bytes, game)).map(Some),
        }
        .map_err(|error| error.at(&*path))
    }

    fn parse<G: Game>(
        &self,
        bytes: &[u8],
        game: &G,
    ) -> Result<(World<G>, Accounts), FileErrorKind> {
        let mut records = Records::open(bytes, &FORMAT)?;
        let version = Origin::read::<G>(&mut records)?.data_version;
        let (record, accounts) = (records.expect(WORLD)?, records.expect(ACCOUNTS)?.decode()?);
        records.expect_end()?;

        let (keyframe, loader) = (record.decode::<Keyframe<'_>>()?, Loader { game, version });
        let world = keyframe
            .tiles(&loader, None)
            .and_then(|tiles| keyframe.world(&loader, tiles));
        let world = world.map_err(|error| record.unreadable(error))?;
        if version < G::DATA_VERSION {
            // A migration may prove wrong after the next save has replaced its input.
            fs::write(self.path.join(format!("{SAVE_FILE}.v{version}")), bytes)?;
        }
        Ok((world, accounts))
    }

    /// Replaces the save in one step, once the new one is whole on the disk.
    fn store<G: Game>(&self, job: &Job<G>) -> Result<(), FileError> {
        let (unfinished, path) = (self.path.join(UNFINISHED_FILE), self.path.join(SAVE_FILE));
        let write = || -> Result<(), FileErrorKind> {
            let mut records =
                RecordWriter::new(BufWriter::new(File::create(&unfinished)?), &FORMAT)?;
            records.write(Origin::KIND, &Origin::of::<G>())?;
            records.write(WORLD, &job.snapshot.keyframe(None))?;
            records.write(ACCOUNTS, &job.accounts)?;
            records
                .out
                .into_inner()
                .map_err(io::Error::from)?
                .sync_all()?;
            fs::rename(&unfinished, &path)?;
            #[cfg(unix)]
            File::open(&self.path)?.sync_all()?;
            Ok(())
        };
        write().map_err(|error| {
            // On a full disk it would hold the last of the space.
            fs::remove_file(&unfinished).ok();
            error.at(&*path)
        })
    }
}

struct Job<G: Game> {
    snapshot: Snapshot<G::Tile>,
    accounts: Accounts,
    outcome: SyncSender<Result<(), FileError>>,
}

/// A save that is being written.
pub(crate) struct PendingSave(Receiver<Result<(), FileError>>);

impl PendingSave {
    pub(crate) fn wait(self) -> Result<(), SaveError> {
        Ok(self.0.recv().map_err(|_| SaveError::NoFolder)??)
    }
}

/// Compresses and writes saves, off the tick.
pub(crate) struct Saver<G: Game> {
    path: PathBuf,
    jobs: SyncSender<Job<G>>,
    thread: JoinHandle<()>,
    failure: Arc<Mutex<Option<String>>>,
}

impl<G: Game> Saver<G> {
    pub(crate) fn new(folder: Folder) -> Result<Self, FileError> {
        let (path, failure) = (folder.path.clone(), Arc::default());
        let (jobs, queue) = mpsc::sync_channel::<Job<G>>(1);
        let noted = Arc::clone(&failure);
        let thread = thread::Builder::new()
            .name("tilewire-save".into())
            .spawn(move || {
                for job in queue {
                    let outcome = folder.store(&job);
                    note(&noted, outcome.as_ref().err());
                    job.outcome.send(outcome).ok();
                }
            });
        Ok(Self {
            thread: thread.map_err(|error| FileErrorKind::from(error).at(&*path))?,
            path,
            jobs,
            failure,
        })
    }

    /// Copies the state, and hands it to the thread.
    pub(crate) fn start(
        &self,
        world: &World<G>,
        accounts: &Accounts,
    ) -> Result<PendingSave, SaveError> {
        let (job, pending) = self.job(world, accounts)?;
        match self.jobs.try_send(job) {
            Err(TrySendError::Full(_)) => Err(SaveError::Busy),
            _ => Ok(pending),
        }
    }

    /// Saves behind any earlier saves, and waits for the outcome.
    pub(crate) fn save(&self, world: &World<G>, accounts: &Accounts) -> Result<(), SaveError> {
        let (job, pending) = self.job(world, accounts)?;
        self.jobs.send(job).map_err(|_| SaveError::NoFolder)?;
        pending.wait()
    }

    /// Waits for the saves that were started, and unlocks the folder.
    pub(crate) fn finish(self) {
        drop(self.jobs);
        self.thread.join().ok();
    }

    /// Why the latest save failed, if it did.
    pub(crate) fn failure(&self) -> Option<String> {
        self.failure
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    fn job(
        &self,
        world: &World<G>,
        accounts: &Accounts,
    ) -> Result<(Job<G>, PendingSave), FileError> {
        let snapshot =
            Snapshot::of(world).map_err(|error| FileErrorKind::from(error).at(&*self.path));
        let snapshot = snapshot.inspect_err(|error| note(&self.failure, Some(error)))?;
        let (outcome, pending) = mpsc::sync_channel(1);
        let accounts = accounts.clone();
        Ok((
            Job {
                snapshot,
                accounts,
                outcome,
            },
            PendingSave(pending),
        ))
    }
}

fn note(failure: &Mutex<Option<String>>, error: Option<&FileError>) {
    match error {
        Some(error) => {
            log::error!("the world was not saved, and the previous save stands: {error}")
        }
        None => log::debug!("the world was saved"),
    }
    *failure.lock().unwrap_or_else(PoisonError::into_inner) = error.map(FileError::to_string);
}
