use fastrand::Rng;
use tilewire_collide::{Aabb, Broadphase, Layers, Ray, UNITS_PER_TILE as TILE};

use crate::reference;
use crate::view::{View, at, ray, tiles_box, units_box};

type Boxes = Vec<(Aabb, Layers)>;
pub(crate) type Layout = fn(&mut Rng) -> Aabb;

/// The first five stay near enough to the origin to be shifted.
pub(crate) const LAYOUTS: [Layout; 8] = [
    // A few units each, so that many touch.
    |rng| units_box(two(rng, -20, 20), two(rng, 1, 4)),
    // A crowd of one size.
    |rng| units_box(two(rng, 0, 40 * TILE), [3072, 7168]),
    // Sizes that differ widely, and strips both ways.
    |rng| units_box(two(rng, 0, 90 * TILE), [(); 2].map(|()| 3 << rng.u32(..18))),
    // One row.
    |rng| units_box([rng.i32(0..200) * TILE, 0], [TILE, TILE]),
    // One column.
    |rng| units_box([0, rng.i32(0..200) * TILE], [TILE, 2 * TILE]),
    // Clusters at the ends of the range.
    |rng| {
        let corner = two(rng, -1, 1).map(|side| side * 499_980 * TILE + rng.i32(0..9 * TILE));
        units_box(corner, two(rng, 1, 2 * TILE))
    },
    // Giants among dwarfs.
    |rng| {
        let most = if rng.u8(..9) == 0 { 500_000 } else { 9000 };
        units_box(two(rng, -500_000 * TILE, 0), two(rng, 1, most * TILE))
    },
    // All the same.
    |_| units_box([7, 7], [TILE, TILE]),
];

fn two(rng: &mut Rng, least: i32, most: i32) -> [i32; 2] {
    [(); 2].map(|()| rng.i32(least..=most))
}

fn layers(rng: &mut Rng) -> Layers {
    Layers::from_bits(rng.u32(..8).rotate_right(1))
}

fn scatter(rng: &mut Rng, layout: Layout, count: usize) -> Boxes {
    (0..count).map(|_| (layout(rng), layers(rng))).collect()
}

/// One broadphase serves every scene, so that anything left from the last would show.
fn for_each_scene(mut check: impl FnMut(&mut Rng, Layout, &Boxes, &mut Broadphase)) {
    let (mut rng, mut broadphase) = (Rng::with_seed(7), Broadphase::new());
    for layout in LAYOUTS {
        for count in [600, 0, 1, 2, 5, 17, 40, 100, 257] {
            let boxes = scatter(&mut rng, layout, count);
            broadphase.rebuild(boxes.iter().copied());
            assert_eq!(broadphase.len(), count);
            check(&mut rng, layout, &boxes, &mut broadphase);
        }
    }
}

fn all_pairs(boxes: &Boxes) -> Vec<(usize, usize)> {
    let pairs = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| (a, b)));
    let overlap = |&(a, b): &(usize, usize)| boxes[a].0.overlaps(boxes[b].0);
    pairs.filter(overlap).collect()
}

#[test]
fn pairs_are_those_of_trying_every_two() {
    let mut pairs = Vec::new();
    for_each_scene(|rng, _, boxes, broadphase| {
        let all = all_pairs(boxes);
        broadphase.pairs(&mut pairs).unwrap();
        assert_eq!(pairs, all);

        for _ in 0..3 {
            let (first, second) = (layers(rng), layers(rng));
            let fits = |&(a, b): &(usize, usize)| {
                boxes[a].1.intersects(first) && boxes[b].1.intersects(second)
            };
            let either_way = |&(a, b)| [(a, b), (b, a)].into_iter().find(fits);
            let mut expected: Vec<_> = all.iter().filter_map(either_way).collect();
            expected.sort_unstable();
            broadphase.pairs_between(first, second, &mut pairs).unwrap();
            assert_eq!(pairs, expected);
        }
    });
}

#[test]
fn a_region_finds_what_trying_every_box_does() {
    let mut found = Vec::new();
    for_each_scene(|rng, layout, boxes, broadphase| {
        for other_layout in LAYOUTS.into_iter().chain([layout; 20]) {
            let (region, mask) = (other_layout(rng), layers(rng));
            let fits = |&i: &usize| boxes[i].0.overlaps(region) && boxes[i].1.intersects(mask);
            broadphase.overlapping(region, mask, &mut found);
            assert_eq!(found, Vec::from_iter((0..boxes.len()).filter(fits)));
        }
    });
}

/// Between corners of boxes, and at times level or upright.
fn random_ray(rng: &mut Rng, layout: Layout) -> Ray {
    let (start, mut end) = (layout(rng).position(), layout(rng).max().to_units());
    if let axis @ 0..2 = rng.usize(..6) {
        end[axis] = start.to_units()[axis];
    }
    Ray::new(start, at(end))
}

