//! Runs a body's abilities for one tick, with scripts called between the core's phases.

use std::cell::RefCell;

use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use gravity_core::abilities::{Abilities, Change, Label, NearbyVolumes, Tick};
use gravity_core::mover::MoveRequest;

use super::script::Callback;
use super::{Locomotion, Owed, places};
use crate::body::GravityCharacterBody3D;

type Body = GravityCharacterBody3D;

thread_local! {
    /// Room for one phase's changes, kept once for all bodies.
    static CHANGES: RefCell<Vec<(Change, Label)>> = const { RefCell::new(Vec::new()) };
}

/// Callbacks that keep starting one another get this many turns in a tick. The rest waits.
const ROUNDS: usize = 4;
/// A tick of no length would divide by zero.
const SHORTEST_TICK: f32 = 1e-6;

/// Reads the sensors and resolves the abilities, which set the body's velocity and facing. It is
/// called with the body unbound, and gives nothing if a callback freed the body.
pub fn run(body: &mut Gd<Body>, delta: f32, fresh: bool) -> Option<MoveRequest> {
    let delta = delta.max(SHORTEST_TICK);
    let mut bound = body.bind_mut();
    bound.locomotion.sync();
    if bound.locomotion.roster.unchecked || !bound.locomotion.calls.is_empty() {
        bound.locomotion.attach();
        drop(bound);
        call_scripts(body, delta, fresh)?;
        bound = body.bind_mut();
        if std::mem::take(&mut bound.locomotion.roster.unchecked) {
            tell_faults(&bound);
            tell_doubts(&bound);
        }
    }
    let places = &step(&mut bound, delta, fresh);
    for round in 1.. {
        if bound.locomotion.calls.is_empty() {
            break;
        }
        drop(bound);
        call_scripts(body, delta, fresh)?;
        bound = body.bind_mut();
        if round == ROUNDS {
            break;
        }
        if bound.locomotion.core.has_changes() {
            take_changes(&mut bound, places, delta, fresh);
            fit_shape(&mut bound);
        }
    }
    let order = phase(&mut bound, places, delta, |core, tick| core.order(tick));
    if !fresh {
        bound.locomotion.owed.clear();
    } else if bound.locomotion.core.jumped() {
        bound.locomotion.owed.push_back(Owed::Jumped);
    }
    Some(order.unwrap_or_default())
}

/// Runs a phase of the core, unless the body has no shape.
#[inline]
fn phase<T>(
    body: &mut Body,
    places: &NearbyVolumes,
    delta: f32,
    work: impl FnOnce(&mut Abilities, &mut Tick) -> T,
) -> Option<T> {
    let shape = body.shape()?;
    let height = body.locomotion.core.standing_height(shape);
    let feet = shape.centre - Vec3::Y * 0.5 * shape.height;
    let Body { motion, settings, locomotion: Locomotion { core, intent, .. }, .. } = body;
    Some(work(core, &mut Tick { motion, settings, height, feet, intent, places, delta }))
}

/// Gives the places that the body is at in this tick.
fn step(body: &mut Body, delta: f32, fresh: bool) -> NearbyVolumes {
    let stands = body.locomotion.core.begin();
    let cramped = stands && !body.set_crouch(1.0);
    if stands && !cramped {
        body.locomotion.core.set_crouched(false);
    }
    let places = &places::find(body);
    body.locomotion.at_a_place = *places != NearbyVolumes::default();
    phase(body, places, delta, |core, tick| core.resolve(tick, cramped));
    if body.locomotion.core.has_changes() {
        take_changes(body, places, delta, fresh);
    }
    fit_shape(body);
    phase(body, places, delta, |core, tick| core.update(tick));
    if !body.locomotion.roster.own.is_empty() {
        let mut calls = std::mem::take(&mut body.locomotion.calls);
        calls.extend(body.locomotion.updated().map(|own| (own.clone(), Callback::Update)));
        body.locomotion.calls = calls;
    }
    *places
}

/// Whether the abilities of a body at rest have the rules and the state that they had, and no place.
pub fn is_as_left(body: &mut Body) -> bool {
    body.locomotion.sync();
    body.locomotion.core.is_untouched() && places::find(body) == NearbyVolumes::default()
}

fn take_changes(body: &mut Body, places: &NearbyVolumes, delta: f32, fresh: bool) {
    CHANGES.with_borrow_mut(|changes| {
        if phase(body, places, delta, |core, tick| core.take_changes(tick, changes)).is_none() {
            return;
        }
        let locomotion = &mut body.locomotion;
        locomotion.attach();
        for &(change, label) in &*changes {
            if fresh {
                locomotion.owed.push_back(Owed::Change(change, locomotion.core.name(label).into()));
            }
            let own = locomotion.roster.own.iter().find(|own| own.label.get() == Some(label));
            if let Some(own) = own.cloned() {
                locomotion.queue_change(&own, change);
            }
        }
    });
}

