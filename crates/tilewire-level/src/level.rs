//! One level, whichever editor made it.

use std::sync::Arc;

use tilewire_collide::{Shape, YAxis};

use crate::art::Tileset;
use crate::color::Color;
use crate::fields::Fields;
use crate::layer::Layer;
use crate::neighbours::Neighbour;
use crate::object::Object;
use crate::shapes::piece::Piece;
use crate::shapes::report::ShapeError;
use crate::shapes::{self, map::Shapes};

/// A rectangle of tiles, from (0, 0) to [`size`](Self::size). All positions in it are in tiles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// LDtk's identifier, or the name of a Tiled map's file without its extension.
    pub name: String,
    /// What references call the level: LDtk's `iid`, or the path of a Tiled map's file.
    pub id: String,
    /// The name of its world, in an LDtk project of several worlds.
    pub world: Option<String>,
    /// The class of a Tiled map, or nothing.
    pub class: String,
    /// The number of columns and rows.
    pub size: [i32; 2],
    /// The width and height of a tile, in the editor's pixels.
    pub tile_pixels: [u32; 2],
    /// Which way y grows.
    pub y_axis: YAxis,
    /// Where the level's (0, 0) lies in its world, in this level's tiles.
    pub world_position: [f64; 2],
    /// The storey of an LDtk world that the level is on. Greater is nearer to the viewer.
    pub depth: i32,
    /// The levels that touch or overlap this one.
    pub neighbours: Vec<Neighbour>,
    /// The colour behind all layers.
    pub background: Option<Color>,
    /// The point of the view at which layers with parallax lie as they do in the editor.
    pub parallax_origin: [f64; 2],
    /// The layers, from back to front. Groups are flattened.
    pub layers: Vec<Layer>,
    /// The tilesets that the level's file lists.
    pub tilesets: Arc<[Arc<Tileset>]>,
    /// The level's own fields.
    pub fields: Fields,
}

impl Level {
    /// `World/Name` in a project of several worlds, and otherwise the name.
    pub fn full_name(&self) -> String {
        match &self.world {
            Some(world) => format!("{world}/{}", self.name),
            None => self.name.clone(),
        }
    }

    /// The first layer of this name.
    pub fn layer(&self, name: &str) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.name == name)
    }

    /// The objects of all layers, hidden ones included.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.layers.iter().flat_map(|layer| &layer.objects)
    }

    /// The collision shape of each tile, from what the designer drew or named in any layer.
    ///
    /// # Errors
    ///
    /// If a drawing or a value matches no shape, or if nothing in the level says what is solid.
    /// The error lists each, and [`shapes_with`](Self::shapes_with) lets the game decide them.
    pub fn shapes(&self) -> Result<Shapes, ShapeError> {
        self.shapes_with(|_| None)
    }

    /// As [`shapes`](Self::shapes), but `decide` is asked first: once for each distinct value or
    /// tile of each layer, and for each object of a collision layer. It gives the shape before any
    /// flips, or `None` to leave the choice to what was drawn or named.
    ///
    /// # Errors
    ///
    /// As for [`shapes`](Self::shapes), for what `decide` leaves.
    pub fn shapes_with(
        &self,
        mut decide: impl FnMut(Piece<'_>) -> Option<Shape>,
    ) -> Result<Shapes, ShapeError> {
        shapes::build(&self.layers, self.size, self.y_axis, &mut decide)
            .map_err(|error| error.in_level(self.full_name()))
    }
}
