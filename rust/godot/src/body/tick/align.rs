//! Phase 3: asks the script, the zones and the engine which way is up, and turns the body.

use godot::prelude::*;
use gravity_core::up::{self, EngineGravity, Sources};
use gravity_core::zones::ZoneReading;

use super::ride::Carried;
use super::{Caller, Tick};
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body, alive, hooks, unbound};
use crate::engine_gravity::{self, GravityQuery};
use crate::identity;
use crate::zones::{ZoneQuery, ZoneTracker};

/// Returns what it was told, and notes in `carried` which zone holds the body.
pub fn run(this: &mut Gd<Body>, tick: Tick, carried: &mut Carried) -> Result<Sources, Aborted> {
    let mut body = this.bind_mut();
    let mut script = None;
    if let Some(method) = body.hooks.gravity_up().filter(|_| body.alignment_enabled).cloned() {
        // The script reads the node, which has yet to show the ride.
        if carried.ride.has_moved_body() {
            body.write_node();
        }
        let last_up = body.motion.target_up;
        script = unbound!(this, body, hooks::ask_gravity_up(this, &method, last_up));
    }
    let zones = match read_unscripted_zones(&body) {
        Some(zones) => zones,
        None => unbound!(this, body, read_scripted_zones(this)),
    };
    carried.carrier = zones.carrier;
    let last_carrier = body.motion.frames.carrier.map(|it| it.frame.node);
    if zones.carrier.is_some_and(|it| Some(it.node) != last_carrier) {
        remember_zones(&body.zones);
    }
    let sources = Sources {
        script,
        zones,
        engine: read_engine_gravity(&body, &zones),
        is_helpless: body.abilities.core().is_helpless(),
        has_free_look: body.settings.floats(body.motion.pull) && body.has_free_look(),
        steering: match tick.caller {
            Caller::MoveAndSlide | Caller::MoveAndCollide | Caller::Peer => body.motion.velocity,
            Caller::Driver | Caller::SimulateTick => body.abilities.intent.movement,
        },
        speed: carried.ride.own_speed,
    };
    drop(body);
    update_with_filter(this, &carried.ride, |mover, motion| {
        up::align(motion, mover.settings, mover.shape, &mut mover.world, &sources, tick.delta);
    })?;
    Ok(sources)
}

/// Reads the zones that the body is in. Returns `None` in place of calling one's script.
#[inline]
pub fn read_unscripted_zones(body: &Body) -> Option<ZoneReading> {
    let Some(query) = zone_query(body) else { return Some(ZoneReading::default()) };
    body.zones.read_unscripted(body.base().instance_id_unchecked(), &query)
}

/// Finishes a `read_unscripted_zones` that returned `None`. The body has to be unbound.
pub fn read_scripted_zones(this: &mut Gd<Body>) -> Result<ZoneReading, Aborted> {
    let (tracker, query) = {
        let body = this.bind();
        (body.zones.clone(), zone_query(&body).ok_or(Aborted)?)
    };
    let zones = tracker.read_scripted(this.instance_id_unchecked(), &query);
    alive(this).map(|_| zones)
}

/// Lets a carrier among the tracker's zones be found by its id.
pub fn remember_zones(tracker: &ZoneTracker) {
    for zone in tracker.zones().iter_shared().filter(|zone| zone.is_inside_tree()) {
        identity::remember(&zone);
    }
}

/// Godot's own gravity at the body. It is not read in a zone that leaves it no say.
#[inline]
pub fn read_engine_gravity(body: &Body, zones: &ZoneReading) -> EngineGravity {
    let Body { physics, motion, life, .. } = body;
    let (project, layers) = (life.project_gravity(), physics.layers());
    match (physics.space_rid(), physics.shape()) {
        (Some(space), Some(shape)) if !zones.inside || zones.surface => {
            let (node, pose) = (&body.base(), motion.pose);
            engine_gravity::at(&GravityQuery { node, space, layers, pose, shape, project })
        }
        _ => EngineGravity { acceleration: project, project, is_in_area: false },
    }
}

/// Returns `None` if the body takes no notice of zones, and then it is in none.
fn zone_query(body: &Body) -> Option<ZoneQuery> {
    if !(body.alignment_enabled && body.align_to_zones) {
        body.zones.clear();
        return None;
    }
    body.physics.zone_query(&body.motion, body.physics.layers())
}
