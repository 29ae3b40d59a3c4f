//! Which of a level's layers holds its walls, and what in it is solid.
//!
//! The examples play any file, so where it does not say, they choose a layer and take all that is
//! in it for walls. The level's name says which layer that was.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use tilewire_collide::{Shape, Size, TilePos};
use tilewire_level::{Cell, Grid, Layer, LayerKind, Piece, ShapeError};

use super::names::shape_by_name;
use crate::error::{Cause, list};
use crate::level::Level;

type Edited = tilewire_level::Level;

/// What the flags ask for.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub(crate) layer: Option<&'a str>,
    pub(crate) solid: &'a [String],
    pub(crate) player: Size,
}

/// The cells of one IntGrid layer, at its own grid size, if a player has room there.
pub(super) fn of_ldtk(
    level: &Edited,
    choice: Choice<'_>,
    lacks_project: bool,
) -> Result<Option<Level>, Cause> {
    let layers = level
        .layers
        .iter()
        .rev()
        .filter(|layer| layer.kind == LayerKind::Values);
    let mut grids = layers.filter_map(|layer| Some((layer, layer.grid.as_ref()?)));
    let (layer, grid) = match choice.layer {
        Some(wanted) => (grids.find(|(layer, _)| layer.name.eq_ignore_ascii_case(wanted)))
            .ok_or_else(|| Cause::UnknownLayer(wanted.into(), "IntGrid"))?,
        None => (grids.min_by_key(|(layer, _)| collision_rank(layer)))
            .ok_or_else(|| Cause::NoLayer(level.full_name(), "IntGrid"))?,
    };
    check_solid(choice.solid, grid.palette().iter(), || {
        format!("layer {:?}", layer.name)
    })?;

    let note = if lacks_project {
        " (its values have no names without its project)"
    } else {
        ""
    };
    let name = format!("{}, layer {}{note}", level.full_name(), layer.name);
    of_grid(&name, grid, choice)
}

/// A layer's own cells as the tiles, whatever its offset and grid size.
fn of_grid(name: &str, grid: &Grid, choice: Choice<'_>) -> Result<Option<Level>, Cause> {
    let shape = |cell: &Cell| match choice.solid {
        [] => shape_by_name(cell),
        solid => Shape::solid_if(is_listed(cell, solid)),
    };
    // Each entry of the palette is judged once, and known again by its address.
    let shapes = BTreeMap::from_iter(
        grid.palette()
            .iter()
            .map(|cell| (ptr::from_ref(cell), shape(cell))),
    );
    let tiles = grid
        .iter()
        .map(|(tile, cell)| (tile, shapes[&ptr::from_ref(cell)]));
    with_room(name, grid.size(), tiles, choice)
}

/// The level's collision or, if it has none, the likeliest layer in which a player has room.
pub(super) fn of_tiled(level: &Edited, choice: Choice<'_>) -> Result<Option<Level>, Cause> {
    const KIND: &str = "tile or object";
    let mut layers = Vec::from_iter(
        level
            .layers
            .iter()
            .filter(|layer| layer.kind != LayerKind::Picture),
    );
    if let Some(wanted) = choice.layer {
        let layer = layers
            .iter()
            .find(|layer| layer.name.eq_ignore_ascii_case(wanted));
        return of_tiled_layer(
            level,
            layer.ok_or_else(|| Cause::UnknownLayer(wanted.into(), KIND))?,
            choice,
        );
    }
    if layers.is_empty() {
        return Err(Cause::NoLayer(level.full_name(), KIND));
    }
    let cells = layers
        .iter()
        .flat_map(|layer| &layer.grid)
        .flat_map(|grid| grid.palette());
    check_solid(choice.solid, cells, || format!("level {:?}", level.name))?;
    match level.shapes_with(|piece| as_listed(piece, choice.solid)) {
        Err(ShapeError::NoCollision { .. }) => {}
        shapes => return with_room(&level.name, level.size, shapes?.iter(), choice),
    }
    let is_unused = |layer: &Layer| layer.objects.is_empty() && layer.sprites().next().is_none();
    layers.sort_by_key(|layer| {
        (
            is_unused(layer),
            layer.grid.is_none(),
            collision_rank(layer),
            ground_rank(layer),
        )
    });
    layers
        .iter()
        .find_map(|layer| of_tiled_layer(level, layer, choice).transpose())
        .transpose()
}

