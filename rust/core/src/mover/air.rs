//! One substep off the floor: sliding, landing, and coming to rest between steep faces.

use glam::Vec3;

use super::character::Character;
use super::contacts::{Contact, ContactQuery};
use super::context::MoveContext;
use super::depenetrate::{leave_squeeze, solve_penetration};
use super::ground::{self, FloorResult, Ground, StepLimits};
use super::report::SurfaceKind;
use super::solver::{self, MAX_PLANES, Plane, Planes};
use super::tolerances::{
    CONTACT_TOLERANCE, MAX_QUERIES, MAX_TRUSTED_SHIFT, MIN_CRUSHED_GAP, MIN_TAKEOFF_SPEED,
    RISER_COS,
};
use crate::math::direction;
use crate::motion::{Floor, Footing, Motion};
use crate::world::{CONTACT_RANGE, ColliderKind, World};

/// How an airborne body treats slopes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AirMode {
    CanLand,
    /// It finds no floor in this move. As with `CanLand`, running into a steep slope does not lift
    /// it.
    CannotLand,
    /// There is no floor, and every surface is alike.
    Free,
}

/// Makes the current substep from the free position `from`. Returns the new centre, and the floor
/// if the body landed.
pub fn substep(
    cx: &mut MoveContext<impl World>,
    from: Vec3,
    mode: AirMode,
) -> (Vec3, Option<Ground>) {
    cx.query.gather(from + cx.query.displacement());
    for iteration in 0..MAX_QUERIES {
        if cx.query.contacts().is_empty() {
            return (cx.query.centre(), None);
        }
        identify_steep_contacts(&mut cx.query);
        if mode == AirMode::CanLand
            && let Some((centre, ground)) = try_land(cx)
        {
            return (centre, Some(ground));
        }
        let is_climb_limited = iteration == 0 && mode != AirMode::Free;
        let sideways = if is_climb_limited { back_off_steep_slopes(&cx.query) } else { Vec3::ZERO };
        let (shift, overlap) = solve_penetration(&cx.query, sideways);
        slide(cx, shift, mode);
        if overlap > cx.character().margin() {
            break;
        }
        if shift.length() > MAX_TRUSTED_SHIFT {
            cx.query.gather_after_correction(shift);
        } else if !cx.query.recheck(shift) {
            let wedge = if mode == AirMode::CanLand { find_wedge(cx, shift) } else { None };
            return (cx.query.shifted_centre(shift), wedge);
        }
    }
    resolve_stuck(cx, from, mode)
}

/// Ends a substep that has no room, by leaving the body where it was. If it overlaps something
/// there too, and no less than at the substep's target, it goes to the target. That lets it walk
/// out from under a crusher.
pub fn resolve_stuck(
    cx: &mut MoveContext<impl World>,
    from: Vec3,
    mode: AirMode,
) -> (Vec3, Option<Ground>) {
    let target = from + cx.query.displacement();
    let (mut centre, overlap) = leave_squeeze(&mut cx.query, from);
    let at_target = (overlap > 0.0 && target != from).then(|| leave_squeeze(&mut cx.query, target));
    match at_target {
        Some((there, overlap_there)) if overlap_there < overlap + CONTACT_TOLERANCE => {
            centre = there;
        }
        Some(_) => {
            cx.query.gather(centre);
            cx.progress.stop();
        }
        None => cx.progress.stop(),
    }
    if overlap > cx.character().margin() {
        centre = short_of_faces(&mut cx.query, from, centre);
    }
    cx.report.overlap = cx.report.overlap.max(overlap - cx.character().margin());

    let (shift, can_land) = (centre - cx.query.centre(), mode == AirMode::CanLand);
    let mut ground = None;
    for index in 0..cx.query.contacts().len() {
        let contact = cx.query.contact(index);
        if !cx.query.touches(&contact, shift) {
            continue;
        }
        if can_land && cx.character().is_walkable(contact.normal) {
            cx.query.identify_collider(index);
            let contact = cx.query.contact(index);
            cx.report_contact(&contact, SurfaceKind::Floor);
            ground = Some(landing_on(&contact, Footing::Face, contact.normal));
        } else {
            cx.collide(index);
        }
    }
    (centre, ground.or_else(|| if can_land { find_wedge(cx, shift) } else { None }))
}

/// Gives a body that is sliding down a steep slope the sideways speed that steering has taken since
/// the last move. The slope would turn that loss into lift, and hold the body up.
pub fn keep_sliding(cx: &mut MoveContext<impl World>, motion: &Motion) {
    let (up, velocity) = (cx.up(), cx.progress.velocity());
    let Some(slope) = motion.wall.filter(|normal| normal.dot(up) > RISER_COS) else { return };
    let along_slope = Plane { normal: slope, offset: -velocity.dot(up) * slope.dot(up) };
    let Some(Plane { normal: outward, offset }) = cx.character().vertical_plane(along_slope) else {
        return;
    };
    let speed = (motion.world_velocity - cx.progress.frame_velocity()).dot(outward).min(offset);
    if speed > velocity.dot(outward).max(0.0) {
        cx.progress.set_velocity(velocity + outward * (speed - velocity.dot(outward)));
    }
}

/// Returns `to`, or the point short of the first face on the way there. Crushed as it may be, a body
/// whose centre stays on its side of each surface comes out on that side.
fn short_of_faces(query: &mut ContactQuery<impl World>, from: Vec3, to: Vec3) -> Vec3 {
    let Some(way) = direction(to - from) else { return to };
    let hit = query.world().ray(from, to - from + way * MIN_CRUSHED_GAP);
    hit.filter(|hit| hit.collider.kind == ColliderKind::Solid)
        .map_or(to, |hit| from + way * (hit.point.distance(from) - MIN_CRUSHED_GAP).max(0.0))
}

