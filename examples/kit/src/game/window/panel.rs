//! The boxes, bars and notices that the shell draws over a game.

use macroquad::prelude::*;

use super::text::{self, LINE_HEIGHT};

/// Fills the window while there is no game to show.
pub(in crate::game) const BACKDROP: Color = Color::from_hex(0x14161f);
pub(super) const SHADE: Color = Color::new(0.0, 0.0, 0.0, 0.75);
pub(super) const ACCENT: Color = Color::from_hex(0xffd166);
const ALARM: Color = Color::new(0.5, 0.08, 0.08, 0.9);
pub(super) const MARGIN: f32 = 8.0;
/// The game keeps this many pixels below the chat for itself.
pub(super) const BOTTOM: f32 = 70.0;

/// Draws labels and their values. `anchor` runs from (0, 0), the window's top left, to (1, 1).
pub(super) fn table(rows: &[(&str, impl AsRef<str>)], anchor: Vec2) {
    let widest = |width: f32, cell: &str| width.max(text::width(cell, 1.0));
    let labels = rows.iter().map(|row| row.0).fold(0.0, widest) + 2.0 * MARGIN;
    let values = rows.iter().map(|row| row.1.as_ref()).fold(0.0, widest);
    let size = vec2(labels + values, rows.len() as f32 * LINE_HEIGHT) + 2.0 * MARGIN;
    let room = vec2(screen_width(), screen_height()) - size - 2.0 * MARGIN;
    let corner = MARGIN + room * anchor;
    draw_rectangle(corner.x, corner.y, size.x, size.y, SHADE);
    for (index, (label, value)) in rows.iter().enumerate() {
        let at = corner + MARGIN + vec2(0.0, index as f32 * LINE_HEIGHT);
        text::draw(label, at, 1.0, ACCENT);
        text::draw(value.as_ref(), at + vec2(labels, 0.0), 1.0, WHITE);
    }
}

/// Dims the window, and says something in its middle, in small letters if large ones do not fit.
pub(in crate::game) fn notice(title: &str, paragraphs: &[&str]) {
    draw_rectangle(0.0, 0.0, screen_width(), screen_height(), SHADE);
    let mut at = vec2(screen_width() / 2.0, screen_height() / 3.0);
    text::draw_centered(title, at, 3.0, ACCENT);
    at.y += 3.0 * LINE_HEIGHT;
    let wrap = |paragraph, scale| text::wrap(paragraph, screen_width() / scale - 2.0 * MARGIN);
    let large_lines: usize = paragraphs.iter().map(|it| wrap(it, 2.0).len()).sum();
    let large_height = (2 * large_lines + paragraphs.len()) as f32 * LINE_HEIGHT;
    let fits = at.y + large_height <= screen_height();
    let scale = if fits { 2.0 } else { 1.0 };
    for paragraph in paragraphs {
        at.y += LINE_HEIGHT;
        for line in wrap(paragraph, scale) {
            text::draw_centered(&line, at, scale, WHITE);
            at.y += scale * LINE_HEIGHT;
        }
    }
}

/// Keeps a warning in sight, at the bottom right, while the game goes on.
pub(super) fn banner(warning: &str) {
    let lines = text::wrap(warning, screen_width() / 2.0 - 3.0 * MARGIN);
    let widths = lines.iter().map(|line| text::width(line, 1.0));
    let size = vec2(widths.fold(0.0, f32::max), lines.len() as f32 * LINE_HEIGHT) + 2.0 * MARGIN;
    let corner = vec2(screen_width() - MARGIN, screen_height() - BOTTOM) - size;
    draw_rectangle(corner.x, corner.y, size.x, size.y, ALARM);
    for (index, line) in lines.iter().enumerate() {
        let at = corner + MARGIN + vec2(0.0, index as f32 * LINE_HEIGHT);
        text::draw(line, at, 1.0, WHITE);
    }
}

/// Fills the window with a title and a bar.
pub(in crate::game) fn progress(title: &str, done: f32) {
    clear_background(BACKDROP);
    notice(title, &[]);
    let (width, height) = (screen_width(), screen_height());
    bar(
        Rect::new(width / 4.0, height / 2.0, width / 2.0, 16.0),
        done,
    );
}

/// Draws a bar that is filled from 0 to 1.
pub(super) fn bar(area: Rect, done: f32) {
    draw_rectangle(area.x, area.y, area.w, area.h, DARKGRAY);
    draw_rectangle(
        area.x,
        area.y,
        area.w * done.clamp(0.0, 1.0),
        area.h,
        ACCENT,
    );
}
