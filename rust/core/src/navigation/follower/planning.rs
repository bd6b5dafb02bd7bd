//! Chooses a route: one whose links the body can cross, and that keeps clear of what has stopped it.

use glam::Vec3;

use super::barriers::Barriers;
use super::survey::survey;
use super::walking::MAX_DEVIATION;
use super::{Follower, Presence, Prowess, Senses, State, Surroundings};
use crate::math::{Pose, planar};
use crate::navigation::map::{Quest, Stop};
use crate::navigation::route::ground_to_mesh;
use crate::navigation::{LinkWay, Route, Waypoint};

/// A goal is searched for again once it has moved by this share of the rest of the route, and by at
/// least `MIN_DRIFT`.
const DRIFT_SHARE: f32 = 0.2;
pub const MIN_DRIFT: f32 = 0.25;
/// The least seconds between searches, and between those that only a change of the map calls for.
pub const MIN_INTERVAL: f32 = 0.15;
const MAP_INTERVAL: f32 = 0.5;
/// A goal this near to the end of its route, and within `OVER_END` of straight over or under it, is on
/// the ground that the mesh stands for.
const ON_GROUND: f32 = 0.3;
const OVER_END: f32 = 0.1;
/// Two goals that are this near differ only by rounding.
const SAME_PLACE: f32 = 0.01;
/// For how many seconds a survey of a link holds. What is in the way of a jump may move.
pub const SURVEY_LIFE: f64 = 5.0;
/// For how many seconds it keeps away from a place or a link that has stopped it.
const SETBACK_LIFE: f64 = 30.0;
/// A link that it has missed this often is not tried again, even if it is the only way.
const MAX_MISSES: usize = 3;
/// How many routes are tried in search of one that passes no barrier, and how many polygons each of
/// those searches may visit. Finding that there is none would otherwise visit the whole island.
const MAX_ATTEMPTS: usize = 16;
const ATTEMPT_POLYGONS: usize = 4096;

/// What the last search was for.
pub struct Plan {
    pub goal: Vec3,
    /// The nearest place to the goal that can be reached.
    pub destination: Vec3,
    revision: (u64, u32),
    /// The seconds since.
    pub age: f32,
    /// How often it has set off round a crowd at the destination, to the nearest free place.
    pub circlings: u8,
    /// It has learnt something since that calls for another route.
    pub is_outdated: bool,
}

/// What it has found out that the mesh does not show. Each has the time at which it was learnt.
#[derive(Default)]
pub struct Lessons {
    /// Whether the body can cross each link, and the body and the map that this is true of.
    surveys: Vec<(f64, (LinkWay, bool))>,
    surveyed_for: (Prowess, (u64, u32)),
    /// The links that it has tried and missed.
    misses: Vec<(f64, LinkWay)>,
    /// The links at which it has waited for a script in vain.
    doubts: Vec<(f64, LinkWay)>,
    pub barriers: Barriers,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            goal: Vec3::ZERO,
            destination: Vec3::ZERO,
            revision: (0, 0),
            age: f32::INFINITY,
            circlings: 0,
            is_outdated: false,
        }
    }
}

impl Plan {
    /// Whether the goal or the map has changed enough to search again.
    pub fn is_stale(&self, senses: &Senses, remaining: f32) -> bool {
        let drift = (MIN_DRIFT * senses.size()).max(DRIFT_SHARE * remaining);
        self.is_outdated
            || self.age >= MIN_INTERVAL && senses.goal.distance(self.goal) > drift
            || self.age >= MAP_INTERVAL && self.has_new_map(senses)
    }

    pub fn has_new_map(&self, senses: &Senses) -> bool {
        senses.chart.revision() != self.revision
    }

    pub fn change_space(&mut self, old: &Pose) {
        (self.goal, self.destination) = (old.place(self.goal), old.place(self.destination));
        self.is_outdated = true;
    }
}

impl Lessons {
    pub fn note_survey(&mut self, way: LinkWay, can_cross: bool, now: f64) {
        self.surveys.retain(|(_, (known, _))| *known != way);
        self.surveys.push((now, (way, can_cross)));
    }

