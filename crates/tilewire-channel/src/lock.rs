use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poison: channels close in `Drop`, where a second panic would abort the process.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
