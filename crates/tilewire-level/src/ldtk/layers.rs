//! A level's layers: values, tiles and entities.

use std::collections::BTreeMap;

use super::definitions::{Definitions, Sheet};
use super::entities::EntityReader;
use super::schema::{self, LayerDefinition, LayerType};
use crate::art::{Flip, Sprite};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::{Anchored, Rect, Space};
use crate::grid::{Cell, GridBuilder};
use crate::layer::{Art, Layer, LayerKind};
use crate::limits::{Budget, checked_size};

pub(super) fn build(
    budget: &mut Budget,
    definitions: &mut Definitions,
    data: &schema::Layer,
    level: Space,
) -> Result<Layer> {
    let offset = [data.offset_x, data.offset_y];
    let space = level.shifted(offset);
    let kind = match data.kind {
        LayerType::IntGrid => LayerKind::Values,
        LayerType::Tiles => LayerKind::Tiles,
        LayerType::AutoLayer => LayerKind::AutoTiles,
        LayerType::Entities => LayerKind::Objects,
    };
    let undefined = LayerDefinition::default();
    let definition = definitions
        .layers
        .get(&data.identifier)
        .unwrap_or(&undefined);
    let mut layer = Layer {
        visible: data.visible.unwrap_or(true),
        opacity: data.opacity.unwrap_or(1.0),
        offset: level.offset(offset),
        parallax: [
            1.0 - definition.parallax_factor_x,
            1.0 - definition.parallax_factor_y,
        ],
        ..Layer::new(data.identifier.clone(), kind)
    };

    if kind == LayerKind::Objects {
        let mut reader = EntityReader {
            budget,
            definitions,
            space,
            grid_size: data.grid_size,
        };
        for entity in &data.entity_instances {
            let object = reader.entity(entity);
            layer
                .objects
                .push(object.map_err(|error| error.within("entity", &entity.identifier))?);
        }
        layer.art = Art::Listed(
            layer
                .objects
                .iter()
                .filter_map(|object| object.sprite.clone())
                .collect(),
        );
        return Ok(layer);
    }

    let size = checked_size([data.columns, data.rows].map(u64::from))?;
    budget.spend_cells(size)?;
    let mut grid = GridBuilder::new(size, [data.grid_size.into(); 2], space);
    if kind == LayerKind::Values {
        put_values(budget, &mut grid, data, definition)?;
    }
    if let Some(uid) = data.tileset {
        // A level that was loaded without its project knows this much of the tileset.
        let sheet = definitions.sheets.entry(uid).or_insert_with(|| {
            let tileset = schema::Tileset {
                rel_path: data.tileset_path.clone(),
                tile_grid_size: data.grid_size,
                ..Default::default()
            };
            Sheet::new(&definitions.path, tileset)
        });
        let pivot = [definition.tile_pivot_x, definition.tile_pivot_y];
        layer.art = Art::Listed(put_tiles(budget, &mut grid, data, sheet, pivot, space)?);
    }
    layer.grid = Some(grid.finish());
    Ok(layer)
}

fn put_values(
    budget: &mut Budget,
    grid: &mut GridBuilder,
    data: &schema::Layer,
    definition: &LayerDefinition,
) -> Result<()> {
    let (values, columns, rows) = (data.int_grid_csv.len(), data.columns, data.rows);
    if values != (columns * rows) as usize {
        return Err(Error::invalid(format_args!(
            "it has {values} values in intGridCsv for {columns} by {rows} cells"
        )));
    }
    let groups = definition.int_grid_values_groups.iter();
    let groups = BTreeMap::from_iter(groups.map(|group| (Some(group.uid), &group.identifier)));
    for defined in &definition.int_grid_values {
        let cell = Cell {
            value: defined.value,
            name: defined.identifier.clone().unwrap_or_default(),
            group: groups
                .get(&defined.group_uid)
                .and_then(|&name| name.clone())
                .unwrap_or_default(),
            color: Color::parse_optional(defined.color.as_deref())?.or(Some(Color::WHITE)),
            ..Cell::default()
        };
        budget.spend_bytes(size_of::<Cell>() + cell.name.len() + cell.group.len())?;
        grid.entry(defined.value.into(), || Ok(cell))?;
    }
    for (index, &value) in (0..)
        .zip(&data.int_grid_csv)
        .filter(|&(_, &value)| value != 0)
    {
        let entry = grid.entry(value.into(), || {
            budget.spend_bytes(size_of::<Cell>())?;
            Ok(Cell {
                value,
                ..Cell::default()
            })
        })?;
        grid.put([index % columns, index / columns].map(i64::from), entry);
    }
    Ok(())
}

/// Makes the layer's sprites, and puts its tiles in the grid unless that holds values.
fn put_tiles(
    budget: &mut Budget,
    grid: &mut GridBuilder,
    data: &schema::Layer,
    sheet: &mut Sheet,
    pivot: [f64; 2],
    space: Space,
) -> Result<Vec<Sprite>> {
    let [width, height] = sheet.tileset.tile_pixels;
    let size = [width, height].map(f64::from);
    let cell_side = f64::from(data.grid_size);
    // A tile of another size than its cell is held by the pivot. Rules have already placed theirs.
    let (tiles, inset) = match data.kind {
        LayerType::Tiles => (
            &data.grid_tiles,
            [0, 1].map(|axis| pivot[axis] * (cell_side - size[axis])),
        ),
        _ => (&data.auto_layer_tiles, [0.0; 2]),
    };
    let mut sprites = Vec::new();
    for placed in tiles {
        let tile = sheet.tile(
            budget,
            [placed.src[0], placed.src[1], width, height],
            placed.id,
        )?;
        let flip = Flip {
            diagonal: false,
            horizontal: placed.flips & 1 != 0,
            vertical: placed.flips & 2 != 0,
        };
        if data.kind != LayerType::IntGrid {
            let entry = grid.entry(u64::from(tile.id) << 8 | u64::from(placed.flips), || {
                let art = Rect {
                    position: inset,
                    size,
                };
                Ok(Cell {
                    value: tile.id,
                    tile: Some(tile.clone()),
                    flip,
                    art,
                    ..Cell::default()
                })
            })?;
            grid.put(
                placed.px.map(|pixel| (pixel / cell_side).round() as i64),
                entry,
            );
        }
        let top_left = [0, 1].map(|axis| placed.px[axis] + inset[axis]);
        sprites.push(Sprite {
            opacity: placed.opacity.unwrap_or(1.0),
            ..Sprite::new(
                tile,
                space.rect(Anchored::from_top_left(top_left, size)),
                flip,
            )
        });
    }
    Ok(sprites)
}