    pub fn note_miss(&mut self, way: LinkWay, now: f64) {
        self.misses.push((now, way));
    }

    pub fn note_doubt(&mut self, way: LinkWay, now: f64) {
        self.doubts.push((now, way));
    }

    /// Whether a link was left out of the last search, which may be open to it later.
    pub fn has_refusals(&self) -> bool {
        !self.misses.is_empty() || self.surveys.iter().any(|(_, (_, can_cross))| !can_cross)
    }

    fn forget_the_old(&mut self, senses: &Senses) {
        let surveyed_for = (senses.body, senses.chart.revision());
        let is_same = std::mem::replace(&mut self.surveyed_for, surveyed_for) == surveyed_for;
        self.surveys.retain(|(time, _)| is_same && senses.now - time < SURVEY_LIFE);
        self.misses.retain(|(time, _)| senses.now - time < SETBACK_LIFE);
        self.doubts.retain(|(time, _)| senses.now - time < SETBACK_LIFE);
        self.barriers.forget_before(senses.now - SETBACK_LIFE);
    }

    /// The links to leave out. A `wary` search also leaves out those that have let it down at all.
    fn refused(&self, senses: &Senses, is_wary: bool) -> Vec<LinkWay> {
        let misses = || self.misses.iter().map(|(_, way)| *way);
        let limit = if is_wary { 1 } else { MAX_MISSES };
        let missed = misses().filter(|way| misses().filter(|it| it == way).count() >= limit);
        let doubted = self.doubts.iter().filter(|_| is_wary).map(|(_, way)| *way);
        let beyond_it = self.surveys.iter().filter_map(|&(_, (way, can_cross))| {
            (!can_cross && !senses.manner.has_link_script).then_some(way)
        });
        missed.chain(doubted).chain(beyond_it).collect()
    }

    /// Searches until it has a route on which no link is beyond the body. Only the links on a route
    /// are surveyed, since a survey costs more than a short search.
    fn search(
        &mut self,
        senses: &Senses,
        world: &mut impl Surroundings,
        wary_of: Option<&[[usize; 2]]>,
    ) -> Vec<Stop> {
        let (mut limits, can_look) = (senses.manner.limits, world.can_look());
        if wary_of.is_some_and(|barred| !barred.is_empty()) {
            limits.polygons = limits.polygons.or(Some(ATTEMPT_POLYGONS));
        }
        loop {
            let stops = senses.chart.barring(wary_of.unwrap_or_default()).search(&Quest {
                from: senses.stance.feet,
                goal: senses.goal,
                limits,
                refused: &self.refused(senses, wary_of.is_some()),
            });
            let is_crossed = |[entry, exit]: &[Waypoint; 2]| {
                let Some(way) = entry.link else { return true };
                if self.surveys.iter().any(|(_, (known, _))| *known == way) {
                    return true;
                }
                let can_cross = survey([*entry, *exit], senses, world).is_some();
                self.note_survey(way, can_cross, senses.now);
                can_cross
            };
            // A link is surveyed again as the body comes to it, so it is safe to trust it for now.
            if senses.manner.has_link_script
                || stops.iter().all(|stop| stop.link.is_none())
                || !can_look
                || senses.chart.waypoints(&stops).array_windows().all(is_crossed)
            {
                return stops;
            }
        }
    }

    /// Returns a route to `destination` that avoids all that has stopped the body, if there is one.
    fn search_warily(
        &mut self,
        senses: &Senses,
        world: &mut impl Surroundings,
        destination: Vec3,
    ) -> Option<Vec<Stop>> {
        let (mut barred, mut tried) = (Vec::new(), Vec::new());
        for _ in 0..MAX_ATTEMPTS {
            let stops = self.search(senses, world, Some(&barred));
            if stops.last()?.spot.position.distance(destination) > senses.manner.reach {
                break;
            }
            let Some(edge) = self.barriers.edge_to_close(&stops, senses) else {
                return Some(stops);
            };
            barred.push(edge);
            tried.push(stops);
        }
        // The body stands at the barrier, so even the way back out may touch it. The first route is the
        // one that it has failed on.
        tried.into_iter().skip(1).find(|stops| self.barriers.can_be_passed(stops, senses))
    }

