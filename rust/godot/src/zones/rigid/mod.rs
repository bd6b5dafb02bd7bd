//! Makes `RigidBody3D`s and `PhysicalBone3D`s fall by the zones, and ride those that carry.
//!
//! Such a body is called a prop here. In a zone it has the engine's gravity turned off in the
//! physics server, where its own `gravity_scale` property does not show it, and gets a force before
//! each step instead.

mod body;
mod carriers;
mod hull;
mod islands;
mod prop;
mod sleep;
mod step_probe;

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::classes::{Joint3D, Window};
use godot::prelude::*;
use gravity_core::zones::carry::Velocity;

use self::body::Body;
use self::carriers::Carriers;
use self::prop::Prop;
use self::sleep::Sleep;
use self::step_probe::StepProbe;
use super::registry;

#[derive(Default)]
struct Props {
    all: BTreeMap<InstanceId, Prop>,
    carriers: Carriers,
    sleep: Sleep,
    probe: StepProbe,
    /// Rigid hulls carry props in the current step, so its result has yet to be read.
    has_rigid_hulls: bool,
    /// The velocities that are kept out of the current step, to be given back after it.
    withheld: BTreeMap<InstanceId, Velocity>,
}

thread_local! {
    static PROPS: RefCell<Props> = RefCell::default();
    /// Nodes found since the last step. Separate, because a zone's script may add one at any time.
    static NEW_PROPS: RefCell<Vec<Prop>> = const { RefCell::new(Vec::new()) };
    static NEW_JOINTS: RefCell<Vec<Gd<Joint3D>>> = const { RefCell::new(Vec::new()) };
}

/// What the props share while they are made ready for one physics step.
struct Step<'a> {
    delta: f32,
    /// The server has not stepped since the props last got their forces, so they still have them.
    is_repeat: bool,
    carriers: &'a mut Carriers,
    sleep: &'a Sleep,
    withheld: &'a mut BTreeMap<InstanceId, Velocity>,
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

/// Adds `node` if it is a prop or a joint. `is_new` means that it has just entered the tree.
pub fn add(node: Gd<Node>, is_new: bool) {
    match Body::of(node) {
        Ok(body) => NEW_PROPS.with_borrow_mut(|props| props.push(Prop::new(body, is_new))),
        Err(node) => NEW_JOINTS.with_borrow_mut(|joints| joints.extend(node.try_cast().ok())),
    }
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
    if !props.all.is_empty() {
        registry::begin_pass();
        props.prepare(root, delta, is_last);
    }
    PROPS.set(props);
    is_last && registry::is_empty()
}

/// Gives back the velocities that were kept out of the step, and reads what it did to rigid hulls,
/// before any script runs.
pub fn after_step() {
    PROPS.with_borrow_mut(|props| {
        for (id, velocity) in std::mem::take(&mut props.withheld) {
            if let Some(prop) = props.all.get_mut(&id) {
                prop.add_velocity(velocity);
            }
        }
        if std::mem::take(&mut props.has_rigid_hulls) && !props.probe.is_pending() {
            props.carriers.read_stepped();
            props.all.values_mut().for_each(|prop| prop.report_recoil(&mut props.carriers));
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
    PROPS.take();
}

impl Props {
    fn prepare(&mut self, root: &Gd<Window>, delta: f32, is_last: bool) {
        let is_repeat = self.probe.is_pending() && !is_last;
        let Self { all, carriers, sleep, withheld, probe, has_rigid_hulls } = self;
        // A rigid ship goes before its cargo, which has to know how the ship is carried.
        let hulls = carriers.hulls_outermost_first();
        let mut step = Step { delta, is_repeat, carriers, sleep, withheld };
        for id in &hulls {
            let Some(hull) = all.get_mut(id) else { continue };
            if hull.prepare(&mut step) {
                step.carriers.set_withheld(*id, hull.withheld());
            } else {
                all.remove(id);
            }
        }
        all.retain(|id, prop| hulls.contains(id) || prop.prepare(&mut step));
        if all.values().any(Prop::is_driven) {
            probe.arm(root);
        }
        if !is_repeat {
            carriers.end_step();
            sleep.plan(all, delta);
        }
        *has_rigid_hulls = !carriers.hulls_outermost_first().is_empty();
    }
}