fn identify_steep_contacts(query: &mut ContactQuery<impl World>) {
    for index in 0..query.contacts().len() {
        if !query.character().is_walkable(query.contact(index).normal) {
            query.identify_collider(index);
        }
    }
}

/// Stands the body on a floor that it has come down on, or that has risen to meet it.
fn try_land(cx: &mut MoveContext<impl World>) -> Option<(Vec3, Ground)> {
    let (centre, velocity) = (cx.query.centre(), cx.progress.velocity());
    let is_falling = velocity.dot(cx.up()) <= 0.0;
    // A body that is deeper than a substep can take it was put there by a script. It does not land,
    // and leaves the collider by the shortest way.
    let max_depth = cx.query.displacement().length() + cx.character().max_substep();
    let floor = cx.query.contacts().iter().find(|contact| {
        let is_overtaken = velocity.dot(contact.normal) > 0.0 && contact.distance < 0.0;
        cx.character().is_walkable(contact.normal)
            && cx.query.touches(contact, Vec3::ZERO)
            && (is_falling || is_overtaken)
            && -contact.distance < max_depth
    })?;
    let candidate = Ground { collider: None, ..landing_on(floor, Footing::Face, floor.normal) };
    let before = cx.save();
    match ground::find_floor(cx, &candidate, StepLimits { up: 0.0, down: CONTACT_RANGE }) {
        FloorResult::Grounded(centre, ground) => Some((centre, ground)),
        FloorResult::Airborne(_) | FloorResult::Stuck => {
            cx.roll_back(&before);
            cx.query.gather(centre);
            None
        }
    }
}

/// Returns the sideways shift that takes the substep back out of steep slopes.
fn back_off_steep_slopes(query: &ContactQuery<impl World>) -> Vec3 {
    let planes = (query.contacts().iter())
        .map(|contact| Plane { normal: contact.normal, offset: query.penetration(contact) });
    cancel_climb(query.character(), query.displacement(), planes)
}

/// Returns the sideways vector that undoes as much of `motion` as went into steep slopes. Without
/// it a slope would turn that motion into height.
fn cancel_climb(character: &Character, motion: Vec3, planes: impl Iterator<Item = Plane>) -> Vec3 {
    let walls = planes
        .filter(|plane| {
            plane.normal.dot(character.up()) > 0.0 && !character.is_walkable(plane.normal)
        })
        .filter_map(|plane| character.vertical_plane(plane))
        .map(|plane| Plane {
            offset: plane.offset.min((-motion.dot(plane.normal)).max(0.0)),
            ..plane
        })
        .filter(|plane| plane.offset > 0.0);
    let planes: Planes = character.axis_locks().into_iter().chain(walls).take(MAX_PLANES).collect();
    solver::nearest(Vec3::ZERO, &planes).unwrap_or_default()
}

/// Reports what the body touches after `shift`, and clips its velocity to that.
fn slide(cx: &mut MoveContext<impl World>, shift: Vec3, mode: AirMode) {
    let mut planes = cx.character().axis_locks();
    let lock_count = planes.len();
    for index in 0..cx.query.contacts().len() {
        let contact = cx.query.contact(index);
        if !cx.query.touches(&contact, shift) {
            continue;
        }
        if mode == AirMode::Free || !cx.character().is_walkable(contact.normal) {
            let _ = planes.try_push(cx.collide(index));
            continue;
        }
        cx.query.identify_collider(index);
        // A jump up a ramp is lifted by it, and neither slowed nor thrown higher.
        if cx.progress.velocity().dot(cx.up()) <= 0.0 {
            let _ = planes.try_push(Plane { normal: contact.normal, offset: 0.0 });
        }
    }
    if planes.len() > lock_count {
        cx.clip_velocity(&planes, |character, mut vector, planes| {
            if mode != AirMode::Free {
                let violations =
                    planes.iter().map(|plane| Plane { offset: plane.violation(vector), ..*plane });
                vector += cancel_climb(character, vector, violations);
            }
            solver::nearest(vector, planes).unwrap_or(Vec3::ZERO)
        });
    }
}

/// Returns a floor made of faces that are each too steep, if the crease between them is not.
fn find_wedge(cx: &mut MoveContext<impl World>, shift: Vec3) -> Option<Ground> {
    let (character, up) = (cx.character(), cx.up());
    let touched = || cx.query.contacts().iter().filter(|contact| cx.query.touches(contact, shift));
    let flattest = *touched().max_by(|a, b| a.normal.dot(up).total_cmp(&b.normal.dot(up)))?;
    let faces = touched().map(|contact| Plane { normal: contact.normal, offset: 0.0 });
    let planes: Planes = character.axis_locks().into_iter().chain(faces).take(MAX_PLANES).collect();
    // The reaction to a unit fall is as long as the cosine of the crease's slope.
    let reaction = solver::nearest(-up, &planes)? + up;
    let cos = reaction.length();
    let holds =
        cos >= character.max_slope().cos().max(character.settings().floor_slide_angle.cos());
    let is_rising = cx.progress.velocity().dot(up) > MIN_TAKEOFF_SPEED;
    if !holds || is_rising || character.is_walkable(flattest.normal) {
        return None;
    }
    cx.report_contact(&flattest, SurfaceKind::Floor);
    Some(landing_on(&flattest, Footing::Wedge, reaction / cos))
}

fn landing_on(contact: &Contact, footing: Footing, normal: Vec3) -> Ground {
    let floor = Floor { footing, normal, point: contact.point, slip: 0.0 };
    Ground { floor, collider: contact.collider }
}
