//! Exact swept boxes on 2D tile maps.
#![allow(
    dead_code,
    unused_imports,
    unreachable_pub,
    reason = "the queries are being written"
)]

mod body;
mod boxes;
#[cfg(feature = "codec")]
mod codec;
mod contact;
mod error;
mod geometry;
mod grid;
mod mover;
mod options;
mod overlap;
mod rays;
mod shape;
mod solid;
mod tiles;
mod touched;

pub use body::Body;
pub use boxes::*;
pub use contact::{Contact, Contacts, Side, Surface};
pub use error::Error;
pub use geometry::{
    Aabb, MAX_COORDINATE, MAX_OFFSET, Offset, Position, Size, TilePos, UNITS_PER_TILE,
};
pub use grid::*;
pub use mover::{Hit, Moved, move_and_slide, move_box, move_box_among, move_box_traced, sweep};
pub use options::{MoveOptions, Response};
pub use overlap::{overlap, push_out};
pub use rays::*;
pub use shape::Shape;
pub use solid::MovingSolid;
pub use tiles::{Tiles, YAxis, YDown};
pub use touched::tiles_touched;
