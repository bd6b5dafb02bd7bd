//! Phase 6: writes the result to the node, pushes rigid bodies and sends the signals.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::frames::{self, Ride};
use gravity_core::motion::Motion;
use gravity_core::mover::MoveReport;
use gravity_core::up::Sources;

use super::adopt::Start;
use super::{Caller, Tick, ground, in_server};
use crate::body::signals::PendingSignals;
use crate::body::{Aborted, Body};

const OVERFLOW: &str = "Its speed or gravity is too great to move by, so it is stopped. Check \
    velocity, gravity_scale and the zones' pull.";

pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    start: &Start,
    ride: &Ride,
    sources: &Sources,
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
    if tick.caller == Caller::MoveAndCollide {
        body.motion.world_velocity += start.motion.frames.script_shift / tick.delta;
    }
    match tick.caller {
        Caller::MoveAndSlide | Caller::MoveAndCollide => {
            body.abilities.after_own_move(&start.motion, &body.motion, tick.delta)
        }
        Caller::Driver | Caller::SimulateTick => {
            body.abilities.after_move(&mut body.motion, &report.outcome, tick.delta)
        }
        Caller::Peer => {}
    }
    frames::end_tick(&mut body.motion, ride);
    body.seating.follow_mount(&body.node(), &body.motion, &mut body.physics);
    body.last_move.record(report, tick.delta, tick.fresh);
    if tick.caller != Caller::Peer {
        ground::set_labels(body);
    }
    if tick.caller == Caller::SimulateTick && tick.fresh {
        body.correction.note_fresh_tick(body.motion.pose.origin);
    }
    // A replay leads back to where the engine has the body already.
    let is_displaced = body.last_move.take_displacement();
    if tick.fresh {
        publish_to_engine(body, tick, ride, report, is_displaced);
    } else {
        body.write_node();
    }
    let mut signals = PendingSignals::collect(body, &start.motion, report, tick.fresh);
    if tick.caller == Caller::Peer && !body.signals_when_remote {
        signals.silence(body);
    }
    if let Some(watch) = &start.watch {
        watch.end(body, tick, ride, sources, report);
    }
    drop(bound);
    signals.send(this)
}

fn publish_to_engine(
    body: &mut Body,
    tick: Tick,
    ride: &Ride,
    report: &MoveReport,
    is_displaced: bool,
) {
    if let Some(turn) = ride.teleport_turn {
        cut_interpolation(body, turn);
    }
    body.write_node();
    body.physics.apply_pushes(&report.pushes, ride, || body.zones.pulling_body());
    body.write_floor_flag();
    body.physics.spare_rigid_ships(&body.motion);
    body.physics.spare_heavy_bodies(&body.motion, report);
    in_server::place(body, tick, ride, report, is_displaced);
}

/// Makes physics interpolation show this tick's travel, but not the teleport that came with it.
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
