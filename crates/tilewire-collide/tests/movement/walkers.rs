//! On ground that the options make walkable, a walker never loses its speed or its floor.

use fastrand::Rng;
use tilewire_collide::{
    Aabb, Body, MovingSolid, Offset, Position, Shape, Size, TilePos, Tiles, overlap,
};

use crate::random::for_seeds;
use crate::scenes::*;

const COLUMNS: usize = 24;

/// Each shape with the height of its left and right end, in half tiles, and whether a box that is
/// beside it and lower meets a wall. Only then can it be the upper side of a step.
const SURFACES: [(Shape, i32, i32, bool); Shape::ALL.len()] = [
    (Shape::EMPTY, 0, 0, true),
    (Shape::SOLID, 2, 2, true),
    (Shape::ONE_WAY, 2, 2, false),
    (Shape::HALF_BOTTOM, 1, 1, true),
    (Shape::HALF_TOP, 2, 2, false),
    (Shape::HALF_LEFT, 2, 0, true),
    (Shape::HALF_RIGHT, 0, 2, true),
    (Shape::FLOOR_RISING_RIGHT, 0, 2, true),
    (Shape::FLOOR_RISING_LEFT, 2, 0, true),
    (Shape::CEILING_RISING_RIGHT, 2, 2, false),
    (Shape::CEILING_RISING_LEFT, 2, 2, false),
    (Shape::GENTLE_RISING_RIGHT_LOW, 0, 1, true),
    (Shape::GENTLE_RISING_RIGHT_HIGH, 1, 2, true),
    (Shape::GENTLE_RISING_LEFT_LOW, 1, 0, true),
    (Shape::GENTLE_RISING_LEFT_HIGH, 2, 1, true),
    (Shape::ONE_WAY_RISING_RIGHT, 0, 2, false),
    (Shape::ONE_WAY_RISING_LEFT, 2, 0, false),
];

/// The row and the shape of the top tile in each column. It is level beyond both ends.
pub(crate) struct Ground(Vec<(i32, Shape)>);

impl Ground {
    /// Ground that starts at height 0, with steps of up to `step` half tiles.
    pub(crate) fn new(rng: &mut Rng, step: i32) -> Self {
        let (mut height, mut has_wall, mut tops) = (0, true, vec![(0, Shape::EMPTY)]);
        while tops.len() < COLUMNS || tops[tops.len() - 1].1 != Shape::SOLID {
            let (shape, left, right, is_wall) = rng.choice(SURFACES).unwrap();
            let rise = if rng.bool() { rng.i32(-step..=step) } else { 0 };
            let is_step = [Shape::HALF_LEFT, Shape::HALF_RIGHT].contains(&shape);
            let can_climb = (rise <= 0 || is_wall) && (rise >= 0 || has_wall);
            if (height + rise - left) % 2 == 0 && can_climb && (step >= 2 || !is_step) {
                tops.push(((height + rise - left) / 2, shape));
                (height, has_wall) = (height + rise + right - left, is_wall);
            }
        }
        Self(tops)
    }
}

impl Tiles for Ground {
    fn shape(&self, tile: TilePos) -> Shape {
        match self.0[tile.x.clamp(0, self.0.len() as i32 - 1) as usize] {
            (row, shape) if tile.y == row => shape,
            (row, _) => Shape::solid_if(tile.y < row),
        }
    }
}

/// A body of any size that has landed at `x`, and a speed and a step's duration for it.
pub(crate) fn walker(rng: &mut Rng, tiles: &impl Tiles, x: i32) -> (Body, f32, f64) {
    let size = [(); 2].map(|()| match rng.u8(..3) {
        0 => rng.i32(1365..4 * 4096),
        _ => rng
            .choice([1, 1365, 2048, 3072, 4095, 4096, 4097, 7168, 8192])
            .unwrap(),
    });
    let sky = Position::from_units([x * 4096, 90 * 4096]).unwrap();
    let start = slide(
        tiles,
        Aabb::new(sky, Size::from_units(size).unwrap()).unwrap(),
        0.0,
        -200.0,
    );
    let body = Body::new(start.aabb())
        .with_acceleration([0.0, -90.0])
        .with_terminal_speed(rng.choice([1.0, 30.0]).unwrap());
    // Round speeds at 16 and 64 Hz end many steps exactly on an edge.
    let speed = rng.choice([4.0, 7.3, 8.0, 20.0, 41.0]).unwrap();
    let rate = rng.choice([5.0, 16.0, 20.0, 60.0, 64.0, 240.0]).unwrap();
    (body, speed, 1.0 / rate)
}

