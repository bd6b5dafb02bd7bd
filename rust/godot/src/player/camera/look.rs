//! Turns the mouse, the right stick and fingers into orbit and zoom.

use godot::classes::{
    InputEvent, InputEventMagnifyGesture, InputEventMouseButton, InputEventMouseMotion,
    InputEventScreenDrag, InputEventScreenTouch,
};
use godot::global::{MouseButton, MouseButtonMask};
use godot::obj::EngineBitfield;
use godot::prelude::*;
use gravity_core::math::ease;

use super::GravityCamera3D;
use crate::player::input::binding;
use crate::player::input::device::Device;
use crate::player::input::reader::{
    ActionReader, in_screen_pixels, is_emulated, is_mouse_captured,
};
use crate::player::input::typing::is_typing;
use crate::player::real_time;

/// Zoom multiplies the distance plus this many metres, so that it can reach 0 and leave it.
const ZOOM_BASE: f32 = 2.0;
/// What a notch of the wheel multiplies by: about ten notches from the default to first person.
const WHEEL_ZOOM: f32 = 1.14;
/// What a second of a held button multiplies by.
const HELD_ZOOM: f32 = 4.0;
/// In seconds: just enough to join the notches of a wheel.
const ZOOM_SMOOTHING: f32 = 0.08;
/// In metres. Zooming in past it goes on to first person, as the view would be all head.
const NEAREST_THIRD_PERSON: f32 = 0.8;

#[derive(Default)]
pub struct Look {
    reader: Option<ActionReader>,
    /// The index and position of each finger that no control has taken.
    fingers: Vec<(i32, Vector2)>,
    /// How far the drawn distance is behind the player's zoom.
    pub zoom_lag: f32,
    /// How far the yaw and the pitch have been changed since the last frame: by a look, and by
    /// their setters.
    pub looked: glam::Vec2,
    pub set: glam::Vec2,
}

impl Look {
    pub fn new(camera: &Node) -> Self {
        Self { reader: Some(ActionReader::new(camera)), ..Self::default() }
    }

    /// Drops what came in while the game was paused.
    pub fn clear(&mut self) {
        self.reader.iter().for_each(ActionReader::clear);
        self.fingers.clear();
    }
}

impl GravityCamera3D {
    pub(super) fn read_look(&mut self, delta: f32) {
        let delta = real_time(delta);
        if let (Some(device), Some(reader)) = (self.device(), &self.look.reader) {
            let actions =
                [&self.action_left, &self.action_right, &self.action_up, &self.action_down];
            let stick = reader.vector(device, actions, binding::LOOK);
            let mouse = if device.has_keyboard() { reader.mouse() } else { Vector2::ZERO };
            let zoom = f32::from(reader.is_held(device, &self.action_zoom_out, binding::ZOOM_OUT))
                - f32::from(reader.is_held(device, &self.action_zoom_in, binding::ZOOM_IN));
            let recenters = reader.was_pressed(device, &self.action_recenter, binding::RECENTER);
            // The stick is squared, for fine aim near its centre.
            let by_stick = stick * stick.length() * self.look_stick_speed * delta;
            self.drag(by_stick + mouse * self.look_mouse_sensitivity);
            self.zoom(libm::powf(HELD_ZOOM, zoom * delta));
            if recenters {
                self.look.looked = glam::Vec2::ZERO;
                self.swing_behind();
            }
        }
        self.look.reader.iter().for_each(ActionReader::clear);
        self.look.zoom_lag *= 1.0 - ease(delta, ZOOM_SMOOTHING);
        self.turn_body();
    }

    /// Handles the drags, pinches and wheel turns that no Control has taken.
    pub(super) fn handle_event(&mut self, event: Gd<InputEvent>) {
        if !self.device().is_some_and(Device::has_keyboard) {
            self.look.fingers.clear();
            return;
        }
        let emulated = is_emulated(&event);
        match_class! { event,
            motion @ InputEventMouseMotion => {
                if motion.get_button_mask().is_set(MouseButtonMask::RIGHT) && !is_mouse_captured() {
                    let by = in_screen_pixels(motion.get_screen_relative(), motion.get_relative());
                    self.drag(by * self.look_mouse_sensitivity);
                }
            },
            button @ InputEventMouseButton => {
                // A trackpad reports part of a notch; a plain wheel may report no factor at all.
                let notches = if button.get_factor() > 0.0 { button.get_factor() } else { 1.0 };
                match (button.is_pressed(), button.get_button_index()) {
                    (true, MouseButton::WHEEL_UP) => self.zoom(libm::powf(WHEEL_ZOOM, -notches)),
                    (true, MouseButton::WHEEL_DOWN) => self.zoom(libm::powf(WHEEL_ZOOM, notches)),
                    _ => {}
                }
            },
            pinch @ InputEventMagnifyGesture => self.zoom(1.0 / pinch.get_factor()),
            touch @ InputEventScreenTouch => {
                self.look.fingers.retain(|(index, _)| *index != touch.get_index());
                if touch.is_pressed() && !(emulated && is_mouse_captured()) {
                    self.look.fingers.push((touch.get_index(), touch.get_position()));
                }
            },
            drag @ InputEventScreenDrag => self.move_finger(drag.get_index(), drag.get_position()),
            _ => {},
        }
    }

    /// One finger orbits, and two pinch.
    fn move_finger(&mut self, index: i32, to: Vector2) {
        let fingers = &mut self.look.fingers;
        let Some(finger) = fingers.iter_mut().find(|finger| finger.0 == index) else { return };
        let from = std::mem::replace(&mut finger.1, to);
        if let Some(&(_, other)) = fingers.iter().find(|finger| finger.0 != index) {
            self.zoom(from.distance_to(other) / to.distance_to(other));
        } else if let Some(viewport) = self.to_gd().get_viewport() {
            let height = viewport.get_visible_rect().size.y.max(1.0);
            self.drag((to - from) / height * self.look_touch_sensitivity);
        }
    }

    /// `by` is in radians, to the right of the screen and down it.
    fn drag(&mut self, by: Vector2) {
        let sign = |inverted: bool| if inverted { 1.0 } else { -1.0 };
        if by != Vector2::ZERO && by.is_finite() {
            self.orbit(by * Vector2::new(sign(self.look_invert_x), sign(self.look_invert_y)));
        }
    }

    fn zoom(&mut self, factor: f32) {
        if factor == 1.0 || !factor.is_finite() || factor <= 0.0 {
            return;
        }
        let mut distance = (self.distance + ZOOM_BASE) * factor - ZOOM_BASE;
        if distance < NEAREST_THIRD_PERSON {
            distance = if factor < 1.0 { 0.0 } else { NEAREST_THIRD_PERSON };
        }
        distance = distance.min(self.zoom_max).max(self.zoom_min);
        self.look.zoom_lag += self.distance - distance;
        self.distance = distance;
    }

    /// The device that steers this camera now, if any does.
    fn device(&self) -> Option<Device> {
        let camera = self.base();
        if !self.look_enabled || !camera.is_current() {
            return None;
        }
        match self.follow.as_ref()?.input.get() {
            Some(input) => input.bind().live_device(),
            None => (!is_typing(&camera)).then_some(Device::All),
        }
    }
}
