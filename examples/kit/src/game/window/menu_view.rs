//! Draws a page of the menu, and finds the row under the mouse.

use macroquad::prelude::*;

use super::panel::{ACCENT, BACKDROP};
use super::text::{self, CHAR_WIDTH, LINE_HEIGHT};
use crate::game::menu::{Item, Page, Row, Shape, Value};

const PANEL: Color = Color::new(0.07, 0.08, 0.12, 0.94);
const BUTTON: Color = Color::from_hex(0x262b3d);
const HOVERED: Color = Color::from_hex(0x394060);
const WELL: Color = Color::from_hex(0x0a0b11);
const INK: Color = Color::from_hex(0xeef0f6);
const DIM: Color = Color::from_hex(0x969db5);
const PROBLEM: Color = Color::from_hex(0xff8a80);

/// The window at which a length below is that many pixels. In a larger one, all grows with it.
const DESIGN_SIZE: Vec2 = vec2(640.0, 480.0);
const PADDING: f32 = 14.0;
const ROW_HEIGHT: f32 = 24.0;
const ROW_PITCH: f32 = 28.0;
const TITLE_HEIGHT: f32 = 40.0;
const LABEL_WIDTH: f32 = 14.0 * CHAR_WIDTH;
const INSET: f32 = 8.0;
const NARROW_WIDTH: f32 = 47.0 * CHAR_WIDTH;
/// A server's fingerprint fits on one line.
const WIDE_WIDTH: f32 = 66.0 * CHAR_WIDTH;

#[derive(Default)]
pub(super) struct MenuView {
    /// How many rows are scrolled out at the top.
    first: usize,
    /// The title and the focus when the page was last laid out.
    shown: (String, usize),
    /// Where the button went down. A click is a release on the same item.
    pressed: Option<Item>,
}

/// Where the parts of a page are, in pixels.
struct Layout {
    scale: f32,
    panel: Rect,
    lines: Vec<(String, Vec2, Color)>,
    /// The rows that can be seen, each with its index.
    rows: Vec<(usize, Rect)>,
    scroll_bar: Option<Rect>,
    hint: Rect,
}

impl MenuView {
    pub(super) fn press(&mut self, page: &Page, at: Vec2) {
        self.pressed = self.item_at(page, at);
    }

    pub(super) fn release(&mut self, page: &Page, at: Vec2) -> Option<Item> {
        let item = self.item_at(page, at);
        self.pressed.take().filter(|it| Some(it) == item.as_ref())
    }

    pub(super) fn scroll(&mut self, up: f32) {
        let rows = isize::from(up < 0.0) - isize::from(up > 0.0);
        self.first = self.first.saturating_add_signed(rows);
    }

    pub(super) fn draw(&mut self, page: &Page) {
        let layout = self.lay_out(page);
        let Layout { scale, panel, .. } = layout;
        fill(panel, PANEL);
        fill(
            Rect {
                h: 2.0 * scale,
                ..panel
            },
            ACCENT,
        );
        let title = clip(&page.title, panel.w / 2.0, scale);
        let at = vec2(panel.center().x, panel.y + PADDING * scale);
        text::draw_centered(&title, at, 2.0 * scale, ACCENT);
        for (line, at, color) in &layout.lines {
            text::draw(line, *at, scale, *color);
        }
        for &(index, area) in &layout.rows {
            let caret = (index == page.focus).then_some(page.after_caret);
            draw_row(&page.rows[index], area, scale, caret);
        }
        if let Some(bar) = layout.scroll_bar {
            fill(bar, DIM);
        }
        let hovered = (layout.rows.iter()).find(|(_, area)| is_hovered(*area));
        let hint = &page.rows[hovered.map_or(page.focus, |row| row.0)].hint;
        let mut at = vec2(panel.center().x, layout.hint.y);
        let room = (layout.hint.h / (LINE_HEIGHT * scale)).round() as usize;
        for line in text::wrap(hint, layout.hint.w / scale).iter().take(room) {
            text::draw_centered(line, at, scale, DIM);
            at.y += LINE_HEIGHT * scale;
        }
    }

