//! Workarounds for wrong answers from Jolt and Godot Physics. An exact engine would need none.
//!
//! Each names the engine, the symptom, and its test: a scenario in `tests/scenarios` that fails
//! without it, or else a test below that makes up the engine's wrong answer.

use glam::Vec3;

use super::{Contact, ContactQuery, PlacedPart};
use crate::math::{direction, planar};
use crate::mover::tolerances::{
    CAPSULE_SIDE_SIN, EDGE_ROUNDING, GHOST_DEPTH, PROBE_REACH, SAME_FACE_COS,
};
use crate::shape::ConvexShape;
use crate::world::{CONTACT_RANGE, ContactPair, RayHit, World};

/// Returns a round part's contact normal, pointing toward the part.
///
/// - Engine: not known.
/// - Symptom: at the rim of a manifold the two points of a pair lie apart, so the pair points the
///   other way. The collider's point is still right.
/// - Test: `tests::a_reversed_pair_is_turned_round`. No scenario fails without it.
pub fn correct_reversed_normal(part: &PlacedPart, pair: ContactPair, normal: Vec3) -> Option<Vec3> {
    let (inward, _) = part.to_spine(pair.on_body)?;
    let is_reversed = inward.dot(normal) < 0.0;
    if is_reversed { direction(part.to_spine(pair.on_collider)?.0) } else { Some(normal) }
}

/// Returns whether a flat part's pair points the wrong way.
///
/// - Engine: not known.
/// - Symptom: as for `correct_reversed_normal`. The plane then lies on the far side of the part.
/// - Test: `tests::a_reversed_flat_pair_is_refused`. No scenario fails without it.
pub fn is_reversed_flat_pair(part: &PlacedPart, contact: &Contact, pair_length: f32) -> bool {
    -contact.distance > pair_length + part.shape.half_thickness()
}

/// Returns whether a pair's point on the body is nowhere near the body.
///
/// - Engine: Godot Physics.
/// - Symptom: it adds the far corners of a face to a cylinder's contacts.
/// - Test: `tests::a_far_corner_is_refused`. No scenario fails without it.
pub fn is_far_corner(part: &PlacedPart, pair: ContactPair) -> bool {
    (pair.on_body - part.pose.origin).length() > part.shape.ball_radius() + 4.0 * CONTACT_RANGE
}

/// Discards contacts whose plane is beyond a flat part's centre, if that centre is in the open.
///
/// - Engine: Godot Physics.
/// - Symptom: now and then a flat shape is reported metres deep in what it barely touches.
/// - Test: `levels_test.gd`, `test_stays_out_of_a_random_level`.
pub fn discard_false_deep_contacts(
    query: &mut ContactQuery<impl World>,
    index: usize,
    part: &PlacedPart,
) {
    let centre = part.pose.origin;
    let is_deep = |contact: &Contact| {
        contact.part == index && (centre - contact.point).dot(contact.normal) < 0.0
    };
    if query.contacts.all().iter().any(is_deep) && query.world.collider_at(centre).is_none() {
        query.contacts.discard(is_deep);
    }
}

