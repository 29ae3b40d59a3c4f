use std::sync::atomic::{AtomicU64, Ordering};

/// Tells a value from any that takes its place. It is no part of a game's state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Serial(u64);

impl Serial {
    pub(super) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
