//! Phase 5: moves the body by its velocity.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::mover::{MoveReport, MoveRequest};

use super::{Caller, Tick};
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body};

/// `last_rotation` is the body's before it aligned and turned. `script_shift` is how far scripts
/// have moved it since its last tick.
pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    request: &MoveRequest,
    last_rotation: Quat,
    script_shift: Vec3,
    report: &mut MoveReport,
) -> Result<(), Aborted> {
    update_with_filter(this, |scene, motion| {
        scene.with_mover(last_rotation, |mover| {
            mover.advance(motion, request, tick.delta, report);
            if tick.caller == Caller::MoveAndCollide {
                motion.real_velocity += script_shift / tick.delta;
                mover.find_floor_underfoot(motion);
            }
        });
    })
}
