//! Keeps `CharacterBody3D`'s own floor flag equal to ours.
//!
//! C#, a variable typed `CharacterBody3D` and every script from Godot 4.8 on reach the stock
//! `is_on_floor()` on the body, and not ours. The stock flag has no setter. So when ours changes, a
//! stock snap or an empty stock move leads it to the same value, and all else is put back.

use godot::classes::CharacterBody3D;
use godot::prelude::*;

use super::last_move::PROBE_DISTANCE;

/// The engine may not see a platform where we do, but soon will. After this many tries it is given up.
const MAX_TRIES: u8 = 8;
/// So that an edge or a wedge counts as a floor.
const ANY_SLOPE: f32 = 1.55;

#[derive(Clone, Copy, Default)]
pub struct FloorFlag {
    /// What the stock flag should be.
    on_floor: bool,
    tries_left: u8,
}

impl FloorFlag {
    pub fn want(&mut self, on_floor: bool) {
        if on_floor != self.on_floor {
            *self = Self { on_floor, tries_left: MAX_TRIES };
        }
    }

    pub fn is_settled(&self) -> bool {
        self.tries_left == 0
    }

    /// Makes one try. It moves the node and puts it back, which sends the node notifications.
    pub fn try_to_set(&mut self, node: &mut CharacterBody3D, up: Vector3) {
        let transform = node.get_transform();
        if self.on_floor {
            set_floor_flag(node, up);
        } else {
            clear_floor_flag(node);
        }
        node.set_transform(transform);
        self.tries_left = if node.is_on_floor() == self.on_floor { 0 } else { self.tries_left - 1 };
    }
}

fn set_floor_flag(node: &mut CharacterBody3D, up: Vector3) {
    let (old_up, angle, length) =
        (node.get_up_direction(), node.get_floor_max_angle(), node.get_floor_snap_length());
    node.set_up_direction(up);
    node.set_floor_max_angle(ANY_SLOPE);
    node.set_floor_snap_length(PROBE_DISTANCE);
    node.apply_floor_snap();
    node.set_floor_max_angle(angle);
    node.set_floor_snap_length(length);
    node.set_up_direction(old_up);
}

fn clear_floor_flag(node: &mut CharacterBody3D) {
    let (mask, velocity) = (node.get_collision_mask(), node.get_velocity());
    node.set_collision_mask(0);
    node.set_velocity(Vector3::ZERO);
    node.move_and_slide();
    node.set_velocity(velocity);
    node.set_collision_mask(mask);
}
