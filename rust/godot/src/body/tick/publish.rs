//! Phase 6: writes the result to the node, pushes rigid bodies and sends the signals.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::frames::{self, Ride};
use gravity_core::motion::Motion;
use gravity_core::mover::MoveReport;
use gravity_core::up::Sources;

use super::adopt::Start;
use super::{Caller, Tick, ground};
use crate::body::signals::PendingSignals;
use crate::body::{Aborted, Body};
use crate::convert::ToEngine;
use crate::{rollback, zones};

/// In metres. A frame that moves less in a tick disturbs nothing in the physics server.
const MIN_LEAD: f32 = 0.01;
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
    if body.seating.take_change_of_seat() || is_displaced {
        body.jump_in_server();
    }
    if ride.travel.length() > MIN_LEAD {
        jump_with_teleported_cargo(body);
    }
    // A rollback places bodies in the server itself.
    if tick.caller != Caller::SimulateTick {
        place_in_server(body, ride, report);
    }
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

/// Gives the physics server another place for the body than its node has, where that one would do harm.
fn place_in_server(body: &mut Body, ride: &Ride, report: &MoveReport) {
    /// As a share of the body's radius. It is more than a light floor rebounds by in one step.
    const LIFT: f32 = 0.25;
    let mut lead = Vec3::ZERO;
    // The coming physics step takes a synced or rigid ship on by another tick, and the body only to
    // where it is now. To its fellow passengers, and to the ship's areas and crates, it would then be
    // a tick's travel astern.
    // A floor on such a ship may lag a little, by its own motion or by rounding.
    let lag = ride.lag.map_or(Vec3::ZERO, |lag| lag.shift);
    if ride.travel.length() > MIN_LEAD.max(2.0 * lag.length()) {
        lead += ride.travel - lag;
    }
    // To the engine the body has endless mass. It would stamp a light floor down each time that the
    // floor rebounded, and then follow it down. Its weight is on the floor already, as an impulse.
    if report.has_light_floor
        && let Some(shape) = body.physics.shape()
    {
        lead += body.motion.gravity_up() * (LIFT * shape.radius);
    }
    if lead != Vec3::ZERO || body.physics.leads_in_server() {
        // The node would otherwise tell the server its own transform, later.
        body.base_mut().force_update_transform();
        body.physics.lead_in_server(body.motion.pose.engine(), lead);
    }
}

/// A static ship and its cargo are put in place before the step. The body would follow them during it,
/// at the ship's speed, and kick the cargo. So it is put in place as well, once all bodies have moved.
fn jump_with_teleported_cargo(body: &mut Body) {
    let zone = body.motion.frames.carrier.and_then(|it| body.physics.frame_node(it.frame.node));
    if zone.is_some_and(|zone| zones::teleports_cargo(zone.instance_id_unchecked())) {
        let mut node = body.node().clone();
        let place = move |_: &[&Variant]| {
            if node.is_instance_valid() && node.is_inside_tree() {
                node.force_update_transform();
                rollback::place(node.clone().upcast());
            }
        };
        Callable::from_fn("put a character in its ship", place).call_deferred(&[]);
    }
}
