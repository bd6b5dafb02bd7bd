//! Moves the shape out of whatever it overlaps, by the shortest way.

use glam::Vec3;

use super::contacts::{Contact, ContactQuery};
use super::solver::{self, Plane};
use super::tolerances::{IMMOVABLE_GIVE, MAX_QUERIES, MAX_TRUSTED_SHIFT};
use crate::world::{ColliderKind, World};

/// Returns the nearest free position to `centre`, and the overlap that is left if there is none.
pub fn depenetrate(query: &mut ContactQuery<impl World>, mut centre: Vec3) -> (Vec3, f32) {
    query.gather(centre);
    let mut overlap = 0.0;
    for _ in 0..MAX_QUERIES {
        let shift;
        (shift, overlap) = solve_penetration(query, Vec3::ZERO);
        centre = query.shifted_centre(shift);
        if shift.length() > MAX_TRUSTED_SHIFT {
            query.gather_after_correction(shift);
            centre = query.centre();
        } else if overlap > 0.0 || !query.recheck(shift) {
            break;
        }
    }
    (centre, overlap)
}

/// As `depenetrate`, but loose rigid bodies do not lift the shape. Between two that lean apart, the way out
/// is far up. So the shape stays among them, and the engine pushes them out of it.
pub fn leave_squeeze(query: &mut ContactQuery<impl World>, centre: Vec3) -> (Vec3, f32) {
    let (free, overlap) = depenetrate(query, centre);
    if (free - centre).dot(query.up()) <= MAX_TRUSTED_SHIFT {
        return (free, overlap);
    }
    query.gather(centre);
    let margin = query.character().margin();
    let inside: Vec<_> = query.identified().filter(|contact| contact.distance < 0.0).collect();
    let is_loose_wall = |contact: &Contact| {
        contact.give < IMMOVABLE_GIVE && !query.character().is_walkable(contact.normal)
    };
    let is_solid =
        |contact: &Contact| contact.collider.is_none_or(|it| it.kind == ColliderKind::Solid);
    if inside.iter().any(is_loose_wall) && !inside.iter().any(is_solid) {
        let deepest = inside.iter().map(|contact| margin - contact.distance).fold(0.0, f32::max);
        return (centre, deepest);
    }
    depenetrate(query, centre)
}

/// Returns the shift that clears the current contacts, starting with `initial_shift`, and the
/// overlap that is left if there is no room.
pub fn solve_penetration(query: &ContactQuery<impl World>, initial_shift: Vec3) -> (Vec3, f32) {
    let mut planes = query.character().axis_locks();
    let lock_count = planes.len();
    for contact in query.contacts() {
        let offset = query.penetration(contact) - contact.normal.dot(initial_shift);
        let _ = planes.try_push(Plane { normal: contact.normal, offset });
    }
    let deepest = planes[lock_count..].iter().fold(0f32, |max, plane| max.max(plane.offset));
    let (shift, overlap) = solver::least_penetration(&mut planes, query.max_correction(deepest));
    (query.character().settings().unlocked(initial_shift + shift), overlap)
}
