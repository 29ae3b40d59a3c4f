//! Text on the screen, safe for whatever players write.
//!
//! The font is DejaVu Sans Mono, which has Latin, Greek and Cyrillic, all of one width. Other scripts
//! are drawn in their nearest Latin spelling, or in a page as question marks. All text that is drawn
//! in a row takes one draw call.

use std::cell::RefCell;

use icu_normalizer::DecomposingNormalizer;
use macroquad::prelude::*;

use super::glyphs::{Atlas, FONT, MAX_SIZE};
use crate::game::platform;

/// The height of a line at scale 1, in pixels.
pub const LINE_HEIGHT: f32 = 16.0;
pub(super) const CHAR_WIDTH: f32 = 7.0;
const FONT_SIZE: f32 = 12.0;
const BASELINE: f32 = 12.0;
/// No alphabet stacks more on a letter, and a taller pile would cover other lines.
const MAX_MARKS: usize = 3;

thread_local! {
    static ATLAS: RefCell<Atlas> = RefCell::new(Atlas::new());
}

/// Draws one line with a shadow. `at` is its top left corner, in pixels of the default camera.
pub fn draw(text: &str, at: Vec2, scale: f32, color: Color) {
    let shadow = Color::new(0.0, 0.0, 0.0, 0.8 * color.a);
    draw_flat(text, at + scale.sqrt().round(), scale, shadow);
    draw_flat(text, at, scale, color);
}

/// As [`draw`], with `at` in the middle of the line's top edge.
pub fn draw_centered(text: &str, at: Vec2, scale: f32, color: Color) {
    draw(text, at - vec2(width(text, scale) / 2.0, 0.0), scale, color);
}

/// How many pixels wide [`draw`] makes a line.
pub fn width(text: &str, scale: f32) -> f32 {
    spell(text).chars().filter(|&c| !is_mark(c)).count() as f32 * CHAR_WIDTH * scale
}

/// As [`draw`], with no shadow.
pub(super) fn draw_flat(text: &str, at: Vec2, scale: f32, color: Color) {
    let density = screen_dpi_scale();
    let size = (FONT_SIZE * scale * density).round().clamp(1.0, MAX_SIZE) as u16;
    let start = ((at + vec2(0.0, BASELINE * scale)) * density).round();
    let (mut column, mut top) = (-1.0, 0.0);
    ATLAS.with_borrow_mut(|atlas| {
        for c in spell(text).chars() {
            let mut glyph = atlas.glyph(c, size);
            let height = glyph.source.h;
            if !is_mark(c) {
                (column, top) = (column + 1.0, glyph.offset.y);
            } else if glyph.offset.y + height < 0.0 {
                // A mark above goes over a capital, and over the mark before it.
                glyph.offset.y = glyph.offset.y.min(top - height);
                top = glyph.offset.y;
            }
            let pen = start + vec2((column * CHAR_WIDTH * scale * density).round(), 0.0);
            let corner = (pen + glyph.offset) / density;
            let params = DrawTextureParams {
                dest_size: Some(glyph.source.size() / density),
                source: Some(glyph.source),
                ..Default::default()
            };
            draw_texture_ex(&atlas.texture, corner.x, corner.y, color, params);
        }
    });
}

/// Breaks text into lines that are at most `pixels` wide at scale 1.
pub(super) fn wrap(text: &str, pixels: f32) -> Vec<String> {
    let (text, columns) = (spell(text), (pixels / CHAR_WIDTH) as usize);
    let lines = textwrap::wrap(&text, columns.max(1));
    lines.into_iter().map(String::from).collect()
}

/// Cuts a line to at most `pixels` at scale 1, and shows that it was cut.
pub(super) fn clip(text: &str, pixels: f32) -> String {
    if width(text, 1.0) <= pixels {
        return text.into();
    }
    let kept = ((pixels / CHAR_WIDTH) as usize).saturating_sub(1);
    spell(text).chars().take(kept).chain(['…']).collect()
}

fn has_glyph(c: char) -> bool {
    // From Hebrew to Tibetan, letters run backwards or join, which needs more than a row of glyphs.
    let needs_shaping = ('\u{590}'..='\u{fff}').contains(&c);
    !c.is_control() && !needs_shaping && FONT.has_glyph(c)
}

/// Whether it is an accent that goes on the letter before it.
fn is_mark(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// `text` in the letters and marks that the font has.
fn spell(text: &str) -> String {
    let (mut spelt, mut marks) = (String::with_capacity(text.len()), MAX_MARKS);
    let mut push = |c: char| {
        marks = if is_mark(c) { marks + 1 } else { 0 };
        spelt.extend(Some(c).filter(|_| marks <= MAX_MARKS));
    };
    for c in text.chars() {
        // The font has most Vietnamese letters only as a base and its marks.
        let parts = || DecomposingNormalizer::new_nfd().normalize_iter([c].into_iter());
        if has_glyph(c) {
            push(c);
        } else if parts().all(has_glyph) {
            parts().for_each(&mut push);
        } else {
            let latin = platform::stand_in(c);
            latin.chars().filter(|&c| has_glyph(c)).for_each(&mut push);
        }
    }
    spelt
}

#[test]
fn latin_greek_and_cyrillic_stay_as_typed_and_the_rest_is_spelt_in_the_fonts_letters() {
    let typed = "Zoë Erdős Łódź Şișli Ελλάδα ᾠδή привет Їжак Ђорђе Қазақ";
    assert_eq!(spell(&format!("{typed}\x1b\n")), typed);
    assert_eq!(spell("Tiếng 北"), "Tie\u{302}\u{301}ng Bei ");
    assert_eq!(width("Tiếng", 1.0), 5.0 * CHAR_WIDTH);
    let pile = format!("\u{301}a{}", "\u{301}".repeat(50));
    assert_eq!(spell(&pile), "a\u{301}\u{301}\u{301}");
    let everything: String = ('\0'..='\u{1ffff}').collect();
    assert!(spell(&everything).chars().all(has_glyph));
}

#[test]
fn a_long_word_is_broken_or_cut() {
    assert_eq!(wrap("to ééééééé", 4.5 * CHAR_WIDTH), ["to", "éééé", "ééé"]);
    assert_eq!(clip("привет", 4.5 * CHAR_WIDTH), "при…");
}
