use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};
use std::task::Waker;

use super::connection::SharedConnection;
use crate::disconnect::Disconnect;
use crate::lock::lock;
use crate::options::{ListenOptions, MAX_STRANGERS};

/// What a listener shares with its network thread: the connections that wait for `accept`.
#[derive(Debug, Default)]
pub(super) struct AcceptQueue {
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Debug, Default)]
struct State {
    waiting: VecDeque<SharedConnection>,
    waker: Option<Waker>,
    refusals: u64,
    has_unbound: bool,
    is_released: bool,
}

impl AcceptQueue {
    pub(super) fn push(
        &self,
        connection: &SharedConnection,
        options: &ListenOptions,
    ) -> Result<(), Disconnect> {
        let mut state = lock(&self.state);
        if state.is_released {
            return Err(Disconnect::ServerStopped);
        }
        // Strangers who have come and gone hold no socket, but they still hold what they sent.
        if options.probation
            && state.waiting.len() >= MAX_STRANGERS
            && let Some(gone) = state
                .waiting
                .iter()
                .position(|c| lock(c).protocol.is_finished())
        {
            state.waiting.remove(gone);
        }
        if state.waiting.len() >= options.backlog.into() {
            return Err(Disconnect::ServerFull);
        }
        state.waiting.push_back(Arc::clone(connection));
        let waker = state.waker.clone();
        drop(state);
        if let Some(waker) = waker {
            waker.wake();
        }
        Ok(())
    }

    pub(super) fn pop(&self) -> Option<SharedConnection> {
        lock(&self.state).waiting.pop_front()
    }

    pub(super) fn count_refusal(&self) {
        lock(&self.state).refusals += 1;
    }

    pub(super) fn take_refusal_count(&self) -> u64 {
        std::mem::take(&mut lock(&self.state).refusals)
    }

    pub(super) fn set_waker(&self, waker: &Waker) {
        lock(&self.state).waker = Some(waker.clone());
    }

    pub(super) fn unbind(&self) {
        lock(&self.state).has_unbound = true;
    }

    pub(super) fn has_unbound(&self) -> bool {
        lock(&self.state).has_unbound
    }

    /// Says that the network thread has let go of the port, and will push no more.
    pub(super) fn release(&self) {
        lock(&self.state).is_released = true;
        self.released.notify_all();
    }

    pub(super) fn wait_for_release(&self) {
        drop(
            self.released
                .wait_while(lock(&self.state), |state| !state.is_released),
        );
    }
}
