//! A scene behaves the same wherever it is put, whichever way it faces, and whichever way y grows.

use tilewire_collide::{
    Aabb, Body, MoveOptions, Moved, MovingSolid, Offset, Position, Response, Shape, Side, TilePos,
    Tiles, YAxis, move_box_among,
};

use crate::random::{Random, Scene, for_seeds};
use crate::reference::mirrored;
use crate::scenes::*;

/// Flips each axis whose sign is -1, then shifts by whole tiles.
#[derive(Clone, Copy)]
struct Transform {
    signs: [i32; 2],
    shift: [i32; 2],
}

const SAME: Transform = Transform {
    signs: [1, 1],
    shift: [0, 0],
};

impl Transform {
    fn aabb(self, aabb: Aabb) -> Aabb {
        let (min, max) = (aabb.position().to_units(), aabb.max().to_units());
        let corner = [0, 1].map(|axis| {
            self.shift[axis] * 4096
                + if self.signs[axis] < 0 {
                    -max[axis]
                } else {
                    min[axis]
                }
        });
        Aabb::new(Position::from_units(corner).unwrap(), aabb.size()).unwrap()
    }

    fn offset(self, offset: Offset) -> Offset {
        Offset::from_units([0, 1].map(|axis| offset.to_units()[axis] as i32 * self.signs[axis]))
    }

    fn vector(self, vector: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| vector[axis] * self.signs[axis] as f32)
    }

    fn solid(self, solid: &MovingSolid) -> MovingSolid {
        MovingSolid::new(self.aabb(solid.start()), self.offset(solid.offset()))
            .unwrap()
            .with_one_way(solid.is_one_way())
            .with_id(solid.id())
    }

    fn side(self, side: Side) -> Side {
        match (side, self.signs[0]) {
            (Side::Left, -1) => Side::Right,
            (Side::Right, -1) => Side::Left,
            _ => side,
        }
    }

    fn tile(self, tile: TilePos) -> TilePos {
        self.aabb(tile.aabb().unwrap()).position().tile()
    }

    #[track_caller]
    fn assert_image(self, moved: Moved, image: Moved) {
        let peak = |moved: Moved| Aabb::new(moved.peak(), moved.aabb().size()).unwrap();
        assert_eq!(self.aabb(moved.aabb()), image.aabb());
        assert_eq!(self.aabb(peak(moved)), peak(image));
        assert_eq!(
            (moved.crushed(), moved.started_inside()),
            (image.crushed(), image.started_inside())
        );
        for side in Side::ALL {
            for (ours, theirs) in [
                (moved.contacts(), image.contacts()),
                (moved.hits(), image.hits()),
            ] {
                let (ours, theirs) = (ours.on(side), theirs.on(self.side(side)));
                let normal = ours.map(|contact| self.vector(contact.normal()));
                assert_eq!(normal, theirs.map(|contact| contact.normal()), "{side:?}");
                // Of two tiles that are equally near, the left one is named, also in a mirror.
                if let Some((ours, theirs)) = ours.zip(theirs).filter(|_| self.signs[0] > 0) {
                    assert_eq!(ours.tile().map(|tile| self.tile(tile)), theirs.tile());
                }
            }
        }
    }
}

struct Image<'a>(&'a Scene, Transform);

impl Tiles for Image<'_> {
    fn shape(&self, tile: TilePos) -> Shape {
        let Transform { signs, shift } = self.1;
        let shifted = [tile.x - shift[0], tile.y - shift[1]];
        let source = [0, 1].map(|axis| {
            if signs[axis] < 0 {
                -1 - shifted[axis]
            } else {
                shifted[axis]
            }
        });
        let shape = self.0.shape(source.into());
        if signs[0] < 0 && shape != Shape::EMPTY {
            mirrored(shape)
        } else {
            shape
        }
    }

    fn y_axis(&self) -> YAxis {
        if self.1.signs[1] < 0 {
            YAxis::Down
        } else {
            YAxis::Up
        }
    }
}

fn check_moves(random: &mut Random, transform: Transform) {
    let (scene, options) = (random.any_scene(), random.options());
    let (image, mut aabb) = (Image(&scene, transform), scene.start);
    for round in 0..6 {
        let solids = if round == 3 {
            random.solids(aabb)
        } else {
            Vec::new()
        };
        let solid_images: Vec<_> = solids.iter().map(|solid| transform.solid(solid)).collect();
        let offset = random.offset();
        let moved = move_box_among(&scene, &solids, aabb, offset, &options).unwrap();
        let other = move_box_among(
            &image,
            &solid_images,
            transform.aabb(aabb),
            transform.offset(offset),
            &options,
        );
        transform.assert_image(moved, other.unwrap());
        aabb = moved.aabb();
    }
}

