use crate::level::Rgb;

/// A light that can be anywhere within a tile, such as a carried torch.
///
/// It gives nothing while it is inside a wall, and none of a colour that its own tile stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub(crate) tile: [i32; 2],
    /// From the tile's centre, within half a tile.
    pub(crate) offset: [f32; 2],
    pub(crate) color: Rgb,
}

impl Light {
    /// A light at a world position, in tiles. The centre of tile `[3, 4]` is `[3.5, 4.5]`.
    ///
    /// # Errors
    ///
    /// If a coordinate is NaN, or its tile does not fit an `i32`.
    pub fn new(position: [f64; 2], color: Rgb) -> Result<Self, PositionError> {
        let tile = position.map(|coordinate| coordinate.floor() as i32);
        if tile.map(f64::from) != position.map(f64::floor) {
            return Err(PositionError(position));
        }
        Ok(Self {
            tile,
            offset: position.map(|coordinate| (coordinate - coordinate.floor() - 0.5) as f32),
            color,
        })
    }

    /// A light at the centre of a tile.
    pub const fn at_tile(tile: [i32; 2], color: Rgb) -> Self {
        Self {
            tile,
            offset: [0.0; 2],
            color,
        }
    }
}

/// A light's position was NaN, or outside the range of `i32` tiles.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("a light's position {0:?} is not within the range of i32 tiles")]
pub struct PositionError([f64; 2]);
