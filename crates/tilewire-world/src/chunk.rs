use std::fmt;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_64;

use crate::position::{CHUNK_AREA, ChunkPos};

const ID_BYTES: usize = size_of::<i32>();

/// What a map holds: a small value that converts to and from its `i32` id.
///
/// `u8`, `u16` and `i32` are tiles as they are. An enum needs `From<Self> for i32` and
/// `TryFrom<i32>`, which `#[derive(tilewire::Tile)]` writes. A new map is full of the default value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tile",
    note = "give an enum `#[derive(Clone, Copy, Default, PartialEq, Eq, tilewire::Tile)]`, and `#[default]` to the variant that fills a new map",
    note = "any other type needs the same five traits, `From<{Self}> for i32` and `TryFrom<i32>`"
)]
pub trait Tile: Copy + Default + Eq + Into<i32> + TryFrom<i32> + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Copy + Default + Eq + Into<i32> + TryFrom<i32> + Send + Sync + 'static> Tile for T {}

/// Why bytes are not a chunk. Trying again cannot help.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChunkError {
    /// They do not decompress to the expected number of layers.
    #[error("the bytes are not a compressed chunk of {layers} layers")]
    Malformed {
        /// The number of layers that was expected.
        layers: u8,
    },
    /// An id stands for no tile.
    #[error("there is no tile with the id {0}")]
    UnknownTile(i32),
}

/// All layers of a square of [`CHUNK_SIDE`](crate::CHUNK_SIDE) tiles.
///
/// A clone shares its tiles, and keeps them as they are when the map is edited.
#[derive(Clone)]
pub struct Chunk<T> {
    // Apart from the rest, so that reading a tile follows one pointer.
    tiles: Arc<[T]>,
    cached: Arc<Cached>,
}

#[derive(Default)]
struct Cached {
    hash: OnceLock<u64>,
    compressed: OnceLock<Box<[u8]>>,
}

impl<T: Tile> Chunk<T> {
    /// Reads what [`compressed`](Self::compressed) gave. `tile` turns each id into its tile, and
    /// is asked once for a run of equal ids.
    pub fn decompress(
        bytes: &[u8],
        layers: u8,
        mut tile: impl FnMut(i32) -> Option<T>,
    ) -> Result<Self, ChunkError> {
        let count = usize::from(layers) * CHUNK_AREA;
        let mut planes = vec![0; count * ID_BYTES];
        if lz4_flex::block::decompress_into(bytes, &mut planes).ok() != Some(planes.len()) {
            return Err(ChunkError::Malformed { layers });
        }
        let mut tiles = Vec::with_capacity(count);
        let mut run = None;
        for index in 0..count {
            let id = i32::from_be_bytes(std::array::from_fn(|byte| planes[byte * count + index]));
            let value = match run {
                Some((run_id, value)) if run_id == id => value,
                _ => tile(id).ok_or(ChunkError::UnknownTile(id))?,
            };
            run = Some((id, value));
            tiles.push(value);
        }
        Ok(Self::new(tiles.into()))
    }

    /// The tiles as one LZ4 block, computed once for each version of the chunk.
    ///
    /// The block holds the most significant byte of every id, then the next byte of every id, and
    /// so on; ids run layer by layer, and row by row within a layer.
    pub fn compressed(&self) -> &[u8] {
        let compress = || lz4_flex::block::compress(&self.planes()).into();
        self.cached.compressed.get_or_init(compress)
    }

    /// A hash of the tiles' ids, the same on every platform, computed once for each version.
    ///
    /// A renderer can key a cached mesh on it.
    pub fn hash(&self) -> u64 {
        *self.cached.hash.get_or_init(|| xxh3_64(&self.planes()))
    }

    /// Whether both share their tiles, so that neither was edited since one was cloned from the other.
    pub fn is_same_version(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tiles, &other.tiles)
    }

    /// The layer, coordinates and value of each tile that differs from `older`, for a chunk at `pos`.
    pub fn changes_since<'a>(
        &'a self,
        older: &'a Self,
        pos: ChunkPos,
    ) -> impl Iterator<Item = (u8, [i32; 2], T)> + 'a {
        let [new, old] = [self, older].map(|chunk| chunk.tiles.as_chunks::<64>().0);
        // With no early exit, a whole run is compared in a few vector instructions.
        let differs = |new: &[T; 64], old: &[T; 64]| {
            let pairs = new.iter().zip(old);
            pairs.fold(false, |differs, (new, old)| differs | (new != old))
        };
        let runs = new.iter().zip(old).enumerate();
        runs.filter(move |(_, (new, old))| differs(new, old))
            .flat_map(|(run, _)| run * 64..(run + 1) * 64)
            .filter(|&index| self.tiles[index] != older.tiles[index])
            .map(move |index| {
                let (layer, tile) = pos.tile_at(index);
                (layer, tile, self.tiles[index])
            })
    }

    pub(crate) fn blank(layers: u8) -> Self {
        Self::new(vec![T::default(); usize::from(layers) * CHUNK_AREA].into())
    }

    #[inline]
    pub(crate) fn tiles(&self) -> &[T] {
        &self.tiles
    }

    pub(crate) fn set(&mut self, index: usize, value: T) {
        Arc::make_mut(&mut self.tiles)[index] = value;
        match Arc::get_mut(&mut self.cached) {
            Some(cached) => *cached = Cached::default(),
            None => self.cached = Arc::default(),
        }
    }

    fn new(tiles: Arc<[T]>) -> Self {
        let cached = Arc::default();
        Self { tiles, cached }
    }

    // Ids are mostly small, so their high bytes make long runs when they lie together.
    fn planes(&self) -> Vec<u8> {
        let mut planes = Vec::with_capacity(self.tiles.len() * ID_BYTES);
        for byte in 0..ID_BYTES {
            let ids = self.tiles.iter().map(|&tile| tile.into());
            planes.extend(ids.map(|id: i32| id.to_be_bytes()[byte]));
        }
        planes
    }
}

impl<T> fmt::Debug for Chunk<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunk").finish_non_exhaustive()
    }
}
