//! Finds where the body stands at the end of a substep, stepping up or snapping down if it must.
//!
//! The search repeats these steps, for at most `MAX_QUERIES` rounds:
//!
//! 1. Decide whether each steep contact is a step or a wall.
//! 2. Solve for the shift that rests the body on its highest support, clear of the walls.
//! 3. If that shift is too long for the contacts to be trusted, gather them again where it leads.
//! 4. If there is no support, remember the place as where the body would fly on from, and gather
//!    lower down, as far as the snap length.
//!
//! A body that finds no floor ends at that remembered place, and never where the search went.

use glam::Vec3;

use super::constraints::{self, Solution};
use super::floor::floor_at;
use super::{Ground, StepLimits, report_floor};
use crate::math::planar;
use crate::motion::{Floor, Footing};
use crate::mover::contacts::{Contact, ContactQuery, Role};
use crate::mover::context::MoveContext;
use crate::mover::depenetrate::depenetrate;
use crate::mover::steps::{self, ContactOrder, rise};
use crate::mover::tolerances::{
    CONTACT_TOLERANCE, MAX_QUERIES, MAX_TRUSTED_SHIFT, MIN_SUPPORT_COS, STEP_ALLOWANCE,
};
use crate::world::{CONTACT_RANGE, ColliderKind, World};

/// Each position is that of the shape's centre.
pub enum FloorResult {
    Grounded(Vec3, Ground),
    Airborne(Vec3),
    /// There is no room.
    Stuck,
}

/// Finds where the body stands. The contacts must have been gathered at the substep's target.
pub fn find_floor(
    cx: &mut MoveContext<impl World>,
    last: &Ground,
    limits: StepLimits,
) -> FloorResult {
    let mut search = Search { target: cx.query.centre(), limits, airborne: None, lifted: None };
    for _ in 0..MAX_QUERIES {
        classify_steep_contacts(&mut cx.query, &last.floor, limits.up);
        let Some(Solution { shift, support }) = constraints::solve(&cx.query) else { break };
        let ground = support.and_then(|support| floor_at(&mut cx.query, support, last, limits.up));
        if support.is_some() && ground.is_none() {
            // The support was too high to step on, and is now a wall.
            continue;
        }
        if let Some(ground) = &ground
            && (search.is_beyond_snap(&cx.query, &last.floor, &ground.floor, shift)
                || search.snaps_round_rigid_body(&cx.query, shift))
        {
            let level = cx.query.centre() + planar(shift, cx.up());
            let centre = search.airborne.unwrap_or_else(|| depenetrate(&mut cx.query, level).0);
            return FloorResult::Airborne(centre);
        }
        if search.airborne.is_none() {
            // Walls are reported as they are met, since the next query is made clear of them.
            constraints::slide_along_walls(cx, shift);
        }
        if let Some((centre, ground)) = search.floor_lost_by_lifting(&cx.query, &ground, shift) {
            return stand_on(cx, centre, ground);
        }
        if shift.length() > MAX_TRUSTED_SHIFT {
            search.remember_lift(&cx.query, &ground, shift);
            cx.query.gather_after_correction(shift);
            continue;
        }
        if cx.query.recheck(shift) {
            continue;
        }
        let centre = cx.query.shifted_centre(shift);
        if let Some(ground) = ground {
            return stand_on(cx, centre, ground);
        }
        if !search.look_lower(&mut cx.query, centre) {
            break;
        }
    }
    search.airborne.map_or(FloorResult::Stuck, FloorResult::Airborne)
}

fn stand_on(cx: &mut MoveContext<impl World>, centre: Vec3, ground: Ground) -> FloorResult {
    report_floor(cx, &ground);
    FloorResult::Grounded(centre, ground)
}

/// Decides between step and wall for each steep contact that the body meets or could rest on.
fn classify_steep_contacts(query: &mut ContactQuery<impl World>, last: &Floor, max_step: f32) {
    let mut index = 0;
    while let Some(&contact) = query.contacts().get(index) {
        let is_pending =
            contact.role == Role::Unclassified && !query.character().is_walkable(contact.normal);
        let reordered = is_pending
            && may_be_step(query, index, &contact)
            && steps::classify(query, index, last, max_step) == ContactOrder::Changed;
        if is_pending && !reordered && is_rider(query, index) {
            query.set_role(index, Role::Rider);
        }
        index = if reordered { 0 } else { index + 1 };
    }
}

/// Returns whether the contact is with a character that the body is a floor to.
fn is_rider(query: &ContactQuery<impl World>, index: usize) -> bool {
    let contact = query.contact(index);
    contact.collider.is_some_and(|collider| collider.kind == ColliderKind::Character)
        && query.character().is_walkable(-contact.normal)
}

