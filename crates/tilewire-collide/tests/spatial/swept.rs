use fastrand::Rng;
use tilewire_collide::{Aabb, BoxHit, Error, Offset, Position};

use crate::reference;
use crate::view::{View, tiles_box, units_box};

fn by(x: f64, y: f64) -> Offset {
    Offset::from_tiles(x, y).unwrap()
}

fn sweep(boxes: [Aabb; 2], motions: [Offset; 2]) -> Option<BoxHit> {
    boxes[0].sweep_against(motions[0], boxes[1], motions[1])
}

/// Coarse scenes often touch exactly; fine ones need rounding.
fn scenes() -> impl Iterator<Item = ([Aabb; 2], [Offset; 2])> {
    let mut rng = Rng::with_seed(5);
    (0..10_000).map(move |_| {
        let scale = rng.choice([1, 3, 4096]).unwrap();
        let mut two = |least: i32, most: i32| [(); 2].map(|()| rng.i32(least..=most * scale));
        let boxes = [(); 2].map(|()| units_box(two(0, 5), two(1, 3)));
        let motions = [(); 2].map(|()| Offset::from_units(two(-5 * scale, 5)));
        (boxes, motions)
    })
}

#[test]
fn boxes_meet_when_the_reference_says_and_then_touch_exactly() {
    let mut hits = 0;
    for (boxes, motions) in scenes() {
        let hit = sweep(boxes, motions);
        let expected = reference::boxes_meet(boxes, motions).map(reference::to_f64);
        assert_eq!(hit.map(|hit| hit.time()), expected, "{boxes:?} {motions:?}");
        let Some(hit) = hit else { continue };
        let [a, b] = [0, 1].map(|i| boxes[i].swept_bounds(motions[i]).unwrap());
        assert!(a.overlaps(b));
        assert_eq!(hit.normal().is_none(), boxes[0].overlaps(boxes[1]));
        let Some(normal) = hit.normal() else { continue };

        let [a, b] = [0, 1].map(|i| boxes[i].moved_by(hit.travelled()[i]).unwrap());
        let axis = usize::from(normal[0] == 0.0);
        let (low, high) = if normal[axis] < 0.0 { (a, b) } else { (b, a) };
        assert_eq!(low.max().to_units()[axis], high.position().to_units()[axis]);
        for (travelled, motion) in hit.travelled().into_iter().zip(motions) {
            let mut axes = travelled.to_units().into_iter().zip(motion.to_units());
            assert!(axes.all(|(part, all)| (part as f64 - all as f64 * hit.time()).abs() < 1.0));
        }
        hits += 1;
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn a_shifted_mirrored_flipped_or_swapped_scene_gives_the_same_hit() {
    for (boxes, motions) in scenes() {
        let hit = sweep(boxes, motions);
        for view in View::OTHERS {
            let seen = sweep(boxes.map(|b| view.aabb(b)), motions.map(|m| view.offset(m)));
            let expected = hit.map(|hit| {
                let normal = hit.normal().map(|normal| view.normal(normal));
                (hit.time(), normal, hit.travelled().map(|m| view.offset(m)))
            });
            let seen = seen.map(|hit| (hit.time(), hit.normal(), hit.travelled()));
            assert_eq!(seen, expected);
        }
        let swapped = sweep([boxes[1], boxes[0]], [motions[1], motions[0]]);
        assert_eq!(
            swapped.map(|hit| (hit.time(), hit.normal())),
            hit.map(|hit| (hit.time(), hit.normal().map(|[x, y]| [-x, -y])))
        );
    }
}

#[test]
fn a_fast_bullet_hits_a_fast_player_only_if_both_are_there_at_once() {
    let bullet = tiles_box(0.0, 50.0, 0.125, 0.125);
    let player = tiles_box(250.125, 0.0, 0.75, 1.75);
    let hit = sweep([bullet, player], [by(500.0, 0.0), by(0.0, 99.0)]).unwrap();
    assert_eq!(hit.travelled(), [by(250.0, 0.0), by(0.0, 49.5)]);
    assert_eq!(
        sweep([bullet, player], [by(500.0, 0.0), by(0.0, 101.0)]),
        None
    );
}

#[test]
fn corner_to_corner_the_normal_is_vertical() {
    let boxes = [tiles_box(0.0, 0.0, 1.0, 1.0), tiles_box(2.0, 2.0, 1.0, 1.0)];
    let hit = sweep(boxes, [by(1.0, 1.0), by(-1.0, -1.0)]).unwrap();
    assert_eq!((hit.time(), hit.normal()), (0.5, Some([0.0, -1.0])));
}

#[test]
fn the_longest_moves_do_not_overflow() {
    let boxes = [-500_000.0, 499_999.0].map(|c| tiles_box(c, c, 1.0, 1.0));
    let hit = sweep(boxes, [by(1e6, 1e6), by(-1e6, -1e6)]).unwrap();
    let end = boxes[0].moved_by(hit.travelled()[0]).unwrap();
    assert_eq!(end.max(), Position::ORIGIN);
    assert_eq!(boxes[0].swept_bounds(by(9e5, 0.0)), Err(Error::BadSize));
    assert_eq!(boxes[0].swept_bounds(by(-1.0, 0.0)), Err(Error::OutOfRange));
}

#[test]
fn swept_bounds_hold_both_ends_and_no_more() {
    let bounds = tiles_box(1.0, 1.0, 1.0, 2.0).swept_bounds(by(3.0, -0.5));
    assert_eq!(bounds, Ok(tiles_box(1.0, 0.5, 4.0, 2.5)));
}
