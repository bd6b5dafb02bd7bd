//! Phase 6: writes the result to the node, pushes rigid bodies and sends the signals.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::mover::{MoveReport, Ride};
use gravity_core::zones::ZoneReading;

use super::adopt::Start;
use super::{Caller, Tick};
use crate::body::signals::PendingSignals;
use crate::body::{Aborted, Body};
use crate::convert::ToEngine;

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
    if tick.fresh {
        publish_to_engine(body, tick, report);
    } else {
        body.write_node();
    }
    let signals = PendingSignals::collect(body, &start.motion, report, tick.fresh);
    if let Some(abilities) = &start.abilities {
        body.try_to_rest((&start.motion, abilities), zones, report, tick);
    }
    drop(bound);
    signals.send(this)
}

fn publish_to_engine(body: &mut Body, tick: Tick, report: &MoveReport) {
    let ride = *body.last_move.ride();
    if let Some(turn) = ride.teleport_turn {
        cut_interpolation(body, turn);
    }
    body.write_node();
    body.physics.apply_pushes(&report.pushes, &ride, || body.zones.pulling_body());
    body.physics.note_fresh_tick();
    body.mirror_floor_flag();
    // A rollback places bodies in the server itself.
    if tick.caller != Caller::SimulateTick {
        keep_up_in_server(body, &ride);
    }
}

/// Has the frames until the next tick show this tick's travel, and not the teleport that came with it.
#[cold]
fn cut_interpolation(body: &mut Body, turn: Quat) {
    let (end, travel) = (body.motion.pose.origin, body.last_move.travel(&body.motion));
    body.last_move.note_cut(turn, travel);
    if body.base().is_physics_interpolated_and_enabled() {
        body.motion.pose.origin -= travel;
        body.write_node();
        body.base_mut().reset_physics_interpolation();
        body.motion.pose.origin = end;
    }
}

/// The coming physics step takes a synced or rigid ship on by another tick, and the body only to
/// where it is now. To its fellow passengers, and to the ship's areas and crates, it would then be a
/// tick's travel astern. So the server is given the place that the ship will have carried it to.
fn keep_up_in_server(body: &mut Body, ride: &Ride) {
    /// In metres. Less disturbs nothing.
    const MIN_LEAD: f32 = 0.01;
    let needs_lead = ride.lag.is_none() && ride.shift.length() > MIN_LEAD;
    if needs_lead || body.physics.leads_in_server() {
        // The node would otherwise tell the server its own transform, later.
        body.base_mut().force_update_transform();
        let lead = if needs_lead { ride.shift } else { Vec3::ZERO };
        body.physics.lead_in_server(body.motion.pose.engine(), lead);
    }
}
