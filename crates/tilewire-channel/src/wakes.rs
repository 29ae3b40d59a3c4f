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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::sync::{Arc, Mutex};
    use std::time::Duration;

    use tilewire_codec::Frame;

    use super::*;
    use crate::{Channel, Disconnect, Hub, Limits, SendError, SendOptions, Stats};

    #[derive(Default)]
    struct Thread {
        wakes: AtomicUsize,
        /// How many it had had after each flush.
        seen: Mutex<Vec<usize>>,
    }

    impl std::task::Wake for Thread {
        fn wake(self: Arc<Self>) {
            self.wakes.fetch_add(1, SeqCst);
        }
    }

    /// A channel whose every flush needs that thread.
    struct Needy(Arc<Thread>);

    impl Channel for Needy {
        fn flush(&mut self) {
            wake(Arc::clone(&self.0).into());
            self.0.seen.lock().unwrap().push(self.0.wakes.load(SeqCst));
        }
        fn send_with(&mut self, _: Frame<'_>, _: SendOptions) -> Result<(), SendError> {
            Ok(())
        }
        fn poll(&mut self, _: Duration) {}
        fn receive(&mut self) -> Result<Option<Frame<'_>>, Disconnect> {
            Ok(None)
        }
        fn queued_bytes(&self) -> usize {
            0
        }
        fn close(&mut self, _: Disconnect) {}
        fn is_finished(&self) -> bool {
            true
        }
        fn stats(&self) -> Stats {
            Stats::default()
        }
        fn limits(&self) -> Limits {
            Limits::server()
        }
        fn relay_pings(&mut self) {}
        fn set_waker(&mut self, _: &Waker) {}
    }

    #[test]
    fn a_hub_wakes_no_thread_until_it_has_flushed_every_channel() {
        let (mut hub, thread) = (Hub::new(), Arc::new(Thread::default()));
        for _ in 0..3 {
            hub.add_channel(Needy(Arc::clone(&thread)));
        }
        hub.flush_then(|| assert_eq!(thread.wakes.load(SeqCst), 0));
        assert_eq!(*thread.seen.lock().unwrap(), [0; 3]);
        assert!(thread.wakes.load(SeqCst) > 0);
    }
}
