//! Keeps the node and the core's state in step: adopts what scripts wrote, and publishes a tick.

use glam::{BVec3, Vec3};
use godot::classes::character_body_3d::{MotionMode, PlatformOnLeave};
use godot::classes::physics_server_3d::BodyAxis;
use godot::classes::{CharacterBody3D, Engine, ProjectSettings};
use godot::prelude::*;
use gravity_core::math::{Pose, direction};
use gravity_core::motion::Motion;
use gravity_core::settings::{FlipAxis, OnLeave, OutsideZones, Settings, Slope};
use gravity_core::{mover, up};

use super::GravityCharacterBody3D;
use crate::convert::{ToCore, ToEngine};
use crate::space::Shapes;

/// The node's values when they last agreed with the state. Any difference is a script's doing.
#[derive(Clone, Copy)]
pub struct Shown {
    local: Transform3D,
    global: Transform3D,
    pose: Pose,
    velocity: Vector3,
    up: Vector3,
}

/// There is nothing until the body is first in the tree.
pub type Written = Option<Shown>;

pub fn project_gravity() -> f32 {
    let setting = ProjectSettings::singleton().get_setting("physics/3d/default_gravity");
    setting.try_to_relaxed::<f32>().map_or(0.0, f32::abs)
}

/// Whether the basis is a rotation, to within what typing one into the inspector gives.
pub fn is_unscaled(basis: &Basis) -> bool {
    const TOLERANCE: f32 = 0.002;
    let unit = |axis: &Vector3| (axis.length_squared() - 1.0).abs() < TOLERANCE;
    basis.rows.iter().all(unit) && (basis.determinant() - 1.0).abs() < 2.0 * TOLERANCE
}

pub const SCALED: &str = "It is scaled, and physics bodies cannot be: it runs at scale 1. \
    Resize its collision shape and scale its model instead.";

impl GravityCharacterBody3D {
    /// Takes up whatever scripts have written to the transform, `velocity` and `up_direction`.
    pub(crate) fn adopt(&mut self) {
        self.disregard_echo();
        if let Some((motion, shown)) = self.adopted() {
            self.motion = motion;
            self.written = Some(shown);
        }
    }

    /// The state as the next tick will find it.
    pub(super) fn current_motion(&self) -> Motion {
        self.adopted().map_or(self.motion, |(motion, _)| motion)
    }

    /// The node's pose now, in or out of the tree.
    pub(super) fn shown_pose(&self) -> Pose {
        self.shown_transform(&self.base()).core()
    }

    fn shown_transform(&self, node: &CharacterBody3D) -> Transform3D {
        let placed = self.in_world || node.is_inside_tree();
        if placed { node.get_global_transform() } else { node.get_transform() }
    }

    /// Nothing if the node is as it was left.
    fn adopted(&self) -> Option<(Motion, Shown)> {
        let node = self.base();
        let (global, velocity, up) =
            (self.shown_transform(&node), node.get_velocity(), node.get_up_direction());
        let mut motion = self.motion;
        let old = match self.written {
            Some(old) if (old.global, old.velocity, old.up) == (global, velocity, up) => {
                return None;
            }
            Some(old) => old,
            None => {
                let (unset, pose) = (Transform3D::IDENTITY, Pose::default());
                Shown {
                    local: unset,
                    global: unset,
                    pose,
                    velocity: Vector3::ZERO,
                    up: Vector3::UP,
                }
            }
        };
        let mut shown = Shown { local: node.get_transform(), global, velocity, up, ..old };
        if global != old.global {
            if !global.is_finite() {
                self.complain("transform", "Its transform was set to NAN or INF, and is put back. Check the script that moves it.");
            } else if shown.local == old.local && self.floor_has_moved() {
                // Its parent moved it, and riding the floor is about to do so again.
            } else {
                up::adopt_pose(&mut motion, global.core(), self.alignment_enabled);
            }
            if global.is_finite() && !is_unscaled(&global.basis) {
                self.complain("scale", SCALED);
            }
            // Differs from the state, so that it is written back, unless it was taken as it is.
            let whole = global.is_finite() && is_unscaled(&global.basis);
            shown.pose = if whole { global.core() } else { Pose { origin: Vec3::NAN, ..old.pose } };
        }
        if velocity != old.velocity
            && let Some(velocity) = self.finite("velocity", velocity)
        {
            mover::adopt_velocity(&mut motion, velocity);
        }
        if up != old.up
            && let Some(up) = self.unit("up_direction", up)
        {
            up::adopt_up(&mut motion, up);
        }
        Some((motion, shown))
    }

