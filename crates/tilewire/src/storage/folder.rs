//! A world's folder: its save, the backups and the lock.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::backups;
use super::error::SaveError;
use super::save::{self, Save};
use crate::file::durable::{self, Draft};
use crate::file::{self, FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::Rooms;
use crate::gate::Accounts;
use crate::state::Capture;

const SAVE_FILE: &str = "world.save";
const LOCK_FILE: &str = "lock";

/// What becomes of the save that a new one replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Previous {
    /// It is the newest backup, unless the two are the same.
    BackedUp,
    Dropped,
}

/// A world's folder, locked for as long as this lives, or its process does.
pub(super) struct Folder {
    pub(super) save: PathBuf,
    _lock: File,
}

impl Folder {
    pub(super) fn lock(path: &Path) -> Result<Self, FileError> {
        let lock = || {
            durable::create_folder(path)?;
            let file = File::create(path.join(LOCK_FILE))?;
            let is_free = durable::try_lock(&file)?;
            is_free.then_some(file).ok_or(FileErrorKind::InUse)
        };
        Ok(Self {
            _lock: lock().map_err(|error| error.at(path))?,
            save: path.join(SAVE_FILE),
        })
    }

    /// The saved world, unless the folder has never had one.
    pub(super) fn load<G: Game>(&self, game: &G) -> Result<Option<Save<G>>, FileError> {
        let is_there = |path: &PathBuf| !fs::symlink_metadata(path).is_err_and(is_missing);
        if !is_there(&self.save) && !backups::paths(&self.save).iter().any(is_there) {
            return Ok(None);
        }
        let (save, bytes) = read(&self.save, game)?;
        if save.data_version < G::DATA_VERSION {
            // A migration may prove wrong long after the backups have all passed through it.
            let kept = durable::with_suffix(&self.save, &format!(".v{}", save.data_version));
            Draft::write(&kept, &self.save, |file| file.write_all(&bytes))
                .and_then(Draft::publish)
                .and_then(|()| durable::sync_name(&kept))
                .map_err(|error| FileErrorKind::from(error).at(&*kept))?;
        }
        Ok(Some(save))
    }

    /// Replaces the save in one step, once the new one is whole on the disk.
    pub(super) fn store<G: Game>(
        &self,
        rooms: Capture<G::Tile>,
        accounts: Accounts,
        previous: Previous,
    ) -> Result<(), SaveError> {
        let replace = || -> Result<PathBuf, FileErrorKind> {
            let target = durable::follow_link(&self.save)?;
            let write = |file: &mut File| save::write::<G>(rooms, accounts, BufWriter::new(file));
            let draft = Draft::write(&target, &target, write)?;
            if previous == Previous::BackedUp
                && target.exists()
                && !draft.changes_nothing()
                && let Err(error) = backups::add(&self.save, &target)
            {
                log::warn!("{}: no backup was kept: {error}", self.save.display());
            }
            draft.publish()?;
            Ok(target)
        };
        let target = replace().map_err(|error| error.at(&*self.save))?;
        let synced = durable::sync_name(&target).and_then(|()| match target == self.save {
            true => Ok(()),
            false => durable::sync_name(&self.save),
        });
        synced.map_err(|error| SaveError::NotSynced(FileErrorKind::from(error).at(&*self.save)))
    }
}

/// Whether `path` is the file `save`, or one of those that its folder keeps beside it.
pub(super) fn belongs_to(save: &Path, path: &Path) -> bool {
    let folder = |path| fs::canonicalize(durable::folder_of(path)).ok();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (name.starts_with(SAVE_FILE) || name == LOCK_FILE) && folder(path) == folder(save)
}

impl<G: Game> Rooms<G> {
    /// Reads a save, to look at it. `path` is a world's folder, its save or a backup.
    ///
    /// It takes no lock and writes nothing, so a server may be running there. Those who were
    /// playing when it was saved are still among the entities.
    pub fn read_save(game: G, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let in_folder = path.is_dir().then(|| path.join(SAVE_FILE));
        Ok(read(in_folder.as_deref().unwrap_or(path), &game)?.0.rooms)
    }
}

/// The save at `path`, and its bytes. If it is lost, the error names a backup.
fn read<G: Game>(path: &Path, game: &G) -> Result<(Save<G>, Vec<u8>), FileError> {
    let read = |path: &Path| {
        let bytes = file::read(&durable::follow_link(path)?)?;
        Ok::<_, FileErrorKind>((save::read(&bytes, game)?, bytes))
    };
    read(path).map_err(|error| {
        let backups = is_lost(&error).then(|| backups::paths(path));
        let good = backups.into_iter().flatten().find(|it| read(it).is_ok());
        error.at(path).with_backup(good)
    })
}

/// Whether the file is at fault, and not the game. A flipped bit can pass for a newer format.
fn is_lost(error: &FileErrorKind) -> bool {
    use FileErrorKind::{Damaged, Io, NewerFormat, WrongKind};
    match error {
        Io(error) => error.kind() == std::io::ErrorKind::NotFound,
        other => matches!(other, Damaged { .. } | WrongKind(_) | NewerFormat { .. }),
    }
}

fn is_missing(error: std::io::Error) -> bool {
    error.kind() == std::io::ErrorKind::NotFound
}
