//! Phase 5: moves the body by its velocity.

use glam::Quat;
use godot::prelude::*;
use gravity_core::mover::{MoveReport, MoveRequest};

use super::Tick;
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body};

/// `last_rotation` is the body's before it aligned and turned.
pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    request: &MoveRequest,
    last_rotation: Quat,
    report: &mut MoveReport,
) -> Result<(), Aborted> {
    update_with_filter(this, |scene, motion| {
        scene.with_mover(last_rotation, |mover| {
            mover.advance(motion, request, tick.delta, report);
        });
    })
}
