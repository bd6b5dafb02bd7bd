//! Watches a body that another peer, or `CharacterBody3D`'s own `move_and_slide()`, moves.
//!
//! Such a body does not tick. It only works out its state from where it is put, for signals and
//! animation.

use godot::prelude::*;
use gravity_core::frames::{self, Ride};
use gravity_core::motion::Motion;

use super::control::MovedBy;
use super::physics::update_with_filter;
use super::remote_signals::Update;
use super::signals::{self, PendingSignals};
use super::{Aborted, Body};

const STOCK_MOVE: &str = "A script called CharacterBody3D's own move_and_slide(), which knows nothing \
    of zones or steps, so the body has stopped moving itself. Call gravity_mover.move_and_slide(), \
    and gravity_mover.get_gravity(), instead.";

/// Returns whether another peer or the stock solver moves the body. `was_moved` is whether its node
/// has been moved since the driver last came by.
pub fn is_moved_by_another(body: &mut Body, was_moved: bool) -> bool {
    let node = body.node();
    if was_moved && body.control.check_stock_move(&node) {
        // The body stops moving itself, as it does for our own `move_and_slide()`.
        body.process_callback = Body::PROCESS_CALLBACK_MANUAL;
        body.log.warn("stock move", STOCK_MOVE);
    }
    (was_moved && body.control.moved_by() == MovedBy::StockSolver)
        || body.control.check_peer(&node, was_moved || (body.life.is_new() && body.is_driven()))
}

/// Stands in for a tick that the driver did not run. `was_moved` is whether that tick has already
/// adopted a move of the node.
pub fn run(this: &mut Gd<Body>, was_moved: bool) -> Result<(), Aborted> {
    let mut body = this.bind_mut();
    // A script that ticks a body sends its signals with those ticks.
    if !body.life.is_running() || body.control.take_script_ticks() {
        return Ok(());
    }
    body.end_replay();
    let before = *body.motion;
    let was_moved = was_moved || body.current_motion() != before;
    if !is_moved_by_another(&mut body, was_moved) {
        return Ok(());
    }
    let update = if body.node_sync.is_restored() {
        Update::Snapshot { jumping: body.abilities.core().movement_state() == "jumping" }
    } else {
        Update::Transform
    };
    drop(body);
    if was_moved && matches!(update, Update::Transform) {
        infer_state(this, &before)?;
    }
    let pending = {
        let body = &mut *this.bind_mut();
        let sends = body.signals_when_remote && body.control.moved_by() == MovedBy::Peer;
        sends.then(|| body.remote_signals.compare(&body.motion, update))
    };
    PendingSignals(pending.unwrap_or_default()).send(this)?;
    signals::send_ability_events(this)
}

/// Works the state out from a transform and a velocity.
fn infer_state(this: &mut Gd<Body>, before: &Motion) -> Result<(), Aborted> {
    this.bind_mut().prepare_query()?;
    update_with_filter(this, &Ride::NONE, |mover, motion| {
        (motion.floor, motion.frames) = Default::default();
        motion.world_velocity = motion.velocity;
        frames::find_floor_underfoot(mover, motion);
    })?;
    let Body { abilities, motion, .. } = &mut *this.bind_mut();
    abilities.observe(before, motion);
    Ok(())
}
