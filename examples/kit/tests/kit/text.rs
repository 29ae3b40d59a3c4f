use tempfile::TempDir;
use tilewire_collide::{Aabb, Shape, Size, TilePos, Tiles};
use tilewire_kit::Level;

use crate::{assert_refused, load, load_path, picture, player};

#[test]
fn every_glyph_is_its_shape() {
    let level = Level::from_text("all", r"# .-=/\_").unwrap();
    let shapes: Vec<_> = level.positions().map(|tile| level.shape(tile)).collect();
    let (empty, one_way) = (Shape::EMPTY, Shape::ONE_WAY);
    let (right, left) = (Shape::FLOOR_RISING_RIGHT, Shape::FLOOR_RISING_LEFT);
    assert_eq!(
        shapes,
        [
            Shape::SOLID,
            empty,
            empty,
            one_way,
            one_way,
            right,
            left,
            Shape::HALF_BOTTOM
        ]
    );
}

#[test]
fn files_as_people_save_them_read_alike() {
    for text in [
        "#...\n#..-\n####",
        "#...\r\n#..-\r\n####\r\n",
        "\u{feff}#...\n#..-\n####\n",
        "#...  \n#..-\t\n#### \n",
        "\n\r\n#...\n#..-\n####\n\n  \n",
        "#\n#  -\n####\n",
    ] {
        assert_eq!(
            picture(&load("a.txt", text, &[]).unwrap()),
            "#   |#  -|####",
            "{text:?}"
        );
    }
    let utf16 = "\u{feff}#.\r\n#.\r\n".encode_utf16();
    let bytes = Vec::from_iter(utf16.flat_map(u16::to_le_bytes));
    assert_eq!(picture(&load("a.txt", bytes, &[]).unwrap()), "# |# ");
}

#[test]
fn rows_of_spaces_above_the_ground_are_sky() {
    assert_eq!(
        picture(&load("a.txt", "  \n\n##\n", &[]).unwrap()),
        "  |  |##"
    );
}

#[test]
fn the_outside_is_solid_and_stays_so() {
    let mut level = Level::from_text("open", "..\n..").unwrap();
    for outside in [[-1, 0], [2, 0], [0, -1], [0, 2], [i32::MAX, i32::MIN]].map(TilePos::from) {
        assert!(!level.set(outside, Shape::EMPTY));
        assert_eq!(level.shape(outside), Shape::SOLID);
    }
    assert!(level.set(TilePos::new(1, 0), Shape::SOLID));
    assert!(!level.set(TilePos::new(1, 0), Shape::SOLID));
    assert_eq!(picture(&level), " #|  ");
}

#[test]
fn spawns_stand_on_floors_in_the_roomiest_cave() {
    let level = Level::from_text("caves", ".#....\n.#....\n##-...\n##.../").unwrap();
    let standing = |x, y| Aabb::from_tiles(x, y, 0.75, 1.75).unwrap();
    let expected = [
        standing(2.125, 0.25),
        standing(3.125, 2.25),
        standing(4.125, 2.25),
    ];
    assert_eq!(level.spawns(player()), expected);
    let wide = Aabb::from_tiles(3.25, 1.0, 1.5, 3.0).unwrap();
    assert_eq!(level.spawns(Size::from_tiles(1.5, 3.0).unwrap()), [wide]);
}

#[test]
fn a_floor_of_only_slopes_and_half_tiles_has_room() {
    let level = load("a.txt", "...\n...\n\\_/", &[]).unwrap();
    let above = [0.125, 1.125, 2.125].map(|x| Aabb::from_tiles(x, 0.25, 0.75, 1.75).unwrap());
    assert_eq!(level.spawns(player()), above);
}

#[test]
fn a_refusal_names_its_cause() {
    assert_refused(
        load("a.txt", "\n###\n#x#", &[]),
        "a.txt: line 3, column 2: 'x' is not a tile",
    );
    assert_refused(load("a.txt", "#\u{1b}#", &[]), r"'\u{1b}' is not a tile");
    assert_refused(load("a.txt", " \n\n", &[]), "the map is empty");
    assert_refused(
        load("a.txt", "###\n#.#\n###", &[]),
        "no room for a player, who needs 1 by 2",
    );
    assert_refused(load("a.txt", b"\x89PNG", &[]), "not UTF-8");
    assert_refused(
        load("a.txt", ".\n.", &["--layer", "Walls"]),
        "this is a text map",
    );
    assert_refused(
        load_path("no/such.txt".as_ref(), &[]),
        "no/such.txt: cannot read it",
    );
}

#[test]
fn maps_past_a_limit_are_refused() {
    assert_refused(
        load("a.txt", "#".repeat(65_537), &[]),
        "65537 by 1 tiles is past the limit",
    );
    let ragged = "#".repeat(5000) + &"\n#".repeat(4999);
    assert_refused(
        load("a.txt", ragged, &[]),
        "5000 by 5000 tiles is past the limit",
    );

    let folder = TempDir::new().unwrap();
    let path = folder.path().join("huge.txt");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(129 << 20)
        .unwrap();
    assert_refused(load_path(&path, &[]), "larger than the limit of 128 MiB");
}
