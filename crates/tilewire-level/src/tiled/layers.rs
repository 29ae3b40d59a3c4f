//! A map's layers, out of their groups.

use std::path::Path;

use super::library::{self, Gids, Library};
use super::schema::{self, Data, LayerType};
use super::{data, properties, tilesets};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::{Anchored, Rect, Space};
use crate::grid::{Cell, Grid, GridBuilder};
use crate::image::Picture;
use crate::layer::{Art, Layer, LayerKind};
use crate::limits::{Budget, MAX_DEPTH, checked_size};
use crate::object::Object;
use crate::reader::Reader;

/// A layer that has all that its groups give it, and as yet no contents.
pub(super) struct Listed<'a> {
    pub(super) data: &'a schema::Layer,
    /// In pixels.
    pub(super) offset: [f64; 2],
    layer: Layer,
}

pub(super) fn flatten<'a>(
    budget: &mut Budget,
    layers: &'a [schema::Layer],
    file: &Path,
) -> Result<Vec<Listed<'a>>> {
    let mut listed = Vec::new();
    let root = Layer::new(String::new(), LayerKind::Tiles);
    add_group(budget, &mut listed, layers, (&root, [0.0; 2]), file)?;
    Ok(listed)
}

fn add_group<'a>(
    budget: &mut Budget,
    listed: &mut Vec<Listed<'a>>,
    layers: &'a [schema::Layer],
    (group, group_offset): (&Layer, [f64; 2]),
    file: &Path,
) -> Result<()> {
    if group.groups.len() > MAX_DEPTH {
        return Err(Error::too_large(format_args!(
            "its groups are nested past the limit of {MAX_DEPTH}"
        )));
    }
    for data in layers {
        let mut layer =
            inherit(data, group, file).map_err(|error| error.within("layer", &data.name))?;
        let names: usize = layer.groups.iter().map(String::len).sum();
        budget.spend_bytes(size_of::<Layer>() + names + layer.fields.bytes())?;
        let offset = [
            group_offset[0] + data.offsetx,
            group_offset[1] + data.offsety,
        ];
        if data.kind == LayerType::Group {
            layer.groups.push(data.name.clone());
            add_group(budget, listed, &data.layers, (&layer, offset), file)?;
        } else {
            listed.push(Listed {
                data,
                offset,
                layer,
            });
        }
    }
    Ok(())
}

fn inherit(data: &schema::Layer, group: &Layer, file: &Path) -> Result<Layer> {
    let kind = match data.kind {
        LayerType::Tiles | LayerType::Group => LayerKind::Tiles,
        LayerType::Objects => LayerKind::Objects,
        LayerType::Image => LayerKind::Picture,
    };
    let mut fields = properties::fields(&data.properties, file)?;
    fields.inherit(&group.fields);
    let tint = Color::parse_optional(data.tintcolor.as_deref())?;
    let parallax = [data.parallaxx, data.parallaxy];
    Ok(Layer {
        class: data.class.clone(),
        groups: group.groups.clone(),
        visible: group.visible && data.visible.unwrap_or(true),
        opacity: group.opacity * data.opacity.unwrap_or(1.0) as f32,
        tint: group.tint.times(tint.unwrap_or(Color::WHITE)),
        parallax: [0, 1].map(|axis| group.parallax[axis] * parallax[axis].unwrap_or(1.0)),
        fields,
        ..Layer::new(data.name.clone(), kind)
    })
}

/// Fills the layers of one map.
pub(super) struct LayerReader<'a, 'source> {
    pub(super) reader: &'a mut Reader<'source>,
    pub(super) library: &'a mut Library,
    pub(super) file: &'a Path,
    pub(super) gids: &'a Gids,
    pub(super) map: &'a schema::Map,
}

