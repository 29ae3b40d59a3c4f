//! The window, and all that the shell draws in it. It is the same natively and in a page.

mod boxes;
mod chat;
mod overlay;
pub(super) mod panel;
mod session;
mod spectator;
pub mod text;
mod viewport;

pub use chat::{Chat, MAX_CHAT_CHARS};
pub(super) use session::Role;
#[cfg(not(target_os = "unknown"))]
pub(super) use spectator::Spectator;
pub use viewport::Viewport;

use macroquad::miniquad::conf::Platform;
use macroquad::prelude::*;
use tilewire::Client;

use self::session::Session;
use super::platform::{self, Exit};
use super::{App, Failure};

/// Vertices in a draw call. Indices are 16 bits wide, and a quad has four vertices and six indices.
const BATCH_VERTICES: usize = 1 << 15;

/// An open window.
pub(super) struct Window {
    pub(super) exit: Exit,
    shows_overlay: bool,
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

impl Window {
    /// For the first frame, once macroquad runs.
    pub(super) fn new(exit: Exit, shows_overlay: bool) -> Self {
        text::prepare();
        Self {
            exit,
            shows_overlay,
        }
    }

    /// Shows the game until the window is closed.
    pub(super) async fn play<A: App>(
        self,
        client: Client<A::Game>,
        role: Role<A::Game>,
    ) -> Result<(), Failure> {
        let mut session = Session::<A>::new(client, role, self.shows_overlay);
        let mut last_frame = platform::now();
        while !(self.exit.is_wanted() && session.try_stop(&self.exit)) {
            let now = platform::now();
            session.run_frame(now - std::mem::replace(&mut last_frame, now));
            if session.is_dismissed() {
                self.exit.request();
            }
            next_frame().await;
        }
        session.finish()
    }
}
