use std::collections::VecDeque;
use std::time::Duration;

use macroquad::prelude::*;

use super::panel::{ACCENT, BOTTOM, MARGIN, SHADE};
use super::text::{self, LINE_HEIGHT};
use crate::game::typing::{Key, edit};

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
    can_type: bool,
}

struct Line {
    text: String,
    color: Color,
    age: Duration,
    /// Whether the same message has a line above it.
    is_continued: bool,
}

/// The line that is being typed, and those that have been finished.
#[derive(Default)]
struct Editor {
    draft: Option<String>,
    entered: Vec<String>,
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
            can_type,
        }
    }

    /// Shows a line from the shell or the server.
    pub(super) fn announce(&mut self, text: &str) {
        self.show(text, ACCENT);
    }

    /// Says whether the key was meant for the chat.
    pub(super) fn take_key(&mut self, key: &Key) -> bool {
        self.can_type && self.editor.take_key(key)
    }

    /// Returns the lines that were finished in this frame.
    pub(super) fn update(&mut self, elapsed: Duration) -> Vec<String> {
        self.lines.iter_mut().for_each(|line| line.age += elapsed);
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

    pub(super) fn is_typing(&self) -> bool {
        self.editor.draft.is_some()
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

impl Editor {
    fn take_key(&mut self, key: &Key) -> bool {
        match (key, &mut self.draft) {
            (Key::Enter, None) => self.draft = Some(String::new()),
            (_, None) => return false,
            (Key::Enter, Some(draft)) => {
                let line = Some(draft.trim().to_owned());
                self.entered.extend(line.filter(|line| !line.is_empty()));
                self.draft = None;
            }
            (Key::Escape, Some(_)) => self.draft = None,
            (key, Some(draft)) => edit(draft, &mut 0, key, MAX_CHAT_CHARS),
        }
        true
    }
}

#[test]
fn a_line_is_typed_between_two_enters() {
    let mut editor = Editor::default();
    let long = "я".repeat(MAX_CHAT_CHARS + 1);
    for c in format!("ad\r hiя\x08!\r\r \r\rgone\x1b\r{long}\r").chars() {
        editor.take_key(&match c {
            '\r' => Key::Enter,
            '\x08' => Key::Backspace,
            '\x1b' => Key::Escape,
            _ => Key::Text(c.into()),
        });
    }
    assert_eq!(editor.entered, ["hi!", &"я".repeat(MAX_CHAT_CHARS)]);
}
