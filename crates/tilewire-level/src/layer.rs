//! One layer of a level.

use crate::art::Sprite;
use crate::color::Color;
use crate::fields::Fields;
use crate::geometry::Anchored;
use crate::grid::Grid;
use crate::image::Picture;
use crate::object::Object;

/// A layer, with what it takes from the groups that it is in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// Its name in the editor.
    pub name: String,
    /// Its class in Tiled, or nothing.
    pub class: String,
    /// The names of the groups that it is in, from the outermost.
    pub groups: Vec<String>,
    /// What it is made of.
    pub kind: LayerKind,
    /// Whether the editor shows it. A hidden layer still has collision and objects.
    pub visible: bool,
    /// From 0 to 1.
    pub opacity: f32,
    /// A colour to multiply its art by.
    pub tint: Color,
    /// How far it is moved, in tiles. Every position in the layer already includes this.
    pub offset: [f64; 2],
    /// How fast it scrolls along each axis: 1 is with the level, and 0 is not at all.
    pub parallax: [f64; 2],
    /// Its values or tiles.
    pub grid: Option<Grid>,
    /// Its objects, in the file's order.
    pub objects: Vec<Object>,
    /// Its image.
    pub picture: Option<Picture>,
    /// Its fields, with those of its groups.
    pub fields: Fields,
    pub(crate) art: Art,
}

/// What a layer is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayerKind {
    /// LDtk's IntGrid. Its grid holds the values, and its sprites are what its rules drew.
    Values,
    /// Tiles that the designer placed.
    Tiles,
    /// Tiles that LDtk's rules placed.
    AutoTiles,
    /// Objects or entities.
    Objects,
    /// One image.
    Picture,
}

/// Where a layer's sprites come from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Art {
    Listed(Vec<Sprite>),
    /// One for each cell of the grid, made when it is asked for: a large map has millions.
    Cells {
        leftwards: bool,
        upwards: bool,
    },
}

impl Layer {
    pub(crate) fn new(name: String, kind: LayerKind) -> Self {
        Self {
            name,
            class: String::new(),
            groups: Vec::new(),
            kind,
            visible: true,
            opacity: 1.0,
            tint: Color::WHITE,
            offset: [0.0; 2],
            parallax: [1.0; 2],
            grid: None,
            objects: Vec::new(),
            picture: None,
            fields: Fields::default(),
            art: Art::Listed(Vec::new()),
        }
    }

    /// Its tiles, or the art of its visible objects, in the order in which the editor draws them.
    pub fn sprites(&self) -> impl Iterator<Item = Sprite> {
        let (listed, cells) = match (&self.art, &self.grid) {
            (Art::Listed(sprites), _) => (&sprites[..], None),
            (&Art::Cells { leftwards, upwards }, grid) => (
                &[][..],
                grid.as_ref()
                    .map(|grid| sprites_of(grid, leftwards, upwards)),
            ),
        };
        listed.iter().cloned().chain(cells.into_iter().flatten())
    }
}

fn sprites_of(grid: &Grid, leftwards: bool, upwards: bool) -> impl Iterator<Item = Sprite> {
    let [columns, rows] = grid.size();
    (0..columns * rows).filter_map(move |index| {
        let (x, row) = (index % columns, index / columns);
        let x = if leftwards { columns - 1 - x } else { x };
        let row = if upwards { rows - 1 - row } else { row };
        let cell = grid.cell_from_top([x, row])?;
        let corner = grid.top_left_pixel([x, row]);
        let top_left = [0, 1].map(|axis| corner[axis] + cell.art.position[axis]);
        let rect = grid
            .space()
            .rect(Anchored::from_top_left(top_left, cell.art.size));
        Some(Sprite::new(cell.tile.clone()?, rect, cell.flip))
    })
}
