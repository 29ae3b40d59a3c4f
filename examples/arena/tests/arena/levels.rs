use tilewire::collide::overlap;
use tilewire_arena::{BUILT_IN_LEVEL, Layout, Lift, Tile};
use tilewire_kit::Level;

#[test]
fn the_built_in_level_has_a_lift_up_its_middle_and_room_for_all() {
    let level = Level::from_text("arena", BUILT_IN_LEVEL).unwrap();
    let layout = Layout::of(&level);
    let lift = Lift {
        floor: [27, 24],
        rise: 18,
    };
    assert_eq!(layout.lift, Some(lift));
    assert!(layout.spawns.len() >= 8 && layout.pickups.len() >= 8);
    for &spawn in &layout.spawns {
        assert_eq!(overlap(&level, spawn), Ok(None));
        assert!(!layout.pickups.iter().any(|(at, _)| at.overlaps(spawn)));
    }
}

#[test]
fn the_smallest_level_has_a_spawn_and_nothing_else() {
    let layout = Layout::of(&Level::from_text("cell", ".\n.").unwrap());
    assert_eq!(
        (layout.spawns.len(), layout.pickups.len(), layout.lift),
        (1, 0, None)
    );
}

#[test]
fn only_small_free_standing_piles_are_crates() {
    let map = r"
..........#.....##..
..#.......#.........
..##......#...../#\.
.###.####.#.#../###\
####################";
    let level = Level::from_text("piles", map).unwrap();
    let world = Layout::of(&level).into_world(&level);
    let crates = level
        .positions()
        .filter(|&tile| world.terrain.tile(tile) == Some(Tile::Crate));
    let crates: Vec<[i32; 2]> = crates.map(Into::into).collect();
    assert_eq!(
        crates,
        [[2, 1], [2, 2], [3, 2], [1, 3], [2, 3], [3, 3], [12, 3]]
    );
}
