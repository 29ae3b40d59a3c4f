//! Keys and clicks in the order in which they came, however long the frame was.

use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::window::{clipboard_get, dpi_scale};
use macroquad::miniquad::{EventHandler, KeyMods};
use macroquad::prelude::*;
use tilewire_keys::{is_key_down, is_key_pressed};

use crate::game::platform;
use crate::game::typing::{Key, is_text};

pub(super) enum Input {
    Key(Key),
    /// Of the left button.
    Press(Vec2),
    Release(Vec2),
    /// Towards the top, if it is positive.
    Wheel(f32),
}

/// A window has one, since macroquad keeps every event for each subscriber that it ever had.
pub(super) struct Reader {
    subscriber: usize,
    inputs: Vec<Input>,
    /// Whether the key that has the V on a US keyboard is in use in this frame.
    is_on_v: bool,
}

impl Reader {
    pub(super) fn new() -> Self {
        Self {
            subscriber: register_input_subscriber(),
            inputs: Vec::new(),
            is_on_v: false,
        }
    }

    /// All that has come since the last call.
    pub(super) fn read(&mut self) -> Vec<Input> {
        self.is_on_v = is_key_down(KeyCode::V) || is_key_pressed(KeyCode::V);
        let subscriber = self.subscriber;
        repeat_all_miniquad_input(self, subscriber);
        self.paste(platform::take_pasted());
        std::mem::take(&mut self.inputs)
    }

    fn paste(&mut self, text: Option<String>) {
        (self.inputs).extend(text.map(|text| Input::Key(Key::Text(text))));
    }
}

fn is_shortcut(mods: KeyMods) -> bool {
    // Windows reports AltGr as Ctrl and Alt.
    mods.logo || (mods.ctrl && !mods.alt)
}

impl EventHandler for Reader {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, key: KeyCode, mods: KeyMods, is_repeat: bool) {
        // On X11, a layout with no V reports an unknown key in its place.
        let is_v = key == KeyCode::V || (key == KeyCode::Unknown && self.is_on_v);
        if is_v && is_shortcut(mods) && platform::IS_DESKTOP {
            self.paste(clipboard_get());
        }
        self.inputs.push(Input::Key(match key {
            KeyCode::Enter | KeyCode::KpEnter if !is_repeat => Key::Enter,
            KeyCode::Escape if !is_repeat => Key::Escape,
            KeyCode::Tab if mods.alt => return,
            KeyCode::Tab if mods.shift => Key::Up,
            KeyCode::Up => Key::Up,
            KeyCode::Tab | KeyCode::Down => Key::Down,
            KeyCode::PageUp => Key::PageUp,
            KeyCode::PageDown => Key::PageDown,
            KeyCode::Left => Key::Left,
            KeyCode::Right => Key::Right,
            KeyCode::Home => Key::Home,
            KeyCode::End => Key::End,
            KeyCode::Backspace => Key::Backspace,
            KeyCode::Delete => Key::Delete,
            _ => return,
        }));
    }

    fn char_event(&mut self, c: char, mods: KeyMods, _: bool) {
        if is_text(c) && !is_shortcut(mods) {
            self.inputs.push(Input::Key(Key::Text(c.into())));
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if button == MouseButton::Left {
            self.inputs.push(Input::Press(vec2(x, y) / dpi_scale()));
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if button == MouseButton::Left {
            self.inputs.push(Input::Release(vec2(x, y) / dpi_scale()));
        }
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        self.inputs.push(Input::Wheel(y));
    }
}
