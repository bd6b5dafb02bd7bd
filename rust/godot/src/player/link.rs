//! References to nodes and their signals that stay safe when the node is freed.

use std::marker::PhantomData;

use godot::prelude::*;

/// A node that may be freed at any time.
pub struct Link<T>(Option<InstanceId>, PhantomData<T>);

impl<T> Default for Link<T> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<T: GodotClass> Link<T> {
    pub fn to(node: Option<&Gd<T>>) -> Self {
        Self(node.map(Gd::instance_id_unchecked), PhantomData)
    }

    pub fn get(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }

    /// Whether it was given a node, freed since or not.
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }
}

/// A closure that hears a signal for as long as this is kept.
pub struct Listener {
    source: Link<Object>,
    signal: &'static str,
    callable: Callable,
}

impl Listener {
    pub fn new(
        mut source: Gd<Object>,
        signal: &'static str,
        hear: impl FnMut(&[&Variant]) + 'static,
    ) -> Self {
        let callable = Callable::from_fn(signal, hear);
        source.connect(signal, &callable);
        Self { source: Link::to(Some(&source)), signal, callable }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some(mut source) = self.source.get()
            && source.is_connected(self.signal, &self.callable)
        {
            source.disconnect(self.signal, &self.callable);
        }
    }
}
