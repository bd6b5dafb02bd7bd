//! References to nodes and their signals that stay safe when the node is freed.

use std::marker::PhantomData;

use godot::prelude::*;

/// A node that may be freed at any time.
pub struct WeakGd<T>(Option<InstanceId>, PhantomData<T>);

impl<T> Default for WeakGd<T> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<T: GodotClass> WeakGd<T> {
    pub fn to(node: Option<&Gd<T>>) -> Self {
        Self(node.map(Gd::instance_id_unchecked), PhantomData)
    }

    pub fn get(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }

    /// Whether it was set to a node, freed since or not.
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }
}

/// A closure connected to a signal. Dropping this disconnects it.
pub struct Connection {
    source: WeakGd<Object>,
    signal: &'static str,
    callable: Callable,
}

impl Connection {
    pub fn new(
        mut source: Gd<Object>,
        signal: &'static str,
        handler: impl FnMut(&[&Variant]) + 'static,
    ) -> Self {
        let callable = Callable::from_fn(signal, handler);
        source.connect(signal, &callable);
        Self { source: WeakGd::to(Some(&source)), signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(mut source) = self.source.get()
            && source.is_connected(self.signal, &self.callable)
        {
            source.disconnect(self.signal, &self.callable);
        }
    }
}
