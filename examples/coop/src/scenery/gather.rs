//! From a level's layers to quads, with the flips, turns and tints worked in.

use std::collections::BTreeMap;

use tilewire::printable;
use tilewire_level::{Color, Image, LayerKind, Level, Object, Picture, Source, Sprite};

use super::{Frame, Layer, MAX_PACKED_BYTES, MAX_SIDE, Png, Quad, Scenery};

const MAX_QUADS: usize = 1 << 20;
const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

/// `None` if the level has too many quads.
pub(super) fn scenery(
    level: &Level,
    source: &dyn Source,
    is_entity: fn(&Object) -> bool,
) -> Option<Scenery> {
    let mut gatherer = Gatherer {
        level,
        source,
        scenery: Scenery {
            background: level.background.map(|color| color.0),
            tile_pixels: level.tile_pixels[1],
            parallax_origin: level.parallax_origin.map(|tiles| tiles as f32),
            signs: level.objects().filter_map(sign).collect(),
            ..Scenery::default()
        },
        images: BTreeMap::new(),
        looks: BTreeMap::new(),
    };
    let mut room = MAX_QUADS;
    for layer in level.layers.iter().filter(|layer| layer.visible) {
        let tint = |opacity: f32| {
            let Color([red, green, blue, alpha]) = layer.tint;
            [
                red,
                green,
                blue,
                (f32::from(alpha) * layer.opacity * opacity) as u8,
            ]
        };
        let entities = layer.objects.iter().filter(|object| is_entity(object));
        let theirs = Vec::from_iter(entities.filter_map(|object| object.sprite.as_ref()));
        let mut quads = match &layer.picture {
            Some(picture) => gatherer
                .picture(picture, tint(1.0), room + 1)
                .unwrap_or_default(),
            None => Vec::new(),
        };
        let sprites = layer
            .sprites()
            .filter(|it| !theirs.iter().any(|their| their.rect == it.rect));
        let drawn = sprites.filter_map(|sprite| gatherer.sprite(&sprite, tint(sprite.opacity)));
        quads.extend(drawn.take(room + 1));
        room = room.checked_sub(quads.len())?;
        let parallax = layer.parallax.map(|speed| speed as f32);
        gatherer.scenery.layers.push(Layer { parallax, quads });
    }
    let mut art = (level.layers.iter()).filter(|it| it.visible && it.sprites().next().is_some());
    let has_values = level.layers.iter().any(|it| it.kind == LayerKind::Values);
    // The art of LDtk's entities does not show where the walls are.
    gatherer.scenery.needs_shapes |= !art.any(|it| !has_values || it.kind != LayerKind::Objects);
    Some(gatherer.scenery)
}

fn sign(object: &Object) -> Option<([f32; 2], String)> {
    let text = object.field("text").ok()?;
    let middle = object.rect.center().map(|tiles| tiles as f32);
    (object.kind.eq_ignore_ascii_case("sign")).then(|| (middle, printable(text)))
}

struct Gatherer<'a> {
    level: &'a Level,
    source: &'a dyn Source,
    scenery: Scenery,
    /// Indices in the scenery's lists. An image that cannot be used has none.
    images: BTreeMap<Image, Option<u32>>,
    looks: BTreeMap<Vec<Frame>, u32>,
}

impl Gatherer<'_> {
    /// A level can name any file, and what is read here goes to every player. So it must be a PNG.
    fn image(&mut self, image: &Image) -> Option<u32> {
        if let Some(&known) = self.images.get(image) {
            return known;
        }
        let bytes = self.source.read(&image.path, MAX_PACKED_BYTES as u64);
        let png = bytes.map_err(|error| error.to_string()).and_then(|bytes| {
            let (bytes, transparent) = (bytes.into(), image.transparent.map(|color| color.0));
            let png = Some(Png { bytes, transparent }).filter(|png| png.size().is_some());
            png.ok_or_else(|| format!("it is not a PNG file of up to {MAX_SIDE} pixels a side"))
        });
        let index = png.is_ok().then_some(self.scenery.images.len() as u32);
        match png {
            Ok(png) => self.scenery.images.push(png),
            Err(cause) => log::warn!("{:?} is not drawn: {cause}", image.path),
        }
        self.scenery.needs_shapes |= index.is_none();
        self.images.insert(image.clone(), index);
        index
    }

    fn look(&mut self, frames: Vec<Frame>) -> u32 {
        *self.looks.entry(frames).or_insert_with_key(|frames| {
            self.scenery.looks.push(frames.clone());
            self.scenery.looks.len() as u32 - 1
        })
    }

    fn sprite(&mut self, sprite: &Sprite, tint: [u8; 4]) -> Option<Quad> {
        let frames = match &sprite.tile.animation[..] {
            [] => std::slice::from_ref(&sprite.tile.still),
            frames => frames,
        };
        let frames = frames.iter().map(|frame| {
            Some(Frame {
                image: self.image(frame.image.as_ref()?)?,
                pixels: frame.pixels,
                millis: frame.duration.as_millis() as u32,
            })
        });
        let frames = frames.collect::<Option<_>>()?;
        let (sin, cos) = libm::sincos(sprite.rotation.to_radians());
        let (rect, pivot) = (sprite.rect, sprite.pivot);
        let pixels = self.level.tile_pixels.map(f64::from);
        let corners = CORNERS.map(|corner| {
            let share = sprite.flip.apply(corner);
            // Tiles need not be square, so the turn is made in pixels.
            let [x, y] = [0, 1].map(|axis| {
                (rect.position[axis] + share[axis] * rect.size[axis] - pivot[axis]) * pixels[axis]
            });
            let turned = [x * cos - y * sin, x * sin + y * cos];
            [0, 1].map(|axis| (pivot[axis] + turned[axis] / pixels[axis]) as f32)
        });
        let look = self.look(frames);
        Some(Quad {
            look,
            corners,
            tint,
        })
    }

    /// A picture that repeats is laid out for a level's length to each side, which parallax may show.
    fn picture(&mut self, picture: &Picture, tint: [u8; 4], most: usize) -> Option<Vec<Quad>> {
        let image = self.image(&picture.image)?;
        let [width, height] = self.scenery.images[image as usize].size()?;
        let crop = picture.crop.unwrap_or([0, 0, width, height].map(f64::from));
        let (pixels, millis) = (crop.map(|it| it.round() as u32), 0);
        let look = self.look(vec![Frame {
            image,
            pixels,
            millis,
        }]);
        let size = [0, 1].map(|axis| crop[2 + axis] * picture.pixel_size[axis]);
        let [columns, rows] = [0, 1].map(|axis| {
            let copy_at = |tiles: i32| (f64::from(tiles) - picture.top_left[axis]) / size[axis];
            let length = self.level.size[axis];
            match picture.repeat[axis] {
                true => copy_at(-length).floor() as i32..=copy_at(2 * length) as i32,
                false => 0..=0,
            }
        });
        let copies = rows.flat_map(|row| columns.clone().map(move |column| [column, row]));
        let quads = copies.take(most).map(|copy| {
            let corners = CORNERS.map(|corner| {
                let along = |axis: usize| (f64::from(copy[axis]) + corner[axis]) * size[axis];
                [0, 1].map(|axis| (picture.top_left[axis] + along(axis)) as f32)
            });
            Quad {
                look,
                corners,
                tint,
            }
        });
        Some(quads.collect())
    }
}
