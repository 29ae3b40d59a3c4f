use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use xxhash_rust::xxh3::Xxh3Default;

use crate::chunk::{Chunk, Tile};
use crate::position::{CHUNK_AREA, CHUNK_SIDE, ChunkPos, index_in_chunk};

/// The most tiles along one side of a map.
pub const MAX_SIDE: i32 = 500_000;
/// The most layers in a map.
pub const MAX_LAYERS: u8 = 8;
/// The most tiles over all layers of a map, with its sides rounded up to whole chunks.
pub const MAX_TILES: u64 = 1 << 30;

/// Why a map cannot have a size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SizeError {
    /// A side is empty or too long.
    #[error("a map's side has 1 to {MAX_SIDE} tiles, not {0}")]
    Side(i32),
    /// There are no layers, or too many.
    #[error("a map has 1 to {MAX_LAYERS} layers, not {0}")]
    Layers(u8),
    /// All layers together are too large.
    #[error("a map holds at most {MAX_TILES} tiles over all layers, not {0}")]
    Tiles(u64),
}

/// A tile lies outside the map, on a layer that it lacks, or in a chunk that is not loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the map has no tile ({}, {}) on layer {layer}", tile[0], tile[1])]
#[non_exhaustive]
pub struct NoSuchTile {
    /// The layer asked for.
    pub layer: u8,
    /// The coordinates asked for.
    pub tile: [i32; 2],
}

/// A point in a map's journal, from [`TileMap::begin`].
#[derive(Debug)]
#[must_use = "the journal grows until the mark is kept or undone"]
pub struct Mark {
    edits: usize,
    outermost: bool,
}

#[derive(Clone)]
struct Overwritten<T> {
    layer: u8,
    tile: [i32; 2],
    value: T,
}

/// A rectangle of tiles from (0, 0), in layers, of which any chunk may be unloaded.
///
/// A clone shares all chunks until one side edits them.
#[derive(Clone)]
pub struct TileMap<T> {
    size: [i32; 2],
    layers: u8,
    columns: usize,
    chunks: Vec<Option<Chunk<T>>>,
    /// For each row of chunks, so that hashing the map costs the rows that have changed.
    row_hashes: Vec<OnceLock<u64>>,
    journal: Vec<Overwritten<T>>,
    journaling: bool,
}

impl<T: Tile> TileMap<T> {
    /// A map of `[width, height]` default tiles in each layer.
    pub fn new(size: [i32; 2], layers: u8) -> Result<Self, SizeError> {
        let mut map = Self::unloaded(size, layers)?;
        map.chunks.fill(Some(Chunk::blank(layers)));
        Ok(map)
    }

    /// A map with no chunk loaded yet.
    pub fn unloaded(size: [i32; 2], layers: u8) -> Result<Self, SizeError> {
        if let Some(&side) = size.iter().find(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(SizeError::Side(side));
        }
        if !(1..=MAX_LAYERS).contains(&layers) {
            return Err(SizeError::Layers(layers));
        }
        let [columns, rows] = size.map(|side| (side as usize).div_ceil(CHUNK_SIDE as usize));
        let tiles = (columns * rows) as u64 * CHUNK_AREA as u64 * u64::from(layers);
        if tiles > MAX_TILES {
            return Err(SizeError::Tiles(tiles));
        }
        Ok(Self {
            size,
            layers,
            columns,
            chunks: vec![None; columns * rows],
            row_hashes: vec![OnceLock::new(); rows],
            journal: Vec::new(),
            journaling: false,
        })
    }

    /// Its width and height, in tiles.
    pub fn size(&self) -> [i32; 2] {
        self.size
    }

    /// How many layers it has.
    pub fn layers(&self) -> u8 {
        self.layers
    }

    /// Whether a tile lies inside the map, loaded or not.
    #[inline]
    pub fn contains(&self, tile: impl Into<[i32; 2]>) -> bool {
        let [x, y] = tile.into();
        (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y)
    }

    /// A tile of layer 0, if it is inside the map and loaded.
    #[inline]
    pub fn get(&self, tile: impl Into<[i32; 2]>) -> Option<T> {
        self.get_on(0, tile)
    }

    /// A tile of any layer, if it is inside the map and loaded.
    #[inline]
    pub fn get_on(&self, layer: u8, tile: impl Into<[i32; 2]>) -> Option<T> {
        let tile = tile.into();
        let chunk = self.chunks[self.slot_of(tile)?].as_ref()?;
        chunk.tiles().get(index_in_chunk(layer, tile)).copied()
    }

    /// Sets a tile of layer 0, and returns what was there.
    pub fn set(&mut self, tile: impl Into<[i32; 2]>, value: T) -> Result<T, NoSuchTile> {
        self.set_on(0, tile, value)
    }

    /// Sets a tile of any layer, and returns what was there.
    pub fn set_on(
        &mut self,
        layer: u8,
        tile: impl Into<[i32; 2]>,
        value: T,
    ) -> Result<T, NoSuchTile> {
        let tile = tile.into();
        let old = self.replace(layer, tile, value);
        let old = old.ok_or(NoSuchTile { layer, tile })?;
        if self.journaling && old != value {
            let value = old;
            self.journal.push(Overwritten { layer, tile, value });
        }
        Ok(old)
    }

    /// Sets every tile of a rectangle that layer 0 has.
    pub fn fill(&mut self, columns: Range<i32>, rows: Range<i32>, value: T) {
        self.fill_on(0, columns, rows, value);
    }

