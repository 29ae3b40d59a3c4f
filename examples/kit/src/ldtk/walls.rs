//! Which of a level's layers holds its walls, and which of that layer's values are solid.

use std::collections::BTreeSet;

use tilewire_collide::Shape;

use super::schema::{Definitions, Layer, ValueDefinition};
use crate::error::{Cause, list};
use crate::{Level, MapArgs};

pub(super) fn build(
    name: &str,
    layers: &[Layer],
    defs: &Definitions,
    args: &MapArgs,
) -> Result<Level, Cause> {
    let layer = choose_layer(name, layers, args.layer.as_deref())?;
    let Layer {
        identifier,
        width,
        height,
        cells,
        ..
    } = layer;
    let mut level = Level::empty(&format!("{name}, layer {identifier}"), *width, *height)?;
    if cells.len() != width * height {
        let (layer, values) = (identifier.clone(), cells.len());
        return Err(Cause::WrongCellCount {
            layer,
            values,
            width: *width,
            height: *height,
        });
    }

    let definition = defs
        .layers
        .iter()
        .find(|definition| definition.identifier == *identifier);
    let values = Values {
        layer,
        defined: definition.map_or(&[], |layer| &layer.int_grid_values),
    };
    let solid = if args.solid.is_empty() {
        values.solid_by_name()
    } else {
        values.chosen(&args.solid)?
    };
    for (tile, value) in level.positions().zip(cells) {
        level.set(tile, Shape::solid_if(solid.contains(value)));
    }
    Ok(level)
}

fn choose_layer<'a>(
    level: &str,
    layers: &'a [Layer],
    wanted: Option<&str>,
) -> Result<&'a Layer, Cause> {
    let mut grids = layers.iter().filter(|layer| layer.kind == "IntGrid");
    match wanted {
        Some(wanted) => grids
            .find(|layer| layer.identifier.eq_ignore_ascii_case(wanted))
            .ok_or_else(|| Cause::UnknownLayer(wanted.into())),
        None => grids
            .min_by_key(|layer| {
                // "Collisions" goes before "No_collision", and that before any other name.
                let name = layer.identifier.to_ascii_lowercase();
                (!name.starts_with("colli"), !name.contains("colli"))
            })
            .ok_or_else(|| Cause::NoIntGrid(level.into())),
    }
}

fn is_passable(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("water") || name.contains("ladder")
}

/// The non-zero values of an IntGrid layer.
struct Values<'a> {
    layer: &'a Layer,
    defined: &'a [ValueDefinition],
}

impl Values<'_> {
    /// Those that are defined, and those that are used.
    fn all(&self) -> BTreeSet<i32> {
        let mut all: BTreeSet<_> = self.defined.iter().map(|defined| defined.value).collect();
        all.extend(self.layer.cells.iter().filter(|&&value| value != 0));
        all
    }

    fn name(&self, value: i32) -> Option<&str> {
        self.defined
            .iter()
            .find(|defined| defined.value == value)?
            .identifier
            .as_deref()
    }

    fn solid_by_name(&self) -> BTreeSet<i32> {
        let mut solid = self.all();
        solid.retain(|&value| !self.name(value).is_some_and(is_passable));
        solid
    }

    fn chosen(&self, wanted: &[String]) -> Result<BTreeSet<i32>, Cause> {
        let all = self.all();
        let find =
            |wanted: &str| {
                let is_named = |value| {
                    self.name(value)
                        .is_some_and(|name| name.eq_ignore_ascii_case(wanted))
                };
                let found = all
                    .iter()
                    .find(|&&value| wanted.parse() == Ok(value) || is_named(value));
                found.copied().ok_or_else(|| Cause::UnknownValue {
                    layer: self.layer.identifier.clone(),
                    wanted: wanted.into(),
                    known: list(all.iter().map(|&value| {
                        format!("{value} ({})", self.name(value).unwrap_or("unnamed"))
                    })),
                })
            };
        wanted.iter().map(|wanted| find(wanted.trim())).collect()
    }
}
