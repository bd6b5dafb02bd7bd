//! The table of the body's settings: what a designer sets on the node.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{BVec3, Vec3};

use super::{Range, Slope, choice, settings_struct};
use crate::shape::CompoundShape;

/// Hands the table to the macro `$then`, after any other arguments. `settings/mod.rs` describes a row.
#[macro_export]
macro_rules! body_settings {
    ($then:ident $(, $($first:tt)*)?) => { $then! {
        $($($first)*)?
        own {
            /// Turns the body to follow gravity. Switching it off stands the body up along world
            /// +Y, and from then on its tilt and `up_direction` are the script's.
            #[export_group(name = "Alignment")]
            #[export]
            alignment_enabled: bool = true;
            /// Takes its up and its pull from the GravityZone3Ds that it is in.
            #[export]
            align_to_zones: bool = true;
            /// Outside zones, treats whatever is underfoot as the floor: it walks up walls and
            /// round edges.
            #[export]
            align_to_surface: bool = false;
            /// When nothing else gives an up, follows the project's gravity. When off, the body
            /// keeps the up that it had. Either way it obeys a plain Area3D's gravity, and a change
            /// to the world's.
            #[export]
            align_to_engine_gravity: bool = false;
            /// Gravity pulls against the up that the body turns to. When off, only the body turns,
            /// and `gravity_up` is the script's to set.
            #[export]
            align_gravity_direction: bool = true;
            /// The time in which the body closes about two thirds of a sudden change of up. 0 turns
            /// it at once. Walking round a planet is never smoothed.
            #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "s"))]
            align_smoothing: f32 = 0.2, Range::ZeroOrMore;
            /// The body's axis that it turns about when up is reversed. Forward keeps the heading,
            /// also in a flip that is up to 15° short.
            #[export(enum = (Right, Forward))]
            align_flip_axis: FlipAxis = FlipAxis::Right;
            /// The up that the body takes when it leaves its last zone. Zero keeps the up that it
            /// had.
            #[export]
            stop_direction: Vec3 = Vec3::ZERO;

            /// As `align_smoothing`, for turns from floor to wall.
            #[export_group(name = "Surface", prefix = "surface_")]
            #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "s"))]
            surface_smoothing: f32 = 0.1, Range::ZeroOrMore;
            /// The layers that can be walked up. Colliders on other layers block the body and never
            /// turn it.
            #[export(flags_3d_physics)]
            surface_mask: u32 = u32::MAX;
            /// How far away a surface still turns the body in the air. 0 is five times the body's
            /// height.
            #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
            surface_reach: f32 = 0.0, Range::ZeroOrMore;
            /// Slower than this, the body lets go of a wall or a ceiling, and falls by the gravity
            /// that it would otherwise have. At 0 it holds on at any speed.
            #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
            surface_min_speed: f32 = 0.0, Range::ZeroOrMore;
            /// The sharpest edge that the body walks round. It runs off a sharper outer edge, and a
            /// sharper inner corner blocks it. Below 180°, surfaces do not turn it in the air until
            /// it touches one.
            #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
            surface_max_turn: f32 = PI, Range::Angle;

            /// Multiplies the pull on this body. At 0 it floats.
            #[export_group(name = "Gravity", prefix = "gravity_")]
            #[export(range = (0.0, 8.0, 0.01, or_greater))]
            gravity_scale: f32 = 1.0, Range::ZeroOrMore;
            /// The pull outside every zone: the last zone's, the project's default, or none.
            #[export(enum = (Keep, Default, None))]
            gravity_outside_zones: OutsideZones = OutsideZones::Keep;

            /// The steepest floor on which the body stands still. On a steeper one it slips, unless
            /// it is walking uphill. Slopes steeper than `floor_max_angle` never hold it.
            #[export_group(name = "Floor", prefix = "floor_")]
            #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
            floor_slide_angle: Slope = Slope::new(FRAC_PI_4), Range::Angle;
            /// The highest step that the body walks up. 0 turns stepping off.
            #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
            floor_step_height: f32 = 0.35, Range::ZeroOrMore;
            /// How deep the top of a step has to be. A narrower ledge is a wall.
            #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
            floor_step_min_width: f32 = 0.15, Range::ZeroOrMore;
            /// Steps onto low rigid bodies. When off, the body pushes them instead.
            #[export]
            floor_step_on_rigid_bodies: bool = true;
            /// Reads `floor_step_height` and `floor_snap_length` as shares of the body's height,
            /// and `floor_step_min_width` as a share of its width, in place of metres.
            #[export]
            floor_relative_lengths: bool = false;
            /// At this speed or more, the body flies off a crest or the end of a ramp in place of
            /// being snapped down. At 0 it never does.
            #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
            floor_launch_speed: f32 = 0.0, Range::ZeroOrMore;

            /// Pushes the rigid bodies that it walks into, and weighs on those that it stands on.
            #[export_group(name = "Pushing", prefix = "push_")]
            #[export]
            push_rigid_bodies: bool = true;
            /// The character's mass: for pushing, for its weight, and for forces and impulses on it.
            #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "kg"))]
            push_mass: f32 = 80.0, Range::ZeroOrMore;
            /// The greatest force that it pushes with. A crate whose friction is greater stays put.
            #[export(range = (0.0, 5000.0, 1.0, or_greater, suffix = "N"))]
            push_max_force: f32 = 800.0, Range::ZeroOrMore;
        }
        // `CharacterBody3D` declares and documents these.
        inherited {
            floor_max_angle: Slope = Slope::new(FRAC_PI_4), Range::Angle;
            floor_snap_length: f32 = 0.35, Range::ZeroOrMore;
            floor_constant_speed: bool = true;
            safe_margin: f32 = 0.005, Range::ZeroOrMore;
            platform_on_leave: OnLeave = OnLeave::AddVelocity;
            // Only files have this. A tick learns from `World` whether a floor carries the body.
            platform_floor_layers: u32 = u32::MAX;
            motion_mode: MotionMode = MotionMode::Grounded;
            axis_lock_linear_x: bool = false;
            axis_lock_linear_y: bool = false;
            axis_lock_linear_z: bool = false;
        }
    }};
}

