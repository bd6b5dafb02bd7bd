//! The character as one move sees it: its shape, orientation, slope limit and margin.

use glam::{Quat, Vec3};

use super::solver::{Plane, Planes};
use super::tolerances::{CONTACT_TOLERANCE, MAX_MARGIN, MIN_NOISE, MIN_STEP_HEIGHT};
use crate::math::{direction, planar};
use crate::motion::{Motion, UpSource};
use crate::settings::{Settings, Slope};
use crate::shape::CompoundShape;
use crate::world::{Collider, ColliderKind};

pub struct Character<'a> {
    shape: &'a CompoundShape,
    settings: &'a Settings,
    delta: f32,
    rotation: Quat,
    up: Vec3,
    max_slope: Slope,
    surface_aligned: bool,
    margin: f32,
    noise: f32,
}

impl<'a> Character<'a> {
    pub fn new(
        shape: &'a CompoundShape,
        settings: &'a Settings,
        motion: &Motion,
        delta: f32,
    ) -> Self {
        Self {
            shape,
            settings,
            delta,
            rotation: motion.pose.rotation,
            up: motion.gravity_up(),
            max_slope: settings.floor_max_angle,
            surface_aligned: false,
            margin: settings.safe_margin.clamp(CONTACT_TOLERANCE, MAX_MARGIN),
            noise: MIN_NOISE.max(f32::EPSILON * motion.pose.origin.abs().max_element()),
        }
    }

    /// Lets the floor decide which way is up, if the body is walking on surfaces.
    pub fn with_surface_alignment(mut self, motion: &Motion) -> Self {
        self.surface_aligned =
            motion.up_source == UpSource::Surface && motion.own_gravity_up.is_none();
        if self.surface_aligned && self.max_slope.angle() < Settings::MIN_SURFACE_ANGLE {
            self.max_slope = Slope::new(Settings::MIN_SURFACE_ANGLE);
        }
        let walks_on_surfaces =
            self.surface_aligned || (self.settings.align_to_surface && !motion.in_zone);
        if walks_on_surfaces && self.settings.surface_max_turn < self.max_slope.angle() {
            self.max_slope = Slope::new(self.settings.surface_max_turn);
        }
        self
    }

    pub fn shape(&self) -> &'a CompoundShape {
        self.shape
    }

    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// The duration of the move, in seconds.
    pub fn delta(&self) -> f32 {
        self.delta
    }

    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    pub fn set_rotation(&mut self, rotation: Quat) {
        self.rotation = rotation;
    }

    pub fn up(&self) -> Vec3 {
        self.up
    }

    pub fn set_up(&mut self, up: Vec3) {
        self.up = up;
    }

    /// The steepest floor.
    pub fn max_slope(&self) -> Slope {
        self.max_slope
    }

    /// Whether the floor decides which way is up.
    pub fn is_surface_aligned(&self) -> bool {
        self.surface_aligned
    }

    /// The distance that the shape keeps from everything.
    pub fn margin(&self) -> f32 {
        self.margin
    }

    /// A shorter shift is rounding error and is not made, so that an idle body stays still.
    pub fn noise(&self) -> f32 {
        self.noise
    }

    /// The furthest that a query may be made from a free position. Once a shape's centre has
    /// crossed a mesh, its contacts are garbage.
    pub fn max_substep(&self) -> f32 {
        0.5 * self.shape.radius
    }

    /// Never quite zero, or the body would leave the floor at every rounding error.
    pub fn snap_length(&self) -> f32 {
        self.settings.snap_length(self.shape).max(MIN_STEP_HEIGHT)
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        self.max_slope.admits(normal, self.up)
    }

    pub fn can_step_on(&self, collider: Collider) -> bool {
        match collider.kind {
            ColliderKind::Solid => true,
            ColliderKind::Rigid => self.settings.floor_step_on_rigid_bodies,
            ColliderKind::Character => false,
        }
    }

    /// Returns planes that hold a vector to the unlocked axes.
    pub fn axis_locks(&self) -> Planes {
        let mut planes = Planes::new();
        for axis in (0..3).filter(|&axis| self.settings.locked_axes().test(axis)) {
            planes.extend(
                [1.0, -1.0].map(|sign| Plane { normal: Vec3::AXES[axis] * sign, offset: 0.0 }),
            );
        }
        planes
    }

    /// Returns the plane stood upright, so that it pushes sideways only, or `None` if it is level.
    pub fn vertical_plane(&self, plane: Plane) -> Option<Plane> {
        let sideways = planar(plane.normal, self.up);
        direction(sideways)?;
        Some(Plane::new(sideways, plane.offset)).filter(|plane| plane.normal != Vec3::ZERO)
    }
}
