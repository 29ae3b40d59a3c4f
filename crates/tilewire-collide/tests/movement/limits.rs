//! The ends of the range, and what large moves cost.

use std::cell::Cell;

use tilewire_collide::{
    Aabb, Error, Offset, Position, Shape, Size, TilePos, move_and_slide, move_box, overlap,
    push_out, tiles_touched,
};

use crate::scenes::*;

/// The outcome of a move over a floor, and how many tiles it read.
fn counted(start: Aabb, dx: f64, dy: f64) -> (Result<[f64; 2], Error>, u64) {
    let reads = Cell::new(0);
    let tiles = |tile: TilePos| {
        reads.set(reads.get() + 1);
        Shape::solid_if(tile.y == -500_000)
    };
    (
        move_and_slide(&tiles, start, offset(dx, dy)).map(end),
        reads.get(),
    )
}

#[test]
fn a_move_of_a_million_tiles_reads_a_few_for_each() {
    let (outcome, reads) = counted(aabb(0.25, 499_999.0, 0.5, 0.5), 0.0, -1e6);
    assert_eq!(outcome, Ok([0.25, -499_999.0]));
    assert!(reads < 4_000_000, "{reads}");
}

#[test]
fn the_longest_diagonal_is_exact() {
    let tiles = solid_where(|x, y| x == -499_990 || y == -499_900);
    let moved = slide(&tiles, square(-500_000.0, -500_000.0), 1e6, 999_999.5);
    assert_eq!(end(moved), [-499_991.0, -499_901.0]);
}

#[test]
fn a_huge_box_costs_its_outline_for_each_tile_that_it_goes() {
    let (outcome, reads) = counted(aabb(0.0, 0.0, 500.0, 500.0), 100.0, 100.0);
    assert_eq!(outcome, Ok([100.0, 100.0]));
    assert!(reads < 5 * (500 * 500 + 2 * 100 * 500), "{reads}");
}

#[test]
fn too_many_tiles_are_refused_before_any_is_read() {
    let vast = aabb(0.0, 0.0, 400_000.0, 400_000.0);
    let is_refusal = |error| {
        matches!(
            error,
            Some(Error::TooManyTiles {
                limit: 16_777_216,
                ..
            })
        )
    };
    for (outcome, reads) in [
        counted(vast, 0.0, 0.0),
        counted(aabb(0.0, 0.0, 100.0, 100.0), 400_000.0, 0.0),
    ] {
        assert!(is_refusal(outcome.err()) && reads == 0);
    }
    assert!(is_refusal(overlap(&empty(), vast).err()));
    assert!(is_refusal(push_out(&empty(), vast, 1.0).err()));
    assert!(is_refusal(
        tiles_touched(vast.size(), &[vast.position()], &mut Vec::new()).err()
    ));

    let strict = move_box(
        &empty(),
        square(0.0, 0.0),
        offset(100.0, 0.0),
        &PLAIN.max_tiles(200),
    );
    assert_eq!(
        strict,
        Err(Error::TooManyTiles {
            tiles: 309,
            limit: 200
        })
    );
}

#[test]
fn a_box_may_reach_the_end_of_the_range_but_not_pass_it() {
    for way in [1.0, -1.0] {
        let start = square(499_999.25 * way - 0.5, 0.0);
        assert!(move_and_slide(&empty(), start, offset(0.25 * way, 0.0)).is_ok());
        assert_eq!(
            move_and_slide(&empty(), start, offset(0.5 * way, 0.0)),
            Err(Error::OutOfRange)
        );
    }
}

#[test]
fn numbers_are_checked_and_rounded_on_the_way_in() {
    assert_eq!(
        Position::from_tiles(500_000.001, 0.0),
        Err(Error::OutOfRange)
    );
    assert_eq!(Position::from_units([0, i32::MIN]), Err(Error::OutOfRange));
    assert_eq!(Offset::from_tiles(0.0, -1_000_001.0), Err(Error::TooFar));
    assert_eq!(Size::from_tiles(0.0001, 1.0), Err(Error::BadSize));
    assert_eq!(
        Aabb::from_tiles(499_999.5, 0.0, 1.0, 1.0),
        Err(Error::OutOfRange)
    );
    assert_eq!(
        Position::from_tiles(0.1, -0.1).unwrap().to_units(),
        [410, -410]
    );
}

#[test]
fn a_far_position_is_exact_in_every_form() {
    let far = Position::from_tiles(-400_000.25, 400_000.0 + 1.0 / 4096.0).unwrap();
    assert_eq!(far.tile(), TilePos::new(-400_001, 400_000));
    assert_eq!(Position::in_tile(far.tile(), far.offset_in_tile()), Ok(far));
    let camera = Position::from_tiles(-400_000.0, 400_000.0).unwrap();
    assert_eq!(far.relative_to(camera), [-0.25, 1.0 / 4096.0]);
}
