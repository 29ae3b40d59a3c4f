use std::path::Path;

use serde_json::{Value, json};
use tilewire_collide::{Offset, Tiles, move_and_slide, overlap};
use tilewire_level::{Color, ErrorKind, Mismatch, ObjectRef, Shape, ShapeError, YAxis};

use crate::support::{boxed, int_grid, ldtk_level, ldtk_project, level, load, load_with, picture};

fn entities(grid_size: u32, entities: &[Value]) -> Value {
    json!({
        "__identifier": "Things", "__type": "Entities", "__gridSize": grid_size,
        "__cWid": 1, "__cHei": 1, "entityInstances": entities,
    })
}

fn entity(kind: &str, px: [f64; 2], pivot: [f64; 2], [width, height]: [u32; 2]) -> Value {
    json!({ "__identifier": kind, "iid": kind, "px": px, "__pivot": pivot, "width": width, "height": height })
}

fn of_layers(size: [u32; 2], layers: &[Value]) -> String {
    ldtk_project(&[ldtk_level("One", size, layers)]).to_string()
}

#[test]
fn an_entity_on_the_floor_stands_on_it_whatever_its_pivot_and_the_grids() {
    for tile in [8, 16, 18, 24, 50] {
        for pivot in [[0.0, 0.0], [0.5, 0.5], [0.5, 1.0], [1.0, 0.25]] {
            let floor = f64::from(2 * tile);
            let px = [4.0 + pivot[0] * 6.0, floor - 3.0 - (1.0 - pivot[1]) * 13.0];
            let mut things = entities(5, &[entity("Player", px, pivot, [6, 13])]);
            things["__pxTotalOffsetY"] = 3.into();
            // The last row is cut short.
            let text = of_layers(
                [2 * tile, 3 * tile - 5],
                &[things, int_grid("Collisions", tile, "00|00|11")],
            );
            for (y_axis, down) in [(YAxis::Up, -1.0), (YAxis::Down, 1.0)] {
                let project = load_with(y_axis, &[("a.ldtk", &text)]).unwrap();
                let level = project.level("one").unwrap();
                assert_eq!((level.size, level.tile_pixels), ([2, 3], [tile; 2]));
                let shapes = level.shapes().unwrap();
                assert_eq!(shapes.y_axis(), y_axis);
                let player = level.objects().next().unwrap();
                assert_eq!(player.rect.position[0], 4.0 / f64::from(tile));
                for aabb in [player.aabb().unwrap(), player.standing(0.1, 1.3).unwrap()] {
                    assert_eq!(overlap(&shapes, aabb), Ok(None));
                    let moved =
                        move_and_slide(&shapes, aabb, Offset::from_tiles(0.0, down).unwrap())
                            .unwrap();
                    assert_eq!(
                        moved.position(),
                        aabb.position(),
                        "{tile} {pivot:?} {y_axis:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn fields_have_types_and_references_cross_levels() {
    let field = |name: &str, kind: &str, value: Value| json!({ "__identifier": name, "__type": kind, "__value": value });
    let mut lever = entity("Lever", [0.0; 2], [0.0; 2], [16, 16]);
    lever["fieldInstances"] = json!([
        field("uses", "Int", 300.into()),
        field("delay", "Float", 2.into()),
        field("on", "Bool", true.into()),
        field("note", "Multilines", Value::Null),
        field("loot", "Array<LocalEnum.Item>", json!(["Key", "Gem"])),
        field("glow", "Color", "#ff8000".into()),
        field("sound", "FilePath", "../click.ogg".into()),
        field("path", "Array<Point>", json!([{ "cx": 1, "cy": 0 }])),
        field(
            "icon",
            "Tile",
            json!({ "tilesetUid": 9, "x": 16, "y": 0, "w": 16, "h": 16 })
        ),
        field(
            "opens",
            "EntityRef",
            json!({ "entityIid": "Door", "levelIid": "Two-id" })
        ),
    ]);
    let door = entity("Door", [0.0; 2], [0.0; 2], [16, 32]);
    let text = ldtk_project(&[
        ldtk_level(
            "One",
            [32, 32],
            &[entities(8, &[lever]), int_grid("Collisions", 16, "00|00")],
        ),
        ldtk_level("Two", [32, 32], &[entities(16, &[door])]),
    ]);
    let project = load(&[("game/maps/a.ldtk", &text.to_string())]).unwrap();
    let lever = project.levels[0].objects().next().unwrap();
    assert_eq!(lever.field("uses"), Ok(300));
    assert_eq!(lever.field("delay"), Ok(2.0));
    assert_eq!(lever.field("on"), Ok(true));
    assert_eq!(lever.field("note"), Ok(None::<&str>));
    assert_eq!(lever.field("loot"), Ok(vec!["Key", "Gem"]));
    assert_eq!(lever.field("glow"), Ok(Color([255, 128, 0, 255])));
    assert_eq!(lever.field("sound"), Ok(Path::new("game/click.ogg")));
    assert_eq!(lever.field("path"), Ok(vec![[0.75, 1.75]]));
    let icon: &tilewire_level::Frame = lever.field("icon").unwrap();
    assert_eq!(icon.pixels, [16, 0, 16, 16]);
    let (level, door) = project
        .object(lever.field::<&ObjectRef>("opens").unwrap())
        .unwrap();
    assert_eq!((level.name.as_str(), door.kind.as_str()), ("Two", "Door"));

    assert_eq!(
        lever.field::<u8>("uses").unwrap_err().to_string(),
        r#"object Lever ("Lever"): field "uses" is Int(300), and not a whole number from 0 to 255"#
    );
    let absent = lever.field::<bool>("On").unwrap_err().to_string();
    assert!(
        absent.contains(r#"no field is called "On"; the fields are ["delay", "#),
        "{absent}"
    );
}

#[test]
fn values_get_shapes_from_their_names_groups_and_layers_and_the_rest_are_reported() {
    let level = level(&of_layers(
        [96, 16],
        &[int_grid("Collisions", 16, "123453")],
    ));
    let error = level.shapes().unwrap_err();
    assert_eq!(
        error.to_string(),
        "in level \"One\", these match no collision shape:\n  \
         layer \"Collisions\", value 3 (\"lava\"), at (2, 0) and 1 more: it has no name of a shape"
    );
    let shapes = level.shapes_with(|piece| piece.is("Lava").then_some(Shape::HALF_BOTTOM));
    assert_eq!(picture(&shapes.unwrap()), "#.▄#-▄");

    let grid = level.layer("Collisions").unwrap().grid.as_ref().unwrap();
    assert!(grid.get([0, 0]).unwrap().is("walls"));
    assert_eq!(grid.at([1.5, 0.5]).unwrap().name, "ladder");
    assert_eq!(grid.get([0, 1]), None);
}

#[test]
fn finer_and_coarser_grids_add_up_to_the_levels_tiles() {
    let with_detail = |grid_size, rows| {
        let layers = [
            int_grid("Detail", grid_size, rows),
            int_grid("Collisions", 16, "000|001"),
        ];
        level(&of_layers([48, 32], &layers)).shapes()
    };
    assert_eq!(
        picture(&with_detail(8, "001011|111011|000000|000010").unwrap()),
        "▄▌#|..#"
    );
    assert_eq!(picture(&with_detail(32, "10").unwrap()), "##.|###");
    let Err(ShapeError::Unmatched { pieces, .. }) = with_detail(8, "001000|000000|000000|000000")
    else {
        panic!("a quarter of a tile was given a shape");
    };
    assert_eq!(
        (pieces[0].mismatch, pieces[0].tile),
        (Mismatch::Outline, [1, 1].into())
    );
}

#[test]
fn tiles_have_art_and_their_tags_are_shapes_even_under_other_tiles() {
    let tile = |x: u32, id: u32, flips: u8| json!({ "px": [x, 16], "src": [id * 16, 0], "t": id, "f": flips, "a": 0.5 });
    let tiles = json!({
        "__identifier": "Art", "__type": "Tiles", "__gridSize": 16, "__cWid": 4, "__cHei": 2,
        "__opacity": 0.25, "__tilesetDefUid": 9, "__pxTotalOffsetY": -16,
        "gridTiles": [tile(0, 0, 0), tile(0, 2, 0), tile(16, 1, 0), tile(32, 1, 1), tile(48, 1, 2)],
    });
    let project = load(&[("maps/a.ldtk", &of_layers([64, 32], &[tiles]))]).unwrap();
    let level = &project.levels[0];
    assert_eq!(picture(&level.shapes().unwrap()), "#◢◣◥|....");

    let layer = &level.layers[0];
    assert_eq!((layer.opacity, layer.offset), (0.25, [0.0, 1.0]));
    let sprite = layer.sprites().nth(3).unwrap();
    assert_eq!(
        (boxed(sprite.rect), sprite.opacity, sprite.flip.horizontal),
        ([2.0, 1.0, 1.0, 1.0], 0.5, true)
    );
    assert_eq!(sprite.tile.still.pixels, [16, 0, 16, 16]);
    assert_eq!(sprite.tile.fields.get("data"), Ok("slippery"));
    assert_eq!(
        sprite.tile.still.image.as_ref().unwrap().path,
        Path::new("art/cave.png")
    );
}

#[test]
fn an_entitys_tile_is_placed_as_its_definition_says() {
    let mut chest = entity("Chest", [16.0, 32.0], [0.5, 1.0], [32, 8]);
    chest["__tile"] = json!({ "tilesetUid": 9, "x": 16, "y": 16, "w": 16, "h": 16 });
    let mut project = ldtk_project(&[ldtk_level("One", [32, 32], &[entities(16, &[chest])])]);
    for (mode, rect, pixels) in [
        ("FitInside", [0.75, 0.0, 0.5, 0.5], [16, 16, 16, 16]),
        ("Stretch", [0.0, 0.0, 2.0, 0.5], [16, 16, 16, 16]),
        ("FullSizeUncropped", [0.5, 0.0, 1.0, 1.0], [16, 16, 16, 16]),
        ("FullSizeCropped", [0.5, 0.0, 1.0, 0.5], [16, 24, 16, 8]),
        ("Cover", [0.0, 0.0, 2.0, 0.5], [16, 28, 16, 4]),
    ] {
        project["defs"]["entities"] = json!([{ "identifier": "Chest", "tileRenderMode": mode }]);
        let sprite = level(&project.to_string()).layers[0]
            .sprites()
            .next()
            .unwrap();
        assert_eq!(
            (boxed(sprite.rect), sprite.tile.still.pixels),
            (rect, pixels),
            "{mode}"
        );
    }
}

#[test]
fn a_level_in_its_own_file_needs_its_project_for_names() {
    let one = ldtk_level("One", [32, 16], &[int_grid("Collisions", 16, "12")]).to_string();
    let stub =
        json!({ "identifier": "One", "layerInstances": null, "externalRelPath": "v1.2/One.ldtkl" });
    let project = ldtk_project(&[stub]).to_string();
    let (project_file, level_file) = (
        ("v1.2.ldtk", project.as_str()),
        ("v1.2/One.ldtkl", one.as_str()),
    );
    for files in [[project_file, level_file], [level_file, project_file]] {
        assert_eq!(
            picture(&load(&files).unwrap().levels[0].shapes().unwrap()),
            "#."
        );
    }

    let missing = load(&[project_file]).unwrap_err();
    assert_eq!(
        (missing.kind(), missing.file()),
        (ErrorKind::Missing, Path::new(level_file.0))
    );
    for broken in [&project[..40], "{}", ""] {
        let error = load(&[level_file, ("v1.2.ldtk", broken)]).unwrap_err();
        assert_eq!(
            (error.kind(), error.file()),
            (ErrorKind::Invalid, Path::new("v1.2.ldtk"))
        );
    }

    let alone = load(&[level_file]).unwrap();
    assert_eq!(
        alone.missing_project.as_deref(),
        Some(Path::new("v1.2.ldtk"))
    );
    assert!(
        matches!(alone.levels[0].shapes(), Err(ShapeError::Unmatched { pieces, .. }) if pieces.len() == 2)
    );
}
