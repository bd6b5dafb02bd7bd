//! The fast path for a substep that stays on one face.
//!
//! No ray is needed to validate that face or to identify its collider: to get from one collider to
//! the next the body has to cross a seam, which shows as a second contact.

use glam::Vec3;

use super::{Ground, report_floor};
use crate::motion::{Floor, Footing};
use crate::mover::contacts::{Contact, ContactQuery};
use crate::mover::context::MoveContext;
use crate::mover::tolerances::{MIN_STEP_HEIGHT, SAME_PLANE_COS};
use crate::world::World;

/// Ends a substep that meets only more of the face of `last`. Returns `None` if it may have met
/// anything else.
pub fn continue_on_face(cx: &mut MoveContext<impl World>, last: &Ground) -> Option<(Vec3, Ground)> {
    let &[contact] = cx.query.contacts() else { return None };
    if !is_same_collider(&mut cx.query, &contact, last) {
        return None;
    }
    let normal = face_normal(&cx.query, &contact, &last.floor)?;
    let centre = cx.query.centre() + shift_onto(&cx.query, &contact)?;
    let footing = footing_on_face(&cx.query, &contact);
    let floor = Floor { footing, normal, point: contact.point, ..last.floor };
    let ground = Ground { floor, ..*last };
    report_floor(cx, &ground);
    Some((centre, ground))
}

/// Returns `SeamlessFace` if there is no seam within another substep ahead of the contact. Only
/// then may the next substep skip its rays.
pub fn footing_on_face(query: &ContactQuery<impl World>, contact: &Contact) -> Footing {
    let is_seamless = query.is_seamless_along(contact, query.displacement());
    if is_seamless { Footing::SeamlessFace } else { Footing::Face }
}

fn is_same_collider(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    last: &Ground,
) -> bool {
    last.floor.footing == Footing::SeamlessFace
        && last.collider.is_some()
        && query.is_on_same_collider_as(contact, last.floor.point)
        && !query.world().filters()
}

/// Returns the normal of the face that the body is still on, or `None` if it may have reached an
/// edge.
///
/// A normal that has changed is a sign of an edge, unless it is level: on a small planet, up and
/// the ground's normal turn together.
fn face_normal(query: &ContactQuery<impl World>, contact: &Contact, last: &Floor) -> Option<Vec3> {
    if !query.character().is_surface_aligned() && query.is_only_contact_and_level(contact) {
        return Some(contact.normal);
    }
    (contact.normal.dot(last.normal) > SAME_PLANE_COS).then_some(last.normal)
}

/// Returns the shift along up that rests the body on the contact, if it is small and allowed.
fn shift_onto(query: &ContactQuery<impl World>, contact: &Contact) -> Option<Vec3> {
    let (character, up) = (query.character(), query.up());
    let lift = (character.margin() - contact.distance) / contact.normal.dot(up);
    let shift = up * if lift.abs() > character.noise() { lift } else { 0.0 };
    let is_unlocked = character.settings().unlocked(shift).abs_diff_eq(shift, character.noise());
    (lift.abs() < MIN_STEP_HEIGHT && is_unlocked && character.is_walkable(contact.normal))
        .then_some(shift)
}
