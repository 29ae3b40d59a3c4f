//! What could not be made into shapes.

use std::fmt;

use tilewire_collide::TilePos;

/// The most pieces that an error's text lists.
const MAX_SHOWN: usize = 12;

/// Why a level has no shapes. The same call fails again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeError {
    /// Some pieces match no shape.
    #[non_exhaustive]
    Unmatched {
        /// The level's name.
        level: String,
        /// Each such piece.
        pieces: Vec<Unmatched>,
    },
    /// The level has art, but no drawing or name in it says what is solid.
    #[non_exhaustive]
    NoCollision {
        /// The level's name.
        level: String,
    },
    /// The drawings cover so much, or so many tiles are odd, that matching them is past the limit.
    #[non_exhaustive]
    TooComplex {
        /// The level's name.
        level: String,
    },
}

/// A value, tile or object that matches no shape.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmatched {
    /// The name of its layer.
    pub layer: String,
    /// What to call it, such as `value 3 ("lava")`.
    pub piece: String,
    /// Why it matches none.
    pub mismatch: Mismatch,
    /// The first of the level's tiles where this is so.
    pub tile: TilePos,
    /// In how many places it is so.
    pub count: usize,
}

/// Why a piece matches no shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Mismatch {
    /// It is an IntGrid value or lies in a collision layer, and none of its names is a shape's.
    UnknownName,
    /// Its names stand for different shapes, or it is named as empty and has a drawing.
    ConflictingNames,
    /// What it covers of a tile, with all else that is there, is not one of the shapes.
    Outline,
}

impl ShapeError {
    pub(crate) fn in_level(mut self, name: String) -> Self {
        let (Self::Unmatched { level, .. }
        | Self::NoCollision { level }
        | Self::TooComplex { level }) = &mut self;
        *level = name;
        self
    }
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unmatched { level, pieces } => {
                write!(f, "in level {level:?}, these match no collision shape:")?;
                pieces
                    .iter()
                    .take(MAX_SHOWN)
                    .try_for_each(|piece| write!(f, "\n  {piece}"))?;
                match pieces.len().saturating_sub(MAX_SHOWN) {
                    0 => Ok(()),
                    more => write!(f, "\n  and {more} more"),
                }
            }
            Self::NoCollision { level } => write!(
                f,
                "nothing in level {level:?} says what is solid: no tile has a collision shape, and no value, class or layer has a name such as \"solid\""
            ),
            Self::TooComplex { level } => write!(
                f,
                "the collision of level {level:?} is past the limit of what can be matched"
            ),
        }
    }
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            layer,
            piece,
            tile,
            count,
            ..
        } = self;
        write!(f, "layer {layer:?}, {piece}, at ({}, {})", tile.x, tile.y)?;
        if *count > 1 {
            write!(f, " and {} more", count - 1)?;
        }
        f.write_str(match self.mismatch {
            Mismatch::UnknownName => ": it has no name of a shape",
            Mismatch::ConflictingNames => {
                ": its names disagree with each other or with its drawing"
            }
            Mismatch::Outline => ": what it covers of the tile is none of the shapes",
        })
    }
}

impl std::error::Error for ShapeError {}