impl LayerReader<'_, '_> {
    /// `first_tile` is the editor's name for the level's top left tile.
    pub(super) fn layer(
        &mut self,
        listed: Listed<'_>,
        level: Space,
        first_tile: [i32; 2],
        size: [i32; 2],
    ) -> Result<Layer> {
        let Listed {
            data,
            offset,
            mut layer,
        } = listed;
        let blame = |error: Error| error.within("layer", &data.name);
        let space = level.shifted(offset);
        layer.offset = level.offset(offset);
        match layer.kind {
            LayerKind::Objects => {
                layer.objects = self.objects(data, space)?;
                let mut shown =
                    Vec::from_iter(layer.objects.iter().filter(|object| object.visible));
                if data.draworder != "index" {
                    let down = |object: &Object| space.on_screen(object.pivot)[1];
                    shown.sort_by(|a, b| down(a).total_cmp(&down(b)));
                }
                layer.art = Art::Listed(
                    shown
                        .iter()
                        .filter_map(|object| object.sprite.clone())
                        .collect(),
                );
            }
            LayerKind::Picture => {
                let image =
                    tilesets::image(self.file, &data.image, data.transparentcolor.as_deref());
                layer.picture = image.map_err(blame)?.map(|image| Picture {
                    image,
                    crop: None,
                    top_left: space.point([0.0; 2]),
                    pixel_size: space.size([1.0; 2]),
                    repeat: [data.repeatx, data.repeaty],
                });
            }
            _ => {
                let space = Space {
                    shift: offset,
                    ..level
                };
                layer.grid = Some(self.grid(data, space, first_tile, size).map_err(blame)?);
                let order = &self.map.renderorder;
                layer.art = Art::Cells {
                    leftwards: order.starts_with("left"),
                    upwards: order.ends_with("up"),
                };
            }
        }
        Ok(layer)
    }

    pub(super) fn objects(&mut self, layer: &schema::Layer, space: Space) -> Result<Vec<Object>> {
        let objects = layer.objects.iter().map(|data| {
            (self
                .library
                .object(self.reader, self.file, self.gids, data, space))
            .map_err(|error| {
                error
                    .within("object", &data.id.to_string())
                    .within("layer", &layer.name)
            })
        });
        objects.collect()
    }

    fn grid(
        &mut self,
        layer: &schema::Layer,
        space: Space,
        first_tile: [i32; 2],
        size: [i32; 2],
    ) -> Result<Grid> {
        self.reader.budget.spend_cells(size)?;
        let mut grid = GridBuilder::new(size, space.tile_pixels, space);
        if self.map.infinite {
            for chunk in &layer.chunks {
                let size = checked_size([chunk.width, chunk.height].map(u64::from))?;
                // Chunks may overlap, and so hold more than their layer does.
                self.reader
                    .budget
                    .spend_bytes(size_of::<u32>() * (size[0] * size[1]) as usize)?;
                let corner = [0, 1]
                    .map(|axis| i64::from([chunk.x, chunk.y][axis]) - i64::from(first_tile[axis]));
                self.put(&mut grid, &chunk.data, &layer.compression, corner, size)?;
            }
        } else {
            let own = checked_size([layer.width, layer.height].map(u64::from))?;
            let own = if own == [0; 2] { size } else { own };
            if own != size {
                self.reader.budget.spend_cells(own)?;
            }
            let data = layer
                .data
                .as_ref()
                .ok_or_else(|| Error::invalid("it has no data"))?;
            self.put(&mut grid, data, &layer.compression, [0; 2], own)?;
        }
        Ok(grid.finish())
    }

    fn put(
        &mut self,
        grid: &mut GridBuilder,
        data: &Data,
        compression: &str,
        corner: [i64; 2],
        size: [i32; 2],
    ) -> Result<()> {
        let width = i64::from(size[0]);
        for (index, &gid) in (0..).zip(data::decode(data, compression, size)?.iter()) {
            if !library::is_empty(gid) {
                let entry = grid.entry(gid.into(), || self.cell(gid))?;
                grid.put(
                    [corner[0] + index % width, corner[1] + index / width],
                    entry,
                );
            }
        }
        Ok(())
    }

    fn cell(&mut self, gid: u32) -> Result<Cell> {
        let placed = self.library.tile(self.reader, self.gids, gid)?;
        self.reader
            .budget
            .spend_bytes(size_of::<Cell>() + placed.tile.class.len())?;
        // A tile stands on its cell's bottom left corner, whatever its size and however it is turned.
        let cell = [self.map.tilewidth, self.map.tileheight].map(f64::from);
        let size = if placed.placement.fills_cell {
            cell
        } else {
            placed.tile.size_in_pixels()
        };
        let [_, upright] = placed.boxes(Anchored {
            anchor: [0.0, cell[1]],
            pivot: [0.0, 1.0],
            size,
        });
        let mut art = Anchored {
            anchor: upright.at([0.5; 2]),
            pivot: [0.5; 2],
            size: upright.size,
        };
        if placed.flip.diagonal {
            art.size.reverse();
            art.anchor = art.anchor.map(|pixel| pixel + (size[1] - size[0]) / 2.0);
        }
        Ok(Cell {
            value: placed.tile.id,
            name: placed.tile.class.clone(),
            flip: placed.flip,
            art: Rect {
                position: art.at([0.0; 2]),
                size: art.size,
            },
            tile: Some(placed.tile),
            ..Cell::default()
        })
    }
}
