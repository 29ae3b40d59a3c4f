use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Varint};
use tilewire_world::{Chunk, ChunkPos, Tile, TileMap};

use super::migration::Loader;
use super::sections;
use crate::game::Game;
use crate::game_world::World;

/// A world at one moment, cheap to take and safe to hand to another thread.
pub(crate) struct Snapshot<T> {
    state: Vec<u8>,
    pub(crate) tiles: TileMap<T>,
}

impl<T: Tile> Snapshot<T> {
    pub(crate) fn of<G: Game<Tile = T>>(world: &World<G>) -> Result<Self, EncodeError> {
        let mut state = Vec::new();
        sections::write(world, &mut state)?;
        let tiles = world.terrain.map.clone();
        Ok(Self { state, tiles })
    }

    /// Compresses the chunks that differ from `base`, or all of them.
    pub(crate) fn keyframe<'a>(&'a self, base: Option<&'a TileMap<T>>) -> Keyframe<'a> {
        let store = |(pos, chunk): (ChunkPos, &'a Chunk<T>)| StoredChunk {
            position: [pos.x, pos.y],
            bytes: chunk.compressed(),
        };
        Keyframe {
            state: &self.state,
            size: self.tiles.size(),
            layers: self.tiles.layers(),
            chunks: match base {
                Some(base) => self.tiles.chunks_changed_since(base).map(store).collect(),
                None => self.tiles.chunks().map(store).collect(),
            },
        }
    }
}

/// A world as it stands in a file: all its state, and some or all of its chunks.
#[derive(Encode, Decode)]
pub(crate) struct Keyframe<'a> {
    pub(crate) state: &'a [u8],
    size: [i32; 2],
    layers: u8,
    chunks: Vec<StoredChunk<'a>>,
}

#[derive(Encode, Decode)]
struct StoredChunk<'a> {
    #[wire(with = [Varint; 2])]
    position: [i32; 2],
    bytes: &'a [u8],
}

impl Keyframe<'_> {
    /// The whole map: this keyframe's chunks, over those of the one before it.
    pub(crate) fn tiles<G: Game>(
        &self,
        loader: &Loader<G>,
        base: Option<TileMap<G::Tile>>,
    ) -> Result<TileMap<G::Tile>, DecodeError> {
        let mut map = match base {
            Some(base) => base,
            None => TileMap::unloaded(self.size, self.layers).map_err(DecodeError::invalid)?,
        };
        let mut last: Option<(&[u8], Chunk<G::Tile>)> = None;
        for &StoredChunk {
            position: [x, y],
            bytes,
        } in &self.chunks
        {
            // A stretch of sky or of plain rock shares one chunk.
            let chunk = match last {
                Some((last_bytes, chunk)) if last_bytes == bytes => chunk,
                _ => decompress(bytes, self.layers, loader)?,
            };
            last = Some((bytes, chunk.clone()));
            if !map.load(ChunkPos { x, y }, Some(chunk)) {
                return Err(DecodeError::invalid("a chunk does not fit the map"));
            }
        }
        if !map.is_whole() {
            return Err(DecodeError::invalid("a chunk is missing"));
        }
        Ok(map)
    }

    /// The world, on the map that [`tiles`](Self::tiles) gives.
    pub(crate) fn world<G: Game>(
        &self,
        loader: &Loader<G>,
        base: Option<TileMap<G::Tile>>,
    ) -> Result<World<G>, DecodeError> {
        let mut world = World::new(loader.game.clone(), self.tiles(loader, base)?);
        sections::read(self.state, loader, &mut world)?;
        Ok(world)
    }
}

fn decompress<G: Game>(
    bytes: &[u8],
    layers: u8,
    loader: &Loader<G>,
) -> Result<Chunk<G::Tile>, DecodeError> {
    let mut failure = None;
    let chunk = Chunk::decompress(bytes, layers, |id| {
        let id = loader.tile_id(id).map_err(|error| failure = Some(error));
        id.ok()?.try_into().ok()
    });
    chunk.map_err(|error| failure.unwrap_or_else(|| DecodeError::invalid(error)))
}
