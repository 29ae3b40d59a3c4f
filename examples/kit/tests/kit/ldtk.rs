use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use tilewire_kit::Level;

use crate::{assert_refused, load, load_path, picture};

const LAYERS: &str =
    "the file's layers are: Things (Entities), Decor (IntGrid), Collisions (IntGrid)";
const EACH_VALUE: &str = "00000|01234";

/// A layer whose cells are the digits of `rows`.
fn layer(name: &str, kind: &str, rows: &str) -> Value {
    let cells: Vec<_> = rows
        .chars()
        .filter_map(|digit| digit.to_digit(10))
        .collect();
    let height = rows.split('|').count();
    json!({
        "__identifier": name, "__type": kind,
        "__cWid": cells.len() / height, "__cHei": height, "intGridCsv": cells,
    })
}

fn level(name: &str, collisions: &str) -> Value {
    let layers = [
        layer("Things", "Entities", ""),
        layer("Decor", "IntGrid", "10|10"),
        layer("Collisions", "IntGrid", collisions),
    ];
    json!({ "identifier": name, "externalRelPath": null, "layerInstances": layers })
}

fn project(levels: &[Value]) -> Value {
    let values = json!([
        { "value": 1, "identifier": "stone" },
        { "value": 2, "identifier": "Ladders" },
        { "value": 3, "identifier": "deep_water" },
        { "value": 4, "identifier": null },
    ]);
    let layers = json!([
        { "identifier": "Things", "__type": "Entities" },
        { "identifier": "Decor", "__type": "IntGrid" },
        { "identifier": "Collisions", "__type": "IntGrid", "intGridValues": values },
    ]);
    json!({ "defs": { "layers": layers }, "levels": levels, "worlds": [] })
}

fn open(project: &Value, flags: &[&str]) -> Result<Level, String> {
    load("game.ldtk", project.to_string(), flags)
}

#[test]
fn values_are_solid_but_for_water_and_ladders() {
    let project = project(&[level("One", EACH_VALUE)]);
    assert_eq!(picture(&open(&project, &[]).unwrap()), "     | #  #");
    assert_eq!(
        picture(&open(&project, &["--solid", "ladders, 3"]).unwrap()),
        "     |  ## "
    );
}

#[test]
fn only_what_is_water_or_a_ladder_is_passable() {
    for (name, drawn) in [
        ("underwater_rock", "#"),
        ("water_pipe", "#"),
        ("WaterloggedWall", "#"),
        ("bladder", "#"),
        ("WATER", " "),
        ("DeepWater2", " "),
        ("ladder_top", " "),
        ("one_way", "-"),
    ] {
        let mut project = project(&[level("One", "00|00|10")]);
        project["defs"]["layers"][2]["intGridValues"][0]["identifier"] = name.into();
        assert_eq!(
            picture(&open(&project, &[]).unwrap()),
            format!("  |  |{drawn} "),
            "{name}"
        );
    }
}

#[test]
fn solid_takes_a_group_of_values() {
    let mut project = project(&[level("One", EACH_VALUE)]);
    let layer = &mut project["defs"]["layers"][2];
    layer["intGridValuesGroups"] = json!([{ "uid": 7, "identifier": "walls" }]);
    layer["intGridValues"][0]["groupUid"] = 7.into();
    layer["intGridValues"][2]["groupUid"] = 7.into();
    assert_eq!(
        picture(&open(&project, &["--solid", "walls"]).unwrap()),
        "     | # # "
    );
    assert_refused(open(&project, &["--solid", "wal"]), "1 (stone, in walls)");
}

#[test]
fn the_layer_is_the_one_asked_for_or_named_like_collisions_or_the_first() {
    let mut project = project(&[level("One", EACH_VALUE)]);
    assert_eq!(open(&project, &[]).unwrap().name(), "One, layer Collisions");
    assert_eq!(
        picture(&open(&project, &["--layer", "decor"]).unwrap()),
        "# |# "
    );
    for (first, second, chosen) in [
        ("Decor", "Ground", "Decor"),
        ("Decor", "Tile_colliders", "Tile_colliders"),
        ("No_collision", "Collisions", "Collisions"),
    ] {
        let layers = &mut project["levels"][0]["layerInstances"];
        layers[1]["__identifier"] = first.into();
        layers[2]["__identifier"] = second.into();
        let level = open(&project, &[]).unwrap();
        assert_eq!(level.name(), format!("One, layer {chosen}"));
    }
}

#[test]
fn the_level_is_the_one_asked_for_or_the_first_with_room() {
    let project = project(&[
        level("Rock", "11|10"),
        level("Cave", "0|0"),
        level("Hall", "00|00"),
    ]);
    assert_eq!(open(&project, &[]).unwrap().width(), 1);
    assert_eq!(open(&project, &["--level", "hall"]).unwrap().width(), 2);
    assert_eq!(open(&project, &["--level", "2"]).unwrap().width(), 2);
    assert_refused(
        open(&project, &["--level", "Rock"]),
        "above a floor, in Rock",
    );
}

