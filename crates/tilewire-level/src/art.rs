//! Tiles, and where they are drawn.

use std::sync::Arc;
use std::time::Duration;

use crate::fields::Fields;
use crate::geometry::Rect;
use crate::image::{Frame, Image};

/// A sheet of tiles, or a collection of images.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tileset {
    /// Its name in the editor.
    pub name: String,
    /// The sheet. A collection has none, nor have the icons that are built into LDtk.
    pub image: Option<Image>,
    /// The width and height of a tile of the sheet.
    pub tile_pixels: [u32; 2],
    /// The number of tiles across the sheet.
    pub columns: u32,
    /// The pixels around the sheet's edge.
    pub margin: u32,
    /// The pixels between two tiles.
    pub spacing: u32,
    /// The tileset's own fields.
    pub fields: Fields,
}

/// A tile of a tileset, and what the designer said about it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// Its tileset.
    pub tileset: Arc<Tileset>,
    /// Its number in the tileset, from 0.
    pub id: u32,
    /// What it looks like at rest.
    pub still: Frame,
    /// The frames that Tiled plays in a loop, if it is animated.
    pub animation: Vec<Frame>,
    /// Its class in Tiled, or nothing.
    pub class: String,
    /// Its enum tags in LDtk.
    pub tags: Vec<String>,
    /// Its properties in Tiled. LDtk's custom data is the text field `data`.
    pub fields: Fields,
    /// What was drawn in Tiled's collision editor.
    pub colliders: Vec<Collider>,
}

/// A figure that was drawn on a tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// Its class, or nothing.
    pub kind: String,
    /// Its name, or nothing.
    pub name: String,
    /// Its corners, from (0, 0) at the tile's top left to (1, 1). An open line runs there and back.
    pub outline: Vec<[f64; 2]>,
    /// Its properties.
    pub fields: Fields,
}

impl Collider {
    /// The words that the designer gave it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        [self.kind.as_str(), &self.name]
            .into_iter()
            .chain(self.fields.flags())
    }
}

impl Tile {
    /// The frame to draw at `time` since the animation began.
    pub fn frame_at(&self, time: Duration) -> &Frame {
        let nanos = |frame: &Frame| frame.duration.as_nanos();
        let period: u128 = self.animation.iter().map(nanos).sum();
        let into_loop = time.as_nanos().checked_rem(period).unwrap_or(0);
        let mut end = 0;
        let shown = self.animation.iter().find(|frame| {
            end += nanos(frame);
            into_loop < end
        });
        shown.unwrap_or(&self.still)
    }

    pub(crate) fn size_in_pixels(&self) -> [f64; 2] {
        let [_, _, width, height] = self.still.pixels;
        [width, height].map(f64::from)
    }
}

/// How a tile is mirrored, as the player sees it. The diagonal comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flip {
    /// The top right and the bottom left change places. With another flip, it is a quarter turn.
    pub diagonal: bool,
    /// Left and right change places.
    pub horizontal: bool,
    /// Top and bottom change places.
    pub vertical: bool,
}

impl Flip {
    /// Where a point of the tile goes. Both run from (0, 0) at the top left to (1, 1).
    pub fn apply(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [x, y] = if self.diagonal { [y, x] } else { [x, y] };
        [
            if self.horizontal { 1.0 - x } else { x },
            if self.vertical { 1.0 - y } else { y },
        ]
    }
}

/// A tile, where it is drawn: flip it, stretch it over `rect`, and turn it about `pivot`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// What to draw.
    pub tile: Arc<Tile>,
    /// Where, with the offsets of the layer and the tileset.
    pub rect: Rect,
    /// How it is mirrored.
    pub flip: Flip,
    /// Degrees, clockwise as the player sees it. Only objects are turned.
    pub rotation: f64,
    /// The point that it turns about.
    pub pivot: [f64; 2],
    /// From 0 to 1, to be multiplied by the layer's.
    pub opacity: f32,
}

impl Sprite {
    pub(crate) fn new(tile: Arc<Tile>, rect: Rect, flip: Flip) -> Self {
        Self {
            tile,
            rect,
            flip,
            rotation: 0.0,
            pivot: rect.position,
            opacity: 1.0,
        }
    }
}