/// Replaces a capsule's contacts with those of spheres along its spine, which are exact.
///
/// - Engine: Jolt on meshes, and Godot Physics on convex hulls.
/// - Symptom: near an edge or a corner, a capsule gets the plane of a face that has already ended,
///   up to 14 cm away.
/// - Test: `contacts_test.gd`, `test_stops_at_the_corner_of_a_leaning_shelf`, on Godot Physics.
pub fn regather_capsule_as_spheres(
    query: &mut ContactQuery<impl World>,
    index: usize,
    part: &PlacedPart,
) {
    let ConvexShape::Capsule { radius, half_spine } = *part.shape else { return };
    let (axis, contacts) = (part.pose.up(), &mut *query.contacts);
    let (mut at_bottom, mut at_side, mut at_top) = (false, false, false);
    for contact in contacts.all().iter().filter(|contact| contact.part == index) {
        let along = contact.normal.dot(axis);
        // The plane of a face that has ended does not tell where the face is.
        let is_ghost = contact.is_identified && contact.collider.is_none();
        at_bottom |= along > -CAPSULE_SIDE_SIN;
        at_side |= along.abs() <= CAPSULE_SIDE_SIN || is_ghost;
        at_top |= along < CAPSULE_SIDE_SIN;
    }
    contacts.discard(|contact| contact.part == index);
    // Grown spheres a radius apart cover the whole capsule.
    let last = (2.0 * half_spine / radius).ceil().max(1.0) as u32;
    let is_needed = |&i: &u32| at_side || (at_bottom && i == 0) || (at_top && i == last);
    for i in (0..=last).filter(is_needed) {
        let centre = part.pose.origin + axis * half_spine * (2.0 * i as f32 / last as f32 - 1.0);
        query.world.ball_overlaps(index, centre, &mut |pair| {
            let Some(normal) = direction(pair.on_collider - pair.on_body) else { return };
            let point = pair.on_collider;
            // Unless the spine is inside the collider, its nearest point sets the normal.
            let is_inside = point.distance(pair.on_body) > radius;
            let to_spine = part.to_spine(point).and_then(|(to_spine, _)| direction(to_spine));
            let normal = to_spine.filter(|_| !is_inside).unwrap_or(normal);
            contacts.push(part.contact(index, point, normal));
        });
    }
    contacts.remove_internal_edges(query.character.noise());
}

/// Returns a flat part's contact moved to the plane of the face that a ray hit, provided that the
/// part is as clear of that plane.
///
/// - Engine: both.
/// - Symptom: a flat shape's contact normal is a degree or so out, and at an internal edge it is
///   the normal of the shape's own side.
/// - Test: `levels_test.gd`, `test_glides_over_any_floor` and `test_glides_along_a_wall_of_pieces`.
pub fn use_face_plane(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    face: RayHit,
) -> Option<Contact> {
    let part = query.part(contact.part);
    if part.shape.is_round() || (face.point - contact.point).dot(contact.normal) > EDGE_ROUNDING {
        return None;
    }
    let RayHit { point, normal, .. } = face;
    let distance = part.distance_to_plane(point, normal);
    let is_deeper = distance < contact.distance - query.character.margin();
    let was_clear = distance - query.displacement.dot(normal) > 0.0;
    let is_same_face = normal.dot(contact.normal) > SAME_FACE_COS;
    if (is_deeper && !was_clear) || (!is_same_face && has_exposed_face(query, &part, contact)) {
        return None;
    }
    Some(Contact { point, normal, distance, face_normal: Some(normal), ..*contact })
}

/// Returns whether a face in the contact's plane can be seen from the part's centre, as a ramp's
/// can and one between two tiles cannot.
fn has_exposed_face(
    query: &mut ContactQuery<impl World>,
    part: &PlacedPart,
    contact: &Contact,
) -> bool {
    let reach = (part.pose.origin - contact.point).dot(contact.normal) + PROBE_REACH;
    let hit = query.world.ray(part.pose.origin, contact.normal * -reach);
    hit.is_some_and(|hit| hit.normal.dot(contact.normal) > SAME_FACE_COS)
}

/// Returns the contact with a triangle's edge, in place of a false one with its face.
///
/// - Engine: Jolt, on meshes.
/// - Symptom: a flat part gets a deep contact with a triangle that only its grown shape reaches.
/// - Test: `surface_test.gd`, `test_goes_round_the_outside_of_a_plate`.
pub fn replace_ghost_contact(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
) -> Option<Contact> {
    let (part, displacement) = (query.part(contact.part), query.displacement);
    // A turn may really have put the part a substep deep over an edge, where no ray finds a face.
    let by_turning =
        if contact.face_normal.is_some() { 0.0 } else { query.character.max_substep() };
    let distance_before = contact.distance - displacement.dot(contact.normal);
    if part.shape.is_round() || distance_before > -(GHOST_DEPTH + by_turning) {
        return None;
    }
    let (normal, distance) = part.separating_axis(contact.point, contact.normal);
    // A face that is really this deep extends to where the part was before the substep.
    let mut inside = contact.point;
    for _ in 0..3 {
        let (inward, outside) = part.separating_axis(inside, contact.normal);
        inside += inward * (outside + GHOST_DEPTH).max(0.0);
    }
    inside -= planar(displacement, contact.normal);
    let (from, along) =
        (inside + contact.normal * PROBE_REACH, contact.normal * (-2.0 * PROBE_REACH));
    let is_ghost =
        distance > -displacement.length() - GHOST_DEPTH && query.world.ray(from, along).is_none();
    is_ghost.then_some(Contact { normal, distance, face_normal: None, ..*contact })
}

