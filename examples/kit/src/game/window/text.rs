//! Text on the screen, safe for whatever players write.
//!
//! The font is macroquad's own: Latin-1, and of fixed width. Other scripts are drawn in their
//! nearest Latin spelling. One size is rasterised and then scaled, so the glyph atlas never grows,
//! and all text that is drawn in a row takes one draw call. Whole scales look best.

use macroquad::prelude::*;
use macroquad::text::get_default_font;

/// The height of a line at scale 1, in pixels.
pub const LINE_HEIGHT: f32 = 16.0;
pub(super) const CHAR_WIDTH: f32 = 7.0;
const FONT_SIZE: u16 = 16;
const BASELINE: f32 = 12.0;

/// Draws one line with a shadow. `at` is its top left corner, in pixels of the default camera.
pub fn draw(text: &str, at: Vec2, scale: f32, color: Color) {
    let text = spell(text);
    let start = (at + vec2(0.0, BASELINE * scale)).round();
    let shadow = Color::new(0.0, 0.0, 0.0, 0.8 * color.a);
    for (start, color) in [(start + scale.round(), shadow), (start, color)] {
        let params = TextParams {
            font_size: FONT_SIZE,
            font_scale: scale,
            color,
            ..Default::default()
        };
        draw_text_ex(&text, start.x, start.y, params);
    }
}

/// As [`draw`], with `at` in the middle of the line's top edge.
pub fn draw_centered(text: &str, at: Vec2, scale: f32, color: Color) {
    draw(text, at - vec2(width(text, scale) / 2.0, 0.0), scale, color);
}

/// How many pixels wide [`draw`] makes a line.
pub fn width(text: &str, scale: f32) -> f32 {
    spell(text).chars().count() as f32 * CHAR_WIDTH * scale
}

/// Fills the atlas, which would otherwise be uploaded again for each new letter.
pub(super) fn prepare() {
    let mut font = get_default_font();
    font.set_filter(FilterMode::Nearest);
    let glyphs: Vec<_> = ('\0'..='ÿ').filter(|&c| has_glyph(c)).collect();
    font.populate_font_cache(&glyphs, FONT_SIZE);
}

/// Breaks text into lines that are at most `pixels` wide at scale 1.
pub(super) fn wrap(text: &str, pixels: f32) -> Vec<String> {
    let (text, columns) = (spell(text), (pixels / CHAR_WIDTH) as usize);
    let lines = textwrap::wrap(&text, columns.max(1));
    lines.into_iter().map(String::from).collect()
}

fn has_glyph(c: char) -> bool {
    matches!(c, ' '..='~' | '¡'..='ÿ')
}

/// `text` in the letters that the font has.
fn spell(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for c in text.chars() {
        if has_glyph(c) {
            spelt.push(c);
        } else {
            let latin = deunicode::deunicode_char(c).unwrap_or("?");
            spelt.extend(latin.chars().filter(|&c| has_glyph(c)));
        }
    }
    spelt
}

#[test]
fn every_character_is_spelt_in_the_fonts_letters() {
    assert_eq!(spell("Zoë: Привет\x1b\n"), "Zoë: Privet");
    let everything: String = ('\0'..=char::MAX).collect();
    assert!(spell(&everything).chars().all(has_glyph));
}

#[test]
fn a_long_word_is_broken_too() {
    assert_eq!(wrap("to ééééééé", 4.5 * CHAR_WIDTH), ["to", "éééé", "ééé"]);
}
