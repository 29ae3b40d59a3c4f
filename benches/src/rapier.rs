use std::collections::BTreeSet;

use rapier2d::control::KinematicCharacterController;
use rapier2d::prelude::{ColliderBuilder, Cuboid, IVector, PhysicsWorld, Pose, Vector};
use tilewire_collide::Shape;

use crate::cave::Cave;
use crate::touching::Touching;

/// The cave as rapier's colliders.
pub struct RapierCave(PhysicsWorld);

impl RapierCave {
    /// With its full tiles as voxels, and as merged cuboids, each under its benchmark's name. The
    /// two are close in speed. A ramp is a triangle in both.
    pub fn both(cave: &Cave, shape: fn(&Cave, i32, i32) -> Shape) -> [(&'static str, Self); 2] {
        let is_full = |&[x, y]: &[i32; 2]| shape(cave, x, y) == Shape::SOLID;
        let full: Vec<_> = Cave::tiles().filter(is_full).map(IVector::from).collect();
        let voxels = vec![ColliderBuilder::voxels(Vector::ONE, &full)];
        let choices = [
            ("rapier", voxels),
            ("rapier_cuboids", merged_cuboids(&full)),
        ];
        choices.map(|(name, squares)| {
            let ramps = Cave::tiles().filter_map(|[x, y]| ramp(shape(cave, x, y), x, y));
            let mut world = PhysicsWorld::new();
            for collider in squares.into_iter().chain(ramps) {
                world.insert_collider(collider, None);
            }
            world.step();
            (name, Self(world))
        })
    }

    /// A function that moves the lower left corner of a box of `size` by so many tiles.
    pub fn mover(
        &self,
        controller: KinematicCharacterController,
        size: [f32; 2],
    ) -> impl Fn(&mut [f32; 2], [f32; 2]) -> Touching {
        let queries = self.0.query_pipeline();
        let cuboid = Cuboid::new(Vector::from(size) / 2.0);
        move |corner, motion| {
            let mut touching = Touching::default();
            let pose = Pose::from_translation(Vector::from(*corner) + cuboid.half_extents);
            let motion = motion.into();
            let moved =
                controller.move_shape(1.0 / 60.0, &queries, &cuboid, &pose, motion, |hit| {
                    touching.wall |= hit.hit.normal1.x.abs() > 0.8;
                    touching.ceiling |= hit.hit.normal1.y < -0.7;
                });
            *corner = (Vector::from(*corner) + moved.translation).into();
            Touching {
                floor: moved.grounded,
                ..touching
            }
        }
    }
}

fn ramp(shape: Shape, x: i32, y: i32) -> Option<ColliderBuilder> {
    let top = match shape {
        Shape::FLOOR_RISING_RIGHT => Vector::ONE,
        Shape::FLOOR_RISING_LEFT => Vector::Y,
        _ => return None,
    };
    let triangle = ColliderBuilder::triangle(Vector::ZERO, Vector::X, top);
    Some(triangle.translation(IVector::new(x, y).as_vec2()))
}

/// Covers the tiles with rectangles, each as wide and then as high as it can be.
fn merged_cuboids(tiles: &[IVector]) -> Vec<ColliderBuilder> {
    let mut left: BTreeSet<_> = tiles.iter().map(|tile| (tile.y, tile.x)).collect();
    let mut cuboids = Vec::new();
    while let Some(&(y, x)) = left.first() {
        let width = (x..).take_while(|&x| left.contains(&(y, x))).count() as i32;
        let mut height = 0;
        while (x..x + width).all(|x| left.contains(&(y + height, x))) {
            for x in x..x + width {
                left.remove(&(y + height, x));
            }
            height += 1;
        }
        let half = IVector::new(width, height).as_vec2() / 2.0;
        cuboids.push(
            ColliderBuilder::cuboid(half.x, half.y)
                .translation(IVector::new(x, y).as_vec2() + half),
        );
    }
    cuboids
}