fn of_tiled_layer(
    level: &Edited,
    layer: &Layer,
    choice: Choice<'_>,
) -> Result<Option<Level>, Cause> {
    let name = format!("{}, layer {}", level.name, layer.name);
    let cells = layer.grid.iter().flat_map(|grid| grid.palette());
    check_solid(choice.solid, cells, || format!("layer {:?}", layer.name))?;
    let Some(grid) = &layer.grid else {
        return with_room(&name, level.size, under_objects(level, layer), choice);
    };
    let is_plain = |cell: &Cell| {
        let is_drawn = cell
            .tile
            .as_ref()
            .is_some_and(|tile| !tile.colliders.is_empty());
        !is_drawn && [Shape::SOLID, Shape::EMPTY].contains(&shape_by_name(cell))
    };
    if layer.offset.iter().any(|tiles| tiles.fract() != 0.0) && grid.palette().iter().all(is_plain)
    {
        return of_grid(&name, grid, choice);
    }
    let shapes = level.shapes_with(|piece| {
        if !ptr::eq(piece.layer, layer) {
            return Some(Shape::EMPTY);
        }
        let undescribed = piece.cell.filter(|_| !piece.is_described());
        as_listed(piece, choice.solid).or(undescribed.map(shape_by_name))
    })?;
    with_room(&name, level.size, shapes.iter(), choice)
}

/// The tiles whose middles are in the box of an object.
fn under_objects(level: &Edited, layer: &Layer) -> impl Iterator<Item = (TilePos, Shape)> {
    layer
        .objects
        .iter()
        .filter_map(|object| object.aabb().ok())
        .flat_map(|aabb| {
            let [min, max] = [aabb.position(), aabb.max()].map(|corner| {
                [0, 1]
                    .map(|axis| (corner.to_tiles()[axis].round() as i32).clamp(0, level.size[axis]))
            });
            (min[1]..max[1]).flat_map(move |y| {
                (min[0]..max[0]).map(move |x| (TilePos::new(x, y), Shape::SOLID))
            })
        })
}

fn with_room(
    name: &str,
    [width, height]: [i32; 2],
    tiles: impl Iterator<Item = (TilePos, Shape)>,
    choice: Choice<'_>,
) -> Result<Option<Level>, Cause> {
    let mut level = Level::empty(name, width as usize, height as usize)?;
    for (tile, shape) in tiles {
        level.set(tile, shape);
    }
    Ok(level.has_room(choice.player).then_some(level))
}

/// "Collisions" goes before "No_collision", and that before any other name.
fn collision_rank(layer: &Layer) -> (bool, bool) {
    let name = layer.name.to_ascii_lowercase();
    (!name.starts_with("colli"), !name.contains("colli"))
}

fn ground_rank(layer: &Layer) -> [bool; 4] {
    let name = layer.name.to_ascii_lowercase();
    ["wall", "platform", "terrain", "ground"].map(|word| !name.starts_with(word))
}

fn is_listed(cell: &Cell, solid: &[String]) -> bool {
    solid
        .iter()
        .map(|wanted| wanted.trim())
        .any(|wanted| wanted.parse() == Ok(cell.value) || cell.is(wanted))
}

/// With `--solid`, nothing else is.
fn as_listed(piece: Piece<'_>, solid: &[String]) -> Option<Shape> {
    (!solid.is_empty())
        .then(|| Shape::solid_if(piece.cell.is_some_and(|cell| is_listed(cell, solid))))
}

fn check_solid<'a>(
    solid: &[String],
    cells: impl Iterator<Item = &'a Cell> + Clone,
    place: impl FnOnce() -> String,
) -> Result<(), Cause> {
    let is_unknown = |wanted: &&String| {
        !cells
            .clone()
            .any(|cell| is_listed(cell, std::slice::from_ref(wanted)))
    };
    let Some(wanted) = solid.iter().find(is_unknown) else {
        return Ok(());
    };
    let known = BTreeSet::from_iter(
        cells.map(|cell| (cell.value, cell.name.as_str(), cell.group.as_str())),
    );
    let describe = |(value, name, group): (u32, &str, &str)| {
        let name = if name.is_empty() { "unnamed" } else { name };
        if group.is_empty() {
            format!("{value} ({name})")
        } else {
            format!("{value} ({name}, in {group})")
        }
    };
    Err(Cause::UnknownValue {
        place: place(),
        wanted: wanted.trim().into(),
        known: list(known.into_iter().map(describe)),
    })
}