/// Returns whether a steep contact is worth the rays that tell a step from a wall. Identifies its
/// collider too, unless the body is standing still and clear of it.
fn may_be_step(query: &mut ContactQuery<impl World>, index: usize, contact: &Contact) -> bool {
    let floor_lift = constraints::highest_support(query, Vec3::ZERO)
        .map_or(-CONTACT_RANGE, |support| support.lift);
    let (upward, penetration) = (contact.normal.dot(query.up()), query.penetration(contact));
    let supports =
        upward > MIN_SUPPORT_COS && penetration > upward * (floor_lift + CONTACT_TOLERANCE);
    let touches = query.touches(contact, Vec3::ZERO);
    if touches || query.displacement() != Vec3::ZERO {
        query.identify_collider(index);
    }
    let presses =
        query.displacement().dot(contact.normal) < 0.0 || penetration > query.character().noise();
    upward > -MIN_SUPPORT_COS && (supports || (touches && presses))
}

/// What `find_floor` remembers from one query to the next.
struct Search {
    /// Where the substep aimed.
    target: Vec3,
    limits: StepLimits,
    /// Where the body ends if it finds no floor. It is set once the search goes lower.
    airborne: Option<Vec3>,
    /// A floor that was found from below, and the centre of the body on it.
    lifted: Option<(Vec3, Ground)>,
}

impl Search {
    /// Returns whether `next`, which `shift` would reach, is too far down to snap to.
    fn is_beyond_snap(
        &self,
        query: &ContactQuery<impl World>,
        last: &Floor,
        next: &Floor,
        shift: Vec3,
    ) -> bool {
        let (up, snap) = (query.up(), self.limits.down);
        // On an edge a round foot may be a radius above where it will rest.
        let roll =
            if last.footing == Footing::Edge { query.character().shape().radius } else { 0.0 };
        rise(last, next.point, next.normal, up) < -snap - STEP_ALLOWANCE
            || (self.target - query.centre() - shift).dot(up) > snap + roll + STEP_ALLOWANCE
    }

    /// Returns whether the way down to a floor leads round a rigid body. The body would be thrown
    /// aside in one tick, as off a box that tips under it, and has to slide down through the air.
    fn snaps_round_rigid_body(&self, query: &ContactQuery<impl World>, shift: Vec3) -> bool {
        let is_rigid_wall = |contact: &Contact| {
            contact.collider.is_some_and(|collider| collider.kind == ColliderKind::Rigid)
                && !query.character().is_walkable(contact.normal)
        };
        self.airborne.is_some_and(|above| {
            planar(query.centre() + shift - above, query.up()).length() > MAX_TRUSTED_SHIFT
                && query.contacts().iter().any(is_rigid_wall)
        })
    }

    fn remember_lift(
        &mut self,
        query: &ContactQuery<impl World>,
        ground: &Option<Ground>,
        shift: Vec3,
    ) {
        if let Some(ground) = ground
            && shift.dot(query.up()) > 0.0
        {
            self.lifted = Some((query.centre() + shift, *ground));
        }
    }

    /// A foot may lose sight of a floor once it is lifted onto it. Returns that floor, and
    /// the centre of the body on it, if the search has come back up and would only drop again.
    fn floor_lost_by_lifting(
        &self,
        query: &ContactQuery<impl World>,
        found: &Option<Ground>,
        shift: Vec3,
    ) -> Option<(Vec3, Ground)> {
        let (centre, ground) = self.lifted.as_ref()?;
        let is_back =
            self.airborne.is_some() && centre.distance(query.centre()) < CONTACT_TOLERANCE;
        let drops = found.is_none() || shift.dot(query.up()) < -MAX_TRUSTED_SHIFT;
        (is_back && drops).then(|| (centre + planar(shift, query.up()), *ground))
    }

    /// Gathers contacts below `centre`, where there was no floor. Returns `false` instead if the
    /// whole snap length has been searched.
    fn look_lower(&mut self, query: &mut ContactQuery<impl World>, centre: Vec3) -> bool {
        self.airborne.get_or_insert(centre);
        let (character, up) = (query.character(), query.up());
        let in_range = CONTACT_RANGE - 2.0 * character.margin();
        let unsearched = self.limits.down - (self.target - centre).dot(up) - in_range;
        if unsearched <= 0.0 {
            return false;
        }
        query.gather(centre - up * character.max_substep().min(unsearched + CONTACT_RANGE));
        true
    }
}
