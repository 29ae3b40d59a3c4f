#![doc = include_str!("../README.md")]

mod chunk;
mod map;
mod position;

pub use chunk::{Chunk, ChunkError, Tile};
pub use map::{MAX_LAYERS, MAX_SIDE, MAX_TILES, Mark, NoSuchTile, SizeError, TileMap};
pub use position::{CHUNK_SIDE, ChunkPos};
