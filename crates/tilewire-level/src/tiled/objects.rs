//! Objects, in a map or in a tile's collision editor.

use std::path::Path;
use std::sync::Arc;

use super::properties;
use super::schema::{self, Point};
use crate::art::{Flip, Sprite, Tile};
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::geometry::{Anchored, Space, extent};
use crate::object::{Figure, Object};

/// How the tiles of a tileset are placed.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// In a tile's own pixels, so it is scaled with the tile.
    pub(super) offset: [f64; 2],
    /// The point of a tile object that its position gives.
    pub(super) pivot: [f64; 2],
    pub(super) fills_cell: bool,
    pub(super) keeps_proportions: bool,
}

/// What a global id stands for.
#[derive(Clone)]
pub(super) struct PlacedTile {
    pub(super) tile: Arc<Tile>,
    pub(super) flip: Flip,
    pub(super) placement: Placement,
}

impl PlacedTile {
    /// The box that the editor shows for the tile when it is given `frame`, and the art within it.
    pub(super) fn boxes(&self, mut frame: Anchored) -> [Anchored; 2] {
        let size = self.tile.size_in_pixels();
        let fit = |frame: Anchored| {
            if self.placement.keeps_proportions {
                frame.fit(size, [0.5; 2])
            } else {
                frame
            }
        };
        let drawn = fit(frame).size;
        frame.anchor = [0, 1].map(|axis| {
            frame.anchor[axis] + self.placement.offset[axis] * drawn[axis] / size[axis]
        });
        [frame, fit(frame)]
    }
}

/// An object as its file has it, with its tile and its properties looked up.
pub(super) struct Draft<'a> {
    pub(super) data: &'a schema::Object,
    pub(super) tile: Option<PlacedTile>,
    pub(super) fields: Fields,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        data: &'a schema::Object,
        tile: Option<PlacedTile>,
        file: &Path,
    ) -> Result<Self> {
        Ok(Self {
            data,
            tile,
            fields: properties::fields(&data.properties, file)?,
        })
    }

    /// Makes the object, taking what it leaves unsaid from its template and then from its tile.
    pub(super) fn finish(self, template: Option<&Draft<'_>>, space: Space) -> Result<Object> {
        let Self {
            data,
            tile,
            mut fields,
        } = self;
        let base = template.map_or(data, |template| template.data);
        let tile = tile.or_else(|| template?.tile.clone());
        let of_tile = tile.as_ref().map(|placed| &placed.tile);
        let inherited = [
            template.map(|template| &template.fields),
            of_tile.map(|tile| &tile.fields),
        ];
        inherited
            .into_iter()
            .flatten()
            .for_each(|defaults| fields.inherit(defaults));
        let mut kinds = [&data.kind, &data.class, &base.kind, &base.class]
            .into_iter()
            .chain(of_tile.map(|tile| &tile.class));

        let anchor = [data.x, data.y];
        let size =
            [data.width.or(base.width), data.height.or(base.height)].map(Option::unwrap_or_default);
        if size.iter().any(|&side| side < 0.0) {
            return Err(Error::invalid("its size is negative"));
        }
        let rotation = data.rotation.or(base.rotation).unwrap_or(0.0);
        let pivot = space.point(anchor);
        let (figure, pixels, sprite) = match &tile {
            Some(placed) => {
                let natural = placed.tile.size_in_pixels();
                let size = [0, 1].map(|axis| {
                    if size[axis] > 0.0 {
                        size[axis]
                    } else {
                        natural[axis]
                    }
                });
                let [frame, art] = placed.boxes(Anchored {
                    anchor,
                    pivot: placed.placement.pivot,
                    size,
                });
                let sprite = Sprite {
                    rotation,
                    pivot,
                    opacity: data.opacity.or(base.opacity).unwrap_or(1.0) as f32,
                    ..Sprite::new(placed.tile.clone(), space.rect(art), placed.flip)
                };
                (Figure::Rectangle, frame, Some(sprite))
            }
            None => {
                let frame = Anchored::from_top_left(anchor, size);
                let drawn = figure(data, frame, space).or_else(|| figure(base, frame, space));
                let (figure, pixels) = drawn.unwrap_or((Figure::Rectangle, frame));
                (figure, pixels, None)
            }
        };
        Ok(Object {
            id: data.id.to_string(),
            kind: kinds
                .find(|kind| !kind.is_empty())
                .cloned()
                .unwrap_or_default(),
            name: data
                .name
                .as_ref()
                .or(base.name.as_ref())
                .cloned()
                .unwrap_or_default(),
            tags: Vec::new(),
            rect: space.rect(pixels),
            rotation,
            pivot,
            figure,
            sprite,
            visible: data.visible.or(base.visible).unwrap_or(true),
            fields,
            space,
        })
    }
}

/// An object's figure and the box around it, unless it is a plain rectangle.
fn figure(data: &schema::Object, frame: Anchored, space: Space) -> Option<(Figure, Anchored)> {
    let line = |points: &[Point], figure: fn(_) -> Figure| {
        let pixels = points
            .iter()
            .map(|point| [frame.anchor[0] + point.x, frame.anchor[1] + point.y]);
        let [min, max] = extent(pixels.clone()).unwrap_or([frame.anchor; 2]);
        let size = [0, 1].map(|axis| max[axis] - min[axis]);
        let around = Anchored {
            anchor: [min[0], max[1]],
            pivot: [0.0, 1.0],
            size,
        };
        (
            figure(pixels.map(|pixel| space.point(pixel)).collect()),
            around,
        )
    };
    Some(match data {
        schema::Object {
            polygon: Some(points),
            ..
        } => line(points, Figure::Polygon),
        schema::Object {
            polyline: Some(points),
            ..
        } => line(points, Figure::Polyline),
        schema::Object {
            text: Some(text), ..
        } => (Figure::Text(text.text.clone()), frame),
        schema::Object { point: true, .. } => (
            Figure::Point,
            Anchored {
                size: [0.0; 2],
                ..frame
            },
        ),
        schema::Object { ellipse: true, .. } => (Figure::Ellipse, frame),
        schema::Object { capsule: true, .. } => (Figure::Capsule, frame),
        _ => return None,
    })
}
