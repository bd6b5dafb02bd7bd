//! One tick of a body, in six phases. What one phase leaves for another is passed on in `phases`.
//!
//! A script may call the body or free it, so each phase drops its `bind_mut()` guard before it
//! calls a script.

mod abilities;
mod adopt;
mod align;
mod ground;
pub(super) mod in_server;
mod movement;
mod portals;
mod publish;
mod remote;
mod ride;

use godot::prelude::*;
use gravity_core::fault;
use gravity_core::mover::MoveReport;

pub use self::abilities::{find_volumes, set_up_abilities};
use self::adopt::Adopted;
pub use self::align::{
    read_engine_gravity, read_scripted_zones, read_unscripted_zones, remember_zones,
};
pub use self::portals::open_portals;
pub use self::remote::run as show_remote;
use super::{Aborted, Body, observe, rest, stream};
use crate::pass::Pass;

/// Who asks for a tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Driver,
    SimulateTick,
    /// The script has set the velocity, and no ability runs.
    MoveAndSlide,
    /// The driver, for a body that its script has moved already. No ability runs, and it moves only
    /// with its frames.
    MoveAndCollide,
    /// The driver, for a body that is shown from another peer's updates.
    Peer,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Tick {
    pub caller: Caller,
    pub delta: f32,
    /// False for a replay, which sends no signal and pushes nothing.
    pub fresh: bool,
}

fn phases(this: &mut Gd<Body>, tick: Tick) -> Result<(), Aborted> {
    let adopted = adopt::run(&mut this.bind_mut(), tick);
    let (tick, start) = match adopted {
        Adopted::Begins(tick, start) => (tick, start),
        Adopted::Skipped { was_moved } => return skip(this, tick, was_moved),
    };
    let mut carried = ride::run(this, tick, &start)?;
    let sources = align::run(this, tick, &mut carried)?;
    let request = abilities::run(this, tick, &carried.ride, sources.engine.up())?;
    carried.allow_for_teleport(&this.bind());
    let mut report = MoveReport::default();
    movement::run(this, tick, &carried, &request, &mut report)?;
    if let Some(centre) = carried.centre_by_portal {
        portals::cross(this, tick, centre, &request)?;
    }
    publish::run(this, tick, &start, &carried.ride, &sources, &report)
}

/// A body that the driver does not tick may be moved by something else.
fn skip(this: &mut Gd<Body>, tick: Tick, was_moved: bool) -> Result<(), Aborted> {
    if tick.caller == Caller::Driver { observe::run(this, was_moved) } else { Ok(()) }
}

/// Runs a tick, if one is due and the body is not at rest.
pub fn run(this: &mut Gd<Body>, tick: Tick) {
    // The driver makes one pass for all its bodies.
    let begin = if tick.fresh { Pass::begin } else { Pass::begin_replay };
    let _pass = (tick.caller != Caller::Driver).then(begin);
    contain_faults(this, |this| {
        let has_stream = this.bind().stream.is_some();
        if has_stream { stream::run(this, tick) } else { run_own(this, tick) }
    });
}

/// As `run`, for a body that is not shown from updates.
pub fn run_own(this: &mut Gd<Body>, tick: Tick) -> Result<(), Aborted> {
    let (is_due, is_resting) = {
        let body = &mut *this.bind_mut();
        (adopt::accept_tick(body, tick), body.rest.is_some())
    };
    if !is_due {
        return skip(this, tick, false);
    }
    if is_resting && rest::continues(this, tick)? { Ok(()) } else { phases(this, tick) }
}

/// Whatever goes wrong in `work` costs this body one tick, and no other body anything.
#[inline]
fn contain_faults(this: &mut Gd<Body>, work: impl FnOnce(&mut Gd<Body>) -> Result<(), Aborted>) {
    let outcome = fault::contain(|| work(this));
    if matches!(outcome, Ok(Ok(()))) || !this.is_instance_valid() {
        return;
    }
    let mut body = this.bind_mut();
    body.life.end_tick();
    if let Err(panic) = outcome {
        body.abilities.set_calling(false);
        let message = format!("It lost a tick to a bug in the addon. Please report this: {panic}");
        body.log.error("panic", &message);
    }
}
