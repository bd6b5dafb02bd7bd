//! The tick of a body that is shown from another peer's updates.
//!
//! It rides and reads its zones as any body does, and is then put where the updates have it. So all that
//! reads a body finds this one whole, and it can go on by itself if it gains the authority.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::frames::{self, Frames, Ride};
use gravity_core::motion::Motion;
use gravity_core::mover::MoveReport;
use gravity_core::network::{Event, Shown, Step};
use gravity_core::up::Sources;

use super::adopt::Start;
use super::{Tick, align, publish, ride};
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body, alive, signals};

pub fn run(this: &mut Gd<Body>, tick: Tick) -> Result<(), Aborted> {
    let mut body = this.bind_mut();
    body.control.set_moved_by_peer(true);
    body.finish_restore();
    let is_unmoved = body.physics.is_open() && body.node_sync.is_unchanged(&body.node());
    if !body.physics.is_open() {
        body.refresh();
    }
    let mut steps = Vec::new();
    let shown = body.advance_playback(tick.delta, &mut steps);
    let frame = shown.as_ref().and_then(|shown| shown.frame).map(|(id, _)| id);
    body.abilities.show(&steps, frame, tick.delta);
    let Some(shown) =
        shown.filter(|shown| !(is_unmoved && steps.is_empty() && is_at_rest(&body.motion, shown)))
    else {
        drop(body);
        return signals::send_ability_events(this);
    };
    body.adopt();
    body.refresh();
    let share = body.abilities.height_share();
    body.physics.set_height_share(share);
    body.update_seating();
    body.physics.shut_portals();
    body.life.begin_tick();
    let start =
        Start { motion: *body.motion, parent_move: body.node_sync.take_parent_move(), watch: None };
    let is_on_floor = body.remote_look().is_some_and(|look| look.is_on_floor);
    if shown.is_cut {
        note_cut(&mut body, &shown, &steps);
    }
    drop(body);

    let (ride, sources) = put(this, tick, &start, &shown, is_on_floor)?;
    let mut report = MoveReport::default();
    let mut body = this.bind_mut();
    let fall = start.motion.fall_height
        + shown.velocity.dot(body.motion.gravity_up()).min(0.0) * tick.delta;
    report.outcome.landed = steps.iter().find_map(|step| match step {
        Step::Event(Event::Landed { speed }) => Some((*speed, fall - 0.5 * speed * tick.delta)),
        _ => None,
    });
    let falls = body.abilities.core().is_falling() && !shown.is_cut;
    body.motion.fall_height = if falls { fall } else { 0.0 };
    drop(body);
    if shown.is_cut {
        this.bind_mut().write_node();
        this.reset_physics_interpolation();
    }
    publish::run(alive(this)?, tick, &start, &ride, &sources, &report)
}

fn is_at_rest(motion: &Motion, shown: &Shown) -> bool {
    (motion.pose, motion.velocity, motion.world_velocity)
        == (shown.pose, shown.velocity, Vec3::ZERO)
        && !shown.is_cut
}

/// The body leaves its frames behind, and a camera that follows it cuts.
fn note_cut(body: &mut Body, shown: &Shown, steps: &[Step]) {
    let is_portal = steps.contains(&Step::Event(Event::Portal));
    if is_portal {
        let turn = shown.pose.rotation * body.motion.pose.rotation.conjugate();
        body.last_move.note_cut(turn.normalize(), Vec3::ZERO);
    }
    if is_portal || steps.contains(&Step::Event(Event::Teleported)) {
        body.sent.note_teleport(true, is_portal);
    }
    body.last_move.forget();
    (body.motion.pose, body.motion.target_up) = (shown.pose, shown.pose.up());
    body.motion.frames = Frames { placed: true, ..Frames::default() };
}

/// Puts the body where it is shown, and finds what it is in and on there.
fn put(
    this: &mut Gd<Body>,
    tick: Tick,
    start: &Start,
    shown: &Shown,
    is_on_floor: bool,
) -> Result<(Ride, Sources), Aborted> {
    let mut body = this.bind_mut();
    // A game may take the shapes from those who are not its own.
    if body.physics.shape().is_none() || !body.physics.is_open() {
        *body.motion =
            Motion { velocity: shown.velocity, ..Motion::new(shown.pose, body.motion.pull) };
        return Ok((Ride::NONE, Sources::default()));
    }
    drop(body);
    let mut carried = ride::run(this, tick, start)?;
    let ridden_to = std::mem::replace(&mut this.bind_mut().motion.pose, shown.pose).origin;
    let sources = align::run(this, tick, &mut carried)?;

    update_with_filter(this, &carried.ride, |mover, motion| {
        motion.pose = shown.pose;
        if shown.is_guess && !shown.is_cut {
            motion.pose.origin += frames::lift_out_of_floor(mover, motion, ridden_to);
        }
        let travel = motion.pose.origin - ridden_to + carried.ride.travel;
        motion.world_velocity = if shown.is_cut { Vec3::ZERO } else { travel / tick.delta };
        frames::settle_as_shown(
            mover,
            motion,
            shown.velocity,
            is_on_floor,
            carried.carrier,
            tick.delta,
        );
    })?;
    Ok((carried.ride, sources))
}
