use tilewire_codec::EncodeError;
use tilewire_world::TileMap;

use super::Replay;
use super::cursor::{Cursor, Passed, tiles_after, world_in};
use crate::simulation::Simulation;
use crate::state::Snapshot;
use crate::{FileError, FileErrorKind, Game, StateHash, StateKind, World};

/// Why a replay does not verify, or its game is not deterministic.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// Other rules recorded it.
    #[error("the replay has simulation revision {recorded}, and this game has revision {current}")]
    Revision {
        /// The replay's [`Game::REVISION`].
        recorded: u32,
        /// This game's.
        current: u32,
    },
    /// An earlier data version recorded it.
    #[error("the replay has data version {recorded}, and this game has data version {current}")]
    DataVersion {
        /// The replay's [`Game::DATA_VERSION`].
        recorded: u32,
        /// This game's.
        current: u32,
    },
    /// Simulating it again gives another state than was recorded.
    #[error("tick {tick} differs from the recording in: {}", list(kinds))]
    Diverged {
        /// The first tick after which the state differs, of those that have a hash.
        tick: u64,
        /// What differs.
        kinds: Vec<StateKind>,
    },
    /// Two simulations differ: a hook reads something that is not in the world.
    #[error("tick {tick} differs between two runs in: {}", list(kinds))]
    NotRepeatable {
        /// The first tick after which the state differs.
        tick: u64,
        /// What differs.
        kinds: Vec<StateKind>,
    },
    /// A world goes on differently after a save and a load: a type's encoding loses something.
    #[error("tick {tick} differs after a save and a load in: {}", list(kinds))]
    LostInSave {
        /// The first tick after which the state differs.
        tick: u64,
        /// What differs.
        kinds: Vec<StateKind>,
    },
    /// A record cannot be read, or the state cannot be encoded.
    #[error(transparent)]
    File(#[from] FileError),
}

fn list(kinds: &[StateKind]) -> String {
    kinds
        .iter()
        .map(StateKind::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

impl<G: Game> Replay<G> {
    /// Simulates the whole replay, compares every hash and keyframe in it, and returns the hash
    /// after its last tick.
    pub fn verify(&self) -> Result<StateHash, VerifyError> {
        let mut cursor = self.first_cursor()?;
        let mut tiles = self.0.first_tiles.clone();
        let mut last = None;
        loop {
            if last.is_none() && cursor.tick() == self.ticks().end {
                last = Some(self.hash(&cursor.simulation.world)?);
            }
            let recorded = match cursor.next(self)? {
                Some(Passed::Tick(hash)) => hash,
                Some(Passed::Keyframe(record)) => {
                    let load = |tiles| world_in(record, tiles_after(record, tiles, self)?, self);
                    let world = load(tiles).map_err(|error| self.error(error))?;
                    let hash = self.hash(&world)?;
                    tiles = world.terrain.map;
                    Some(hash)
                }
                Some(Passed::Cause(_)) => None,
                None => return Ok(last.expect("the index counted the same ticks")),
            };
            cursor.simulation.world.events.queue.clear();
            if let Some(recorded) = recorded {
                self.compare(&cursor, recorded, |tick, kinds| VerifyError::Diverged {
                    tick,
                    kinds,
                })?;
            }
        }
    }

    /// Finds a game's own mistakes: simulates the replay twice, and a third time with a save and a
    /// load after every tick, and then [verifies](Self::verify) it.
    pub fn check_determinism(&self) -> Result<(), VerifyError> {
        let [mut first, mut second, mut reloaded] = [
            self.first_cursor()?,
            self.first_cursor()?,
            self.first_cursor()?,
        ];
        let mut saved_tiles = self.0.first_tiles.clone();
        while let Some(passed) = first.next(self)? {
            second.next(self)?;
            reloaded.next(self)?;
            if let Passed::Tick(_) = passed {
                let expected = self.hash(&first.simulation.world)?;
                self.compare(&second, expected, |tick, kinds| {
                    VerifyError::NotRepeatable { tick, kinds }
                })?;
                let world = self.reload(&reloaded.simulation.world, saved_tiles)?;
                saved_tiles = world.terrain.map.clone();
                reloaded.simulation = Simulation::new(world);
                self.compare(&reloaded, expected, |tick, kinds| VerifyError::LostInSave {
                    tick,
                    kinds,
                })?;
                for cursor in [&mut first, &mut second] {
                    cursor.simulation.world.events.queue.clear();
                }
            }
        }
        self.verify().map(drop)
    }

    fn first_cursor(&self) -> Result<Cursor<G>, VerifyError> {
        let origin = &self.0.origin;
        if origin.revision != G::REVISION {
            let (recorded, current) = (origin.revision, G::REVISION);
            return Err(VerifyError::Revision { recorded, current });
        }
        if origin.data_version != G::DATA_VERSION {
            let (recorded, current) = (origin.data_version, G::DATA_VERSION);
            return Err(VerifyError::DataVersion { recorded, current });
        }
        Ok(Cursor::at_keyframe(self, 0)?)
    }

    /// The world after a save and a load. Chunks that are still as in `saved` have been through one.
    fn reload(&self, world: &World<G>, saved: TileMap<G::Tile>) -> Result<World<G>, FileError> {
        let snapshot = Snapshot::of(world).map_err(|error| self.encode_error(error))?;
        let (keyframe, loader) = (snapshot.keyframe(Some(&saved)), self.loader());
        let tiles = keyframe.tiles(&loader, Some(saved.clone()));
        let world = tiles.and_then(|tiles| keyframe.world(&loader, tiles));
        world.map_err(|error| {
            self.encode_error(EncodeError::invalid(format_args!(
                "it does not decode again: {error}"
            )))
        })
    }

    fn compare(
        &self,
        cursor: &Cursor<G>,
        expected: StateHash,
        error: impl FnOnce(u64, Vec<StateKind>) -> VerifyError,
    ) -> Result<(), VerifyError> {
        let kinds = self.hash(&cursor.simulation.world)?.differences(&expected);
        if kinds.is_empty() {
            return Ok(());
        }
        Err(error(cursor.tick().saturating_sub(1), kinds))
    }

    fn hash(&self, world: &World<G>) -> Result<StateHash, FileError> {
        world.state_hash().map_err(|error| self.encode_error(error))
    }

    fn encode_error(&self, error: EncodeError) -> FileError {
        self.error(FileErrorKind::Encode(error))
    }
}
