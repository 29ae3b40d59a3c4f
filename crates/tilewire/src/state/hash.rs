use std::fmt;
use std::sync::OnceLock;

use tilewire_codec::{Decode, Encode, EncodeError, encode};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::sections;
use crate::game::Game;
use crate::game_world::{Room, Rooms, Trail, World};
use crate::old_value::StateKind;

/// A hash of each kind of state in a world or in all rooms, the same on every platform.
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

    /// The main room's hash, plus those of the others.
    pub(crate) fn of<G: Game>(
        rooms: &Rooms<G>,
        scratch: &mut Vec<u8>,
    ) -> Result<Self, EncodeError> {
        let mut sum = Self::of_world(rooms.main(), scratch)?.0;
        for room in rooms.others_awake() {
            sum = add(sum, of_room(room, true, scratch)?);
        }
        let sleepers = cached(&rooms.sleepers_hash, || {
            rooms.others_asleep().try_fold([0; 5], |sum, room| {
                Ok(add(
                    sum,
                    cached(&room.hash, || of_room(room, false, scratch))?,
                ))
            })
        });
        Ok(Self(add(sum, sleepers?)))
    }

    fn of_world<G: Game>(world: &World<G>, scratch: &mut Vec<u8>) -> Result<Self, EncodeError> {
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

type Parts = [u32; 5];

/// Ties a room's hash to its name, so that two rooms which swap their states do not cancel out.
fn of_room<G: Game>(
    room: &Room<G>,
    is_awake: bool,
    scratch: &mut Vec<u8>,
) -> Result<Parts, EncodeError> {
    let name = room.world.room().as_bytes();
    let seed = |part: u32| u64::from(part) << 1 | u64::from(is_awake);
    let parts = StateHash::of_world(&room.world, scratch)?.0;
    Ok(parts.map(|part| xxh3_64_with_seed(name, seed(part)) as u32))
}

fn add(a: Parts, b: Parts) -> Parts {
    std::array::from_fn(|kind| a[kind].wrapping_add(b[kind]))
}

fn cached(
    cache: &OnceLock<Parts>,
    hash: impl FnOnce() -> Result<Parts, EncodeError>,
) -> Result<Parts, EncodeError> {
    let parts = cache.get().copied().map_or_else(hash, Ok)?;
    Ok(*cache.get_or_init(|| parts))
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
        StateHash::of_world(self, &mut Vec::new())
    }
}

impl<G: Game> Rooms<G> {
    /// Hashes all rooms. With only the main one, it is that world's [hash](World::state_hash).
    pub fn state_hash(&self) -> Result<StateHash, EncodeError> {
        StateHash::of(self, &mut Vec::new())
    }
}
