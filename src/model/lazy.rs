//! A derived value that several versions of a project can share.

use std::sync::{Arc, OnceLock};

/// A value that is computed on first use. Clones share it, even if it is computed after the cloning.
///
/// So a clone whose inputs change must call [`Lazy::reset`] or [`Lazy::make_mut`], even while there is no value yet.
/// Otherwise another clone could still fill it in from the old inputs.
pub struct Lazy<T>(Arc<OnceLock<T>>);

impl<T> Lazy<T> {
    pub fn get_or_init(&self, compute: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(compute)
    }

    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    /// Forgets the value. Other clones keep it.
    pub fn reset(&mut self) {
        *self = Self::default();
    }
}

impl<T: Clone> Lazy<T> {
    /// Stops sharing, and returns the value if it has been computed. It is copied only if another clone exists.
    pub fn make_mut(&mut self) -> Option<&mut T> {
        Arc::make_mut(&mut self.0).get_mut()
    }
}

impl<T> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}
