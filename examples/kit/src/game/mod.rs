//! The shell around an example game: its command line, menu, window, bots and replays.
//!
//! A game implements [`App`], with a [`Screen`] and a [`Bot`], and its `main` calls [`main`].
//!
//! A native program starts in `cli`, and a page in `address_bar`. All else that differs between the
//! two is in `platform`.

#![expect(
    clippy::disallowed_methods,
    reason = "the shell is the driver that reads the clock, and none of its maths reaches a world"
)]

#[cfg(target_os = "unknown")]
mod address_bar;
mod app;
#[cfg(not(target_os = "unknown"))]
mod cli;
mod loader;
mod menu;
mod platform;
mod typing;
mod window;

#[cfg(target_os = "unknown")]
pub use address_bar::main;
pub use app::{App, Bot, Failure, Screen};
#[cfg(not(target_os = "unknown"))]
pub use cli::main;
pub use loader::Loader;
pub use menu::MenuFlag;
pub use platform::{data_path, path_parser};
pub use window::{Chat, MAX_CHAT_CHARS, Viewport, text};
