//! A copy of everything that decides one zone's field, so that sampling it makes no engine call.

mod sample;

use std::cell::{Cell, Ref, RefCell};
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::{Area3D, Curve, Engine, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::motion::NodeId;
use gravity_core::zones::{Bounds, Field, InfluenceCurve, Zone};

use super::field_node::{FieldNode, FieldNodePath};
use super::monitoring::Monitoring;
use super::registry::{self, RegistryEntry};
use super::shapes::{ShapeSet, placement};
use super::tracker::Occupants;
use super::watch::{OnChange, Watched};
use super::zone::GravityZone3D;
use crate::convert::ToCore;
use crate::identity::id_of;
use crate::log_once::LogOnce;
use crate::script;

pub const NO_SHAPE: &str = "It has no shape, so it acts nowhere. Add a CollisionShape3D child, with a \
                        shape that has a volume.";
const NO_SCALE: &str = "Its scale is zero, or its transform is not finite. Give it a scale above \
                        zero on every axis.";
pub const BAD_CURVE: &str = "Its influence_curve is zero or less inside the zone, which leaves no \
                             gravity there. Raise the curve above zero.";

pub struct ZoneCache {
    node: Gd<Area3D>,
    pub entry: RegistryEntry,
    pub occupants: Occupants,
    pub log_once: LogOnce,
    monitoring: Monitoring,
    on_change: OnChange,
    /// The zone's own properties, its script or its place in the tree have changed.
    edited: Cell<bool>,
    in_script: Cell<bool>,
    state: RefCell<ZoneData>,
}

#[derive(Default)]
pub struct ZoneData {
    pub zone: Zone,
    /// The physics space that it acts in. `None` while it is disabled or out of the tree.
    pub space: Option<Rid>,
    pub mask: u32,
    pub affects_rigid_bodies: bool,
    /// The error that keeps it from having any effect.
    pub error: Option<&'static str>,
    pub scripted: bool,
    pub id: Option<NodeId>,
    priority: i32,
    field_key: u32,
    carrier_pose: Option<Pose>,
    carries: bool,
    in_tree: bool,
    /// The bodies that it is a descendant of.
    ancestor_bodies: Vec<InstanceId>,
    transform: Transform3D,
    has_valid_transform: bool,
    /// In the zone's space, with disabled shapes too: Godot does not notify when one is enabled.
    bounds: Option<Bounds>,
    shapes: ShapeSet,
    field_node: FieldNode,
    curve: Option<Watched>,
}

impl ZoneData {
    pub fn world_bounds(&self) -> Bounds {
        let bounds = self.bounds.filter(|_| self.has_valid_transform);
        bounds.map_or(Bounds::EMPTY, |bounds| self.zone.placement.bounds_to_parent(bounds))
    }

    pub fn contains(&self, position: Vec3) -> bool {
        self.has_valid_transform && self.zone.contains(position)
    }

    pub fn is_descendant_of(&self, body: InstanceId) -> bool {
        self.ancestor_bodies.contains(&body)
    }
}

/// What [`ZoneCache::refresh`] found.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    None,
    Other,
    /// Its shapes changed, which they may go on doing with no notification.
    Shapes,
}