choice! {
    /// The body's axis that an exact half turn goes about.
    FlipAxis { Right, Forward }
}
choice! {
    /// The strength of gravity outside every zone.
    OutsideZones { Keep, Default, None }
}
choice! {
    /// What a body takes with it from a moving floor.
    OnLeave { AddVelocity, AddUpwardVelocity, DoNothing }
}
choice! {
    /// A floating body has no gravity and no floor.
    MotionMode { Grounded, Floating }
}

macro_rules! declare_settings {
    ($($table:tt)*) => {
        settings_struct! {
            /// The properties that say how a body moves. Where it is, what it collides with and
            /// who ticks it belong to the scene.
            Settings: $($table)*
        }
    };
}
body_settings!(declare_settings);

impl Settings {
    /// A body that walks on any surface follows a bend of at least this angle as a floor.
    pub const MIN_SURFACE_ANGLE: f32 = PI / 4.0;

    /// In metres, as are `step_min_width` and `snap_length`.
    pub fn step_height(&self, shape: &CompoundShape) -> f32 {
        self.floor_step_height * self.unit(shape.height)
    }

    pub fn step_min_width(&self, shape: &CompoundShape) -> f32 {
        self.floor_step_min_width * self.unit(shape.width)
    }

    pub fn snap_length(&self, shape: &CompoundShape) -> f32 {
        self.floor_snap_length * self.unit(shape.height)
    }

    fn unit(&self, size: f32) -> f32 {
        if self.floor_relative_lengths { size } else { 1.0 }
    }

    pub fn locked_axes(&self) -> BVec3 {
        BVec3::new(self.axis_lock_linear_x, self.axis_lock_linear_y, self.axis_lock_linear_z)
    }

    /// Returns the vector with its locked axes set to zero.
    pub fn unlocked(&self, vector: Vec3) -> Vec3 {
        Vec3::select(self.locked_axes(), Vec3::ZERO, vector)
    }

    pub fn is_floating_mode(&self) -> bool {
        self.motion_mode == MotionMode::Floating
    }

    /// The acceleration along down, in m/s², for a body under `pull`.
    pub fn gravity(&self, pull: f32) -> f32 {
        if self.is_floating_mode() { 0.0 } else { pull * self.gravity_scale }
    }

    /// With no gravity there is no floor.
    pub fn floats(&self, pull: f32) -> bool {
        self.gravity(pull) == 0.0
    }
}
