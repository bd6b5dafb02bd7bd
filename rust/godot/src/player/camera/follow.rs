//! Puts the camera where it belongs in each frame.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::camera::Orbit;
use gravity_core::math::{Pose, ease};
use gravity_core::shape::CompoundShape;

use super::GravityCamera3D;
use super::state::FollowState;
use crate::body::GravityCharacterBody3D;
use crate::convert::ToEngine;
use crate::player::input::device;
use crate::player::tracked_target::{TrackedTarget, as_body, has_valid_transform};
use crate::weak::WeakGd;

/// In seconds: slow enough that a row of pillars does not pump the view in and out.
const RETURN_SMOOTHING: f32 = 0.3;
/// In seconds: about as long as a character takes to crouch.
const CROUCH_SMOOTHING: f32 = 0.08;
/// The shoulder offset fades out over this many metres of zoom.
const SHOULDER_FADE: f32 = 1.5;
/// The character is hidden within this many of its widths, where it would fill the view.
const CULLING_WIDTHS: f32 = 1.0;

/// The target's shape, in its own axes. Anything but a body is a point.
#[derive(Default)]
pub(super) struct TargetShape {
    pub centre: Vec3,
    pub pivot_height: Option<f32>,
    width: f32,
    radius: Option<f32>,
}

impl TargetShape {
    pub fn of(shape: Option<&CompoundShape>, pivot_share: f32) -> Self {
        shape.map_or_else(Self::default, |shape| Self {
            centre: shape.centre,
            pivot_height: Some(shape.centre.y + (pivot_share - 0.5) * shape.height),
            width: shape.width,
            radius: Some(shape.radius),
        })
    }

    /// Whether the character is hidden from a camera this far from its head.
    pub fn hides_at(&self, distance: f32) -> bool {
        distance < CULLING_WIDTHS * self.width
    }
}

impl GravityCamera3D {
    /// The view as of the last tick, for steering by, and whether it tilts with `body`.
    pub(in crate::player) fn tick_view(
        &mut self,
        body: &Gd<GravityCharacterBody3D>,
    ) -> Option<(Basis, bool)> {
        let follows_up = self.attach()?.instance_id() == body.instance_id() && self.follow_up;
        Some((self.view(self.follow.as_ref()?.heading()).engine(), follows_up))
    }

    pub(super) fn tick(&mut self) {
        let Some(target) = self.attach() else { return };
        let (camera, follow_up) = (self.to_gd(), self.follow_up);
        let Some(follow) = &mut self.follow else { return };
        self.yaw += follow.tick(&target, follow_up);
        if follow.input.get().is_none() {
            let input = target.get_children().iter_shared().find_map(|node| node.try_cast().ok());
            follow.input = WeakGd::to(input.as_ref());
        }
        if camera.is_current()
            && let Some(mut input) = follow.input.get()
        {
            input.bind_mut().follower = WeakGd::to(Some(&camera));
        }
        if follow.clearance.only_in_ticks() {
            self.update_transform(0.0);
        }
        self.turn_body();
    }

    pub(super) fn update_transform(&mut self, delta: f32) {
        let Some(target) = self.attach() else { return };
        let Some(mut follow) = self.follow.take() else { return };
        let point = follow.tracked.interpolated(&target, self.follow_up);
        self.hold_free_look(&mut follow, point.heading);
        let view = self.view(point.heading);
        let target_shape = self.measure(&target);
        follow.pivot_height = target_shape.pivot_height.map(|wanted| {
            follow
                .pivot_height
                .map_or(wanted, |old| old + (wanted - old) * ease(delta, CROUCH_SMOOTHING))
        });
        let distance = (self.distance + self.look.zoom_lag).max(0.0);

        // Only the body's centre is known to be clear, so the two segments start from there.
        let centre = point.pose.origin + point.pose.rotation * target_shape.centre;
        let to_head = point.pose.up()
            * (follow.pivot_height.unwrap_or(0.0) - target_shape.centre.y)
            + follow.tracked.step_shift(&point, delta, self.step_smoothing);
        let to_pivot = to_head + self.shoulder_shift(point.heading, distance);
        follow.clearance.prepare(
            &target,
            self.collision_mask,
            self.collision_radius,
            target_shape.radius,
        );
        let mut origin = centre;
        for (segment, path) in [to_pivot, view * Vec3::Z * distance].into_iter().enumerate() {
            let free_length = follow.clearance.free_length(segment, origin, path);
            let length =
                follow.booms[segment].length(path.length(), free_length, delta, RETURN_SMOOTHING);
            origin += path.normalize_or_zero() * length;
        }

        if !(origin.is_finite() && view.is_finite()) {
            // The target is too far out to compute with. Start afresh in the next frame.
            self.follow = Some(follow);
            return self.stop_following();
        }

        let inside = target_shape.hides_at(origin.distance(centre + to_head));
        let layer = if inside && self.base().is_current() { self.first_person_layer } else { 0 };
        let mut camera = self.base_mut();
        camera.set_global_transform(Pose { origin, rotation: view }.engine());
        follow.culling.set_layer(&mut camera, &target, layer);
        drop(camera);
        self.follow = Some(follow);
    }

