//! Listens for changes to a resource.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;

/// Called when a watched resource changes.
pub type OnChange = Rc<dyn Fn()>;

/// A handler for a signal whose arguments do not matter.
pub fn listener(callback: impl Fn() + 'static) -> Callable {
    crate::listener::listener(move |_| callback())
}

/// A resource, with a connection to its `changed` signal for as long as this lives.
pub struct Watched {
    pub resource: Gd<Resource>,
    changed: Rc<Cell<bool>>,
    listener: Callable,
}

impl Watched {
    pub fn new(mut resource: Gd<Resource>, on_change: &OnChange) -> Self {
        let changed = Rc::new(Cell::new(true));
        let (flag, on_change) = (changed.clone(), on_change.clone());
        let listener = listener(move || {
            flag.set(true);
            on_change();
        });
        resource.connect("changed", &listener);
        Self { resource, changed, listener }
    }

    /// Returns true at first, and once after each change.
    pub fn take_change(&self) -> bool {
        self.changed.take()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.resource.disconnect("changed", &self.listener);
    }
}
