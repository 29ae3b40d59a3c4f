const SHIFT: u32 = 5;

/// A chunk's width and height, in tiles.
pub const CHUNK_SIDE: i32 = 1 << SHIFT;

/// Tiles in one layer of a chunk.
pub(crate) const CHUNK_AREA: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;

/// Where a chunk lies, counted in chunks from the map's origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkPos {
    /// Its column.
    pub x: i32,
    /// Its row.
    pub y: i32,
}

impl ChunkPos {
    /// The chunk that holds a tile.
    #[inline]
    pub fn containing(tile: impl Into<[i32; 2]>) -> Self {
        let [x, y] = tile.into().map(|coordinate| coordinate >> SHIFT);
        Self { x, y }
    }

    /// The chunk's tile with the least coordinates.
    pub fn first_tile(self) -> [i32; 2] {
        [self.x << SHIFT, self.y << SHIFT]
    }

    /// The layer and the map coordinates of the tile at `index` in this chunk.
    pub(crate) fn tile_at(self, index: usize) -> (u8, [i32; 2]) {
        let [left, bottom] = self.first_tile();
        let within = (index % CHUNK_AREA) as i32;
        let tile = [left + within % CHUNK_SIDE, bottom + within / CHUNK_SIDE];
        ((index / CHUNK_AREA) as u8, tile)
    }
}

/// Where a tile lies in its chunk: layer by layer, then row by row.
#[inline]
pub(crate) fn index_in_chunk(layer: u8, tile: [i32; 2]) -> usize {
    let [x, y] = tile.map(|coordinate| coordinate & (CHUNK_SIDE - 1));
    usize::from(layer) * CHUNK_AREA + (y * CHUNK_SIDE + x) as usize
}
