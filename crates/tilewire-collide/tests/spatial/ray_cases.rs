use std::cell::Cell;

use tilewire_collide::{Error, Ray, Shape, TilePos, Tiles};

use crate::view::{ray, tiles_box};

const UP: Option<[f32; 2]> = Some([0.0, 1.0]);
const LEFT: Option<[f32; 2]> = Some([-1.0, 0.0]);

fn floor(tile: TilePos) -> Shape {
    Shape::solid_if(tile.y < 0)
}

fn cast(
    tiles: &impl Tiles,
    start: [f64; 2],
    end: [f64; 2],
) -> Option<([f64; 2], Option<[f32; 2]>)> {
    let hit = ray(start, end).cast(tiles).unwrap()?;
    Some((hit.point().to_tiles(), hit.normal()))
}

#[test]
fn diagonal_ray() {
    let tiles = |tile: TilePos| Shape::solid_if(matches!([tile.x, tile.y], [1, 0] | [0, 1]));
    for (start, end) in [([0.5, 0.5], [1.5, 1.5]), ([1.5, 1.5], [0.5, 0.5])] {
        assert_eq!(cast(&tiles, start, end).unwrap().0, [1.0, 1.0]);
        assert_eq!(ray(start, end).has_line_of_sight(&tiles), Ok(false));
    }
}

#[test]
fn one_corner_can_be_grazed() {
    let tiles = |tile: TilePos| Shape::solid_if(tile == TilePos::new(1, 0));
    assert_eq!(cast(&tiles, [0.5, 0.5], [1.5, 1.5]), None);
    assert_eq!(cast(&tiles, [0.5, 1.5], [1.5, 0.5]), Some(([1.0, 1.0], UP)));
}

#[test]
fn a_ray_runs_along_a_floor_but_not_down_a_seam() {
    assert_eq!(cast(&floor, [0.0, 0.0], [9.0, 0.0]), None);
    assert_eq!(
        cast(&floor, [3.0, 2.0], [3.0, -2.0]),
        Some(([3.0, 0.0], UP))
    );
}

#[test]
fn a_ray_may_start_or_end_on_a_face() {
    assert_eq!(cast(&floor, [0.5, 0.0], [3.0, 1.0]), None);
    assert_eq!(cast(&floor, [3.0, 1.0], [0.5, 0.0]), None);
    assert_eq!(
        cast(&floor, [0.5, 0.0], [3.0, -1.0]),
        Some(([0.5, 0.0], UP))
    );
}

#[test]
fn a_ray_from_inside_hits_at_once_with_no_normal() {
    for start in [[0.5, -0.5], [1.0, -0.5], [1.0, -1.0]] {
        assert_eq!(cast(&floor, start, [5.0, 5.0]), Some((start, None)));
        assert_eq!(cast(&floor, start, start), None);
    }
}

#[test]
fn a_seam_gives_the_normal_of_the_surface() {
    let wall = |tile: TilePos| Shape::solid_if(tile.x >= 2);
    for end in [[3.0, 3.0], [3.0, -3.0], [3.0, 0.0]] {
        assert_eq!(cast(&wall, [0.0, 0.0], end).unwrap().1, LEFT);
    }
    let hill = |tile: TilePos| match tile.x - tile.y {
        0 => Shape::FLOOR_RISING_RIGHT,
        depth => Shape::solid_if(depth > 0),
    };
    for start in [[2.0, 4.0], [0.0, 2.0], [1.0, 3.0], [2.5, 4.0]] {
        let end = start.map(|c| 4.0 - c);
        let (point, normal) = cast(&hill, start, end).unwrap();
        let [x, y] = normal.unwrap();
        assert_eq!((point, -x), ([2.0, 2.0], y));
    }
}

#[test]
fn a_one_way_tile_stops_only_a_ray_from_above_and_hides_nothing() {
    let platform = |tile: TilePos| match tile.y {
        -1 => Shape::ONE_WAY,
        _ => Shape::EMPTY,
    };
    for start in [[1.0, 2.0], [1.0, 0.0]] {
        assert_eq!(cast(&platform, start, [1.0, -2.0]), Some(([1.0, 0.0], UP)));
    }
    assert_eq!(cast(&platform, [1.5, -2.0], [1.5, 2.0]), None);
    assert_eq!(cast(&platform, [0.0, -0.25], [9.0, -0.75]), None);
    let down = ray([1.5, 2.0], [1.5, -2.0]);
    assert_eq!(down.has_line_of_sight(&platform), Ok(true));
}

#[test]
fn a_ray_across_the_whole_range_reads_each_tile_once_and_is_exact() {
    let reads = Cell::new(0);
    let tiles = |tile: TilePos| {
        reads.set(reads.get() + 1);
        Shape::solid_if(tile.x == 499_999)
    };
    let across = ray([-500_000.0, -500_000.0], [500_000.0, 0.0]).with_max_tiles(1_500_000);
    let hit = across.cast(&tiles).unwrap().unwrap();
    assert_eq!(hit.point().to_tiles(), [499_999.0, -0.5]);
    assert_eq!(reads.get(), 1_499_999);
}

#[test]
fn a_ray_past_its_limit_is_refused_before_any_tile_is_read() {
    let unread = |_: TilePos| -> Shape { panic!("a tile was read") };
    let across = ray([-500_000.0, -500_000.0], [500_000.0, 500_000.0]);
    let (tiles, limit) = (1_999_999, Ray::DEFAULT_MAX_TILES);
    assert_eq!(
        across.cast(&unread),
        Err(Error::TooManyTiles { tiles, limit })
    );

    let short = ray([0.0, 0.5], [10.0, 0.5]);
    assert!(short.with_max_tiles(9).has_line_of_sight(&unread).is_err());
    assert_eq!(short.with_max_tiles(10).has_line_of_sight(&floor), Ok(true));
}

#[test]
fn a_ray_gets_into_a_box_or_passes_its_outline() {
    let aabb = tiles_box(2.0, 0.0, 1.0, 2.0);
    let hit = ray([0.0, 0.0], [4.0, 2.0]).cast_at_box(aabb).unwrap();
    assert_eq!((hit.time(), hit.normal()), (0.5, LEFT));
    assert_eq!(hit.point().to_tiles(), [2.0, 1.0]);
    assert_eq!(ray([0.0, 0.0], [4.0, 0.0]).cast_at_box(aabb), None);
}
