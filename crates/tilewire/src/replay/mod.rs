//! A game as its causes: recording, verifying and playing back.

mod cursor;
mod playback;
mod recorder;
mod verify;

pub use playback::Playback;
pub(crate) use recorder::Recorder;
pub use verify::VerifyError;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tilewire_tick::Rates;
use tilewire_world::TileMap;

use self::cursor::Cursor;
use crate::file::{self, Format, Origin, Record, Records};
use crate::simulation::Cause;
use crate::state::{Keyframe, Loader};
use crate::{Clock, Entity, FileError, FileErrorKind, Game, World, printable};

const FORMAT: Format = Format {
    name: "replay",
    magic: *b"TWIRERPL",
    version: 1,
};
const KEYFRAME: u8 = 1;
const CAUSE: u8 = 2;
const TICK: u8 = 3;
const END: u8 = 4;

/// A recorded game, read whole into memory. A clone shares it.
///
/// [`Client::replay`](crate::Client::replay) plays it.
#[derive(Clone)]
pub struct Replay<G: Game>(Arc<Contents<G>>);

struct Contents<G: Game> {
    game: G,
    path: Option<PathBuf>,
    bytes: Vec<u8>,
    origin: Origin,
    first_tiles: TileMap<G::Tile>,
    index: Index,
}

/// What one pass over the records finds.
#[derive(Default)]
struct Index {
    /// Each keyframe's offset and clock. There is at least one.
    keyframes: Vec<(usize, Clock)>,
    end: Clock,
    players: BTreeSet<String>,
    is_complete: bool,
}

impl<G: Game> Replay<G> {
    /// Reads a file, and checks every record's checksum.
    ///
    /// One that a crash cut short opens up to its last whole record. Any other damage is an error.
    pub fn open(game: G, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let replay = file::read(path).and_then(|bytes| Self::parse(game, bytes, Some(path)));
        replay.map_err(|error| error.at(path))
    }

    /// As [`open`](Self::open), from memory.
    pub fn from_bytes(game: G, bytes: Vec<u8>) -> Result<Self, FileError> {
        Self::parse(game, bytes, None).map_err(|error| error.at(None))
    }

    /// The file's contents.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The rules that it is played with.
    pub fn game(&self) -> &G {
        &self.0.game
    }

    /// The numbers of the ticks that it holds.
    pub fn ticks(&self) -> Range<u64> {
        self.start().tick()..self.0.index.end.tick()
    }

    /// The game time that it covers.
    pub fn duration(&self) -> Duration {
        self.0.index.end.time().saturating_sub(self.start().time())
    }

    /// The rates at its start.
    pub fn rates(&self) -> Rates {
        self.start().rates()
    }

    /// The [`Game::REVISION`] that recorded it.
    pub fn revision(&self) -> u32 {
        self.0.origin.revision
    }

    /// Whether this build has the rules and the data version that recorded it. If not, it shows
    /// only its keyframes.
    pub fn can_simulate(&self) -> bool {
        self.0.origin == Origin::of::<G>()
    }

    /// Whether the recording ended properly, and was not cut short.
    pub fn is_complete(&self) -> bool {
        self.0.index.is_complete
    }

    /// The names of all who played in it, sorted.
    pub fn player_names(&self) -> impl Iterator<Item = &str> {
        self.0.index.players.iter().map(String::as_str)
    }

    /// The ticks at whose start it has a keyframe.
    pub fn keyframes(&self) -> impl ExactSizeIterator<Item = u64> {
        self.0.index.keyframes.iter().map(|(_, clock)| clock.tick())
    }

    /// The world at the start of `tick`, or of the nearest one that the replay has. If it
    /// [cannot be simulated](Self::can_simulate), the world at the last keyframe up to that tick.
    pub fn world_at(&self, tick: u64) -> Result<World<G>, FileError> {
        Ok(Cursor::at(self, tick)?.simulation.world)
    }

    fn parse(game: G, bytes: Vec<u8>, path: Option<&Path>) -> Result<Self, FileErrorKind> {
        let mut records = Records::open(&bytes, &FORMAT)?;
        let origin = Origin::read::<G>(&mut records)?;
        let first = records.expect(KEYFRAME)?;
        let mut index = Index::default();
        index.add(first)?;
        while !index.is_complete
            && let Some(record) = records.next()?
        {
            index.add(record)?;
        }
        if index.is_complete {
            records.expect_end()?;
        }

        let loader = Loader {
            game: &game,
            version: origin.data_version,
        };
        let keyframe: Keyframe<'_> = first.decode()?;
        let world = keyframe
            .tiles(&loader, None)
            .and_then(|tiles| keyframe.world(&loader, tiles));
        let world = world.map_err(|error| first.unreadable(error))?;
        let present = world.entities.players().filter_map(Entity::player);
        index
            .players
            .extend(present.map(|player| player.name.clone()));
        Ok(Self(Arc::new(Contents {
            path: path.map(Path::to_owned),
            first_tiles: world.terrain.map,
            game,
            bytes,
            origin,
            index,
        })))
    }

    fn start(&self) -> Clock {
        self.0.index.keyframes[0].1
    }

    fn loader(&self) -> Loader<'_, G> {
        Loader {
            game: &self.0.game,
            version: self.0.origin.data_version,
        }
    }

    fn error(&self, kind: FileErrorKind) -> FileError {
        kind.at(self.0.path.as_deref())
    }
}

impl Index {
    fn add(&mut self, record: Record<'_>) -> Result<(), FileErrorKind> {
        match record.kind {
            KEYFRAME => {
                let clock = record.decode::<Keyframe<'_>>()?.clock();
                let clock = clock.map_err(|error| record.unreadable(error))?;
                if !self.keyframes.is_empty() && clock != self.end {
                    return Err(record.unreadable("the keyframe is of another tick"));
                }
                self.keyframes.push((record.offset, clock));
                self.end = clock;
            }
            CAUSE => match record.decode()? {
                Cause::Join { name, .. } => drop(self.players.insert(printable(name))),
                Cause::Rates(rates) => self.end.set_rates(rates),
                _ => {}
            },
            TICK => self.end.finish_tick(),
            END => self.is_complete = true,
            kind => return Err(record.unreadable(format_args!("there is no kind {kind}"))),
        }
        Ok(())
    }
}
