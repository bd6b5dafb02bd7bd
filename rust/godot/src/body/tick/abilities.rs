//! Phase 4: the abilities read the sensors, start and stop, and set the velocity and the facing.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::NearbyVolumes;
use gravity_core::frames::Ride;
use gravity_core::motion::UpSource;
use gravity_core::mover::{MoveMode, MoveRequest};

use super::{Caller, Tick, ground};
use crate::abilities::{AbilitySet, BodyParts, ScriptCall};
use crate::body::physics::query_with_filter;
use crate::body::{Aborted, Body, alive, seat, unbound};
use crate::engine::in_editor;
use crate::volumes::{self, VolumeQuery};

/// Callbacks that keep starting one another get this many turns in a tick. The rest waits.
const MAX_ROUNDS: usize = 4;
/// Two for each ability that a body can have. Only guards that keep replacing abilities ask more.
const MAX_GUARD_CALLS: usize = 512;
/// A tick of no length would divide by zero.
const MIN_DELTA: f32 = 1e-6;

/// What every step of the abilities is told in one tick.
struct Around {
    volumes: NearbyVolumes,
    engine_up: Vec3,
    delta: f32,
}

/// Returns what the mover is to do. `engine_up` is the up of Godot's own gravity at the body.
pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    ride: &Ride,
    engine_up: Vec3,
) -> Result<MoveRequest, Aborted> {
    let underfoot = ground::underfoot(this, ride)?;
    match tick.caller {
        Caller::MoveAndSlide => {
            let body = &mut *this.bind_mut();
            let volumes = enter_volumes(body);
            return Ok(body.abilities.plain_request(&volumes, underfoot));
        }
        Caller::MoveAndCollide | Caller::Peer => {
            return Ok(MoveRequest { mode: MoveMode::Held, ..MoveRequest::default() });
        }
        Caller::Driver | Caller::SimulateTick => {}
    }
    let tick = Tick { delta: tick.delta.max(MIN_DELTA), ..tick };
    let mut body = this.bind_mut();
    macro_rules! fit_shape {
        () => {
            if let Some(taller) = shrink_to_fit(&mut body) {
                unbound!(this, body, try_to_grow(this, ride, taller));
            }
        };
    }

    if body.abilities.needs_set_up() {
        unbound!(this, body, call_scripts(this, tick.delta, tick.fresh));
        let Body { abilities, log, .. } = &mut *body;
        abilities.check_rules(log);
    }
    let wants_to_stand = body.abilities.begin_tick(underfoot);
    let cramped = wants_to_stand && !unbound!(this, body, try_to_grow(this, ride, 1.0));
    if wants_to_stand && !cramped {
        body.abilities.end_crouch();
    }
    let around = &Around { volumes: enter_volumes(&mut body), engine_up, delta: tick.delta };
    for _ in 0..=MAX_GUARD_CALLS {
        let resolve = |set: &mut AbilitySet, it: BodyParts| set.resolve(it, cramped);
        let Some((guard, call)) = with_abilities(&mut body, around, resolve)? else { break };
        let allowed = unbound!(this, body, ask_guard(this, &call, tick));
        body.abilities.answer(guard, &call, allowed);
    }
    let apply_changes = |set: &mut AbilitySet, it: BodyParts| set.apply_changes(it, tick.fresh);
    if body.abilities.has_changes() {
        with_abilities(&mut body, around, apply_changes)?;
    }
    fit_shape!();
    with_abilities(&mut body, around, AbilitySet::update)?;
    for round in 1..=MAX_ROUNDS {
        if body.abilities.call_count() == 0 {
            break;
        }
        unbound!(this, body, call_scripts(this, tick.delta, tick.fresh));
        if round < MAX_ROUNDS && body.abilities.has_changes() {
            with_abilities(&mut body, around, apply_changes)?;
            fit_shape!();
        }
    }
    let node = body.node();
    let Body { seating, abilities, physics, hooks, .. } = &mut *body;
    if seating.follow_grip(&node, abilities.core(), physics) {
        physics.reset_filter(&node, hooks.can_collide().is_some());
    }
    if body.abilities.core().has_left_seat() {
        unbound!(this, body, seat::make_room(this, ride));
    }
    with_abilities(&mut body, around, |abilities, it| abilities.move_request(it, tick.fresh))
}

