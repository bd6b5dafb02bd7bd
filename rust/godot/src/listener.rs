//! Rust closures as signal handlers, in the editor as well as in a game.

use godot::prelude::*;

/// gdext warns at exit about every plain Rust callable that is connected in the editor, for the sake
/// of hot reloading, which this library does not do. A bound one passes.
pub fn listener(callback: impl Fn(&[&Variant]) + 'static) -> Callable {
    Callable::from_fn("notify_gravity_controller", callback).bind(&[Variant::nil()])
}
