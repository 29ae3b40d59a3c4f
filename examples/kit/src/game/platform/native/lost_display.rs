//! Saving when the display goes away.
//!
//! Xlib then calls `exit` in the middle of a frame, so nothing on the stack is dropped. But `exit`
//! does drop the thread-locals of the thread that calls it.

use std::cell::RefCell;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use tilewire::{Game, Host, Server};
use tilewire_host::StopSignal;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

thread_local! {
    static AT_EXIT: RefCell<Option<OnDrop>> = const { RefCell::new(None) };
}

struct OnDrop(Box<dyn Fn()>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Stops the server as SIGTERM would, if this thread ends the process while `host` is still there.
pub(super) fn stop_at_exit<G: Game>(host: &Rc<Host<G>>, stop: StopSignal) {
    let host = Rc::downgrade(host);
    AT_EXIT.set(Some(OnDrop(Box::new(move || {
        if let Some(host) = host.upgrade() {
            tilewire_host::exit_code(Err(stop_without_display(&host, &stop)));
        }
    }))));
}

/// Returns what to tell the user.
fn stop_without_display<G: Game>(host: &Host<G>, stop: &StopSignal) -> String {
    if !stop.is_raised() {
        stop.raise();
    }
    while !stop.try_stop(host) {
        thread::sleep(POLL_INTERVAL);
    }
    let outcome = host.with(Server::stop);
    // The server's thread is still telling the guests why.
    while !host.is_stopped() {
        thread::sleep(POLL_INTERVAL);
    }
    match outcome {
        Ok(Err(error)) => format!("the display is gone; the game has stopped, but: {error}"),
        _ => "the display is gone; the game has stopped as if its window were closed".into(),
    }
}
