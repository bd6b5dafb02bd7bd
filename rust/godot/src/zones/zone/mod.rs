//! The `GravityZone3D` class: its properties, its life in the tree and its inspector.

use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, Curve, IArea3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use gravity_core::zones::{Falloff, Field, ZoneSettings};

use super::cache::{BAD_CURVE, NO_SHAPE, ZoneCache};
use super::field_node::FieldNodePath;
use super::{clock, registry, rigid, tracker};
use crate::convert::ToCore;
use crate::engine::in_editor;
use crate::space::watch::listener;

/// A region with gravity of its own, for characters and rigid bodies.
///
/// Its collision shapes say where it acts, its [member CollisionObject3D.collision_mask] on whom,
/// and its [member field] which way. A body is in the zone while its centre is inside one of the
/// shapes.
///
/// Where zones overlap, only those of the highest [member Area3D.priority] count. A body in the
/// air follows their blend, and a character on the floor follows the one of greatest weight.
///
/// A point or directional zone also sets the gravity of its area, which is what
/// [method PhysicsBody3D.get_gravity] reports. That needs [member Area3D.monitoring].
#[derive(GodotClass)]
#[class(tool, base = Area3D)]
pub struct GravityZone3D {
    /// Turn it off and the zone acts on nothing. Bodies inside leave it.
    #[export]
    #[var(set)]
    pub(super) enabled: bool,

    /// What the zone pulls toward: the field's core. It moves, turns and scales with the node.
    #[export(enum = (Point, Directional, Segment, Box, Disc, Ring, Cone, Path, Shape, Surface))]
    #[var(set)]
    pub(super) field: i32,

    /// The size of the box. Make it the size of the planet: up then turns smoothly round each edge.
    #[export]
    #[var(set)]
    pub(super) field_size: Vector3,

    /// The radius of the disc, of the ring's centre line, or of the cone's base.
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    pub(super) field_radius: f64,

    /// The length of the segment, or the height of the cone, along the node's Y axis.
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    pub(super) field_height: f64,

    /// The [Path3D] to pull toward. Left empty, it is the zone's first [Path3D] child, or else its
    /// parent.
    #[export]
    #[var(set, hint = NODE_PATH_VALID_TYPES, hint_string = "Path3D")]
    pub(super) field_path: NodePath,

    /// The physics body, the CSG shape or the single [CollisionShape3D] to pull toward. Left empty,
    /// it is the zone's parent.
    #[export]
    #[var(set, hint = NODE_PATH_VALID_TYPES, hint_string = "CollisionObject3D,CollisionShape3D,CSGShape3D")]
    pub(super) field_collider: NodePath,

    /// Pushes away from the core instead, for walking on the inside of a sphere, tube or ring.
    #[export]
    #[var(set)]
    pub(super) inverted: bool,

    /// How fast bodies fall. Earth's is 9.8, and 0 makes them weightless.
    #[export(range = (0.0, 50.0, 0.001, or_greater, suffix = "m/s²"))]
    #[var(set)]
    pub(super) pull: f64,

    /// Adds the pull to that of overlapping zones as a vector, as real gravity adds up, instead of
    /// blending with them. Use it with an inverse square falloff for planets that share a sky.
    #[export]
    #[var(set)]
    pub(super) pull_adds: bool,

    /// How the pull changes with distance from the core.
    #[export]
    #[var(set, hint = ENUM, hint_string = "None,Linear,Inverse Square,Centrifugal")]
    pub(super) pull_falloff: i32,

    /// The distance from the core at which the pull is exactly [member pull]. Set it to where the
    /// ground is.
    #[export(range = (0.001, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    pub(super) pull_distance: f64,

    /// The zone's weight against zones that overlap it, from [member reach] (0, on the left) to
    /// the core (1, on the right). With no curve it rises evenly from 0 to 1. Weight decides which
    /// way bodies fall, not how fast. Keep the curve above zero.
    #[export_group(name = "Influence", prefix = "influence_")]
    #[export]
    #[var(set)]
    pub(super) influence_curve: Option<Gd<Curve>>,

