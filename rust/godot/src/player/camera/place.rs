//! Puts the camera where it belongs in each frame: gathers what the core's rig needs, and shows its
//! answer.

use glam::{Vec2, Vec3};
use godot::classes::camera_3d::{KeepAspect, ProjectionType};
use godot::prelude::*;
use gravity_core::camera::{Controls, Framing, Orbit, Placement, Subject, TrailPoint};
use gravity_core::math::{Pose, ease};

use super::GravityCamera3D;
use super::close_up::Closeness;
use super::level::RADII;
use super::portals;
use super::state::FollowState;
use super::target_shape::{TargetShape, centre_of};
use crate::convert::{ToCore, ToEngine};
use crate::player::tracked_target::{fraction, has_valid_transform};
use crate::player::{real_time, time_scale};
use crate::weak::WeakGd;

/// In seconds: about as long as a character takes to crouch.
const CROUCH_SMOOTHING: f32 = 0.08;
/// For a view with no perspective, in radians: the half of a usual field of view.
const PLAIN_HALF_FOV: f32 = 0.6;
const LOCK_FREED: &str = "Its Lock Target has been freed, so the lock is off. Set lock_target to null \
    before you free that node.";

impl GravityCamera3D {
    /// `delta` is the game's time since the last call that could ask the physics space.
    pub(super) fn update_transform(&mut self, delta: f32) {
        let Some(target) = self.attach() else { return };
        let up_mode = self.up_mode();
        let Some(mut follow) = self.follow.take() else { return };
        let point = follow.tracked.interpolated(&target, up_mode);
        follow.take_cut();
        follow.has_free_look =
            follow.body.get().is_some_and(|mut body| body.bind_mut().has_free_look());
        let shape = TargetShape::of(&target, self.pivot_height);
        let centre = point.pose.place(shape.centre);
        let framing = self.framing(&shape);
        let mut subject = self.subject(&mut follow, point, &shape, delta);
        let reach = follow.rig.zone_distance().unwrap_or(framing.distance)
            + subject.velocity.length()
            + 2.0 * shape.size;
        let portals =
            follow.body.get().map(|body| portals::near(&body, centre, reach)).unwrap_or_default();
        subject.portals = &portals;

        let mut controls =
            Controls { orbit: self.angles(), looked: self.look.looked, set: self.look.set };
        let frame = follow.tracked.drawn_frame();
        let level =
            follow.queries.level(&target, centre, frame, self.collision_mask, framing.radius);
        let Placement { pose, far_centre } = match level {
            Some(mut level) => {
                (self.look.looked, self.look.set, follow.has_crossed) = Default::default();
                follow.rig.update(&mut level, &subject, &framing, &mut controls, real_time(delta))
            }
            None => follow.rig.between_ticks(&subject, &framing, &controls, fraction()),
        };
        let unfolded = Pose { origin: centre + pose.origin, ..pose };
        let placed = far_centre.map_or(unfolded, |centre| centre.to_world(&pose));
        if !(placed.origin.is_finite() && placed.rotation.is_finite()) {
            // The target is too far out to compute with. Start afresh in the next frame.
            self.follow = Some(follow);
            return self.stop_following();
        }
        if controls.orbit != self.angles() {
            self.set_angles(controls.orbit);
        }

        let closeness = self.closeness(&follow, &shape, &subject, &framing, pose.origin);
        let (layer, fade_distance) = (self.first_person_layer, self.fade_distance);
        let mut camera = self.base_mut();
        camera.set_global_transform(placed.engine());
        match closeness {
            Some(closeness) => {
                follow.close_up.show(&mut camera, &target, closeness, layer, fade_distance)
            }
            None => follow.close_up.restore(&mut camera),
        }
        let shown = camera.get_global_basis();
        drop(camera);
        follow.set_unfolded(far_centre.map(|_| (shown, unfolded.engine())));
        self.follow = Some(follow);
    }

