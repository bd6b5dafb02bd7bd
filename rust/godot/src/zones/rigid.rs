//! Makes `RigidBody3D`s fall by the zones, once in each physics frame while any zone exists.
//!
//! A body in a zone has the engine's gravity turned off in the physics server, where its own
//! `gravity_scale` property does not show it, and gets a force before each step instead.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use glam::Vec3;
use godot::classes::physics_server_3d::{BodyParameter, BodyState};
use godot::classes::{Engine, PhysicsServer3D, ProjectSettings, RigidBody3D};
use godot::prelude::*;

use super::ZoneQuery;
use super::overlaps::{Overlaps, QueryTarget};
use super::registry;
use crate::convert::{ToCore, ToEngine};

/// A sleeping body wakes when its gravity changes by this share: about half a degree.
const WAKING_CHANGE: f32 = 0.01;

/// A sleeping body is asked about its gravity once in this many frames.
const SLEEPER_PERIOD: u64 = 4;

/// A body that stays this near to where it was, in metres, has settled. It is what Jolt's own
/// sleep test allows in its default half second.
const SETTLED_WITHIN: f32 = 0.015;

thread_local! {
    static CONNECTIONS: RefCell<Vec<(Signal, Callable)>> = const { RefCell::new(Vec::new()) };
    /// Bodies found since the last frame. Apart, because a zone's script may add one at any time.
    static ARRIVALS: RefCell<Vec<Prop>> = const { RefCell::new(Vec::new()) };
    static PROPS: Cell<BTreeMap<InstanceId, Prop>> = const { Cell::new(BTreeMap::new()) };
}

/// Starts following the tree's rigid bodies, if it is not doing so already.
pub fn start(tree: Gd<SceneTree>) {
    if CONNECTIONS.with_borrow(|connections| !connections.is_empty()) {
        return;
    }
    let mut pending: Vec<Gd<Node>> = tree.get_root().into_iter().map(Gd::upcast).collect();
    while let Some(node) = pending.pop() {
        pending.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        let newcomer = !node.is_node_ready();
        arrive(node, newcomer);
    }
    let on_node_added = Callable::from_fn("find_rigid_bodies", |arguments| {
        if let Some(node) = arguments.first().and_then(|node| node.try_to().ok()) {
            arrive(node, true);
        }
    });
    // Deferred twice, it follows all that scripts do in this frame and all that they defer.
    let pull = Callable::from_linked_fn("pull_rigid_bodies", &tree, {
        let tree = tree.clone();
        move |_| run_frame(&tree)
    });
    let on_frame = deferring(deferring(pull));
    for (name, callable) in [("node_added", on_node_added), ("physics_frame", on_frame)] {
        let signal = Signal::from_object_signal(&tree, name);
        signal.connect(&callable);
        CONNECTIONS.with_borrow_mut(|connections| connections.push((signal, callable)));
    }
}

pub fn shut_down() {
    for (signal, callable) in CONNECTIONS.take() {
        if signal.object().is_some() {
            signal.disconnect(&callable);
        }
    }
    ARRIVALS.take();
    PROPS.take();
}

fn deferring(callable: Callable) -> Callable {
    Callable::from_fn("defer", move |_| callable.call_deferred(&[]))
}

fn arrive(node: Gd<Node>, newcomer: bool) {
    if let Ok(body) = node.try_cast::<RigidBody3D>() {
        ARRIVALS.with_borrow_mut(|arrivals| arrivals.push(Prop::new(body, newcomer)));
    }
}

fn run_frame(tree: &Gd<SceneTree>) {
    if tree.is_paused() {
        return;
    }
    registry::begin_frame(Engine::singleton().get_physics_frames());
    let mut props = PROPS.take();
    for prop in ARRIVALS.take() {
        props.entry(prop.body.instance_id_unchecked()).or_insert(prop);
    }
    let last = registry::is_empty();
    if !props.is_empty() {
        registry::begin_pass();
        let mut frame = Step::now(last);
        props.retain(|_, prop| prop.tick(&mut frame));
    }
    PROPS.set(props);
    if last && registry::is_empty() {
        shut_down();
    }
}

struct Step {
    server: Gd<PhysicsServer3D>,
    number: u64,
    /// No zone is left, so every body is let go now.
    last: bool,
    /// Bodies that have been still since the last such frame fall asleep.
    checks_sleep: bool,
}

impl Step {
    fn now(last: bool) -> Self {
        let engine = Engine::singleton();
        let wait = ProjectSettings::singleton().get_setting("physics/3d/time_before_sleep");
        let frames =
            wait.try_to().unwrap_or(0.5) * f64::from(engine.get_physics_ticks_per_second());
        let number = engine.get_physics_frames();
        let checks_sleep = number.is_multiple_of((frames as u64).max(1));
        Self { server: PhysicsServer3D::singleton(), number, last, checks_sleep }
    }
}

