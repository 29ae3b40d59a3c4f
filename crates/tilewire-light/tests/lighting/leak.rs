//! With opaque walls, no light outside a sealed room changes any sample inside it.

use std::collections::BTreeSet;

use fastrand::Rng;
use tilewire_light::{Light, Settings, Texture};

use crate::world::{Cell, WHITE, World, color, for_each_seed, random_light, tiles};

const SIZE: [u32; 2] = [14, 14];

/// A GPU's linear filter, at `2 * tile + 0.5 + fraction`. Nothing is rounded.
pub(crate) fn gpu_sample(texture: &Texture, tile: [i32; 2], fraction: [f64; 2]) -> [f64; 3] {
    let size = texture.size();
    let taps = |axis: usize| {
        let at = 2.0 * f64::from(tile[axis] - texture.origin()[axis]) + 0.5 + fraction[axis];
        let (first, part) = ((at - 0.5).floor(), (at - 0.5).fract());
        let clamp = |texel: f64| (texel as u32).min(size[axis] - 1);
        [(clamp(first), 1.0 - part), (clamp(first + 1.0), part)]
    };
    [0, 1, 2].map(|channel| {
        let value = |x, y| f64::from(texture.rgba()[(4 * (y * size[0] + x) + channel) as usize]);
        let row = |y| {
            taps(0)
                .iter()
                .map(|&(x, weight)| weight * value(x, y))
                .sum::<f64>()
        };
        taps(1).iter().map(|&(y, weight)| weight * row(y)).sum()
    })
}

fn random_room(rng: &mut Rng) -> BTreeSet<[i32; 2]> {
    let mut at = [7, 7];
    let walk = (0..rng.u32(1..40)).map(|_| {
        let axis = rng.usize(..2);
        at[axis] = (at[axis] + rng.i32(-1..=1)).clamp(2, 11);
        at
    });
    walk.collect()
}

/// Walls one tile thick. Without `corners`, they touch only diagonally wherever they turn.
fn seal(room: &BTreeSet<[i32; 2]>, corners: bool) -> World {
    let mut world = World::default();
    for &[x, y] in room {
        let around = tiles([x - 1, y - 1], [3, 3]).filter(|at| corners || at[0] == x || at[1] == y);
        world.cells.extend(
            around
                .filter(|at| !room.contains(at))
                .map(|at| (at, Cell::WALL)),
        );
    }
    world
}

fn light_outside(world: &mut World, room: &BTreeSet<[i32; 2]>, rng: &mut Rng) {
    world.sky = color(rng);
    for at in tiles([0, 0], SIZE).filter(|at| !room.contains(at)) {
        // Lights go right up to a tile's edges, and into the walls too.
        let position = at.map(|at| f64::from(at) + [0.0, rng.f64(), 0.999_999][rng.usize(..3)]);
        match rng.u32(..12) {
            0 | 1 => world.lights.push(Light::new(position, WHITE).unwrap()),
            2 => _ = world.exposed.insert(at),
            3 => {
                _ = world.cells.entry(at).or_insert(Cell {
                    glow: WHITE,
                    ..Cell::AIR
                })
            }
            _ => {}
        }
    }
}

#[test]
fn no_sample_in_a_sealed_room_depends_on_the_light_outside() {
    for_each_seed(500, |rng| {
        let settings = Settings::default()
            .reach(rng.u32(4..10))
            .wall_depth(rng.u32(1..5));
        let room = random_room(rng);
        let mut world = seal(&room, rng.bool());
        let is_dark = rng.u32(..4) > 0;
        if !is_dark {
            let inside = rng.choice(&room).unwrap();
            world
                .lights
                .push(Light::at_tile(*inside, color(rng).map(|part| part / 2)));
        }
        let mut before = world.lit([0, 0], SIZE, settings);
        light_outside(&mut world, &room, rng);
        world.lights.push(random_light(rng, [14, 1]));
        let mut after = world.lit([0, 0], SIZE, settings);

        let (before, after) = (before.smooth(), after.smooth());
        assert_ne!(before.rgba(), after.rgba());
        for &tile in &room {
            for fraction in [
                [0.0, 0.0],
                [1.0, 0.0],
                [0.0, 1.0],
                [1.0, 1.0],
                [rng.f64(), rng.f64()],
            ] {
                let sample = gpu_sample(&after, tile, fraction);
                assert_eq!(sample, gpu_sample(&before, tile, fraction), "{tile:?}");
                assert!(!is_dark || sample == [0.0; 3]);
            }
        }
    });
}
