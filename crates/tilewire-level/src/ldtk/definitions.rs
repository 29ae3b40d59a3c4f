//! What the levels of a project share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::schema::{self, EntityDefinition, LayerDefinition, TilesetRect};
use crate::art::{Tile, Tileset};
use crate::error::Result;
use crate::fields::{Fields, Value};
use crate::image::{Frame, Image};
use crate::limits::Budget;
use crate::source::beside;

pub(super) struct Definitions {
    /// The project's file. Paths are relative to it, also in a level's own file.
    pub(super) path: PathBuf,
    pub(super) grid_size: Option<u32>,
    pub(super) layers: BTreeMap<String, LayerDefinition>,
    pub(super) entities: BTreeMap<String, EntityDefinition>,
    pub(super) tilesets: Arc<[Arc<Tileset>]>,
    pub(super) sheets: BTreeMap<i64, Sheet>,
}

impl Definitions {
    pub(super) fn new(path: &Path, defs: schema::Definitions, grid_size: Option<u32>) -> Self {
        let sheets = defs
            .tilesets
            .into_iter()
            .map(|data| (data.uid, Sheet::new(path, data)));
        let sheets = Vec::from_iter(sheets);
        Self {
            path: path.into(),
            grid_size,
            layers: defs
                .layers
                .into_iter()
                .map(|def| (def.identifier.clone(), def))
                .collect(),
            entities: defs
                .entities
                .into_iter()
                .map(|def| (def.identifier.clone(), def))
                .collect(),
            tilesets: sheets
                .iter()
                .map(|(_, sheet)| sheet.tileset.clone())
                .collect(),
            sheets: sheets.into_iter().collect(),
        }
    }

    /// The tile that an entity or a field shows, unless its tileset is gone.
    pub(super) fn tile(
        &mut self,
        budget: &mut Budget,
        rect: TilesetRect,
    ) -> Result<Option<Arc<Tile>>> {
        let sheet = self
            .sheets
            .get_mut(&rect.tileset_uid)
            .filter(|_| rect.w > 0 && rect.h > 0);
        sheet
            .map(|sheet| sheet.tile(budget, [rect.x, rect.y, rect.w, rect.h], None))
            .transpose()
    }
}

/// A tileset, and those of its tiles that are in use.
pub(super) struct Sheet {
    pub(super) tileset: Arc<Tileset>,
    tags: BTreeMap<u32, Vec<Arc<str>>>,
    custom_data: BTreeMap<u32, String>,
    tiles: BTreeMap<[u32; 4], Arc<Tile>>,
}

impl Sheet {
    pub(super) fn new(project: &Path, data: schema::Tileset) -> Self {
        let mut tags = BTreeMap::<_, Vec<_>>::new();
        for tag in data.enum_tags {
            let name = Arc::<str>::from(tag.enum_value_id);
            for id in tag.tile_ids {
                tags.entry(id).or_default().push(name.clone());
            }
        }
        let image = |relative: String| Image {
            path: beside(project, &relative),
            transparent: None,
        };
        Self {
            tileset: Arc::new(Tileset {
                name: data.identifier,
                image: data.rel_path.map(image),
                tile_pixels: [data.tile_grid_size; 2],
                columns: data.columns,
                margin: data.padding,
                spacing: data.spacing,
                fields: Fields::default(),
            }),
            tags,
            custom_data: data
                .custom_data
                .into_iter()
                .map(|data| (data.tile_id, data.data))
                .collect(),
            tiles: BTreeMap::new(),
        }
    }

    /// The tile in these pixels of the sheet. Without an `id`, it has that of its top left corner.
    pub(super) fn tile(
        &mut self,
        budget: &mut Budget,
        pixels: [u32; 4],
        id: Option<u32>,
    ) -> Result<Arc<Tile>> {
        if let Some(tile) = self.tiles.get(&pixels) {
            return Ok(tile.clone());
        }
        let set = &self.tileset;
        let id = id.unwrap_or_else(|| {
            let pitch = set.tile_pixels[0].saturating_add(set.spacing).max(1);
            let [column, row] = [0, 1].map(|axis| pixels[axis].saturating_sub(set.margin) / pitch);
            row.saturating_mul(set.columns).saturating_add(column)
        });
        let tags = self.tags.get(&id).map_or(&[][..], Vec::as_slice);
        let data = self.custom_data.get(&id);
        budget.spend_bytes(
            size_of::<Tile>()
                + set
                    .image
                    .as_ref()
                    .map_or(0, |image| image.path.as_os_str().len())
                + tags
                    .iter()
                    .map(|tag| size_of::<String>() + tag.len())
                    .sum::<usize>()
                + data.map_or(0, String::len),
        )?;
        let field = data.map(|data| ("data".into(), Value::Text(data.clone())));
        let tile = Arc::new(Tile {
            tileset: set.clone(),
            id,
            still: Frame {
                image: set.image.clone(),
                pixels,
                ..Frame::default()
            },
            tags: tags.iter().map(ToString::to_string).collect(),
            fields: Fields(field.into_iter().collect()),
            ..Tile::default()
        });
        self.tiles.insert(pixels, tile.clone());
        Ok(tile)
    }
}
