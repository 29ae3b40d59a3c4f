#![doc = include_str!("../README.md")]

mod art;
mod color;
mod error;
mod fields;
mod geometry;
mod grid;
mod image;
mod layer;
mod layout;
mod ldtk;
mod level;
mod limits;
mod loader;
mod neighbours;
mod object;
mod project;
mod reader;
mod shapes;
mod source;
mod tiled;

pub use art::{Collider, Flip, Sprite, Tile, Tileset};
pub use color::Color;
pub use error::{Error, ErrorKind};
pub use fields::{FieldError, Fields, FromValue, ObjectRef, Value};
pub use geometry::Rect;
pub use grid::{Cell, Grid};
pub use image::{Frame, Image, Picture};
pub use layer::{Layer, LayerKind};
pub use level::Level;
pub use limits::{MAX_CELLS, MAX_FILE_BYTES, MAX_LEVELS, MAX_LOAD_BYTES, MAX_SIDE, MAX_TILES};
pub use loader::{Loader, load};
pub use neighbours::{Direction, Neighbour};
pub use object::{Figure, Object};
pub use project::{Editor, Project};
pub use shapes::map::Shapes;
pub use shapes::mask::shape_corners;
pub use shapes::names::shape_named;
pub use shapes::piece::Piece;
pub use shapes::report::{Mismatch, ShapeError, Unmatched};
pub use source::{Disk, Files, Source};

pub use tilewire_collide::{Shape, YAxis};
