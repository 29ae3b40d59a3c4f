//! All the levels of one file.

use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::fields::ObjectRef;
use crate::level::Level;
use crate::object::Object;

/// The levels of an LDtk project or a Tiled world, or the one level of a map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Project {
    /// The file that was loaded.
    pub path: PathBuf,
    /// The editor that saved it.
    pub editor: Editor,
    /// The levels, in the file's order. There is at least one.
    pub levels: Vec<Level>,
    /// Where the project of a lone `.ldtkl` file should be, if it is not there. The level's values
    /// then have no names, and its tiles no tags.
    pub missing_project: Option<PathBuf>,
}

/// The program that saved a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Editor {
    /// LDtk.
    Ldtk,
    /// Tiled.
    Tiled,
}

impl Project {
    pub(crate) fn new(path: &Path, editor: Editor, levels: Vec<Level>) -> Self {
        Self {
            path: path.into(),
            editor,
            levels,
            missing_project: None,
        }
    }

    /// The first level called `name` or `World/Name`. If none is, one that differs only in case.
    ///
    /// # Errors
    ///
    /// If there is none. The error lists the levels.
    pub fn level(&self, name: &str) -> Result<&Level> {
        let find = |same: &dyn Fn(&str) -> bool| {
            (self.levels.iter()).find(|level| same(&level.name) || same(&level.full_name()))
        };
        let lowercase = name.to_lowercase();
        find(&|other| other == name)
            .or_else(|| find(&|other| other.to_lowercase() == lowercase))
            .ok_or_else(|| {
                let known = Vec::from_iter(self.levels.iter().map(Level::full_name)).join(", ");
                let cause = format!("no level is called {name:?}; the levels are: {known}");
                Error::new(ErrorKind::NoSuchLevel, cause).in_file(&self.path)
            })
    }

    /// The object that a field refers to, and its level. It is `None` if the object was deleted,
    /// or is in a level that was not loaded.
    pub fn object(&self, reference: &ObjectRef) -> Option<(&Level, &Object)> {
        let level = self
            .levels
            .iter()
            .find(|level| level.id == reference.level)?;
        let object = level
            .objects()
            .find(|object| object.id == reference.object)?;
        Some((level, object))
    }
}
