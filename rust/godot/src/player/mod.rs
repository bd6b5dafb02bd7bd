//! The nodes that make a body a finished player: input, camera, pivot, animation and feet.

mod animator;
mod camera;
mod feet;
mod input;
mod pivot;
mod rig;
mod tracked_target;

use godot::classes::{Engine, Viewport};
use godot::init::is_main_thread;
use godot::prelude::*;

pub use self::animator::GravityAnimator;
pub use self::camera::{GravityCamera3D, shut_down};
pub use self::input::GravityPlayerInput;
pub use self::pivot::GravityPivot3D;
pub use self::rig::binds;
use crate::abilities::GravityAbility;
use crate::body::GravityCharacterBody3D;
use crate::log_once::ObjectLog;

/// Ahead of scripts, so that one which moves the body itself reads this tick's intent.
const BEFORE_SCRIPTS: i32 = -100;
/// After the driver has moved the bodies.
pub const AFTER_BODIES: i32 = 1100;

/// What a body shows in the Scene dock for its parts: its input's warnings about the body itself, and
/// those of an animator that is out of sight inside an instance.
pub fn warnings(body: &Node, abilities: &[Gd<GravityAbility>]) -> Vec<String> {
    let input = descendants::<GravityPlayerInput>(body).into_iter().next();
    let mut warnings = input.map(|it| it.bind().body_warnings(body, abilities)).unwrap_or_default();
    for animator in descendants::<GravityAnimator>(body).iter().filter(|it| !is_in_dock(it)) {
        let own = animator.bind().get_configuration_warnings();
        warnings.extend(own.as_slice().iter().map(|it| format!("{}: {it}", animator.get_name())));
    }
    warnings
}

fn is_in_dock(node: &Node) -> bool {
    let root = node.is_inside_tree().then(|| node.get_tree().get_edited_scene_root()).flatten();
    let Some((root, owner)) = root.zip(node.get_owner()) else { return false };
    owner == root || (root.is_ancestor_of(&owner) && root.is_editable_instance(&owner))
}

fn time_scale() -> f32 {
    (Engine::singleton().get_time_scale() as f32).max(0.0)
}

/// `delta` with the time scale divided out, so that the view is as quick in slow motion as at full
/// speed.
fn real_time(delta: f32) -> f32 {
    Some(delta / time_scale()).filter(|delta| delta.is_finite()).unwrap_or(0.0)
}

/// Whether this is the main thread, which alone may bind the body or query the physics space. If
/// not, says so once.
pub fn check_main_thread(log: &ObjectLog) -> bool {
    const MESSAGE: &str = "It cannot run on another thread, so it does nothing. Set Process > Thread \
        Group to Inherit on it and on its parents, and call it with call_deferred() from a thread.";
    let is_main = is_main_thread();
    if !is_main {
        log.error("thread", MESSAGE);
    }
    is_main
}

/// Turns on `node`'s physics and idle processing, at `priority` unless its scene sets another.
pub fn process_at(node: &mut Node, priority: i32) {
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

/// Keeps the answer of `body_above`, which cannot change while the node stays in the tree.
#[derive(Default)]
struct KnownBody(Option<Gd<GravityCharacterBody3D>>);

impl KnownBody {
    fn above(&self, node: &Node) -> Option<Gd<GravityCharacterBody3D>> {
        self.0.clone().or_else(|| body_above(node))
    }

    /// For a node that is in the tree, in a tick of its own.
    fn remember(&mut self, node: &Node) {
        if self.0.is_none() {
            // A first `bind` finds the body's data, and every clone then knows where that is.
            self.0 = body_above(node).inspect(|body| drop(body.bind()));
        }
    }

    /// For a node that leaves the tree.
    fn forget(&mut self) {
        self.0 = None;
    }
}

/// Every viewport of the tree that `node` is in. Godot keeps them in a group, to move the focus by.
fn viewports(node: &Node) -> Vec<Gd<Viewport>> {
    let group = node.get_tree().get_nodes_in_group("_viewports");
    group.iter_shared().filter_map(|it| it.try_cast().ok()).collect()
}

/// Every node of class `T` under `root`, in tree order.
pub fn descendants<T: Inherits<Node>>(root: &Node) -> Vec<Gd<T>> {
    let class = T::class_id().to_gstring();
    let found = root.find_children_ex("*").type_(&class).owned(false).done();
    found.iter_shared().filter_map(|node| node.try_cast().ok()).collect()
}

/// As `descendants`, but with `root` first if that is a `T`.
fn descendants_and_self<T: Inherits<Node3D> + Inherits<Node>>(
    root: &Gd<Node3D>,
) -> impl Iterator<Item = Gd<T>> + use<T> {
    root.clone().try_cast().into_iter().chain(descendants(root))
}
