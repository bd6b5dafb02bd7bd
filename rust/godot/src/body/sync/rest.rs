//! Skips the ticks of a body at rest.
//!
//! A tick is a function of the state and of what it reads. So once a tick has changed nothing,
//! nor will the next, until one of those differs. A body at rest reads them all on every tick, the
//! world round it too, and so wakes in the very tick that would have moved it.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::{Checkpoint, Intent, NearbyVolumes};
use gravity_core::motion::Motion;
use gravity_core::mover::MoveReport;
use gravity_core::world::ColliderKind;
use gravity_core::zones::ZoneReading;

use crate::body::{Aborted, Body, tick};
use crate::space::ContactHash;

/// What the tick that changed nothing read. Settings and shapes end the rest as they are read.
pub struct Rest {
    delta: f32,
    intent: Intent,
    zones: ZoneReading,
    contacts: ContactHash,
}

/// Returns whether the driver may skip this tick.
#[inline]
pub fn continues(this: &mut Gd<Body>, delta: f32) -> Result<bool, Aborted> {
    let mut body = this.bind_mut();
    if body.sync.rest.is_none() {
        return Ok(false);
    }
    if body.is_undisturbed(delta) {
        let query = body.tracked_zone_query();
        drop(body);
        let zones = tick::read_zones(this, query)?;
        body = this.bind_mut();
        if body.is_world_unchanged(&zones) {
            return Ok(true);
        }
    }
    body.sync.rest = None;
    Ok(false)
}

impl Body {
    /// Begins to watch a tick that may turn out to change nothing.
    pub(in crate::body) fn watch_for_rest(&mut self) -> Option<Checkpoint> {
        if self.motion.real_velocity != Vec3::ZERO
            || self.motion.floor().is_none()
            || self.must_always_tick()
        {
            return None;
        }
        self.physics.begin_contact_hash();
        self.abilities.checkpoint()
    }

    /// Lets the body rest if the watched tick, which is now over, changed nothing.
    pub(in crate::body) fn try_to_rest(
        &mut self,
        (motion, abilities): (&Motion, &Checkpoint),
        zones: &ZoneReading,
        report: &MoveReport,
        delta: f32,
    ) {
        let Some(contacts) = self.physics.take_contact_hash() else { return };
        // A rigid floor takes the body's weight on every tick.
        let floor = self.last_move.ride().collider;
        if floor.is_some_and(|floor| floor.kind != ColliderKind::Rigid)
            && report.outcome == Default::default()
            && self.sync.stock.is_floor_flag_settled()
            && self.motion.is_identical(motion)
            && self.abilities.try_to_rest(abilities)
        {
            self.motion.watch();
            let intent = self.abilities.intent;
            self.sync.rest = Some(Box::new(Rest { delta, intent, zones: *zones, contacts }));
        }
    }

    /// Whether a tick depends on answers that only a tick can get.
    fn must_always_tick(&self) -> bool {
        self.hooks.gravity_up().is_some()
            || self.physics.has_filter()
            || (self.alignment_enabled && self.align_to_engine_gravity)
    }

    /// Whether no script has changed anything that a tick reads.
    fn is_undisturbed(&mut self, delta: f32) -> bool {
        if !(self.is_driven()
            && self.motion.is_untouched()
            && self.sync.node.is_unchanged(&self.node()))
        {
            return false;
        }
        self.refresh_for_standing();
        let intent = self.abilities.intent;
        self.sync.rest.as_ref().is_some_and(|rest| rest.delta == delta && rest.intent == intent)
            && !self.must_always_tick()
            && self.abilities.is_undisturbed()
            && self.find_volumes() == NearbyVolumes::default()
    }

    fn is_world_unchanged(&mut self, zones: &ZoneReading) -> bool {
        self.sync.rest.as_ref().is_some_and(|rest| {
            rest.zones == *zones
                && !self.zones.has_changes()
                && self.physics.resting_contacts(&self.motion, self.last_move.ride())
                    == Some(rest.contacts)
        })
    }
}
