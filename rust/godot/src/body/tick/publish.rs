//! Phase 6: writes the result to the node, pushes rigid bodies and sends the signals.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::mover::MoveReport;
use gravity_core::zones::ZoneReading;

use super::adopt::Start;
use super::{Caller, Tick};
use crate::body::signals::PendingSignals;
use crate::body::{Aborted, Body};

const OVERFLOW: &str = "Its speed or gravity is too great to move by, so it is stopped. Check \
    velocity, gravity_scale and the zones' pull.";

pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    start: &Start,
    zones: &ZoneReading,
    report: &MoveReport,
) -> Result<(), Aborted> {
    let mut bound = this.bind_mut();
    let body = &mut *bound;
    body.life.end_tick();
    let Motion { pose, velocity, .. } = &*body.motion;
    if !(pose.origin.is_finite() && pose.rotation.is_finite() && velocity.is_finite()) {
        body.log.error("overflow", OVERFLOW);
        *body.motion = Motion { velocity: Vec3::ZERO, ..start.motion };
    }
    match tick.caller {
        Caller::MoveAndSlide => {
            body.abilities.after_own_move(&start.motion, &body.motion, tick.delta)
        }
        _ => body.abilities.after_move(&body.motion, &report.outcome, tick.delta),
    }
    body.last_move.record(report, tick.delta, tick.fresh);
    body.write_node();
    if tick.fresh {
        body.physics.apply_pushes(&report.pushes);
        body.mirror_floor_flag();
    }
    let signals = PendingSignals::collect(body, &start.motion, report, tick.fresh);
    if let Some(abilities) = &start.abilities {
        body.try_to_rest((&start.motion, abilities), zones, report, tick.delta);
    }
    drop(bound);
    signals.send(this)
}
