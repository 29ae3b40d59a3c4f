//! Files saved by LDtk: a project, its worlds, and levels in files of their own.

mod definitions;
mod entities;
mod layers;
mod levels;
mod schema;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind, Result};
use crate::layout::add_world;
use crate::limits::check_level_count;
use crate::project::{Editor, Project};
use crate::reader::Reader;
use crate::source::beside;
use definitions::Definitions;

pub(crate) fn load_project(reader: &mut Reader<'_>, path: &Path, text: &str) -> Result<Project> {
    let file: schema::Project = from_json(text)?;
    let mut definitions = Definitions::new(path, file.defs, file.default_grid_size);
    let mut worlds = vec![(None, file.world_layout, file.levels)];
    for world in file.worlds {
        worlds.push((Some(world.identifier), world.world_layout, world.levels));
    }
    check_level_count(worlds.iter().map(|(_, _, levels)| levels.len()).sum())?;

    let mut levels = Vec::new();
    for (name, layout, listed) in worlds {
        // The levels of a linear layout have no places of their own: they follow one another.
        let row_axis = match layout.as_deref() {
            Some("LinearHorizontal") => Some(0),
            Some("LinearVertical") => Some(1),
            _ => None,
        };
        let mut next = [0, 0];
        let mut world = Vec::new();
        for data in listed {
            let (mut level, mut place) = match (&data.layer_instances, &data.external_rel_path) {
                (None, Some(relative)) => reader
                    .parse(&beside(path, relative), |reader, text| {
                        levels::build(reader, &mut definitions, from_json(text)?)
                    })?,
                _ => levels::build(reader, &mut definitions, data)?,
            };
            if let Some(axis) = row_axis {
                place.top_left = next;
                next[axis] += place.size[axis];
            }
            level.world.clone_from(&name);
            world.push((level, place));
        }
        add_world(&mut levels, world);
    }
    if levels.is_empty() {
        return Err(Error::invalid("it is JSON, but has no LDtk levels"));
    }
    Ok(Project::new(path, Editor::Ldtk, levels))
}

/// Loads one `.ldtkl` file. The names of its values are in its project, which LDtk saves beside
/// the level's folder and under the same name.
pub(crate) fn load_level(reader: &mut Reader<'_>, path: &Path, text: &str) -> Result<Project> {
    let data = from_json(text)?;
    let mut project_path = PathBuf::from_iter(path.parent()).into_os_string();
    project_path.push(".ldtk");
    let project_path = PathBuf::from(project_path);
    let (file, is_missing) = match reader.parse(&project_path, |_, text| from_json(text)) {
        Ok(file) => (file, false),
        Err(error) if error.kind() == ErrorKind::Missing => (schema::Project::default(), true),
        Err(error) => return Err(error),
    };
    if !is_missing && file.defs.layers.is_empty() {
        let cause = "not a valid LDtk project: it defines no layers";
        return Err(Error::invalid(cause).in_file(&project_path));
    }

    let mut definitions = Definitions::new(&project_path, file.defs, file.default_grid_size);
    let mut levels = Vec::new();
    add_world(
        &mut levels,
        vec![levels::build(reader, &mut definitions, data)?],
    );
    Ok(Project {
        missing_project: is_missing.then_some(project_path),
        ..Project::new(path, Editor::Ldtk, levels)
    })
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| Error::invalid(format_args!("not a valid LDtk file: {error}")))
}
