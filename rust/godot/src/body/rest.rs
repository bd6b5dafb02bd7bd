//! Skips the ticks of a body at rest.
//!
//! A tick is a function of the state and of what it reads. So once a tick has changed nothing,
//! nor will the next, until one of those differs. A body at rest reads them all on every tick, the
//! world round it too, and so wakes in the very tick that would have moved it.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::{Checkpoint, Intent};
use gravity_core::motion::Motion;
use gravity_core::mover::{self, MoveReport};
use gravity_core::world::ColliderKind;
use gravity_core::zones::ZoneReading;

use super::GravityCharacterBody3D;
use crate::abilities;
use crate::space::Heard;

/// What the tick that changed nothing read. Settings and shapes end the rest as they are read.
pub struct Rest {
    delta: f32,
    intent: Intent,
    zones: ZoneReading,
    heard: Heard,
}

/// Whether the driver may skip this tick, as it also must if a zone's script has freed the body.
#[inline]
pub fn lasts(this: &mut Gd<GravityCharacterBody3D>, delta: f32) -> bool {
    let mut body = this.bind_mut();
    if body.rest.is_none() {
        return false;
    }
    if body.is_as_left(delta) {
        let mut zones = ZoneReading::default();
        if let Some((visitor, question)) = body.zones_to_ask() {
            drop(body);
            let scripted;
            (zones, scripted) = visitor.read(this.instance_id_unchecked(), &question);
            if scripted && !this.is_instance_valid() {
                return true;
            }
            body = this.bind_mut();
        }
        if body.is_world_as_left(&zones) {
            return true;
        }
    }
    body.rest = None;
    false
}

impl GravityCharacterBody3D {
    /// Begins to watch a tick that may turn out to change nothing.
    pub(super) fn watch_for_rest(&mut self) -> Option<Checkpoint> {
        if self.motion.real_velocity != Vec3::ZERO
            || self.motion.floor().is_none()
            || self.reads_the_unknown()
        {
            return None;
        }
        self.space.as_mut()?.listen();
        self.locomotion.mark()
    }

    /// Lets the body rest if the watched tick, which is now over, changed nothing.
    pub(super) fn try_to_rest(
        &mut self,
        (motion, abilities): (&Motion, &Checkpoint),
        zones: &ZoneReading,
        report: &MoveReport,
        delta: f32,
    ) {
        let Some(heard) = self.space.as_mut().and_then(|space| space.take_heard()) else { return };
        // A rigid floor takes the body's weight on every tick.
        let held = self.ride.collider.is_some_and(|floor| floor.kind != ColliderKind::Rigid);
        if held
            && report.outcome == Default::default()
            && self.base_floor.1 == 0
            && self.motion.is_identical(motion)
            && self.locomotion.try_to_rest(abilities)
        {
            self.motion.watch();
            let intent = self.locomotion.intent;
            self.rest = Some(Box::new(Rest { delta, intent, zones: *zones, heard }));
        }
    }

    /// Whether a tick depends on answers that only a tick can get.
    fn reads_the_unknown(&self) -> bool {
        self.virtuals.as_ref().is_some_and(|virtuals| virtuals.gravity_up.is_some())
            || self.space.as_ref().is_none_or(|space| space.filters)
            || (self.alignment_enabled && self.align_to_engine_gravity)
    }

    fn is_as_left(&mut self, delta: f32) -> bool {
        if !(self.is_driven() && self.motion.is_untouched() && self.shows_what_was_written()) {
            return false;
        }
        self.refresh_for_standing();
        let intent = self.locomotion.intent;
        self.rest.as_ref().is_some_and(|rest| rest.delta == delta && rest.intent == intent)
            && !self.reads_the_unknown()
            && abilities::is_as_left(self)
    }

    fn is_world_as_left(&mut self, zones: &ZoneReading) -> bool {
        let (Some(rest), Some(space), Some(shape)) =
            (&self.rest, &mut self.space, self.shapes.shape())
        else {
            return false;
        };
        if rest.zones != *zones
            || self.visitor.has_changes()
            || !mover::is_floor_still(&self.motion, &self.ride, space)
        {
            return false;
        }
        space.listen();
        mover::repeat_resting_query(&self.motion, shape, space);
        space.take_heard() == Some(rest.heard)
    }
}
