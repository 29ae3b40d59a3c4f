use std::ops::RangeInclusive;

use tilewire_collide::{Aabb, MAX_COORDINATE, TilePos};
use tilewire_world::ChunkPos;

use crate::game::Game;

/// Columns and rows of chunks.
pub(super) type ChunkRanges = (RangeInclusive<i32>, RangeInclusive<i32>);

/// A rectangle of tiles around a player.
#[derive(Clone, Copy)]
pub(super) struct Interest {
    min: [i32; 2],
    max: [i32; 2],
}

impl Interest {
    /// The view distance around `centre`, and `margin` tiles more.
    pub(super) fn around<G: Game>(centre: TilePos, margin: i32) -> Self {
        let centre = <[i32; 2]>::from(centre);
        let corner = |sign: i32| {
            let reach = G::VIEW_DISTANCE.map(|tiles| sign * (i32::from(tiles) + margin));
            [0, 1]
                .map(|axis| (centre[axis] + reach[axis]).clamp(-MAX_COORDINATE, MAX_COORDINATE - 1))
        };
        let (min, max) = (corner(-1), corner(1));
        Self { min, max }
    }

    pub(super) fn contains(&self, tile: TilePos) -> bool {
        (self.min[0]..=self.max[0]).contains(&tile.x)
            && (self.min[1]..=self.max[1]).contains(&tile.y)
    }

    pub(super) fn aabb(&self) -> Aabb {
        let [x, y] = self.min.map(f64::from);
        let [width, height] = [0, 1].map(|axis| f64::from(self.max[axis] + 1 - self.min[axis]));
        Aabb::from_tiles(x, y, width, height).expect("the corners are clamped to the range")
    }

    pub(super) fn touches(&self, chunk: ChunkPos) -> bool {
        let (columns, rows) = self.chunk_ranges();
        columns.contains(&chunk.x) && rows.contains(&chunk.y)
    }

    pub(super) fn chunks(&self) -> impl Iterator<Item = ChunkPos> {
        let (columns, rows) = self.chunk_ranges();
        rows.flat_map(move |y| columns.clone().map(move |x| ChunkPos { x, y }))
    }

    pub(super) fn chunk_ranges(&self) -> ChunkRanges {
        let (min, max) = (
            ChunkPos::containing(self.min),
            ChunkPos::containing(self.max),
        );
        (min.x..=max.x, min.y..=max.y)
    }
}
