//! Ground with no steps in it, made of slopes and half tiles that are joined in every way.

use fastrand::Rng;
use tilewire_collide::{Aabb, Body, Position, Shape, Size, TilePos, Tiles, overlap};

use crate::scenes::*;

const COLUMNS: i32 = 16;

/// Each shape with the height of its left and right end, in half tiles.
const SURFACES: [(Shape, i32, i32); 8] = [
    (Shape::EMPTY, 0, 0),
    (Shape::HALF_BOTTOM, 1, 1),
    (Shape::FLOOR_RISING_RIGHT, 0, 2),
    (Shape::FLOOR_RISING_LEFT, 2, 0),
    (Shape::GENTLE_RISING_RIGHT_LOW, 0, 1),
    (Shape::GENTLE_RISING_RIGHT_HIGH, 1, 2),
    (Shape::GENTLE_RISING_LEFT_LOW, 1, 0),
    (Shape::GENTLE_RISING_LEFT_HIGH, 2, 1),
];

/// It is level, at height 0, left of column 2.
fn terrain(rng: &mut Rng) -> impl Tiles + use<> {
    let (mut height, mut tops) = (0, vec![(0, Shape::EMPTY); 2]);
    while tops.len() <= COLUMNS as usize {
        let (shape, left, right) = rng.choice(SURFACES).unwrap();
        if (height - left) % 2 == 0 {
            tops.push(((height - left) / 2, shape));
            height += right - left;
        }
    }
    move |tile: TilePos| match tops[tile.x.clamp(0, COLUMNS) as usize] {
        (row, shape) if tile.y == row => shape,
        (row, _) => Shape::solid_if(tile.y < row),
    }
}

#[test]
fn a_runner_of_any_size_never_stalls_hops_or_meets_a_wall() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        let tiles = terrain(&mut rng);
        let size = [(); 2].map(|()| rng.choice([1, 777, 3072, 4095, 4096, 4097, 7001]).unwrap());
        let start = Aabb::new(Position::ORIGIN, Size::from_units(size).unwrap()).unwrap();
        let seconds = 1.0 / rng.choice([20.0, 30.0, 60.0]).unwrap();
        let speed = rng.choice([7.3, 20.0]).unwrap();
        let options = PLAIN.ground_snap(f64::from(speed) * seconds + 0.001);

        let mut free = Body::new(start).with_velocity([speed, 0.0]);
        let mut body = free.with_acceleration([0.0, -90.0]);
        while body.position().tile().x < COLUMNS - 4 {
            let moved = body.step(&tiles, seconds, &options).unwrap();
            free.step(&empty(), seconds, &PLAIN).unwrap();
            assert_eq!(body.position().to_units()[0], free.position().to_units()[0]);
            assert!(body.on_floor() && !body.on_wall(), "{body:?}");
            assert_eq!(moved.hits().wall(), None);
            assert_eq!(overlap(&tiles, body.aabb()), Ok(None));
        }
    }
}
