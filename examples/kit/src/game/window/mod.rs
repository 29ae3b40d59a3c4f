//! The window, and all that the shell draws in it.

mod boxes;
mod chat;
mod local_server;
mod lost_display;
mod overlay;
mod panel;
mod session;
mod spectator;
pub mod text;
mod viewport;

pub use chat::{Chat, MAX_CHAT_CHARS};
pub(super) use local_server::LocalServer;
pub(super) use session::Role;
pub(super) use spectator::Spectator;
pub use viewport::Viewport;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::Instant;

use macroquad::miniquad::conf::Platform;
use macroquad::prelude::*;
use tilewire::Client;
use tilewire_host::StopSignal;

use self::session::Session;
use super::{App, Failure};

/// Vertices in a draw call. Indices are 16 bits wide, and a quad has four vertices and six indices.
const BATCH_VERTICES: usize = 1 << 15;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Window")]
pub(super) struct WindowArgs {
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    window: [i32; 2],

    /// Starts with the overlay shown, as F3 does
    #[arg(long)]
    overlay: bool,
}

/// An open window.
pub(super) struct Window {
    stop: StopSignal,
    shows_overlay: bool,
}

impl WindowArgs {
    /// Opens the window, and runs `body` in it.
    pub(super) fn open<A: App>(
        self,
        body: impl AsyncFnOnce(Window) -> Result<(), Failure> + 'static,
    ) -> Result<(), Failure> {
        let window = Window {
            stop: StopSignal::install()?,
            shows_overlay: self.overlay,
        };
        let (finish, outcome) = mpsc::channel();
        let opened = try_to_open(self.conf(A::NAME), async move {
            // The close button must leave time to save.
            prevent_quit();
            text::prepare();
            finish.send(body(window).await).ok();
        });
        opened.map_err(|cause| {
            format!(
                "there is no display to open a window on ({cause}); `{} serve` and the demo, \
                 `cargo run --release`, need none",
                A::NAME
            )
        })?;
        outcome.try_recv().unwrap_or(Ok(()))
    }

    fn conf(self, title: &str) -> macroquad::conf::Conf {
        let [window_width, window_height] = self.window;
        let platform = Platform {
            swap_interval: Some(1),
            ..Default::default()
        };
        macroquad::conf::Conf {
            miniquad_conf: Conf {
                window_title: title.into(),
                window_width,
                window_height,
                platform,
                ..Default::default()
            },
            draw_call_vertex_capacity: BATCH_VERTICES,
            draw_call_index_capacity: BATCH_VERTICES / 4 * 6,
            ..Default::default()
        }
    }
}

impl Window {
    /// Runs `work` on another thread, behind a progress bar. `None` if the window is closed first.
    pub(super) async fn load<T: Send + 'static>(
        &self,
        work: impl FnOnce(&(dyn Fn(f32) + Sync)) -> T + Send + 'static,
    ) -> Option<T> {
        let progress = Arc::new(AtomicU32::new(0));
        let reported = Arc::clone(&progress);
        let report = move |done: f32| reported.store(done.to_bits(), Ordering::Relaxed);
        let worker = thread::spawn(move || work(&report));
        while !worker.is_finished() {
            if self.is_closing() {
                return None;
            }
            let done = f32::from_bits(progress.load(Ordering::Relaxed));
            panel::progress("Making the world", done);
            next_frame().await;
        }
        Some(
            worker
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause)),
        )
    }

    /// Shows the game until the window is closed.
    pub(super) async fn play<A: App>(
        self,
        client: Client<A::Game>,
        role: Role<A::Game>,
    ) -> Result<(), Failure> {
        if let Role::Host(server) = &role {
            lost_display::stop_at_exit(&server.host, self.stop.clone());
        }
        let mut session = Session::<A>::new(client, role, self.shows_overlay);
        let mut last_frame = Instant::now();
        while !(self.is_closing() && session.try_stop(&self.stop)) {
            let now = Instant::now();
            session.run_frame(now - std::mem::replace(&mut last_frame, now));
            if session.is_dismissed() {
                self.stop.raise();
            }
            next_frame().await;
        }
        session.finish()
    }

    fn is_closing(&self) -> bool {
        if is_quit_requested() {
            self.stop.raise();
        }
        self.stop.is_raised()
    }
}

/// Runs `body` in a window, or says why none opens. Macroquad has only a panic for that, so panics
/// are silent until the first frame.
fn try_to_open(
    conf: macroquad::conf::Conf,
    body: impl Future<Output = ()> + 'static,
) -> Result<(), String> {
    static IS_OPEN: OnceLock<()> = OnceLock::new();
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if IS_OPEN.get().is_some() {
            print_panic(panic);
        }
    }));
    let run = || {
        macroquad::Window::from_config(conf, async {
            IS_OPEN.get_or_init(|| ());
            body.await;
        });
    };
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|cause| {
        if IS_OPEN.get().is_some() {
            panic::resume_unwind(cause);
        }
        let formatted = cause.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(cause.downcast_ref::<&str>().copied());
        tilewire::printable(message.unwrap_or_default())
    })
}

fn parse_size(text: &str) -> Result<[i32; 2], &'static str> {
    let side = |side: &str| side.parse().ok().filter(|side| (200..=8192).contains(side));
    let sides = text.split_once(['x', 'X']);
    let size = sides.and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("expected a size such as 1280x720, from 200 to 8192 a side")
}
