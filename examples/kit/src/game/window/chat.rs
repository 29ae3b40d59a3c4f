use std::collections::VecDeque;
use std::time::Duration;

use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, KeyMods};
use macroquad::prelude::*;

use super::panel::{ACCENT, BOTTOM, MARGIN, SHADE};
use super::text::{self, LINE_HEIGHT};

/// The most characters that a player can type in a line.
pub const MAX_CHAT_CHARS: usize = 200;
const MAX_LINES: usize = 32;
/// How many of them are shown while nobody types, and for how long.
const RECENT_LINES: usize = 6;
const SHOWN_FOR: Duration = Duration::from_secs(10);

/// The lines that players and the server have said, and the one that is being typed.
pub struct Chat {
    /// The newest is first.
    lines: VecDeque<Line>,
    editor: Editor,
    /// `None` if nobody can type.
    subscriber: Option<usize>,
}

struct Line {
    text: String,
    color: Color,
    age: Duration,
}

/// Takes keys and characters in the order in which they came, however long the frame was.
#[derive(Default)]
struct Editor {
    draft: Option<String>,
    entered: Vec<String>,
    /// Whether a line was open at any time in this frame.
    has_keyboard: bool,
}

impl Chat {
    /// Shows a line for 10 s, and whenever the player types. It may be any text, of any length.
    pub fn show(&mut self, text: &str, color: Color) {
        let width = screen_width() - 2.0 * MARGIN;
        for text in text.lines().flat_map(|line| text::wrap(line, width)) {
            let age = Duration::ZERO;
            self.lines.push_front(Line { text, color, age });
        }
        self.lines.truncate(MAX_LINES);
    }

    pub(super) fn new(can_type: bool) -> Self {
        Self {
            lines: VecDeque::new(),
            editor: Editor::default(),
            subscriber: can_type.then(register_input_subscriber),
        }
    }

    /// Shows a line from the shell or the server.
    pub(super) fn announce(&mut self, text: &str) {
        self.show(text, ACCENT);
    }

    /// Reads this frame's typing, and returns the lines that were finished.
    pub(super) fn update(&mut self, elapsed: Duration) -> Vec<String> {
        self.lines.iter_mut().for_each(|line| line.age += elapsed);
        self.editor.has_keyboard = self.editor.draft.is_some();
        if let Some(subscriber) = self.subscriber {
            repeat_all_miniquad_input(&mut self.editor, subscriber);
        }
        std::mem::take(&mut self.editor.entered)
    }

    /// Whether this frame's keys were meant for the chat.
    pub(super) fn has_keyboard(&self) -> bool {
        self.editor.has_keyboard
    }

    pub(super) fn draw(&self) {
        let mut at = vec2(MARGIN, screen_height() - BOTTOM - LINE_HEIGHT);
        let shown = match &self.editor.draft {
            Some(draft) => {
                draw_draft(draft, at, self.lines.len());
                self.lines.len()
            }
            None => RECENT_LINES.min(self.lines.partition_point(|line| line.age < SHOWN_FOR)),
        };
        for line in self.lines.iter().take(shown) {
            at.y -= LINE_HEIGHT;
            text::draw(&line.text, at, 1.0, line.color);
        }
    }
}

/// Draws the end of what is being typed, on a shade that also lies behind the lines above it.
fn draw_draft(draft: &str, at: Vec2, lines_above: usize) {
    let (above, width) = (lines_above as f32 * LINE_HEIGHT, screen_width());
    draw_rectangle(0.0, at.y - above, width, above + LINE_HEIGHT, SHADE);
    let prompt = format!("> {draft}_");
    let overflow = (text::width(&prompt, 1.0) + 2.0 * MARGIN - width).max(0.0);
    text::draw(&prompt, at - vec2(overflow, 0.0), 1.0, WHITE);
}

impl EventHandler for Editor {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, key: KeyCode, _: KeyMods, is_repeat: bool) {
        match (key, &mut self.draft) {
            (KeyCode::Enter | KeyCode::KpEnter, _) if is_repeat => {}
            (KeyCode::Enter | KeyCode::KpEnter, None) => {
                self.draft = Some(String::new());
                self.has_keyboard = true;
            }
            (KeyCode::Enter | KeyCode::KpEnter, Some(draft)) => {
                let line = Some(draft.trim().to_owned());
                self.entered.extend(line.filter(|line| !line.is_empty()));
                self.draft = None;
            }
            (KeyCode::Backspace, Some(draft)) => drop(draft.pop()),
            (KeyCode::Escape, _) => self.draft = None,
            _ => {}
        }
    }

    fn char_event(&mut self, c: char, _: KeyMods, _: bool) {
        // macOS reports its arrow and function keys as characters of the private use area.
        let is_text = !c.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&c);
        if let Some(draft) = &mut self.draft
            && is_text
            && draft.chars().count() < MAX_CHAT_CHARS
        {
            draft.push(c);
        }
    }
}

#[test]
fn a_line_is_typed_between_two_enters() {
    let mut editor = Editor::default();
    let long = "я".repeat(MAX_CHAT_CHARS + 1);
    for c in format!("ad\r hiя\x08!\r\r \r\rgone\x1b\r{long}\r").chars() {
        let key = match c {
            '\r' => KeyCode::Enter,
            '\x08' => KeyCode::Backspace,
            '\x1b' => KeyCode::Escape,
            _ => KeyCode::Unknown,
        };
        editor.key_down_event(key, KeyMods::default(), false);
        editor.char_event(c, KeyMods::default(), false);
    }
    assert_eq!(editor.entered, ["hi!", &"я".repeat(MAX_CHAT_CHARS)]);
}
