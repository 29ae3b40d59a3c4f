//! A window of the desktop.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use macroquad::prelude::*;

use crate::game::platform::Exit;
use crate::game::window::{self, Window, panel};
use crate::game::{App, Failure};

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

impl WindowArgs {
    /// Opens the window, and runs `body` in it.
    pub(super) fn open<A: App>(
        self,
        body: impl AsyncFnOnce(Window) -> Result<(), Failure> + 'static,
    ) -> Result<(), Failure> {
        let exit = Exit::install()?;
        let mut conf = window::conf(A::NAME);
        let size = &mut conf.miniquad_conf;
        [size.window_width, size.window_height] = self.window;
        let (finish, outcome) = mpsc::channel();
        let opened = try_to_open(conf, async move {
            // The close button must leave time to save.
            prevent_quit();
            finish
                .send(
                    body(Window {
                        exit,
                        shows_overlay: self.overlay,
                    })
                    .await,
                )
                .ok();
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
}

/// Runs `work` on another thread, behind a progress bar. `None` if the window is closed first.
pub(super) async fn load<T: Send + 'static>(
    window: &Window,
    work: impl FnOnce(&(dyn Fn(f32) + Sync)) -> T + Send + 'static,
) -> Option<T> {
    let progress = Arc::new(AtomicU32::new(0));
    let reported = Arc::clone(&progress);
    let report = move |done: f32| reported.store(done.to_bits(), Ordering::Relaxed);
    let worker = thread::spawn(move || work(&report));
    while !worker.is_finished() {
        if window.exit.is_wanted() {
            return None;
        }
        let done = f32::from_bits(progress.load(Ordering::Relaxed));
        panel::progress("Making the world", done);
        next_frame().await;
    }
    let outcome = worker.join();
    Some(outcome.unwrap_or_else(|cause| panic::resume_unwind(cause)))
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
