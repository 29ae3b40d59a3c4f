//! The parts of LDtk's JSON that a game needs. What older versions lack has a default.

use serde::Deserialize;

/// Its levels are in `levels` or, if it has several worlds, in `worlds`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Project {
    pub(super) defs: Definitions,
    pub(super) default_grid_size: Option<u32>,
    pub(super) world_layout: Option<String>,
    pub(super) levels: Vec<Level>,
    pub(super) worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub(super) identifier: String,
    pub(super) world_layout: Option<String>,
    pub(super) levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub(super) layers: Vec<LayerDefinition>,
    pub(super) entities: Vec<EntityDefinition>,
    pub(super) tilesets: Vec<Tileset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub(super) identifier: String,
    pub(super) int_grid_values: Vec<ValueDefinition>,
    pub(super) int_grid_values_groups: Vec<Group>,
    pub(super) parallax_factor_x: f64,
    pub(super) parallax_factor_y: f64,
    pub(super) tile_pivot_x: f64,
    pub(super) tile_pivot_y: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ValueDefinition {
    pub(super) value: u32,
    pub(super) identifier: Option<String>,
    pub(super) color: Option<String>,
    pub(super) group_uid: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct Group {
    pub(super) uid: i64,
    pub(super) identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityDefinition {
    pub(super) identifier: String,
    pub(super) tile_render_mode: Option<String>,
    pub(super) tile_opacity: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Tileset {
    pub(super) uid: i64,
    pub(super) identifier: String,
    pub(super) rel_path: Option<String>,
    #[serde(rename = "__cWid")]
    pub(super) columns: u32,
    pub(super) tile_grid_size: u32,
    pub(super) spacing: u32,
    pub(super) padding: u32,
    pub(super) enum_tags: Vec<Tag>,
    pub(super) custom_data: Vec<CustomData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tag {
    pub(super) enum_value_id: String,
    pub(super) tile_ids: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CustomData {
    pub(super) tile_id: u32,
    pub(super) data: String,
}

/// A level in a project, or the whole of a `.ldtkl` file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub(super) identifier: String,
    pub(super) iid: Option<String>,
    #[serde(default)]
    pub(super) world_x: i32,
    #[serde(default)]
    pub(super) world_y: i32,
    #[serde(default)]
    pub(super) world_depth: i32,
    pub(super) px_wid: Option<u32>,
    pub(super) px_hei: Option<u32>,
    #[serde(rename = "__bgColor")]
    pub(super) background: Option<String>,
    pub(super) bg_rel_path: Option<String>,
    #[serde(rename = "bgPos")]
    pub(super) bg_mode: Option<String>,
    #[serde(rename = "__bgPos")]
    pub(super) bg_place: Option<BackgroundPlace>,
    #[serde(default)]
    pub(super) field_instances: Vec<Field>,
    /// From front to back. It is `None` if they are in the file at `external_rel_path`.
    pub(super) layer_instances: Option<Vec<Layer>>,
    pub(super) external_rel_path: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BackgroundPlace {
    pub(super) top_left_px: [f64; 2],
    pub(super) scale: [f64; 2],
    pub(super) crop_rect: [f64; 4],
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum LayerType {
    IntGrid,
    Tiles,
    AutoLayer,
    Entities,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__type")]
    pub(super) kind: LayerType,
    #[serde(rename = "__cWid")]
    pub(super) columns: u32,
    #[serde(rename = "__cHei")]
    pub(super) rows: u32,
    #[serde(rename = "__gridSize", default = "usual_grid_size")]
    pub(super) grid_size: u32,
    #[serde(rename = "__opacity")]
    pub(super) opacity: Option<f32>,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub(super) offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub(super) offset_y: f64,
    #[serde(rename = "__tilesetDefUid")]
    pub(super) tileset: Option<i64>,
    #[serde(rename = "__tilesetRelPath")]
    pub(super) tileset_path: Option<String>,
    pub(super) visible: Option<bool>,
    /// Row by row from the top left; 0 is an empty cell.
    #[serde(default)]
    pub(super) int_grid_csv: Vec<u32>,
    #[serde(default)]
    pub(super) grid_tiles: Vec<Tile>,
    #[serde(default)]
    pub(super) auto_layer_tiles: Vec<Tile>,
    #[serde(default)]
    pub(super) entity_instances: Vec<Entity>,
}

pub(super) fn usual_grid_size() -> u32 {
    16
}

#[derive(Deserialize)]
pub(super) struct Tile {
    pub(super) px: [f64; 2],
    pub(super) src: [u32; 2],
    #[serde(rename = "t")]
    pub(super) id: Option<u32>,
    #[serde(rename = "f", default)]
    pub(super) flips: u8,
    #[serde(rename = "a")]
    pub(super) opacity: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(default)]
    pub(super) iid: String,
    #[serde(rename = "__pivot", default)]
    pub(super) pivot: [f64; 2],
    #[serde(rename = "__tags", default)]
    pub(super) tags: Vec<String>,
    #[serde(rename = "__tile")]
    pub(super) tile: Option<TilesetRect>,
    pub(super) px: [f64; 2],
    pub(super) width: u32,
    pub(super) height: u32,
    #[serde(default)]
    pub(super) field_instances: Vec<Field>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TilesetRect {
    pub(super) tileset_uid: i64,
    pub(super) x: u32,
    pub(super) y: u32,
    pub(super) w: u32,
    pub(super) h: u32,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__type")]
    pub(super) kind: String,
    #[serde(rename = "__value", default)]
    pub(super) value: serde_json::Value,
}

#[derive(Deserialize)]
pub(super) struct GridPoint {
    pub(super) cx: f64,
    pub(super) cy: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntityRef {
    pub(super) entity_iid: String,
    pub(super) level_iid: String,
}
