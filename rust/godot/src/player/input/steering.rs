//! Turns the stick into a direction in the world, by the view that the player sees.

use godot::classes::Camera3D;
use godot::prelude::*;
use gravity_core::camera::{CutWatch, HeldStick, SteeringView};

use super::device::Device;
use super::{GravityPlayerInput, binding};
use crate::body::GravityCharacterBody3D;
use crate::convert::{ToCore, ToEngine};
use crate::player::camera::GravityCamera3D;

/// The names that the camera's own actions for looking have by default.
const LOOK_ACTIONS: [&str; 4] = ["look_left", "look_right", "look_up", "look_down"];

#[derive(Default)]
pub struct Steering {
    held_stick: HeldStick,
    cuts: CutWatch,
}

struct View {
    basis: Basis,
    /// It is known to tilt with the body.
    follows_up: bool,
    watched: SteeringView,
}

impl GravityPlayerInput {
    pub(super) fn steer(&mut self, body: &mut Gd<GravityCharacterBody3D>, device: Device) {
        let Some(reader) = &self.reader else { return };
        let actions =
            [&self.action_left, &self.action_right, &self.action_forward, &self.action_back];
        let stick = reader.vector(device, actions, binding::MOVE);
        let View { basis, follows_up, watched } = self.view(body);
        let is_looking = watched.is_blending.is_none() && self.is_looking(device);
        let delta = self.base().get_physics_process_delta_time() as f32;
        let mut body = body.bind_mut();
        body.set_move_input(stick, basis);
        body.set_look_intent(-basis.col_c());

        let (Steering { held_stick, cuts }, seen) = (&mut self.steering, body.view());
        let is_placed = seen.motion.frames.placed;
        if is_looking || is_placed {
            cuts.expect_turn();
        }
        if is_placed && !seen.went_through_portal {
            *held_stick = HeldStick::default();
        }
        if cuts.is_cut(watched, seen.frame_turn, delta) && !is_placed {
            held_stick.keep_course(watched.rotation, seen.frame_turn);
        } else if follows_up {
            held_stick.follow_screen();
        }
        let Some(up) = body.steering_up() else {
            *held_stick = HeldStick::default();
            return;
        };
        if let Some(direction) = held_stick.steer(stick.to_array().into(), watched.rotation, up) {
            body.set_move_intent(direction.engine());
        }
    }

    /// Whether the player is doing what turns most cameras.
    fn is_looking(&self, device: Device) -> bool {
        let Some(reader) = &self.reader else { return false };
        let actions = LOOK_ACTIONS.map(StringName::from);
        (device.has_keyboard() && reader.has_pointer_moved())
            || reader.vector(device, actions.each_ref(), binding::LOOK) != Vector2::ZERO
    }

    /// With no camera, the body steers by its own axes.
    fn view(&self, body: &Gd<GravityCharacterBody3D>) -> View {
        let camera: Option<Gd<Camera3D>> =
            (self.camera.get().filter(|camera| camera.is_inside_tree()))
                .or_else(|| self.own_camera().map(Gd::upcast))
                .or_else(|| self.base().get_viewport()?.get_camera_3d());
        // A GravityCamera3D is drawn up to a tick behind the body, so it is asked for the view as
        // of the last tick.
        let ours = camera.clone().and_then(|camera| camera.try_cast::<GravityCamera3D>().ok());
        let ours = ours.and_then(|mut camera| camera.bind_mut().tick_view(body));
        let eye = camera
            .as_ref()
            .map_or_else(|| body.clone().upcast::<Node3D>(), |it| it.clone().upcast());
        let (basis, follows_up, is_blending) = match ours {
            Some(view) => (view.basis, view.follows_up, Some(view.is_blending)),
            None if camera.is_none() => (body.get_global_basis(), true, Some(false)),
            // A rig on the body, such as a headset's, is the player's to turn.
            None => (eye.get_global_basis(), false, body.is_ancestor_of(&eye).then_some(false)),
        };
        let distance = eye.get_global_position().distance_to(body.get_global_position());
        let camera = eye.instance_id().to_i64();
        View {
            basis,
            follows_up,
            watched: SteeringView { camera, rotation: basis.core(), distance, is_blending },
        }
    }
}
