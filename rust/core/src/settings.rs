//! The body's own configuration: what a designer sets on the node.

use std::f32::consts::PI;

use glam::{BVec3, Vec3};

use crate::shape::CompoundShape;

/// The body's axis that an exact half turn goes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlipAxis {
    Right,
    Forward,
}

/// The strength of gravity outside every zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutsideZones {
    Keep,
    Default,
    None,
}

/// What a body takes with it from a moving floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnLeave {
    AddVelocity,
    AddUpwardVelocity,
    Nothing,
}

/// A slope's angle, with the cosine that tests against it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slope {
    angle: f32,
    cos: f32,
}

impl Slope {
    /// A slope built at exactly the limit passes, though contact normals are only good to 0.1°.
    const ALLOWANCE: f32 = 0.005;
    /// Short of vertical, so that a floor always has a height.
    const STEEPEST: f32 = 1.55;

    pub fn new(angle: f32) -> Self {
        Self { angle, cos: libm::cosf(angle.clamp(0.0, Self::STEEPEST) + Self::ALLOWANCE) }
    }

    pub fn angle(self) -> f32 {
        self.angle
    }

    pub fn cos(self) -> f32 {
        self.cos
    }

    /// Returns whether ground with this normal is no steeper than the slope.
    pub fn admits(self, normal: Vec3, up: Vec3) -> bool {
        normal.dot(up) >= self.cos
    }
}

/// Each field is documented as the node's property of the same name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub alignment_enabled: bool,
    pub align_to_zones: bool,
    pub align_to_surface: bool,
    pub align_to_engine_gravity: bool,
    pub align_gravity_direction: bool,
    pub align_smoothing: f32,
    pub align_flip_axis: FlipAxis,
    pub stop_direction: Vec3,
    pub surface_smoothing: f32,
    pub surface_mask: u32,
    pub surface_reach: f32,
    pub surface_min_speed: f32,
    pub surface_max_turn: f32,
    pub gravity_scale: f32,
    pub gravity_outside_zones: OutsideZones,
    pub floor_max_angle: Slope,
    pub floor_slide_angle: Slope,
    pub floor_snap_length: f32,
    pub floor_launch_speed: f32,
    pub floor_constant_speed: bool,
    pub floor_step_height: f32,
    pub floor_step_min_width: f32,
    pub floor_step_on_rigid_bodies: bool,
    pub floor_relative_lengths: bool,
    pub push_rigid_bodies: bool,
    pub push_mass: f32,
    pub push_max_force: f32,
    pub safe_margin: f32,
    pub platform_on_leave: OnLeave,
    /// `motion_mode` is `MOTION_MODE_FLOATING`.
    pub floating_mode: bool,
    /// `axis_lock_linear_x`, `_y` and `_z`.
    pub locked_axes: BVec3,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            alignment_enabled: true,
            align_to_zones: true,
            align_to_surface: false,
            align_to_engine_gravity: false,
            align_gravity_direction: true,
            align_smoothing: 0.2,
            align_flip_axis: FlipAxis::Right,
            stop_direction: Vec3::ZERO,
            surface_smoothing: 0.1,
            surface_mask: u32::MAX,
            surface_reach: 0.0,
            surface_min_speed: 0.0,
            surface_max_turn: PI,
            gravity_scale: 1.0,
            gravity_outside_zones: OutsideZones::Keep,
            floor_max_angle: Slope::new(45f32.to_radians()),
            floor_slide_angle: Slope::new(45f32.to_radians()),
            floor_snap_length: 0.35,
            floor_launch_speed: 0.0,
            floor_constant_speed: true,
            floor_step_height: 0.35,
            floor_step_min_width: 0.15,
            floor_step_on_rigid_bodies: true,
            floor_relative_lengths: false,
            push_rigid_bodies: true,
            push_mass: 80.0,
            push_max_force: 800.0,
            safe_margin: 0.005,
            platform_on_leave: OnLeave::AddVelocity,
            floating_mode: false,
            locked_axes: BVec3::FALSE,
        }
    }
}

impl Settings {
    /// A body that walks on any surface follows a bend of at least this angle as a floor.
    pub const MIN_SURFACE_ANGLE: f32 = PI / 4.0;

    /// In metres, as are the next two.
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

    /// Returns the vector with its locked axes set to zero.
    pub fn unlocked(&self, vector: Vec3) -> Vec3 {
        if self.locked_axes.any() {
            Vec3::select(self.locked_axes, Vec3::ZERO, vector)
        } else {
            vector
        }
    }

    /// The acceleration along down, in m/s², for a body under `pull`.
    pub fn gravity(&self, pull: f32) -> f32 {
        if self.floating_mode { 0.0 } else { pull * self.gravity_scale }
    }

    /// With no gravity there is no floor, and nothing aligns the body.
    pub fn floats(&self, pull: f32) -> bool {
        self.gravity(pull) == 0.0
    }
}