struct Prop {
    body: Gd<RigidBody3D>,
    rid: Rid,
    overlaps: Overlaps,
    /// What the zones last gave it. None while it has ordinary gravity.
    gravity: Option<Vec3>,
    /// It has not been seen yet, so if it is asleep that is how it was placed.
    newcomer: bool,
    /// Where it has stayed since the last sleep check, unless it has stirred.
    resting_at: Option<Transform3D>,
}

impl Prop {
    fn new(body: Gd<RigidBody3D>, newcomer: bool) -> Self {
        let (rid, overlaps) = (body.get_rid(), Overlaps::default());
        Self { body, rid, overlaps, gravity: None, newcomer, resting_at: None }
    }

    /// Returns whether the body is still there to follow.
    fn tick(&mut self, frame: &mut Step) -> bool {
        if !self.body.is_instance_valid() {
            return false;
        }
        if !self.body.is_inside_tree() {
            self.take_up(None, frame);
            return false;
        }
        let asleep = self.body.is_sleeping();
        let id = self.body.instance_id_unchecked();
        let its_turn = frame.number.wrapping_add(id.to_i64() as u64).is_multiple_of(SLEEPER_PERIOD);
        if asleep && !(its_turn || self.newcomer || frame.last) && !self.was_just_woken(frame) {
            return true;
        }
        let space = frame.server.body_get_space(self.rid);
        let state =
            space.is_valid().then(|| frame.server.body_get_direct_state(self.rid)).flatten();
        let exempt = self.body.is_freeze_enabled() || self.body.is_using_custom_integrator();
        let Some(state) = state.filter(|_| !exempt) else {
            self.take_up(None, frame);
            return true;
        };
        let transform = self.body.get_global_transform();
        let centre = (transform * state.get_center_of_mass_local()).core();
        // Jolt calls a body asleep until its first step.
        let asleep = asleep && state.is_sleeping();
        let layers = self.body.get_collision_layer();
        let query = ZoneQuery { space, centre, layers, on_floor: false, dominant: None };
        let reading = self.overlaps.query(QueryTarget::RigidBody(id), &query);
        // A zone's script may have freed it.
        if !self.body.is_instance_valid() {
            return false;
        }
        // Like a character, it keeps what it had in a zone that has no answer.
        let kept = self.gravity.filter(|_| reading.inside && !reading.surface);
        let gravity = reading.gravity().or(kept);

        let newcomer = std::mem::take(&mut self.newcomer);
        if asleep && !newcomer && is_alike(gravity, self.gravity) {
            return true;
        }
        self.take_up(gravity, frame);
        if asleep {
            frame.server.body_set_state(self.rid, BodyState::SLEEPING, &newcomer.to_variant());
            self.resting_at = None;
        }
        if let Some(gravity) = gravity.filter(|_| !(asleep && newcomer)) {
            self.pull(gravity, transform, frame);
        }
        true
    }

    /// The node learns only after the step that a script or a contact has woken it.
    fn was_just_woken(&self, frame: &Step) -> bool {
        self.gravity.is_some()
            && !frame.server.body_get_state(self.rid, BodyState::SLEEPING).booleanize()
    }

    fn take_up(&mut self, gravity: Option<Vec3>, frame: &mut Step) {
        if !is_alike(gravity, self.gravity) {
            self.resting_at = None;
        }
        let had = std::mem::replace(&mut self.gravity, gravity);
        if gravity.is_none() && had.is_none() {
            return;
        }
        // Checked every frame, since setting the node's property undoes it.
        let scale = if gravity.is_some() { 0.0 } else { self.body.get_gravity_scale() };
        let current = frame.server.body_get_param(self.rid, BodyParameter::GRAVITY_SCALE);
        if current.try_to::<f32>().ok() != Some(scale) {
            frame.server.body_set_param(
                self.rid,
                BodyParameter::GRAVITY_SCALE,
                &scale.to_variant(),
            );
        }
    }

    /// Jolt never lets a body sleep that is given a force on every step, so this puts it to sleep
    /// itself. All do so on the same frame, or those in a pile would keep waking each other.
    fn pull(&mut self, gravity: Vec3, transform: Transform3D, frame: &mut Step) {
        self.resting_at = self.resting_at.filter(|at| is_near(at, &transform));
        if frame.checks_sleep
            && self.resting_at.replace(transform).is_some()
            && self.body.is_able_to_sleep()
        {
            self.body.set_sleeping(true);
            self.body.emit_signal("sleeping_state_changed", &[]);
            return;
        }
        let weight = gravity * self.body.get_mass() * self.body.get_gravity_scale();
        frame.server.body_apply_central_force(self.rid, weight.engine());
    }
}

fn is_alike(a: Option<Vec3>, b: Option<Vec3>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.distance(b) <= WAKING_CHANGE * a.length().max(b.length()),
        _ => a == b,
    }
}

/// Whether the origin, and a point a metre along each axis, have all stayed put.
fn is_near(a: &Transform3D, b: &Transform3D) -> bool {
    let points = [Vector3::ZERO, Vector3::RIGHT, Vector3::UP, Vector3::BACK];
    points.into_iter().all(|point| (*a * point).distance_to(*b * point) < SETTLED_WITHIN)
}
