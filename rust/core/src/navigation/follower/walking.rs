//! `Walking`: follows the route, and deals with what holds the body up.
//!
//! Those who walk are left to `avoidance`. What stands still is gone round by a `detour`. If there is
//! none, the place becomes a barrier, and the next search looks for another way altogether.

use glam::Vec3;

use super::avoidance::{Course, steer_among};
use super::detour::{Blockage, CLEAR_RUN, Disc, MAX_BLOCKAGE, find_blockage, find_detour};
use super::progress::{PATIENCE, Progress};
use super::right_of_way::Lane;
use super::standing::Stuck;
use super::{Actions, Follower, LOOK_INTERVAL, Other, Presence, Senses, State, Surroundings};
use crate::math::direction;
use crate::navigation::Route;
use crate::navigation::route::Steering;

/// It has arrived within this share of its reach, so that a check in other axes agrees for all its
/// rounding.
const WELL_WITHIN: f32 = 0.99;
/// It slows down over the last of this many seconds of its route, but to no less than `CREEP` m/s.
pub(super) const BRAKING_TIME: f32 = 0.15;
const CREEP: f32 = 0.5;
/// Nearer than this to the end of its route, an agent cannot wait long for the next.
const NEAR_END: f32 = 3.0;
/// Pushed this far from its route, it searches again, though not within `STRAY_INTERVAL` seconds of
/// the last search. A body that is off the mesh is just as far from the next route.
pub(super) const MAX_DEVIATION: f32 = 1.5;
const STRAY_INTERVAL: f32 = 0.5;
/// Cutting a corner takes it less far than this from its route. If it is twice as far and hindered, a
/// corner may be between the two.
const OFF_ROUTE: f32 = 0.3;
/// Hindered for this many seconds, it looks for what is in its way. A light crate gives way sooner.
const HINDERED_TIME: f32 = 0.15;
/// Hindered for this many seconds, it has had a look, and that has not helped.
const FUTILE_TIME: f32 = HINDERED_TIME + LOOK_INTERVAL;
/// It may find one detour after another that the body does not fit. It gives up after this many seconds.
const MAX_TREADING: f32 = 3.0 * FUTILE_TIME;
/// Held up by others for this many seconds, it still looks at the wall that it touches.
const WALLED_IN_TIME: f32 = 0.5 * PATIENCE;
/// Stuck agents that face it should make room. If they have not done so in this many seconds, they cannot.
const HEMMED_IN_TIME: f32 = 2.0 * PATIENCE;
/// How far off it sees the agents that stand in its way.
const SIGHT: f32 = 8.0;
/// Seconds before it tries again to go round something that it has yet to come to.
const DETOUR_RETRY: f32 = 1.0;

/// A crowd reaches from its middle to the body if its gaps are under this many widths of a body.
const CROWD_GAP: f32 = 4.0;

/// Others may take the free place that it is heading for. It tries this many before it stops.
const MAX_CIRCLINGS: u8 = 5;
/// A free place is worth the walk if it is nearer by the body's width, and by this share of that more for
/// each place that it has tried.
const WEARINESS: f32 = 0.25;

/// What came of trying to go round.
pub(super) enum Outcome {
    Clear,
    Detour,
    NoTurn,
    /// With the place at which the route is blocked.
    NoWay(Vec3),
}

impl Follower {
    pub(super) fn walk(
        &mut self,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        let Senses { stance, goal, manner, .. } = senses;
        let Some(route) = &mut self.route else { return self.stop() };
        let steering = route.steer(stance.feet, stance.up, senses.gait());
        let (link, left_of_leg) = (route.next_link(), route.left_of_leg() + steering.deviation);
        let is_fresh = !self.has_goal_moved(*goal, &senses.body);
        let is_at_end = steering.at_end && link.is_none();
        if goal.distance(stance.origin) < WELL_WITHIN * manner.reach || is_at_end && is_fresh {
            actions.has_finished = true;
            return self.end(stance.feet, self.plan.circlings > 0);
        }
        if self.plan.is_stale(senses, steering.remaining) || self.has_strayed(&steering, senses) {
            let is_urgent = steering.remaining < NEAR_END * senses.size();
            actions.search = self.takes_turn(is_urgent, senses.delta, world);
        }
        if is_at_end {
            self.presence = Presence::Standing;
            return;
        }
        let left = steering.remaining + steering.deviation;
        let speed =
            senses.pace_before(left_of_leg).min((left / BRAKING_TIME).max(CREEP * senses.size()));
        let course = Course {
            heading: steering.direction,
            bearing: steering.bearing,
            speed,
            remaining: left,
            is_off_route: steering.deviation > OFF_ROUTE * senses.size(),
            ..Course::default()
        };
        let lane = link
            .filter(|_| Lane::is_within(left_of_leg, senses))
            .map(|(way, ends)| Lane::new(way, ends));
        let course = lane.map_or(course, |lane| lane.heed(course, self.presence, senses, world));
        let is_supported = stance.is_on_floor || stance.is_climbing;
        let sets_out = steering.is_near_end && is_supported && !course.is_waiting;
        if let Some((way, ends)) = link.filter(|_| sets_out) {
            return self.begin_crossing(way, ends, senses, world, actions);
        }
        self.step(course, senses, world, actions);
        if !stance.is_steerable || course.is_waiting {
            self.progress.hindered = 0.0;
        } else if !actions.search {
            self.cope(senses, world, actions);
        }
        if !matches!(self.state, State::Walking) {
            actions.intent = Vec3::ZERO;
        }
    }