/// Resizes the body to `share` of its full height if there is room, and returns whether there is.
fn try_to_grow(this: &mut Gd<Body>, ride: &Ride, share: f32) -> Result<bool, Aborted> {
    let old = this.bind().physics.height_share();
    this.bind_mut().physics.set_height_share(share);
    let fits = share <= old || query_with_filter(this, ride, |mover, motion| mover.fits(motion))?;
    if !fits {
        this.bind_mut().physics.set_height_share(old);
    }
    Ok(fits)
}

/// Makes the calls that are queued now. Those that they queue wait for the next round. `delta` is
/// zero outside a tick.
fn call_scripts(this: &mut Gd<Body>, delta: f32, fresh: bool) -> Result<(), Aborted> {
    let id = this.instance_id_unchecked();
    let mut body = this.bind_mut();
    let (count, in_tick) = (body.abilities.call_count(), delta > 0.0);
    if count == 0 {
        return Ok(());
    }
    if in_tick {
        body.write_node();
    }
    let was_calling = body.abilities.set_calling(true);
    for _ in 0..count {
        let Some(call) = body.abilities.next_call() else { continue };
        drop(body);
        call.run(id, delta, fresh);
        body = alive(this)?.bind_mut();
    }
    body.abilities.set_calling(was_calling);
    if in_tick {
        body.adopt();
    }
    Ok(())
}

/// Returns the answer of a `_can_start` or a `_can_continue`.
fn ask_guard(this: &mut Gd<Body>, call: &ScriptCall, tick: Tick) -> Result<bool, Aborted> {
    let was_calling = {
        let mut body = this.bind_mut();
        body.write_node();
        body.abilities.set_calling(true)
    };
    let allowed = call.ask(this.instance_id_unchecked(), tick.delta, tick.fresh);
    let mut body = alive(this)?.bind_mut();
    body.abilities.set_calling(was_calling);
    body.adopt();
    Ok(allowed)
}

/// Follows `add_ability` or `remove_ability`. Inside a callback, the calls wait for its round to end.
pub fn set_up_abilities(this: &mut Gd<Body>) {
    let playing = this.is_inside_tree() && !in_editor();
    let due = {
        let Body { abilities, log, .. } = &mut *this.bind_mut();
        abilities.log_faults(log);
        playing && !abilities.is_calling() && abilities.needs_set_up()
    };
    if due {
        let _ = call_scripts(this, 0.0, true);
    }
}

#[inline]
fn with_abilities<T>(
    body: &mut Body,
    &Around { ref volumes, engine_up, delta }: &Around,
    step: impl FnOnce(&mut AbilitySet, BodyParts) -> T,
) -> Result<T, Aborted> {
    // The last step may have started or stopped an ability that modifies gravity.
    body.settings.gravity_scale = body.modified_gravity_scale();
    let Body { abilities, motion, settings, physics, log, .. } = body;
    // A wall walker's slopes are measured from the gravity that it would have without the surface.
    let is_on_surface = motion.up_source == UpSource::Surface && motion.own_gravity_up.is_none();
    let ambient_up = if is_on_surface { engine_up } else { motion.gravity_up() };
    let shape = physics.shape().ok_or(Aborted)?;
    Ok(step(abilities, BodyParts { motion, settings, shape, volumes, ambient_up, delta, log }))
}

/// Resizes the shape to the height that the abilities ask for, which a restore or the profile may have
/// changed. A greater height needs room, so it is returned instead.
#[inline]
fn shrink_to_fit(Body { abilities, physics, .. }: &mut Body) -> Option<f32> {
    let share = abilities.settle_height_share();
    if share > physics.height_share() {
        return Some(share);
    }
    physics.set_height_share(share);
    None
}

/// As `find_volumes`, with the seat that a script has chosen. It also has the wind act on the body.
#[inline]
fn enter_volumes(body: &mut Body) -> NearbyVolumes {
    let mut volumes = find_volumes(body);
    if let Some(seat) = body.abilities.core().chosen_seat() {
        volumes.seat = body.physics.frame(seat);
    }
    if volumes.wind != Vec3::ZERO {
        body.motion.forces.acceleration += volumes.wind;
    }
    volumes
}

/// The ladder, water, seat and wind that the body is at.
#[inline]
pub fn find_volumes(body: &Body) -> NearbyVolumes {
    let Body { abilities, motion, physics, .. } = body;
    let Some(shape) = physics.shape() else { return NearbyVolumes::default() };
    let (node, claim) = (&body.base().clone().upcast(), abilities.claim());
    volumes::find(&VolumeQuery { node, abilities: abilities.core(), motion, shape, claim })
}