    fn subject(
        &mut self,
        follow: &mut FollowState,
        point: TrailPoint,
        shape: &TargetShape,
        delta: f32,
    ) -> Subject<'static> {
        follow.pivot_height = shape.pivot_height.map(|wanted| {
            let eased = |old: f32| old + (wanted - old) * ease(delta, CROUCH_SMOOTHING);
            follow.pivot_height.map_or(wanted, eased)
        });
        let step_lag = follow.tracked.step_lag(&point, delta, self.step_smoothing);
        // The lock-on target's node is where its last tick left it, so it is measured from the body's.
        let centre = follow.tracked.now().pose.place(shape.centre);
        Subject {
            point,
            velocity: follow.tracked.trail.velocity() * time_scale(),
            size: shape.size,
            pivot_height: follow.pivot_height.unwrap_or(0.0) - shape.centre.y - step_lag,
            head_height: 0.5 * shape.height,
            lock: self
                .lock_point()
                .map(|lock| lock - centre)
                .filter(|lock| lock.length().is_finite()),
            zone: follow.zone,
            has_free_look: follow.has_free_look,
            portals: &[],
            has_crossed: follow.has_crossed,
        }
    }

    fn lock_point(&mut self) -> Option<Vec3> {
        let lock = self.lock_target.get();
        if lock.is_none() && self.lock_target.is_set() {
            self.log.warn("lock_target", LOCK_FREED);
            self.lock_target = WeakGd::default();
        }
        lock.filter(has_valid_transform).map(|lock| centre_of(&lock).core())
    }

    pub(super) fn framing(&self, shape: &TargetShape) -> Framing {
        let (lens_radius, half_fov) = self.lens();
        let radius = self.collision_radius.max(lens_radius).min(shape.max_ball_radius);
        let radius = radius.clamp(*RADII.start(), *RADII.end());
        Framing {
            distance: (self.distance + self.look.zoom_lag).max(0.0),
            shoulder_offset: Vec2::from(self.shoulder_offset.to_array()),
            follow_up: self.follow_up,
            up_smoothing: self.up_smoothing,
            follow_smoothing: self.follow_smoothing,
            follow_heading: self.follow_heading,
            may_duck: self.look_enabled,
            half_fov,
            radius,
            lens_radius: lens_radius.min(radius),
        }
    }

    /// The distance to the corners of the near plane, and the angles from the middle of the screen
    /// to its edges.
    fn lens(&self) -> (f32, Vec2) {
        let camera = self.base();
        if camera.get_projection() != ProjectionType::PERSPECTIVE {
            return (0.0, Vec2::splat(PLAIN_HALF_FOV));
        }
        let size = camera.get_viewport().map_or(Vector2::ONE, |it| it.get_visible_rect().size);
        let aspect = size.x.max(1.0) / size.y.max(1.0);
        let slope = libm::tanf(0.5 * camera.get_fov().to_radians());
        let keeps_height = camera.get_keep_aspect_mode() == KeepAspect::HEIGHT;
        let slope = if keeps_height { slope } else { slope / aspect };
        let corner = Vec2::new(slope * aspect, slope);
        (camera.get_near() * corner.extend(1.0).length(), corner.map(libm::atanf))
    }

    /// Returns `None` if this camera is not the one that is looked through.
    fn closeness(
        &self,
        follow: &FollowState,
        shape: &TargetShape,
        subject: &Subject,
        framing: &Framing,
        eye: Vec3,
    ) -> Option<Closeness> {
        let head = subject.point.pose.up() * subject.pivot_height;
        let wished = follow.rig.zone_distance().unwrap_or(framing.distance);
        let is_inside = shape.is_inside_at(eye.distance(head));
        let reach = 0.5 * (shape.height + shape.width);
        self.base().is_current().then(|| match is_inside {
            true if shape.is_inside_at(wished) => Closeness::FirstPerson,
            true => Closeness::Inside,
            false if eye.length() < self.fade_distance + reach => Closeness::Near,
            false => Closeness::Far,
        })
    }

    pub(super) fn angles(&self) -> Orbit {
        Orbit::new(self.yaw, self.pitch)
    }

    pub(super) fn set_angles(&mut self, orbit: Orbit) {
        (self.yaw, self.pitch) = (orbit.yaw(), orbit.pitch());
    }
}
