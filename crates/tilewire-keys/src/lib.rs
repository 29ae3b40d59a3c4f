#![doc = include_str!("../README.md")]

#[cfg(target_os = "linux")]
mod keyboard;
#[cfg(target_os = "linux")]
mod x11;

use macroquad::input::{self, KeyCode};

/// Whether the key in this position is held.
pub fn is_key_down(key: KeyCode) -> bool {
    #[cfg(target_os = "linux")]
    if let Some(state) = x11::state(key) {
        return state.is_down;
    }
    input::is_key_down(key)
}

/// Whether the key in this position has gone down since the last frame. It may be up again.
pub fn is_key_pressed(key: KeyCode) -> bool {
    #[cfg(target_os = "linux")]
    if let Some(state) = x11::state(key) {
        return state.is_pressed;
    }
    input::is_key_pressed(key)
}
