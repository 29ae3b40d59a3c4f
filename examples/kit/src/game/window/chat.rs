use std::collections::VecDeque;
use std::time::Duration;

use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, KeyMods};
use macroquad::prelude::*;

use super::panel::{ACCENT, BOTTOM, MARGIN, SHADE};
use super::text::{self, LINE_HEIGHT};

/// The most characters that a player can type in a line.
pub const MAX_CHAT_CHARS: usize = 200;
const MAX_LINES: usize = 500;
/// How many of them are shown while nobody types, and for how long. More are shown rather than a
/// part of a message, if they fit.
const RECENT_LINES: usize = 6;
const SHOWN_FOR: Duration = Duration::from_secs(10);

/// The lines that players and the server have said, and the one that is being typed.
pub struct Chat {
    /// The newest is first.
    lines: VecDeque<Line>,
    /// How many of the newest the player has scrolled past.
    scrolled: usize,
    editor: Editor,
    /// `None` if nobody can type.
    subscriber: Option<usize>,
}

struct Line {
    text: String,
    color: Color,
    age: Duration,
    /// Whether the same message has a line above it.
    is_continued: bool,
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
        let wrapped = text.lines().flat_map(|line| text::wrap(line, width));
        for (index, text) in wrapped.enumerate() {
            self.lines.push_front(Line {
                text,
                color,
                age: Duration::ZERO,
                is_continued: index > 0,
            });
            // What is being read stays where it is.
            self.scrolled += usize::from(self.scrolled > 0);
        }
        self.lines.truncate(MAX_LINES);
    }

    pub(super) fn new(can_type: bool) -> Self {
        Self {
            lines: VecDeque::new(),
            scrolled: 0,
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
        let (page, pressed) = (rows().saturating_sub(2), |key| {
            usize::from(is_key_pressed(key))
        });
        let wheel = mouse_wheel().1;
        let up = page * pressed(KeyCode::PageUp) + 3 * usize::from(wheel > 0.0);
        let down = page * pressed(KeyCode::PageDown) + 3 * usize::from(wheel < 0.0);
        let most =
            self.lines.len().saturating_sub(rows()) * usize::from(self.editor.draft.is_some());
        self.scrolled = (self.scrolled + up).saturating_sub(down).min(most);
        std::mem::take(&mut self.editor.entered)
    }

    /// Whether this frame's keys were meant for the chat.
    pub(super) fn has_keyboard(&self) -> bool {
        self.editor.has_keyboard
    }

    pub(super) fn draw(&self) {
        let mut at = vec2(MARGIN, screen_height() - BOTTOM - LINE_HEIGHT);
        let wanted = match self.editor.draft {
            Some(_) => self.lines.len().saturating_sub(self.scrolled),
            None => self.recent_lines(),
        };
        let shown = wanted.min(rows());
        let hint = match self.editor.draft {
            Some(_) => "Page Up",
            None => "Enter, then Page Up",
        };
        let sign = (wanted > shown).then(|| format!("... {} more above: {hint}", wanted - shown));
        let height = shown + usize::from(sign.is_some());
        if let Some(draft) = &self.editor.draft {
            draw_draft(draft, at, height);
        } else if shown > RECENT_LINES {
            let height = height as f32 * LINE_HEIGHT;
            draw_rectangle(0.0, at.y - height, screen_width(), height, SHADE);
        }
        for line in self.lines.iter().skip(self.scrolled).take(shown) {
            at.y -= LINE_HEIGHT;
            text::draw(&line.text, at, 1.0, line.color);
        }
        if let Some(sign) = sign {
            text::draw(&sign, at - vec2(0.0, LINE_HEIGHT), 1.0, WHITE);
        }
    }

    /// How many lines are due while nobody types.
    fn recent_lines(&self) -> usize {
        let count = RECENT_LINES.min(self.lines.partition_point(|line| line.age < SHOWN_FOR));
        let from_oldest = self.lines.iter().skip(count.saturating_sub(1));
        let rest = from_oldest.take_while(|line| count > 0 && line.is_continued);
        self.lines.len().min(count + rest.count())
    }
}

/// How many lines fit between the one that is typed and the sign that there are more.
fn rows() -> usize {
    (((screen_height() - BOTTOM) / LINE_HEIGHT) as usize).saturating_sub(2)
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
