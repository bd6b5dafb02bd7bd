//! The constants, methods and setters of `GravityZone3D`. A setter refuses a bad value, and marks
//! the zone's cache as edited after a good one.

use godot::classes::{Curve, World3D};
use godot::prelude::*;

use super::{__godot_GravityZone3D_Funcs, GravityZone3D, queries};
use crate::convert::ToEngine;

#[godot_api]
impl GravityZone3D {
    /// Pulls toward the node's origin: a round planet.
    #[constant]
    pub const FIELD_POINT: i32 = 0;
    /// Up is the node's +Y everywhere: a room, a wall or a ceiling.
    #[constant]
    pub const FIELD_DIRECTIONAL: i32 = 1;
    /// Pulls toward a line of [member field_height] along Y: a capsule, or inverted, a tube.
    #[constant]
    pub const FIELD_SEGMENT: i32 = 2;
    /// Pulls toward a box of [member field_size]: a cube planet.
    #[constant]
    pub const FIELD_BOX: i32 = 3;
    /// Pulls toward a flat disc of [member field_radius], from both sides and round its rim.
    #[constant]
    pub const FIELD_DISC: i32 = 4;
    /// Pulls toward a circle of [member field_radius] about Y: a doughnut.
    #[constant]
    pub const FIELD_RING: i32 = 5;
    /// Pulls toward a cone of [member field_radius] and [member field_height], with its tip at +Y.
    #[constant]
    pub const FIELD_CONE: i32 = 6;
    /// Pulls toward the curve of [member field_path]: a winding wire or pipe.
    #[constant]
    pub const FIELD_PATH: i32 = 7;
    /// Pulls toward the nearest point of [member field_collider]: a planet of any shape.
    #[constant]
    pub const FIELD_SHAPE: i32 = 8;
    /// Turns wall walking on for characters inside. Rigid bodies keep ordinary gravity.
    #[constant]
    pub const FIELD_SURFACE: i32 = 9;

    /// The pull is the same at any distance.
    #[constant]
    pub const FALLOFF_NONE: i32 = 0;
    /// The pull fades evenly, to nothing at [member reach].
    #[constant]
    pub const FALLOFF_LINEAR: i32 = 1;
    /// The pull is a quarter at twice the distance, as a real planet's is. Things can orbit.
    #[constant]
    pub const FALLOFF_INVERSE_SQUARE: i32 = 2;
    /// The pull grows with distance from the core, as in a spinning space station.
    #[constant]
    pub const FALLOFF_CENTRIFUGAL: i32 = 3;

    /// Returns this zone's up at a global [param position], whether or not its shapes hold that
    /// position. The length is the zone's weight there. It is zero where the zone has no direction,
    /// and while it is not [member enabled].
    #[func(gd_self)]
    fn get_up_at(this: Gd<Self>, position: Vector3) -> Vector3 {
        queries::up_at(this, position).unwrap_or_default().engine()
    }

    /// Returns the velocity of the zone itself at a global [param position], turning included, as
    /// measured over its last physics tick. A teleport does not count. Add it to the velocity of
    /// something thrown in a moving ship.
    #[func]
    fn get_velocity_at(&self, position: Vector3) -> Vector3 {
        queries::velocity_at(self, position).unwrap_or_default().engine()
    }

    /// Override it to make a field of your own. Return the up at a global [param position], with
    /// the weight as its length, or zero for no answer. [member influence_multiplier] and the pull
    /// still apply. Called from here, [method get_up_at] gives the built-in field.
    #[func(virtual, gd_self, rename = _get_up_at)]
    fn scripted_up_at(_this: Gd<Self>, position: Vector3) -> Vector3 {
        let _ = position;
        Vector3::ZERO
    }

    /// Returns the acceleration, pointing down, that the zones of [param world] give to something
    /// in the air at a global [param position] and on the collision [param layers]. It is zero
    /// outside every zone. Use it for projectiles and to draw their arcs.
    #[func]
    pub fn sample_gravity(
        world: Option<Gd<World3D>>,
        position: Vector3,
        #[opt(default = 1)] layers: u32,
    ) -> Vector3 {
        queries::gravity_at(world, position, layers).unwrap_or_default().engine()
    }

    /// Sets [member field].
    #[func]
    pub(in crate::zones) fn set_field(&mut self, field: i32) {
        if self.accepts(
            "field",
            (0..=Self::FIELD_SURFACE).contains(&field),
            "one of the FIELD_ constants",
        ) {
            self.field = field;
            self.cache.edited();
            self.base_mut().notify_property_list_changed();
        }
    }