    /// Multiplies the zone's weight. A directional field weighs 1 everywhere, which is more than
    /// any planet left at its defaults.
    #[export(range = (0.0, 10.0, 0.001, or_greater))]
    #[var(set)]
    pub(super) influence_multiplier: f64,

    /// The distance from the core at which the zone's weight, and a linear pull, end. 0 takes the
    /// farthest point of the zone's shapes.
    #[export_group(name = "")]
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    pub(super) reach: f64,

    /// Characters and rigid bodies move and turn with the zone, as if it stood still: in a ship, a
    /// jump lands where it left and cargo stays put. Make the zone a child of the ship's body.
    #[export]
    #[var(set)]
    pub(super) carry_bodies: bool,

    /// [RigidBody3D]s and [PhysicalBone3D]s in the zone fall by it instead of by ordinary gravity,
    /// and ride it if it has [member carry_bodies].
    #[export]
    #[var(set)]
    pub(super) affects_rigid_bodies: bool,

    pub(super) cache: Rc<ZoneCache>,
    is_connected: bool,
    base: Base<Area3D>,
}

#[godot_api]
impl IArea3D for GravityZone3D {
    fn init(base: Base<Area3D>) -> Self {
        let mut node = base.to_init_gd();
        node.set_notify_local_transform(true);
        let cache = ZoneCache::new(node.clone());
        Self {
            enabled: true,
            field: Self::FIELD_POINT,
            field_size: Vector3::splat(4.0),
            field_radius: 4.0,
            field_height: 4.0,
            field_path: NodePath::default(),
            field_collider: NodePath::default(),
            inverted: false,
            pull: 9.8,
            pull_adds: false,
            pull_falloff: Self::FALLOFF_NONE,
            pull_distance: 10.0,
            influence_curve: None,
            influence_multiplier: 1.0,
            reach: 0.0,
            carry_bodies: false,
            affects_rigid_bodies: true,
            cache,
            is_connected: false,
            base,
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match what {
            N::ENTER_WORLD => {
                // Not in `init`, which may run on a loading thread that the callable would be tied to.
                if !std::mem::replace(&mut self.is_connected, true) {
                    let cache = self.cache.clone();
                    self.base_mut().connect("script_changed", &listener(move || cache.edited()));
                    if !in_editor() {
                        for (signal, listener) in rigid::overlap_listeners(&self.cache) {
                            self.base_mut().connect(signal, &listener);
                        }
                    }
                }
                registry::add(&self.cache);
                if !in_editor() {
                    clock::start(self.base().get_tree());
                }
            }
            N::EXIT_WORLD => registry::remove(&self.cache),
            N::TRANSFORM_CHANGED => self.cache.moved(false),
            N::LOCAL_TRANSFORM_CHANGED => self.cache.moved(true),
            N::PATH_RENAMED | N::CHILD_ORDER_CHANGED | N::ENABLED | N::DISABLED => {
                self.cache.edited();
            }
            N::PREDELETE => {
                let (cache, zone) = (self.cache.clone(), self.to_gd().to_variant());
                registry::remove(&cache);
                let _lets_handlers_in = self.base_mut();
                tracker::emit_exits(&cache, &zone);
                cache.release();
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if name.to_lowercase().starts_with("gravity") || !self.uses(&name) {
            property.usage = PropertyUsageFlags::from_ord(
                property.usage.ord() & PropertyUsageFlags::STORAGE.ord(),
            );
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        registry::update(&self.cache);
        let data = self.cache.data();
        // Area3D has a warning of its own for this.
        let bare = self.base().clone().get_shape_owners().is_empty();
        let mut warnings = Vec::from_iter(data.error.filter(|&error| !(bare && error == NO_SHAPE)));
        let sinks = |curve: &Gd<Curve>| (1..=32).any(|i| curve.sample(i as f32 / 32.0) <= 0.0);
        if self.uses("influence_curve") && self.influence_curve.as_ref().is_some_and(sinks) {
            warnings.push(BAD_CURVE);
        }
        if self.pull_falloff == Self::FALLOFF_LINEAR
            && data.error.is_none()
            && self.uses("pull_distance")
            && self.pull_distance as f32 >= data.zone.reach()
        {
            warnings.push("The pull has no room to fade. Make pull_distance less than the reach.");
        }
        if data.mask == 0 {
            warnings.push("It acts on nothing. Tick your bodies' layers in its collision_mask.");
        }
        warnings.into_iter().map(GString::from).collect()
    }
}

impl GravityZone3D {
    /// Whether a property has any effect, as the others stand.
    pub(super) fn uses(&self, property: &str) -> bool {
        let field_is = |fields: &[i32]| fields.contains(&self.field);
        let has_core = !field_is(&[Self::FIELD_DIRECTIONAL, Self::FIELD_SURFACE]);
        let has_up = self.field != Self::FIELD_SURFACE;
        match property {
            "field_size" => field_is(&[Self::FIELD_BOX]),
            "field_radius" => field_is(&[Self::FIELD_DISC, Self::FIELD_RING, Self::FIELD_CONE]),
            "field_height" => field_is(&[Self::FIELD_SEGMENT, Self::FIELD_CONE]),
            "field_path" => field_is(&[Self::FIELD_PATH]),
            "field_collider" => field_is(&[Self::FIELD_SHAPE]),
            "inverted" | "pull_adds" | "pull_falloff" => has_up,
            "affects_rigid_bodies" => has_up || self.carry_bodies,
            "pull_distance" => has_up && self.pull_falloff != Self::FALLOFF_NONE,
            "influence_curve" => has_core || self.influence_curve.is_some(),
            "reach" => has_core || (has_up && self.pull_falloff == Self::FALLOFF_LINEAR),
            _ => true,
        }
    }

    /// The field, unless it comes from another node.
    pub(super) fn own_field(&self) -> Option<Field> {
        let (radius, height) = (self.field_radius as f32, self.field_height as f32);
        Some(match self.field {
            Self::FIELD_POINT => Field::Point,
            Self::FIELD_DIRECTIONAL => Field::Directional,
            Self::FIELD_SEGMENT => Field::Segment { height },
            Self::FIELD_BOX => Field::Box { size: self.field_size.core() },
            Self::FIELD_DISC => Field::Disc { radius },
            Self::FIELD_RING => Field::Ring { radius },
            Self::FIELD_CONE => Field::Cone { radius, height },
            Self::FIELD_SURFACE => Field::Surface,
            _ => return None,
        })
    }

    pub(super) fn field_node_path(&self) -> FieldNodePath {
        match self.field {
            Self::FIELD_PATH => FieldNodePath::Path(self.field_path.clone()),
            Self::FIELD_SHAPE => FieldNodePath::Collider(self.field_collider.clone()),
            _ => FieldNodePath::None,
        }
    }

    /// All but the influence curve, which is sampled only when it changes.
    pub(super) fn settings(&self) -> ZoneSettings {
        ZoneSettings {
            inverted: self.inverted,
            pull: self.pull as f32,
            falloff: match self.pull_falloff {
                Self::FALLOFF_LINEAR => Falloff::Linear,
                Self::FALLOFF_INVERSE_SQUARE => Falloff::InverseSquare,
                Self::FALLOFF_CENTRIFUGAL => Falloff::Centrifugal,
                _ => Falloff::None,
            },
            pull_distance: self.pull_distance as f32,
            influence: None,
            multiplier: self.influence_multiplier as f32,
            reach: (self.reach > 0.0).then_some(self.reach as f32),
        }
    }
}

// Last, because it uses macros that the derive above defines.
mod methods;
mod queries;
