//! The descriptors that a listener leaves to the rest of its process, as for a save.

use mio::net::TcpListener;

/// Whether only the process's reserve is free: the last 32 descriptors below its limit, or an
/// eighth of a limit under 256.
///
/// A new descriptor always gets the lowest free number. So a copy of any socket shows how far the
/// table is filled, whoever filled it.
#[cfg(unix)]
pub(super) fn are_short(socket: &TcpListener) -> bool {
    use std::os::fd::{AsFd, AsRawFd};

    let Ok((limit, _)) = rlimit::Resource::NOFILE.get() else {
        return false;
    };
    let reserve = (limit / 8).min(32);
    let lowest_free = socket.as_fd().try_clone_to_owned();
    !lowest_free.is_ok_and(|it| (it.as_raw_fd() as u64) < limit - reserve)
}

/// Elsewhere, sockets and files share no small limit.
#[cfg(not(unix))]
pub(super) fn are_short(_: &TcpListener) -> bool {
    false
}
