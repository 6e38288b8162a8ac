//! Locks that outlive a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A call that panics must not fail those after it. Use it only for a value that is never left half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
