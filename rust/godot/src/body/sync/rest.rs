//! Skips the ticks of a body at rest.
//!
//! A tick is a function of the state and of what it reads. So once a tick has changed nothing,
//! nor will the next, until one of those differs. A body at rest reads them all on every tick, the
//! world round it too, and so wakes in the very tick that would have moved it.

use std::cell::Cell;

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::{Intent, NearbyVolumes, StateCopy};
use gravity_core::motion::Motion;
use gravity_core::mover::{self, MoveReport};
use gravity_core::up::{EngineGravity, Sources};
use gravity_core::world::ColliderKind;
use gravity_core::zones::ZoneReading;

use crate::body::tick::{self, Caller, Tick};
use crate::body::{Aborted, Body, unbound};
use crate::convert::ToEngine;
use crate::space::Surroundings;

/// What the tick that changed nothing read. Settings and shapes end the rest as they are read.
pub struct Rest {
    tick: Tick,
    /// The node's as the tick began. A script that moves the body itself adds gravity each time.
    velocity: Vec3,
    intent: Intent,
    zones: ZoneReading,
    engine: EngineGravity,
    surroundings: Surroundings,
}

thread_local! {
    static SKIPPED: Cell<u32> = const { Cell::new(0) };
}

/// How many ticks have been skipped since the last call.
pub fn take_skipped_count() -> u32 {
    SKIPPED.take()
}

/// Returns whether this tick, which is due, may be skipped.
#[inline]
pub fn continues(this: &mut Gd<Body>, tick: Tick) -> Result<bool, Aborted> {
    let mut body = this.bind_mut();
    if body.is_undisturbed(tick) {
        let zones = match body.read_unscripted_zones() {
            Some(zones) => zones,
            None => unbound!(this, body, tick::read_scripted_zones(this)),
        };
        if body.is_world_unchanged(&zones) {
            body.finish_skipped_tick();
            SKIPPED.set(SKIPPED.get().wrapping_add(1));
            return Ok(true);
        }
    }
    body.sync.rest = None;
    Ok(false)
}

impl Body {
    pub(in crate::body) fn is_resting(&self) -> bool {
        self.sync.rest.is_some()
    }

    /// Begins to watch a tick that may turn out to change nothing.
    #[inline]
    pub(in crate::body) fn watch_for_rest(&mut self, tick: Tick) -> Option<StateCopy> {
        let is_still = self.motion.real_velocity == Vec3::ZERO && self.motion.floor().is_some();
        let may_rest = is_still
            && tick.fresh
            && tick.caller != Caller::MoveAndCollide
            && !self.must_always_tick();
        let runs_abilities = tick.caller != Caller::MoveAndSlide;
        let checkpoint = may_rest.then(|| self.abilities.copy_state(runs_abilities)).flatten();
        self.physics.set_recording(checkpoint.is_some());
        checkpoint
    }

    /// Lets the body rest if the watched tick, which is now over, changed nothing.
    pub(in crate::body) fn try_to_rest(
        &mut self,
        (start, abilities): (&Motion, &StateCopy),
        sources: &Sources,
        report: &MoveReport,
        tick: Tick,
    ) {
        let mut next_start = *self.motion;
        mover::adopt_velocity(&mut next_start, start.velocity);
        // A rigid floor takes the body's weight on every tick.
        if let Some(floor) = self.last_move.ride().collider
            && floor.kind != ColliderKind::Rigid
            && report.outcome == Default::default()
            && self.sync.stock.is_floor_flag_settled()
            && next_start.is_identical(start)
            && self.abilities.try_to_rest(abilities)
            && let Some(surroundings) = self.physics.end_recording(floor)
        {
            self.motion.watch();
            let (velocity, intent) = (start.velocity, self.abilities.intent);
            let Sources { zones, engine, .. } = *sources;
            self.sync.rest =
                Some(Box::new(Rest { tick, velocity, intent, zones, engine, surroundings }));
        }
        self.physics.set_recording(false);
    }

    /// Whether a tick depends on answers that only a tick can get.
    fn must_always_tick(&self) -> bool {
        self.hooks.gravity_up().is_some() || self.physics.has_filter()
    }

    /// Whether no script has changed anything that a tick reads.
    fn is_undisturbed(&mut self, tick: Tick) -> bool {
        let Some(rest) = &self.sync.rest else { return false };
        if !(rest.tick == tick
            && !self.sync.collide.was_called()
            && rest.intent == self.abilities.intent
            && self.motion.is_untouched()
            && self.sync.node.is_in_place(&self.node(), rest.velocity.engine()))
        {
            return false;
        }
        let tries_to_move = rest.velocity != Vec3::ZERO || rest.intent.movement != Vec3::ZERO;
        if tries_to_move {
            let settings = self.settings;
            self.read_settings_for_moving();
            if settings != self.settings {
                return false;
            }
        }
        self.refresh_for_standing();
        self.is_resting()
            && !self.must_always_tick()
            && self.abilities.is_undisturbed()
            && self.find_volumes() == NearbyVolumes::default()
    }

    fn is_world_unchanged(&mut self, zones: &ZoneReading) -> bool {
        let engine = self.engine_gravity(zones);
        self.sync.rest.as_ref().is_some_and(|rest| {
            rest.zones == *zones
                && rest.engine == engine
                && !self.zones.has_changes()
                && self.physics.is_unchanged(
                    &rest.surroundings,
                    &self.motion,
                    self.last_move.ride(),
                )
        })
    }

    /// Does the little that the tick would have done.
    fn finish_skipped_tick(&mut self) {
        let Some(Rest { tick, velocity, .. }) = self.sync.rest.as_deref() else { return };
        if *velocity != self.motion.velocity {
            self.node().set_velocity(self.motion.velocity.engine());
        }
        if tick.caller != Caller::Driver {
            self.note_predicted();
        }
    }
}
