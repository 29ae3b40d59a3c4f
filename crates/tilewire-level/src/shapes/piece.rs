//! One thing that may have collision, and what the designer said about it.

use tilewire_collide::Shape;

use super::names::{self, Conflict};
use super::report::Mismatch;
use crate::art::Collider;
use crate::grid::{Cell, same_name};
use crate::layer::{Layer, LayerKind};
use crate::object::{Figure, Object};

/// A value or a tile of a layer, or an object of a collision layer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Piece<'a> {
    /// The layer that it is in.
    pub layer: &'a Layer,
    /// The value or the tile, unless it is an object.
    pub cell: Option<&'a Cell>,
    /// The object, if it is one.
    pub object: Option<&'a Object>,
}

/// What a piece is to collision.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// Art, of which nothing was said.
    Silent,
    /// This shape fills it.
    Named(Shape),
    /// It is as it was drawn, and each drawing is one-way if this or its own name says so.
    Drawn { one_way: bool },
}

impl Piece<'_> {
    /// Whether this is its name, class, group or tag, or a field of it that is true. Case does not
    /// matter.
    pub fn is(&self, name: &str) -> bool {
        self.cell.is_some_and(|cell| cell.is(name))
            || self
                .object
                .is_some_and(|object| object.names().any(|own| same_name(own, name)))
    }

    /// Whether a drawing or a name gives it a shape, even one that is empty or matches none.
    pub fn is_described(&self) -> bool {
        !matches!(
            self.verdict(),
            Ok(Verdict::Silent) | Err(Mismatch::UnknownName)
        )
    }

    pub(super) fn verdict(&self) -> Result<Verdict, Mismatch> {
        let conflict = |Conflict| Mismatch::ConflictingNames;
        let own = match (self.cell, self.object) {
            (Some(cell), _) => names::shape_of(cell.names())
                .map_err(conflict)?
                .or(names::shape_named(&cell.group)),
            (_, object) => {
                names::shape_of(object.into_iter().flat_map(Object::names)).map_err(conflict)?
            }
        };
        let of_layer = layer_shape(self.layer);
        let is_drawn = self.object.is_some() || self.colliders().next().is_some();
        let is_value = self.layer.kind == LayerKind::Values;
        // A name that the crate does not know may well mean that the piece is not like its layer.
        // So may the name of a value whose definition is lost.
        let has_other_name = self.cell.is_some_and(|cell| {
            let tags = cell.tile.iter().flat_map(|tile| &tile.tags);
            [&cell.name, &cell.group]
                .into_iter()
                .chain(tags)
                .any(|name| !name.is_empty())
                || is_value && cell.color.is_none()
        });
        match (own, of_layer) {
            // Water with a box drawn on it may be meant to block, or to be sensed.
            (Some(Shape::EMPTY), _) if is_drawn && self.cell.is_some() => {
                Err(Mismatch::ConflictingNames)
            }
            (Some(Shape::EMPTY), _) => Ok(Verdict::Named(Shape::EMPTY)),
            (None, Some(Shape::EMPTY)) if !is_drawn => Ok(Verdict::Named(Shape::EMPTY)),
            (Some(shape), _)
                if self.object.is_some()
                    && self.colliders().next().is_none()
                    && ![Shape::SOLID, Shape::ONE_WAY].contains(&shape) =>
            {
                Ok(Verdict::Named(shape))
            }
            _ if is_drawn => {
                let one_way = [own, of_layer].into_iter().flatten().any(Shape::is_one_way);
                Ok(Verdict::Drawn { one_way })
            }
            (Some(shape), Some(Shape::ONE_WAY)) => {
                Ok(Verdict::Named(names::one_way_of(shape).unwrap_or(shape)))
            }
            (Some(shape), _) => Ok(Verdict::Named(shape)),
            (None, Some(shape)) if !has_other_name => Ok(Verdict::Named(shape)),
            (None, None) if !is_value => Ok(Verdict::Silent),
            (None, _) => Err(Mismatch::UnknownName),
        }
    }

    /// What was drawn on its tile to collide with. Points and what is named as empty are marks.
    pub(super) fn colliders(&self) -> impl Iterator<Item = &Collider> {
        let of_cell = self.cell.and_then(|cell| cell.tile.as_ref());
        let of_object = self
            .object
            .and_then(|object| Some(&object.sprite.as_ref()?.tile));
        let all = of_cell
            .or(of_object)
            .into_iter()
            .flat_map(|tile| &tile.colliders);
        all.filter(|collider| {
            collider.outline.windows(2).any(|pair| pair[0] != pair[1])
                && !collider
                    .names()
                    .any(|name| names::shape_named(name) == Some(Shape::EMPTY))
        })
    }

    /// What to call it in a report.
    pub(super) fn label(&self) -> String {
        let Some(cell) = self.cell else {
            return self.object.map(Object::label).unwrap_or_default();
        };
        let name = if cell.name.is_empty() {
            String::new()
        } else {
            format!(" ({:?})", cell.name)
        };
        match &cell.tile {
            Some(tile) => format!("tile {}{name} of {:?}", tile.id, tile.tileset.name),
            None => format!("value {}{name}", cell.value),
        }
    }
}

/// A click in the editor leaves a rectangle of no size.
pub(super) fn has_extent(object: &Object) -> bool {
    object.rect.size != [0.0; 2] && !matches!(object.figure, Figure::Text(_))
}

/// The shape that a layer's class, name, true fields or groups stand for, in that order.
pub(super) fn layer_shape(layer: &Layer) -> Option<Shape> {
    let groups = layer.groups.iter().rev().map(String::as_str);
    let own = [layer.class.as_str(), &layer.name]
        .into_iter()
        .chain(layer.fields.flags());
    // Art is often called "Walls", and rules draw it past the values that it follows.
    let counts = |name: &&str| match layer.kind {
        LayerKind::Values => true,
        LayerKind::AutoTiles => false,
        _ => !name.to_ascii_lowercase().starts_with("wall"),
    };
    own.chain(groups)
        .filter(counts)
        .find_map(names::shape_named)
}
