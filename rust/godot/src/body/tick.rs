//! One tick of a body: the core's phases, with scripts called between them while it is unbound.

use std::cell::RefCell;

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::abilities::Checkpoint;
use gravity_core::motion::{Frame, Motion};
use gravity_core::mover::{self, Contacts, MoveReport, MoveRequest, Mover, Ride};
use gravity_core::up::{self, Sources};
use gravity_core::zones::ZoneReading;

use super::filter::vetted;
use super::signals::{self, Owed};
use super::{GravityCharacterBody3D, restore, scripted};
use crate::convert::{ToCore, ToEngine};
use crate::space::Space;
use crate::zones::{ZoneQuery, ZoneTracker};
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
    zones: Option<(ZoneTracker, ZoneQuery)>,
    script: Option<(StringName, Vec3)>,
    /// The abilities as they were, if the body may come to rest.
    mark: Option<Checkpoint>,
}

pub fn run(this: &mut Gd<GravityCharacterBody3D>, drive: Drive, delta: f32, fresh: bool) {
    let mut body = this.bind_mut();
    if body.get_ready(drive, delta).is_none() {
        drop(body);
        return restore::follow(this, drive);
    }
    let begun = body.begin(drive, delta);
    drop(body);
    if drive != Drive::Driver {
        zones::begin_pass();
        abilities::begin_pass();
    }
    match phases(this, &begun, drive, delta, fresh) {
        Some(Some(owed)) => signals::send(this, owed),
        None if this.is_instance_valid() => this.bind_mut().ticking = false,
        _ => {}
    }
}

/// Gives the signals that are owed, if any are. Nothing if a script freed the body, or took it out
/// of its world, on the way.
fn phases(
    this: &mut Gd<GravityCharacterBody3D>,
    begun: &Begun,
    drive: Drive,
    delta: f32,
    fresh: bool,
) -> Option<Option<Owed>> {
    let script =
        begun.script.as_ref().and_then(|(method, up)| scripted::gravity_up(this, method, *up));
    if begun.script.is_some() && !this.is_instance_valid() {
        return None;
    }
    let (zones, scripted) = match &begun.zones {
        Some((visitor, question)) => visitor.read(this.instance_id_unchecked(), question),
        None => Default::default(),
    };
    if scripted && !this.is_instance_valid() {
        return None;
    }
    let carrier = zones.carrier;
    let mut body = this.bind_mut();
    let sources = body.find_sources(script, zones, drive, delta)?;
    if sources.may_sweep(&body.settings) {
        drop(body);
        let align = |body: &mut GravityCharacterBody3D, motion: &mut Motion| {
            let (shape, space) = (body.shapes.shape()?, body.space.as_mut()?);
            up::align(motion, &body.settings, shape, space, &sources, delta);
            Some(())
        };
        vetted(this, align, |body, motion, ()| *body.motion = *motion)?;
    } else {
        let GravityCharacterBody3D { motion, settings, shapes, space, .. } = &mut *body;
        up::align(motion, settings, shapes.shape()?, space.as_mut()?, &sources, delta);
        drop(body);
    }

    let order = match drive {
        Drive::Velocity => MoveRequest::default(),
        _ => abilities::run(this, delta, fresh)?,
    };
    let report = RefCell::new(MoveReport::default());
    vetted(
        this,
        |body, motion| {
            body.with_mover(carrier, begun.last_rotation, |mover| {
                mover.advance(motion, &order, delta, &mut report.borrow_mut())
            })
        },
        |body, motion, ()| {
            let report = &*report.borrow();
            body.finish(&begun.before, motion, report, drive, delta, fresh);
            let owed = body.owe(&begun.before, report, fresh);
            if let Some(mark) = &begun.mark {
                body.try_to_rest((&begun.before, mark), &sources.zones, report, delta);
            }
            owed
        },
    )
}

impl GravityCharacterBody3D {
    pub(super) fn is_driven(&self) -> bool {
        self.running && self.process_callback != Self::PROCESS_CALLBACK_MANUAL
    }

    /// Adopts what scripts have written. Gives nothing if there is to be no tick.
    fn get_ready(&mut self, drive: Drive, delta: f32) -> Option<()> {
        let due =
            if drive == Drive::Driver { self.is_driven() } else { self.may_tick_by_hand(delta) };
        if !due || delta == 0.0 {
            return None;
        }
        self.resume(drive)?;
        self.refresh();
        (self.shapes.shape().is_some() && self.space.is_some()).then_some(())
    }

