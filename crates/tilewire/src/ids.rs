use std::fmt;

use tilewire_codec::{Decode, Encode, Varint};

/// Names an entity. A world never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct EntityId(#[wire(with = Varint)] pub(crate) u64);

/// Names a player from joining to leaving. It is the number in ConnectionApproved.
///
/// A server names its spectators alike, with [ids of their own](Self::is_spectator).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct PlayerId(#[wire(with = Varint)] pub(crate) u32);

/// No world's ids reach this.
const FIRST_PROVISIONAL: u64 = 3 << 62;

impl EntityId {
    /// Whether a client has made it up for a predicted spawn. The server knows no such id, so do not
    /// name it in an action.
    pub fn is_provisional(self) -> bool {
        self.0 >= FIRST_PROVISIONAL
    }

    pub(crate) fn provisional(number: u32) -> Self {
        Self(FIRST_PROVISIONAL + u64::from(number))
    }

    /// Its number, from 1 up.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl PlayerId {
    /// Spectators take no id from the world, which they must not change. Theirs count from here, and
    /// so are negative in ConnectionApproved.
    pub(crate) const FIRST_SPECTATOR: Self = Self(1 << 31);

    /// Whether it names a spectator. No world has a player with such an id.
    pub fn is_spectator(self) -> bool {
        self >= Self::FIRST_SPECTATOR
    }

    /// Its number, from 1 up.
    pub fn get(self) -> u32 {
        self.0
    }
}

/// The index of `id` in a list that is sorted by id. It is quick for ids that rise in small steps,
/// if `hint` is kept from one call to the next.
#[inline]
pub(crate) fn find_near<T>(
    list: &[T],
    hint: &mut usize,
    id: EntityId,
    id_of: impl Fn(&T) -> EntityId,
) -> Option<usize> {
    // As a branch of its own, this lets a CPU read ahead through a run of neighbours.
    if list.get(*hint).is_some_and(|item| id_of(item) == id) {
        *hint += 1;
        return Some(*hint - 1);
    }
    let near = list.get(*hint..).unwrap_or_default();
    let index = match near.iter().take(6).position(|item| id_of(item) == id) {
        Some(offset) => *hint + offset,
        None => list.binary_search_by_key(&id, id_of).ok()?,
    };
    *hint = index + 1;
    Some(index)
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
