//! What a channel shares with the task that drives it. It holds no JavaScript value, so a channel
//! is `Send` and `Sync`.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;

use js_sys::Uint8Array;
use tilewire_channel::{Disconnect, Limits, LinkKind, Privacy, Protocol};

use crate::page;

/// The most that is handed to the browser at once. The rest stays in `queued_bytes`.
pub(crate) const WRITE_BYTES: usize = 16 * 1024;

#[derive(Clone, Debug)]
pub(crate) struct Link(Arc<Mutex<State>>);

#[derive(Debug)]
pub(crate) struct State {
    pub(crate) protocol: Protocol,
    pub(crate) kind: LinkKind,
    pub(crate) privacy: Privacy,
    pub(crate) game: Waker,
    pub(crate) driver: Waker,
}

impl Link {
    pub(crate) fn new(limits: Limits) -> Self {
        Self(Arc::new(Mutex::new(State {
            protocol: Protocol::new(limits),
            kind: LinkKind::Other,
            privacy: Privacy::Pending,
            game: Waker::noop().clone(),
            driver: Waker::noop().clone(),
        })))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn establish(&self, kind: LinkKind, privacy: Privacy) {
        let mut state = self.lock();
        (state.kind, state.privacy) = (kind, privacy);
        let game = state.game.clone();
        drop(state);
        game.wake();
    }

    /// Tells the protocol what the browser has reported, and the time.
    ///
    /// A hidden tab has no frames and few timers, but its network events go on. So each of them
    /// keeps the deadlines, and sends the pings and pongs that are due.
    pub(crate) fn report(&self, event: impl FnOnce(&mut Protocol)) {
        let now = page::now();
        let mut state = self.lock();
        let protocol = &mut state.protocol;
        protocol.set_time(now);
        event(protocol);
        // The page holds the backlog that a peer would hold for a native client, and no more.
        if protocol.received_bytes() > protocol.limits().get_max_queued_bytes() {
            protocol.close(Disconnect::TooSlow);
        }
        protocol.poll(now);
        let has_work = protocol.has_output() || protocol.is_closed();
        let has_news = protocol.is_readable();
        let driver = has_work.then(|| state.driver.clone());
        let game = has_news.then(|| state.game.clone());
        drop(state);
        driver.into_iter().chain(game).for_each(Waker::wake);
    }

    /// Waits until `look` finds something. Only the driver's task may wait.
    pub(crate) async fn until<T>(&self, mut look: impl FnMut(&mut Protocol) -> Option<T>) -> T {
        poll_fn(|context| {
            let mut state = self.lock();
            state.driver.clone_from(context.waker());
            look(&mut state.protocol).map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// The next bytes for the stream, or `None` once the close frame has been taken.
    pub(crate) async fn next_bytes(&self) -> Option<Uint8Array> {
        self.until(|protocol| {
            let count = protocol.outgoing().len().min(WRITE_BYTES);
            if count == 0 {
                return protocol.is_closed().then_some(None);
            }
            let bytes = Uint8Array::from(&protocol.outgoing()[..count]);
            protocol.consume_outgoing(count);
            Some(Some(bytes))
        })
        .await
    }

    pub(crate) async fn finished(&self) {
        self.until(|protocol| protocol.is_finished().then_some(()))
            .await;
    }

    /// Keeps the deadlines while nothing arrives. It never ends.
    pub(crate) async fn keep_time(&self) {
        /// A deadline may move closer meanwhile.
        const LONGEST_SLEEP: Duration = Duration::from_millis(250);
        loop {
            self.report(|_| {});
            let deadline = self.lock().protocol.next_deadline();
            let wait = deadline.map_or(LONGEST_SLEEP, |at| at.saturating_sub(page::now()));
            page::sleep(wait.min(LONGEST_SLEEP)).await;
        }
    }
}
