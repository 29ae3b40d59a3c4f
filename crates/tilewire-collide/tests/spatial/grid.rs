use std::collections::BTreeMap;

use fastrand::Rng;
use tilewire_collide::{Grid, GridError, Shape, TilePos, Tiles};

#[test]
fn a_grid_holds_what_a_plain_map_does() {
    let mut rng = Rng::with_seed(9);
    for &outside in Shape::ALL {
        let (width, height) = (rng.i32(0..8), rng.i32(0..8));
        let mut grid = Grid::new(width as u32, height as u32, outside).unwrap();
        let tiles = (0..width * height).map(|i| TilePos::new(i % width, i / width));
        let mut plain = BTreeMap::from_iter(tiles.map(|tile| (tile, Shape::EMPTY)));
        for _ in 0..1000 {
            let [read, written] = [(); 2].map(|()| TilePos::new(rng.i32(-1..9), rng.i32(-1..9)));
            let shape = *rng.choice(Shape::ALL).unwrap();
            let is_inside = plain.get_mut(&written).map(|old| *old = shape).is_some();
            assert_eq!(grid.set(written, shape).is_ok(), is_inside);
            assert_eq!(grid.get(read), plain.get(&read).copied());
            assert_eq!(grid.shape(read), *plain.get(&read).unwrap_or(&outside));
        }
        let [columns, rows] = grid.size();
        let copy = Grid::from_fn(columns, rows, outside, |tile| plain[&tile]);
        assert_eq!(copy, Ok(grid));
    }
}

#[test]
fn the_farthest_tiles_are_outside() {
    let mut grid = Grid::new(3, 2, Shape::SOLID).unwrap();
    for tile in [[i32::MIN, 0], [0, i32::MIN], [i32::MAX, i32::MAX]] {
        assert_eq!(grid.shape(tile.into()), Shape::SOLID);
    }
    let error = grid.set(TilePos::new(3, 0), Shape::SOLID).unwrap_err();
    assert_eq!(error.to_string(), "tile (3, 0) is outside the grid of 3x2");
}

#[test]
fn a_grid_past_the_limits_is_refused() {
    for (width, height) in [(500_001, 1), (0, 500_001), (32_768, 32_769), (!0, !0)] {
        let grid = Grid::new(width, height, Shape::EMPTY);
        assert_eq!(grid, Err(GridError::TooLarge { width, height }));
    }
    assert!(Grid::new(500_000, 1, Shape::EMPTY).is_ok());
}