    /// Sets the intent that is nearest to the course among the others.
    pub(super) fn step(
        &mut self,
        course: Course,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        let stride = steer_among(course, self.presence, senses, world);
        self.presence = Presence::Walking(stride);
        if course.speed > 0.0 && !course.is_waiting {
            self.progress.expect(senses.stance.feet, course.heading * course.speed, stride.is_held);
        }
        actions.intent = senses.intent(stride.velocity);
    }

    pub(super) fn has_strayed(&self, steering: &Steering, senses: &Senses) -> bool {
        let is_hindered = self.progress.hindered >= FUTILE_TIME && self.plan.circlings == 0;
        let limit = if is_hindered { 2.0 * OFF_ROUTE } else { MAX_DEVIATION };
        steering.deviation > limit * senses.size() && self.plan.age > STRAY_INTERVAL
    }

    /// What it has bumped into, the obstacles, and perhaps the agents that stand still.
    pub(super) fn discs(
        &self,
        senses: &Senses,
        world: &mut impl Surroundings,
        with_agents: bool,
    ) -> Vec<Disc> {
        let others =
            if with_agents { world.others(SIGHT * senses.size(), usize::MAX) } else { Vec::new() };
        let marks = world.marks(MAX_BLOCKAGE * senses.size());
        let own_time = if let State::Stuck(stuck) = self.state { stuck.since } else { senses.now };
        let ahead = self
            .route
            .as_ref()
            .map_or(Vec3::ZERO, |it| it.point_ahead(senses.size()) - senses.stance.feet);
        let is_hemmed_in = self.progress.hindered >= HEMMED_IN_TIME;
        let in_the_way = others.iter().filter(|other| match other.presence {
            Presence::Standing | Presence::Gathered(_) => true,
            // Only one who was stuck first counts, so no two are stuck because of each other.
            Presence::Stuck { heading, since } => {
                since < own_time && (heading.dot(ahead) >= 0.0 || is_hemmed_in)
            }
            Presence::Walking(_) | Presence::Heedless(_) | Presence::Marked => false,
        });
        let discs = in_the_way
            .chain(&marks)
            .filter(|other| senses.avoids(other))
            .filter_map(|other| Disc::under(other, senses));
        self.bumps.discs(senses).chain(discs).collect()
    }

    /// Whether it is up against somebody who has stopped for the same place, or against something
    /// that stands on that place.
    pub(super) fn is_crowded_out(&self, senses: &Senses, world: &mut impl Surroundings) -> bool {
        let (feet, place) = (senses.stance.feet, self.plan.destination);
        let arm = senses.manner.spacing + senses.body.radius;
        let is_fellow = |other: &Other| {
            let is_near = |it: Vec3| it.distance(place) <= senses.manner.reach + arm;
            matches!(other.presence, Presence::Gathered(theirs) if is_near(theirs))
        };
        let is_on_place = |disc: &Disc| {
            disc.centre.distance(place) < disc.radius + senses.body.radius
                && senses.distance_to(disc.centre) < disc.radius + arm
        };
        let others = world.others(CROWD_GAP * arm, usize::MAX);
        let is_beside = |other: &Other| {
            other.presence.stands_still()
                && other.feet.distance(feet) < other.radius + arm + senses.body.radius
        };
        let is_nearer = |other: &Other| other.feet.distance(place) < feet.distance(place);
        others.iter().any(is_beside) && others.iter().any(|it| is_fellow(it) && is_nearer(it))
            || self.discs(senses, world, true).iter().any(is_on_place)
    }

    /// Makes the route go round the first of `discs` that it leads through.
    pub(super) fn go_round(
        &mut self,
        discs: &[Disc],
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) -> Outcome {
        let blockage = self.route.as_ref().and_then(|it| find_blockage(it, discs, senses));
        blockage.map_or(Outcome::Clear, |it| self.detour(&it, discs, senses, world, actions))
    }

    fn detour(
        &mut self,
        blockage: &Blockage,
        discs: &[Disc],
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) -> Outcome {
        if !self.takes_turn(true, senses.delta, world) {
            self.next_look = 0.0;
            return Outcome::NoTurn;
        }
        let detoured = self.route.as_ref().zip(blockage.clear_at).and_then(|(route, distance)| {
            let (waypoints, has_arrived) = find_detour(route.point_ahead(distance), discs, senses);
            route.rejoined(waypoints, distance).filter(|_| has_arrived)
        });
        if detoured.is_none() {
            return Outcome::NoWay(blockage.place);
        }
        (self.route, actions.has_detoured, self.progress.hindered) = (detoured, true, 0.0);
        Outcome::Detour
    }

