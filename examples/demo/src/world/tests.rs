use super::*;

/// One player in a cell, 0.125 tiles from the wall that it faces.
fn cell() -> World {
    let level = Level::from_text("cell", "#.#\n#.#\n###").unwrap();
    World::new(level, 1, Rates::default(), 1)
}

fn run(world: &mut World, steps: u32, input: Input) -> u64 {
    (0..steps).for_each(|_| world.step([input].into_iter()).unwrap());
    world.hash().unwrap()
}

#[test]
fn a_body_in_a_wall_is_counted_at_every_step() {
    let mut world = cell();
    world.level.set(TilePos::new(1, 1), Shape::SOLID);
    run(&mut world, 3, Input::default());
    assert_eq!(world.bodies_in_walls, 3);
}

#[test]
fn the_hash_covers_bodies_and_tiles_but_not_time() {
    let (mut world, idle) = (cell(), Input::default());
    let at_the_wall = run(&mut world, 5, idle);
    assert_ne!(at_the_wall, cell().hash().unwrap());
    assert_eq!(world.distance_travelled, 0.125);
    assert_eq!(run(&mut world, 60, idle), at_the_wall);

    assert_ne!(run(&mut world, 1, Input { dig: true, ..idle }), at_the_wall);
    assert_eq!(world.edits, [TileSet { x: 2, y: 0, id: 0 }]);
}

#[test]
fn a_bullet_does_not_jump_a_thin_wall() {
    let (mut world, idle) = (cell(), Input::default());
    world.level = Level::from_text("range", "#.#...\n#.#...").unwrap();
    run(&mut world, 1, Input { fire: true, ..idle });
    assert_eq!((world.shots, world.bullets.len()), (1, 0));
}
