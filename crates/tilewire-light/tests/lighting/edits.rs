use tilewire_light::{Light, LightMap, Settings, Tile, daylight};

use crate::world::{
    Cell, WHITE, World, color, for_each_seed, random_light, random_settings, tiles,
};

#[test]
fn any_changes_give_exactly_the_result_of_a_full_pass() {
    for_each_seed(10, |rng| {
        let (settings, whole, size) = (random_settings(rng), [64, 40], [44, 20]);
        let (mut world, mut origin) = (World::random(rng, whole), [10, 10]);
        let mut map = world.lit(origin, size, settings);
        for _ in 0..40 {
            let at = whole.map(|side| rng.i32(0..side as i32));
            match rng.u32(..20) {
                0 => origin[rng.usize(..2)] += rng.i32(-3..4),
                1 => world.sky = color(rng),
                2..6 => world.lights.push(random_light(rng, whole)),
                6..8 if !world.lights.is_empty() => _ = world.lights.remove(0),
                8 => world.exposed.extend(tiles(at, [1, 9])),
                9 => world.exposed.retain(|tile| tile[0] != at[0]),
                10..12 => world.fill(
                    at,
                    [1, 1],
                    Cell {
                        glow: color(rng),
                        ..world.cell(at)
                    },
                ),
                _ => world.fill(at, [1, rng.u32(1..4)], Cell::random(rng, 50)),
            }
            map.mark_edited(at);
            if rng.bool() {
                continue;
            }
            world.update(&mut map, origin);
            let mut full = world.lit(origin, size, settings);
            assert!(tiles(origin, size).all(|at| map.light_at(at) == full.light_at(at)));
            assert!(rng.bool() || map.smooth().rgba() == full.smooth().rgba());
        }
    });
}

#[test]
fn an_edit_relights_only_its_surroundings() {
    let mut world = World::with_light([100.5, 60.5]);
    let mut map = LightMap::new([200, 130], Settings::default()).unwrap();
    let everything = world.update(&mut map, [0, 0]);
    assert_eq!(world.update(&mut map, [0, 0]), 0);

    map.mark_edited([101, 60]);
    map.mark_edited([9000, 60]);
    assert_eq!(world.update(&mut map, [0, 0]), 0, "nothing has changed");

    world.cells.insert([101, 60], Cell::WALL);
    map.mark_edited([101, 60]);
    assert!((1..everything / 10).contains(&world.update(&mut map, [0, 0])));
}

#[test]
fn a_roof_far_above_the_window_takes_its_sky() {
    let mut map = LightMap::new([1, 4], Settings::default()).unwrap();
    map.set_sky(WHITE);
    for (roof, expected) in [(i32::MIN, WHITE), (900, [0; 3])] {
        map.mark_edited([0, 900]);
        map.update([0, 0], |_, _| Tile::AIR, |x, y| x == 0 && y > roof);
        assert_eq!(map.light_at([0, 2]), Some(expected));
    }
}

#[test]
fn a_new_level_is_read_once_it_is_reported() {
    let mut map = World::default().lit([0, 0], [4, 4], Settings::default());
    map.mark_all_edited();
    map.update([0, 0], |_, _| Tile::AIR.glowing(WHITE), |_, _| false);
    assert_eq!(map.smooth().rgba(), [255; 8 * 8 * 4]);
}

#[test]
fn no_frame_allocates() {
    let mut map = LightMap::new([30, 20], Settings::default()).unwrap();
    let allocations = allocation_counter::measure(|| {
        for frame in 0..12 {
            let tile_at = |x, y| {
                if (x + y + frame) % 7 == 0 {
                    Tile::WALL
                } else {
                    Tile::AIR
                }
            };
            map.set_sky(daylight((frame / 4 * 3) as f32));
            map.set_lights((0..frame).map(|n| Light::at_tile([n + frame, 9], WHITE)));
            map.mark_edited([frame, 5]);
            assert!(map.update([frame / 3, 0], tile_at, |_, y| y > 15) > 0);
            map.smooth();
        }
    });
    assert_eq!(allocations.count_total, 0);
}
