use crate::error::Error;
use crate::geometry::{Aabb, Offset};
use crate::units::TILE;

/// The size of a move in tiles, from which its cost is known before it is made.
pub(crate) struct Cover {
    columns: u64,
    rows: u64,
    run: u64,
    rise: u64,
}

impl Cover {
    pub(crate) fn new(aabb: Aabb, offset: Offset) -> Self {
        let (size, length) = (aabb.size().wide() / TILE + 2, offset.0.abs() / TILE);
        Self {
            columns: size.x as u64,
            rows: size.y as u64,
            run: length.x as u64,
            rise: length.y as u64,
        }
    }

    /// The tiles under the box, and those that its leading sides pass over.
    pub(crate) fn swept(&self) -> u64 {
        self.columns * self.rows + self.run * self.rows + self.rise * self.columns
    }

    /// The tiles under the box, counted again at each tile line that it crosses.
    pub(super) fn rescanned(&self) -> u64 {
        self.columns * self.rows * (1 + self.run + self.rise)
    }
}

pub(crate) fn within_limit(tiles: u64, limit: u64) -> Result<(), Error> {
    if tiles > limit {
        return Err(Error::TooManyTiles { tiles, limit });
    }
    Ok(())
}