    fn best_route(&mut self, senses: &Senses, world: &mut impl Surroundings) -> Vec<Stop> {
        self.forget_the_old(senses);
        let stops = self.search(senses, world, None);
        let doubted = self.refused(senses, true);
        let is_doubtful = self.barriers.edge_to_close(&stops, senses).is_some()
            || stops.iter().any(|stop| stop.link.is_some_and(|way| doubted.contains(&way)));
        let end = stops.last().filter(|_| is_doubtful).map(|stop| stop.spot.position);
        end.and_then(|end| self.search_warily(senses, world, end)).unwrap_or(stops)
    }
}

impl Follower {
    /// Searches for a route to the goal, and sets off along it.
    pub fn plan(&mut self, senses: &Senses, world: &mut impl Surroundings) {
        if self.is_on_its_way(senses) {
            return;
        }
        let stops =
            if self.is_committed() { Vec::new() } else { self.lessons.best_route(senses, world) };
        self.follow(senses.chart.waypoints(&stops), senses);
    }

    /// Whether the route that it has is still good. A script may give the same order in every tick, and
    /// that must not undo a detour.
    fn is_on_its_way(&self, senses: &Senses) -> bool {
        let is_near = |route: &Route| {
            senses.distance_to(route.point_ahead(0.0)) < MAX_DEVIATION * senses.size()
        };
        self.is_under_way()
            && !self.stops_after_link
            && !self.plan.is_outdated
            && !self.plan.has_new_map(senses)
            && senses.goal.distance(self.plan.goal) <= SAME_PLACE * senses.size()
            && self.route.as_ref().is_some_and(is_near)
    }

    /// Sets off along a route that has been found elsewhere. With no waypoints, it waits for a mesh.
    pub fn follow(&mut self, mut waypoints: Vec<Waypoint>, senses: &Senses) {
        if self.is_committed() {
            (self.plan.is_outdated, self.stops_after_link) = (true, false);
            return;
        }
        fit_to_the_body(&mut waypoints, senses);
        let is_same_goal =
            self.plan.age.is_finite() && !self.has_goal_moved(senses.goal, &senses.body);
        if !is_same_goal && !senses.is_chasing {
            self.progress.excuse();
        }
        self.route = Route::new(waypoints);
        self.plan = Plan {
            goal: senses.goal,
            destination: self.route.as_ref().map_or(senses.goal, Route::end),
            revision: senses.chart.revision(),
            age: 0.0,
            circlings: if is_same_goal { self.plan.circlings } else { 0 },
            is_outdated: false,
        };
        (self.next_look, self.stops_after_link) = (0.0, false);
        let next_link = self.route.as_ref().and_then(Route::next_link).map(|(way, _)| way);
        self.state = match self.state {
            _ if self.route.is_none() => State::Waiting,
            State::Crossing(crossing) if next_link == Some(crossing.link.way) => self.state,
            State::Stuck(stuck) if stuck.knows_why || is_same_goal => self.state,
            _ => State::Walking,
        };
        if self.route.is_none() {
            self.presence = Presence::Standing;
        }
    }
}

fn fit_to_the_body(waypoints: &mut [Waypoint], senses: &Senses) {
    if let Some(last) = waypoints.last_mut()
        && ground_to_mesh(senses.goal, last.position, last.normal, senses.size())
            < ON_GROUND * senses.size()
        && planar(senses.goal - last.position, last.normal).length() < OVER_END * senses.size()
    {
        last.position = senses.goal;
    }
    turn_right_way_up(waypoints, senses.stance.up);
}

/// A mesh that was made by hand may be wound the other way.
pub fn turn_right_way_up(waypoints: &mut [Waypoint], up: Vec3) {
    /// Ground whose normal is within 25° of down cannot be what the body stands on.
    const UPSIDE_DOWN: f32 = -0.9;
    if waypoints.first().is_some_and(|first| first.normal.dot(up) < UPSIDE_DOWN) {
        waypoints.iter_mut().for_each(|waypoint| waypoint.normal = -waypoint.normal);
    }
}
