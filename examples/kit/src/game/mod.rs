//! The shell around an example game: its command line, window, bots and replays.
//!
//! A game implements [`App`], with a [`Screen`] and a [`Bot`], and its `main` calls [`main`].

#![expect(
    clippy::disallowed_methods,
    reason = "the shell is the driver that reads the clock, and none of its maths reaches a world"
)]

mod app;
mod cli;
mod link;
mod paths;
mod play;
mod replay;
mod serve;
mod window;

pub use app::{App, Bot, Failure, Screen};
pub use cli::main;
pub use paths::path_parser;
pub use window::{Chat, MAX_CHAT_CHARS, Viewport, text};
