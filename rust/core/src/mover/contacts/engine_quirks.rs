//! Workarounds for wrong answers from Jolt and Godot Physics. An exact engine would need none.
//!
//! Each names the engine, the symptom, and what test there is: a scenario in `tests/scenarios`, or a
//! test below that makes up the engine's wrong answer.

use glam::Vec3;

use super::{Contact, ContactQuery, PlacedPart};
use crate::geometry::ConvexShape;
use crate::math::direction;
use crate::mover::tolerances::CAPSULE_SIDE_SIN;
use crate::world::{ContactPair, World};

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

/// Replaces a capsule's contacts with those of spheres along its spine, which the engines get
/// right. The price is that an edge which slants past between two spheres may come about 6 mm into
/// the capsule (`tests/properties.rs`).
///
/// - Engine: Jolt on meshes, and Godot Physics on convex hulls.
/// - Symptom: near an edge or a corner, a capsule gets the plane of a face that has already ended,
///   up to 14 cm away.
/// - Test: `contacts_test.gd`, `test_stops_at_the_corner_of_a_leaning_shelf`, and `overlaps_test.gd`,
///   `test_a_leaning_capsule_stops_at_a_corner_beside_it`, on Godot Physics.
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
        // The normal tells which spheres to ask: the bottom one, the top one, or all of them. But
        // if a ray found nothing at the contact, its plane is that of a face that has ended, and
        // the real face may be anywhere along the capsule.
        let is_ghost = contact.is_identified && contact.collider.is_none();
        // A point that lies beside the spine needs all the spheres too, even if its normal says
        // that it is at one end.
        let is_beside_spine = (contact.point - part.pose.origin).dot(axis).abs() < half_spine;
        at_bottom |= along > -CAPSULE_SIDE_SIN;
        at_side |= along.abs() <= CAPSULE_SIDE_SIN || is_ghost || is_beside_spine;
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
            let is_inside = pair.is_deep(radius);
            let to_spine = part.to_spine(point).and_then(|(to_spine, _)| direction(to_spine));
            let normal = to_spine.filter(|_| !is_inside).unwrap_or(normal);
            contacts.push(part.contact(index, point, normal));
        });
    }
    contacts.partition_internal_edges(query.character.noise());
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
        contact.reported.distance -= approach;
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
    use crate::mover::tests::scene::SPHERE;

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
}
