use std::path::{Path, PathBuf};

use tilewire_collide::Size;
use tilewire_level::Source;

use crate::error::{Cause, MapError};
use crate::{Level, Levels, editor, file, spawns, text};

/// The flags that choose a level.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Map", about = None, long_about = None)]
pub struct MapArgs {
    /// An LDtk project or level, a Tiled map or world, or a text map [default: a built-in level]
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,

    /// The level: its name, World/Name, or its number from 0 [default: the first with room]
    #[arg(long, requires = "map")]
    pub level: Option<String>,

    /// The layer with the walls [default: in LDtk, the IntGrid layer named like "collisions", or else
    /// the first; in Tiled, whatever has collision shapes]
    #[arg(long, requires = "map")]
    pub layer: Option<String>,

    /// The IntGrid values or Tiled tiles that are solid, by number, name, group or class, such as
    /// 1,stone [default: all of the layer but water and ladders]
    #[arg(long, requires = "map", value_name = "VALUES", value_delimiter = ',')]
    pub solid: Vec<String>,
}

impl MapArgs {
    /// Loads the chosen level or, with no `--map`, the text map `built_in`. The level has at least
    /// one [spawn](Level::spawns) for a `player` of this size.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or understood, lacks what a flag names, or has no room.
    pub fn load(&self, built_in: &str, player: Size) -> Result<Level, MapError> {
        const BUILT_IN: &str = "built-in level";
        match &self.map {
            Some(path) => self
                .load_file(path, player)
                .map_err(|cause| MapError::new(path.display(), cause)),
            None => self
                .load_text(BUILT_IN, built_in, player)
                .map_err(|cause| MapError::new(BUILT_IN, cause)),
        }
    }

    /// Loads every level of the editor's file at `path`, for a game that plays more than one.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load), for the file and for the level that the flags choose.
    pub fn load_all(
        &self,
        source: &dyn Source,
        path: &Path,
        player: Size,
    ) -> Result<Levels, MapError> {
        editor::load_all(source, path, self.level.as_deref(), self.choice(player))
            .map_err(|cause| MapError::new(path.display(), cause))
    }

    fn choice(&self, player: Size) -> editor::Choice<'_> {
        editor::Choice {
            layer: self.layer.as_deref(),
            solid: &self.solid,
            player,
        }
    }

    fn load_file(&self, path: &Path, player: Size) -> Result<Level, Cause> {
        let text = file::read_text(path)?;
        let named_for_editor = path.extension().is_some_and(|end| {
            ["ldtk", "ldtkl", "tmx", "tmj", "world"]
                .iter()
                .any(|known| end.eq_ignore_ascii_case(known))
        });
        if named_for_editor || text.trim_start().starts_with(['{', '<']) {
            editor::load(path, &text, self.level.as_deref(), self.choice(player))
        } else {
            self.load_text(
                &path.file_stem().unwrap_or_default().to_string_lossy(),
                &text,
                player,
            )
        }
    }

    fn load_text(&self, name: &str, text: &str, player: Size) -> Result<Level, Cause> {
        if self.level.is_some() || self.layer.is_some() || !self.solid.is_empty() {
            return Err(Cause::EditorFlagOnText);
        }
        let level = text::parse(name, text)?;
        if !level.has_room(player) {
            return Err(spawns::no_room(player, "this map".into()));
        }
        Ok(level)
    }
}
