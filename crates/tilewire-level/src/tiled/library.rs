//! The tilesets and templates of a load. Each file is read once, however many maps name it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::objects::{Draft, PlacedTile};
use super::tilesets::Set;
use super::{document, schema};
use crate::art::{Flip, Tileset};
use crate::error::{Error, Result};
use crate::geometry::Space;
use crate::object::Object;
use crate::reader::Reader;
use crate::source::beside;

/// The four high bits of a global id are flags. The lowest of them turns only hexagonal tiles.
const FLIP_HORIZONTAL: u32 = 1 << 31;
const FLIP_VERTICAL: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
const ID_BITS: u32 = (1 << 28) - 1;

/// The tilesets of one file, as indices in the library, by their first global ids.
pub(super) type Gids = BTreeMap<u32, usize>;

pub(super) fn is_empty(gid: u32) -> bool {
    gid & ID_BITS == 0
}

#[derive(Default)]
pub(super) struct Library {
    sets: Vec<Set>,
    sets_by_file: BTreeMap<PathBuf, usize>,
    templates: BTreeMap<PathBuf, Rc<(schema::Object, Gids)>>,
}

impl Library {
    /// Takes in the tilesets that `file` holds or names.
    pub(super) fn add_tilesets(
        &mut self,
        reader: &mut Reader<'_>,
        file: &Path,
        listed: impl IntoIterator<Item = schema::Tileset>,
    ) -> Result<Gids> {
        let mut gids = Gids::new();
        for data in listed {
            let outside = data.source.as_ref().map(|relative| beside(file, relative));
            let known = outside
                .as_ref()
                .and_then(|path| self.sets_by_file.get(path));
            gids.insert(
                data.firstgid.max(1),
                known.copied().unwrap_or(self.sets.len()),
            );
            match outside {
                Some(_) if known.is_some() => {}
                Some(path) => {
                    let set =
                        reader.parse(&path, |_, text| Set::new(document::parse(text)?, &path))?;
                    self.sets_by_file.insert(path, self.sets.len());
                    self.sets.push(set);
                }
                None => self.sets.push(Set::new(data, file)?),
            }
        }
        Ok(gids)
    }

    pub(super) fn tilesets(&self, gids: &Gids) -> Arc<[Arc<Tileset>]> {
        gids.values()
            .map(|&index| self.sets[index].tileset.clone())
            .collect()
    }

    pub(super) fn tile(
        &mut self,
        reader: &mut Reader<'_>,
        gids: &Gids,
        gid: u32,
    ) -> Result<PlacedTile> {
        let id = gid & ID_BITS;
        let (first, &index) = (gids.range(..=id).next_back())
            .ok_or_else(|| Error::invalid(format_args!("tile {id} is in none of the tilesets")))?;
        let set = &mut self.sets[index];
        Ok(PlacedTile {
            tile: set.tile(reader, id - first)?,
            flip: Flip {
                diagonal: gid & FLIP_DIAGONAL != 0,
                horizontal: gid & FLIP_HORIZONTAL != 0,
                vertical: gid & FLIP_VERTICAL != 0,
            },
            placement: set.placement,
        })
    }

    /// Makes an object of the map in `file`.
    pub(super) fn object(
        &mut self,
        reader: &mut Reader<'_>,
        file: &Path,
        gids: &Gids,
        data: &schema::Object,
        space: Space,
    ) -> Result<Object> {
        let draft = self.draft(reader, file, gids, data)?;
        let object = match &data.template {
            Some(relative) => {
                let path = beside(file, relative);
                let template = self.template(reader, &path)?;
                let base = self.draft(reader, &path, &template.1, &template.0);
                draft.finish(Some(&base.map_err(|error| error.in_file(&path))?), space)?
            }
            None => draft.finish(None, space)?,
        };
        reader.budget.spend_bytes(object.bytes())?;
        Ok(object)
    }

    fn draft<'a>(
        &mut self,
        reader: &mut Reader<'_>,
        file: &Path,
        gids: &Gids,
        data: &'a schema::Object,
    ) -> Result<Draft<'a>> {
        let gid = data.gid.filter(|&gid| !is_empty(gid));
        Draft::new(
            data,
            gid.map(|gid| self.tile(reader, gids, gid)).transpose()?,
            file,
        )
    }

    fn template(
        &mut self,
        reader: &mut Reader<'_>,
        path: &Path,
    ) -> Result<Rc<(schema::Object, Gids)>> {
        if let Some(template) = self.templates.get(path) {
            return Ok(template.clone());
        }
        let template = reader.parse(path, |reader, text| {
            let schema::Template { tileset, object } = document::parse(text)?;
            Ok(Rc::new((object, self.add_tilesets(reader, path, tileset)?)))
        })?;
        self.templates.insert(path.into(), template.clone());
        Ok(template)
    }
}
