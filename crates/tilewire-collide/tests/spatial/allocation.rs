use std::hint::black_box;

use allocation_counter::measure;
use fastrand::Rng;
use tilewire_collide::{Aabb, Broadphase, Grid, Layers, Ray, Shape, TilePos};

use crate::broadphase::LAYOUTS;
use crate::view::{ray, tiles_box};

#[test]
fn ticks_after_the_busiest_allocate_nothing() {
    let mut rng = Rng::with_seed(11);
    let mut broadphase = Broadphase::new();
    let (mut pairs, mut found, mut hits) = (Vec::new(), Vec::new(), Vec::new());
    let mut tick = |boxes: [Aabb; 400]| {
        let layers = (0..4).cycle().map(Layers::from_bits);
        broadphase.rebuild(boxes.into_iter().zip(layers));
        broadphase.pairs(&mut pairs).unwrap();
        let [first, second] = [1, 2].map(Layers::from_bits);
        broadphase.pairs_between(first, second, &mut pairs).unwrap();
        broadphase.overlapping(boxes[0], Layers::ALL, &mut found);
        let ray = Ray::new(boxes[0].position(), boxes[1].max());
        broadphase.cast_ray(ray, Layers::ALL, &mut hits);
    };
    tick([tiles_box(0.0, 0.0, 1.0, 1.0); 400]);
    let later = measure(|| {
        for layout in LAYOUTS {
            tick(std::array::from_fn(|_| layout(&mut rng)));
        }
    });
    assert_eq!(later.count_total, 0);
}

#[test]
fn huge_and_far_flung_boxes_take_no_more_memory_than_others() {
    const BOXES: usize = 10_000;
    let mut rng = Rng::with_seed(12);
    for layout in LAYOUTS {
        let boxes = (0..BOXES).map(|_| (layout(&mut rng), Layers::ALL));
        let bytes = measure(|| Broadphase::new().rebuild(boxes)).bytes_max;
        assert!(bytes <= 104 * BOXES as u64, "{bytes} bytes");
    }
}

#[test]
fn rays_allocate_nothing() {
    let shape = |tile: TilePos| Shape::ALL[(tile.x + tile.y) as usize];
    let grid = Grid::from_fn(8, 8, Shape::EMPTY, shape).unwrap();
    let used = measure(|| {
        for x in 0..32 {
            let ray = ray([f64::from(x) / 4.0, 9.0], [4.0, -1.0]);
            black_box(ray.cast(&grid).unwrap().unwrap().point());
            black_box(ray.has_line_of_sight(&grid).unwrap());
        }
    });
    assert_eq!(used.count_total, 0);
}

#[test]
fn a_grid_takes_a_byte_a_tile() {
    let used = measure(|| drop(black_box(Grid::new(1001, 100, Shape::EMPTY))));
    assert_eq!(used.bytes_total, 1001 * 100);
}