    fn floor_has_moved(&self) -> bool {
        let frame = self.motion.floor().and_then(|floor| floor.frame);
        frame.zip(self.space.as_ref()).is_some_and(|(frame, space)| space.has_moved(&frame))
    }

    /// Writes the state to the node: only what has changed, since a transform is costly.
    pub(crate) fn publish(&mut self) {
        let Motion { pose, velocity, target_up, .. } = self.motion;
        let velocity = velocity.engine();
        let up = if self.alignment_enabled { pose.up() } else { target_up }.engine();
        let old = self.written;
        let turned = old.is_none_or(|old| old.pose != pose);
        if !turned
            && old.is_some_and(|old| {
                old.velocity == velocity && old.up.core().abs_diff_eq(up.core(), 1e-6)
            })
        {
            return;
        }
        let placed = self.in_world || self.base().is_inside_tree();
        let mut node = self.base_mut();
        let (local, global) = match old {
            Some(old) if !turned => (old.local, old.global),
            _ if placed => {
                node.set_global_transform(pose.engine());
                (node.get_transform(), node.get_global_transform())
            }
            _ => {
                node.set_transform(pose.engine());
                (pose.engine(), pose.engine())
            }
        };
        node.set_velocity(velocity);
        node.set_up_direction(up);
        let up = node.get_up_direction();
        drop(node);
        self.written = Some(Shown { local, global, pose, velocity, up });
    }

    /// The node was moved and put back, which may have rounded it.
    pub(super) fn note_written(&mut self) {
        let (global, up) = (self.base().get_global_transform(), self.base().get_up_direction());
        self.written = self.written.map(|shown| Shown { global, up, ..shown });
    }

    /// Stands the body up along world +Y, about the centre of its shape.
    pub(super) fn stand_up(&mut self) {
        if Engine::singleton().is_editor_hint() {
            return;
        }
        if self.in_world {
            self.reset_up(Vec3::Y);
        } else {
            self.stand_up_due = Some(self.to_gd().get_basis());
        }
    }

    /// Turns at once to `to`.
    pub(super) fn reset_up(&mut self, to: Vec3) {
        self.adopt();
        self.read_settings();
        // Its shapes may not have been read yet, and it may be too early to open the space.
        let unread = self.hull().is_none().then(|| Shapes::read(&self.base()));
        let hull = unread.as_ref().unwrap_or(&self.shapes).hull();
        up::reset(&mut self.motion, &self.settings, hull, to);
        self.publish();
    }

