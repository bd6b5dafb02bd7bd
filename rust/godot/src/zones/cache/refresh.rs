//! Reads a zone's node into its cache.

use godot::classes::{Area3D, Curve, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use gravity_core::geometry::Bounds;
use gravity_core::math::Pose;
use gravity_core::zones::{CarrierSample, Field, InfluenceCurve};

use super::{NO_SCALE, NO_SHAPE, ZoneCache, ZoneData};
use crate::convert::{ToCore, is_same, placement};
use crate::engine::in_editor;
use crate::identity::id_of;
use crate::script;
use crate::space::ShapeStamp;
use crate::space::watch::Watched;
use crate::zones::field_node::FieldNodePath;
use crate::zones::{GravityZone3D, clock};

impl ZoneCache {
    /// A cheaper check than `refresh`, for a zone in the tree.
    pub fn has_moved(&self) -> bool {
        !is_same(&self.node.get_global_transform(), &self.data().transform)
    }

    /// Whether it takes a `refresh` to be sure of the zone's bounds in its own space.
    pub fn may_be_reshaped(&self) -> bool {
        let data = self.data();
        data.is_halted || !data.stamp.as_ref().is_some_and(ShapeStamp::is_current)
    }

    /// The fast path for a zone in the tree that has only moved. Returns whether it has, or `None`
    /// if it needs a full `refresh`.
    pub fn refresh_transform(&self) -> Option<bool> {
        let data = &mut *self.data.borrow_mut();
        if self.changed.get() || self.edited.get() || data.has_field_node() || data.error.is_some()
        {
            return None;
        }
        let transform = self.node.get_global_transform();
        if is_same(&transform, &data.transform) {
            return Some(false);
        }
        data.set_transform(transform, false);
        if !data.has_valid_transform {
            self.update_error(data);
        }
        Some(true)
    }

    /// Brings the copy up to date with a zone that has not been freed. Returns whether its place,
    /// its shapes or its field changed.
    pub fn refresh(&self) -> bool {
        let data = &mut *self.data.borrow_mut();
        self.changed.set(false);
        // Out of the tree, nothing notifies it of a new script.
        let edited = self.edited.take()
            || !data.in_tree
            || (data.is_halted && self.engine_space() != data.engine_space);
        if edited && let Some(node) = self.node() {
            self.read_properties(&node, data);
        }
        if let Some(curve) = data.curve.as_ref().filter(|curve| curve.take_change()) {
            let curve = curve.resource.clone().cast::<Curve>();
            data.zone.settings.influence = Some(InfluenceCurve::new(|x| curve.sample(x)));
            self.log_once.forget("curve");
        }
        data.mask = self.node.get_collision_mask();
        data.priority = self.node.get_priority();

        let transform =
            if data.in_tree { self.node.get_global_transform() } else { self.node.get_transform() };
        let moved = edited || !is_same(&transform, &data.transform);
        let reshaped = self.read_volume(data);
        if moved || reshaped {
            data.set_transform(transform, edited);
        }
        let follows = data.has_field_node();
        let node_changed = follows && data.field_node.update(&self.node, &self.on_change);
        if follows && (node_changed || moved) {
            data.zone.set_field(Field::Shapes(data.field_node.parts(&data.zone.placement)));
        }
        if !(moved || reshaped || node_changed) {
            return false;
        }
        self.update_error(data);
        true
    }

    fn read_properties(&self, node: &Gd<GravityZone3D>, data: &mut ZoneData) {
        let zone = node.bind();
        let influence = data.zone.settings.influence.take();
        data.zone.settings = zone.settings();
        let curve = zone.influence_curve.clone().map(Gd::upcast::<Resource>);
        if data.curve.as_ref().map(|watched| &watched.resource) == curve.as_ref() {
            data.zone.settings.influence = influence;
        } else {
            data.curve = curve.map(|curve| Watched::new(curve, &self.on_change));
        }
        if let Some(field) = zone.own_field() {
            data.zone.set_field(field);
        }
        data.field_node.path = zone.field_node_path();
        data.field_key = (zone.field as u32) << 1 | u32::from(zone.inverted);
        data.pull_adds = zone.pull_adds;
        data.carries = zone.carry_bodies;
        data.affects_rigid_bodies = zone.affects_rigid_bodies;
        data.scripted = has_scripted_field(&self.node);

        data.in_tree = self.node.is_inside_tree();
        data.id = data.in_tree.then(|| id_of(&self.node));
        data.is_halted = data.in_tree && !self.node.can_process();
        data.engine_space = self.engine_space();
        data.space = data.engine_space.filter(|_| zone.enabled);
        let bodies = std::iter::successors(self.node.get_parent(), |node| node.get_parent())
            .filter(|node| node.is_class("PhysicsBody3D"));
        data.ancestor_bodies = bodies.clone().map(|node| node.instance_id()).collect();
        let free = bodies.clone().filter(|node| !node.is_class("StaticBody3D"));
        data.free_ancestors = free.filter_map(|node| node.try_cast().ok()).collect();
        let rigid = bodies.filter_map(|node| node.try_cast::<RigidBody3D>().ok()).next();
        data.rigid_ancestor = rigid.map(|body| (body.clone(), body.get_rid()));
    }

    /// The space that the physics server has the zone in, which also follows `disable_mode`.
    fn engine_space(&self) -> Option<Rid> {
        Some(PhysicsServer3D::singleton().area_get_space(self.node.get_rid())).filter(Rid::is_valid)
    }

    fn read_volume(&self, data: &mut ZoneData) -> bool {
        let before = data.shapes.enabled_resources();
        let changed =
            data.shapes.update(&self.on_change, |update| update.shapes_of(&self.node, None));
        if changed {
            if data.shapes.enabled_resources() != before {
                self.mirror.note_detached();
            }
            data.bounds = data.shapes.parts().map(|part| part.bounds()).reduce(Bounds::union);
            data.zone.set_volume(data.shapes.enabled_parts().collect());
            data.local_volume = data.zone.local_bounds().volume();
        }
        ShapeStamp::renew(&mut data.stamp, self.node.get_rid(), &data.shapes, changed);
        changed
    }

    fn update_error(&self, data: &mut ZoneData) {
        let error = match data.zone.field() {
            _ if !data.has_valid_transform => Some(NO_SCALE),
            _ if data.bounds.is_none() => Some(NO_SHAPE),
            Field::Shapes(parts) if parts.is_empty() => data.field_node.path.error(),
            _ => None,
        };
        if let Some(fixed) = data.error.filter(|&old| Some(old) != error) {
            self.log_once.forget(fixed);
        }
        data.error = error;
        if let Some(error) = error.filter(|_| data.space.is_some()) {
            self.error_once(error, error);
        }
    }
}

fn has_scripted_field(node: &Gd<Area3D>) -> bool {
    let Some(script) = node.get_script() else { return false };
    let runs = script.is_tool() || !in_editor();
    runs && script::defines(&script, "_get_up_at")
}

impl ZoneData {
    fn set_transform(&mut self, transform: Transform3D, is_edited: bool) {
        // A zone that has only travelled keeps its rotation and its inverse, which are the dearest parts.
        let has_turned =
            is_edited || !self.has_valid_transform || transform.basis != self.transform.basis;
        let origin = transform.origin.core();
        let placement =
            if has_turned { placement(transform) } else { self.zone.placement.at(origin) };
        (self.transform, self.has_valid_transform) = (transform, placement.is_some());
        self.zone.placement = placement.unwrap_or_default();
        self.carrier = None;
        if self.has_valid_transform && self.in_tree {
            let pose = if has_turned {
                transform.core()
            } else {
                Pose { origin, ..self.history.latest() }
            };
            self.history.record(clock::tick(), pose);
            if self.carries {
                let volume = self.local_volume * transform.basis.determinant().abs();
                self.carrier = Some(CarrierSample { pose, volume });
            }
        }
    }

    fn has_field_node(&self) -> bool {
        !matches!(self.field_node.path, FieldNodePath::None)
    }
}