/// Moves `contact` to where its collider is now, relative to the body's frame. `reported` is the same
/// contact as the engine reported it.
///
/// - Engine: both.
/// - Symptom: queries see a body that a script has just moved at its old position.
/// - Test: `platforms_test.gd`, `test_a_moving_wall_pushes`.
pub fn compensate_server_lag(
    query: &mut ContactQuery<impl World>,
    reported: &Contact,
    contact: &mut Contact,
) {
    let floor = query.start_floor;
    let other = contact.collider.filter(|&collider| Some(collider) != floor.collider);
    let approach = other.map_or(0.0, |collider| {
        query.world.server_lag_offset(collider, reported.point).dot(reported.normal)
    });
    // A collider that has gone further than this has teleported, and sweeps nothing along.
    if approach.abs() < query.character.shape().radius {
        contact.distance -= approach;
        contact.normal_speed = approach.min(0.0) / query.character.delta();
    }
}

/// Returns the fraction of `motion` that the shape can surely travel from `centre`.
///
/// - Engine: Godot Physics.
/// - Symptom: shape casts can be a hand's breadth out, and ignore what they start in. So a ray
///   backs the cast up, and the result stops a radius short.
/// - Test: `levels_test.gd`, `test_never_tunnels`, runs it, but passes with the bare cast too.
pub fn safe_cast_fraction(query: &mut ContactQuery<impl World>, centre: Vec3, motion: Vec3) -> f32 {
    let (shape, length) = (query.character.shape(), motion.length());
    let mut fraction = 1f32;
    for (index, part) in shape.parts.iter().enumerate() {
        let pose = PlacedPart::new(part, centre, query.character.rotation()).pose;
        fraction = fraction.min(query.world.cast(index, pose, motion));
    }
    if let Some(hit) = query.world.ray(centre, motion) {
        fraction = fraction.min((hit.point.distance(centre) - shape.height) / length);
    }
    (fraction - shape.radius / length).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Pose;
    use crate::mover::tests::scene::{BOX, SPHERE};

    /// A wall 0.45 m along X, which a grown shape overlaps by 5 cm.
    const PAIR: ContactPair =
        ContactPair { on_body: Vec3::new(0.5, 0.0, 0.0), on_collider: Vec3::new(0.45, 0.0, 0.0) };

    fn at_origin(shape: &ConvexShape) -> PlacedPart<'_> {
        PlacedPart { shape, pose: Pose::default() }
    }

    #[test]
    fn a_reversed_pair_is_turned_round() {
        for reported in [Vec3::NEG_X, Vec3::X] {
            let normal = correct_reversed_normal(&at_origin(&SPHERE), PAIR, reported);
            assert!(normal.unwrap().abs_diff_eq(Vec3::NEG_X, 1e-6));
        }
    }

    #[test]
    fn a_reversed_flat_pair_is_refused() {
        let part = at_origin(&BOX);
        for (normal, is_reversed) in [(Vec3::NEG_X, false), (Vec3::X, true)] {
            let contact = part.contact(0, PAIR.on_collider, normal);
            assert_eq!(is_reversed_flat_pair(&part, &contact, 0.05), is_reversed);
        }
    }

    #[test]
    fn a_far_corner_is_refused() {
        let cylinder = ConvexShape::Cylinder { radius: 0.4, half_height: 0.9 };
        let far = Vec3::Z * 5.0;
        let corner =
            ContactPair { on_body: PAIR.on_body + far, on_collider: PAIR.on_collider + far };
        assert!(!is_far_corner(&at_origin(&cylinder), PAIR));
        assert!(is_far_corner(&at_origin(&cylinder), corner));
    }
}
