//! What differs between operating systems: how they ask a process to end, and job control.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod imp;

pub(crate) use imp::{listen, stay_running_in_background};

/// A request to end. The value is the exit code with which shells report a death by its signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    /// The terminal or the console has closed.
    HangUp = 129,
    /// Ctrl-C.
    Interrupt = 130,
    Terminate = 143,
}