    /// Rides the floor.
    fn begin(&mut self, drive: Drive, delta: f32) -> Begun {
        let before = *self.motion;
        let mark = if drive == Drive::Driver { self.watch_for_rest() } else { None };
        self.ticking = true;
        self.age = self.age.saturating_add(1);
        if let (Some(shape), Some(space)) = (self.shapes.shape(), &mut self.space) {
            self.ride = mover::ride(&mut self.motion, &self.settings, shape, space, delta);
        }
        if self.motion.platform_velocity != Vec3::ZERO {
            self.read_platform_on_leave();
        }
        let script = self.virtuals.as_ref().and_then(|virtuals| virtuals.gravity_up.clone());
        let script =
            script.filter(|_| self.alignment_enabled).map(|method| (method, self.motion.target_up));
        if self.ride.shift != Vec3::ZERO && script.is_some() {
            self.publish();
        }
        let (zones, last_rotation) = (self.zones_to_ask(), self.motion.pose.rotation);
        Begun { before, last_rotation, zones, script, mark }
    }

    /// Nothing if the body takes no notice of zones, and then it is in none.
    pub(super) fn zones_to_ask(&self) -> Option<(ZoneTracker, ZoneQuery)> {
        if !(self.alignment_enabled && self.align_to_zones) {
            self.visitor.clear();
            return None;
        }
        Some((self.visitor.clone(), self.zone_question(self.filter.layers)?))
    }

    pub(super) fn zone_question(&self, layers: u32) -> Option<ZoneQuery> {
        Some(ZoneQuery {
            space: self.space.as_ref()?.rid,
            centre: self.motion.centre(self.shape()?),
            layers,
            on_floor: self.motion.floor().is_some(),
            dominant: self.motion.dominant_zone,
        })
    }

    fn may_tick_by_hand(&mut self, delta: f32) -> bool {
        if self.ticking {
            self.error_once("nested", "It was told to move from inside its own tick, which is ignored. Set velocity there, or move it from a signal handler.");
        } else if !self.in_world {
            if !godot::classes::Engine::singleton().is_editor_hint() {
                self.error_once(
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

    /// Gathers what says which way is up, and hands the body to the zone that carries it.
    fn find_sources(
        &mut self,
        script: Option<Vec3>,
        zones: ZoneReading,
        drive: Drive,
        delta: f32,
    ) -> Option<Sources> {
        let engine =
            (self.alignment_enabled && self.align_to_engine_gravity).then(|| self.engine_gravity());
        let steering = if drive == Drive::Velocity {
            self.motion.velocity
        } else {
            self.locomotion.intent.movement
        };
        if let Some(carrier) = zones.carrier {
            self.space.as_mut()?.introduce(carrier.node, || {
                self.visitor.zones().iter_shared().map(Gd::upcast).collect()
            });
        }
        mover::change_carrier(&mut self.motion, &self.ride, zones.carrier, delta);
        Some(Sources { script, zones, engine, default_pull: self.default_pull, steering })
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
        let (world, shape, settings) = (self.space.as_mut()?, self.shapes.shape()?, &self.settings);
        let ride = if self.ticking { &self.ride } else { &Ride::NONE };
        CONTACTS.with_borrow_mut(|contacts| {
            Some(job(&mut Mover { world, shape, settings, contacts, ride, carrier, last_rotation }))
        })
    }

    fn finish(
        &mut self,
        before: &Motion,
        motion: &Motion,
        report: &MoveReport,
        drive: Drive,
        delta: f32,
        fresh: bool,
    ) {
        self.ticking = false;
        if motion.pose.origin.is_finite()
            && motion.pose.rotation.is_finite()
            && motion.velocity.is_finite()
        {
            *self.motion = *motion;
        } else {
            self.error_once("overflow", "Its speed or gravity is too great to move by, so it is stopped. Check velocity, gravity_scale and the zones' pull.");
            *self.motion = Motion { velocity: Vec3::ZERO, ..*before };
        }
        match drive {
            Drive::Velocity => self.locomotion.after_own_move(before, &self.motion, delta),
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
    }
}
