use tilewire_codec::{DecodeError, DecodeOwned, Encode, Reader, decode, encode};

use crate::{Game, StateKind};

/// One value from a file of an earlier [`Game::DATA_VERSION`]. See [`Game::migrate`].
#[derive(Debug)]
pub struct OldValue {
    version: u32,
    kind: StateKind,
    bytes: Vec<u8>,
}

impl OldValue {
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
        self.bytes.clear();
        Ok(encode(&new, &mut self.bytes)?)
    }
}

/// Reads a game's values from a file of some data version.
pub(crate) struct Loader<'a, G> {
    pub(crate) game: &'a G,
    pub(crate) version: u32,
}

impl<G: Game> Loader<'_, G> {
    /// Reads the next value, which has its length before it.
    pub(super) fn read<T: DecodeOwned>(
        &self,
        kind: StateKind,
        reader: &mut Reader<'_>,
    ) -> Result<T, DecodeError> {
        self.load(kind, super::sections::read_value(reader)?)
    }

    pub(super) fn tile_id(&self, id: i32) -> Result<i32, DecodeError> {
        self.load(StateKind::Tiles, &id.to_be_bytes())
    }

    fn load<T: DecodeOwned>(&self, kind: StateKind, bytes: &[u8]) -> Result<T, DecodeError> {
        let version = self.version;
        let loaded = if version == G::DATA_VERSION {
            decode(bytes).map_err(Into::into)
        } else {
            let bytes = bytes.to_vec();
            let mut old = OldValue {
                version,
                kind,
                bytes,
            };
            let migrated = self.game.migrate(&mut old);
            migrated.and_then(|()| Ok(decode(&old.bytes)?))
        };
        loaded.map_err(|error| {
            DecodeError::invalid(format_args!("{kind} of data version {version}: {error}"))
        })
    }
}
