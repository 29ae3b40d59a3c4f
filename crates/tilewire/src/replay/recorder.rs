use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tilewire_world::TileMap;

use super::{CAUSE, END, FORMAT, KEYFRAME, TICK};
use crate::file::{Origin, RecordWriter};
use crate::simulation::{Cause, OrdersOf};
use crate::state::Snapshot;
use crate::{FileError, FileErrorKind, Game, Settings, StateHash, World};

type Written = Result<(), FileErrorKind>;

/// Writes a replay as the game goes on.
pub(crate) struct Recorder<G: Game> {
    records: RecordWriter<BufWriter<Box<dyn Write + Send>>>,
    path: Option<PathBuf>,
    /// The game time and the tiles of the last keyframe.
    last_keyframe: Option<(Duration, TileMap<G::Tile>)>,
    scratch: Vec<u8>,
}

impl<G: Game> Recorder<G> {
    pub(crate) fn start(
        out: Box<dyn Write + Send>,
        path: Option<&Path>,
        world: &World<G>,
    ) -> Result<Self, FileError> {
        let start = || -> Result<Self, FileErrorKind> {
            let mut recorder = Self {
                records: RecordWriter::new(BufWriter::new(out), &FORMAT)?,
                path: path.map(Path::to_owned),
                last_keyframe: None,
                scratch: Vec::new(),
            };
            recorder.records.write(Origin::KIND, &Origin::of::<G>())?;
            recorder.keyframe(world)?;
            recorder.flush()?;
            // Each chunk's first hash is paid for here, and not in the first tick.
            world.terrain.map.hash();
            Ok(recorder)
        };
        start().map_err(|error| error.at(path))
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn cause(&mut self, cause: Cause<'_>) -> Written {
        self.records.write(CAUSE, &cause)
    }

    /// Records the tick that has just run.
    pub(crate) fn tick(
        &mut self,
        orders: &OrdersOf<G>,
        world: &World<G>,
        settings: &Settings,
    ) -> Written {
        let is_hashed = world
            .clock
            .tick()
            .is_multiple_of(settings.hash_interval_ticks.into());
        let hash = is_hashed.then(|| StateHash::of(world, &mut self.scratch));
        self.records.write(TICK, &(orders, hash.transpose()?))?;
        let is_recent =
            |(time, _): &(Duration, _)| world.clock.time() - *time < settings.keyframe_interval;
        if self.last_keyframe.as_ref().is_some_and(is_recent) {
            return Ok(());
        }
        self.keyframe(world)
    }

    pub(crate) fn keyframe(&mut self, world: &World<G>) -> Written {
        let snapshot = Snapshot::of(world)?;
        let base = self.last_keyframe.as_ref().map(|(_, tiles)| tiles);
        self.records.write(KEYFRAME, &snapshot.keyframe(base))?;
        self.last_keyframe = Some((world.clock.time(), snapshot.tiles));
        Ok(())
    }

    /// Hands what was recorded to the system, so that a crash of the process does not lose it.
    pub(crate) fn flush(&mut self) -> Written {
        Ok(self.records.out.flush()?)
    }

    pub(crate) fn finish(&mut self) -> Written {
        self.records.write(END, &())?;
        self.flush()
    }
}
