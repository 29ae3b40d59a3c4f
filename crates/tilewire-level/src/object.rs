//! What a designer places freely: LDtk's entities and Tiled's objects.

use std::f64::consts::TAU;

use tilewire_collide::{Aabb, Error, Position, Size, YAxis};

use crate::art::{Collider, Sprite};
use crate::fields::{FieldError, Fields, FromValue};
use crate::geometry::{Rect, Space, extent};

/// The corners of the polygon that stands for an ellipse.
const ELLIPSE_CORNERS: u8 = 32;
/// Tiled saves six digits, so an edge that was on a grid line may come back this many tiles off.
const SNAP: f64 = 1.0 / 1024.0;

/// An entity of LDtk, or an object of Tiled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// What references call it: LDtk's `iid`, or Tiled's number.
    pub id: String,
    /// LDtk's identifier or Tiled's class, which may come from a template or a tile, or be empty.
    pub kind: String,
    /// Its name in Tiled, or nothing.
    pub name: String,
    /// Its tags in LDtk.
    pub tags: Vec<String>,
    /// Its box before any rotation, whatever its pivot was. A point's box has no size.
    pub rect: Rect,
    /// Degrees, clockwise as the player sees it.
    pub rotation: f64,
    /// The point by which the editor places it and turns it.
    pub pivot: [f64; 2],
    /// What was drawn in the box.
    pub figure: Figure,
    /// Its art, if it has any.
    pub sprite: Option<Sprite>,
    /// Whether the editor shows it, if it shows the layer.
    pub visible: bool,
    /// Its fields, with those of its template and its tile.
    pub fields: Fields,
    pub(crate) space: Space,
}

/// The form of an object. Points are in the level's tiles, before any rotation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Figure {
    /// The whole box.
    Rectangle,
    /// A place with no size.
    Point,
    /// The ellipse in the box.
    Ellipse,
    /// The box, with half circles for its short sides.
    Capsule,
    /// A closed line.
    Polygon(Vec<[f64; 2]>),
    /// An open line.
    Polyline(Vec<[f64; 2]>),
    /// Words to show in the box.
    Text(String),
}

impl Object {
    /// As [`Fields::get`], with an error that names the object.
    ///
    /// # Errors
    ///
    /// If the field is absent, unset or of another type, or a number does not fit.
    pub fn field<'a, T: FromValue<'a>>(&'a self, name: &str) -> Result<T, FieldError> {
        (self.fields.get(name)).map_err(|error| FieldError(format!("{}: {error}", self.label())))
    }

    /// The box around the object as it is turned, for a body. Each edge is rounded by itself, so
    /// what touches a floor or a wall in the editor touches it exactly.
    ///
    /// # Errors
    ///
    /// If the object has no width or no height, or is out of collision's range. For a point, use
    /// [`standing`](Self::standing).
    pub fn aabb(&self) -> Result<Aabb, Error> {
        let [min, max] = self.edges_in_units()?;
        let size = [0, 1].map(|axis| max[axis].saturating_sub(min[axis]));
        Aabb::new(Position::from_units(min)?, Size::from_units(size)?)
    }

    /// A box of the game's own size, in tiles, that stands on the middle of the object's bottom edge.
    ///
    /// # Errors
    ///
    /// If that is no size for a box, or the object is out of collision's range.
    pub fn standing(&self, width: f64, height: f64) -> Result<Aabb, Error> {
        let size = Size::from_tiles(width, height)?;
        let [width, height] = size.to_units();
        let [min, max] = self.edges_in_units()?;
        let x = min[0].midpoint(max[0]).saturating_sub(width / 2);
        let y = match self.space.y_axis {
            YAxis::Up => min[1],
            YAxis::Down => max[1].saturating_sub(height),
        };
        Aabb::new(Position::from_units([x, y])?, size)
    }

    /// The corners of its figure, turned as in the editor. A curve is given as a polygon.
    pub fn outline(&self) -> Vec<[f64; 2]> {
        let corners = match &self.figure {
            Figure::Point => vec![self.rect.position],
            Figure::Polygon(points) | Figure::Polyline(points) => points.clone(),
            Figure::Ellipse => self.rounded(self.rect.size.map(|side| side / 2.0)),
            Figure::Capsule => {
                let [width, height] =
                    [0, 1].map(|axis| self.rect.size[axis] * self.space.tile_pixels[axis]);
                let diameter = if width < height { width } else { height };
                self.rounded(self.space.size([diameter / 2.0; 2]))
            }
            Figure::Rectangle | Figure::Text(_) => {
                let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
                corners.map(|corner| self.rect.at(corner)).into()
            }
        };
        let turn = |corner| self.space.turn(corner, self.pivot, self.rotation);
        corners.into_iter().map(turn).collect()
    }

    /// Its figure as something to collide with, in tiles from the top left.
    pub(crate) fn collider(&self) -> Collider {
        let mut outline = self.outline();
        if matches!(self.figure, Figure::Polyline(_)) && outline.first() != outline.last() {
            // There and back again, an open line encloses nothing.
            outline.extend(outline.clone().into_iter().rev());
        }
        Collider {
            kind: self.kind.clone(),
            name: self.name.clone(),
            outline: outline
                .into_iter()
                .map(|point| self.space.on_screen(point))
                .collect(),
            fields: self.fields.clone(),
        }
    }

    /// The box, with corners of these radii.
    fn rounded(&self, radii: [f64; 2]) -> Vec<[f64; 2]> {
        let per_quarter = ELLIPSE_CORNERS / 4;
        let quarters = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
        let mut points = Vec::new();
        for (quarter, signs) in (0..).zip(quarters) {
            for step in quarter * per_quarter..=(quarter + 1) * per_quarter {
                let (sin, cos) = libm::sincos(TAU * f64::from(step) / f64::from(ELLIPSE_CORNERS));
                points.push([0, 1].map(|axis| {
                    let straight = signs[axis] * (self.rect.size[axis] / 2.0 - radii[axis]);
                    self.rect.center()[axis] + straight + [cos, sin][axis] * radii[axis]
                }));
            }
        }
        points
    }

    fn edges_in_units(&self) -> Result<[[i32; 2]; 2], Error> {
        let snap = |edge: f64| {
            let half_tile = (edge * 2.0).round() / 2.0;
            if (edge - half_tile).abs() <= SNAP {
                half_tile
            } else {
                edge
            }
        };
        let in_units =
            |[x, y]: [f64; 2]| Position::from_tiles(snap(x), snap(y)).map(Position::to_units);
        let [min, max] = extent(self.outline()).unwrap_or([self.pivot; 2]);
        Ok([in_units(min)?, in_units(max)?])
    }

    /// What to call it in an error.
    pub(crate) fn label(&self) -> String {
        let id = self.id.escape_debug();
        match [&self.kind, &self.name]
            .into_iter()
            .find(|name| !name.is_empty())
        {
            Some(name) => format!("object {id} ({name:?})"),
            None => format!("object {id}"),
        }
    }

    /// The words that the designer gave it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let given = [&self.kind, &self.name].into_iter().chain(&self.tags);
        given.map(String::as_str).chain(self.fields.flags())
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        let figure = match &self.figure {
            Figure::Polygon(points) | Figure::Polyline(points) => size_of_val(&points[..]),
            Figure::Text(text) => text.len(),
            _ => 0,
        };
        size_of::<Self>() + self.kind.len() + self.name.len() + figure + self.fields.bytes()
    }
}
