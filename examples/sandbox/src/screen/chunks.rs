//! The tiles, as a cached mesh for each chunk on the screen.

use std::collections::BTreeMap;

use macroquad::prelude::*;
use tilewire::TileMap;
use tilewire::world::{CHUNK_SIDE, Chunk, ChunkPos};
use tilewire_sandbox::{Block, WALL_LAYER};

use super::Scene;
use super::art::{Sprite, TEXELS_PER_TILE, grain};
use super::quads::{Quads, upright};

/// How far a treetop reaches out of its tile.
const OVERHANG_TILES: i32 = 4;
const WALL_TINT: Color = Color::new(0.44, 0.41, 0.45, 1.0);
const SIDES: [IVec2; 4] = [IVec2::Y, IVec2::NEG_Y, IVec2::X, IVec2::NEG_X];

pub(super) struct ChunkMeshes {
    atlas: Texture2D,
    meshes: BTreeMap<[i32; 2], Cached>,
}

struct Cached {
    /// Of the chunk and the four beside it, on which its outlines depend.
    hashes: [Option<u64>; 5],
    quads: Quads,
}

impl ChunkMeshes {
    pub(super) fn new(atlas: &Texture2D) -> Self {
        Self {
            atlas: atlas.clone(),
            meshes: BTreeMap::new(),
        }
    }

    pub(super) fn draw(&mut self, scene: &Scene<'_>) {
        let map = scene.client.tiles();
        let is_loaded = |first: &[i32; 2]| hash_at(map, IVec2::from(*first)).is_some();
        self.meshes.retain(|first, _| is_loaded(first));
        // From the top down, so that a treetop covers the walls of the chunk above.
        for first in chunks_in(scene.tiles(OVERHANG_TILES)).rev() {
            let [a, b, c, d] = SIDES.map(|side| first + side * CHUNK_SIDE);
            let hashes = [first, a, b, c, d].map(|tile| hash_at(map, tile));
            let cached = self.meshes.get(&first.to_array());
            if cached.is_none_or(|cached| cached.hashes != hashes) {
                let quads = build(&self.atlas, map, first);
                self.meshes.insert(first.into(), Cached { hashes, quads });
            }
            self.meshes[&first.to_array()].quads.draw();
        }
    }
}

/// The first tile of each chunk that has tiles between two corners.
pub(super) fn chunks_in(corners: [IVec2; 2]) -> impl DoubleEndedIterator<Item = IVec2> {
    let [least, greatest] = corners.map(|tile| tile.div_euclid(IVec2::splat(CHUNK_SIDE)));
    let row = move |y| (least.x..=greatest.x).map(move |x| ivec2(x, y) * CHUNK_SIDE);
    (least.y..=greatest.y).flat_map(row)
}

/// Prediction undoes and redoes its edits at each update, so a chunk's version changes when its
/// tiles do not. Its hash tells.
pub(super) fn hash_at(map: &TileMap<Block>, tile: IVec2) -> Option<u64> {
    map.chunk(ChunkPos::containing(tile)).map(Chunk::hash)
}

fn build(atlas: &Texture2D, map: &TileMap<Block>, first: IVec2) -> Quads {
    let mut quads = Quads::new(atlas);
    let tiles = (0..CHUNK_SIDE * CHUNK_SIDE).map(|n| first + ivec2(n % CHUNK_SIDE, n / CHUNK_SIDE));
    let blocks = tiles.filter_map(|tile| Some((tile, map.get(tile)?)));
    let (solid, open): (Vec<_>, Vec<_>) = blocks.partition(|(_, block)| block.is_solid());
    for &(tile, _) in &open {
        if let Some(wall) = map.get_on(WALL_LAYER, tile).filter(|wall| wall.is_solid()) {
            quads.add(Sprite::block(wall, tile), square(tile), WALL_TINT);
        }
    }
    for (tile, block) in open {
        add_open(&mut quads, map, tile, block);
    }
    for (tile, block) in solid {
        add_solid(&mut quads, map, tile, block);
    }
    quads
}

fn add_open(quads: &mut Quads, map: &TileMap<Block>, tile: IVec2, block: Block) {
    let feet = tile.as_vec2() + vec2(0.5, 0.0);
    match block {
        Block::Air => {
            let plant = Sprite::PLANTS.get(((grain(tile) - 0.3).abs().powi(2) * 24.0) as usize);
            if let Some(&plant) = plant.filter(|_| map.get(tile - IVec2::Y) == Some(Block::Grass)) {
                quads.stand(plant, feet, Vec2::ONE, WHITE);
            }
        }
        Block::Treetop => {
            let tint = Color::new(
                0.8 + 0.2 * grain(tile),
                1.0,
                1.0 - 0.3 * grain(tile + 1),
                1.0,
            );
            quads.stand(Sprite::TREETOP, feet - vec2(0.0, 0.5), Vec2::ONE, tint);
        }
        _ => quads.add(Sprite::block(block, tile), square(tile), WHITE),
    }
}

fn add_solid(quads: &mut Quads, map: &TileMap<Block>, tile: IVec2, block: Block) {
    quads.add(Sprite::block(block, tile), square(tile), WHITE);
    let is_exposed = |side: &IVec2| map.get(tile + *side).is_some_and(|next| !next.is_solid());
    for side in SIDES.into_iter().filter(is_exposed) {
        let size = Vec2::ONE - side.abs().as_vec2() * (1.0 - 1.0 / TEXELS_PER_TILE);
        let corner = tile.as_vec2() + side.max(IVec2::ZERO).as_vec2() * (Vec2::ONE - size);
        let rim = match side {
            IVec2::Y => WHITE.with_alpha(0.2),
            _ => BLACK.with_alpha(0.35),
        };
        quads.fill(upright(corner, size), rim);
    }
    if block == Block::Grass {
        quads.add(Sprite::TURF.tile(tile), square(tile), WHITE);
    }
}

pub(super) fn square(tile: IVec2) -> Rect {
    upright(tile.as_vec2(), Vec2::ONE)
}