fn check_body(random: &mut Random, transform: Transform) {
    let (scene, options): (_, MoveOptions) = (random.scene(), random.options());
    let velocity = random.offset().to_tiles().map(|tiles| 7.3 * tiles as f32);
    let wind = random.rng().choice([0.0, 1.7]).unwrap();
    let [mut body, mut image] = [SAME, transform].map(|transform| {
        let body = Body::new(transform.aabb(scene.start)).with_velocity(transform.vector(velocity));
        body.with_acceleration(transform.vector([wind, -90.0]))
            .with_terminal_speed(25.0)
    });
    let seconds = 1.0 / random.rng().choice([20.0, 64.0, 240.0]).unwrap();
    for round in 0..12 {
        let mut solids = if round % 4 == 3 {
            random.solids(body.aabb())
        } else {
            Vec::new()
        };
        // Solids need not have ids of their own.
        if random.rng().bool() {
            solids
                .iter_mut()
                .for_each(|solid| *solid = solid.with_id(0));
        }
        let solid_images: Vec<_> = solids.iter().map(|solid| transform.solid(solid)).collect();
        let moved = body.step_among(&scene, &solids, seconds, &options);
        let other = image.step_among(&Image(&scene, transform), &solid_images, seconds, &options);
        transform.assert_image(moved.unwrap(), other.unwrap());
        assert_eq!(transform.vector(body.velocity()), image.velocity());
        assert_eq!(body.floor_rise(), image.floor_rise());
        if let Some(x) = random
            .rng()
            .choice([Some(0.0), Some(-8.0), None, None])
            .unwrap()
        {
            body.set_velocity_x(x);
            image.set_velocity(transform.vector(body.velocity()));
        }
    }
}

fn check(transform: Transform) {
    for_seeds(300, |random| {
        check_moves(random, transform);
        check_body(random, transform);
    });
}

#[test]
fn shifted_by_200_000_tiles() {
    check(Transform {
        shift: [200_000, -200_000],
        ..SAME
    });
    check(Transform {
        shift: [-200_000, 200_000],
        ..SAME
    });
}

#[test]
fn flipped_to_y_down() {
    check(Transform {
        signs: [1, -1],
        ..SAME
    });
}

#[test]
fn mirrored_left_to_right() {
    check(Transform {
        signs: [-1, 1],
        ..SAME
    });
}

#[test]
fn a_rider_that_stands_still_against_either_wall_keeps_the_same_remainder() {
    let [right, left] = [1.0, -1.0].map(|way: f64| {
        let wall = solid_where(move |x, _| x == if way > 0.0 { 1 } else { -2 });
        let mut deck = aabb(-4.0, -1.0, 8.0, 1.0);
        let mut body = Body::new(square((way - 1.0) / 2.0, 0.0)).with_acceleration([0.0, -90.0]);
        for (speed, carry) in [(-8.0, 0.0), (0.0, 0.5), (-8.0, 0.0)] {
            let lift = solid(deck, carry * way, 0.0);
            body.set_velocity_x(speed * way as f32);
            body.step_among(&wall, &[lift], 1.0 / 240.0, &PLAIN)
                .unwrap();
            deck = lift.end();
        }
        body.aabb()
    });
    assert_eq!(
        [right.position().to_units()[0], left.max().to_units()[0]],
        [-137, 137]
    );
}

#[test]
fn a_box_amid_two_lifts_that_part_goes_with_neither() {
    let lifts = [
        solid(square(-1.0, -1.0), -0.25, 0.0),
        solid(square(0.0, -1.0), 0.25, 0.0),
    ];
    let moved = move_box_among(&empty(), &lifts, square(-0.5, 0.0), Offset::ZERO, &PLAIN);
    assert_eq!(end(moved.unwrap()), [-0.5, 0.0]);
}

#[test]
fn a_ball_that_drops_into_the_middle_of_a_valley_bounces_straight_up() {
    let options = PLAIN.response(Response::Bounce(1.0));
    let moved = move_box_among(
        &drawn(&["◣◢"]),
        &[],
        square(0.5, 1.5),
        offset(0.0, -3.0),
        &options,
    );
    assert_eq!(end(moved.unwrap()), [0.5, 2.5]);
}
