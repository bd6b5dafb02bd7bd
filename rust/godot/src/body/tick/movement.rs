//! Phase 5: moves the body by its velocity.

use godot::prelude::*;
use gravity_core::frames;
use gravity_core::mover::{MoveReport, MoveRequest};

use super::ride::Carried;
use super::{Caller, Tick};
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body};

pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    &Carried { ref ride, rotation, carrier, .. }: &Carried,
    request: &MoveRequest,
    report: &mut MoveReport,
) -> Result<(), Aborted> {
    update_with_filter(this, ride, |mover, motion| {
        frames::move_in_frame(mover, motion, request, rotation, carrier, tick.delta, report);
        if tick.caller == Caller::MoveAndCollide {
            frames::find_floor_underfoot(mover, motion);
        }
    })
}
