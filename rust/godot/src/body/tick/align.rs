//! Phase 3: asks the script, the zones and the engine which way is up, and turns the body.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::up::{self, EngineGravity, Sources};
use gravity_core::zones::ZoneReading;

use super::{Caller, Tick};
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body, alive, hooks, unbound};
use crate::engine_gravity::{self, GravityQuery};
use crate::identity;
use crate::zones::{ZoneQuery, ZoneTracker};

/// Returns what it was told.
pub fn run(this: &mut Gd<Body>, tick: Tick) -> Result<Sources, Aborted> {
    let mut body = this.bind_mut();
    let script = match body.gravity_up_hook() {
        Some((method, last)) => unbound!(this, body, hooks::ask_gravity_up(this, &method, last)),
        None => None,
    };
    let zones = match body.read_unscripted_zones() {
        Some(zones) => zones,
        None => unbound!(this, body, read_scripted_zones(this)),
    };
    let sources = body.up_sources(script, zones, tick);
    let Body { motion, settings, physics, .. } = &mut *body;
    if !sources.may_sweep(settings) {
        let shape = physics.shape().ok_or(Aborted)?;
        up::align_without_sweep(motion, settings, shape, &sources, tick.delta);
        return Ok(sources);
    }
    drop(body);
    update_with_filter(this, |scene, motion| {
        up::align(motion, scene.settings, scene.shape, &mut scene.world, &sources, tick.delta);
    })?;
    Ok(sources)
}

/// Finishes a `read_unscripted_zones` that returned `None`. The body has to be unbound.
pub fn read_scripted_zones(this: &mut Gd<Body>) -> Result<ZoneReading, Aborted> {
    let (tracker, query) = {
        let body = this.bind();
        (body.zones.clone(), body.own_zone_query().ok_or(Aborted)?)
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

impl Body {
    /// Returns the script's `_get_gravity_up` and its argument, if it is to be asked.
    fn gravity_up_hook(&mut self) -> Option<(StringName, Vec3)> {
        let method = self.hooks.gravity_up().filter(|_| self.alignment_enabled)?.clone();
        // The script reads the node, which has yet to show the ride.
        if self.last_move.ride().has_moved_body() {
            self.write_node();
        }
        Some((method, self.motion.target_up))
    }

    /// Reads the zones that the body is in. Returns `None` in place of calling one's script.
    #[inline]
    pub(in crate::body) fn read_unscripted_zones(&self) -> Option<ZoneReading> {
        let Some(query) = self.own_zone_query() else { return Some(ZoneReading::default()) };
        self.zones.read_unscripted(self.base().instance_id_unchecked(), &query)
    }

    /// Returns `None` if the body takes no notice of zones, and then it is in none.
    fn own_zone_query(&self) -> Option<ZoneQuery> {
        if !(self.alignment_enabled && self.align_to_zones) {
            self.zones.clear();
            return None;
        }
        self.zone_query(self.physics.layers())
    }

    pub(in crate::body) fn zone_query(&self, layers: u32) -> Option<ZoneQuery> {
        Some(ZoneQuery {
            space: self.physics.space_rid()?,
            centre: self.motion.centre(self.physics.shape()?),
            layers,
            on_floor: self.motion.floor().is_some(),
            dominant: self.motion.dominant_zone,
        })
    }

    /// Gathers what says which way is up, and notes the zone that is to carry the body.
    fn up_sources(&mut self, script: Option<Vec3>, zones: ZoneReading, tick: Tick) -> Sources {
        let steering = match tick.caller {
            Caller::MoveAndSlide | Caller::MoveAndCollide => self.motion.velocity,
            _ => self.abilities.intent.movement,
        };
        if zones
            .carrier
            .is_some_and(|it| Some(it.node) != self.motion.frames.carrier.map(|it| it.frame.node))
        {
            remember_zones(&self.zones);
        }
        self.last_move.set_next_carrier(zones.carrier);
        let (engine, speed) = (self.engine_gravity(&zones), self.last_move.ride().own_speed);
        let is_helpless = self.abilities.core().is_helpless();
        let has_free_look = self.settings.floats(self.motion.pull) && self.has_free_look();
        Sources { script, zones, engine, is_helpless, has_free_look, steering, speed }
    }

    /// Godot's own gravity at the body. It is not read in a zone that leaves it no say.
    #[inline]
    pub(in crate::body) fn engine_gravity(&self, zones: &ZoneReading) -> EngineGravity {
        let (project, layers) = (self.life.project_gravity(), self.physics.layers());
        match (self.physics.space_rid(), self.physics.shape()) {
            (Some(space), Some(shape)) if !zones.inside || zones.surface => {
                let (node, pose) = (&self.base(), self.motion.pose);
                engine_gravity::at(&GravityQuery { node, space, layers, pose, shape, project })
            }
            _ => EngineGravity { acceleration: project, project, is_in_area: false },
        }
    }
}
