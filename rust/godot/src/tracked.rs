//! A value that knows whether anything may have changed it.

use std::ops::{Deref, DerefMut};

/// Any mutable use counts, so no method that changes the value can forget to say so.
#[derive(Default)]
pub struct Tracked<T> {
    value: T,
    untouched: bool,
}

impl<T> Tracked<T> {
    pub fn new(value: T) -> Self {
        Self { value, untouched: false }
    }

    pub fn watch(&mut self) {
        self.untouched = true;
    }

    /// Since `watch`.
    pub fn is_untouched(&self) -> bool {
        self.untouched
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Tracked<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.untouched = false;
        &mut self.value
    }
}
