//! Captures and frees the mouse, and only ever undoes what it did itself.

use godot::classes::display_server::Feature;
use godot::classes::input::MouseMode;
use godot::classes::{DisplayServer, Input};
use godot::prelude::*;

use super::reader::is_mouse_captured;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Capture {
    /// The mouse is to be taken as soon as the player has control.
    #[default]
    Pending,
    Captured,
    /// The player has asked for the pointer, and a click takes it again.
    Freed,
}

impl Capture {
    pub fn take(&mut self) {
        *self = Self::Captured;
        if DisplayServer::singleton().has_feature(Feature::MOUSE) {
            Input::singleton().set_mouse_mode(MouseMode::CAPTURED);
        }
    }

    /// Shows the pointer, and becomes `then` if the mouse was ours.
    pub fn release(&mut self, then: Self) {
        if *self != Self::Captured {
            return;
        }
        *self = then;
        if is_mouse_captured() {
            Input::singleton().set_mouse_mode(MouseMode::VISIBLE);
        }
    }
}