#[test]
fn over_every_shape_in_either_direction_and_at_any_rate() {
    for_seeds(300, |random| {
        let rng = random.rng();
        let step = rng.i32(0..=3);
        let (ground, aid) = (Ground::new(rng, step), f64::from(step) / 2.0);
        let options = PLAIN
            .step_up(aid)
            .ground_snap(aid.clamp(0.01, 16.0))
            .corner_correction(0.25);
        let columns = -5..ground.0.len() as i32 + 1;
        let (from, way) = rng
            .choice([(columns.start, 1.0), (columns.end - 1, -1.0)])
            .unwrap();
        let (mut body, speed, seconds) = walker(rng, &ground, from);
        body.set_velocity_x(speed * way);

        let mut free = body.with_acceleration([0.0; 2]);
        while columns.contains(&body.position().tile().x) {
            let moved = body.step(&ground, seconds, &options).unwrap();
            free.step(&empty(), seconds, &PLAIN).unwrap();
            assert_eq!(body.position().to_units()[0], free.position().to_units()[0]);
            assert_eq!(body.velocity(), [speed * way, 0.0]);
            assert!(body.on_floor(), "{body:?}");
            assert_eq!(moved.hits().wall(), None);
            assert_eq!(overlap(&ground, body.aabb()), Ok(None));
        }
    });
}

/// The deck bridges a pit between two slopes, and sways about the height of its rim.
#[test]
fn across_a_lift_that_moves_every_way() {
    let tiles = drawn(&["######◣.......◢#######", "########.....#########"]);
    let options = PLAIN.step_up(0.5).ground_snap(0.5).corner_correction(0.25);
    for_seeds(300, |random| {
        let rng = random.rng();
        let (from, way) = rng.choice([(0, 1.0), (17, -1.0)]).unwrap();
        let (mut body, speed, seconds) = walker(rng, &tiles, from);
        body.set_velocity_x(speed * way);
        let own = f64::from(speed * way) * seconds * 4096.0;

        let home = aabb(6.5, 0.0, 8.0, 1.0);
        let (mut deck, sway) = (home, [rng.choice([0, 400]).unwrap(), 900]);
        // It stops before a step would take it off the end of the map.
        while (0.0..21.0).contains(&(body.position().to_tiles()[0] + own / 4096.0)) {
            let shift = Offset::from_units(sway.map(|most| rng.i32(-most..=most)));
            let motion = home.moved_by(shift).unwrap().position() - deck.position();
            let (lift, before) = (MovingSolid::new(deck, motion).unwrap(), body.position());
            let moved = body.step_among(&tiles, &[lift], seconds, &options).unwrap();
            deck = lift.end();

            let gone = (body.position() - before).to_units()[0] as f64;
            assert!((gone - own).abs() <= motion.to_units()[0].abs() as f64 + 1.0);
            assert_eq!(body.velocity(), [speed * way, 0.0]);
            assert!(body.on_floor() && !moved.crushed(), "{body:?}");
        }
    });
}

#[test]
fn where_a_downhill_meets_a_step() {
    let mut body = player(0.125, 0.4375).with_velocity([8.0, 0.0]);
    let options = PLAIN.step_up(0.5).ground_snap(0.5);
    body.step(&drawn(&["c▄"]), 1.0 / 60.0, &options).unwrap();
    assert_eq!(body.position().to_units(), [1058, 2048]);
    assert_eq!(body.velocity(), [8.0, 0.0]);
}

#[test]
fn where_the_roof_steps_down_with_the_ground() {
    let tunnel = drawn(&["####", "...▀", "....", "##▄▄"]);
    let mut body = Body::new(aabb(1.5, 1.0, 1.0, 2.0)).with_velocity([4.0, 0.0]);
    body.step(&tunnel, 0.25, &PLAIN.ground_snap(0.5)).unwrap();
    assert_eq!(
        (body.position().to_tiles(), body.velocity()),
        ([2.5, 0.5], [4.0, 0.0])
    );
}

#[test]
fn a_jump_with_the_floors_rise_leaves_any_slope() {
    for (rows, rise) in [(["..◢", ".◢#", "◢##"], 20.0), (["...", "..a", "ab#"], 10.0)] {
        let (hill, mut body) = (drawn(&rows), player(-0.5, 0.25).with_velocity([20.0, 0.0]));
        body.step(&hill, 1.0 / 60.0, &PLAIN).unwrap();
        assert_eq!(body.floor_rise(), rise);
        assert_eq!(body.with_velocity([-20.0, 0.0]).floor_rise(), 0.0);
        body.set_velocity_y(19.0 + body.floor_rise());
        body.step(&hill, 1.0 / 60.0, &PLAIN).unwrap();
        assert_eq!((body.on_floor(), body.floor_rise()), (false, 0.0));
    }
}
