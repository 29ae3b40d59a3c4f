//! The way in: tells the formats apart, and hands a file to its reader.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tilewire_collide::YAxis;

use crate::error::{Error, Result};
use crate::limits::Budget;
use crate::project::Project;
use crate::reader::Reader;
use crate::source::{Disk, Source};
use crate::{ldtk, tiled};

/// Loads an editor's file from the disk, with y up. A [`Loader`] offers the other choices.
///
/// # Errors
///
/// If the file, or one that it needs, is missing, broken, unsupported or past a limit.
pub fn load(path: impl AsRef<Path>) -> Result<Project> {
    Loader::new().load(path)
}

/// Loads `.ldtk`, `.ldtkl`, `.tmx`, `.tmj` and `.world` files. Under any other name, a file is
/// known by its text. Images are named in the result, and never read.
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    source: &'a dyn Source,
    y_axis: YAxis,
}

impl Default for Loader<'_> {
    fn default() -> Self {
        Self {
            source: &Disk,
            y_axis: YAxis::Up,
        }
    }
}

impl<'a> Loader<'a> {
    /// A loader that reads the disk, with y up.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads every file from `source`.
    #[must_use]
    pub fn source(self, source: &'a dyn Source) -> Self {
        Self { source, ..self }
    }

    /// Sets which way y grows in the levels.
    #[must_use]
    pub fn y_axis(self, y_axis: YAxis) -> Self {
        Self { y_axis, ..self }
    }

    /// Loads every level of the file at `path`.
    ///
    /// # Errors
    ///
    /// If the file, or one that it needs, is missing, broken, unsupported or past a limit.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Project> {
        let path = &self.source.locate(path.as_ref());
        let mut reader = Reader {
            source: self.source,
            budget: Budget::default(),
            y_axis: self.y_axis,
        };
        reader.parse(path, |reader, text| match Format::of(path, text)? {
            Format::LdtkProject => ldtk::load_project(reader, path, text),
            Format::LdtkLevel => ldtk::load_level(reader, path, text),
            Format::TiledMap => tiled::load_map(reader, path, text),
            Format::TiledWorld => tiled::load_world(reader, path, text),
        })
    }
}

enum Format {
    LdtkProject,
    LdtkLevel,
    TiledMap,
    TiledWorld,
}

/// The keys by which the JSON formats differ.
#[derive(Deserialize)]
struct Keys {
    #[serde(rename = "layerInstances")]
    layer_instances: Option<IgnoredAny>,
    levels: Option<IgnoredAny>,
    worlds: Option<IgnoredAny>,
    orientation: Option<IgnoredAny>,
    maps: Option<IgnoredAny>,
    patterns: Option<IgnoredAny>,
}

impl Format {
    fn of(path: &Path, text: &str) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("ldtk") => Ok(Self::LdtkProject),
            Some("ldtkl") => Ok(Self::LdtkLevel),
            Some("tmx" | "tmj") => Ok(Self::TiledMap),
            Some("world") => Ok(Self::TiledWorld),
            _ if tiled::is_xml(text) => Ok(Self::TiledMap),
            _ => Self::of_json(text),
        }
    }

    fn of_json(text: &str) -> Result<Self> {
        let keys: Keys = serde_json::from_str(text).map_err(|error| {
            Error::invalid(format_args!("not a valid LDtk or Tiled file: {error}"))
        })?;
        if keys.levels.or(keys.worlds).is_some() {
            Ok(Self::LdtkProject)
        } else if keys.layer_instances.is_some() {
            Ok(Self::LdtkLevel)
        } else if keys.orientation.is_some() {
            Ok(Self::TiledMap)
        } else if keys.maps.or(keys.patterns).is_some() {
            Ok(Self::TiledWorld)
        } else {
            Err(Error::invalid(
                "it is JSON, but has no LDtk levels and is no Tiled map or world",
            ))
        }
    }
}
