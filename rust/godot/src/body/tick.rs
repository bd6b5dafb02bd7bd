//! One tick of a body: the core's phases, with scripts called between them while it is unbound.

use std::cell::RefCell;

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::motion::{Frame, Motion};
use gravity_core::mover::{self, Contacts, Mover, Order, Report, Ride};
use gravity_core::up::{self, Sources};
use gravity_core::zones::Reading;

use super::filter::vetted;
use super::signals::{self, Owed};
use super::{GravityCharacterBody3D, restore, scripted};
use crate::convert::{ToCore, ToEngine};
use crate::space::Space;
use crate::zones::{Question, Visitor};
use crate::{abilities, zones};

thread_local! {
    /// Hundreds of contacts on a fine mesh, kept once for all bodies.
    static CONTACTS: RefCell<Contacts> = RefCell::default();
}

/// Who asks for the tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drive {
    Driver,
    /// `simulate_tick`.
    Script,
    /// `move_and_slide`: the script has set the velocity, and no ability runs.
    Velocity,
}

/// What the first phase finds, for the calls that follow it.
struct Begun {
    before: Motion,
    last_rotation: Quat,
    zones: Option<(Visitor, Question)>,
    script: Option<(StringName, Vec3)>,
}

pub fn run(this: &mut Gd<GravityCharacterBody3D>, drive: Drive, delta: f32, fresh: bool) {
    let Some(begun) = this.bind_mut().begin(drive, delta) else {
        return restore::follow(this, drive);
    };
    if drive != Drive::Driver {
        zones::begin_pass();
        abilities::begin_pass();
    }
    match phases(this, &begun, drive, delta, fresh) {
        Some(owed) if fresh => signals::send(this, owed),
        None if this.is_instance_valid() => this.bind_mut().ticking = false,
        _ => {}
    }
}

/// Nothing if a script freed the body, or took it out of its world, on the way.
fn phases(
    this: &mut Gd<GravityCharacterBody3D>,
    begun: &Begun,
    drive: Drive,
    delta: f32,
    fresh: bool,
) -> Option<Owed> {
    let script =
        begun.script.as_ref().and_then(|(method, up)| scripted::gravity_up(this, method, *up));
    if begun.script.is_some() && !this.is_instance_valid() {
        return None;
    }
    let zones = begun.zones.as_ref().map_or_else(Reading::default, |(visitor, question)| {
        visitor.read(&this.clone().upcast(), question)
    });
    if zones.inside && !this.is_instance_valid() {
        return None;
    }
    vetted(
        this,
        |body, motion| body.align(motion, script, zones, drive, delta),
        |body, motion, ()| body.motion = motion,
    )?;

    let order = match drive {
        Drive::Velocity => Order::default(),
        _ => abilities::run(this, delta, fresh)?,
    };
    vetted(
        this,
        |body, motion| {
            body.with_mover(zones.carrier, begun.last_rotation, |mover| {
                mover.advance(motion, &order, delta)
            })
        },
        |body, motion, report| body.finish(&begun.before, motion, &report, drive, delta, fresh),
    )
}

impl GravityCharacterBody3D {
    /// Adopts what scripts have written, and rides the floor.
    fn begin(&mut self, drive: Drive, delta: f32) -> Option<Begun> {
        if drive == Drive::Driver {
            if !self.running || self.process_callback == Self::PROCESS_CALLBACK_MANUAL {
                return None;
            }
        } else if !self.may_tick_by_hand(delta) {
            return None;
        }
        if delta == 0.0 {
            return None;
        }
        self.resume(drive)?;
        self.refresh();
        let before = self.motion;
        let (hull, space) = (self.shapes.hull()?, self.space.as_mut()?);
        self.ticking = true;
        self.age = self.age.saturating_add(1);
        self.ride = mover::ride(&mut self.motion, &self.settings, hull, space, delta);

        let question = Question {
            space: space.rid,
            centre: self.motion.centre(hull),
            layers: self.filter.layers,
            on_floor: self.motion.floor().is_some(),
            dominant: self.motion.dominant_zone,
        };
        let zones = if self.alignment_enabled && self.align_to_zones {
            Some((self.visitor.clone(), question))
        } else {
            self.visitor.clear();
            None
        };
        let script = self.virtuals.as_ref().and_then(|virtuals| virtuals.gravity_up.clone());
        let script =
            script.filter(|_| self.alignment_enabled).map(|method| (method, self.motion.target_up));
        if self.ride.shift != Vec3::ZERO && script.is_some() {
            self.publish();
        }
        Some(Begun { before, last_rotation: self.motion.pose.rotation, zones, script })
    }

