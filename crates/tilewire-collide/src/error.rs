use crate::units::{MAX_COORDINATE, MAX_OFFSET};

/// Why a number or a move was refused. Nothing has changed, and the same call fails again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN or infinite.
    #[error("a number is NaN or infinite")]
    NotFinite,
    /// A position, or a part of a box, lies past [`MAX_COORDINATE`] or would end there.
    #[error("a position is more than {MAX_COORDINATE} tiles from the origin")]
    OutOfRange,
    /// An offset is longer than [`MAX_OFFSET`] along an axis.
    #[error("a move is longer than {MAX_OFFSET} tiles")]
    TooFar,
    /// A width or height rounds to less than one unit, or is above [`MAX_COORDINATE`].
    #[error("a width or height is not between 1/4096 and {MAX_COORDINATE} tiles")]
    BadSize,
    /// A setting or a duration breaks the rule that this text states.
    #[error("{0}")]
    Invalid(&'static str),
    /// A box is so large, or a box or a ray goes so far, that it would cover too many tiles.
    #[error("the move or query would cover {tiles} tiles, and the limit is {limit}")]
    TooManyTiles {
        /// How many tiles it would cover.
        tiles: u64,
        /// The limit that was in force.
        limit: u64,
    },
}
