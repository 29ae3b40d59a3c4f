//! A scene behaves the same wherever it is put, whichever way it faces, and whichever way y grows.

use tilewire_collide::{
    Aabb, Body, MoveOptions, Moved, MovingSolid, Offset, Position, Shape, Side, TilePos, Tiles,
    YAxis, move_box_among,
};

use crate::random::{Random, Scene, for_seeds};
use crate::reference::mirrored;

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

    #[track_caller]
    fn assert_image(self, moved: Moved, image: Moved) {
        assert_eq!(self.aabb(moved.aabb()), image.aabb());
        assert_eq!(
            (moved.crushed(), moved.started_inside()),
            (image.crushed(), image.started_inside())
        );
        for side in Side::ALL {
            for (ours, theirs) in [
                (moved.contacts(), image.contacts()),
                (moved.hits(), image.hits()),
            ] {
                assert_eq!(
                    ours.on(side).is_some(),
                    theirs.on(self.side(side)).is_some(),
                    "{side:?}"
                );
            }
            let normal = moved
                .contacts()
                .on(side)
                .map(|contact| self.vector(contact.normal()));
            assert_eq!(
                normal,
                image
                    .contacts()
                    .on(self.side(side))
                    .map(|contact| contact.normal())
            );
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
    let [mut body, mut image] = [SAME, transform].map(|transform| {
        let body = Body::new(transform.aabb(scene.start)).with_velocity(transform.vector(velocity));
        body.with_acceleration(transform.vector([1.7, -90.0]))
            .with_terminal_speed(25.0)
    });
    for _ in 0..6 {
        let moved = body.step(&scene, 1.0 / 20.0, &options).unwrap();
        transform.assert_image(
            moved,
            image
                .step(&Image(&scene, transform), 1.0 / 20.0, &options)
                .unwrap(),
        );
        assert_eq!(transform.vector(body.velocity()), image.velocity());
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
