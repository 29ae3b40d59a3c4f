//! A level's art, in a form that travels.
//!
//! Only the server has the level's files. It packs what is needed to draw the level into the room's
//! global state, so the art reaches joining clients, pages, saves and replays with no further code.

mod gather;

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use tilewire::codec::{decode, encode};
use tilewire::{Decode, Encode};
use tilewire_level::{Level, Object, Source};

/// The most bytes of packed art in a level. The engine's limit on a global state is twice that.
const MAX_PACKED_BYTES: usize = 8 << 20;
const MAX_UNPACKED_BYTES: usize = 48 << 20;
/// The most pixels along a side of an image, and in all images of a level.
const MAX_SIDE: u32 = 8192;
const MAX_PIXELS: u64 = 1 << 26;

/// All that is drawn of a level, but for its entities. Places are in tiles.
#[derive(Default, Encode, Decode)]
pub struct Scenery {
    /// The colour behind everything.
    pub background: Option<[u8; 4]>,
    /// Whether some art is missing, so that the walls must be drawn as plain shapes.
    pub needs_shapes: bool,
    /// The height of a tile in the art's pixels.
    pub tile_pixels: u32,
    /// The middle of the view at which all layers lie as they do in the editor.
    pub parallax_origin: [f32; 2],
    /// What the frames are cut from.
    pub images: Vec<Png>,
    /// Each is one frame, or several that play in a loop.
    pub looks: Vec<Vec<Frame>>,
    /// From back to front.
    pub layers: Vec<Layer>,
    /// The middle of each sign, and what it says.
    pub signs: Vec<([f32; 2], String)>,
}

/// An image file.
#[derive(Encode, Decode)]
pub struct Png {
    /// Its contents.
    pub bytes: Vec<u8>,
    /// A colour that is to be drawn as nothing.
    pub transparent: Option<[u8; 4]>,
}

/// A part of an image.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Frame {
    /// Its index in [`Scenery::images`].
    pub image: u32,
    /// The part: x, y, width and height.
    pub pixels: [u32; 4],
    /// How long it shows, in an animation.
    pub millis: u32,
}

/// Art that scrolls together.
#[derive(Encode, Decode)]
pub struct Layer {
    /// How fast it scrolls: 1 is with the level, and 0 is not at all.
    pub parallax: [f32; 2],
    /// From back to front.
    pub quads: Vec<Quad>,
}

/// A look in its place.
#[derive(Encode, Decode)]
pub struct Quad {
    /// Its index in [`Scenery::looks`].
    pub look: u32,
    /// Where its top left, top right, bottom right and bottom left corners go.
    pub corners: [[f32; 2]; 4],
    /// What its colours are multiplied by.
    pub tint: [u8; 4],
}

impl Scenery {
    /// Reads what a server has sent, unless that is damaged or past a limit.
    pub fn unpack(packed: &[u8]) -> Option<Self> {
        let mut bytes = Vec::new();
        let mut reader = DeflateDecoder::new(packed).take(MAX_UNPACKED_BYTES as u64);
        reader.read_to_end(&mut bytes).ok()?;
        decode::<Self>(&bytes)
            .ok()
            .filter(Self::has_few_enough_pixels)
    }

    /// Packs a level's art, but for that of the objects which become entities. A level with too
    /// much gets none, and is drawn as plain shapes.
    pub(crate) fn pack(
        level: &Level,
        source: &dyn Source,
        is_entity: fn(&Object) -> bool,
    ) -> Vec<u8> {
        let packed = gather::scenery(level, source, is_entity).and_then(|it| it.deflate());
        packed.unwrap_or_else(|| {
            log::warn!(
                "level {:?} has more art than can be sent, and is drawn plain",
                level.name
            );
            Vec::new()
        })
    }

    fn deflate(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        encode(self, &mut bytes).ok()?;
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&bytes).ok()?;
        let packed = encoder.finish().ok()?;
        let fits = packed.len() <= MAX_PACKED_BYTES && bytes.len() <= MAX_UNPACKED_BYTES;
        (fits && self.has_few_enough_pixels()).then_some(packed)
    }

    fn has_few_enough_pixels(&self) -> bool {
        let pixels = |png: &Png| png.size().map(|[width, height]| u64::from(width * height));
        let sum: Option<u64> = self.images.iter().map(pixels).sum();
        sum.is_some_and(|sum| sum <= MAX_PIXELS)
    }
}

impl Png {
    /// The width and height, if it is a PNG file and within the limit.
    fn size(&self) -> Option<[u32; 2]> {
        let header = self
            .bytes
            .strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR")?;
        let size = header
            .as_chunks::<4>()
            .0
            .first_chunk::<2>()?
            .map(u32::from_be_bytes);
        size.iter()
            .all(|side| (1..=MAX_SIDE).contains(side))
            .then_some(size)
    }
}