    fn cope(&mut self, senses: &Senses, world: &mut impl Surroundings, actions: &mut Actions) {
        let is_hindered = self.progress.hindered >= HINDERED_TIME;
        let is_held = matches!(self.presence, Presence::Walking(stride) if stride.is_held);
        // A crowd may press it against any wall for a while. One that stays in its way is another matter.
        let is_walled_in = self.progress.hindered >= WALLED_IN_TIME
            && senses.stance.wall.is_some_and(|wall| !wall.is_character);
        let has_bumped =
            (is_hindered && !is_held || is_walled_in) && self.bumps.feel(senses, world);
        if self.takes_a_look() || has_bumped {
            if !has_bumped {
                self.bumps.forget_what_has_gone(senses, world);
            }
            if is_hindered {
                self.get_unstuck(senses, world, actions);
            } else {
                let discs = self.discs(senses, world, false);
                if let Outcome::NoWay(_) = self.go_round(&discs, senses, world, actions) {
                    self.next_look = DETOUR_RETRY;
                }
            }
        }
        // In a crowd it stays in `Walking`, to keep its place in the queue and to give way.
        let Progress { stalled, balked, treading, .. } = self.progress;
        let is_futile = stalled >= PATIENCE && (balked >= FUTILE_TIME || treading >= MAX_TREADING);
        if is_futile && !is_held && matches!(self.state, State::Walking) {
            self.state = Stuck::state(false, senses);
        }
    }

    fn get_unstuck(
        &mut self,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        if self.has_come_to_the_crowd(senses, world) {
            return self.settle(senses, world, actions);
        }
        let is_wedged = match self.presence {
            Presence::Walking(stride)
                if self.progress.treading.min(stride.still) >= FUTILE_TIME =>
            {
                direction(stride.velocity).is_some_and(|way| self.bumps.note_wedge(way, senses))
            }
            _ => false,
        };
        let discs = self.discs(senses, world, true);
        match self.go_round(&discs, senses, world, actions) {
            // The route is clear, and something is between the body and the route.
            Outcome::Clear if is_wedged => {
                let clear_at =
                    self.route.as_ref().map(|it| it.left_of_leg().min(CLEAR_RUN * senses.size()));
                let blockage = Blockage { place: senses.feet_on_mesh(), clear_at };
                self.detour(&blockage, &discs, senses, world, actions);
            }
            // What blocks the route further on is not yet what hinders the body.
            Outcome::NoWay(place) if discs.iter().any(|disc| disc.is_at_hand(senses)) => {
                self.plan.is_outdated |= self.lessons.barriers.note(place, &discs, senses);
                self.state = Stuck::state(true, senses);
            }
            _ => {}
        }
    }

    pub(super) fn has_come_to_the_crowd(
        &self,
        senses: &Senses,
        world: &mut impl Surroundings,
    ) -> bool {
        /// If the rest of the route is this many times the straight line, those who stand nearer to the
        /// destination may be on the other side of a wall.
        const WINDING: f32 = 2.0;
        let straight = senses.stance.feet.distance(self.plan.destination) + senses.size();
        let is_short = |route: &Route| route.remaining() < WINDING * straight;
        (self.plan.circlings > 0 || self.route.as_ref().is_some_and(is_short))
            && self.is_crowded_out(senses, world)
    }

    /// Goes round the crowd, to the nearest free place, so that it grows on all sides and not
    /// back along the way. Then it stops.
    pub(super) fn settle(
        &mut self,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        let (feet, place) = (senses.stance.feet, self.plan.destination);
        let discs = self.discs(senses, world, true);
        let is_blocked = |route: &Route| find_blockage(route, &discs, senses).is_some();
        let is_patient = self.progress.stalled < 0.5 * PATIENCE;
        if is_patient && self.plan.circlings > 0 && !self.route.as_ref().is_some_and(is_blocked) {
            return;
        }
        if self.plan.circlings < MAX_CIRCLINGS {
            if !self.takes_turn(false, senses.delta, world) {
                return;
            }
            let circlings = std::mem::replace(&mut self.plan.circlings, MAX_CIRCLINGS);
            let (waypoints, _) = find_detour(place, &discs, senses);
            let worthwhile = 2.0 * senses.manner.spacing * (1.0 + WEARINESS * f32::from(circlings));
            let gain = |end: Vec3| feet.distance(place) - end.distance(place);
            let route = Route::new(waypoints).filter(|it| gain(it.end()) > worthwhile);
            if route.is_some() {
                self.plan.circlings = circlings + 1;
                (self.state, self.route, self.progress.hindered) = (State::Walking, route, 0.0);
                return;
            }
        }
        actions.has_finished = true;
        self.end(feet, true);
    }
}
