//! Responses, and the tiles touched on the way.

use std::collections::BTreeSet;

use tilewire_collide::{
    Aabb, Offset, Position, Response, Size, TilePos, move_box, move_box_traced, sweep,
    tiles_touched,
};

use crate::random::for_seeds;
use crate::scenes::*;

#[test]
fn slide_stop_and_bounce_end_in_their_own_places() {
    let responses = [
        (Response::Slide, [1.0, 2.0]),
        (Response::Stop, [1.0, 0.5]),
        (Response::Bounce(1.0), [-2.0, 2.0]),
        (Response::Bounce(0.5), [-0.5, 2.0]),
    ];
    for (response, position) in responses {
        let moved = move_box(
            &solid_where(|x, _| x == 2),
            square(0.0, 0.0),
            offset(4.0, 2.0),
            &PLAIN.response(response),
        )
        .unwrap();
        assert_eq!(end(moved), position);
        assert!(moved.hits().wall().is_some());
    }
}

#[test]
fn of_two_faces_met_within_one_unit_a_sweep_reports_the_earlier() {
    let fall = Offset::from_units([2, -4096]);
    // The box stands on the half tile. The ramp is a unit below, and level with it one unit on.
    let start = Aabb::new(
        Position::from_units([3071, 2048]).unwrap(),
        Size::from_units([3072, 4096]).unwrap(),
    );
    let hit = sweep(&drawn(&["▄◢"]), start.unwrap(), fall)
        .unwrap()
        .unwrap();
    assert_eq!(
        (hit.time(), hit.contact().tile()),
        (0.0, Some(TilePos::new(0, 0)))
    );
}

#[test]
fn a_fall_onto_a_slope_bounces_sideways() {
    let moved = move_box(
        &drawn(&["◣"]),
        square(0.5, 1.5),
        offset(0.0, -4.0),
        &PLAIN.response(Response::Bounce(1.0)),
    );
    assert_eq!(end(moved.unwrap()), [3.5, 0.5]);
}

#[test]
fn the_tiles_touched_follow_the_slide_and_not_the_straight_line() {
    let (mut path, mut touched) = (Vec::new(), Vec::new());
    let start = aabb(0.0, 2.0, 0.5, 0.5);
    move_box_traced(
        &solid_where(|_, y| y < 1),
        &[],
        start,
        offset(2.0, -8.0),
        &PLAIN,
        &mut path,
    )
    .unwrap();
    tiles_touched(start.size(), &path, &mut touched).unwrap();
    assert_eq!(touched, [[0, 2], [0, 1], [1, 1], [2, 1]].map(TilePos::from));
}

#[test]
fn the_tiles_touched_are_those_that_a_sweep_would_hit_in_that_order() {
    for_seeds(300, |random| {
        let (start, offset) = (random.aabb(), random.offset());
        let mut touched = Vec::new();
        let path = [start.position(), start.position().moved_by(offset).unwrap()];
        tiles_touched(start.size(), &path, &mut touched).unwrap();

        let time_of = |tile: TilePos| {
            if start.overlaps(tile.aabb().unwrap()) {
                return Some(0.0);
            }
            let alone = solid_where(move |x, y| TilePos::new(x, y) == tile);
            sweep(&alone, start, offset).unwrap().map(|hit| hit.time())
        };
        let bounds = start.swept_bounds(offset).unwrap();
        let (min, max) = (bounds.position().tile(), bounds.max().tile());
        let nearby = (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| TilePos::new(x, y)));
        let expected: BTreeSet<_> = nearby.filter(|&tile| time_of(tile).is_some()).collect();
        assert_eq!(touched.len(), expected.len());
        assert_eq!(touched.iter().copied().collect::<BTreeSet<_>>(), expected);
        assert!(touched.is_sorted_by_key(|&tile| time_of(tile)));
    });
}

#[test]
fn a_box_at_rest_touches_what_it_covers() {
    let mut touched = vec![TilePos::new(9, 9)];
    let position = square(-0.5, 0.0).position();
    tiles_touched(
        Size::TILE,
        &[position, position.moved_by(Offset::ZERO).unwrap()],
        &mut touched,
    )
    .unwrap();
    assert_eq!(touched, [[-1, 0], [0, 0]].map(TilePos::from));
}
