//! Which of the devices on this machine are one player's.

use std::ops::Range;

use godot::classes::{InputEvent, InputEventJoypadButton, InputEventJoypadMotion};
use godot::prelude::*;

use crate::identity::peer_id;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    All,
    /// With the mouse and the touch screen.
    Keyboard,
    Pad(i32),
}

impl Device {
    /// As many gamepads as Godot keeps track of.
    pub const PADS: i32 = 16;

    pub fn has_keyboard(self) -> bool {
        !matches!(self, Self::Pad(_))
    }

    pub fn pads(self) -> Range<i32> {
        match self {
            Self::All => 0..Self::PADS,
            Self::Keyboard => 0..0,
            Self::Pad(pad) => pad..pad + 1,
        }
    }

    pub fn sent(self, event: &Gd<InputEvent>) -> bool {
        let from_pad = match_class! { event.clone(),
            _ @ InputEventJoypadButton => true,
            _ @ InputEventJoypadMotion => true,
            _ => false,
        };
        if from_pad { self.pads().contains(&event.get_device()) } else { self.has_keyboard() }
    }
}

/// Whether the player at this machine has authority over `node`. Unlike
/// `is_multiplayer_authority`, it reports no error before a connection or after one.
pub fn is_local(node: &Node) -> bool {
    const SERVER: i32 = 1;
    node.get_multiplayer_authority() == peer_id(node).unwrap_or(SERVER)
}
