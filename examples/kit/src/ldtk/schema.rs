//! The parts of LDtk's JSON that say where the walls are.

use serde::Deserialize;

/// A project. Its levels are in `levels` or, if it has several worlds, in `worlds`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Project {
    pub(super) defs: Definitions,
    pub(super) levels: Vec<LevelData>,
    pub(super) worlds: Vec<World>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub(super) layers: Vec<LayerDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub(super) identifier: String,
    #[serde(rename = "__type")]
    pub(super) kind: String,
    pub(super) int_grid_values: Vec<ValueDefinition>,
}

#[derive(Deserialize)]
pub(super) struct ValueDefinition {
    pub(super) value: i32,
    pub(super) identifier: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct World {
    pub(super) identifier: String,
    pub(super) levels: Vec<LevelData>,
}

/// A level in a project, or the whole of a `.ldtkl` file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LevelData {
    pub(super) identifier: String,
    /// `None` if they are in the file at `external_rel_path`.
    pub(super) layer_instances: Option<Vec<Layer>>,
    pub(super) external_rel_path: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__type")]
    pub(super) kind: String,
    #[serde(rename = "__cWid")]
    pub(super) width: usize,
    #[serde(rename = "__cHei")]
    pub(super) height: usize,
    /// Row by row from the top left; 0 is an empty cell.
    #[serde(rename = "intGridCsv", default)]
    pub(super) cells: Vec<i32>,
}
