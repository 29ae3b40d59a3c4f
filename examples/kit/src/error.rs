use std::{fmt, io};

use crate::Level;

/// Why a map cannot be used. Its text names the file, the cause and an LDtk file's layers.
#[derive(Debug, thiserror::Error)]
#[error("{map}: {cause}")]
pub struct MapError {
    map: String,
    cause: Cause,
}

impl MapError {
    pub(crate) fn new(map: impl fmt::Display, cause: Cause) -> Self {
        Self {
            map: map.to_string(),
            cause,
        }
    }
}

/// Names that come from a file are shown escaped, so that they cannot steer a terminal.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot read it: {0}")]
    Read(#[from] io::Error),
    #[error("the file is larger than the limit of {} MiB", crate::file::MAX_BYTES >> 20)]
    FileTooLarge,
    #[error("it is not UTF-8 text; a map is an LDtk file or a text map, saved as UTF-8")]
    NotText,
    #[error(
        "{width} by {height} tiles is past the limit of {} a side and {} in all",
        Level::MAX_SIDE,
        Level::MAX_TILES
    )]
    LevelTooLarge { width: usize, height: usize },
    #[error("the map is empty")]
    Empty,
    #[error(
        "no room for a player, who needs {columns} by {rows} free tiles above a floor, in {place}"
    )]
    NoRoom {
        columns: i32,
        rows: i32,
        place: String,
    },

    #[error(
        "line {line}, column {column}: {found:?} is not a tile; a text map is made of {}",
        crate::text::LEGEND
    )]
    UnknownGlyph {
        line: usize,
        column: usize,
        found: char,
    },
    #[error("--level, --layer and --solid are for LDtk files, and this is a text map")]
    LdtkFlagOnText,

    #[error("not a valid LDtk file: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it is JSON, but has no LDtk levels")]
    NoLevels,
    #[error("no level is called {wanted:?}; the levels are: {known}")]
    UnknownLevel { wanted: String, known: String },
    #[error("level {level:?} is kept in {path:?}: {cause}")]
    LevelFile {
        level: String,
        path: std::path::PathBuf,
        cause: Box<Self>,
    },
    #[error("level {0:?} has no IntGrid layer to take its walls from")]
    NoIntGrid(String),
    #[error("no IntGrid layer is called {0:?}")]
    UnknownLayer(String),
    #[error("layer {layer:?} has {values} values in intGridCsv for {width} by {height} cells")]
    WrongCellCount {
        layer: String,
        values: usize,
        width: usize,
        height: usize,
    },
    #[error("--solid: layer {layer:?} has no value {wanted:?}; its values are: {known}")]
    UnknownValue {
        layer: String,
        wanted: String,
        known: String,
    },
    #[error("{cause}\nthe file's layers are: {layers}")]
    WithLayers { cause: Box<Self>, layers: String },
}

/// Joins names from a file for a message.
pub(crate) fn list(names: impl Iterator<Item = String>) -> String {
    let names: Vec<_> = names.map(|name| name.escape_debug().to_string()).collect();
    if names.is_empty() {
        "none".into()
    } else {
        names.join(", ")
    }
}
