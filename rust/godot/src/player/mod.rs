//! The nodes that make a body a finished player: input, camera and animation.

mod animator;
mod camera;
mod input;
mod link;
mod subject;

use godot::classes::Engine;
use godot::prelude::*;

use crate::body::GravityCharacterBody3D;
use crate::log_once::LogOnce;

/// Ahead of scripts, so that one which moves the body itself reads this tick's intent.
const BEFORE_SCRIPTS: i32 = -100;
/// After the driver has moved the bodies.
const AFTER_BODIES: i32 = 1100;

fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// Has `node` hear of every tick and frame, at `priority` unless its scene gives it another.
fn process_at(node: &mut Node, priority: i32) {
    if node.get_physics_process_priority() == 0 {
        node.set_physics_process_priority(priority);
    }
    if node.get_process_priority() == 0 {
        node.set_process_priority(priority);
    }
    node.set_physics_process(true);
    node.set_process(true);
}

/// The nearest body that `node` is under.
fn body_above(node: &Node) -> Option<Gd<GravityCharacterBody3D>> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
        .find_map(|node| node.try_cast().ok())
}

/// Every node of class `T` under `root`, in tree order.
fn descendants<T: Inherits<Node>>(root: &Node) -> Vec<Gd<T>> {
    let class = T::class_id().to_gstring();
    let found = root.find_children_ex("*").type_(&class).owned(false).done();
    found.iter_shared().filter_map(|node| node.try_cast().ok()).collect()
}

/// Checks a number that is about to be set, and reports one that is not finite or is under `least`.
fn acceptable(log_once: &LogOnce, owner: Gd<Object>, name: &str, value: f32, least: f32) -> bool {
    let good = value.is_finite() && value >= least;
    if !good {
        let bound = if least > f32::MIN { format!(" of {least} or more") } else { String::new() };
        let message = format!("{name} needs a finite number{bound}, not {value}. It is unchanged.");
        log_once.error(&owner, name, &message);
    }
    good
}
