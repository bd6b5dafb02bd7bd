//! A copy of everything that decides one zone's field, so that sampling it makes no engine call.

mod refresh;
mod sample;

use std::cell::{Cell, Ref, RefCell};
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::{Area3D, PhysicsBody3D, RigidBody3D};
use godot::prelude::*;
use gravity_core::frames::cargo::PoseHistory;
use gravity_core::geometry::Bounds;
use gravity_core::motion::NodeId;
use gravity_core::zones::{CarrierSample, Zone};

use super::field_node::FieldNode;
use super::mirror::Mirror;
use super::registry::{self, RegistryEntry};
use super::tracker::Occupants;
use super::zone::GravityZone3D;
use super::{clock, threads};
use crate::engine::in_editor;
use crate::log_once::LogOnce;
use crate::space::watch::{OnChange, Watched};
use crate::space::{ShapeSet, ShapeStamp};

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
    pub mirror: Mirror,
    on_change: OnChange,
    /// The zone's own properties, its script or its place in the tree have changed.
    edited: Cell<bool>,
    /// More than its transform may have changed since the last refresh.
    changed: Cell<bool>,
    /// The last tick in which its own transform was set, as opposed to an ancestor's.
    moved_itself_in: Cell<Option<u64>>,
    in_editor: bool,
    in_script: Cell<bool>,
    data: RefCell<ZoneData>,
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
    pub priority: i32,
    field_key: u32,
    pull_adds: bool,
    /// `None` unless it carries bodies.
    pub carrier: Option<CarrierSample>,
    pub history: PoseHistory,
    pub carries: bool,
    in_tree: bool,
    /// The bodies that it is a descendant of.
    ancestor_bodies: Vec<InstanceId>,
    /// Those that are not static or animatable, and so may move by the engine's gravity.
    pub free_ancestors: Vec<Gd<PhysicsBody3D>>,
    /// The nearest of those that is a rigid body.
    pub rigid_ancestor: Option<(Gd<RigidBody3D>, Rid)>,
    transform: Transform3D,
    has_valid_transform: bool,
    /// In the zone's space, with disabled shapes too: Godot does not notify when one is enabled.
    bounds: Option<Bounds>,
    /// The volume of the bounds of its enabled shapes, in the zone's space.
    local_volume: f32,
    shapes: ShapeSet,
    /// Of `shapes` as they were last read. `None` if they have to be read to see a change.
    stamp: Option<ShapeStamp>,
    /// It could not process when it was last edited. Its `disable_mode` may then take it out of
    /// `engine_space` or put it back, with no notification.
    is_halted: bool,
    engine_space: Option<Rid>,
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

impl ZoneCache {
    pub fn new(node: Gd<Area3D>) -> Rc<Self> {
        Rc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            Self {
                node,
                entry: RegistryEntry::default(),
                occupants: Occupants::default(),
                log_once: LogOnce::default(),
                mirror: Mirror::default(),
                on_change: Rc::new(move || this.upgrade().iter().for_each(Self::changed)),
                edited: Cell::new(true),
                changed: Cell::new(true),
                moved_itself_in: Cell::new(None),
                in_editor: in_editor(),
                in_script: Cell::new(false),
                data: RefCell::default(),
            }
        })
    }

    pub fn instance_id(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    /// Returns the nearest rigid body that the zone is a descendant of.
    pub fn rigid_ancestor(&self) -> Option<Gd<RigidBody3D>> {
        let data = self.data();
        let (body, _) = data.rigid_ancestor.as_ref()?;
        body.is_instance_valid().then(|| body.clone())
    }

    /// Whether the zone's own transform was set in this tick or the last.
    pub fn has_moved_itself(&self) -> bool {
        self.moved_itself_in.get().is_some_and(|tick| tick + 1 >= clock::tick())
    }

    pub fn is_alive(&self) -> bool {
        self.node.is_instance_valid()
    }

    /// Returns `None` once the zone is freed.
    pub fn node(&self) -> Option<Gd<GravityZone3D>> {
        self.is_alive().then(|| self.node.clone().cast())
    }

    /// Brings the gravity of the zone's area up to date with a zone that is in a world.
    pub fn update_mirror(&self) {
        self.mirror.update(&self.node, &self.data());
    }

    pub fn data(&self) -> Ref<'_, ZoneData> {
        self.data.borrow()
    }

    /// The zone's global transform has changed. `itself` means that its own transform was set.
    pub fn moved(self: &Rc<Self>, itself: bool) {
        if !threads::is_main() {
            return threads::post_edit(self.instance_id());
        }
        if itself && self.data.try_borrow().is_ok_and(|data| data.in_tree) {
            self.moved_itself_in.set(Some(clock::tick()));
        }
        registry::enqueue(self);
        if self.in_editor && self.is_alive() {
            self.node.clone().call_deferred("update_gizmos", &[]);
            self.node.clone().call_deferred("update_configuration_warnings", &[]);
        }
    }

    /// One of the zone's shapes or resources may have changed.
    pub fn changed(self: &Rc<Self>) {
        self.changed.set(true);
        self.moved(false);
    }

    /// The zone's own properties, its script or its place in the tree have changed.
    pub fn edited(self: &Rc<Self>) {
        if !threads::is_main() {
            return threads::post_edit(self.instance_id());
        }
        self.edited.set(true);
        self.changed();
    }

    /// The zone has left its world.
    pub fn leave_world(&self) {
        self.edited.set(true);
        let mut data = self.data.borrow_mut();
        (data.space, data.in_tree, data.rigid_ancestor) = (None, false, None);
        data.free_ancestors.clear();
    }

    /// The zone is being freed, though bodies may keep its cache for a while.
    pub fn release(&self) {
        self.data.take();
    }

    /// The editor shows errors as configuration warnings instead.
    fn error_once(&self, topic: &str, message: &str) {
        if !self.in_editor && self.is_alive() {
            self.log_once.error(&self.node.clone().upcast(), topic, message);
        }
    }
}
