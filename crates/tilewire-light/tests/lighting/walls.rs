use tilewire_light::Settings;

use crate::world::{Cell, World, red};

/// The row of a light at x = 0, through a wall that starts at x = 2. Air takes 15 a tile.
fn row_through_wall(thickness: u32, settings: Settings) -> [u8; 8] {
    let mut world = World::with_light([0.5, 0.5]);
    world.fill([2, -40], [thickness, 80], Cell::WALL);
    let map = world.lit([0, 0], [8, 1], settings.reach(17));
    std::array::from_fn(|x| red(&map, [x as i32, 0]))
}

#[test]
fn the_face_takes_the_light_beside_it_and_fades_as_deep_as_set() {
    let row = |depth| row_through_wall(9, Settings::default().wall_depth(depth));
    assert_eq!(row(1), [255, 240, 240, 0, 0, 0, 0, 0]);
    assert_eq!(row(3), [255, 240, 240, 155, 70, 0, 0, 0]);
    assert_eq!(row(5), [255, 240, 240, 189, 138, 87, 36, 0]);
}

#[test]
fn the_fade_never_comes_out_behind() {
    let row = row_through_wall(2, Settings::default().wall_depth(15));
    assert_eq!(row, [255, 240, 240, 223, 0, 0, 0, 0]);
}

#[test]
fn walls_let_through_what_is_set() {
    let behind = |thickness, transmission| {
        let settings = Settings::default().wall_transmission(transmission);
        row_through_wall(thickness, settings)[4]
    };
    assert_eq!(behind(1, 0), 0);
    assert_eq!(behind(1, 200), 195 - 55);
    assert_eq!(behind(2, 200), 195 - 2 * 55);
    assert_eq!(behind(2, 255), 195);
}

#[test]
fn a_wall_between_two_lights_takes_the_brighter_of_each_colour() {
    let mut world = World::default();
    world.cells.insert(
        [0, 0],
        Cell {
            glow: [200, 10, 90],
            ..Cell::AIR
        },
    );
    world.fill([1, -40], [1, 80], Cell::WALL);
    world.cells.insert(
        [2, 0],
        Cell {
            glow: [50, 120, 90],
            ..Cell::AIR
        },
    );
    let map = world.lit([0, 0], [3, 1], Settings::default());
    assert_eq!(map.light_at([1, 0]), Some([200, 120, 90]));
}
