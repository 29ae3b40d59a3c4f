use tilewire_light::Settings;

use crate::world::{Cell, WHITE, World, red, tiles};

#[test]
fn light_travels_within_three_percent_of_the_straight_line() {
    for (reach, position) in [
        (16, [0.5, 0.5]),
        (16, [0.0, 0.2]),
        (63, [0.5, 0.5]),
        (64, [0.8, 0.3]),
    ] {
        let (origin, size) = ([-(reach as i32); 2], [2 * reach + 1; 2]);
        let map = World::with_light(position).lit(origin, size, Settings::default().reach(reach));
        for at in tiles(origin, size) {
            let [dx, dy] = [0, 1].map(|axis| f64::from(at[axis]) + 0.5 - position[axis]);
            let fade = (dx * dx + dy * dy).sqrt() * 255.0 / f64::from(reach);
            let level = |detour: f64| (255.0 - fade * detour).round() as u8;
            let found = red(&map, at);
            assert!(
                (level(1.03)..=level(0.995)).contains(&found),
                "{at:?}: {found}"
            );
        }
    }
}

#[test]
fn nothing_passes_between_walls_that_touch_at_a_corner() {
    for position in [[4.5, 5.5], [4.999, 5.0], [4.9, 5.1]] {
        let mut world = World::with_light(position);
        world.cells.extend((-40..40).map(|n| ([n, n], Cell::WALL)));
        let map = world.lit([0, 0], [10, 10], Settings::default());
        for [x, y] in tiles([0, 0], [10, 10]) {
            assert_eq!(red(&map, [x, y]) == 0, x > y, "{x}, {y}");
        }
    }
}

#[test]
fn no_move_skips_a_pane_of_stained_glass() {
    let glass = Cell {
        absorption: [0, 255, 255],
        ..Cell::AIR
    };
    for slope in [0, 1] {
        let mut world = World::with_light([4.9, 5.1]);
        let pane = |y| 5 + slope * (y - 5);
        world.cells.extend((-40..40).map(|y| ([pane(y), y], glass)));
        let map = world.lit([0, 0], [10, 10], Settings::default());
        for at in tiles([0, 0], [10, 10]).filter(|&[x, y]| x > pane(y)) {
            assert!(matches!(map.light_at(at), Some([1..=255, 0, 0])), "{at:?}");
        }
    }
}

#[test]
fn water_takes_its_share_of_each_colour() {
    let mut world = World::with_light([0.5, 0.5]);
    world.fill(
        [1, -20],
        [20, 40],
        Cell {
            absorption: [30, 10, 0],
            ..Cell::AIR
        },
    );
    let map = world.lit([0, 0], [8, 1], Settings::default().reach(17));
    assert_eq!(map.light_at([0, 0]), Some(WHITE));
    assert_eq!(
        map.light_at([4, 0]),
        Some([255 - 4 * 45, 255 - 4 * 25, 255 - 4 * 15])
    );
}

#[test]
fn light_follows_a_winding_tunnel_to_its_end() {
    let mut world = World::with_light([0.5, 0.5]);
    world.fill([-1, -1], [33, 5], Cell::WALL);
    for turn in 0..15 {
        world.fill([2 * turn, 0], [1, 3], Cell::AIR);
        world
            .cells
            .insert([2 * turn + 1, 2 - 2 * (turn % 2)], Cell::AIR);
    }
    let map = world.lit([0, 0], [31, 3], Settings::default().reach(51));
    // Fourteen bends of two diagonals each, and one tile to the first.
    let length = 1.0 + 28.0 * 2_f64.sqrt();
    assert_eq!(red(&map, [28, 1]), (255.0 - 5.0 * length).round() as u8);
}