/// Gives the shape the height that the state says, which a restore or the profile may have changed.
fn fit_shape(body: &mut Body) {
    if body.locomotion.core.wants_to_crouch() {
        body.locomotion.core.set_crouched(true);
    }
    let share = body.locomotion.core.crouch_share();
    body.set_crouch(share);
}

/// Makes the calls that are queued now. Those that they queue wait for the next round.
fn call_scripts(body: &mut Gd<Body>, delta: f32, fresh: bool) -> Option<()> {
    let id = body.instance_id_unchecked();
    let mut bound = body.bind_mut();
    let count = bound.locomotion.calls.len();
    if count == 0 {
        return Some(());
    }
    let in_tick = delta > 0.0;
    if in_tick {
        bound.publish();
    }
    let was_calling = std::mem::replace(&mut bound.locomotion.calling, true);
    for _ in 0..count {
        let Some((own, callback)) = bound.locomotion.calls.pop_front() else { break };
        let due =
            || own.label.get().is_some_and(|label| bound.locomotion.core.is_due_update(label));
        if callback == Callback::Update && !due() {
            continue;
        }
        drop(bound);
        own.call(callback, id, delta, fresh);
        if !body.is_instance_valid() {
            return None;
        }
        bound = body.bind_mut();
    }
    bound.locomotion.calling = was_calling;
    if in_tick {
        bound.adopt();
    }
    Some(())
}

/// Follows `add_ability` or `remove_ability`. Inside a callback, the calls wait for its phase to end.
pub(super) fn settle(body: &mut Gd<Body>) {
    let mut bound = body.bind_mut();
    bound.locomotion.sync();
    tell_faults(&bound);
    if bound.locomotion.calling
        || !bound.base().is_inside_tree()
        || Engine::singleton().is_editor_hint()
    {
        return;
    }
    bound.locomotion.attach();
    drop(bound);
    call_scripts(body, 0.0, true);
}

fn tell_faults(body: &Body) {
    for fault in body.locomotion.faults() {
        body.error_once(&fault, &fault);
    }
}

fn tell_doubts(body: &Body) {
    for doubt in body.locomotion.doubts(body.locomotion.core.rules()) {
        // The suggestion at its end may change while the fault stays the same.
        let topic = doubt.split(" Did you mean").next().unwrap_or_default();
        body.log_once.warn(&body.to_gd().upcast(), topic, &doubt);
    }
}

/// Sends `jumped`, the ability signals and `movement_state_changed`, after a fresh tick. It is
/// called with the body unbound; a handler may free it.
pub fn announce(body: &mut Gd<Body>) {
    // Counted first, since handlers may add to the queue without end.
    let (count, stale) = {
        let locomotion = &mut body.bind_mut().locomotion;
        (locomotion.owed.len(), locomotion.is_state_unsent())
    };
    for _ in 0..count {
        let Some(owed) = body.bind_mut().locomotion.owed.pop_front() else { break };
        let mut signals = body.signals();
        match owed {
            Owed::Jumped => signals.jumped().emit(),
            Owed::Change(Change::Started, name) => signals.ability_started().emit(&name),
            Owed::Change(Change::Stopped, name) => signals.ability_stopped().emit(&name),
            Owed::Change(Change::Suspended, name) => signals.ability_suspended().emit(&name),
            Owed::Change(Change::Resumed, name) => signals.ability_resumed().emit(&name),
        }
        if !body.is_instance_valid() {
            return;
        }
    }
    // Kept, the queue's room would be over a hundred bytes of every body.
    body.bind_mut().locomotion.owed.shrink_to_fit();
    if stale {
        let change = body.bind_mut().locomotion.take_state_change();
        if let Some((from, to)) = change {
            body.signals().movement_state_changed().emit(&from, &to);
        }
    }
}

/// The body is leaving the tree: scripted abilities stop and are torn down, to be set up again if
/// it comes back. It is called with the body bound.
pub fn leaving(body: &mut Body) {
    let locomotion = &mut body.locomotion;
    for own in locomotion.roster.own.clone().iter().filter(|own| own.has_any()) {
        locomotion.detach(own);
        locomotion.roster.unchecked = true;
    }
    let calls = std::mem::take(&mut locomotion.calls);
    let was_calling = std::mem::replace(&mut locomotion.calling, true);
    // This guard lets the scripts call back into the body.
    let node = body.base_mut();
    for (own, callback) in calls.iter().filter(|call| call.1 != Callback::Update) {
        own.call(*callback, node.instance_id(), 0.0, true);
    }
    drop(node);
    body.locomotion.calling = was_calling;
}