    fn item_at(&mut self, page: &Page, at: Vec2) -> Option<Item> {
        let rows = self.lay_out(page).rows;
        let (index, _) = rows.into_iter().find(|(_, area)| area.contains(at))?;
        page.rows[index].item.clone()
    }

    /// The last row stays in sight, and the others scroll if they do not fit.
    fn lay_out(&mut self, page: &Page) -> Layout {
        let window = vec2(screen_width(), screen_height());
        let scale = (((window / DESIGN_SIZE).min_element() * 4.0).floor() / 4.0).max(1.0);
        let room = window / scale - 3.0 * PADDING;
        let (width, hint_lines) = match page.shape {
            Shape::Narrow => (NARROW_WIDTH, 1.0),
            Shape::Wide => (WIDE_WIDTH, 3.0),
            Shape::List => (WIDE_WIDTH, 1.0),
        };
        let width = width.min(room.x);
        let has_hints = page.shape == Shape::List || page.rows.iter().any(|it| !it.hint.is_empty());
        let hint_height = f32::from(has_hints) * hint_lines * LINE_HEIGHT;
        let (lines, rows_top) = lay_out_text(page, width, room.y - hint_height - 2.0 * ROW_PITCH);
        let fitting = (((room.y - rows_top - hint_height) / ROW_PITCH) as usize).max(2);
        let slots = match page.shape {
            Shape::List => fitting,
            Shape::Narrow | Shape::Wide => fitting.min(page.rows.len()),
        };
        let (last, last_slot) = (page.rows.len() - 1, slots - 1);
        self.keep_focus_in_sight(page, last_slot);

        let hint_top = rows_top + slots as f32 * ROW_PITCH;
        let size = vec2(width, hint_top + hint_height);
        let corner = (window - size * scale) / 2.0;
        let place = |x: f32, y: f32, w: f32, h: f32| {
            let [at, size] = [corner + vec2(x, y) * scale, vec2(w, h) * scale].map(Vec2::round);
            Rect::new(at.x, at.y, size.x, size.y)
        };
        let slot = |slot: usize| place(0.0, rows_top + slot as f32 * ROW_PITCH, width, ROW_HEIGHT);
        let rows = (self.first..last).zip((0..last_slot).map(slot));
        let scroll_bar = (last > last_slot).then(|| {
            let per_row = last_slot as f32 * ROW_PITCH / last as f32;
            let top = rows_top + self.first as f32 * per_row;
            place(width + 5.0, top, 3.0, last_slot as f32 * per_row)
        });
        let outer = size + 2.0 * PADDING;
        let line = |(line, at, color): (String, Vec2, Color)| (line, corner + at * scale, color);
        Layout {
            scale,
            panel: place(-PADDING, -PADDING, outer.x, outer.y - 4.0),
            lines: lines.into_iter().map(line).collect(),
            rows: rows.chain([(last, slot(last_slot))]).collect(),
            scroll_bar,
            hint: place(0.0, hint_top + 2.0, width, hint_height),
        }
    }

    /// Follows the keyboard when it moves, and otherwise leaves the scrolling to the wheel.
    fn keep_focus_in_sight(&mut self, page: &Page, visible: usize) {
        let scrolling = page.rows.len() - 1;
        let before = std::mem::replace(&mut self.shown, (page.title.clone(), page.focus));
        if before.0 != page.title {
            self.first = 0;
        }
        if before != self.shown && page.focus < scrolling {
            let lowest = (page.focus + 1).saturating_sub(visible);
            self.first = self.first.min(page.focus).max(lowest);
        }
        self.first = self.first.min(scrolling.saturating_sub(visible));
    }
}

