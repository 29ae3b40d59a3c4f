//! A tileset, and those of its tiles that are in use.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tilewire_collide::YAxis;

use super::objects::{Draft, Placement};
use super::{properties, schema};
use crate::art::{Tile, Tileset};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::Space;
use crate::image::{Frame, Image};
use crate::reader::Reader;
use crate::source::beside;

pub(super) struct Set {
    pub(super) tileset: Arc<Tileset>,
    pub(super) placement: Placement,
    /// The file that it is written in.
    file: PathBuf,
    /// The number of tiles in the sheet, or 0 if the file is too old to say.
    count: u32,
    described: BTreeMap<u32, schema::Tile>,
    tiles: BTreeMap<u32, Arc<Tile>>,
}

/// The image that `file` names, if it names one.
pub(super) fn image(
    file: &Path,
    relative: &str,
    transparent: Option<&str>,
) -> Result<Option<Image>> {
    let transparent = Color::parse_optional(transparent)?;
    Ok((!relative.is_empty()).then(|| Image {
        path: beside(file, relative),
        transparent,
    }))
}

impl Set {
    pub(super) fn new(data: schema::Tileset, file: &Path) -> Result<Self> {
        if data.tilewidth == 0 && data.tiles.is_empty() && data.name.is_empty() {
            return Err(Error::invalid("expected a tileset of Tiled"));
        }
        let pitch = data.tilewidth.saturating_add(data.spacing).max(1);
        let fitting = data
            .imagewidth
            .saturating_add(data.spacing)
            .saturating_sub(data.margin)
            / pitch;
        let pivot = match data.objectalignment.as_str() {
            "topleft" => [0.0, 0.0],
            "top" => [0.5, 0.0],
            "topright" => [1.0, 0.0],
            "left" => [0.0, 0.5],
            "center" => [0.5, 0.5],
            "right" => [1.0, 0.5],
            "bottom" => [0.5, 1.0],
            "bottomright" => [1.0, 1.0],
            _ => [0.0, 1.0],
        };
        Ok(Self {
            tileset: Arc::new(Tileset {
                name: data.name,
                image: image(file, &data.image, data.transparentcolor.as_deref())?,
                tile_pixels: [data.tilewidth, data.tileheight],
                columns: if data.columns > 0 {
                    data.columns
                } else {
                    fitting
                },
                margin: data.margin,
                spacing: data.spacing,
                fields: properties::fields(&data.properties, file)?,
            }),
            placement: Placement {
                offset: [data.tileoffset.x, data.tileoffset.y],
                pivot,
                fills_cell: data.tilerendersize == "grid",
                keeps_proportions: data.fillmode == "preserve-aspect-fit",
            },
            file: file.into(),
            count: data.tilecount,
            described: data.tiles.into_iter().map(|tile| (tile.id, tile)).collect(),
            tiles: BTreeMap::new(),
        })
    }

    pub(super) fn tile(&mut self, reader: &mut Reader<'_>, id: u32) -> Result<Arc<Tile>> {
        if let Some(tile) = self.tiles.get(&id) {
            return Ok(tile.clone());
        }
        let mut tile = Tile {
            tileset: self.tileset.clone(),
            id,
            still: self.frame(reader, id)?,
            ..Tile::default()
        };
        if let Some(data) = self.described.get(&id) {
            let blame = |error: Error| error.within("tile", &id.to_string()).in_file(&self.file);
            self.describe(reader, &mut tile, data).map_err(blame)?;
        }
        Ok(self.tiles.entry(id).or_insert(Arc::new(tile)).clone())
    }

    fn describe(
        &self,
        reader: &mut Reader<'_>,
        tile: &mut Tile,
        data: &schema::Tile,
    ) -> Result<()> {
        tile.class = if data.kind.is_empty() {
            &data.class
        } else {
            &data.kind
        }
        .clone();
        tile.fields = properties::fields(&data.properties, &self.file)?;
        for frame in &data.animation {
            let duration = Duration::from_millis(frame.duration.into());
            tile.animation.push(Frame {
                duration,
                ..self.frame(reader, frame.tileid)?
            });
        }
        let [_, _, width, height] = tile.still.pixels;
        let group = &data.objectgroup;
        let space =
            Space::new([width, height], 1, YAxis::Down).shifted([group.offsetx, group.offsety]);
        for collider in &group.objects {
            tile.colliders.push(
                Draft::new(collider, None, &self.file)?
                    .finish(None, space)?
                    .collider(),
            );
        }
        Ok(())
    }

    fn frame(&self, reader: &mut Reader<'_>, id: u32) -> Result<Frame> {
        let set = &self.tileset;
        let [width, height] = set.tile_pixels;
        let (image, pixels) = match self
            .described
            .get(&id)
            .filter(|data| !data.image.is_empty())
        {
            Some(own) => {
                let width = own.width.or(own.imagewidth).unwrap_or(width);
                let height = own.height.or(own.imageheight).unwrap_or(height);
                (
                    image(&self.file, &own.image, None)?,
                    [own.x, own.y, width, height],
                )
            }
            None if set.image.is_some() && set.columns == 0 => {
                let cause = format!(
                    "tileset {:?} gives no width for its image; save it again in Tiled",
                    set.name
                );
                return Err(Error::invalid(cause).in_file(&self.file));
            }
            None if id < self.count || self.count == 0 && set.image.is_some() => {
                let start = |index: u32, side: u32| {
                    index
                        .saturating_mul(side.saturating_add(set.spacing))
                        .saturating_add(set.margin)
                };
                let columns = set.columns.max(1);
                (
                    set.image.clone(),
                    [
                        start(id % columns, width),
                        start(id / columns, height),
                        width,
                        height,
                    ],
                )
            }
            None => {
                return Err(Error::invalid(format_args!(
                    "tileset {:?} has no tile {id}",
                    set.name
                )));
            }
        };
        if pixels[2..].contains(&0) {
            return Err(Error::invalid(format_args!(
                "tile {id} of tileset {:?} has no size",
                set.name
            )));
        }
        let path_bytes = image
            .as_ref()
            .map_or(0, |image| image.path.as_os_str().len());
        reader.budget.spend_bytes(size_of::<Tile>() + path_bytes)?;
        Ok(Frame {
            image,
            pixels,
            duration: Duration::ZERO,
        })
    }
}
