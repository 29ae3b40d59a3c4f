//! Windows ends a process as soon as its handler for a closed console returns. Tokio's handler never
//! does, which leaves the process the few seconds that the system allows.

use std::future::poll_fn;
use std::task::Poll;
use std::{io, thread};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

use super::Request;

/// From now on, passes each request to `take`, on another thread.
pub(crate) fn listen(take: impl Fn(Request) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let (mut interrupt, mut abort, mut close, mut shutdown) = {
        let _context = runtime.enter();
        (ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_shutdown()?)
    };
    let listening = poll_fn(move |context| {
        while interrupt.poll_recv(context).is_ready() || abort.poll_recv(context).is_ready() {
            take(Request::Interrupt);
        }
        while close.poll_recv(context).is_ready() {
            take(Request::HangUp);
        }
        while shutdown.poll_recv(context).is_ready() {
            take(Request::Terminate);
        }
        Poll::<()>::Pending
    });
    thread::Builder::new().spawn(move || runtime.block_on(listening))?;
    Ok(())
}

/// Windows has no job control.
pub(crate) fn stay_running_in_background() {}
