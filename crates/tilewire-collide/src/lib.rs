//! Exact collision for boxes on 2D tile maps.
//!
//! Coordinates are integers, 4,096 units to a tile, so touching is touching: there are no seams to
//! catch on, no skin and no tunnelling, and a move is the same at tile 200,000 as at tile 2.
//!
//! | to | use |
//! |---|---|
//! | describe a map | a closure, your own [`Tiles`] or a [`Grid`], of [`Shape`]s; [`YDown`] |
//! | move a box | [`move_and_slide`], or [`move_box`] with [`MoveOptions`] |
//! | run, jump and fall | [`Body`] |
//! | ride lifts | [`MovingSolid`] |
//! | ask about tiles | [`sweep`], [`Ray`], [`overlap`], [`push_out`], [`tiles_touched`] |
//! | ask about other boxes | [`Aabb::sweep_against`], [`Broadphase`] |
//!
//! ```
//! use tilewire_collide::{Aabb, Offset, Shape, TilePos, move_and_slide};
//!
//! let map = |tile: TilePos| Shape::solid_if(tile.y < 0 || tile.x == 10);
//! let player = Aabb::from_tiles(0.0, 2.0, 0.75, 1.75)?;
//!
//! let moved = move_and_slide(&map, player, Offset::from_tiles(500.0, -500.0)?)?;
//! assert_eq!(moved.position().to_tiles(), [9.25, 0.0]);
//! assert!(moved.contacts().floor().is_some());
//! assert_eq!(moved.contacts().wall().map(|wall| wall.normal()), Some([-1.0, 0.0]));
//! # Ok::<(), tilewire_collide::Error>(())
//! ```
//!
//! The feature `codec` gives positions, boxes, moving solids and bodies lossless encodings.

mod body;
mod boxes;
#[cfg(feature = "codec")]
mod codec;
mod contact;
mod error;
mod geometry;
mod grid;
mod hull;
mod mover;
mod options;
mod overlap;
mod push_out;
mod rays;
mod shape;
mod solid;
mod tiles;
mod touched;
mod units;
mod y_axis;

pub use body::Body;
pub use boxes::{BoxHit, Broadphase, Layers, TooManyPairs};
pub use contact::{Contact, Contacts, Side, Surface};
pub use error::Error;
pub use geometry::{Aabb, Offset, Position, Size, TilePos};
pub use grid::{Grid, GridError};
pub use mover::{
    Moved, SweepHit, move_and_slide, move_box, move_box_among, move_box_traced, sweep,
};
pub use options::{MoveOptions, Response};
pub use overlap::overlap;
pub use push_out::push_out;
pub use rays::{Ray, RayHit};
pub use shape::Shape;
pub use solid::MovingSolid;
pub use tiles::{Tiles, YDown};
pub use touched::tiles_touched;
pub use units::{MAX_COORDINATE, MAX_OFFSET, UNITS_PER_TILE};
pub use y_axis::YAxis;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