    fn may_tick_by_hand(&mut self, delta: f32) -> bool {
        if self.ticking {
            self.complain("nested", "It was told to move from inside its own tick, which is ignored. Set velocity there, or move it from a signal handler.");
        } else if !self.in_world {
            if !godot::classes::Engine::singleton().is_editor_hint() {
                self.complain(
                    "outside",
                    "It was told to move while outside the scene tree. Add it to the tree first.",
                );
            }
        } else if self.amount("delta", delta).is_some() {
            self.process_callback = Self::PROCESS_CALLBACK_MANUAL;
            return true;
        }
        false
    }

    fn align(
        &mut self,
        motion: &mut Motion,
        script: Option<Vec3>,
        zones: Reading,
        drive: Drive,
        delta: f32,
    ) -> Option<()> {
        let engine =
            (self.alignment_enabled && self.align_to_engine_gravity).then(|| self.engine_gravity());
        let steering =
            if drive == Drive::Velocity { motion.velocity } else { self.locomotion.move_intent };
        let sources = Sources { script, zones, engine, default_pull: self.default_pull, steering };
        let space = self.space.as_mut()?;
        if let Some(carrier) = zones.carrier {
            space.introduce(carrier.node, || {
                self.visitor.zones().iter_shared().map(Gd::upcast).collect()
            });
        }
        mover::change_carrier(motion, &self.ride, zones.carrier, delta);
        up::align(motion, &self.settings, self.shapes.hull()?, space, &sources, delta);
        Some(())
    }

    /// Godot's own gravity at the body, which the engine works out as it steps.
    fn engine_gravity(&mut self) -> Vec3 {
        /// The engine has no figure for a body until it has stepped it and found its areas.
        const STEPS_TO_SETTLE: u8 = 3;
        let gravity = self.base().get_gravity().core();
        // Godot Physics does not step a character that has not been moved.
        let transform = self.base().get_global_transform();
        if let Some(space) = &mut self.space {
            space.wake(transform);
        }
        let unknown = gravity == Vec3::ZERO && self.age <= STEPS_TO_SETTLE;
        if unknown || !gravity.is_finite() {
            self.motion.target_up * -self.motion.pull
        } else {
            gravity
        }
    }

    pub(super) fn with_mover<T>(
        &mut self,
        carrier: Option<Frame>,
        last_rotation: Quat,
        job: impl FnOnce(&mut Mover<Space>) -> T,
    ) -> Option<T> {
        let (world, hull, settings) = (self.space.as_mut()?, self.shapes.hull()?, &self.settings);
        let ride = if self.ticking { self.ride } else { Ride::default() };
        CONTACTS.with_borrow_mut(|contacts| {
            Some(job(&mut Mover { world, hull, settings, contacts, ride, carrier, last_rotation }))
        })
    }

    fn finish(
        &mut self,
        before: &Motion,
        motion: Motion,
        report: &Report,
        drive: Drive,
        delta: f32,
        fresh: bool,
    ) -> Owed {
        self.ticking = false;
        if motion.pose.origin.is_finite()
            && motion.pose.rotation.is_finite()
            && motion.velocity.is_finite()
        {
            self.motion = motion;
        } else {
            self.complain("overflow", "Its speed or gravity is too great to move by, so it is stopped. Check velocity, gravity_scale and the zones' pull.");
            self.motion = Motion { velocity: Vec3::ZERO, ..*before };
        }
        match drive {
            Drive::Velocity => self.locomotion.observe(before, &self.motion),
            _ => self.locomotion.after_move(&self.motion, &report.outcome, delta),
        }
        self.last_delta = delta;
        self.publish();
        if fresh {
            self.step_offset += report.step_lift;
            if let Some(space) = &mut self.space {
                for push in &report.pushes {
                    space.push(push.collider, push.point.engine(), push.impulse.engine());
                }
            }
            self.show_floor_to_base_class();
        }
        self.owe(before, report, fresh)
    }
}
