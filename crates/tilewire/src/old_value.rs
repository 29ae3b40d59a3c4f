//! What a game's migration sees of an earlier file.

use std::fmt;

use tilewire_codec::{DecodeOwned, Encode, decode, encode};

/// The five kinds of state in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StateKind {
    /// [`Game::Tile`](crate::Game::Tile).
    Tiles,
    /// Bodies, and [`Game::Entity`](crate::Game::Entity).
    Entities,
    /// [`Game::Owned`](crate::Game::Owned), and the players who are away.
    Owned,
    /// [`Game::Global`](crate::Game::Global).
    Global,
    /// [`Game::ServerOnly`](crate::Game::ServerOnly).
    ServerOnly,
}

impl StateKind {
    pub(crate) const ALL: [Self; 5] = [
        Self::Tiles,
        Self::Entities,
        Self::Owned,
        Self::Global,
        Self::ServerOnly,
    ];
}

impl fmt::Display for StateKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tiles => "tiles",
            Self::Entities => "entities",
            Self::Owned => "owner-only state",
            Self::Global => "global state",
            Self::ServerOnly => "server-only state",
        })
    }
}

/// One value from a file of an earlier [`Game::DATA_VERSION`](crate::Game::DATA_VERSION). See [`Game::migrate`](crate::Game::migrate).
#[derive(Debug)]
pub struct OldValue {
    version: u32,
    kind: StateKind,
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_converted: bool,
}

impl OldValue {
    pub(crate) fn new(version: u32, kind: StateKind, bytes: &[u8]) -> Self {
        Self {
            version,
            kind,
            bytes: bytes.to_vec(),
            is_converted: false,
        }
    }

    /// The data version of its file.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Which of the game's types it is. A tile comes as its `i32` id.
    pub fn kind(&self) -> StateKind {
        self.kind
    }

    /// Reads the value as an `Old`, and replaces it. Call it once for each version in between.
    pub fn convert<Old: DecodeOwned, New: Encode>(
        &mut self,
        convert: impl FnOnce(Old) -> New,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let new = convert(decode(&self.bytes)?);
        self.is_converted = true;
        self.bytes.clear();
        Ok(encode(&new, &mut self.bytes)?)
    }
}
