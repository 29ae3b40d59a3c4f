//! Parts of a world that outlive it, when a hook assigns a new world over it.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// A value that goes to its [`Heir`], if it has one, instead of being dropped.
#[derive(Default)]
pub(crate) struct Heirloom<T: Default> {
    value: T,
    heir: Weak<Mutex<T>>,
}

pub(super) struct Heir<T>(Arc<Mutex<T>>);

impl<T: Default> Heir<T> {
    /// Takes the place of any earlier heir.
    pub(super) fn of(heirloom: &mut Heirloom<T>) -> Self {
        let heir = Arc::default();
        heirloom.heir = Arc::downgrade(&heir);
        Self(heir)
    }

    #[inline]
    pub(super) fn is_of(&self, heirloom: &Heirloom<T>) -> bool {
        Arc::as_ptr(&self.0) == heirloom.heir.as_ptr()
    }

    /// The value, if it has been dropped, and otherwise the default.
    pub(super) fn inherit(&self) -> T {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<T: Default> Drop for Heirloom<T> {
    fn drop(&mut self) {
        if let Some(heir) = self.heir.upgrade() {
            *heir.lock().unwrap_or_else(PoisonError::into_inner) = std::mem::take(&mut self.value);
        }
    }
}

impl<T: Default> Deref for Heirloom<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Default> DerefMut for Heirloom<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
