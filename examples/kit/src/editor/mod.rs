//! The levels that the flags choose from an editor's file.

mod names;
mod walls;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{io, ptr};

use tilewire_collide::YAxis;
use tilewire_level::{Disk, Editor, LayerKind, Loader, Project, Source};

use crate::error::{Cause, MapError, list};
use crate::level::Level;
use crate::spawns;
pub use names::Passable;
pub(crate) use walls::Choice;

/// The most layers that an error lists.
const MAX_NAMED_LAYERS: usize = 100;

/// Loads the level `wanted`, or the first with room. `text` is that of the file at `path`.
pub(crate) fn load(
    path: &Path,
    text: &str,
    wanted: Option<&str>,
    choice: Choice<'_>,
) -> Result<Level, Cause> {
    let source = AlreadyRead {
        path: Disk.locate(path),
        text,
    };
    let project = Loader::new()
        .source(&source)
        .y_axis(YAxis::Down)
        .load(&source.path)?;
    let first = first_with_room(&project, wanted, choice);
    Ok(first.map_err(|cause| with_layers(cause, &project))?.1)
}

/// Every level of an editor's file, as [`MapArgs::load_all`](crate::MapArgs::load_all) gives them.
#[derive(Debug)]
pub struct Levels {
    /// The file, with y growing downwards.
    pub project: Project,
    /// The walls of each of its levels, or why that level cannot be played.
    pub walls: Vec<Result<Level, MapError>>,
    /// The index of the level that the flags choose. It can be played.
    pub first: usize,
}

pub(crate) fn load_all(
    source: &dyn Source,
    path: &Path,
    wanted: Option<&str>,
    choice: Choice<'_>,
) -> Result<Levels, Cause> {
    let loader = Loader::new().source(source).y_axis(YAxis::Down);
    let project = loader.load(path)?;
    let (first, _) =
        first_with_room(&project, wanted, choice).map_err(|cause| with_layers(cause, &project))?;
    let before = project.levels.iter().take_while(|it| !ptr::eq(*it, first));
    let walls = project.levels.iter().map(|level| {
        let no_room = || spawns::no_room(choice.player, list([level.full_name()].into_iter()));
        walls_of(&project, level, choice)
            .and_then(|walls| walls.ok_or_else(no_room))
            .map_err(|cause| MapError::new(path.display(), cause))
    });
    Ok(Levels {
        first: before.count(),
        walls: walls.collect(),
        project,
    })
}

fn with_layers(cause: Cause, project: &Project) -> Cause {
    Cause::WithLayers {
        cause: cause.into(),
        layers: layer_names(project),
    }
}

/// `None` if a player has no room in the level.
fn walls_of(
    project: &Project,
    level: &tilewire_level::Level,
    choice: Choice<'_>,
) -> Result<Option<Level>, Cause> {
    match project.editor {
        Editor::Ldtk => walls::of_ldtk(level, choice, project.missing_project.is_some()),
        _ => walls::of_tiled(level, choice),
    }
}

fn first_with_room<'a>(
    project: &'a Project,
    wanted: Option<&str>,
    choice: Choice<'_>,
) -> Result<(&'a tilewire_level::Level, Level), Cause> {
    let candidates = match wanted {
        Some(wanted) => {
            let numbered = wanted
                .parse()
                .ok()
                .and_then(|number: usize| project.levels.get(number));
            vec![
                project
                    .level(wanted)
                    .or_else(|error| numbered.ok_or(error))?,
            ]
        }
        None => project.levels.iter().collect(),
    };
    for &level in &candidates {
        if let Some(walls) = walls_of(project, level, choice)? {
            return Ok((level, walls));
        }
    }
    Err(spawns::no_room(
        choice.player,
        list(candidates.iter().map(|level| level.full_name())),
    ))
}

/// From front to back, as the editors list them.
fn layer_names(project: &Project) -> String {
    let mut names = Vec::new();
    for layer in project
        .levels
        .iter()
        .flat_map(|level| level.layers.iter().rev())
    {
        let kind = match layer.kind {
            LayerKind::Values => "IntGrid",
            LayerKind::Tiles => "Tiles",
            LayerKind::AutoTiles => "AutoLayer",
            LayerKind::Objects if project.editor == Editor::Ldtk => "Entities",
            LayerKind::Objects => "Objects",
            _ => continue,
        };
        let name = format!("{} ({kind})", layer.name);
        if names.len() < MAX_NAMED_LAYERS && !names.contains(&name) {
            names.push(name);
        }
    }
    list(names.into_iter())
}

/// The disk, but for the one file that has been read: it may have been a pipe, or UTF-16.
struct AlreadyRead<'a> {
    path: PathBuf,
    text: &'a str,
}

impl Source for AlreadyRead<'_> {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Cow<'_, [u8]>> {
        if path == self.path {
            Ok(self.text.as_bytes().into())
        } else {
            Disk.read(path, max_bytes)
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        Disk.list(folder)
    }
}
