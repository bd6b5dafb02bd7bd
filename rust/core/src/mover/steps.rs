//! Tells a step from a wall, with a few short rays around a steep contact.
//!
//! 1. A level ray goes in just above the step height. If it hits at once, the contact is a wall.
//! 2. A ray goes down just behind the edge, and another further back. If both find a top that is
//!    low enough, it is a tread. If the first finds a steep face that levels off, it is a bump.
//! 3. To step up, the body has to be heading for the edge, and a ray up has to find headroom.
//!
//! A contact is a wall until all of that has shown it to be a step.

use glam::Vec3;

use super::character::Character;
use super::contacts::{Contact, ContactQuery, Role};
use super::tolerances::{
    CONTACT_TOLERANCE, LEAVING_EDGE_SIN, LEDGE_OUTSET, MIN_STEP_HEIGHT, PROBE_REACH, RAY_CLEARANCE,
    RISER_COS, STEP_ALLOWANCE, TREAD_INSET,
};
use crate::math::{direction, planar};
use crate::motion::{Floor, Footing};
use crate::world::{RayHit, World};

/// The top of a step.
struct StepTop {
    hit: RayHit,
    /// It is a walkable face that begins at the contact, and not the crest of a bevel or a rock.
    is_tread: bool,
}

impl StepTop {
    fn tread(hit: RayHit) -> Self {
        Self { hit, is_tread: true }
    }

    fn is_above(&self, last: &Floor, up: Vec3) -> bool {
        rise(last, self.hit.point, self.normal(up), up) > MIN_STEP_HEIGHT
    }

    fn normal(&self, up: Vec3) -> Vec3 {
        if self.is_tread { self.hit.normal } else { up }
    }
}

/// Whether indices of contacts are still valid.
#[derive(Clone, Copy, PartialEq)]
pub enum ContactOrder {
    Kept,
    Changed,
}

/// Gives a steep contact its role: a wall, or a step up to `max_step` above `last`.
pub fn classify(
    query: &mut ContactQuery<impl World>,
    index: usize,
    last: &Floor,
    max_step: f32,
) -> ContactOrder {
    query.identify_collider(index);
    query.set_role(index, Role::Wall);
    let (contact, up) = (query.contact(index), query.up());
    let Some(outward) = direction(planar(contact.normal, up)) else { return ContactOrder::Kept };
    let known = query.known_step(&contact).map(StepTop::tread);
    let Some(top) = known.or_else(|| find_step(query, &contact, outward, last, max_step)) else {
        return ContactOrder::Kept;
    };
    let tread_normal = top.normal(up);

    query.set_collider(index, top.hit.collider);
    let is_step_up = top.is_above(last, up);
    let is_flat = !query.part(contact.part).shape.is_round();
    let is_on_bevel = !top.is_tread || (is_flat && contact.face_normal.is_some());
    if contact.normal.dot(up) > RISER_COS && is_on_bevel {
        query.set_role(index, Role::Bump { top: top.hit.point });
        ContactOrder::Kept
    } else if is_flat && is_step_up && query.penetration(&contact) <= query.character().noise() {
        query.set_role(index, Role::StepAhead);
        ContactOrder::Kept
    } else {
        query.set_role(index, Role::StepEdge { tread_normal });
        move_contact_to_edge(query, index, top.hit.point, tread_normal)
    }
}

/// Returns the top behind a contact, if it is a step that the body may take.
fn find_step(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    outward: Vec3,
    last: &Floor,
    max_step: f32,
) -> Option<StepTop> {
    let underfoot = query.tread_of_last_edge(contact).map(StepTop::tread);
    let top = underfoot.or_else(|| find_top(query, contact, outward, last, max_step))?;
    if top.is_above(last, query.up()) && !can_climb(query, contact, outward, last, &top.hit)
        || is_walking_off_cliff(query, contact, outward)
    {
        return None;
    }
    if top.is_tread {
        query.remember_step(contact, top.hit);
    }
    Some(top)
}

