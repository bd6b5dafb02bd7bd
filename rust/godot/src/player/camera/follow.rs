//! Takes hold of the target, follows it through its ticks, and tells it what the view needs of it.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::camera::{Orbit, UpMode};

use super::GravityCamera3D;
use super::state::FollowState;
use crate::body::GravityCharacterBody3D;
use crate::convert::ToEngine;
use crate::player::input::device;
use crate::player::tracked_target::{TrackedTarget, has_valid_transform};
use crate::space::has_physics_thread;
use crate::weak::WeakGd;

/// The view as of the last tick, for steering by.
pub(in crate::player) struct TickView {
    pub basis: Basis,
    /// It tilts with the body that is steered.
    pub follows_up: bool,
    pub is_blending: bool,
}

impl GravityCamera3D {
    pub(in crate::player) fn tick_view(
        &mut self,
        body: &Gd<GravityCharacterBody3D>,
    ) -> Option<TickView> {
        let follows_up = self.attach()?.instance_id() == body.instance_id() && self.follow_up;
        let follow = self.follow.as_ref()?;
        let basis = follow.steering(self.angles()).engine();
        Some(TickView { basis, follows_up, is_blending: follow.rig.is_blending() })
    }

    pub(super) fn tick(&mut self) {
        let Some(target) = self.attach() else { return };
        let (camera, up_mode) = (self.to_gd(), self.up_mode());
        let Some(follow) = &mut self.follow else { return };
        follow.tick(&target, up_mode);
        if follow.input.get().is_none() {
            let input = target.get_children().iter_shared().find_map(|node| node.try_cast().ok());
            follow.input = WeakGd::to(input.as_ref());
        }
        if camera.is_current()
            && let Some(mut input) = follow.input.get()
        {
            input.bind_mut().follower = WeakGd::to(Some(&camera));
        }
        if has_physics_thread() {
            self.update_transform(self.base().get_physics_process_delta_time() as f32);
        }
        self.turn_body();
    }

    /// Shows the target where it is now, with no interpolation from where it was.
    pub(super) fn cut(&mut self, recenter: bool) {
        if recenter {
            self.yaw = 0.0;
        }
        let up_mode = self.up_mode();
        if let Ok(target) = self.find_target()
            && let Some(follow) = self.follow.as_mut().filter(|follow| follow.tracked.is(&target))
            && has_valid_transform(&target)
        {
            follow.cut(&target, up_mode, recenter);
            self.turn_body();
        }
    }

    /// Starts to swing the view behind the target, and to the pitch that it was last given.
    pub(super) fn swing_behind(&mut self) {
        let Some(follow) = &mut self.follow else { return };
        let now = follow.tracked.now();
        let facing = Orbit::toward(now.pose.forward(), now.heading);
        follow.rig.recentre(Orbit::new(facing.yaw(), self.rest_pitch));
    }

    pub(super) fn reset_interpolation(&mut self) {
        if let Some(follow) = &mut self.follow {
            follow.tracked.reset_interpolation();
        }
    }

    /// Undoes what the camera has done to its target.
    pub(super) fn stop_following(&mut self) {
        let Some(mut follow) = self.follow.take() else { return };
        follow.close_up.restore(&mut self.base_mut());
        follow.set_unfolded(None);
        if follow.turning_body
            && let Some(mut body) = follow.body.get()
        {
            body.bind_mut().set_faces_look(false);
        }
    }

    /// First person is fixed to the head. In free flight the body follows the view, which cannot
    /// wait for it.
    pub(super) fn up_mode(&self) -> UpMode {
        let is_free = self.follow.as_ref().is_some_and(|follow| follow.has_free_look);
        match (self.follow_up, is_free || self.is_first_person()) {
            (false, _) => UpMode::World,
            (true, true) => UpMode::Fixed,
            (true, false) => UpMode::Eased,
        }
    }

    fn is_first_person(&self) -> bool {
        let in_zone = self.follow.as_ref().and_then(|follow| follow.rig.zone_distance());
        in_zone.unwrap_or(self.distance) == 0.0
    }

    /// Returns the target, and starts to follow it if it is new. With `None` the camera stays put.
    pub(super) fn attach(&mut self) -> Option<Gd<Node3D>> {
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
            let tracked = TrackedTarget::new(&target, self.up_mode(), &self.to_gd(), teleported);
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

    pub(in crate::player) fn turns_body(&self) -> bool {
        self.follow.as_ref().is_some_and(|follow| follow.turning_body)
    }

    /// In first person, has the body face the view.
    pub(super) fn turn_body(&mut self) {
        let first_person =
            self.is_first_person() && self.base().is_current() && device::is_local(&self.base());
        let orbit = self.angles();
        let Some(follow) = &mut self.follow else { return };
        if (first_person || follow.turning_body)
            && let Some(mut body) = follow.body.get()
        {
            let mut body = body.bind_mut();
            body.set_faces_look(first_person);
            body.set_look_intent((follow.steering(orbit) * Vec3::NEG_Z).engine());
        }
        follow.turning_body = first_person;
    }
}
