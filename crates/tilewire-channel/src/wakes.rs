//! Holds back the wakes of network threads while a thread flushes many channels.
//!
//! A network thread that is woken by the first flush may take the flushing thread's core, write one
//! socket, and sleep. The next flush would then wake it again, hundreds of times in one tick.

use std::cell::RefCell;
use std::task::Waker;

#[derive(Default)]
struct Held {
    /// How many [`Hold`]s this thread has.
    holds: usize,
    wakers: Vec<Waker>,
}

thread_local!(static HELD: RefCell<Held> = RefCell::default());

/// Until it is dropped, this thread's calls of [`wake`] wait.
pub(crate) struct Hold(());

impl Hold {
    pub(crate) fn new() -> Self {
        with_held(|held| held.holds += 1);
        Self(())
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        with_held(|held| {
            held.holds -= 1;
            held.wakers.drain(..).for_each(Waker::wake);
        });
    }
}

/// Wakes a network thread: now, or when this thread's [`Hold`] ends.
pub(crate) fn wake(thread: Waker) {
    let mut thread = Some(thread);
    with_held(|held| held.wakers.extend(thread.take_if(|_| held.holds > 0)));
    thread.into_iter().for_each(Waker::wake);
}

/// A channel may be flushed from a destructor, after the thread's locals are gone.
fn with_held(change: impl FnOnce(&mut Held)) {
    HELD.try_with(|held| change(&mut held.borrow_mut())).ok();
}
