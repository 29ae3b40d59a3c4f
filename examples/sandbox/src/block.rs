use tilewire::{Decode, Encode, Shape, Tile};

use crate::Item;

/// The layer of background walls, which only keep the daylight out.
pub const WALL_LAYER: u8 = 1;

/// A tile of either layer. Saves hold these numbers, so new blocks go at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Encode, Decode, Tile)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Block {
    #[default]
    Air,
    Dirt,
    Grass,
    Stone,
    Snow,
    Bedrock,
    CoalOre,
    IronOre,
    CrystalOre,
    Trunk,
    Treetop,
    Planks,
    Bricks,
    Platform,
    Torch,
    Lamp,
}

impl Block {
    /// Every block, in the order of their numbers.
    pub const ALL: [Self; 16] = [
        Self::Air,
        Self::Dirt,
        Self::Grass,
        Self::Stone,
        Self::Snow,
        Self::Bedrock,
        Self::CoalOre,
        Self::IronOre,
        Self::CrystalOre,
        Self::Trunk,
        Self::Treetop,
        Self::Planks,
        Self::Bricks,
        Self::Platform,
        Self::Torch,
        Self::Lamp,
    ];

    /// Whether it stops bodies and light.
    #[inline]
    pub fn is_solid(self) -> bool {
        self.shape() == Shape::SOLID
    }

    /// What digging it leaves, if it can be dug.
    pub fn item(self) -> Option<Item> {
        match self {
            Self::Air | Self::Bedrock => None,
            Self::Grass => Some(Item::Block(Self::Dirt)),
            Self::CoalOre => Some(Item::Coal),
            Self::IronOre => Some(Item::Iron),
            Self::CrystalOre => Some(Item::Crystal),
            Self::Trunk | Self::Treetop => Some(Item::Wood),
            _ => Some(Item::Block(self)),
        }
    }

    #[inline]
    pub(crate) fn shape(self) -> Shape {
        match self {
            Self::Air | Self::Trunk | Self::Treetop | Self::Torch => Shape::EMPTY,
            Self::Platform => Shape::ONE_WAY,
            _ => Shape::SOLID,
        }
    }

    pub(crate) fn is_tree(self) -> bool {
        matches!(self, Self::Trunk | Self::Treetop)
    }

    pub(crate) fn seconds_to_dig_by_hand(self) -> Option<f32> {
        match self {
            Self::Air | Self::Bedrock => None,
            Self::Torch | Self::Platform => Some(0.25),
            Self::Dirt | Self::Grass | Self::Snow => Some(0.6),
            Self::Trunk | Self::Treetop | Self::Planks | Self::Lamp => Some(1.2),
            Self::Stone | Self::Bricks => Some(1.6),
            Self::CoalOre => Some(2.0),
            Self::IronOre => Some(3.0),
            Self::CrystalOre => Some(6.0),
        }
    }
}

#[test]
fn every_block_comes_back_from_its_number() {
    for block in Block::ALL {
        assert_eq!(Block::try_from(i32::from(block)), Ok(block));
    }
    assert_eq!(Block::try_from(-1), Err(()));
}
