use std::{array, fmt};

use crate::level::Rgb;
use crate::smooth::Texel;

/// The smoothed light of a window: 2x2 RGBA8 texels a tile, which are that tile's four corners.
///
/// Upload it with linear filtering and no mipmaps, and sample it at `2 * tile + 0.5 + fraction`.
/// That never blends the texels of two tiles, so the GPU cannot carry light across a wall:
///
/// ```glsl
/// // p is the world position minus origin(), in tiles; size is size().
/// vec3 light = texture2D(light_map, (2.0 * floor(p) + 0.5 + fract(p)) / size).rgb;
/// ```
#[derive(Clone, Copy)]
pub struct Texture<'a> {
    pub(crate) texels: &'a [Texel],
    pub(crate) origin: [i32; 2],
    pub(crate) tiles: [u32; 2],
}

impl<'a> Texture<'a> {
    /// The texels, without padding, from the row of least y on. Alpha is always 255.
    pub fn rgba(&self) -> &'a [u8] {
        self.texels.as_flattened()
    }

    /// Width and height in texels.
    pub fn size(&self) -> [u32; 2] {
        self.tiles.map(|side| 2 * side)
    }

    /// Width and height in tiles.
    pub fn size_in_tiles(&self) -> [u32; 2] {
        self.tiles
    }

    /// The world tile of the first texel: the one with the least x and y.
    pub fn origin(&self) -> [i32; 2] {
        self.origin
    }

    /// Where to sample for a world position, in texels, or `None` outside the window.
    /// Divide by [`size`](Self::size) for texture coordinates.
    pub fn texel_position(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        let along = |axis: usize| {
            let tile = position[axis].floor() - f64::from(self.origin[axis]);
            let fraction = position[axis] - position[axis].floor();
            // A fraction can round up to 1, which must not count as the next tile.
            let fraction = fraction.clamp(0.0, 1.0 - 1e-9);
            let is_inside = (0.0..f64::from(self.tiles[axis])).contains(&tile);
            is_inside.then_some(2.0 * tile + 0.5 + fraction)
        };
        Some([along(0)?, along(1)?])
    }

    /// The light at a world position as the shader gives it, or `None` outside the window.
    pub fn sample(&self, position: [f64; 2]) -> Option<Rgb> {
        let [x, y] = self.texel_position(position)?.map(|at| at - 0.5);
        let width = self.size()[0] as usize;
        let first = y as usize * width + x as usize;
        let mix = |a: f64, b: f64, part: f64| a + (b - a) * part;
        Some(array::from_fn(|channel| {
            let value = |at: usize| f64::from(self.texels[at][channel]);
            let row = |at| mix(value(at), value(at + 1), x.fract());
            mix(row(first), row(first + width), y.fract()).round() as u8
        }))
    }
}

impl fmt::Debug for Texture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Texture")
            .field("origin", &self.origin)
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}