/// Returns how far above `last` a point of another floor lies, not counting what the slope of
/// either explains. So it is zero across a crest or a valley, and a riser's height across a step.
pub fn rise(last: &Floor, point: Vec3, normal: Vec3, up: Vec3) -> f32 {
    let offset = point - last.point;
    // The height above a level plane, above `last`'s plane and by the new floor's plane. The answer
    // is the one nearest zero, or zero if their signs differ.
    let [a, b, c] = [up, last.normal, normal].map(|n| offset.dot(n) / n.dot(up).max(RISER_COS));
    a.min(b).min(c).max(0.0) + a.max(b).max(c).min(0.0)
}

/// Returns the height of the step between two floors, or zero if there is none.
pub fn step_between(last: &Floor, next: &Floor, up: Vec3) -> f32 {
    // A rise is never more than the plain difference in height.
    if (next.point - last.point).dot(up).abs() < MIN_STEP_HEIGHT {
        return 0.0;
    }
    let rise = rise(last, next.point, next.normal, up);
    if rise.abs() > MIN_STEP_HEIGHT && next.footing != Footing::Wedge { rise } else { 0.0 }
}

/// Returns whether there is a floor to step down to, past the edge at `edge`.
pub fn has_floor_beyond(query: &mut ContactQuery<impl World>, edge: Vec3, outward: Vec3) -> bool {
    let depth = query.character().snap_length() + 2.0 * RAY_CLEARANCE;
    [LEDGE_OUTSET, query.character().shape().radius].into_iter().any(|outset| {
        let hit = query.ray_down(edge + outward * outset + query.up() * RAY_CLEARANCE, depth);
        hit.is_some_and(|hit| query.character().is_walkable(hit.normal))
    })
}

/// Returns whether the body is on the step's edge already, or is heading for a step that has
/// headroom and may be stood on.
fn can_climb(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    outward: Vec3,
    last: &Floor,
    top: &RayHit,
) -> bool {
    let (up, height) = (query.up(), query.character().shape().height);
    if contact.distance < query.character().margin() + CONTACT_TOLERANCE
        && (contact.point - last.point).dot(up) < MIN_STEP_HEIGHT
    {
        return true;
    }
    let ceiling = query.world().ray(top.point + up * RAY_CLEARANCE, up * (height - RAY_CLEARANCE));
    query.displacement().dot(outward) < 0.0
        && ceiling.is_none()
        && query.character().can_step_on(top.collider)
}

/// Whether the body is leaving an edge with no floor in reach below. Rolling off that would sink the
/// body by its radius before it fell.
fn is_walking_off_cliff(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    outward: Vec3,
) -> bool {
    let displacement = query.displacement();
    displacement.dot(outward) > LEAVING_EDGE_SIN * displacement.length()
        && !has_floor_beyond(query, contact.point, outward)
}

/// Returns the top of the step that a contact belongs to, or `None` if it is too high or too
/// narrow. One ray goes in above the step, and two go down: near its edge and further back.
fn find_top(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    outward: Vec3,
    last: &Floor,
    max_step: f32,
) -> Option<StepTop> {
    let (character, up) = (query.character(), query.up());
    let shape = character.shape();
    let offset = contact.point - last.point;
    let height = offset.dot(up).min(offset.dot(last.normal) / last.normal.dot(up));
    let height_left = max_step.max(MIN_STEP_HEIGHT) + STEP_ALLOWANCE - height;
    // A contact above the step height is a wall. But an engine may report a point in a riser's
    // plane above its tread, so one at which a ray found no collider may still belong to a step.
    if height_left < 0.0 && contact.collider.is_some() {
        return None;
    }
    let min_width = TREAD_INSET.max(character.settings().step_min_width(shape));
    // A bevel may go on rising until it reaches the step height.
    let bevel_run = contact.normal.dot(up) / contact.normal.dot(outward) * height_left;
    let tread_depth = min_width.max(bevel_run.min(shape.width) + TREAD_INSET);
    let ray_length = max_step + character.snap_length() + shape.radius;

    let above = contact.point + up * (height_left + STEP_ALLOWANCE);
    let open_depth = open_depth(query, above, outward, tread_depth, min_width)?;
    let near = query.ray_down(above - outward * TREAD_INSET, ray_length);
    // A hit far below the contact is the ground under something that hangs over it, and is no
    // tread. That does not hold for a contact with no collider, whose point may be in the air.
    let tread = near.filter(|near| {
        query.character().is_walkable(near.normal)
            && (contact.collider.is_none()
                || (near.point - contact.point).dot(up) > -TREAD_INSET - MIN_STEP_HEIGHT)
    });
    if let Some(top) = tread.map(StepTop::tread).filter(|top| !top.is_above(last, up)) {
        // The body is on this edge already, or is coming down to it.
        return Some(top);
    }
    let inset = if tread.is_some() { min_width - STEP_ALLOWANCE } else { tread_depth };
    let far =
        query.ray_down(above - outward * inset.min(open_depth - STEP_ALLOWANCE), ray_length)?;
    match tread {
        Some(hit) => {
            is_wide_tread(query.character(), last, &hit, &far).then_some(StepTop::tread(hit))
        }
        None => crest_of_bump(query.character(), contact, outward, near, far)
            .map(|hit| StepTop { hit, is_tread: false }),
    }
}

