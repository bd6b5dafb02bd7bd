//! Makes `RigidBody3D`s and `PhysicalBone3D`s fall by the zones, and ride those that carry.
//!
//! Such a body is called a prop here. Before each step, a prop in a zone gets its gravity partly as a
//! force and partly through its gravity scale in the physics server, which its own `gravity_scale`
//! property does not show. `prop/share.rs` has the split.

mod areas;
mod body;
mod carriers;
mod hull;
mod islands;
mod prop;
mod ship_parts;
mod sleep;
mod step_probe;

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::classes::{AnimatableBody3D, Engine, Joint3D, Window};
use godot::prelude::*;
use gravity_core::frames::cargo::Velocity;

use self::areas::Areas;
pub use self::areas::overlap_listeners;
use self::body::PropBody;
use self::carriers::Carriers;
use self::prop::Prop;
use self::sleep::Sleep;
use self::step_probe::StepProbe;
use super::registry;
use crate::pass::Pass;

#[derive(Default)]
struct Props {
    all: BTreeMap<InstanceId, Prop>,
    /// Every animatable body in the tree, since any may be a moving part of a ship.
    animatables: BTreeMap<InstanceId, Gd<AnimatableBody3D>>,
    carriers: Carriers,
    sleep: Sleep,
    probe: StepProbe,
    /// The last step has used up the props' forces, and a pause has kept them from getting more.
    was_skipped: bool,
    /// The tree was paused in the last physics frame.
    was_paused: bool,
    /// Rigid or synced hulls carry props in this step, so its result has yet to be read.
    has_predictions: bool,
    /// The velocities that are kept out of the current step, to be given back after it.
    by_teleport: BTreeMap<InstanceId, Velocity>,
}

thread_local! {
    static PROPS: RefCell<Props> = RefCell::default();
    /// Nodes found since the last step. Separate, because a zone's script may add one at any time.
    static NEW_PROPS: RefCell<Vec<Prop>> = const { RefCell::new(Vec::new()) };
    static NEW_ANIMATABLES: RefCell<Vec<Gd<AnimatableBody3D>>> = const { RefCell::new(Vec::new()) };
    static NEW_JOINTS: RefCell<Vec<Gd<Joint3D>>> = const { RefCell::new(Vec::new()) };
}

/// What the props share while they are made ready for one physics step.
struct Step<'a> {
    delta: f32,
    /// The server has not stepped since the props last got their forces, so they still have them.
    is_repeat: bool,
    /// The server has made a step that the props got no forces for.
    has_missed_one: bool,
    areas: &'a Areas,
    carriers: &'a mut Carriers,
    sleep: &'a Sleep,
    by_teleport: &'a mut BTreeMap<InstanceId, Velocity>,
}

/// Adds the props and joints that are in the tree already.
pub fn find_all(tree: &Gd<SceneTree>) {
    let mut pending: Vec<Gd<Node>> = tree.get_root().into_iter().map(Gd::upcast).collect();
    while let Some(node) = pending.pop() {
        pending.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        let is_new = !node.is_node_ready();
        add(node, is_new);
    }
}

/// Adds `node` if it is a prop, an animatable body or a joint. `is_new` means that it has just entered the tree.
pub fn add(node: Gd<Node>, is_new: bool) {
    match PropBody::of(node) {
        Ok(body) => NEW_PROPS.with_borrow_mut(|props| props.push(Prop::new(body, is_new))),
        Err(node) => match node.try_cast() {
            Ok(part) => NEW_ANIMATABLES.with_borrow_mut(|parts| parts.push(part)),
            Err(node) => NEW_JOINTS.with_borrow_mut(|joints| joints.extend(node.try_cast().ok())),
        },
    }
}

/// Whether to make the props ready for a step. A pause stops the physics server, unless the game
/// starts it again, and the only sign of that is a step. So that first step is made up for later.
pub fn expects_step(root: &Gd<Window>, is_paused: bool) -> bool {
    PROPS.with_borrow_mut(|props| {
        let was_paused = std::mem::replace(&mut props.was_paused, is_paused);
        let has_stepped = !props.probe.is_pending();
        if !is_paused || (was_paused && has_stepped && props.probe.can_tell()) {
            return true;
        }
        props.was_skipped |= has_stepped;
        props.probe.arm(root);
        false
    })
}

