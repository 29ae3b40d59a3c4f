use std::mem;
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Duration;

use super::conditions::Conditions;
use crate::lock::lock;

/// Changes a [`Conditioned`](crate::Conditioned) link from any thread, wherever its channel is.
#[derive(Clone, Debug)]
pub struct ConditionerHandle(Arc<Mutex<Controls>>);

#[derive(Debug)]
struct Controls {
    conditions: Conditions,
    stall: Duration,
    waker: Option<Waker>,
}

impl ConditionerHandle {
    pub(super) fn new(conditions: Conditions) -> Self {
        Self(Arc::new(Mutex::new(Controls {
            conditions,
            stall: Duration::ZERO,
            waker: None,
        })))
    }

    /// Lets nothing through in either direction for `duration`, counted from the channel's next
    /// poll or flush. Nothing reliable is lost: both senders see their queued bytes grow.
    pub fn stall(&self, duration: Duration) {
        let mut controls = lock(&self.0);
        controls.stall = controls.stall.max(duration);
        drop(controls);
        self.wake();
    }

    /// Applies other conditions to what is sent from now on. The first seed stays.
    pub fn set_conditions(&self, conditions: Conditions) {
        lock(&self.0).conditions = conditions;
    }

    /// The conditions in force, and the stall that was asked for since the last call.
    pub(super) fn take_controls(&self) -> (Conditions, Duration) {
        let mut controls = lock(&self.0);
        (controls.conditions, mem::take(&mut controls.stall))
    }

    pub(super) fn set_waker(&self, waker: &Waker) {
        lock(&self.0).waker = Some(waker.clone());
    }

    /// Wakes the channel's owner.
    pub(super) fn wake(&self) {
        let waker = lock(&self.0).waker.clone();
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}