/// Returns how far in from `above` there is open air, or `None` if a wall leaves no room for a
/// tread. The rays down have to start in the open: from inside a wall they find the floor under it.
fn open_depth(
    query: &mut ContactQuery<impl World>,
    above: Vec3,
    outward: Vec3,
    depth: f32,
    min_width: f32,
) -> Option<f32> {
    let wall = query.world().ray(above + outward * PROBE_REACH, outward * -(depth + PROBE_REACH));
    let open = wall.map_or(f32::MAX, |wall| (above - wall.point).dot(outward));
    let is_ramp = wall.is_some_and(|wall| query.character().is_walkable(wall.normal));
    let is_blocked = open < TREAD_INSET || (open < min_width - STEP_ALLOWANCE && !is_ramp);
    (!is_blocked).then_some(open)
}

/// A round foot rolls over anything this low, whatever its top is like.
fn max_bump(character: &Character) -> f32 {
    0.5 * character.shape().radius
}

/// Returns whether the tread at `near` goes on to `far`, with no drop or second riser between.
fn is_wide_tread(character: &Character, last: &Floor, near: &RayHit, far: &RayHit) -> bool {
    let (up, max_bump) = (character.up(), max_bump(character));
    let change = (far.point - near.point).dot(near.normal);
    let is_low = rise(last, far.point, up, up) <= max_bump;
    let is_slope = character.is_walkable(far.normal)
        && (near.point - far.point).dot(far.normal) > -MIN_STEP_HEIGHT;
    change > -max_bump - STEP_ALLOWANCE && (change < MIN_STEP_HEIGHT || is_low || is_slope)
}

/// Returns the higher of two hits on a bevel or a rock, if it has levelled off by `far` and is
/// solid down to the contact.
fn crest_of_bump(
    character: &Character,
    contact: &Contact,
    outward: Vec3,
    near: Option<RayHit>,
    far: RayHit,
) -> Option<RayHit> {
    let max_bump = max_bump(character);
    let height = |hit: &RayHit| (hit.point - contact.point).dot(character.up());
    let levels_off = character.is_walkable(far.normal) || far.normal.dot(outward) <= 0.0;
    let crest = near.filter(|near| height(near) > height(&far)).unwrap_or(far);
    let is_solid = height(&far) > -max_bump - STEP_ALLOWANCE && height(&crest) > -max_bump;
    (levels_off && is_solid && height(&crest) > -MIN_STEP_HEIGHT).then_some(crest)
}

/// Puts a contact on the edge of the tread through `top`.
/// A flat foot has to be above all of the edge, and a round one rolls over it.
fn move_contact_to_edge(
    query: &mut ContactQuery<impl World>,
    index: usize,
    top: Vec3,
    tread_normal: Vec3,
) -> ContactOrder {
    let (contact, up) = (query.contact(index), query.up());
    let part = query.part(contact.part);
    let below_edge = (top - contact.point).dot(tread_normal) / tread_normal.dot(up);
    let point = contact.point + up * below_edge;
    let is_at_edge = below_edge.abs() < MIN_STEP_HEIGHT && contact.normal.dot(up) > RISER_COS;
    let (normal, distance) = match part.to_spine(point) {
        Some(_) if is_at_edge => return ContactOrder::Kept,
        Some((to_spine, radius)) => {
            (direction(to_spine).unwrap_or(tread_normal), to_spine.length() - radius)
        }
        None => (up, part.distance_to_plane(point, up)),
    };
    query.replace_contact(index, Contact { point, normal, distance, ..contact });
    ContactOrder::Changed
}
