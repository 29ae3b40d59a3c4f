use std::{fmt, io};

use crate::Level;

/// Why a map cannot be used. Its text names the file, the cause and an editor file's layers.
#[derive(Debug)]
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

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match &self.cause {
            Cause::WithLayers { cause, .. } => cause,
            cause => cause,
        };
        match cause {
            // It names its own file, which may be one that the map needs.
            Cause::Load(_) => self.cause.fmt(f),
            _ => write!(f, "{}: {}", self.map, self.cause),
        }
    }
}

impl std::error::Error for MapError {}

/// Names that come from a file are shown escaped, so that they cannot steer a terminal.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot read it: {0}")]
    Read(#[from] io::Error),
    #[error("the file is larger than the limit of {} MiB", crate::file::MAX_BYTES >> 20)]
    FileTooLarge,
    #[error("it is not UTF-8 text; a map is an LDtk or Tiled file or a text map, saved as UTF-8")]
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
    #[error("--level, --layer and --solid are for LDtk and Tiled files, and this is a text map")]
    EditorFlagOnText,

    #[error(transparent)]
    Load(#[from] tilewire_level::Error),
    #[error("{0}\nchoose the walls with --layer or --solid")]
    Shapes(#[from] tilewire_level::ShapeError),
    #[error("level {0:?} has no {1} layer to take its walls from")]
    NoLayer(String, &'static str),
    #[error("no {1} layer is called {0:?}")]
    UnknownLayer(String, &'static str),
    #[error("--solid: {place} has no value {wanted:?}; its values are: {known}")]
    UnknownValue {
        place: String,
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