/// Gives each prop its gravity and its carrier's motion for the coming step. Returns true once no
/// zone is left and every prop has been released.
pub fn before_step(root: &Gd<Window>, delta: f32) -> bool {
    let is_last = registry::is_empty();
    // Taken out, because zones' scripts run meanwhile.
    let mut props = PROPS.take();
    for prop in NEW_PROPS.take() {
        props.all.entry(prop.id()).and_modify(Prop::reenter).or_insert(prop);
    }
    props.sleep.add_joints(NEW_JOINTS.take());
    props
        .animatables
        .extend(NEW_ANIMATABLES.take().into_iter().map(|it| (it.instance_id_unchecked(), it)));
    props.animatables.retain(|_, it| it.is_instance_valid() && it.is_inside_tree());
    if !props.all.is_empty() || !props.animatables.is_empty() && registry::has_ships() {
        let _pass = Pass::begin();
        props.prepare(root, delta, is_last);
    }
    PROPS.set(props);
    is_last && registry::is_empty()
}

/// The zone that carries a rigid body.
pub fn carrier_of(body: InstanceId) -> Option<Gd<Node3D>> {
    PROPS.with(|props| props.try_borrow().ok()?.all.get(&body)?.carrier())
}

/// Whether the zone has cargo, and puts it in place before each step because its hull is static.
pub fn teleports_cargo(zone: InstanceId) -> bool {
    PROPS.with(|props| props.try_borrow().is_ok_and(|props| props.carriers.is_teleported(zone)))
}

/// Takes the place of `before_step` while the time scale is zero.
pub fn stop_time() {
    PROPS.with_borrow_mut(|props| {
        if !props.probe.is_pending() {
            props.all.values_mut().for_each(Prop::stop_time);
        }
    });
}

/// Gives back the velocities that were kept out of the step, and reads what it did to hulls and
/// their cargo, before any script runs.
pub fn after_step() {
    PROPS.with_borrow_mut(|props| {
        for (id, velocity) in std::mem::take(&mut props.by_teleport) {
            if let Some(prop) = props.all.get_mut(&id) {
                prop.add_velocity(velocity);
            }
        }
        if Engine::singleton().is_in_physics_frame() && props.carriers.has_teleported_hulls() {
            props.all.values_mut().for_each(|prop| prop.catch_up_with_ship(&props.carriers));
        }
        if std::mem::take(&mut props.has_predictions) && !props.probe.is_pending() {
            props.carriers.read_stepped();
            for prop in props.all.values_mut() {
                prop.read_stepped(&props.carriers);
                prop.report_recoil(&mut props.carriers);
            }
        }
    });
}

/// Puts the props to sleep that were found at rest before the last step.
pub fn put_to_sleep() {
    PROPS.with_borrow_mut(|props| props.sleep.apply(&mut props.all));
}

pub fn shut_down() {
    NEW_PROPS.take();
    NEW_JOINTS.take();
    NEW_ANIMATABLES.take();
    PROPS.take();
    areas::shut_down();
}

impl Props {
    fn prepare(&mut self, root: &Gd<Window>, delta: f32, is_last: bool) {
        let (has_stepped, was_skipped) = (!self.probe.is_pending(), self.was_skipped);
        let is_repeat = !has_stepped && !was_skipped && !is_last;
        let has_missed_one = has_stepped && was_skipped;
        let areas = &Areas::default();
        let Self { all, animatables, carriers, sleep, by_teleport, probe, .. } = self;
        // A rigid ship goes before its cargo, which has to know how the ship is carried.
        let hulls = carriers.hulls_outermost_first();
        let mut step =
            Step { delta, is_repeat, has_missed_one, areas, carriers, sleep, by_teleport };
        for id in &hulls {
            let Some(hull) = all.get_mut(id) else { continue };
            if hull.prepare(&mut step) {
                step.carriers.set_by_teleport(*id, hull.by_teleport());
            } else {
                all.remove(id);
            }
        }
        all.retain(|id, prop| hulls.contains(id) || prop.prepare(&mut step));
        // A zone's script may have freed one.
        for part in animatables.values().filter(|it| it.is_instance_valid() && it.is_inside_tree())
        {
            ship_parts::lead(part, carriers, delta);
        }
        if self.was_paused || all.values().any(Prop::is_driven) {
            probe.arm(root);
        }
        if !is_repeat {
            carriers.end_step();
            sleep.plan(all, delta);
        }
        self.was_skipped = false;
        self.has_predictions = carriers.has_predictions();
    }
}
