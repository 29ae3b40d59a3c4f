use std::fmt;

use tilewire_codec::{Decode, Encode, EncodeError, encode};
use xxhash_rust::xxh3::xxh3_64;

use super::sections;
use crate::game::Game;
use crate::game_world::{Trail, World};
use crate::old_value::StateKind;

/// A hash of each kind of state in a world, the same on every platform.
///
/// It leaves out the clock, so two games that differ only in their update rate have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct StateHash([u32; 5]);

impl StateHash {
    /// The kinds of state in which two worlds differ.
    pub fn differences(&self, other: &Self) -> Vec<StateKind> {
        let kinds = StateKind::ALL.into_iter().zip(self.0.iter().zip(other.0));
        kinds
            .filter_map(|(kind, (&a, b))| (a != b).then_some(kind))
            .collect()
    }

    pub(crate) fn of<G: Game>(
        world: &World<G>,
        scratch: &mut Vec<u8>,
    ) -> Result<Self, EncodeError> {
        let mut hash = |write: &dyn Fn(&mut Vec<u8>) -> Result<(), EncodeError>| {
            scratch.clear();
            write(scratch).map(|()| xxh3_64(scratch))
        };
        let hashes = [
            world.terrain.map.hash(),
            hash(&|out| sections::write_entities(world, Trail::write_for_hash, out))?,
            hash(&|out| sections::write_players(world, out))? ^ world.absent.hash(),
            hash(&|out| encode(&world.global, out))?,
            hash(&|out| encode(&world.server_only, out))?,
        ];
        Ok(Self(hashes.map(|hash| hash as u32)))
    }
}

/// Forty hexadecimal digits.
impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| write!(f, "{part:08x}"))
    }
}

impl<G: Game> World<G> {
    /// Hashes the world. It fails if a value of the game's cannot be encoded.
    pub fn state_hash(&self) -> Result<StateHash, EncodeError> {
        StateHash::of(self, &mut Vec::new())
    }
}
