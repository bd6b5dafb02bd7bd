//! References to nodes and their signals that stay safe when the node is freed.

use std::marker::PhantomData;

use godot::meta::ClassId;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use crate::argument;
use crate::log_once::ObjectLog;

/// A node that may be freed at any time.
///
/// As a property it has the class `T` in the inspector and in its getter, and its setter takes a
/// `Variant`, for the reason that `argument` gives.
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

impl<T: Inherits<Node>> WeakGd<T> {
    /// For a property's setter. Anything but null or a live `T` is reported once, and ignored.
    pub fn assign(&mut self, property: &str, given: &Variant, log: &ObjectLog) {
        match argument::optional_node(property, given) {
            Ok(node) => *self = Self::to(node.as_ref()),
            Err(message) => log.error(&message, &message),
        }
    }
}

impl<T: GodotClass> GodotConvert for WeakGd<T> {
    type Via = Option<Gd<T>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: GodotClass> Var for WeakGd<T> {
    type PubType = Variant;

    fn var_get(field: &Self) -> Self::Via {
        field.get()
    }

    fn var_set(field: &mut Self, node: Self::Via) {
        *field = Self::to(node.as_ref());
    }

    fn var_pub_get(field: &Self) -> Variant {
        field.get().to_variant()
    }

    fn var_pub_set(field: &mut Self, node: Variant) {
        Self::var_set(field, node.try_to().ok());
    }
}

impl<T: Inherits<Node>> Export for WeakGd<T> {
    fn as_node_class() -> Option<ClassId> {
        Some(T::class_id())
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
        source: Gd<Object>,
        signal: &'static str,
        handler: impl FnMut(&[&Variant]) + 'static,
    ) -> Self {
        Self::to_callable(source, signal, Callable::from_fn(signal, handler))
    }

    pub fn to_callable(mut source: Gd<Object>, signal: &'static str, callable: Callable) -> Self {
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