    /// Sets every tile of a rectangle that any one layer has.
    pub fn fill_on(&mut self, layer: u8, columns: Range<i32>, rows: Range<i32>, value: T) {
        for y in rows.start.max(0)..rows.end.min(self.size[1]) {
            for x in columns.start.max(0)..columns.end.min(self.size[0]) {
                self.set_on(layer, [x, y], value).ok();
            }
        }
    }

    /// Starts to journal edits, until the mark is given to [`keep`](Self::keep) or
    /// [`undo`](Self::undo). Marks nest. Loading a chunk is not journalled.
    pub fn begin(&mut self) -> Mark {
        Mark {
            edits: self.journal.len(),
            outermost: !std::mem::replace(&mut self.journaling, true),
        }
    }

    /// Keeps the edits since `mark`. An earlier mark can still undo them.
    pub fn keep(&mut self, mark: Mark) {
        if mark.outermost {
            self.journal.clear();
            self.journaling = false;
        }
    }

    /// The layer and coordinates of each edit that [`undo`](Self::undo) would take back.
    pub fn edits_since(&self, mark: &Mark) -> impl Iterator<Item = (u8, [i32; 2])> {
        let edits = self.journal.iter().skip(mark.edits);
        edits.map(|edit| (edit.layer, edit.tile))
    }

    /// Takes back the edits since `mark`.
    pub fn undo(&mut self, mark: Mark) {
        while self.journal.len() > mark.edits
            && let Some(old) = self.journal.pop()
        {
            self.replace(old.layer, old.tile, old.value);
        }
        self.keep(mark);
    }

    /// The chunk at `pos`, if it is loaded.
    #[inline]
    pub fn chunk(&self, pos: ChunkPos) -> Option<&Chunk<T>> {
        self.chunks[self.slot(pos)?].as_ref()
    }

    /// Loads a chunk, or with `None` unloads it. Returns `false`, and changes nothing, if `pos` is
    /// outside the map or the chunk has another number of layers.
    #[must_use]
    pub fn load(&mut self, pos: ChunkPos, chunk: Option<Chunk<T>>) -> bool {
        let tiles = usize::from(self.layers) * CHUNK_AREA;
        let fits = chunk.as_ref().is_none_or(|new| new.tiles().len() == tiles);
        let Some(slot) = self.slot(pos).filter(|_| fits) else {
            return false;
        };
        self.chunks[slot] = chunk;
        self.row_hashes[slot / self.columns].take();
        true
    }

    /// The loaded chunks, row by row.
    pub fn chunks(&self) -> impl Iterator<Item = (ChunkPos, &Chunk<T>)> {
        let rows = self.chunks.chunks(self.columns).zip(0..);
        rows.flat_map(|(row, y)| {
            let slots = row.iter().zip(0..);
            slots.filter_map(move |(chunk, x)| Some((ChunkPos { x, y }, chunk.as_ref()?)))
        })
    }

    /// The loaded chunks that were edited or loaded since `older` was cloned from this map.
    pub fn chunks_changed_since<'a>(
        &'a self,
        older: &'a Self,
    ) -> impl Iterator<Item = (ChunkPos, &'a Chunk<T>)> {
        let is_new = |pos, chunk| {
            !older
                .chunk(pos)
                .is_some_and(|old| old.is_same_version(chunk))
        };
        self.chunks()
            .filter(move |&(pos, chunk)| is_new(pos, chunk))
    }

    /// Whether every chunk is loaded.
    pub fn is_whole(&self) -> bool {
        self.chunks.iter().all(Option::is_some)
    }

    /// A hash of the map's size and tiles, the same on every platform.
    pub fn hash(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        hasher.update(self.size.map(i32::to_be_bytes).as_flattened());
        for (row, hash) in self.chunks.chunks(self.columns).zip(&self.row_hashes) {
            hasher.update(&hash.get_or_init(|| hash_row(row)).to_be_bytes());
        }
        hasher.digest()
    }

    fn replace(&mut self, layer: u8, tile: [i32; 2], value: T) -> Option<T> {
        let slot = self.slot_of(tile)?;
        let chunk = self.chunks[slot].as_mut()?;
        let index = index_in_chunk(layer, tile);
        let old = *chunk.tiles().get(index)?;
        // Writing the same value would copy a shared chunk for nothing.
        if old != value {
            chunk.set(index, value);
            self.row_hashes[slot / self.columns].take();
        }
        Some(old)
    }

    #[inline]
    fn slot_of(&self, tile: [i32; 2]) -> Option<usize> {
        let pos = ChunkPos::containing(tile);
        let slot = || pos.y as usize * self.columns + pos.x as usize;
        self.contains(tile).then(slot)
    }

    #[inline]
    fn slot(&self, pos: ChunkPos) -> Option<usize> {
        self.slot_of([pos.x, pos.y].map(|index| index.saturating_mul(CHUNK_SIDE)))
    }
}

fn hash_row<T: Tile>(row: &[Option<Chunk<T>>]) -> u64 {
    let mut hasher = Xxh3Default::new();
    for chunk in row {
        hasher.update(&chunk.as_ref().map_or(0, Chunk::hash).to_be_bytes());
    }
    hasher.digest()
}

impl<T> fmt::Debug for TileMap<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileMap")
            .field("size", &self.size)
            .field("layers", &self.layers)
            .finish_non_exhaustive()
    }
}