impl ZoneCache {
    pub fn new(node: Gd<Area3D>) -> Rc<Self> {
        Rc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            Self {
                node,
                entry: RegistryEntry::default(),
                occupants: Occupants::default(),
                log_once: LogOnce::default(),
                monitoring: Monitoring::default(),
                on_change: Rc::new(move || this.upgrade().iter().for_each(Self::moved)),
                edited: Cell::new(true),
                in_script: Cell::new(false),
                state: RefCell::default(),
            }
        })
    }

    pub fn is_alive(&self) -> bool {
        self.node.is_instance_valid()
    }

    /// Returns `None` once the zone is freed.
    pub fn node(&self) -> Option<Gd<GravityZone3D>> {
        self.is_alive().then(|| self.node.clone().cast())
    }

    pub fn state(&self) -> Ref<'_, ZoneData> {
        self.state.borrow()
    }

    /// The zone or one of its shapes has moved or changed.
    pub fn moved(self: &Rc<Self>) {
        registry::enqueue(self);
        if Engine::singleton().is_editor_hint() && self.is_alive() {
            self.node.clone().call_deferred("update_gizmos", &[]);
            self.node.clone().call_deferred("update_configuration_warnings", &[]);
        }
    }

    pub fn edited(self: &Rc<Self>) {
        self.edited.set(true);
        self.moved();
    }

    /// The zone has left its world.
    pub fn leave_world(&self) {
        self.edited.set(true);
        let mut state = self.state.borrow_mut();
        (state.space, state.in_tree) = (None, false);
    }

    /// The zone is being freed, though bodies may keep its cache for a while.
    pub fn release(&self) {
        self.state.take();
    }

    /// Godot does not tell a node when one of its signals is connected, so this is called when it
    /// is added, when a character enters it, and now and then.
    pub fn review_monitoring(&self) {
        if self.is_alive() {
            self.monitoring.review(&self.node);
        }
    }

    /// A cheaper check than `refresh`, for a zone in the tree.
    pub fn has_moved(&self) -> bool {
        self.node.get_global_transform() != self.state().transform
    }

    /// Brings the copy up to date with a zone that has not been freed.
    pub fn refresh(&self) -> Change {
        let state = &mut *self.state.borrow_mut();
        let edited = self.edited.take();
        if edited && let Some(node) = self.node() {
            self.read_properties(&node, state);
        }
        if let Some(curve) = state.curve.as_ref().filter(|curve| curve.take_change()) {
            let curve = curve.resource.clone().cast::<Curve>();
            state.zone.settings.influence = Some(InfluenceCurve::new(|x| curve.sample(x)));
            self.log_once.forget("curve");
        }
        state.mask = self.node.get_collision_mask();
        state.priority = self.node.get_priority();

        let transform = if state.in_tree {
            self.node.get_global_transform()
        } else {
            self.node.get_transform()
        };
        let moved = edited || transform != state.transform;
        if moved {
            let placement = placement(transform);
            (state.transform, state.has_valid_transform) = (transform, placement.is_some());
            state.zone.placement = placement.unwrap_or_default();
            state.carrier_pose =
                (state.carries && state.has_valid_transform).then(|| transform.core());
        }
        let reshaped = self.read_volume(state);
        let follows = !matches!(state.field_node.path, FieldNodePath::None);
        let node_changed = follows && state.field_node.update(&self.node, &self.on_change);
        if follows && (node_changed || moved) {
            state.zone.set_field(Field::Shapes(state.field_node.parts(&state.zone.placement)));
        }
        if !(moved || reshaped || node_changed) {
            return Change::None;
        }
        self.update_error(state);
        if reshaped { Change::Shapes } else { Change::Other }
    }

    fn read_properties(&self, node: &Gd<GravityZone3D>, state: &mut ZoneData) {
        let zone = node.bind();
        let influence = state.zone.settings.influence.take();
        state.zone.settings = zone.settings();
        let curve = zone.influence_curve.clone().map(Gd::upcast::<Resource>);
        if state.curve.as_ref().map(|watched| &watched.resource) == curve.as_ref() {
            state.zone.settings.influence = influence;
        } else {
            state.curve = curve.map(|curve| Watched::new(curve, &self.on_change));
        }
        if let Some(field) = zone.own_field() {
            state.zone.set_field(field);
        }
        state.field_node.set_path(zone.field_node_path());
        state.field_key = (zone.field as u32) << 1 | u32::from(zone.inverted);
        state.carries = zone.carry_bodies;
        state.affects_rigid_bodies = zone.affects_rigid_bodies;
        state.scripted = has_scripted_field(&self.node);

        state.in_tree = self.node.is_inside_tree();
        state.id = state.in_tree.then(|| id_of(&self.node));
        // The server's space also follows `disable_mode`.
        let space = PhysicsServer3D::singleton().area_get_space(self.node.get_rid());
        state.space = (zone.enabled && space.is_valid()).then_some(space);
        state.ancestor_bodies =
            std::iter::successors(self.node.get_parent(), |node| node.get_parent())
                .filter(|node| node.is_class("PhysicsBody3D"))
                .map(|node| node.instance_id())
                .collect();
    }

    fn read_volume(&self, state: &mut ZoneData) -> bool {
        let changed =
            state.shapes.update(&self.on_change, |update| update.shapes_of(&self.node, None));
        if changed {
            state.bounds =
                state.shapes.parts().map(|(part, _)| part.bounds()).reduce(Bounds::union);
            let enabled = state.shapes.parts().filter(|(_, disabled)| !disabled);
            state.zone.set_volume(enabled.map(|(part, _)| part).collect());
        }
        changed
    }

    fn update_error(&self, state: &mut ZoneData) {
        let error = match state.zone.field() {
            _ if !state.has_valid_transform => Some(NO_SCALE),
            _ if state.bounds.is_none() => Some(NO_SHAPE),
            Field::Shapes(parts) if parts.is_empty() => state.field_node.path.error(),
            _ => None,
        };
        if let Some(fixed) = state.error.filter(|&old| Some(old) != error) {
            self.log_once.forget(fixed);
        }
        state.error = error;
        if let Some(error) = error.filter(|_| state.space.is_some()) {
            self.error_once(error, error);
        }
    }

    /// The editor shows faults as configuration warnings instead.
    fn error_once(&self, topic: &str, message: &str) {
        if !Engine::singleton().is_editor_hint() && self.is_alive() {
            self.log_once.error(&self.node.clone().upcast(), topic, message);
        }
    }
}

fn has_scripted_field(node: &Gd<Area3D>) -> bool {
    let Some(script) = node.get_script() else { return false };
    let runs = script.is_tool() || !Engine::singleton().is_editor_hint();
    runs && script::defines(&script, "_get_up_at")
}
