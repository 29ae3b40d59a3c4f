mod exit;
mod home;
mod local_server;
mod lost_display;

pub(in crate::game) use exit::Exit;
pub(in crate::game) use home::Home;
pub use home::{data_path, path_parser};
pub(in crate::game) use local_server::LocalServer;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tilewire::net::is_changed_key;
use tilewire::{Client, Disconnect, Game};

pub(in crate::game) const F2: &str = "open to the LAN, or close";
pub(in crate::game) const KEYS: &[(&str, &str)] = &[];

pub(in crate::game) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// Why a link ended, with the flag that helps, if there is one.
pub(in crate::game) fn explain(reason: &Disconnect) -> String {
    if is_changed_key(reason) {
        format!("{reason}, or once with --accept-changed-key")
    } else {
        reason.to_string()
    }
}

pub(in crate::game) fn publish<G: Game>(_: Option<&Client<G>>, _notice: &[&str]) {}
