//! Describes the floor at a supporting contact: face or edge, its normal and its collider.

use glam::Vec3;

use super::Ground;
use super::constraints::SupportContact;
use super::same_face::footing_on_face;
use crate::geometry::ConvexShape;
use crate::math::{direction, planar};
use crate::motion::{Floor, Footing};
use crate::mover::contacts::{Contact, ContactQuery, Role};
use crate::mover::steps::{has_floor_beyond, rise};
use crate::mover::tolerances::{
    CONTACT_TOLERANCE, MIN_STEP_HEIGHT, SAME_FACE_COS, STEEPEST_TREAD_COS, STEP_ALLOWANCE,
    TREAD_INSET,
};
use crate::world::{Collider, RayHit, World};

/// Returns the floor that a supporting contact belongs to. If that proves too high to step on,
/// makes the contact a wall and returns `None`.
pub fn floor_at(
    query: &mut ContactQuery<impl World>,
    support: SupportContact,
    last: &Ground,
    max_step: f32,
) -> Option<Ground> {
    let (contact, up) = (query.contact(support.index), query.up());
    let (footing, normal, collider) = match contact.role {
        Role::StepEdge { tread_normal } => (Footing::Edge, tread_normal, contact.collider),
        Role::Bump { .. } => (Footing::Edge, up, contact.collider),
        _ if is_unchanged(query, &contact, last) => {
            (last.floor.footing, last.floor.normal, last.collider)
        }
        _ => examine_walkable(query, support, last, max_step)?,
    };
    Some(Ground { floor: Floor { footing, normal, point: contact.point, ..last.floor }, collider })
}

/// Returns whether the body still rests where it did on `last`, so that no ray is needed.
fn is_unchanged(query: &mut ContactQuery<impl World>, contact: &Contact, last: &Ground) -> bool {
    last.collider.is_some()
        && !query.world().filters()
        && !contact.is_identified
        && query.is_resting_on(contact)
        && last.floor.footing != Footing::Wedge
}

/// Returns the footing, normal and collider at a contact that is flat enough to stand on. It may
/// be on a face, or on the edge of a step that a round foot is rolling over.
fn examine_walkable(
    query: &mut ContactQuery<impl World>,
    support: SupportContact,
    last: &Ground,
    max_step: f32,
) -> Option<(Footing, Vec3, Option<Collider>)> {
    let (contact, up) = (query.contact(support.index), query.up());
    let is_level = contact.normal.dot(up) > SAME_FACE_COS;
    let outward = direction(planar(contact.normal, up)).filter(|_| !is_level).unwrap_or_default();
    let tread = find_tread(query, &contact, outward);
    let collider = tread.map(|tread| tread.collider).or_else(|| {
        query.identify_collider(support.index);
        query.contact(support.index).collider
    });
    // The contact is on a step's edge only if the face behind it is flatter than it is. Over a
    // ridge that face is the steeper, and the contact's own normal is the floor's.
    let tread_normal = tread.map(|tread| tread.normal).filter(|normal| {
        normal.dot(up) > contact.normal.dot(up) && normal.dot(contact.normal) < SAME_FACE_COS
    });

    let rise = rise(&last.floor, contact.point, tread_normal.unwrap_or(contact.normal), up);
    let max_rise = max_rise(query, &contact, collider, last, max_step);
    if rise > max_rise + STEP_ALLOWANCE && support.lift > CONTACT_TOLERANCE {
        query.set_role(support.index, Role::Wall);
        return None;
    }
    // A surface-aligned body follows an edge round, unless the edge is a step's.
    if let Some(normal) = tread_normal
        && (!query.character().is_surface_aligned()
            || (normal.dot(up) > SAME_FACE_COS && has_floor_beyond(query, contact.point, outward)))
    {
        return Some((Footing::Edge, normal, collider));
    }
    let face_normal = contact.face_normal.filter(|&normal| query.character().is_walkable(normal));
    Some((footing_on_face(query, &contact), face_normal.unwrap_or(contact.normal), collider))
}

/// Returns the walkable face just behind a contact, unless the contact is known to be on a face.
fn find_tread(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    outward: Vec3,
) -> Option<RayHit> {
    if contact.face_normal.is_some() {
        return None;
    }
    if let Some(tread) = query.known_step(contact).or_else(|| query.tread_of_last_edge(contact)) {
        return Some(tread);
    }
    let up = query.up();
    let reach = 2.0 * TREAD_INSET / contact.normal.dot(up).max(STEEPEST_TREAD_COS);
    let hit = query.ray_down(contact.point - outward * TREAD_INSET + up * reach, 2.0 * reach);
    hit.filter(|hit| query.character().is_walkable(hit.normal))
}

/// Returns how far above `last` the body may get by way of a walkable contact.
fn max_rise(
    query: &ContactQuery<impl World>,
    contact: &Contact,
    collider: Option<Collider>,
    last: &Ground,
    max_step: f32,
) -> f32 {
    let character = query.character();
    if collider.is_some_and(|new| !character.can_step_on(new) && collider != last.collider) {
        return MIN_STEP_HEIGHT;
    }
    // A round foot meets an edge this low at a walkable angle, whatever the step height.
    let rolls_over = match character.shape().parts[contact.part].shape {
        ConvexShape::Capsule { radius, .. } => radius * (1.0 - character.max_slope().cos()),
        _ => MIN_STEP_HEIGHT,
    };
    max_step.max(rolls_over)
}
