//! Places the body in the physics server, so that the coming step does not drive it into anything.

use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use gravity_core::frames::Ride;
use gravity_core::mover::MoveReport;

use super::{Caller, Tick};
use crate::body::Body;
use crate::convert::ToEngine;
use crate::{rollback, zones};

/// In metres. A frame that moves less in a tick disturbs nothing in the physics server.
const MIN_LEAD: f32 = 0.01;

/// How far ahead of its node the body was last sent on account of its ship.
#[derive(Default)]
pub struct ShipLead {
    last: Vec3,
    has_been_disabled: bool,
    /// The step that the ship's node has yet to show.
    missed: Vec3,
}

impl ShipLead {
    pub fn note_enabled(&mut self) {
        self.has_been_disabled = true;
    }

    /// The coming physics step takes a synced or rigid ship on by another tick, and the body only to
    /// where it is now. To its fellow passengers, and to the ship's areas and crates, it would then be
    /// a tick's travel astern.
    fn next(&mut self, ride: &Ride) -> Vec3 {
        // A floor on such a ship may lag a little, by its own motion or by rounding.
        let lag = ride.lag.map_or(Vec3::ZERO, |lag| lag.shift);
        let travel = ride.travel - std::mem::take(&mut self.missed);
        // A ship that was disabled with the body seems to stand for a tick, and then to go twice as far.
        if std::mem::take(&mut self.has_been_disabled) && travel.length() <= MIN_LEAD {
            self.missed = self.last;
            return self.last + self.missed;
        }
        let is_ahead = ride.travel.length() > MIN_LEAD.max(2.0 * lag.length());
        self.last = if is_ahead { travel - lag } else { Vec3::ZERO };
        self.last
    }
}

pub fn place(body: &mut Body, tick: Tick, ride: &Ride, report: &MoveReport, is_displaced: bool) {
    let has_jumped = body.seating.take_change_of_seat() || is_displaced;
    if has_jumped {
        body.jump_in_server();
    }
    if ride.travel.length() > MIN_LEAD {
        jump_with_teleported_cargo(body);
    }
    // A rollback places bodies in the server itself.
    if tick.caller != Caller::SimulateTick {
        let lead = send_ahead(body, ride, report);
        if has_jumped && ride.travel.length() > MIN_LEAD {
            keep_pace_after_jump(body, lead, ride.travel);
        }
    }
}

/// Gives the physics server another place for the body than its node has, where that one would do harm.
/// Returns the way from the node to that place.
fn send_ahead(body: &mut Body, ride: &Ride, report: &MoveReport) -> Vec3 {
    /// As a share of the body's radius. It is more than a light floor rebounds by in one step.
    const LIFT: f32 = 0.25;
    let mut lead = body.life.ship_lead.next(ride);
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
    lead
}

/// A body that has been put in place would stand still for the coming step, and its ship's cargo would run
/// into it. So it begins that step where it would have been, a tick's `travel` astern.
#[cold]
fn keep_pace_after_jump(body: &mut Body, lead: Vec3, travel: Vec3) {
    let (node, place) = (body.node().clone(), body.base().get_global_transform());
    let rid = node.get_rid();
    let send = move |offset: Vec3| {
        let transform = place.translated(offset.engine()).to_variant();
        PhysicsServer3D::singleton().body_set_state(rid, BodyState::TRANSFORM, &transform);
    };
    // It is static until the deferred calls, so this is where it is, and not where it is to go.
    send(lead - travel);
    let set_off = move |_: &[&Variant]| {
        if node.is_instance_valid() && node.is_inside_tree() && node.get_global_transform() == place
        {
            send(lead);
        }
    };
    Callable::from_fn("send a character on with its ship", set_off).call_deferred(&[]);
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
