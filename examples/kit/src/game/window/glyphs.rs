//! The font, and a texture of the letters that have been drawn.
//!
//! Macroquad's own atlas grows without end, and is uploaded whole for each new letter. This one has
//! a fixed size, and starts again when it is full.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fontdue::{Font, FontSettings};
use macroquad::prelude::*;

const SIDE: u16 = 1024;
/// Keeps one letter from showing at the edge of the next.
const GAP: usize = 1;
/// Far larger than any text, and small enough to fit.
pub(super) const MAX_SIZE: f32 = 256.0;

pub(super) static FONT: LazyLock<Font> = LazyLock::new(|| {
    let font = Font::from_bytes(dejavu::sans_mono::regular(), FontSettings::default());
    font.expect("the built-in font is whole")
});

#[derive(Clone, Copy)]
pub(super) struct Glyph {
    /// Where it is in the texture.
    pub(super) source: Rect,
    /// From the pen on the baseline to its top left corner, in the screen's own pixels.
    pub(super) offset: Vec2,
}

pub(super) struct Atlas {
    pub(super) texture: Texture2D,
    glyphs: BTreeMap<(char, u16), Glyph>,
    /// Where the next one goes, and where the row after that begins.
    next: [usize; 2],
    next_row: usize,
}

impl Atlas {
    pub(super) fn new() -> Self {
        let owned = Texture2D::from_image(&Image::gen_image_color(SIDE, SIDE, BLANK));
        owned.set_filter(FilterMode::Nearest);
        let texture = owned.weak_clone();
        // The atlas outlives the window, and with it the means to free a texture.
        std::mem::forget(owned);
        Self {
            texture,
            glyphs: BTreeMap::new(),
            next: [0, 0],
            next_row: 0,
        }
    }

    pub(super) fn glyph(&mut self, c: char, size: u16) -> Glyph {
        if let Some(&glyph) = self.glyphs.get(&(c, size)) {
            return glyph;
        }
        let (metrics, coverage) = FONT.rasterize(c, size.into());
        let (width, height) = (metrics.width, metrics.height);
        let [x, y] = self.make_room(width + GAP, height + GAP);
        if !coverage.is_empty() {
            // Thin strokes that lie between two pixels would look faint.
            let alpha = |covered: &u8| ((f32::from(*covered) / 255.0).powf(0.7) * 255.0) as u8;
            let pixels = coverage.iter().flat_map(|it| [255, 255, 255, alpha(it)]);
            let image = Image {
                bytes: pixels.collect(),
                width: width as u16,
                height: height as u16,
            };
            let [x, y, width, height] = [x, y, width, height].map(|n| n as i32);
            self.texture.update_part(&image, x, y, width, height);
        }
        let glyph = Glyph {
            source: Rect::new(x as f32, y as f32, width as f32, height as f32),
            offset: ivec2(metrics.xmin, -metrics.ymin - height as i32).as_vec2(),
        };
        self.glyphs.insert((c, size), glyph);
        glyph
    }

    fn make_room(&mut self, width: usize, height: usize) -> [usize; 2] {
        if self.next[0] + width > SIDE.into() {
            self.next = [0, self.next_row];
        }
        if self.next[1] + height > SIDE.into() {
            self.glyphs.clear();
            (self.next, self.next_row) = ([0, 0], 0);
        }
        let place = self.next;
        self.next[0] += width;
        self.next_row = self.next_row.max(place[1] + height);
        place
    }
}
