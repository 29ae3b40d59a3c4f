use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::Wake;
use std::time::Duration;

use crate::lock::lock;

/// What a hub sleeps on. A wake that comes before the wait is kept for it.
#[derive(Debug, Default)]
pub(super) struct Signal {
    is_raised: Mutex<bool>,
    changed: Condvar,
}

impl Signal {
    pub(super) fn raise(&self) {
        let was_raised = std::mem::replace(&mut *lock(&self.is_raised), true);
        if !was_raised {
            self.changed.notify_one();
        }
    }

    pub(super) fn wait(&self, timeout: Duration) {
        let (mut is_raised, _) = self
            .changed
            .wait_timeout_while(lock(&self.is_raised), timeout, |is_raised| !*is_raised)
            .unwrap_or_else(PoisonError::into_inner);
        *is_raised = false;
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.raise();
    }
}