    /// Sets [member field_size].
    #[func]
    pub(in crate::zones) fn set_field_size(&mut self, size: Vector3) {
        if self.accepts(
            "field_size",
            size.to_array().into_iter().all(|side| is_amount(side.into())),
            "zero or more on each axis",
        ) {
            self.field_size = size;
            self.cache.edited();
        }
    }

    /// Sets [member field_radius].
    #[func]
    pub(in crate::zones) fn set_field_radius(&mut self, radius: f64) {
        if self.accepts_amount("field_radius", radius) {
            self.field_radius = radius;
            self.cache.edited();
        }
    }

    /// Sets [member field_height].
    #[func]
    pub(in crate::zones) fn set_field_height(&mut self, height: f64) {
        if self.accepts_amount("field_height", height) {
            self.field_height = height;
            self.cache.edited();
        }
    }

    /// Sets [member field_path].
    #[func]
    pub(in crate::zones) fn set_field_path(&mut self, path: NodePath) {
        self.field_path = path;
        self.cache.edited();
    }

    /// Sets [member field_collider].
    #[func]
    pub(in crate::zones) fn set_field_collider(&mut self, path: NodePath) {
        self.field_collider = path;
        self.cache.edited();
    }

    /// Sets [member inverted].
    #[func]
    pub(in crate::zones) fn set_inverted(&mut self, enable: bool) {
        self.inverted = enable;
        self.cache.edited();
    }

    /// Sets [member pull].
    #[func]
    pub(in crate::zones) fn set_pull(&mut self, pull: f64) {
        if self.accepts_amount("pull", pull) {
            self.pull = pull;
            self.cache.edited();
        }
    }

    /// Sets [member pull_adds].
    #[func]
    pub(in crate::zones) fn set_pull_adds(&mut self, enable: bool) {
        self.pull_adds = enable;
        self.cache.edited();
    }

    /// Sets [member pull_falloff].
    #[func]
    pub(in crate::zones) fn set_pull_falloff(&mut self, falloff: i32) {
        if self.accepts(
            "pull_falloff",
            (0..=Self::FALLOFF_CENTRIFUGAL).contains(&falloff),
            "one of the FALLOFF_ constants",
        ) {
            self.pull_falloff = falloff;
            self.cache.edited();
            self.base_mut().notify_property_list_changed();
        }
    }

    /// Sets [member pull_distance].
    #[func]
    pub(in crate::zones) fn set_pull_distance(&mut self, distance: f64) {
        if self.accepts(
            "pull_distance",
            is_amount(distance) && distance as f32 > 0.0,
            "a number above zero",
        ) {
            self.pull_distance = distance;
            self.cache.edited();
        }
    }

    /// Sets [member influence_curve].
    #[func]
    pub(in crate::zones) fn set_influence_curve(&mut self, curve: Option<Gd<Curve>>) {
        self.influence_curve = curve;
        self.cache.edited();
    }

    /// Sets [member influence_multiplier].
    #[func]
    pub(in crate::zones) fn set_influence_multiplier(&mut self, multiplier: f64) {
        if self.accepts_amount("influence_multiplier", multiplier) {
            self.influence_multiplier = multiplier;
            self.cache.edited();
        }
    }

    /// Sets [member reach].
    #[func]
    pub(in crate::zones) fn set_reach(&mut self, reach: f64) {
        if self.accepts_amount("reach", reach) {
            self.reach = reach;
            self.cache.edited();
        }
    }

    /// Sets [member enabled].
    #[func]
    pub(in crate::zones) fn set_enabled(&mut self, enable: bool) {
        self.enabled = enable;
        self.cache.edited();
    }

    /// Sets [member carry_bodies].
    #[func]
    pub(in crate::zones) fn set_carry_bodies(&mut self, enable: bool) {
        self.carry_bodies = enable;
        self.cache.edited();
        if self.field == Self::FIELD_SURFACE {
            self.base_mut().notify_property_list_changed();
        }
    }

    /// Sets [member affects_rigid_bodies].
    #[func]
    pub(in crate::zones) fn set_affects_rigid_bodies(&mut self, enable: bool) {
        self.affects_rigid_bodies = enable;
        self.cache.edited();
    }
}

impl GravityZone3D {
    fn accepts_amount(&self, property: &str, value: f64) -> bool {
        self.accepts(property, is_amount(value), "a finite number, zero or more")
    }

    fn accepts(&self, property: &str, good: bool, wanted: &str) -> bool {
        if good {
            self.cache.log_once.forget(property);
        } else {
            let message = format!("{property} must be {wanted}. It keeps its value.");
            self.cache.log_once.error(&self.to_gd().upcast(), property, &message);
        }
        good
    }
}

fn is_amount(value: f64) -> bool {
    value >= 0.0 && (value as f32).is_finite()
}