    /// Gathers the properties. The inherited ones have setters that we never hear of.
    pub(super) fn read_settings(&mut self) {
        let node = self.base();
        let old = &self.settings;
        // A cosine is worth keeping.
        let slope =
            |angle: f32, old: Slope| if angle == old.angle() { old } else { Slope::new(angle) };
        let amount = |name, value, old| self.amount(name, value).unwrap_or(old);
        let max_angle =
            amount("floor_max_angle", node.get_floor_max_angle(), old.floor_max_angle.angle());
        let settings = Settings {
            alignment_enabled: self.alignment_enabled,
            align_to_zones: self.align_to_zones,
            align_to_surface: self.align_to_surface,
            align_to_engine_gravity: self.align_to_engine_gravity,
            align_gravity_direction: self.align_gravity_direction,
            align_smoothing: self.align_smoothing,
            align_flip_axis: match self.align_flip_axis {
                Self::FLIP_AXIS_FORWARD => FlipAxis::Forward,
                _ => FlipAxis::Right,
            },
            stop_direction: direction(self.stop_direction.core()).unwrap_or_default(),
            surface_smoothing: self.surface_smoothing,
            surface_mask: self.surface_mask,
            surface_reach: self.surface_reach,
            gravity_scale: self.gravity_scale,
            gravity_outside_zones: match self.gravity_outside_zones {
                Self::OUTSIDE_ZONES_DEFAULT => OutsideZones::Default,
                Self::OUTSIDE_ZONES_NONE => OutsideZones::None,
                _ => OutsideZones::Keep,
            },
            floor_max_angle: slope(max_angle, old.floor_max_angle),
            floor_slide_angle: slope(self.floor_slide_angle, old.floor_slide_angle),
            floor_snap_length: amount(
                "floor_snap_length",
                node.get_floor_snap_length(),
                old.floor_snap_length,
            ),
            floor_constant_speed: node.is_floor_constant_speed_enabled(),
            floor_step_height: self.floor_step_height,
            floor_step_min_width: self.floor_step_min_width,
            floor_step_on_rigid_bodies: self.floor_step_on_rigid_bodies,
            floor_relative_lengths: self.floor_relative_lengths,
            push_rigid_bodies: self.push_rigid_bodies,
            push_mass: self.push_mass,
            push_max_force: self.push_max_force,
            safe_margin: amount("safe_margin", node.get_safe_margin(), old.safe_margin),
            platform_on_leave: match node.get_platform_on_leave() {
                PlatformOnLeave::ADD_UPWARD_VELOCITY => OnLeave::AddUpwardVelocity,
                PlatformOnLeave::DO_NOTHING => OnLeave::Nothing,
                _ => OnLeave::AddVelocity,
            },
            floating_mode: node.get_motion_mode() == MotionMode::FLOATING,
            locked_axes: BVec3::from(
                [BodyAxis::LINEAR_X, BodyAxis::LINEAR_Y, BodyAxis::LINEAR_Z]
                    .map(|axis| node.get_axis_lock(axis)),
            ),
        };
        self.settings = settings;
    }

    /// Brings the settings, the shapes and the view of the world up to date.
    pub(super) fn refresh(&mut self) {
        if self.in_world {
            self.open_space();
        }
        self.read_settings();
        self.read_script();
        self.begin_filtering();
        let Some(space) = &mut self.space else { return };
        if space.refresh_shapes(&mut self.shapes) || self.age == 0 {
            match self.shapes.fault() {
                Some(fault) => self.complain("shapes", &fault),
                None => self.complaints.forget("shapes"),
            }
        }
    }

    /// Sets the body's height to `share` of its full height, keeping its feet in place. It grows
    /// only where there is room, and says whether it now has that height.
    pub(crate) fn set_crouch(&mut self, share: f32) -> bool {
        let old = self.shapes.share();
        if share > old && !self.has_room_for(share) {
            return false;
        }
        self.force_crouch(share);
        true
    }

    /// As `set_crouch`, with or without room.
    pub(crate) fn force_crouch(&mut self, share: f32) {
        if let Some(space) = self.space.as_mut().filter(|_| share != self.shapes.share()) {
            space.crouch(&mut self.shapes, share);
        }
    }

    fn has_room_for(&mut self, share: f32) -> bool {
        let (old, motion) = (self.shapes.share(), self.motion);
        self.force_crouch(share);
        let fits = self.with_mover(None, motion.pose.rotation, |mover| mover.fits(&motion));
        if fits == Some(false) {
            self.force_crouch(old);
        }
        fits != Some(false)
    }
}
