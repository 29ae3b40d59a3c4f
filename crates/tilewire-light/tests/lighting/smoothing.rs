use tilewire_light::Settings;

use crate::leak::gpu_sample;
use crate::world::{Cell, WHITE, World, for_each_seed, random_light, random_settings, tiles};

#[test]
fn each_corner_is_the_mean_of_the_open_tiles_that_connect_around_it() {
    for_each_seed(20, |rng| {
        let size = [rng.u32(3..40), 12];
        let mut world = World::random(rng, size);
        world.lights = (0..4).map(|_| random_light(rng, size)).collect();
        let map = world.lit([0, 0], size, random_settings(rng));
        let mut smoothed = map.clone();
        let texture = smoothed.smooth();
        let is_open = |at: &[i32; 2]| !world.cell(*at).is_wall;
        for [x, y] in tiles([1, 1], size.map(|side| side - 2)).filter(is_open) {
            for [dx, dy] in [[-1, -1], [1, -1], [-1, 1], [1, 1]] {
                let mut around = vec![[x, y], [x + dx, y], [x, y + dy]];
                around.retain(is_open);
                if around.len() > 1 {
                    around.extend(Some([x + dx, y + dy]).filter(is_open));
                }
                let found = gpu_sample(&texture, [x, y], [dx, dy].map(|d| f64::from(d > 0)));
                for (channel, found) in found.into_iter().enumerate() {
                    let levels = around.iter().map(|&at| map.light_at(at).unwrap()[channel]);
                    let mean = levels.map(f64::from).sum::<f64>() / around.len() as f64;
                    assert!((found - mean).abs() <= 1.0, "{x}, {y}: {found} for {mean}");
                }
            }
        }
    });
}

#[test]
fn a_thin_wall_is_lit_on_its_lit_side_only() {
    let mut world = World {
        sky: WHITE,
        ..World::default()
    };
    world.fill([1, -40], [1, 80], Cell::WALL);
    world.exposed.extend(tiles([-1, -9], [2, 18]));
    let mut map = world.lit([0, 0], [3, 1], Settings::default());
    let texture = map.smooth();
    let across = [0.5, 1.0, 1.25, 1.75, 2.0].map(|x| texture.sample([x, 0.3]).unwrap()[0]);
    assert_eq!(across, [255, 255, 191, 64, 0]);
}

#[test]
fn a_corner_at_a_diagonal_seal_has_two_values() {
    let mut world = World {
        sky: WHITE,
        ..World::default()
    };
    world.cells.extend((-40..40).map(|n| ([n, n], Cell::WALL)));
    world.exposed.insert([0, 1]);
    let mut map = world.lit([0, 0], [2, 2], Settings::default());
    let texture = map.smooth();
    let around = [[0.999, 0.999], [1.0, 0.999], [0.999, 1.0], [1.0, 1.0]];
    assert_eq!(
        around.map(|at| texture.sample(at).unwrap()[0]),
        [255, 0, 255, 255]
    );
}

#[test]
fn a_world_upside_down_gives_the_texture_upside_down() {
    for_each_seed(10, |rng| {
        let (size, settings) = ([20, 12], random_settings(rng));
        let mut world = World::random(rng, size);
        let mut flipped = World {
            cells: world
                .cells
                .iter()
                .map(|(&[x, y], &cell)| ([x, 11 - y], cell))
                .collect(),
            exposed: world.exposed.iter().map(|&[x, y]| [x, 11 - y]).collect(),
            ..world.clone()
        };
        world.lights = World::with_light([7.25, 3.125]).lights;
        flipped.lights = World::with_light([7.25, 12.0 - 3.125]).lights;
        let [mut a, mut b] = [world, flipped].map(|world| world.lit([0, 0], size, settings));
        assert!(
            a.smooth()
                .rgba()
                .chunks(160)
                .eq(b.smooth().rgba().chunks(160).rev())
        );
    });
}

#[test]
fn the_texture_reports_its_size_and_its_mapping() {
    let mut map = World::with_light([-2.2, 8.9]).lit([-4, 7], [5, 3], Settings::default());
    let texture = map.smooth();
    assert_eq!(texture.origin(), [-4, 7]);
    assert_eq!((texture.size_in_tiles(), texture.size()), ([5, 3], [10, 6]));
    assert_eq!(texture.rgba().len(), 10 * 6 * 4);
    assert!(texture.rgba().chunks(4).all(|texel| texel[3] == 255));
    assert_eq!(texture.texel_position([-2.75, 9.5]), Some([2.75, 5.0]));
    let expected = gpu_sample(&texture, [-3, 9], [0.25, 0.6]).map(|part| part.round() as u8);
    assert_eq!(texture.sample([-2.75, 9.6]), Some(expected));
    for outside in [[-4.01, 8.0], [1.0, 8.0], [0.0, 10.0], [f64::NAN, 8.0]] {
        assert_eq!(texture.sample(outside), None);
    }
    assert_eq!([map.light_at([1, 8]), map.light_at([0, 6])], [None; 2]);
}

#[test]
fn a_position_a_hair_inside_the_window_is_sampled() {
    let mut map = World::with_light([-0.5, -0.5]).lit([-1, -1], [1, 1], Settings::default());
    let texture = map.smooth();
    assert_eq!(texture.sample([-1e-300; 2]), Some([241; 3]));
}
