//! Solves a walking body's contacts: the highest support sets its height, and walls push it aside.

use glam::Vec3;

use crate::geometry::ConvexShape;
use crate::math::planar;
use crate::mover::character::Character;
use crate::mover::contacts::{Contact, ContactQuery, Role};
use crate::mover::context::MoveContext;
use crate::mover::solver::{self, MAX_PLANES, Plane, Planes};
use crate::mover::tolerances::{
    CONTACT_TOLERANCE, MIN_STEP_HEIGHT, MIN_SUPPORT_COS, SAME_FACE_COS, STEEPEST_MODEL_COS,
};
use crate::world::World;

/// A contact that holds the body up.
#[derive(Clone, Copy)]
pub struct SupportContact {
    pub index: usize,
    /// How far along up the body has to move to rest on it.
    pub lift: f32,
    /// The normal of the path that the body follows over it.
    normal: Vec3,
}

pub struct Solution {
    pub shift: Vec3,
    pub support: Option<SupportContact>,
}

/// Returns the shift that puts the body on its highest support and clear of everything else, or
/// `None` if there is no room.
pub fn solve(query: &ContactQuery<impl World>) -> Option<Solution> {
    /// Moving sideways may bring another support to the top, and that one a third.
    const ITERATIONS: usize = 3;
    let (character, up) = (query.character(), query.up());
    let lift = |support: Option<SupportContact>| support.map_or(0.0, |support| support.lift);
    let mut support = highest_support(query, Vec3::ZERO);
    let mut sideways = Vec3::ZERO;
    if blockers(query).next().is_some() || character.settings().locked_axes().any() {
        for _ in 0..ITERATIONS {
            // On the floor's plane, lift = height - slope · sideways.
            let slope = support.map_or(Vec3::ZERO, |support| {
                planar(support.normal, up) / support.normal.dot(up).max(STEEPEST_MODEL_COS)
            });
            let height = support.map_or(0.0, |support| support.lift + slope.dot(sideways));
            sideways = solve_in_floor_plane(query, height, slope)?;
            support = highest_support(query, sideways);
            if (lift(support) - (height - slope.dot(sideways))).abs() < CONTACT_TOLERANCE {
                break;
            }
        }
    }
    let shift = sideways + up * lift(support);
    let is_clear = blockers(query).all(|contact| {
        query.penetration(contact) - contact.normal.dot(shift)
            < character.margin() + character.noise()
    });
    is_clear.then_some(Solution { shift, support })
}

/// Returns the sideways shift that clears the blockers, each of which is a line in the floor's
/// plane.
fn solve_in_floor_plane(
    query: &ContactQuery<impl World>,
    height: f32,
    slope: Vec3,
) -> Option<Vec3> {
    let (character, up) = (query.character(), query.up());
    let mut deepest = 0f32;
    let walls = blockers(query)
        .map(|contact| Plane { normal: contact.normal, offset: query.penetration(contact) });
    let lines: Planes = (character.axis_locks().into_iter().chain(walls))
        .take(MAX_PLANES)
        .map(|Plane { normal, offset }| {
            let upward = normal.dot(up);
            let offset = offset - upward * height;
            deepest = deepest.max(offset);
            let offset = if offset < character.noise() { offset.min(0.0) } else { offset };
            Plane::new(planar(normal, up) - slope * upward, offset)
        })
        .collect();
    solver::nearest(Vec3::ZERO, &lines)
        .filter(|shift| shift.length() <= query.max_correction(deepest))
}

/// Returns the contact that holds the body highest once it has moved by `sideways`.
pub fn highest_support(query: &ContactQuery<impl World>, sideways: Vec3) -> Option<SupportContact> {
    (query.contacts().iter().enumerate())
        .filter(|(_, contact)| supports(query.character(), contact))
        .map(|(index, contact)| {
            let (lift, normal) = lift_onto(query, contact, sideways);
            SupportContact { index, lift, normal }
        })
        .filter(|support| support.lift.is_finite())
        .max_by(|a, b| a.lift.total_cmp(&b.lift))
}

