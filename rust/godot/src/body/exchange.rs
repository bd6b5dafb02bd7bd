//! Keeps the node and the core's state in step: adopts what scripts wrote, and publishes a tick.

use glam::Vec3;
use godot::classes::{CharacterBody3D, Engine, ProjectSettings};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::motion::Motion;
use gravity_core::{mover, up};

use super::GravityCharacterBody3D;
use crate::convert::{ToCore, ToEngine, is_same};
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

/// The engine normalises `up_direction` again when it is set, which may round it.
fn is_same_up(a: Vector3, b: Vector3) -> bool {
    const ROUNDING: f32 = 1e-6;
    a.distance_squared_to(b) < ROUNDING * ROUNDING
}

pub const SCALED: &str = "It is scaled, and physics bodies cannot be: it runs at scale 1. \
    Resize its collision shape and scale its model instead.";

impl GravityCharacterBody3D {
    /// Takes up whatever scripts have written to the transform, `velocity` and `up_direction`.
    pub(crate) fn adopt(&mut self) {
        self.disregard_echo();
        if !self.shows_what_was_written() {
            let (motion, shown) = self.adopted();
            *self.motion = motion;
            self.written = Some(shown);
        }
    }

    /// The state as the next tick will find it.
    pub(super) fn current_motion(&self) -> Motion {
        if self.shows_what_was_written() { *self.motion } else { self.adopted().0 }
    }

    /// The node's pose now, in or out of the tree.
    pub(super) fn shown_pose(&self) -> Pose {
        self.shown_transform(&self.base()).core()
    }

    fn shown_transform(&self, node: &CharacterBody3D) -> Transform3D {
        let placed = self.in_world || node.is_inside_tree();
        if placed { node.get_global_transform() } else { node.get_transform() }
    }

    /// Whether the node is as it was left.
    #[inline]
    pub(super) fn shows_what_was_written(&self) -> bool {
        let node = self.base();
        self.written.as_ref().is_some_and(|old| {
            is_same(&old.global, &self.shown_transform(&node))
                && old.velocity == node.get_velocity()
                && is_same_up(old.up, node.get_up_direction())
        })
    }

    fn adopted(&self) -> (Motion, Shown) {
        let node = self.base();
        let (global, velocity, up) =
            (self.shown_transform(&node), node.get_velocity(), node.get_up_direction());
        let mut motion = *self.motion;
        let old = self.written.unwrap_or(Shown {
            local: Transform3D::IDENTITY,
            global: Transform3D::IDENTITY,
            pose: Pose::default(),
            velocity: Vector3::ZERO,
            up: Vector3::UP,
        });
        let mut shown = Shown { local: node.get_transform(), global, velocity, up, ..old };
        if global != old.global {
            if !global.is_finite() {
                self.error_once("transform", "Its transform was set to NAN or INF, and is put back. Check the script that moves it.");
            } else if shown.local == old.local && self.floor_has_moved() {
                // Its parent moved it, and riding the floor is about to do so again.
            } else {
                up::adopt_pose(&mut motion, global.core(), self.alignment_enabled);
            }
            if global.is_finite() && !is_unscaled(&global.basis) {
                self.error_once("scale", SCALED);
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
        if !is_same_up(up, old.up)
            && let Some(up) = self.unit("up_direction", up)
        {
            up::adopt_up(&mut motion, up);
        }
        (motion, shown)
    }

    fn floor_has_moved(&self) -> bool {
        let frame = self.motion.floor().and_then(|floor| floor.frame);
        frame.zip(self.space.as_ref()).is_some_and(|(frame, space)| space.has_moved(&frame))
    }

    /// Writes the state to the node: only what has changed, since a transform is costly.
    pub(crate) fn publish(&mut self) {
        let Motion { pose, velocity, target_up, .. } = *self.motion;
        let velocity = velocity.engine();
        let up = if self.alignment_enabled { pose.up() } else { target_up }.engine();
        let old = self.written.as_ref();
        let unmoved = old.filter(|old| old.pose == pose);
        if unmoved.is_some_and(|old| old.velocity == velocity && is_same_up(old.up, up)) {
            return;
        }
        let mut node = self.base().clone();
        let (local, global) = match unmoved {
            Some(old) => (old.local, old.global),
            None => self.write_transform(&mut node, pose.engine()),
        };
        node.set_velocity(velocity);
        node.set_up_direction(up);
        self.written = Some(Shown { local, global, pose, velocity, up });
    }

    /// Gives the local and the global transform that result.
    fn write_transform(
        &mut self,
        node: &mut CharacterBody3D,
        global: Transform3D,
    ) -> (Transform3D, Transform3D) {
        let placed = self.in_world || node.is_inside_tree();
        let direct = self.written.as_ref().is_some_and(|old| is_same(&old.local, &old.global));
        // This guard lets the notification in. It costs as much as the write, so only when needed.
        let _unbound = node.is_local_transform_notification_enabled().then(|| self.base_mut());
        // Under a parent that still stands at the origin, there is no transform to invert.
        if direct || !placed {
            node.set_transform(global);
            if !placed || is_same(&node.get_global_transform(), &global) {
                return (global, global);
            }
        }
        node.set_global_transform(global);
        (node.get_transform(), node.get_global_transform())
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
            self.stand_up_due = Some(Box::new(self.base().get_basis()));
        }
    }

    /// Turns at once to `to`.
    pub(super) fn reset_up(&mut self, to: Vec3) {
        self.adopt();
        self.read_settings_for_standing();
        // Its shapes may not have been read yet, and it may be too early to open the space.
        let unread = self.shape().is_none().then(|| Shapes::read(&self.base()));
        let shape = unread.as_ref().unwrap_or(&self.shapes).shape();
        up::reset(&mut self.motion, &self.settings, shape, to);
        self.publish();
    }

    /// Brings the settings, the shapes and the view of the world up to date.
    pub(super) fn refresh(&mut self) {
        if self.in_world {
            self.open_space();
        }
        self.refresh_for_standing();
        self.read_settings_for_moving();
    }

    /// As `refresh`, for all that can disturb a body at rest.
    pub(super) fn refresh_for_standing(&mut self) {
        self.read_settings_for_standing();
        self.read_script();
        self.begin_filtering();
        let Some(space) = &mut self.space else { return };
        if space.refresh_shapes(&mut self.shapes) || self.age == 0 {
            self.rest = None;
            match self.shapes.fault() {
                Some(fault) => self.error_once("shapes", &fault),
                None => self.log_once.forget("shapes"),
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
        let (old, motion) = (self.shapes.share(), *self.motion);
        self.force_crouch(share);
        let fits = self.with_mover(None, motion.pose.rotation, |mover| mover.fits(&motion));
        if fits == Some(false) {
            self.force_crouch(old);
        }
        fits != Some(false)
    }
}
