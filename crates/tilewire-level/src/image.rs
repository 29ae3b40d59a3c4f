//! Images, and parts of them.

use std::path::PathBuf;
use std::time::Duration;

use crate::color::Color;

/// An image file. The loader never reads it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Image {
    /// Its path in the source of the load.
    pub path: PathBuf,
    /// A colour that is to be drawn as nothing.
    pub transparent: Option<Color>,
}

/// A part of an image.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The image, unless it is one that is built into the editor.
    pub image: Option<Image>,
    /// The part: x, y, width and height, in pixels from the image's top left.
    pub pixels: [u32; 4],
    /// How long it shows, in an animation.
    pub duration: Duration,
}

/// A whole image as a layer: one of Tiled's image layers, or an LDtk level's background.
///
/// It has a corner and a scale instead of a box, since a file need not give the image's size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// What to draw.
    pub image: Image,
    /// The part of it to draw, if not all: x, y, width and height, in pixels from its top left.
    pub crop: Option<[f64; 4]>,
    /// Where its top left corner is.
    pub top_left: [f64; 2],
    /// The width and height of one of its pixels, in tiles.
    pub pixel_size: [f64; 2],
    /// Whether it repeats without end along x, and along y.
    pub repeat: [bool; 2],
}