/// Returns the `lift` and `normal` of a supporting contact. The lift is not finite if the body
/// would pass beside it.
fn lift_onto(query: &ContactQuery<impl World>, contact: &Contact, sideways: Vec3) -> (f32, Vec3) {
    let (part, up, margin) = (query.part(contact.part), query.up(), query.character().margin());
    let onto_plane =
        || (margin - contact.distance - contact.normal.dot(sideways)) / contact.normal.dot(up);
    match (contact.role, part.shape) {
        // An edge's plane would lift a round foot far above the edge, so the foot rolls over it.
        (Role::StepEdge { .. }, &ConvexShape::Capsule { radius, half_spine }) => {
            let (axis, radius) = (part.pose.up(), radius + margin);
            let centre = part.pose.origin + sideways - contact.point;
            let along = last_to_clear(centre, axis, radius, up).clamp(-half_spine, half_spine);
            let foot = centre + axis * along;
            let across = planar(foot, up);
            let above = (radius * radius - across.length_squared()).sqrt();
            (above - foot.dot(up), (across + up * above) / radius)
        }
        // A steep face's plane goes on far above its top.
        (Role::Bump { top }, _) => {
            let onto_top = (margin - part.distance_to_plane(top, up)).max(MIN_STEP_HEIGHT);
            (onto_plane().min(onto_top).min(query.character().max_substep()), contact.normal)
        }
        _ => (onto_plane(), contact.normal),
    }
}

/// Returns which sphere of an endless capsule is the last to clear the origin as the capsule is lifted:
/// how far it is along `axis` from `centre`. A capsule that leans may meet a step with its side.
fn last_to_clear(centre: Vec3, axis: Vec3, radius: f32, up: Vec3) -> f32 {
    let (offset, rise) = (planar(centre, axis), planar(up, axis));
    let (slope, lean) = (offset.dot(rise), rise.length_squared());
    let discriminant = slope * slope - lean * (offset.length_squared() - radius * radius);
    if axis.dot(up).abs() > SAME_FACE_COS || discriminant < 0.0 {
        return f32::MAX.copysign(-axis.dot(up));
    }
    -(centre + up * ((discriminant.sqrt() - slope) / lean)).dot(axis)
}

/// Reports the walls that the body touches after `shift`, and clips its velocity to them.
pub fn slide_along_walls(cx: &mut MoveContext<impl World>, shift: Vec3) {
    let mut planes = Planes::new();
    for index in 0..cx.query.contacts().len() {
        let contact = cx.query.contact(index);
        if blocks(cx.character(), &contact) && cx.query.touches(&contact, shift) {
            let plane = cx.collide(index);
            let normal = plane.normal + ceiling_pinch(&cx.query, plane.normal, shift);
            if let Some(plane) = cx.character().vertical_plane(Plane { normal, ..plane }) {
                let _ = planes.try_push(plane);
            }
        }
    }
    if !planes.is_empty() {
        planes.extend(cx.character().axis_locks().into_iter().take(planes.remaining_capacity()));
        cx.clip_velocity(&planes, |_, vector, planes| {
            solver::nearest(vector, planes).unwrap_or(Vec3::ZERO)
        });
    }
}

/// Returns the floor's reaction to a contact that presses down on the body. It is how a level
/// ceiling stops a body that is walking up a ramp under it.
fn ceiling_pinch(query: &ContactQuery<impl World>, normal: Vec3, shift: Vec3) -> Vec3 {
    let up = query.up();
    if normal.dot(up) < -MIN_SUPPORT_COS
        && let Some(floor) = highest_support(query, planar(shift, up))
    {
        return floor.normal * (-normal.dot(up) / floor.normal.dot(up).max(MIN_SUPPORT_COS));
    }
    Vec3::ZERO
}

fn supports(character: &Character, contact: &Contact) -> bool {
    match contact.role {
        Role::Unclassified => character.is_walkable(contact.normal),
        Role::StepEdge { .. } | Role::Bump { .. } => true,
        Role::Wall | Role::StepAhead | Role::Rider => false,
    }
}

fn blocks(character: &Character, contact: &Contact) -> bool {
    !matches!(contact.role, Role::StepAhead | Role::Rider) && !supports(character, contact)
}

fn blockers<'q>(query: &'q ContactQuery<impl World>) -> impl Iterator<Item = &'q Contact> {
    query.contacts().iter().filter(|contact| blocks(query.character(), contact))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leaning_capsule_is_lifted_until_its_side_is_clear() {
        let (centre, radius) = (Vec3::new(0.1, 0.2, 0.15), 0.4);
        for axis in [[1.0, 1.0, 0.0], [-1.0, 0.3, 0.4], [0.0, -1.0, 1.0], [1.0, 0.0, 0.0]] {
            let axis = Vec3::from(axis).normalize();
            let lift = |along: f32| {
                let sphere = centre + axis * along;
                (radius * radius - planar(sphere, Vec3::Y).length_squared()).sqrt() - sphere.y
            };
            let most = (-1000..1000).map(|mm| lift(mm as f32 / 1000.0)).fold(f32::MIN, f32::max);
            assert!((lift(last_to_clear(centre, axis, radius, Vec3::Y)) - most).abs() < 1e-4);
        }
    }
}
