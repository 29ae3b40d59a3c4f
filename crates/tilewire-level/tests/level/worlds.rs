use serde_json::json;
use tilewire_level::{Direction, ErrorKind, Level, YAxis};

use crate::support::{ldtk_level, ldtk_project, load, load_with, tmx};

fn neighbours(level: &Level) -> Vec<(usize, Direction, [f64; 2])> {
    level
        .neighbours
        .iter()
        .map(|next| (next.level, next.direction, next.offset))
        .collect()
}

#[test]
fn levels_that_touch_are_neighbours() {
    let placed = |name, size, [x, y, depth]: [i32; 3]| {
        let mut level = ldtk_level(name, size, &[]);
        (level["worldX"], level["worldY"], level["worldDepth"]) =
            (x.into(), y.into(), depth.into());
        level
    };
    let text = ldtk_project(&[
        placed("Home", [64, 64], [0, 0, 0]),
        placed("East", [32, 32], [64, 16, 0]),
        placed("Sky", [64, 16], [-16, -16, 0]),
        placed("Corner", [16, 16], [-16, 64, 0]),
        placed("Attic", [16, 16], [0, 0, 1]),
        placed("Apart", [16, 16], [0, 65, 0]),
    ])
    .to_string();
    let up = load(&[("a.ldtk", &text)]).unwrap();
    assert_eq!(
        neighbours(&up.levels[0]),
        [
            (1, Direction::Right, [4.0, 1.0]),
            (2, Direction::Above, [-1.0, 4.0]),
            (3, Direction::BelowLeft, [-1.0, -1.0]),
            (4, Direction::InFront, [0.0, 3.0]),
        ]
    );
    assert_eq!(up.levels[1].world_position, [4.0, -3.0]);
    let down = load_with(YAxis::Down, &[("a.ldtk", &text)]).unwrap();
    assert_eq!(
        neighbours(&down.levels[2]),
        [(0, Direction::Below, [1.0, 1.0])]
    );
}

#[test]
fn each_world_has_its_own_layout() {
    let levels = [
        ldtk_level("Start", [32, 16], &[]),
        ldtk_level("End", [16, 48], &[]),
    ];
    let mut text = ldtk_project(&[]);
    text["worlds"] = json!([
        { "identifier": "Row", "worldLayout": "LinearHorizontal", "levels": levels },
        { "identifier": "Well", "worldLayout": "LinearVertical", "levels": levels },
    ]);
    let project = load(&[("a.ldtk", &text.to_string())]).unwrap();
    assert_eq!(
        neighbours(project.level("Start").unwrap()),
        [(1, Direction::Right, [2.0, -2.0])]
    );
    assert_eq!(
        neighbours(project.level("well/start").unwrap()),
        [(3, Direction::Below, [0.0, -3.0])]
    );
    let error = project.level("Middle").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoSuchLevel);
    assert!(
        error
            .to_string()
            .ends_with("Row/Start, Row/End, Well/Start, Well/End"),
        "{error}"
    );
}

#[test]
fn a_tiled_world_lists_its_maps_or_matches_their_names() {
    let world = json!({
        "maps": [{ "fileName": "rooms/hub.tmx", "x": -32, "y": 0 }],
        "patterns": [{ "regexp": r"at-(\d+)-(\d+)\.tmx", "multiplierX": 32, "multiplierY": 32 }],
    })
    .to_string();
    let map = tmx([2, 2], "", "");
    let files = [
        ("a.world", world.as_str()),
        ("rooms/hub.tmx", &map),
        ("at-0-0.tmx", &map),
        ("at-0-1.tmx", &map),
        ("at-0-1.tmx.bak", "old"),
    ];
    let project = load(&files).unwrap();
    assert_eq!(
        Vec::from_iter(project.levels.iter().map(|level| &level.name)),
        ["hub", "at-0-0", "at-0-1"]
    );
    assert_eq!(
        neighbours(&project.levels[1]),
        [
            (0, Direction::Left, [-2.0, 0.0]),
            (2, Direction::Below, [0.0, -2.0])
        ]
    );

    let folder = tempfile::TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("rooms")).unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let on_disk = tilewire_level::load(folder.path().join("a.world")).unwrap();
    assert_eq!(
        neighbours(&on_disk.levels[1]),
        neighbours(&project.levels[1])
    );
}
