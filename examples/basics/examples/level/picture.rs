//! Draws a level that was loaded with y up, pixel for pixel as the editor has it.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tilewire_level::{Color, Image, Layer, LayerKind, Level, Picture, Rect, Sprite};

use crate::bitmap::Bitmap;

/// Just short of a half, so that art which lies on a half pixel keeps its first row and column.
const MIDDLE: f64 = 0.499_999;

/// The images so far, each read once.
#[derive(Default)]
pub(crate) struct Images {
    bitmaps: BTreeMap<Image, Option<Bitmap>>,
    paths: Vec<PathBuf>,
    pub(crate) failures: Vec<String>,
}

impl Images {
    fn get(&mut self, image: &Image) -> Option<&Bitmap> {
        let open = || {
            self.paths.extend(image.path.canonicalize());
            let opened = Bitmap::open(&image.path);
            let mut bitmap = opened
                .map_err(|error| self.failures.push(format!("{:?}: {error}", image.path)))
                .ok()?;
            if let Some(Color(key)) = image.transparent {
                bitmap
                    .pixels
                    .iter_mut()
                    .filter(|pixel| **pixel == key)
                    .for_each(|pixel| pixel[3] = 0);
            }
            Some(bitmap)
        };
        self.bitmaps
            .entry(image.clone())
            .or_insert_with(open)
            .as_ref()
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|path| self.paths.contains(&path))
    }
}

pub(crate) fn draw(
    level: &Level,
    background: Option<Color>,
    images: &mut Images,
) -> Result<Bitmap, Box<dyn Error>> {
    let size = [0, 1].map(|axis| (level.size[axis] as u32).saturating_mul(level.tile_pixels[axis]));
    let mut canvas = Canvas {
        level,
        bitmap: Bitmap::new(size, background.map_or([0; 4], |color| color.0))?,
    };
    for layer in level.layers.iter().filter(|layer| layer.visible) {
        if let Some(picture) = &layer.picture
            && let Some(image) = images.get(&picture.image)
        {
            canvas.picture(picture, image, tint(layer, 1.0));
        }
        for sprite in layer.sprites() {
            let frame = sprite.tile.frame_at(Duration::ZERO);
            if let Some(image) = frame.image.as_ref().and_then(|image| images.get(image)) {
                canvas.sprite(&sprite, image, frame.pixels, tint(layer, sprite.opacity));
            }
        }
        if layer.kind == LayerKind::Values && layer.sprites().next().is_none() {
            canvas.values(layer);
        }
    }
    Ok(canvas.bitmap)
}

fn tint(layer: &Layer, opacity: f32) -> [f32; 4] {
    let [red, green, blue, alpha] = layer.tint.0.map(|channel| f32::from(channel) / 255.0);
    [red, green, blue, alpha * layer.opacity * opacity]
}

struct Canvas<'a> {
    level: &'a Level,
    bitmap: Bitmap,
}

impl Canvas<'_> {
    /// A point of the level, in pixels from the top left.
    fn pixel(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.level.tile_pixels.map(f64::from);
        [x * width, (f64::from(self.level.size[1]) - y) * height]
    }

    /// The top left and the bottom right.
    fn corners(&self, rect: Rect) -> [[f64; 2]; 2] {
        let [[left, bottom], [right, top]] = [rect.position, rect.max()];
        [self.pixel([left, top]), self.pixel([right, bottom])]
    }

    /// Asks `color` about the middle of each pixel between two corners.
    fn fill(
        &mut self,
        corners: [[f64; 2]; 2],
        tint: [f32; 4],
        color: impl Fn([f64; 2]) -> Option<[u8; 4]>,
    ) {
        let size = self.bitmap.size;
        let [from, to] =
            corners.map(|corner| [0, 1].map(|axis| (corner[axis].round() as u32).min(size[axis])));
        for y in from[1]..to[1] {
            for x in from[0]..to[0] {
                if let Some(color) = color([x, y].map(|index| f64::from(index) + MIDDLE)) {
                    self.bitmap.blend([x, y], color, tint);
                }
            }
        }
    }

    fn sprite(&mut self, sprite: &Sprite, image: &Bitmap, part: [u32; 4], tint: [f32; 4]) {
        let [min, max] = self.corners(sprite.rect);
        let pivot = self.pixel(sprite.pivot);
        let (sin, cos) = libm::sincos(sprite.rotation.to_radians());
        let reach: f64 = (0..2)
            .map(|axis| (min[axis] - pivot[axis]).abs() + max[axis] - min[axis])
            .sum();
        let around = [-reach, reach].map(|reach| pivot.map(|middle| middle + reach));
        let [left, top, width, height] = part.map(f64::from);
        let flip = sprite.flip;
        self.fill(
            if sprite.rotation == 0.0 {
                [min, max]
            } else {
                around
            },
            tint,
            |[x, y]| {
                // From the picture back to the tile: the turn is undone first, and the diagonal last.
                let (x, y) = (x - pivot[0], y - pivot[1]);
                let u = (pivot[0] + x * cos + y * sin - min[0]) / (max[0] - min[0]);
                let v = (pivot[1] - x * sin + y * cos - min[1]) / (max[1] - min[1]);
                let u = if flip.horizontal { 1.0 - u } else { u };
                let v = if flip.vertical { 1.0 - v } else { v };
                let (u, v) = if flip.diagonal { (v, u) } else { (u, v) };
                let inside = (0.0..1.0).contains(&u) && (0.0..1.0).contains(&v);
                image
                    .get([left + u * width, top + v * height])
                    .filter(|_| inside)
            },
        );
    }

    fn picture(&mut self, picture: &Picture, image: &Bitmap, tint: [f32; 4]) {
        let corner = self.pixel(picture.top_left);
        let scale =
            [0, 1].map(|axis| picture.pixel_size[axis] * f64::from(self.level.tile_pixels[axis]));
        let crop = picture
            .crop
            .unwrap_or([0, 0, image.size[0], image.size[1]].map(f64::from));
        self.fill([[0.0; 2], self.bitmap.size.map(f64::from)], tint, |pixel| {
            let [x, y] = [0, 1].map(|axis| {
                let (along, length) = ((pixel[axis] - corner[axis]) / scale[axis], crop[2 + axis]);
                let along = if picture.repeat[axis] {
                    along.rem_euclid(length)
                } else {
                    along
                };
                (0.0..length).contains(&along).then_some(crop[axis] + along)
            });
            image.get([x?, y?])
        });
    }

    /// LDtk shows values that have no art in their colours.
    fn values(&mut self, layer: &Layer) {
        if let Some(grid) = &layer.grid {
            for (cell, value) in grid.iter() {
                self.fill(self.corners(grid.rect(cell)), tint(layer, 1.0), |_| {
                    Some(value.color?.0)
                });
            }
        }
    }
}
