//! Exact swept boxes on 2D tile maps.
#![allow(
    dead_code,
    unused_imports,
    unreachable_pub,
    reason = "the queries are being written"
)]

mod boxes;
mod error;
mod geometry;
mod grid;
mod rays;
mod shape;
mod tiles;

pub use boxes::*;
pub use error::Error;
pub use geometry::{
    Aabb, MAX_COORDINATE, MAX_OFFSET, Offset, Position, Size, TilePos, UNITS_PER_TILE,
};
pub use grid::*;
pub use rays::*;
pub use shape::Shape;
pub use tiles::{Tiles, YAxis, YDown};