#[test]
fn a_ray_finds_what_trying_every_box_does() {
    let mut hits = Vec::new();
    for_each_scene(|rng, layout, boxes, broadphase| {
        for _ in 0..12 {
            let (ray, mask) = (random_ray(rng, layout), layers(rng));
            let mut expected: Vec<_> = (0..boxes.len())
                .filter(|&i| boxes[i].1.intersects(mask))
                .filter_map(|i| Some((reference::ray_enters(ray, boxes[i].0)?, i)))
                .collect();
            expected.sort_by(|(a, _), (b, _)| (a.0 * b.1).cmp(&(b.0 * a.1)));
            broadphase.cast_ray(ray, mask, &mut hits);
            assert_eq!(
                Vec::from_iter(hits.iter().map(|hit| (hit.time(), hit.index()))),
                Vec::from_iter(expected.iter().map(|&(t, i)| (reference::to_f64(t), i))),
            );
        }
    });
}

#[test]
fn a_shifted_mirrored_or_flipped_scene_gives_the_same_answers_in_the_same_order() {
    let answers = |boxes: Boxes, region, ray| {
        let (mut pairs, mut found, mut hits) = (Vec::new(), Vec::new(), Vec::new());
        let mut broadphase = Broadphase::new();
        broadphase.rebuild(boxes);
        broadphase.pairs(&mut pairs).unwrap();
        broadphase.overlapping(region, Layers::ALL, &mut found);
        broadphase.cast_ray(ray, Layers::ALL, &mut hits);
        let hits = Vec::from_iter(hits.iter().map(|hit| (hit.index(), hit.time())));
        (pairs, found, hits)
    };
    let mut rng = Rng::with_seed(8);
    for &layout in &LAYOUTS[..5] {
        let boxes = scatter(&mut rng, layout, 500);
        let (region, ray) = (layout(&mut rng), random_ray(&mut rng, layout));
        let expected = answers(boxes.clone(), region, ray);
        for view in View::OTHERS {
            let seen = Vec::from_iter(boxes.iter().map(|&(b, layers)| (view.aabb(b), layers)));
            assert_eq!(answers(seen, view.aabb(region), view.ray(ray)), expected);
        }
    }
}

#[test]
fn a_new_broadphase_finds_nothing() {
    let (mut pairs, mut found, mut hits) = (vec![(0, 1)], vec![0], Vec::new());
    let mut broadphase = Broadphase::default();
    broadphase.pairs(&mut pairs).unwrap();
    broadphase.overlapping(tiles_box(0.0, 0.0, 1.0, 1.0), Layers::ALL, &mut found);
    broadphase.cast_ray(ray([0.0, 0.0], [1.0, 1.0]), Layers::ALL, &mut hits);
    assert!(broadphase.is_empty() && pairs.is_empty() && found.is_empty() && hits.is_empty());
}

#[test]
fn one_pair_past_the_limit_is_an_error() {
    let heap = [(tiles_box(0.0, 0.0, 1.0, 1.0), Layers::ALL); 5];
    let mut pairs = Vec::new();
    let mut broadphase = Broadphase::new().with_max_pairs(10);
    broadphase.rebuild(heap);
    broadphase.pairs(&mut pairs).unwrap();
    assert_eq!(pairs.len(), 10);

    let error = broadphase.with_max_pairs(9).pairs(&mut pairs).unwrap_err();
    assert_eq!(error.to_string(), "more than 9 pairs of boxes overlap");
    assert_eq!(pairs, []);
}

/// Trying every two of these would take 2 * 10^10 steps, and the test would not end.
#[test]
fn a_heap_of_bullets_is_refused_or_left_out_at_once() {
    let (bullets, players) = (Layers::from_bits(1), Layers::from_bits(2));
    let mut heap = vec![(tiles_box(0.0, 0.0, 1.0, 1.0), bullets); 200_000];
    heap[100_000].1 = players;
    let (mut broadphase, mut pairs) = (Broadphase::new(), Vec::new());
    broadphase.rebuild(heap);

    let error = broadphase.pairs(&mut pairs).unwrap_err();
    assert_eq!(error.limit, Broadphase::DEFAULT_MAX_PAIRS);
    broadphase
        .pairs_between(bullets, players, &mut pairs)
        .unwrap();
    assert_eq!(pairs.len(), 199_999);
}

#[test]
fn a_staircase_of_enough_boxes_for_the_most_bands_has_its_one_pair() {
    const BOXES: i32 = 600_000;
    let stacked = (0..BOXES).map(|y| units_box([y * (TILE / 2), y], [TILE / 2, 1]));
    let on_the_last = units_box([(BOXES - 1) * (TILE / 2), BOXES - 1], [1, 1]);
    let (mut broadphase, mut pairs) = (Broadphase::new(), Vec::new());
    broadphase.rebuild(stacked.chain([on_the_last]).map(|aabb| (aabb, Layers::ALL)));
    broadphase.pairs(&mut pairs).unwrap();
    assert_eq!(pairs, [(599_999, 600_000)]);
}
