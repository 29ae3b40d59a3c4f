//! All that a server writes: saves and recordings.

mod save;

pub(crate) use save::PendingSave;
pub use save::SaveError;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use self::save::{Folder, Saver};
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::World;
use crate::gate::Accounts;
use crate::replay::Recorder;
use crate::settings::Settings;
use crate::simulation::{Cause, OrdersOf};

type Saved<G> = (World<G>, Accounts);

pub(crate) struct Storage<G: Game> {
    saver: Option<Saver<G>>,
    recorders: Vec<Recorder<G>>,
    recording_error: Option<FileError>,
}

impl<G: Game> Storage<G> {
    /// Storage with no folder to save to.
    pub(crate) fn new() -> Self {
        Self {
            saver: None,
            recorders: Vec::new(),
            recording_error: None,
        }
    }

    /// Locks a world's folder, and reads its save if it has one.
    pub(crate) fn open(game: &G, folder: &Path) -> Result<(Self, Option<Saved<G>>), FileError> {
        let folder = Folder::lock(folder)?;
        let saved = folder.load(game)?;
        let mut storage = Self::new();
        storage.saver = Some(Saver::new(folder)?);
        Ok((storage, saved))
    }

    pub(crate) fn start_save(
        &mut self,
        world: &World<G>,
        accounts: &Accounts,
    ) -> Result<PendingSave, SaveError> {
        let saver = self.saver.as_ref().ok_or(SaveError::NoFolder)?;
        saver.start(world, accounts)
    }

    pub(crate) fn save(&mut self, world: &World<G>, accounts: &Accounts) -> Result<(), SaveError> {
        let saver = self.saver.as_ref().ok_or(SaveError::NoFolder)?;
        saver.save(world, accounts)
    }

    pub(crate) fn save_error(&self) -> Option<String> {
        self.saver.as_ref().and_then(Saver::failure)
    }

    pub(crate) fn record(&mut self, path: &Path, world: &World<G>) -> Result<(), FileError> {
        let file = (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| File::create(path))
            .map_err(|error| FileErrorKind::from(error).at(path))?;
        let recorder = Recorder::start(Box::new(file), Some(path), world)?;
        self.recorders.push(recorder);
        Ok(())
    }

    pub(crate) fn record_to(
        &mut self,
        out: Box<dyn Write + Send>,
        world: &World<G>,
    ) -> Result<(), FileError> {
        self.recorders.push(Recorder::start(out, None, world)?);
        Ok(())
    }

    pub(crate) fn record_cause(&mut self, cause: Cause<'_>) {
        self.write_to_replays(|recorder| recorder.cause(cause));
    }

    pub(crate) fn record_tick(
        &mut self,
        orders: &OrdersOf<G>,
        world: &World<G>,
        settings: &Settings,
    ) {
        self.write_to_replays(|recorder| recorder.tick(orders, world, settings));
    }

    pub(crate) fn record_keyframe(&mut self, world: &World<G>) {
        self.write_to_replays(|recorder| recorder.keyframe(world));
    }

    pub(crate) fn poll(&mut self, _now: Duration) {
        self.write_to_replays(Recorder::flush);
    }

    pub(crate) fn recording_error(&self) -> Option<String> {
        self.recording_error.as_ref().map(ToString::to_string)
    }

    /// Ends the recordings, saves, and unlocks the folder. An error says what was not written.
    pub(crate) fn close(&mut self, world: &World<G>, accounts: &Accounts) -> Result<(), SaveError> {
        self.write_to_replays(Recorder::finish);
        self.recorders.clear();
        if let Some(saver) = self.saver.take() {
            let saved = saver.save(world, accounts);
            saver.finish();
            saved?;
        }
        let error = self.recording_error.take();
        error.map_or(Ok(()), |error| Err(error.into()))
    }

    /// A replay that cannot be written stops there, and the game goes on.
    fn write_to_replays(
        &mut self,
        mut write: impl FnMut(&mut Recorder<G>) -> Result<(), FileErrorKind>,
    ) {
        self.recorders.retain_mut(|recorder| {
            let Err(error) = write(recorder) else {
                return true;
            };
            let error = error.at(recorder.path());
            log::error!("recording has stopped: {error}");
            self.recording_error = Some(error);
            false
        });
    }
}

impl<G: Game> Drop for Storage<G> {
    fn drop(&mut self) {
        if let Some(saver) = self.saver.take() {
            saver.finish();
        }
    }
}
