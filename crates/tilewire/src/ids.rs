use std::fmt;

use tilewire_codec::{Decode, Encode, Varint};

/// Names an entity. A world never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct EntityId(#[wire(with = Varint)] pub(crate) u64);

/// Names a player from joining to leaving. It is the number in ConnectionApproved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub struct PlayerId(#[wire(with = Varint)] pub(crate) u32);

impl EntityId {
    /// Its number, from 1 up.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl PlayerId {
    /// Its number, from 1 up.
    pub fn get(self) -> u32 {
        self.0
    }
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
