//! All that a server writes: saves, their backups and recordings.
//!
//! The tick only encodes what changed. Files are compressed, written and synced on other threads.

mod backups;
mod error;
mod folder;
mod recorder;
mod recording;
mod replay_file;
mod save;
mod saver;

pub use error::SaveError;
pub(crate) use save::Save;
pub(crate) use saver::PendingSave;

use std::path::Path;
use std::time::Duration;

use self::folder::{Folder, Previous};
use self::recorder::Recorder;
use self::saver::{Outcomes, Saver};
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::Rooms;
use crate::gate::Accounts;

pub(crate) struct Storage<G: Game> {
    saver: Option<Saver<G>>,
    on_close: Previous,
    pub(crate) recorder: Recorder<G>,
}

impl<G: Game> Storage<G> {
    /// Storage with no folder to save to.
    pub(crate) fn new() -> Self {
        Self {
            saver: None,
            on_close: Previous::BackedUp,
            recorder: Recorder::new(),
        }
    }

    /// Locks a world's folder, and reads its save if it has one.
    pub(crate) fn open(game: &G, folder: &Path) -> Result<(Self, Option<Save<G>>), FileError> {
        let folder = Folder::lock(folder)?;
        let saved = folder.load(game)?;
        let storage = Self {
            saver: Some(Saver::new(folder)?),
            on_close: Previous::BackedUp,
            recorder: Recorder::new(),
        };
        Ok((storage, saved))
    }

    pub(crate) fn start_save(
        &self,
        rooms: &Rooms<G>,
        accounts: &Accounts,
    ) -> Result<PendingSave, SaveError> {
        let saver = self.saver.as_ref().ok_or(SaveError::NoFolder)?;
        saver.start(rooms, accounts)
    }

    pub(crate) fn save(&self, rooms: &Rooms<G>, accounts: &Accounts) -> Result<(), SaveError> {
        let saver = self.saver.as_ref().ok_or(SaveError::NoFolder)?;
        saver.save(rooms, accounts, Previous::BackedUp)
    }

    /// A save that [`close`](Self::close) follows at once if it succeeds. The two count as one, so
    /// that the newest backup is an earlier save.
    pub(crate) fn save_before_close(
        &mut self,
        rooms: &Rooms<G>,
        accounts: &Accounts,
    ) -> Result<(), SaveError> {
        self.save(rooms, accounts)?;
        self.on_close = Previous::Dropped;
        Ok(())
    }

    /// Tells it the server's real time.
    pub(crate) fn poll(&mut self, now: Duration) {
        self.recorder.poll(now);
        if let Some(saver) = &mut self.saver {
            saver.now = now;
        }
    }

    /// How the saves have gone, if there is a folder.
    pub(crate) fn saves(&self) -> Option<Outcomes> {
        self.saver.as_ref().map(Saver::outcomes)
    }

    pub(crate) fn record(&mut self, path: &Path, rooms: &Rooms<G>) -> Result<(), FileError> {
        // These may not be there yet, and a save would replace the recording.
        if (self.saver.as_ref()).is_some_and(|saver| folder::belongs_to(&saver.path, path)) {
            return Err(FileErrorKind::NotReplaceable.at(path));
        }
        self.recorder.start_file(path, rooms)
    }

    /// Ends the recordings, saves, and unlocks the folder. An error says what was not written.
    pub(crate) fn close(&mut self, rooms: &Rooms<G>, accounts: &Accounts) -> Result<(), SaveError> {
        let saved = self.saver.take().map_or(Ok(()), |saver| {
            let saved = saver.save(rooms, accounts, self.on_close);
            saver.finish();
            saved
        });
        saved.and(self.recorder.finish().map_err(SaveError::File))
    }
}

impl<G: Game> Drop for Storage<G> {
    fn drop(&mut self) {
        if let Some(saver) = self.saver.take() {
            saver.finish();
        }
    }
}
