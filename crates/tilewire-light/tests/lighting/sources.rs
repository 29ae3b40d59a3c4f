use tilewire_light::{Light, LightMap, Settings, daylight};

use crate::world::{Cell, WHITE, World, for_each_seed, random_light, random_settings, red, tiles};

/// The window's red levels as a light moves from `start` by `step`, until it meets a wall.
fn carry(world: &mut World, start: [f64; 2], step: [f64; 2], steps: u32) -> Vec<Vec<u8>> {
    let mut map = LightMap::new([12, 12], Settings::default().reach(8)).unwrap();
    let path = (0..steps).map(|n| [0, 1].map(|axis| start[axis] + f64::from(n) * step[axis]));
    let frames = path.map_while(|position| {
        world.lights = vec![Light::new(position, [255, 0, 0]).unwrap()];
        world.update(&mut map, [0, 0]);
        let levels = tiles([0, 0], [12, 12]).map(|at| red(&map, at)).collect();
        (!world.cell(position.map(|at| at as i32)).is_wall).then_some(levels)
    });
    frames.collect()
}

fn largest_change(frames: &[Vec<u8>]) -> u8 {
    let pairs = frames
        .windows(2)
        .flat_map(|pair| pair[0].iter().zip(&pair[1]));
    pairs.map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
}

#[test]
fn a_carried_torch_neither_steps_nor_flickers() {
    // Each step is worth one level.
    let frames = carry(&mut World::default(), [4.2, 5.8], [1.0 / 32.0, 0.0], 70);
    assert_eq!(largest_change(&frames), 1);
    for (n, [x, _]) in tiles([0, 0], [12, 12]).enumerate() {
        let levels = || frames.iter().map(|frame| frame[n]);
        assert!(
            x < 6 || levels().is_sorted(),
            "tile {n} dims as the torch nears"
        );
        assert!(
            x > 3 || levels().rev().is_sorted(),
            "tile {n} brightens as it leaves"
        );
    }
}

#[test]
fn a_torch_carried_among_walls_does_not_step() {
    for_each_seed(12, |rng| {
        let mut world = World::default();
        let walls = tiles([0, 0], [12, 12]).filter(|&[_, y]| y != 5 && rng.u32(..4) == 0);
        world.cells.extend(walls.map(|at| (at, Cell::WALL)));
        // Across a tile's centre line and its edge, where the tiles that it lights directly change.
        for start in [5.48, 5.98] {
            let frames = carry(&mut world, [start, 5.0 + rng.f64()], [1.0 / 256.0, 0.0], 10);
            assert!(frames.len() == 10 && largest_change(&frames) <= 1);
        }
    });
}

#[test]
fn a_torch_carried_through_water_and_glass_does_not_step() {
    for_each_seed(300, |rng| {
        let absorbing = Cell {
            absorption: [rng.u8(10..150); 3],
            ..Cell::AIR
        };
        let kinds = [Cell::AIR, Cell::AIR, absorbing, absorbing, Cell::WALL];
        let mut world = World::default();
        for at in tiles([2, 2], [8, 8]) {
            let is_on_the_way = tiles([5, 5], [2, 2]).any(|tile| tile == at);
            let kind = rng.usize(..if is_on_the_way { 4 } else { 5 });
            world.cells.insert(at, kinds[kind]);
        }
        // Across a tile's centre line or its edge, near a corner.
        let (mut start, mut step, axis) = ([5.7 + 0.6 * rng.f64(); 2], [0.0; 2], rng.usize(..2));
        (start[axis], step[axis]) = (if rng.bool() { 5.4999 } else { 5.9999 }, 0.0002);
        let frames = carry(&mut world, start, step, 2);
        assert!(frames.len() == 2 && largest_change(&frames) <= 1);
    });
}

#[test]
fn a_light_at_a_centre_matches_a_glowing_tile() {
    for_each_seed(20, |rng| {
        let mut world = World::default();
        let walls = tiles([-5, -5], [11, 11]).filter(|_| rng.u32(..4) == 0);
        world.cells.extend(walls.map(|at| (at, Cell::WALL)));
        let mut glowing = world.clone();
        glowing.cells.insert(
            [0, 0],
            Cell {
                glow: WHITE,
                ..Cell::AIR
            },
        );
        world.cells.remove(&[0, 0]);
        world.lights.push(Light::at_tile([0, 0], WHITE));
        let [a, b] = [world, glowing].map(|w| w.lit([-5, -5], [11, 11], Settings::default()));
        assert!(tiles([-5, -5], [11, 11]).all(|at| red(&a, at).abs_diff(red(&b, at)) <= 1));
    });
}

#[test]
fn inside_a_wall_a_light_is_dark_but_a_glow_shines_out() {
    let mut world = World::with_light([0.99, 0.5]);
    world.cells.insert(
        [0, 0],
        Cell {
            glow: [0, 100, 0],
            ..Cell::WALL
        },
    );
    let map = world.lit([0, 0], [2, 1], Settings::default().reach(17));
    assert_eq!(map.light_at([0, 0]), Some([0, 100, 0]));
    assert_eq!(map.light_at([1, 0]), Some([0, 85, 0]));
}

#[test]
fn the_sky_shines_down_a_shaft_in_the_colour_of_the_hour() {
    let mut world = World::default();
    world.exposed.extend(tiles([0, -30], [1, 60]));
    let mut map = LightMap::new([3, 1], Settings::default().reach(51)).unwrap();
    for hour in [0.0, 6.0, 12.0] {
        world.sky = daylight(hour);
        world.update(&mut map, [0, 0]);
        assert_eq!(map.light_at([0, 0]), Some(world.sky));
        assert_eq!(map.light_at([2, 0]), Some(world.sky.map(|part| part - 10)));
    }
}

#[test]
fn a_light_outside_the_window_shines_in() {
    let map = World::with_light([-14.5, 0.5]).lit([0, 0], [2, 1], Settings::default());
    assert_eq!([red(&map, [0, 0]), red(&map, [1, 0])], [16, 0]);
}

#[test]
fn scrolling_changes_no_value() {
    for_each_seed(20, |rng| {
        let (settings, whole) = (random_settings(rng), [50, 40]);
        let mut world = World::random(rng, whole);
        world.lights = (0..8).map(|_| random_light(rng, whole)).collect();
        let mut all = world.lit([0, 0], whole, settings);
        let size = [rng.u32(1..20), rng.u32(1..10)];
        let mut map = LightMap::new(size, settings).unwrap();
        for _ in 0..4 {
            let origin = [rng.i32(0..30), rng.i32(0..30)];
            world.update(&mut map, origin);
            assert!(tiles(origin, size).all(|at| map.light_at(at) == all.light_at(at)));
            let (part, all) = (map.smooth(), all.smooth());
            for (n, row) in part.rgba().chunks(8 * size[0] as usize).enumerate() {
                let start = 4 * ((2 * origin[1] as usize + n) * 100 + 2 * origin[0] as usize);
                assert_eq!(row, &all.rgba()[start..][..row.len()]);
            }
        }
    });
}

#[test]
fn a_far_place_is_lit_like_a_near_one() {
    let texture_at = |start: i32| {
        let mut world = World::with_light([f64::from(start) + 2.25, f64::from(start) + 3.75]);
        world.cells.insert([start + 3, start + 3], Cell::WALL);
        let mut map = world.lit([start; 2], [6, 6], Settings::default());
        map.smooth().rgba().to_vec()
    };
    for start in [-500_000, i32::MIN, i32::MAX - 5] {
        assert_eq!(texture_at(start), texture_at(0));
    }
}
