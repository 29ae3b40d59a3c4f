//! The shapes of the tiles that entities move among, at two bits each.
//!
//! In a large world nearly every entity is in a chunk of its own, and reading its tiles from there
//! takes longer than moving it.

use tilewire_collide::{Shape, TilePos};

/// A block is 8 tiles a side.
const SIDE: i32 = 8;
/// A tile's bits are its shape's place in this, counted from 1, or 0 if the map has to be asked.
const COMMON: [Shape; 3] = [Shape::ONE_WAY, Shape::SOLID, Shape::EMPTY];

type Block = [u16; SIDE as usize];
const UNKNOWN: Block = [0; SIDE as usize];

#[derive(Default)]
pub(super) struct ShapeCache {
    columns: usize,
    /// Empty until the first block is learnt, which a client never does.
    blocks: Vec<Block>,
}

impl ShapeCache {
    #[inline(always)]
    pub(super) fn get(&self, tile: TilePos) -> Option<Shape> {
        let row = self.blocks.get(self.index_of(tile)?)?[tile.y.rem_euclid(SIDE) as usize];
        let bits = row >> (2 * tile.x.rem_euclid(SIDE)) & 3;
        COMMON.get(usize::from(bits).wrapping_sub(1)).copied()
    }

    /// Makes room for a map. The system backs only those pages that are written.
    pub(super) fn cover(&mut self, size: [i32; 2]) {
        if self.blocks.is_empty() {
            let [columns, rows] = size.map(|side| (side as usize).div_ceil(SIDE as usize));
            (self.columns, self.blocks) = (columns, vec![UNKNOWN; columns * rows]);
        }
    }

    /// Fills in the block around `tile`, unless it is known.
    #[inline(always)]
    pub(super) fn learn(&mut self, tile: TilePos, shape: impl Fn(TilePos) -> Shape) {
        if let Some(block) = self.block_mut(tile).filter(|block| **block == UNKNOWN) {
            *block = read_block(tile, shape);
        }
    }

    /// Forgets the block around `tile`.
    pub(super) fn forget(&mut self, tile: TilePos) {
        if let Some(block) = self.block_mut(tile) {
            *block = UNKNOWN;
        }
    }

    #[inline(always)]
    fn block_mut(&mut self, tile: TilePos) -> Option<&mut Block> {
        let index = self.index_of(tile)?;
        self.blocks.get_mut(index)
    }

    /// Past the last block for a tile above or below the map.
    #[inline(always)]
    fn index_of(&self, TilePos { x, y }: TilePos) -> Option<usize> {
        let [column, row] = [x, y].map(|at| (at.cast_unsigned() / SIDE as u32) as usize);
        (column < self.columns).then(|| row.saturating_mul(self.columns).saturating_add(column))
    }
}

#[cold]
fn read_block(tile: TilePos, shape: impl Fn(TilePos) -> Shape) -> Block {
    let [left, first] = [tile.x, tile.y].map(|at| at - at.rem_euclid(SIDE));
    std::array::from_fn(|row| {
        (0..SIDE).fold(0, |bits, column| {
            let shape = shape([left + column, first + row as i32].into());
            let place = COMMON.iter().position(|&common| common == shape);
            bits | place.map_or(0, |place| place as u16 + 1) << (2 * column)
        })
    })
}

#[test]
fn it_answers_only_for_what_it_has_learnt_and_always_rightly() {
    let shapes = [Shape::EMPTY, Shape::SOLID, Shape::ONE_WAY, Shape::HALF_TOP];
    let shape = |TilePos { x, y }| shapes[(x * x + x * y + y / 2).rem_euclid(4) as usize];
    let far = [i32::MIN, i32::MAX];
    let tiles = || {
        let lines = move || (-20..40).chain(far);
        lines().flat_map(move |y| lines().map(move |x| TilePos { x, y }))
    };
    let mut cache = ShapeCache::default();
    assert!(tiles().all(|tile| cache.get(tile).is_none()));

    cache.cover([21, 11]);
    tiles().for_each(|tile| cache.learn(tile, shape));
    cache.forget([15, 0].into());
    for tile @ TilePos { x, y } in tiles() {
        let is_covered = (0..24).contains(&x) && (0..16).contains(&y);
        let is_known = is_covered && (x / 8, y / 8) != (1, 0);
        let expected = is_known.then(|| shape(tile));
        let expected = expected.filter(|&shape| shape != Shape::HALF_TOP);
        assert_eq!(cache.get(tile), expected, "{tile:?}");
    }
}
