use std::fmt;

use tilewire::{Decode, Encode};

use crate::Block;

/// Something that a player can carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Item {
    Block(Block),
    Pickaxe(Pickaxe),
    Wood,
    Coal,
    Iron,
    Crystal,
}

/// A tool and a weapon. They are listed from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Pickaxe {
    Wooden,
    Stone,
    Iron,
    Crystal,
}

/// Items of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Stack {
    /// Their kind.
    pub item: Item,
    /// How many there are: at least one.
    pub count: u16,
}

impl Item {
    /// So many of it.
    pub const fn times(self, count: u16) -> Stack {
        Stack { item: self, count }
    }

    pub(crate) fn most_in_a_slot(self) -> u16 {
        match self {
            Self::Pickaxe(_) => 1,
            _ => 999,
        }
    }
}

impl Pickaxe {
    /// How many times as fast as bare hands it digs, and as hard as them it hits.
    pub(crate) fn power(self) -> u8 {
        match self {
            Self::Wooden => 2,
            Self::Stone => 3,
            Self::Iron => 5,
            Self::Crystal => 8,
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Block(block) => write!(f, "{block:?}"),
            Self::Pickaxe(material) => write!(f, "{material:?} pickaxe"),
            material => write!(f, "{material:?}"),
        }
    }
}