/// The lines between the title and the rows, as many as end above `limit`, and where the rows begin.
fn lay_out_text(page: &Page, width: f32, limit: f32) -> (Vec<(String, Vec2, Color)>, f32) {
    let color = if page.shape == Shape::Wide { INK } else { DIM };
    let paragraphs = page.paragraphs.iter().map(|it| (it, color));
    let (mut lines, mut y) = (Vec::new(), TITLE_HEIGHT);
    for (paragraph, color) in paragraphs.chain(page.problem.iter().map(|it| (it, PROBLEM))) {
        for line in paragraph.lines().flat_map(|it| text::wrap(it, width)) {
            if y + LINE_HEIGHT > limit {
                return (lines, y);
            }
            let x = (width - text::width(&line, 1.0)) / 2.0;
            lines.push((line, vec2(x, y), color));
            y += LINE_HEIGHT;
        }
        y += LINE_HEIGHT / 2.0;
    }
    (lines, y + 2.0)
}

/// `after_caret` is `Some` for the row that has the keyboard.
fn draw_row(row: &Row, area: Rect, scale: f32, after_caret: Option<usize>) {
    let start = area.point() + vec2(INSET, (ROW_HEIGHT - LINE_HEIGHT) / 2.0) * scale;
    let room = area.w - 2.0 * INSET * scale;
    let write =
        |words: &str, x: f32, color| text::draw_flat(words, start + vec2(x, 0.0), scale, color);
    let (face, ink, detail_ink) = match after_caret {
        Some(_) => (ACCENT, BACKDROP, BACKDROP),
        None if is_hovered(area) => (HOVERED, INK, INK),
        None => (BUTTON, INK, DIM),
    };
    match &row.value {
        _ if row.item.is_none() => write(&clip(&row.label, room, scale), 0.0, DIM),
        Value::None => {
            fill(area, face);
            let label = clip(&row.label, room, scale);
            write(&label, (room - text::width(&label, scale)) / 2.0, ink);
        }
        Value::Detail(detail) => {
            fill(area, face);
            let detail = clip(detail, room - LABEL_WIDTH * scale, scale);
            let left = room - text::width(&detail, scale);
            write(&clip(&row.label, left - INSET * scale, scale), 0.0, ink);
            write(&detail, left, detail_ink);
        }
        Value::Text { text, placeholder } => {
            let indent = LABEL_WIDTH * scale;
            write(&row.label, 0.0, after_caret.map_or(INK, |_| ACCENT));
            let well = Rect::new(area.x + indent, area.y, area.w - indent, area.h);
            fill(well, face);
            let edge = scale.round();
            let inner = Rect::new(
                well.x + edge,
                well.y + edge,
                well.w - 2.0 * edge,
                well.h - 2.0 * edge,
            );
            fill(inner, WELL);
            let (shown, caret) = visible_part(text, after_caret, room - indent, scale);
            match text.is_empty() {
                true => write(
                    &clip(placeholder, room - indent, scale),
                    indent,
                    DIM.with_alpha(0.7),
                ),
                false => write(&shown, indent, INK),
            }
            if after_caret.is_some() && get_time().fract() < 0.65 {
                let x = (start.x + indent + caret).round() - edge;
                fill(Rect::new(x, start.y, edge, LINE_HEIGHT * scale), ACCENT);
            }
        }
    }
}

/// As much of a line as fits with the caret in sight, and how far along that the caret is.
fn visible_part(line: &str, after_caret: Option<usize>, room: f32, scale: f32) -> (String, f32) {
    let chars: Vec<char> = line.chars().collect();
    let caret = after_caret.map_or(0, |after| chars.len().saturating_sub(after));
    let columns = (room / (CHAR_WIDTH * scale)) as usize;
    let first = caret.saturating_sub(columns.saturating_sub(1));
    let before = String::from_iter(&chars[first..caret]);
    let shown = clip(&String::from_iter(&chars[first..]), room, scale);
    (shown, text::width(&before, scale).min(room))
}

fn clip(words: &str, room: f32, scale: f32) -> String {
    text::clip(words, room / scale)
}

fn is_hovered(area: Rect) -> bool {
    area.contains(mouse_position().into())
}

fn fill(area: Rect, color: Color) {
    draw_rectangle(area.x, area.y, area.w, area.h, color);
}
