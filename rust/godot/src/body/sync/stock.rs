//! What `CharacterBody3D` keeps for itself: its floor flag, and the trace of its own move.
//!
//! C#, a variable typed `CharacterBody3D` and every script from Godot 4.8 on reach the stock
//! `is_on_floor` and `move_and_slide` on the body, and not ours.

use godot::classes::CharacterBody3D;
use godot::prelude::*;

use crate::body::Body;
use crate::body::last_move::PROBE_DISTANCE;
use crate::convert::ToEngine;

/// The engine may not see a platform where we do, but soon will. After that, stop paying.
const MAX_TRIES: u8 = 8;
/// So that an edge or a wedge counts as a floor.
const ANY_SLOPE: f32 = 1.55;
const STOCK_MOVE: &str = "A script called CharacterBody3D's own move_and_slide(), which knows nothing \
    of zones or steps, so the body has stopped moving itself. Call gravity_mover.move_and_slide(), \
    and gravity_mover.get_gravity(), instead.";

#[derive(Default)]
pub struct StockState {
    /// What the stock floor flag should be, and how many tries are left to make it so.
    on_floor: bool,
    tries_left: u8,
    /// The stock `get_real_velocity()` when last seen. Only a stock move changes it.
    real_velocity: Vector3,
    moves_body: bool,
}

impl StockState {
    pub fn is_floor_flag_settled(&self) -> bool {
        self.tries_left == 0
    }

    pub fn end_stock_moves(&mut self) {
        self.moves_body = false;
    }
}

impl Body {
    /// Returns whether the stock `move_and_slide` is what moves the body. When it first does, the body
    /// stops moving itself, as it does for ours.
    pub(super) fn notice_stock_move(&mut self) -> bool {
        let real_velocity = self.base().get_real_velocity();
        let stock = &mut self.sync.stock;
        // A stock move of no length, as when time stands still, leaves NAN.
        if real_velocity.is_finite()
            && std::mem::replace(&mut stock.real_velocity, real_velocity) != real_velocity
        {
            stock.moves_body = true;
            self.process_callback = Self::PROCESS_CALLBACK_MANUAL;
            self.log.warn("stock move", STOCK_MOVE);
        }
        stock.moves_body
    }

    /// The stock floor flag has no setter. When ours changes, a stock snap or an empty stock move
    /// leads it to the same value, and all else is put back.
    pub(in crate::body) fn mirror_floor_flag(&mut self) {
        let (on_floor, stock) = (self.motion.floor().is_some(), &mut self.sync.stock);
        if on_floor != stock.on_floor {
            (stock.on_floor, stock.tries_left) = (on_floor, MAX_TRIES);
        }
        if stock.tries_left == 0 {
            return;
        }
        let (mut node, up) = (self.node(), self.motion.gravity_up().engine());
        let unbound = self.base_mut();
        let transform = node.get_transform();
        if on_floor {
            set_floor_flag(&mut node, up);
        } else {
            clear_floor_flag(&mut node);
        }
        node.set_transform(transform);
        drop(unbound);
        let stock = &mut self.sync.stock;
        stock.tries_left = if node.is_on_floor() == on_floor { 0 } else { stock.tries_left - 1 };
        stock.real_velocity = node.get_real_velocity();
        self.sync.node.accept_rounding(&node);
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
