//! Phase 1: takes up what scripts have written since the last tick, and decides whether there is one.

use godot::classes::Engine;
use godot::prelude::*;
use gravity_core::abilities::StateCopy;
use gravity_core::math::Displacement;
use gravity_core::motion::Motion;
use gravity_core::mover::Ride;

use super::{Caller, Tick};
use crate::body::Body;
use crate::{volumes, zones};

const NESTED: &str = "It was told to move from inside its own tick, which is ignored. Set velocity \
    there, or move it from a signal handler.";
const OUTSIDE: &str = "It was told to move while outside the scene tree. Add it to the tree first.";

/// The state that the tick starts from.
pub struct Start {
    pub motion: Motion,
    /// How the body's parent has moved it, if the ride has to allow for that.
    pub parent_move: Option<Displacement>,
    /// Kept only if the body may come to rest.
    pub abilities: Option<StateCopy>,
}

impl Start {
    #[inline]
    pub fn begin_tick(body: &mut Body, tick: Tick) -> Self {
        let abilities = body.watch_for_rest(tick);
        body.life.begin_tick();
        body.last_move.set_ride(Ride::NONE);
        Self { parent_move: body.take_parent_move(), abilities, motion: *body.motion }
    }
}

/// Returns whether the caller may tick the body now. A script that does takes it from the driver.
#[inline]
pub fn accept_tick(body: &mut Body, tick: Tick) -> bool {
    if tick.caller == Caller::Driver {
        return body.is_driven() && tick.delta != 0.0;
    }
    let is_due = accept_manual_tick(body, tick.delta) && tick.delta != 0.0;
    if is_due {
        // The driver does this once for all its bodies.
        zones::begin_pass();
        volumes::begin_pass();
    }
    is_due
}

/// Returns the tick to run, or `None` if there is to be none after all.
#[inline]
pub fn run(body: &mut Body, tick: Tick) -> Option<Tick> {
    if !take_writes(body, tick.caller) {
        return None;
    }
    body.refresh();
    let has_moved_itself = tick.caller == Caller::Driver && body.is_moved_by_collide(tick.delta);
    let caller = if has_moved_itself { Caller::MoveAndCollide } else { tick.caller };
    (body.physics.shape().is_some() && body.physics.is_open()).then_some(Tick { caller, ..tick })
}

/// Returns false if another peer or the stock solver moves the body.
#[inline]
fn take_writes(body: &mut Body, caller: Caller) -> bool {
    if caller != Caller::Driver {
        body.note_predicted();
    } else if body.holds_remote_snapshot() {
        return false;
    }
    body.finish_restore();
    let before_writes = (body.motion.pose, body.motion.velocity);
    body.adopt();
    if caller == Caller::SimulateTick {
        body.match_restored_basis();
    }
    let moved = before_writes != (body.motion.pose, body.motion.velocity);
    caller != Caller::Driver || !body.is_moved_by_another(moved)
}

fn accept_manual_tick(body: &mut Body, delta: f32) -> bool {
    if body.life.is_ticking() {
        body.log.error("nested", NESTED);
    } else if !body.life.is_in_world() {
        if !Engine::singleton().is_editor_hint() {
            body.log.error("outside", OUTSIDE);
        }
    } else if body.check_space_access().is_ok() && body.log.non_negative("delta", delta).is_some() {
        body.process_callback = Body::PROCESS_CALLBACK_MANUAL;
        return true;
    }
    false
}

impl Body {
    pub(in crate::body) fn is_driven(&self) -> bool {
        self.life.is_running() && self.process_callback != Self::PROCESS_CALLBACK_MANUAL
    }
}
