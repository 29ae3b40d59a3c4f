use serde_json::{Value, json};
use tilewire_level::{Error, Files, Level, Loader, Project, Rect, Shape, Shapes, YAxis};

/// Loads the first of these files.
pub(crate) fn load_with(y_axis: YAxis, listed: &[(&str, &str)]) -> Result<Project, Error> {
    let mut files = Files::new();
    for &(path, text) in listed {
        files.insert(path, text);
    }
    Loader::new()
        .source(&files)
        .y_axis(y_axis)
        .load(listed[0].0)
}

pub(crate) fn load(listed: &[(&str, &str)]) -> Result<Project, Error> {
    load_with(YAxis::Up, listed)
}

#[track_caller]
pub(crate) fn level(text: &str) -> Level {
    load(&[("map", text)]).unwrap().levels.remove(0)
}

pub(crate) fn boxed(rect: Rect) -> [f64; 4] {
    [
        rect.position[0],
        rect.position[1],
        rect.size[0],
        rect.size[1],
    ]
}

/// The rows from the top, parted by `|`, of shapes with y up.
pub(crate) fn picture(shapes: &Shapes) -> String {
    let glyphs = Vec::from_iter(".#-▄▀▌▐◢◣◤◥abcd/\\".chars());
    let glyph = |shape| glyphs[Shape::ALL.iter().position(|&other| other == shape).unwrap()];
    let [columns, rows] = shapes.size();
    let row = |y| String::from_iter((0..columns).map(|x| glyph(shapes.get([x, y]).unwrap())));
    Vec::from_iter((0..rows).rev().map(row)).join("|")
}

/// A Tiled map of 16-pixel tiles, with a sheet of 4 by 4 in which `tiles` are described.
pub(crate) fn tmx([width, height]: [u32; 2], tiles: &str, layers: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="set" tilewidth="16" tileheight="16" tilecount="16" columns="4">
  <image source="set.png" width="64" height="64"/>{tiles}
 </tileset>{layers}
</map>"#
    )
}

pub(crate) fn csv_layer(name: &str, gids: &[u32]) -> String {
    let csv = Vec::from_iter(gids.iter().map(u32::to_string)).join(",\n");
    format!(r#"<layer name="{name}"><data encoding="csv">{csv}</data></layer>"#)
}

/// An IntGrid layer whose cells are the digits of `rows`.
pub(crate) fn int_grid(name: &str, grid_size: u32, rows: &str) -> Value {
    let cells = Vec::from_iter(rows.chars().filter_map(|digit| digit.to_digit(10)));
    let height = rows.split('|').count();
    json!({
        "__identifier": name, "__type": "IntGrid", "__gridSize": grid_size,
        "__cWid": cells.len() / height, "__cHei": height, "intGridCsv": cells,
    })
}

pub(crate) fn ldtk_level(name: &str, [width, height]: [u32; 2], layers: &[Value]) -> Value {
    json!({
        "identifier": name, "iid": format!("{name}-id"), "pxWid": width, "pxHei": height,
        "worldX": -1, "worldY": -1, "layerInstances": layers,
    })
}

pub(crate) fn ldtk_project(levels: &[Value]) -> Value {
    let values = json!([
        { "value": 1, "identifier": "underwater_rock", "groupUid": 1, "color": "#102030" },
        { "value": 2, "identifier": "ladder", "groupUid": 0 },
        { "value": 3, "identifier": "lava" },
        { "value": 4, "identifier": null },
        { "value": 5, "identifier": "One_way", "groupUid": 1 },
    ]);
    let layer = |name| {
        json!({
            "identifier": name, "intGridValues": values,
            "intGridValuesGroups": [{ "uid": 1, "identifier": "walls" }],
        })
    };
    let tileset = json!({
        "uid": 9, "identifier": "Cave", "relPath": "../art/cave.png", "__cWid": 4, "tileGridSize": 16,
        "enumTags": [
            { "enumValueId": "Solid", "tileIds": [0, 1] },
            { "enumValueId": "FloorRisingRight", "tileIds": [1] },
        ],
        "customData": [{ "tileId": 1, "data": "slippery" }],
    });
    json!({
        "defaultGridSize": 16, "worldLayout": "Free", "levels": levels, "worlds": [],
        "defs": { "layers": [layer("Collisions"), layer("Detail")], "tilesets": [tileset] },
    })
}
