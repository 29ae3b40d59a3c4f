use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use tilewire::web::{SaveSlot, SlotError};
use tilewire::{Game, Rates, Server, World};

use crate::game::Failure;

/// Where a server lives: in the browser's storage, if its world is kept, and between the frames.
#[derive(Default)]
pub(in crate::game) struct Home {
    /// `None` if the world is not meant to be kept.
    pub(super) slot: Option<Result<SaveSlot, SlotError>>,
    pub(super) chores: Mutex<Vec<Chore>>,
}

pub(super) struct Chore {
    interval: Duration,
    waited: Duration,
    run: Box<dyn FnMut(Duration) -> bool + Send>,
}

impl Home {
    /// Fails only if another tab has the world. Without storage the game is played unsaved.
    pub(in crate::game) async fn take(path: &Path) -> Result<Self, SlotError> {
        match SaveSlot::open(&path.to_string_lossy()).await {
            Err(SlotError::InUse) => Err(SlotError::InUse),
            slot => Ok(Self {
                slot: Some(slot),
                chores: Mutex::default(),
            }),
        }
    }

    /// The save that was there at the start.
    pub(in crate::game) fn saved(&self) -> Option<&[u8]> {
        self.slot.as_ref()?.as_ref().ok()?.saved()
    }

    pub(in crate::game) fn open<G: Game + Default>(
        &self,
        rates: Rates,
        create: impl FnOnce() -> World<G>,
    ) -> Result<Server<G>, Failure> {
        Ok(match self.saved() {
            Some(bytes) => Server::from_save(G::default(), bytes, rates)?,
            None => Server::new(create(), rates),
        })
    }

    pub(in crate::game) fn repeat(
        &self,
        interval: Duration,
        run: Box<dyn FnMut(Duration) -> bool + Send>,
    ) {
        let mut chores = self.chores.lock().expect("a page has one thread");
        chores.push(Chore {
            interval,
            waited: Duration::ZERO,
            run,
        });
    }
}

impl Chore {
    /// Says whether it goes on.
    pub(super) fn advance(&mut self, elapsed: Duration) -> bool {
        self.waited += elapsed;
        self.waited < self.interval || (self.run)(std::mem::take(&mut self.waited))
    }
}

/// The name of a world in the browser's storage.
pub fn data_path(relative: impl AsRef<Path>) -> Option<PathBuf> {
    Some(relative.as_ref().into())
}

/// Parses a flag's path.
pub fn path_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new()
}
