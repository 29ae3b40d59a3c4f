//! Files saved by the LDtk editor.

mod schema;
mod walls;

use std::path::Path;

use serde::de::DeserializeOwned;
use tilewire_collide::Size;

use crate::error::{Cause, list};
use crate::{Level, MapArgs, file, spawns};
use schema::{LevelData, Project};

/// Loads a level from `json`, which is the text of the file at `path`.
pub(crate) fn load(path: &Path, json: &str, args: &MapArgs, player: Size) -> Result<Level, Cause> {
    // Level files lie beside the project itself, and not beside a link to it.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = path.parent().unwrap_or(path);
    let project = if path.extension().is_some_and(|end| end == "ldtkl") {
        Project::around(serde_json::from_str(json)?, folder)
    } else {
        serde_json::from_str(json)?
    };
    if project.levels().next().is_none() {
        return Err(Cause::NoLevels);
    }
    project
        .first_with_room(folder, args, player)
        .map_err(|cause| Cause::WithLayers {
            cause: cause.into(),
            layers: project.layer_names(),
        })
}

impl Project {
    /// A project of one level file. The names of values are in the real project, which LDtk saves
    /// beside the level's folder and under the same name; without it they are unnamed.
    fn around(level: LevelData, folder: &Path) -> Self {
        let mut real = folder.as_os_str().to_owned();
        real.push(".ldtk");
        Self {
            defs: read_json::<Self>(real.as_ref()).unwrap_or_default().defs,
            levels: vec![level],
            worlds: Vec::new(),
        }
    }

    /// Every level, with a name that includes its world's.
    fn levels(&self) -> impl Iterator<Item = (String, &LevelData)> {
        let in_worlds = self.worlds.iter().flat_map(|world| {
            let levels = world.levels.iter();
            levels.map(|level| (format!("{}/{}", world.identifier, level.identifier), level))
        });
        self.levels
            .iter()
            .map(|level| (level.identifier.clone(), level))
            .chain(in_worlds)
    }

    fn find_level(&self, wanted: &str) -> Result<(String, &LevelData), Cause> {
        let same = |name: &str| name.eq_ignore_ascii_case(wanted);
        self.levels()
            .find(|(name, level)| same(name) || same(&level.identifier))
            .or_else(|| self.levels().nth(wanted.parse().ok()?))
            .ok_or_else(|| Cause::UnknownLevel {
                wanted: wanted.into(),
                known: list(self.levels().map(|(name, _)| name)),
            })
    }

    fn first_with_room(&self, folder: &Path, args: &MapArgs, player: Size) -> Result<Level, Cause> {
        let candidates = match &args.level {
            Some(wanted) => vec![self.find_level(wanted)?],
            None => self.levels().collect(),
        };
        for (name, data) in &candidates {
            let external = read_external(data, folder)?;
            let layers = external.as_ref().unwrap_or(data).layer_instances.as_deref();
            let level = walls::build(name, layers.unwrap_or_default(), &self.defs, args)?;
            if level.has_room(player) {
                return Ok(level);
            }
        }
        Err(spawns::no_room(
            player,
            list(candidates.into_iter().map(|(name, _)| name)),
        ))
    }

    fn layer_names(&self) -> String {
        let mut layers: Vec<_> = self
            .defs
            .layers
            .iter()
            .map(|layer| (&layer.identifier, &layer.kind))
            .collect();
        if layers.is_empty() {
            let first_level = self
                .levels()
                .take(1)
                .flat_map(|(_, level)| &level.layer_instances);
            layers.extend(
                first_level
                    .flatten()
                    .map(|layer| (&layer.identifier, &layer.kind)),
            );
        }
        list(layers.iter().map(|(name, kind)| format!("{name} ({kind})")))
    }
}

/// The level's own file, if it is kept in one.
fn read_external(level: &LevelData, folder: &Path) -> Result<Option<LevelData>, Cause> {
    let (None, Some(relative)) = (&level.layer_instances, &level.external_rel_path) else {
        return Ok(None);
    };
    let path = folder.join(relative);
    read_json(&path).map_err(|cause| Cause::LevelFile {
        level: level.identifier.clone(),
        path,
        cause: cause.into(),
    })
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Cause> {
    Ok(serde_json::from_str(&file::read_text(path)?)?)
}