    /// A body in free flight turns toward the view. So the view keeps its direction as the body
    /// tilts, and takes only its roll.
    fn hold_free_look(&mut self, follow: &mut FollowState, heading: Quat) {
        follow.take_cut();
        if let Some(last) = follow.free_heading {
            let orbit = Orbit::new(self.yaw, self.pitch).rebased(last, heading);
            (self.yaw, self.pitch) = (orbit.yaw(), orbit.pitch());
        }
        let is_free = follow.body.get().is_some_and(|mut body| body.bind_mut().has_free_look());
        follow.free_heading = is_free.then_some(heading);
    }

    /// Shows the target where it is now, with no interpolation from where it was.
    pub(super) fn cut(&mut self, recenter: bool) {
        if recenter {
            self.yaw = 0.0;
        }
        if let Ok(target) = self.find_target()
            && let Some(follow) = self.follow.as_mut().filter(|follow| follow.tracked.is(&target))
            && has_valid_transform(&target)
        {
            follow.cut(&target, self.follow_up, recenter);
            self.turn_body();
        }
    }

    pub(super) fn reset_interpolation(&mut self) {
        if let Some(follow) = &mut self.follow {
            follow.tracked.reset_interpolation();
        }
    }

    /// Undoes what the camera has done to its target.
    pub(super) fn stop_following(&mut self) {
        let Some(mut follow) = self.follow.take() else { return };
        follow.culling.restore(&mut self.base_mut());
        if follow.turning_body
            && let Some(mut body) = follow.body.get()
        {
            body.bind_mut().set_faces_look(false);
        }
    }

    pub(super) fn view(&self, heading: Quat) -> Quat {
        Orbit::new(self.yaw, self.pitch).view(heading)
    }

    pub(super) fn shoulder_shift(&self, heading: Quat, distance: f32) -> Vec3 {
        let shoulder = self.shoulder_offset * (distance / SHOULDER_FADE).min(1.0);
        self.view(heading) * Vec3::X * shoulder.x + heading * Vec3::Y * shoulder.y
    }

    /// Returns the target, and starts to follow it if it is new. With `None` the camera stays put.
    fn attach(&mut self) -> Option<Gd<Node3D>> {
        let target = self.find_target();
        if let Err(fault) = target {
            self.log.warn("target", fault);
        }
        let Some(target) = target.ok().filter(has_valid_transform) else {
            self.stop_following();
            return None;
        };
        if !self.follow.as_ref().is_some_and(|follow| follow.tracked.is(&target)) {
            self.stop_following();
            self.log.forget("target");
            let teleported = |camera: &mut Self| camera.cut(camera.recenter_on_teleport);
            let tracked = TrackedTarget::new(&target, self.follow_up, &self.to_gd(), teleported);
            self.follow = Some(FollowState::new(&target, tracked));
            self.take_over_from_other_peer();
        }
        Some(target)
    }

    /// Godot makes the first camera in the tree current, and on a client that is the host's.
    fn take_over_from_other_peer(&mut self) {
        let current = self.base().get_viewport().and_then(|viewport| viewport.get_camera_3d());
        let theirs = current.and_then(|camera| camera.try_cast::<Self>().ok());
        if device::is_local(&self.base()) && theirs.is_some_and(|camera| !device::is_local(&camera))
        {
            self.base_mut().make_current();
        }
    }

    /// In first person, has the body face the view.
    pub(super) fn turn_body(&mut self) {
        let first_person =
            self.distance == 0.0 && self.base().is_current() && device::is_local(&self.base());
        let orbit = Orbit::new(self.yaw, self.pitch);
        let Some(follow) = &mut self.follow else { return };
        if (first_person || follow.turning_body)
            && let Some(mut body) = follow.body.get()
        {
            let mut body = body.bind_mut();
            body.set_faces_look(first_person);
            body.set_look_intent((orbit.view(follow.heading()) * Vec3::NEG_Z).engine());
        }
        follow.turning_body = first_person;
    }

    fn measure(&self, target: &Gd<Node3D>) -> TargetShape {
        let measure = |body: Gd<GravityCharacterBody3D>| {
            TargetShape::of(body.bind().view().shape, self.pivot_height)
        };
        as_body(target).map(measure).unwrap_or_default()
    }
}
