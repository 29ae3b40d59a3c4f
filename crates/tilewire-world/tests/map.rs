//! A map against a plain table of the same tiles.

use std::collections::BTreeMap;

use fastrand::Rng;
use tilewire_world::{Chunk, ChunkError, ChunkPos, SizeError, TileMap};

const SIZE: [i32; 2] = [70, 45];
const ORIGIN: ChunkPos = ChunkPos { x: 0, y: 0 };

type Table = BTreeMap<(u8, [i32; 2]), i32>;

fn edit_at_random(map: &mut TileMap<i32>, table: &mut Table, rng: &mut Rng) {
    for _ in 0..300 {
        let (layer, tile) = (rng.u8(..3), [rng.i32(-3..73), rng.i32(-3..48)]);
        let value = if rng.bool() {
            rng.i32(..)
        } else {
            rng.i32(0..3)
        };
        let exists =
            layer < 2 && (0..SIZE[0]).contains(&tile[0]) && (0..SIZE[1]).contains(&tile[1]);
        let expected = exists.then(|| table.insert((layer, tile), value).unwrap_or(0));
        assert_eq!(map.set_on(layer, tile, value).ok(), expected);
    }
}

fn assert_holds(map: &TileMap<i32>, table: &Table) {
    for (layer, x) in (0..2).flat_map(|layer| (0..SIZE[0]).map(move |x| (layer, x))) {
        for y in 0..SIZE[1] {
            let expected = table.get(&(layer, [x, y])).copied().unwrap_or(0);
            assert_eq!(map.get_on(layer, [x, y]), Some(expected));
        }
    }
}

fn random_map(rng: &mut Rng) -> (TileMap<i32>, Table) {
    let (mut map, mut table) = (TileMap::new(SIZE, 2).unwrap(), Table::new());
    edit_at_random(&mut map, &mut table, rng);
    (map, table)
}

#[test]
fn a_clone_keeps_its_tiles_and_the_changes_bring_it_up_to_date() {
    for mut rng in (0..10).map(Rng::with_seed) {
        let (mut map, mut table) = random_map(&mut rng);
        let (older, older_table) = (map.clone(), table.clone());
        edit_at_random(&mut map, &mut table, &mut rng);
        assert_holds(&older, &older_table);
        assert_ne!(older.hash(), map.hash());

        let mut patched = older.clone();
        for (pos, chunk) in map.chunks_changed_since(&older) {
            for (layer, tile, value) in chunk.changes_since(older.chunk(pos).unwrap(), pos) {
                patched.set_on(layer, tile, value).unwrap();
            }
        }
        assert_holds(&patched, &table);
        assert_eq!(patched.hash(), map.hash());
    }
}

#[test]
fn marks_nest() {
    let rng = &mut Rng::with_seed(1);
    let (mut map, original) = random_map(rng);
    let mut table = original.clone();

    let outer = map.begin();
    let kept = map.begin();
    edit_at_random(&mut map, &mut table, rng);
    map.keep(kept);
    let undone = map.begin();
    edit_at_random(&mut map, &mut table.clone(), rng);
    map.undo(undone);
    assert_holds(&map, &table);
    map.undo(outer);
    assert_holds(&map, &original);
}

#[test]
fn compressed_chunks_rebuild_the_map_after_each_edit() {
    let rng = &mut Rng::with_seed(2);
    let (mut map, mut table) = random_map(rng);
    for _ in 0..3 {
        let mut copy = TileMap::unloaded(SIZE, 2).unwrap();
        for (pos, chunk) in map.chunks() {
            assert!(!copy.is_whole());
            assert!(copy.load(
                pos,
                Some(Chunk::decompress(chunk.compressed(), 2, Some).unwrap())
            ));
        }
        assert_holds(&copy, &table);
        assert_eq!(copy.hash(), map.hash());
        edit_at_random(&mut map, &mut table, rng);
    }
}

#[test]
fn bad_chunks_are_refused() {
    let mut map = TileMap::<i32>::new(SIZE, 2).unwrap();
    map.set([1, 1], 300).unwrap();
    let chunk = map.chunk(ORIGIN).unwrap().clone();
    let as_bytes =
        |bytes, layers| Chunk::decompress(bytes, layers, |id| u8::try_from(id).ok()).err();
    let bytes = chunk.compressed();
    assert_eq!(as_bytes(bytes, 2), Some(ChunkError::UnknownTile(300)));
    for layers in [1, 3] {
        assert_eq!(
            as_bytes(bytes, layers),
            Some(ChunkError::Malformed { layers })
        );
    }
    for cut in 0..bytes.len() {
        assert_eq!(
            as_bytes(&bytes[..cut], 2),
            Some(ChunkError::Malformed { layers: 2 })
        );
    }

    assert!(!map.load(ChunkPos { x: 3, y: 0 }, Some(chunk.clone())));
    assert!(!map.load(ChunkPos { x: i32::MIN, y: 0 }, Some(chunk.clone())));
    assert!(!TileMap::new(SIZE, 1).unwrap().load(ORIGIN, Some(chunk)));
}

#[test]
fn an_unloaded_chunk_has_no_tiles() {
    let mut map = TileMap::<u8>::new(SIZE, 1).unwrap();
    assert!(map.load(ORIGIN, None));
    assert_eq!((map.get([31, 31]), map.get([32, 31])), (None, Some(0)));
    let error = map.set([3, 4], 1).unwrap_err();
    assert_eq!(error.to_string(), "the map has no tile (3, 4) on layer 0");
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let error = |size, layers| TileMap::<u8>::new(size, layers).err();
    assert_eq!(error([8400, 2400], 8), None);
    assert_eq!(error([0, 1], 1), Some(SizeError::Side(0)));
    assert_eq!(error([1, 500_001], 1), Some(SizeError::Side(500_001)));
    assert_eq!(error([1, 1], 9), Some(SizeError::Layers(9)));
    assert_eq!(error([65_536, 32_768], 1), Some(SizeError::Tiles(1 << 31)));
}
