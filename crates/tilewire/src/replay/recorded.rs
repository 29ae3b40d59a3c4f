use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tilewire_tick::Rates;

use super::contents::Contents;
use super::cursor::Cursor;
use super::verify;
use super::verify_error::VerifyError;
use crate::clock::Clock;
use crate::file::{self, FileError};
use crate::game::Game;
use crate::game_world::{Rooms, World};
use crate::state::StateHash;

/// A recorded game, read whole into memory. A clone shares it.
///
/// [`Client::replay`](crate::Client::replay) plays it.
#[derive(Clone)]
pub struct Replay<G: Game>(pub(super) Arc<Contents<G>>);

impl<G: Game> Replay<G> {
    /// Reads a file, and checks every record's checksum.
    ///
    /// One that a crash cut short opens up to its last whole record. Any other damage is an error.
    pub fn open(game: G, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let contents = file::read(path).and_then(|bytes| Contents::read(game, bytes, Some(path)));
        Ok(Self(Arc::new(contents.map_err(|error| error.at(path))?)))
    }

    /// As [`open`](Self::open), from memory.
    pub fn from_bytes(game: G, bytes: Vec<u8>) -> Result<Self, FileError> {
        let contents = Contents::read(game, bytes, None);
        Ok(Self(Arc::new(contents.map_err(|error| error.at(None))?)))
    }

    /// The file's contents.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The rules that it is played with.
    pub fn game(&self) -> &G {
        &self.0.loader.game
    }

    /// The numbers of the ticks that it holds.
    pub fn ticks(&self) -> Range<u64> {
        self.start().tick()..self.0.end.tick()
    }

    /// The game time that it covers.
    pub fn duration(&self) -> Duration {
        self.0.end.time().saturating_sub(self.start().time())
    }

    /// The rates at its start.
    pub fn rates(&self) -> Rates {
        self.start().rates()
    }

    /// The [`Game::REVISION`] that recorded it.
    pub fn revision(&self) -> u32 {
        self.0.origin.revision
    }

    /// Whether every tick plays. If not, it shows only its keyframes, for the reason that
    /// [`why_not_simulated`](Self::why_not_simulated) gives.
    pub fn can_simulate(&self) -> bool {
        self.0.obstacle.is_none()
    }

    /// Why this game cannot read the inputs or the actions, if it cannot.
    pub fn why_not_simulated(&self) -> Option<&str> {
        self.0.obstacle.as_deref()
    }

    /// Whether this build has the revision, the data version and the engine's revision that
    /// recorded it. If not, it is simulated from each keyframe with today's rules.
    pub fn has_same_rules(&self) -> bool {
        self.0.is_current()
    }

    /// Whether the recording ended properly, and was not cut short.
    pub fn is_complete(&self) -> bool {
        self.0.is_complete
    }

    /// The names of all who played in it, sorted.
    pub fn player_names(&self) -> impl Iterator<Item = &str> {
        self.0.players.iter().map(String::as_str)
    }

    /// The ticks at whose start it has a keyframe.
    pub fn keyframes(&self) -> impl ExactSizeIterator<Item = u64> {
        self.0.keyframes.iter().map(|(_, clock)| clock.tick())
    }

    /// The rooms at the start of `tick`, or of the nearest one that the replay has. If it
    /// [cannot be simulated](Self::can_simulate), those of the last keyframe up to that tick.
    pub fn rooms_at(&self, tick: u64) -> Result<Rooms<G>, FileError> {
        Ok(Cursor::at(&self.0, tick)?.simulation.rooms)
    }

    /// The main one of [those rooms](Self::rooms_at). A server that is given it gets them all.
    pub fn world_at(&self, tick: u64) -> Result<World<G>, FileError> {
        self.rooms_at(tick).map(Rooms::into_main)
    }

    /// Simulates the whole replay, compares every hash and keyframe in it, and returns the hash
    /// after its last tick. Of an earlier data version it compares the migrated keyframes.
    pub fn verify(&self) -> Result<StateHash, VerifyError> {
        verify::verify(&self.0)
    }

    /// Finds a game's own mistakes: simulates the replay twice, and a third time with a save and a
    /// load after every tick, and then [verifies](Self::verify) it.
    pub fn check_determinism(&self) -> Result<(), VerifyError> {
        verify::check_determinism(&self.0)
    }

    fn start(&self) -> Clock {
        self.0.keyframes[0].1
    }
}
