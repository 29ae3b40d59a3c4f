//! Turns one value a tile into four, its corners, without carrying light across a wall.
//!
//! Corner `[x, y]` is the least corner of tile `[x, y]`. Its four tiles always come row by row.

use std::array;

use crate::grid::{Grid, STRIP, overlap};
use crate::lanes::Lanes;
use crate::level;
use crate::level::Rgb;
use crate::region::Region;
use crate::strips::Strips;
use crate::terrain::Mask;
use crate::walls::Shading;

/// An RGBA8 texel.
pub(crate) type Texel = [u8; 4];

/// The light that the tiles show, as smoothing reads it.
pub(crate) struct Shown<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) wall: &'a [Mask],
    pub(crate) shading: &'a [Shading; 3],
}

impl Shown<'_> {
    pub(crate) fn color(&self, index: usize) -> Rgb {
        array::from_fn(|c| level::to_byte(self.shading[c].shown(index, self.wall)))
    }

    /// Rewrites the texels around the corners of the stale strips.
    pub(crate) fn smooth(&self, stale: &Region, texels: &mut [Texel]) {
        let [columns, rows] = [0, 1].map(|axis| self.grid.window(axis));
        for (y, strips) in stale.iter() {
            if (rows.start..=rows.end).contains(&y) {
                for x in strips & Strips::covering(columns.start..columns.end + 1) {
                    self.write([x, y], &self.corners([x, y]), texels);
                }
            }
        }
    }

    /// The texels of a strip of corners: two rows, with two texels for each corner in each.
    fn corners(&self, [x, y]: [usize; 2]) -> [[[Texel; 2]; STRIP]; 2] {
        let index = |tile| self.grid.index(tile);
        let tiles = [
            index([x - 1, y - 1]),
            index([x, y - 1]),
            index([x - 1, y]),
            index([x, y]),
        ];
        let walls: [Lanes; 4] = array::from_fn(|n| Lanes::load(self.wall, tiles[n]));
        let [red, green, blue] = self.means(tiles, walls);
        let mut means = [[Texel::default(); 2]; STRIP];
        for (lane, pair) in means.iter_mut().enumerate() {
            *pair = [texel([red.0[lane] as u8, green.0[lane] as u8, blue.0[lane] as u8]); 2];
        }
        let mut corners = [means; 2];

        let [a, b, c, d] = walls;
        let seals = (a & d & !b & !c) | (b & c & !a & !d);
        if seals.any() {
            for lane in (0..STRIP).filter(|&lane| seals.0[lane] != 0) {
                let [a, b, c, d] = self.seal(tiles.map(|index| index + lane));
                [corners[0][lane], corners[1][lane]] = [[a, b], [c, d]];
            }
        }
        corners
    }

    /// For each colour, from 0 to 255, the mean of each corner's open tiles. Inside rock, where
    /// there are none, it is the mean of the walls.
    #[inline]
    fn means(&self, tiles: [usize; 4], walls: [Lanes; 4]) -> [Lanes; 3] {
        let in_rock = walls[0] & walls[1] & walls[2] & walls[3];
        let counted: [Lanes; 4] = array::from_fn(|n| in_rock | !walls[n]);
        let count = Lanes::splat(0) - counted[0] - counted[1] - counted[2] - counted[3];
        let mut means = [Lanes::splat(0); 3];
        for (mean, shading) in means.iter_mut().zip(self.shading) {
            let mut sum = Lanes::splat(0);
            for n in 0..4 {
                let shown = shading.shown_strip(tiles[n], walls[n]);
                sum = sum + (shown & counted[n]).map(level::quarter);
            }
            *mean = sum.zip(count, level::mean_byte);
        }
        means
    }

    /// A corner at which two walls touch. The open tiles do not connect, so each keeps its own
    /// light, and the walls take the brighter.
    fn seal(&self, tiles: [usize; 4]) -> [Texel; 4] {
        let is_wall = |index: usize| self.wall[index] != 0;
        let [a, b, c, d] = tiles;
        let [first, second] = if is_wall(a) { [b, c] } else { [a, d] }.map(|i| self.color(i));
        let brighter = array::from_fn(|c| first[c].max(second[c]));
        tiles.map(|i| texel(if is_wall(i) { brighter } else { self.color(i) }))
    }

    /// Copies those texels of a strip of corners whose tiles are in the window.
    fn write(&self, [x, y]: [usize; 2], corners: &[[[Texel; 2]; STRIP]; 2], texels: &mut [Texel]) {
        let [columns, rows] = [0, 1]
            .map(|axis| self.grid.window(axis))
            .map(|tiles| 2 * tiles.start..2 * tiles.end);
        let (left, top) = (2 * x - 1, 2 * y - 1);
        let inside = overlap(left..left + 2 * STRIP, columns.clone());
        for row in overlap(top..top + 2, rows.clone()) {
            let from = &corners[row - top].as_flattened()[inside.start - left..inside.end - left];
            let start = (row - rows.start) * columns.len() + inside.start - columns.start;
            texels[start..][..from.len()].copy_from_slice(from);
        }
    }
}

#[inline]
fn texel([red, green, blue]: Rgb) -> Texel {
    // By way of one integer, so that the compiler vectorises a strip of them.
    (u32::from(red) | u32::from(green) << 8 | u32::from(blue) << 16 | 0xff << 24).to_le_bytes()
}
