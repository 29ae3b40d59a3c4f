//! The window, and all that the shell draws in it. It is the same natively and in a page.

mod backdrop;
mod boxes;
mod chat;
mod glyphs;
mod input;
mod menu_view;
mod overlay;
pub(super) mod panel;
mod session;
pub(super) mod shell;
mod spectator;
pub mod text;
mod viewport;

pub use chat::{Chat, MAX_CHAT_CHARS};
pub(super) use session::Role;
pub use viewport::Viewport;

use macroquad::miniquad::conf::Platform;
use macroquad::prelude::*;

use super::platform::Exit;

/// Vertices in a draw call. Indices are 16 bits wide, and a quad has four vertices and six indices.
const BATCH_VERTICES: usize = 1 << 15;

/// An open window.
pub(super) struct Window {
    pub(super) exit: Exit,
    pub(super) shows_overlay: bool,
}

pub(super) fn conf(title: &str) -> macroquad::conf::Conf {
    let platform = Platform {
        swap_interval: Some(1),
        ..Default::default()
    };
    macroquad::conf::Conf {
        miniquad_conf: Conf {
            window_title: title.into(),
            platform,
            ..Default::default()
        },
        draw_call_vertex_capacity: BATCH_VERTICES,
        draw_call_index_capacity: BATCH_VERTICES / 4 * 6,
        ..Default::default()
    }
}
