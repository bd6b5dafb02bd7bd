//! Phase 1: takes up what scripts have written since the last tick, and decides whether there is one.

use gravity_core::math::Displacement;
use gravity_core::motion::Motion;

use super::{Caller, Tick};
use crate::body::control::MovedBy;
use crate::body::{Body, observe, rest};
use crate::engine::in_editor;

const NESTED: &str = "It was told to move from inside its own tick, which is ignored. Set velocity \
    there, or move it from a signal handler.";
const OUTSIDE: &str = "It was told to move while outside the scene tree. Add it to the tree first.";

/// The state that the tick starts from.
pub struct Start {
    pub motion: Motion,
    /// How the body's parent has moved it, if the ride has to allow for that.
    pub parent_move: Option<Displacement>,
    /// There is one if the body may come to rest.
    pub watch: Option<rest::Watch>,
}

#[expect(clippy::large_enum_variant, reason = "nearly every tick begins, and none keeps this")]
pub enum Adopted {
    /// With the tick as it is to be run, whose caller may have changed.
    Begins(Tick, Start),
    /// `was_moved` is whether a move of the node has been taken up.
    Skipped { was_moved: bool },
}

/// Returns whether the caller may tick the body now. A script that does takes it from the driver.
#[inline]
pub fn accept_tick(body: &mut Body, tick: Tick) -> bool {
    if tick.caller == Caller::Driver {
        return body.is_driven() && tick.delta != 0.0;
    }
    let is_due = accept_manual_tick(body, tick.delta) && tick.delta != 0.0;
    if is_due {
        body.control.note_script_tick();
        body.abilities.take_command();
        if tick.fresh {
            body.end_replay();
            // A body at rest stays there.
            body.correction.note_fresh_tick(body.motion.pose.origin);
        }
    }
    is_due
}

#[inline]
pub fn run(body: &mut Body, mut tick: Tick) -> Adopted {
    let is_driven = tick.caller == Caller::Driver;
    if is_driven {
        body.control.hand_back();
        // A peer's snapshot stays as it came. Nothing of a tick is done to it.
        let may_be_peers = matches!(body.control.moved_by(), MovedBy::Snapshot | MovedBy::Peer);
        if may_be_peers && body.node_sync.is_restored() && observe::is_moved_by_another(body, false)
        {
            return Adopted::Skipped { was_moved: false };
        }
    }
    body.finish_restore();
    let before_writes = (body.motion.pose, body.motion.velocity);
    body.adopt();
    if tick.caller == Caller::SimulateTick {
        body.match_restored_basis();
    }
    let was_moved = before_writes != (body.motion.pose, body.motion.velocity);
    if is_driven && observe::is_moved_by_another(body, was_moved) {
        return Adopted::Skipped { was_moved };
    }
    body.refresh();
    if body.physics.shape().is_none() || !body.physics.is_open() {
        return Adopted::Skipped { was_moved };
    }
    if is_driven && body.control.check_collide_move(&body.motion, tick.delta) {
        tick.caller = Caller::MoveAndCollide;
    }
    body.physics.shut_portals();
    let watch = rest::Watch::begin(body, tick);
    body.life.begin_tick();
    let parent_move = body.node_sync.take_parent_move();
    Adopted::Begins(tick, Start { motion: *body.motion, parent_move, watch })
}

fn accept_manual_tick(body: &mut Body, delta: f32) -> bool {
    if body.life.is_ticking() {
        body.log.error("nested", NESTED);
    } else if !body.life.is_in_world() {
        if !in_editor() {
            body.log.error("outside", OUTSIDE);
        }
    } else if body.check_space_access().is_ok() && body.log.non_negative("delta", delta).is_some() {
        body.process_callback = Body::PROCESS_CALLBACK_MANUAL;
        return true;
    }
    false
}
