mod exit;
mod home;
mod local_server;
mod lost_display;
mod notes;

pub(in crate::game) use exit::Exit;
pub(in crate::game) use home::Home;
pub use home::{data_path, path_parser};
pub(in crate::game) use local_server::LocalServer;
pub(in crate::game) use notes::Notes;

use std::env;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tilewire::{Client, Disconnect, Game};

pub(in crate::game) const IS_DESKTOP: bool = true;
pub(in crate::game) const F2: &str = "open to the LAN, or close";
pub(in crate::game) const KEYS: &[(&str, &str)] = &[];

pub(in crate::game) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

pub(in crate::game) fn default_name() -> String {
    let user = env::var("USER").or_else(|_| env::var("USERNAME"));
    user.unwrap_or_else(|_| "player".into())
}

/// What is drawn for a character that the font lacks: its nearest Latin spelling.
pub(in crate::game) fn stand_in(c: char) -> &'static str {
    deunicode::deunicode_char(c).unwrap_or("?")
}

/// Only a browser hands the clipboard over unasked.
pub(in crate::game) fn take_pasted() -> Option<String> {
    None
}

/// For the terminal: why a link ended, with the flag that helps, if there is one.
pub(in crate::game) fn explain(reason: &Disconnect) -> String {
    if matches!(reason, Disconnect::ChangedKey(_)) {
        format!("{reason}, or once with --accept-changed-key")
    } else {
        reason.to_string()
    }
}

pub(in crate::game) fn publish<G: Game>(
    _: Option<&Client<G>>,
    _notice: &[String],
    _is_typing: bool,
) {
}