#[test]
fn levels_may_be_in_several_worlds() {
    let mut project = project(&[]);
    project["worlds"] = json!([
        { "identifier": "Over", "levels": [level("Start", "0|0")] },
        { "identifier": "Under", "levels": [level("Start", "00|00"), level("End", "000|000")] },
    ]);
    assert_eq!(open(&project, &[]).unwrap().width(), 1);
    assert_eq!(
        open(&project, &["--level", "Under/Start"]).unwrap().width(),
        2
    );
    assert_eq!(open(&project, &["--level", "End"]).unwrap().width(), 3);
    assert_refused(
        open(&project, &["--level", "3"]),
        "Over/Start, Under/Start, Under/End",
    );
}

#[test]
fn levels_may_be_in_their_own_files() {
    let folder = TempDir::new().unwrap();
    let [project_path, level_path] =
        ["v1.2.ldtk", "v1.2/One.ldtkl"].map(|name| folder.path().join(name));
    let stub =
        json!({ "identifier": "One", "layerInstances": null, "externalRelPath": "v1.2/One.ldtkl" });
    fs::write(&project_path, project(&[stub]).to_string()).unwrap();
    assert_refused(load_path(&project_path, &[]), "One.ldtkl: cannot read it");

    fs::create_dir(folder.path().join("v1.2")).unwrap();
    fs::write(&level_path, level("One", EACH_VALUE).to_string()).unwrap();
    assert_eq!(
        picture(&load_path(&project_path, &[]).unwrap()),
        "     | #  #"
    );
    assert_eq!(
        picture(&load_path(&level_path, &[]).unwrap()),
        "     | #  #"
    );

    #[cfg(unix)]
    for target in [&project_path, &level_path] {
        let elsewhere = TempDir::new().unwrap();
        let link = elsewhere.path().join("current");
        std::os::unix::fs::symlink(target, &link).unwrap();
        assert_eq!(picture(&load_path(&link, &[]).unwrap()), "     | #  #");
    }

    for broken in ["{\"defs\": {", "{}", "\n"] {
        fs::write(&project_path, broken).unwrap();
        assert_refused(load_path(&level_path, &[]), "v1.2.ldtk: not a valid LDtk");
    }

    fs::remove_file(&project_path).unwrap();
    assert!(
        load_path(&level_path, &[])
            .unwrap()
            .name()
            .contains("without its project")
    );
    assert_eq!(
        picture(&load_path(&level_path, &[]).unwrap()),
        "     | ####"
    );
    assert_refused(load_path(&level_path, &["--layer", "x"]), LAYERS);
}

#[test]
fn a_project_is_known_by_its_text_whatever_its_name() {
    let text = format!("\u{feff}\r\n{:#}", project(&[level("One", "0|0")])).replace('\n', "\r\n");
    assert_eq!(picture(&load("game.json", text, &[]).unwrap()), " | ");
}

#[test]
fn a_refusal_names_its_cause_and_the_layers() {
    let good = project(&[level("One", EACH_VALUE)]);
    let with = |pointer: &str, value: Value| {
        let mut project = good.clone();
        *project
            .pointer_mut(&format!("/levels/0/layerInstances{pointer}"))
            .unwrap() = value;
        open(&project, &[])
    };
    for (result, cause) in [
        (
            open(&good, &["--level", "Two"]),
            "no level is called \"Two\"; the levels are: One",
        ),
        (
            open(&good, &["--layer", "Things"]),
            "no IntGrid layer is called \"Things\"",
        ),
        (
            open(&good, &["--solid", "9"]),
            "no value \"9\"; its values are: 1 (stone), 2 (Ladders)",
        ),
        (
            with("/2/intGridCsv", json!(vec![1; 10])),
            "no room for a player",
        ),
    ] {
        assert_refused(result.clone(), cause);
        assert_refused(result, LAYERS);
    }
    assert_refused(
        with("/2/__cHei", 3.into()),
        "layer \"Collisions\": it has 10 values in intGridCsv for 5 by 3 cells",
    );
    assert_refused(
        with("", json!([layer("Things", "Entities", "")])),
        "\"One\" has no IntGrid layer to take its walls from\nthe file's layers are: Things",
    );
    assert_refused(with("/2/__cHei", u32::MAX.into()), "past the limit");
}

#[test]
fn other_files_are_not_taken_for_projects() {
    assert_refused(
        load("a.ldtk", "{\"levels\": [", &[]),
        "not a valid LDtk file: EOF",
    );
    assert_refused(load("a.ldtk", "###", &[]), "not a valid LDtk file");
    assert_refused(
        load("a.json", "{\"tilewidth\": 16}", &[]),
        "has no LDtk levels",
    );
}

#[test]
fn names_cannot_steer_a_terminal() {
    let project = project(&[level("\u{1b}[2J", "0|0")]);
    assert_eq!(
        open(&project, &[]).unwrap().name(),
        "?[2J, layer Collisions"
    );
    assert_refused(
        open(&project, &["--level", "x"]),
        r"the levels are: \u{1b}[2J",
    );
}
