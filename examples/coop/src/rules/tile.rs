//! A tile is an index in [`Shape::ALL`], or one of these.

use tilewire::Shape;

/// It can be climbed.
pub const LADDER: u8 = 200;
/// It can be climbed, and stood on.
pub const LADDER_TOP: u8 = 201;
/// It can be swum in.
pub const WATER: u8 = 202;
/// It hurts.
pub const SPIKES: u8 = 203;

/// What a tile is to a moving box.
pub fn shape(tile: u8) -> Shape {
    match tile {
        LADDER_TOP => Shape::ONE_WAY,
        _ => *Shape::ALL.get(usize::from(tile)).unwrap_or(&Shape::EMPTY),
    }
}
