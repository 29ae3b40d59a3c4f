use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::{io, thread};

use nix::sys::signal::{SigSet, Signal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Request;

/// From now on, passes each request to `take`, on another thread.
pub(crate) fn listen(take: impl Fn(Request) + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    if !is_under_nohup() {
        signals.add_signal(SIGHUP)?;
    }
    thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            take(match signal {
                SIGHUP => Request::HangUp,
                SIGINT => Request::Interrupt,
                _ => Request::Terminate,
            });
        }
    })?;
    Ok(())
}

/// Whether the process was started with SIGHUP ignored. No safe call tells, but a child inherits it.
fn is_under_nohup() -> bool {
    let child = Command::new("/bin/sh")
        .args(["-c", "kill -HUP $$"])
        .output();
    child.is_ok_and(|child| child.status.signal().is_none())
}

/// A job in the background is suspended when it uses its terminal. After this call, such a read on
/// this thread fails instead, and a write goes through.
pub(crate) fn stay_running_in_background() {
    let signals = SigSet::from_iter([Signal::SIGTTIN, Signal::SIGTTOU]);
    signals.thread_block().expect("both signals can be blocked");
}
