//! Calls the zones' own work just before and just after each physics step, while any zone exists.

use std::cell::{Cell, RefCell};

use godot::classes::{Engine, Window};
use godot::prelude::*;

use super::{registry, rigid};
use crate::engine::physics_frame;

thread_local! {
    static CONNECTIONS: RefCell<Vec<(Signal, Callable)>> = const { RefCell::new(Vec::new()) };
    static TICK: Cell<u64> = const { Cell::new(1) };
    /// The physics frame in which `before_step` last ran.
    static LAST_FRAME: Cell<Option<u64>> = const { Cell::new(None) };
    static DELTA: Cell<f32> = const { Cell::new(1.0 / 60.0) };
}

/// Numbers the tick that a move made now belongs to. It stands still while physics does.
pub fn tick() -> u64 {
    TICK.get()
}

/// The length of the last complete tick, in seconds.
pub fn delta() -> f32 {
    DELTA.get()
}

/// Connects to the tree, unless that is done already.
pub fn start(tree: Gd<SceneTree>) {
    if CONNECTIONS.with_borrow(|connections| !connections.is_empty()) {
        return;
    }
    rigid::find_all(&tree);
    let on_node_added = Callable::from_fn("find_rigid_bodies", |arguments| {
        if let Some(node) = arguments.first().and_then(|node| node.try_to().ok()) {
            rigid::add(node, true);
        }
    });
    let on_process_frame = Callable::from_fn("after_physics_steps", |_| {
        rigid::after_step();
        rigid::put_to_sleep();
    });
    let on_physics_frame = on_physics_frame(tree.clone());
    // The signal may have been sent for this frame already.
    if Engine::singleton().is_in_physics_frame() {
        on_physics_frame.call(&[]);
    }
    for (name, callable) in [
        ("node_added", on_node_added),
        ("physics_frame", on_physics_frame),
        ("process_frame", on_process_frame),
    ] {
        let signal = Signal::from_object_signal(&tree, name);
        signal.connect(&callable);
        CONNECTIONS.with_borrow_mut(|connections| connections.push((signal, callable)));
    }
}

pub fn stop() {
    for (signal, callable) in CONNECTIONS.take() {
        if signal.object().is_some() {
            signal.disconnect(&callable);
        }
    }
    rigid::shut_down();
}

/// Godot has no signal for the end of a physics frame. A call that a timer defers comes last: after
/// scripts, their deferred calls and tweens, and once all transforms have reached the server.
fn on_physics_frame(mut tree: Gd<SceneTree>) -> Callable {
    let last = Callable::from_linked_fn("before_physics_step", &tree, {
        let tree = tree.clone();
        move |_| before_step(&tree)
    });
    let defer = Callable::from_fn("defer", move |_| last.call_deferred(&[]));
    Callable::from_fn("begin_physics_frame", move |_| {
        rigid::after_step();
        if let Some(mut timer) = tree.create_timer_ex(0.0).process_in_physics(true).done() {
            timer.connect("timeout", &defer);
        }
    })
}

fn before_step(tree: &Gd<SceneTree>) {
    let frame = Some(physics_frame());
    let is_due = |root: &Gd<Window>| {
        LAST_FRAME.replace(frame) != frame && rigid::expects_step(root, tree.is_paused())
    };
    let Some(root) = tree.get_root().filter(is_due) else { return };
    registry::before_step();
    let delta = root.get_physics_process_delta_time() as f32;
    // No time passes at a time scale of zero.
    if delta.is_normal() {
        DELTA.set(delta);
        let finished = rigid::before_step(&root, delta);
        TICK.set(TICK.get() + 1);
        if finished {
            stop();
        }
    } else {
        rigid::stop_time();
    }
}
