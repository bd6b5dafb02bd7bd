//! Gets a body into a seat that a script has chosen, and out of any seat to where it has room.

use godot::classes::Area3D;
use godot::prelude::*;
use gravity_core::frames::Ride;
use gravity_core::math::Pose;

use crate::body::physics::query_with_filter;
use crate::body::{Aborted, Body, alive, teleport};
use crate::convert::{ToCore, ToEngine};
use crate::{argument, identity, mounts};

const ELSEWHERE: &str = "sit_in() was given a seat that is not in the same world as the body, which is \
    ignored. Add both to the scene tree first.";
const OWN_SEAT: &str = "sit_in() was given a seat that the body itself carries, which is ignored. Give \
    it a seat that is not on the body or on its rider.";
/// A body that is further from the seat than this many of its heights is teleported there. Its camera
/// then cuts, and it leaves its own ship for the seat's.
const NEAR: f32 = 2.0;

/// Returns whether the body sits there now.
pub fn sit_in(this: &mut Gd<Body>, seat: &Variant) -> bool {
    let Some(seat) = checked_seat(&this.bind(), seat) else { return false };
    let (node, mut body) = (identity::remember(&seat), this.bind_mut());
    if seat_of(&body).as_ref() == Some(&seat) {
        return true;
    }
    let Body { abilities, log, .. } = &mut *body;
    if !abilities.can_sit(log) || abilities.claim().is_held_by_another(node) {
        return false;
    }
    let pose: Pose = seat.get_global_transform().core();
    let (centre, height) =
        (body.physics.centre(&body.base()), body.physics.shape().map_or(0.0, |it| it.height));
    let origin = pose.place(glam::Vec3::Y * 0.5 * height - centre);
    if origin.distance(body.node().pose().origin) > NEAR * height {
        drop(body);
        teleport::teleport_to(this, Pose { origin, ..pose }.engine(), false);
        let Ok(this) = alive(this) else { return false };
        body = this.bind_mut();
    }
    // A handler of `teleported` may have given the seat to another body.
    let sits = !body.abilities.claim().is_held_by_another(node) && body.abilities.sit_in(node);
    body.control.note_launch();
    sits
}

/// Says once what is wrong with a seat that the body could never take.
fn checked_seat(body: &Body, given: &Variant) -> Option<Gd<Area3D>> {
    body.check_thread().ok()?;
    let checked = argument::node::<Area3D>("sit_in()", given).and_then(|seat| {
        let are_in_tree = seat.is_inside_tree() && body.life.is_in_world();
        if !are_in_tree || seat.get_world_3d() != body.base().get_world_3d() {
            return Err(ELSEWHERE.into());
        }
        if mounts::is_carried_by(&seat.clone().upcast(), &body.base().clone().upcast()) {
            return Err(OWN_SEAT.into());
        }
        Ok(seat)
    });
    checked.inspect_err(|message| body.log.error(message, message)).ok()
}

pub fn seat_of(body: &Body) -> Option<Gd<Area3D>> {
    let core = body.abilities.core();
    let seat = core.gripped().filter(|_| core.is_sitting())?;
    identity::find(&mut body.base().get_tree_or_null()?, seat)?.try_cast().ok()
}

/// Puts a body that has left its seat beside it, if it has no room to stand up there.
#[cold]
pub fn make_room(this: &mut Gd<Body>, ride: &Ride) -> Result<(), Aborted> {
    let shift = query_with_filter(this, ride, |mover, motion| mover.find_place_beside(motion))?;
    this.bind_mut().motion.pose.origin += shift.unwrap_or_default();
    Ok(())
}
