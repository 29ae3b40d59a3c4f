//! Files saved by Tiled: orthogonal maps, and worlds of them.

mod data;
mod document;
mod layers;
mod library;
mod map;
mod objects;
mod properties;
mod schema;
mod tilesets;
mod xml;

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::error::{Error, Result};
use crate::layout::add_world;
use crate::limits::check_level_count;
use crate::project::{Editor, Project};
use crate::reader::Reader;
use crate::source::beside;
pub(crate) use document::is_xml;
use library::Library;

/// The most patterns in a world. Each is tried on every file in its folder.
const MAX_PATTERNS: usize = 256;

pub(crate) fn load_map(reader: &mut Reader<'_>, path: &Path, text: &str) -> Result<Project> {
    let mut levels = Vec::new();
    add_world(
        &mut levels,
        vec![map::build(reader, &mut Library::default(), path, text)?],
    );
    Ok(Project::new(path, Editor::Tiled, levels))
}

pub(crate) fn load_world(reader: &mut Reader<'_>, path: &Path, text: &str) -> Result<Project> {
    let file: schema::World = document::from_json(text)?;
    let listed = file
        .maps
        .iter()
        .map(|map| (beside(path, &map.file_name), [map.x, map.y].map(i64::from)));
    let mut maps = Vec::from_iter(listed);
    check_level_count(maps.len())?;
    if !file.patterns.is_empty() {
        add_matches(reader, path, &file.patterns, &mut maps)?;
    }
    if maps.is_empty() {
        return Err(Error::invalid("the world has no maps"));
    }

    let mut library = Library::default();
    let mut world = Vec::new();
    for (path, position) in &maps {
        let (level, mut place) = reader.parse(path, |reader, text| {
            map::build(reader, &mut library, path, text)
        })?;
        place.top_left = [0, 1].map(|axis| place.top_left[axis] + position[axis]);
        world.push((level, place));
    }
    let mut levels = Vec::new();
    add_world(&mut levels, world);
    Ok(Project::new(path, Editor::Tiled, levels))
}

/// Adds the files beside the world whose names match a pattern, which captures their x and y.
fn add_matches(
    reader: &Reader<'_>,
    world: &Path,
    patterns: &[schema::Pattern],
    maps: &mut Vec<(PathBuf, [i64; 2])>,
) -> Result<()> {
    if patterns.len() > MAX_PATTERNS {
        return Err(Error::too_large(format_args!(
            "it is past the limit of {MAX_PATTERNS} patterns"
        )));
    }
    let mut names = (reader.source.list(&beside(world, ""))).map_err(|error| {
        Error::invalid(format_args!(
            "its patterns need its folder's list of files: {error}"
        ))
    })?;
    names.sort();
    for pattern in patterns {
        let invalid = |cause: String| Error::invalid(cause).within("pattern", &pattern.regexp);
        let regex = Regex::new(&pattern.regexp).map_err(|error| invalid(error.to_string()))?;
        if regex.captures_len() != 3 {
            return Err(invalid("it must capture two numbers".into()));
        }
        for name in &names {
            let path = beside(world, name);
            // An editor's backup, such as `a.tmx~`, matches a pattern for `a.tmx` too.
            let is_map =
                |end: &str| ["tmx", "tmj", "json", "xml"].contains(&end.to_lowercase().as_str());
            let Some(captures) = regex.captures(name) else {
                continue;
            };
            if !name.rsplit('.').next().is_some_and(is_map)
                || maps.iter().any(|(known, _)| *known == path)
            {
                continue;
            }
            let place = |group: usize, multiplier: Option<i32>, offset: i32| {
                let number = captures
                    .get(group)
                    .and_then(|digits| digits.as_str().parse::<i32>().ok());
                let pixels = number.and_then(|number| {
                    number
                        .checked_mul(multiplier.unwrap_or(1))?
                        .checked_add(offset)
                });
                pixels
                    .map(i64::from)
                    .ok_or_else(|| invalid(format!("it gives {name:?} no place")))
            };
            let x = place(1, pattern.multiplier_x, pattern.offset_x)?;
            let y = place(2, pattern.multiplier_y, pattern.offset_y)?;
            maps.push((path, [x, y]));
            check_level_count(maps.len())?;
        }
    }
    Ok(())
}
