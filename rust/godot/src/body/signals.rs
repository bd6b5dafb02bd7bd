//! Sends a tick's signals, once it is over. Any handler may free the body.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::mover::{Collision, MoveOutcome, MoveReport, SurfaceKind};
use smallvec::SmallVec;

use super::{GravityCharacterBody3D, GravityContact3D};
use crate::abilities;
use crate::convert::ToEngine;
use crate::zones::{ZoneEvent, ZoneTracker};

/// `gravity_up_changed` waits for a change of more than this.
const UP_CHANGE: f32 = 0.001;

/// What a body has announced, so that only changes are sent.
pub struct Announced {
    up: Option<Vec3>,
    touching: SmallVec<[(Option<u64>, SurfaceKind); 2]>,
    /// A script called `teleport_to` in the middle of a tick.
    pub teleport_owed: bool,
    /// A body on a planet has a new up on every tick, and sending it to nobody is not free.
    up_signal: StringName,
}

impl Default for Announced {
    fn default() -> Self {
        Self {
            up: None,
            touching: SmallVec::new(),
            teleport_owed: false,
            up_signal: "gravity_up_changed".into(),
        }
    }
}

pub struct Owed {
    teleported: bool,
    visitor: ZoneTracker,
    up: Option<Vec3>,
    left_floor: bool,
    outcome: MoveOutcome,
    contacts: Vec<Gd<GravityContact3D>>,
}

impl GravityCharacterBody3D {
    /// Keeps the move's contacts, and lists the signals that the tick owes, if any.
    pub(super) fn owe(
        &mut self,
        before: &Motion,
        report: &MoveReport,
        fresh: bool,
    ) -> Option<Owed> {
        self.collisions.clear();
        report.collisions.iter().for_each(|touch| self.collisions.push(*touch));
        self.slides = None;
        let teleported = std::mem::take(&mut self.announced.teleport_owed);
        if !fresh {
            return None;
        }
        let up = self.motion.gravity_up();
        let last_up = self.announced.up.get_or_insert(before.gravity_up());
        let turned = last_up.distance_squared(up) > UP_CHANGE * UP_CHANGE;
        if turned {
            *last_up = up;
        }
        let heard = turned && self.base().has_connections(&self.announced.up_signal);

        let contacts = self.new_contacts(&report.collisions);
        let left_floor = before.floor().is_some() && self.motion.floor().is_none() && !teleported;
        let MoveOutcome { landed, stepped, .. } = report.outcome;
        let any = teleported
            || heard
            || left_floor
            || landed.is_some()
            || stepped.is_some()
            || !contacts.is_empty()
            || self.visitor.has_changes()
            || self.locomotion.has_news();
        any.then(|| Owed {
            teleported,
            visitor: self.visitor.clone(),
            up: heard.then_some(up),
            left_floor,
            outcome: report.outcome,
            contacts,
        })
    }

    /// The touches that have begun, if anything listens for them.
    fn new_contacts(&mut self, collisions: &[Collision]) -> Vec<Gd<GravityContact3D>> {
        let key = |touch: &Collision| (touch.collider.map(|collider| collider.handle), touch.side);
        let mut contacts = Vec::new();
        if collisions.iter().map(key).eq(self.announced.touching.iter().copied()) {
            return contacts;
        }
        for touch in collisions {
            if touch.collider.is_some() && !self.announced.touching.contains(&key(touch)) {
                self.announced.touching.push(key(touch));
                if self.base().has_connections("contact_made") {
                    contacts.push(self.contact(touch));
                }
            }
        }
        self.announced.touching.retain(|old| collisions.iter().any(|touch| key(touch) == *old));
        contacts
    }

    pub(super) fn contact(&mut self, touch: &Collision) -> Gd<GravityContact3D> {
        let known = touch
            .collider
            .zip(self.space.as_mut())
            .and_then(|(collider, space)| space.known(collider));
        Gd::from_object(GravityContact3D {
            collider: known.map(|known| known.node.instance_id()),
            position: touch.point.engine(),
            normal: touch.normal.engine(),
        })
    }
}

pub fn send(this: &mut Gd<GravityCharacterBody3D>, owed: Owed) {
    macro_rules! emit {
        ($signal:ident($($argument:expr),*)) => {{
            this.signals().$signal().emit($($argument),*);
            if !this.is_instance_valid() {
                return;
            }
        }};
    }
    if owed.teleported {
        emit!(teleported());
    }
    if !send_zone_changes(this, &owed.visitor) {
        return;
    }
    if let Some(up) = owed.up {
        emit!(gravity_up_changed(up.engine()));
    }
    if owed.left_floor {
        emit!(left_floor());
    }
    for contact in &owed.contacts {
        emit!(contact_made(contact));
    }
    if let Some((impact_speed, fall_height)) = owed.outcome.landed {
        emit!(landed(impact_speed, fall_height));
    }
    if let Some(height) = owed.outcome.stepped {
        emit!(floor_stepped(height));
    }
    abilities::announce(this);
}

/// Says whether the body still exists.
pub fn send_zone_changes(this: &mut Gd<GravityCharacterBody3D>, visitor: &ZoneTracker) -> bool {
    while let Some(change) = visitor.next_change() {
        match change {
            ZoneEvent::Entered(zone) => this.signals().zone_entered().emit(zone.as_ref()),
            ZoneEvent::Exited(zone) => this.signals().zone_exited().emit(zone.as_ref()),
            ZoneEvent::Dominant(zone) => this.signals().dominant_zone_changed().emit(zone.as_ref()),
        }
        if !this.is_instance_valid() {
            return false;
        }
    }
    true
}
