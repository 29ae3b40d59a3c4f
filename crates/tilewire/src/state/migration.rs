use std::error::Error;

use tilewire_codec::{DecodeError, DecodeOwned, LayoutChange, decode};

use super::origin::Origin;
use crate::game::Game;
use crate::old_value::{OldValue, StateKind};

/// Reads a game's values from a file of some data version.
#[derive(Clone)]
pub(crate) struct Loader<G> {
    pub(crate) game: G,
    version: u32,
    /// Values of these kinds cannot be read as they are.
    changed: Vec<(StateKind, LayoutChange)>,
}

impl<G: Game> Loader<G> {
    pub(crate) fn new(game: G, origin: &Origin) -> Self {
        Self {
            game,
            version: origin.data_version,
            changed: origin.changed_state::<G>(),
        }
    }

    pub(super) fn tile_id(&self, id: i32) -> Result<i32, DecodeError> {
        self.load(StateKind::Tiles, &id.to_be_bytes())
    }

    pub(super) fn load<T: DecodeOwned>(
        &self,
        kind: StateKind,
        bytes: &[u8],
    ) -> Result<T, DecodeError> {
        let version = self.version;
        let loaded = if version == G::DATA_VERSION {
            decode(bytes).map_err(Into::into)
        } else {
            self.migrate(kind, bytes)
        };
        loaded.map_err(|error| {
            DecodeError::invalid(format_args!("{kind} of data version {version}: {error}"))
        })
    }

    fn migrate<T: DecodeOwned>(&self, kind: StateKind, bytes: &[u8]) -> Result<T, Box<dyn Error>> {
        let mut old = OldValue::new(self.version, kind, bytes);
        self.game.migrate(&mut old)?;
        match self.changed.iter().find(|(changed, _)| *changed == kind) {
            Some((_, change)) if !old.is_converted => {
                Err(format!("{change}, and `Game::migrate` does not convert it").into())
            }
            _ => Ok(decode(&old.bytes)?),
        }
    }
}
