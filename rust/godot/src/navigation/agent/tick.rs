//! An agent's tick: whether to walk or to wait, and when to search for a new path.

use glam::Vec3;
use godot::classes::{NavigationAgent3D, NavigationRegion3D, NavigationServer3D};
use godot::prelude::*;

use super::path::{Anchor, Path, to_local};
use super::queue::{self, Lane};
use super::walker::Stance;
use super::{GravityNavigationAgent3D, NO_BODY};
use crate::convert::{ToCore, ToEngine};
use crate::navigation::physics_frame;
use crate::navigation::region::GravityNavigationRegion3D;

/// A chased target is searched for again once it has moved by this share of the rest of the path,
/// and by at least `MIN_DRIFT` metres.
const DRIFT_SHARE: f32 = 0.2;
const MIN_DRIFT: f32 = 0.25;
/// Having reached its target, it waits until that is this much farther off, in metres.
const RESTART_MARGIN: f32 = 0.5;
/// Nearer than this to the end of its path, in metres, an agent cannot wait long for the next.
const NEAR_END: f32 = 3.0;
/// Pushed this far from its path, in metres, it searches again.
const MAX_DEVIATION: f32 = 1.5;
/// The least seconds between searches, and between those that only a change of the map calls for.
const MIN_INTERVAL: f32 = 0.15;
const MAP_INTERVAL: f32 = 1.0;
/// The same for a body that is off its path, as it may still be after the search.
const STRAY_INTERVAL: f32 = 0.5;

const NO_MESH: &str = "There is no navigation mesh to walk on. Put the level under a \
                       GravityNavigationRegion3D that shares a navigation layer, and bake it.";

impl GravityNavigationAgent3D {
    fn error(&self, topic: &str, message: &str) {
        self.log_once.error(&self.to_gd().upcast(), topic, message);
    }

    pub(super) fn tick(&mut self) {
        let Some(body) = &self.body else { return self.error("body", NO_BODY) };
        let Some(stance) = self.walker.stance(body) else { return self.stand() };
        let body = body.clone();
        let delta = self.base().get_physics_process_delta_time() as f32;
        self.path_age += delta;
        // Asking the server clears its flag, which hides the change from Godot's agent. That agent
        // would otherwise search again in every tick while any region moves.
        let rid = self.base().get_rid();
        self.map_changed |= NavigationServer3D::singleton().agent_is_map_changed(rid);
        self.carry_path();

        let chased = self.chased_position();
        let is_finished = self.is_finished(stance, chased);
        // A handler of one of the signals may have done anything.
        if !self.base().is_inside_tree()
            || !body.is_instance_valid()
            || !is_finished && self.has_new_order()
        {
            return;
        }
        let wanted =
            if is_finished { self.wait(stance, chased) } else { self.walk(stance, chased, delta) };
        if let Some(lane) = wanted {
            self.book(lane);
        }
        if self.booking.is_some_and(|(_, due)| due <= physics_frame())
            && self.base().is_inside_tree()
        {
            self.search(chased);
        }
    }

    /// Returns where the target is, and gives up on one that has gone.
    fn chased_position(&mut self) -> Option<Vec3> {
        if !self.target.is_set() {
            return None;
        }
        let Some(target) = self.target.get() else {
            let message =
                "Its target was freed, so it has stopped. Clear target before freeing it.";
            self.log_once.warn(&self.to_gd().upcast(), "target", message);
            self.target = Default::default();
            self.abandon();
            return None;
        };
        let position = target.is_inside_tree().then(|| target.get_global_position().core());
        if position.is_some_and(|position| !position.is_finite()) {
            self.error(
                "target",
                "Its target's position is not finite. Reset the target's transform.",
            );
        }
        let position = position.filter(|position| position.is_finite());
        if position.is_none() {
            self.abandon();
        }
        position
    }

    /// Stops going to the present `target_position`. Godot's agent has no way to be told so.
    pub(super) fn abandon(&mut self) {
        self.abandoned = self.path.is_some() || self.lost;
        self.booking = None;
    }

    /// Whether `target_position` has been set since the last search, which empties Godot's path.
    fn has_new_order(&self) -> bool {
        !self.lost && self.base().get_current_navigation_path().is_empty()
            || self.base().get_target_position() != self.planned_for
    }

    /// Keeps the path and `target_position` where they were on a region that has moved.
    fn carry_path(&mut self) {
        if let Some(goal) =
            self.ridden.as_ref().and_then(Anchor::goal).filter(|_| !self.has_new_order())
        {
            self.planned_for = goal.engine();
            self.base_mut().set_target_position(goal.engine());
        }
        let is_current = self.is_under_way();
        let Some(path) = &mut self.path else { return };
        if path.follow_region() && is_current {
            self.planned_for = path.pose.place(path.goal).engine();
            let goal = self.planned_for;
            self.base_mut().set_target_position(goal);
            self.path.iter().for_each(|path| path.publish(&self.base()));
        }
    }

    fn is_under_way(&self) -> bool {
        self.path.as_ref().is_some_and(|path| !path.is_finished)
            && !self.abandoned
            && !self.has_new_order()
    }

    /// Lets Godot's agent search and emit its signals, and returns whether there is nowhere to go.
    fn is_finished(&mut self, stance: Stance, chased: Option<Vec3>) -> bool {
        let goal = self.base().get_target_position();
        if !goal.is_finite() {
            self.error(
                "target_position",
                "target_position is not finite, so it has stopped. Set a real position.",
            );
            return true;
        }
        if !self.has_new_order() {
            if self.lost || self.abandoned {
                return true;
            }
            // Reaching the place where a target used to be is not reaching the target.
            let reach = self
                .base()
                .get_target_desired_distance()
                .max(self.base().get_path_desired_distance());
            let is_stale = chased.is_some_and(|chased| chased.distance(goal.core()) > MIN_DRIFT);
            let is_close = self.path.as_ref().is_some_and(|path| {
                let end = path.pose.place(path.end());
                !path.is_finished
                    && end.distance(stance.origin).min(goal.core().distance(stance.origin)) <= reach
            });
            if is_stale && is_close {
                return false;
            }
        }
        self.update_navigation()
    }

    fn update_navigation(&mut self) -> bool {
        let is_finished = self.base_mut().is_navigation_finished();
        let goal = self.base().get_target_position();
        // Godot's agent drops a place that a handler of `target_reached` sets, so it is set again.
        if is_finished && self.path.is_some() && goal != self.planned_for {
            self.base_mut().set_target_position(goal);
            return false;
        }
        if is_finished && let Some(path) = &mut self.path {
            path.is_finished = true;
        }
        is_finished || self.lost
    }

    /// Stands still, and returns the lane to search in if there is a reason to set off again.
    fn wait(&mut self, stance: Stance, chased: Option<Vec3>) -> Option<Lane> {
        self.stand();
        if self.lost && !self.abandoned {
            return (self.map_changed || self.ridden.is_some() || self.path_age > MAP_INTERVAL)
                .then_some(Lane::Routine);
        }
        let chased = chased?;
        let Some(path) = self.path.as_ref().filter(|_| !self.abandoned) else {
            return Some(Lane::Routine);
        };
        let reach = self.base().get_target_desired_distance() + RESTART_MARGIN;
        let has_changed = chased.distance(path.pose.place(path.goal)) > MIN_DRIFT
            || stance.origin.distance(path.pose.place(path.end()))
                > reach + self.base().get_path_desired_distance()
            || (self.map_changed && self.path_age > MAP_INTERVAL);
        (has_changed && chased.distance(stance.origin) > reach).then_some(Lane::Urgent)
    }

    /// Steers the body for one tick, and returns the lane to search in if the path is outdated.
    fn walk(&mut self, stance: Stance, chased: Option<Vec3>, delta: f32) -> Option<Lane> {
        let agent = self.base().clone();
        let path = self.path.as_mut()?;
        let feet = to_local(&path.pose, stance.feet);
        let mut steering = path.route.steer(feet, path.pose.rotation.conjugate() * stance.up);
        steering.direction = path.pose.rotation * steering.direction;
        let drift = chased.map_or(0.0, |chased| chased.distance(path.pose.place(path.goal)));
        let has_caught_up = chased
            .is_some_and(|it| it.distance(stance.origin) < agent.get_target_desired_distance());
        if steering.at_end || has_caught_up {
            if drift <= MIN_DRIFT {
                // Godot's agent may have missed a waypoint, or measure from an origin high up.
                path.publish_end(&agent, stance.origin);
                self.update_navigation();
            }
            self.stand();
            return (drift > MIN_DRIFT).then_some(Lane::Urgent);
        }
        let is_stuck = self.walker.is_stuck(feet, delta, agent.get_max_speed());
        let intent = self.walker.walk(&agent, path, stance, steering);
        self.set_intent(intent);
        let is_outdated = is_stuck
            || steering.deviation > MAX_DEVIATION && self.path_age > STRAY_INTERVAL
            || drift > MIN_DRIFT.max(DRIFT_SHARE * steering.remaining)
            || self.map_changed && self.path_age > MAP_INTERVAL;
        is_outdated.then_some(if steering.remaining < NEAR_END {
            Lane::Urgent
        } else {
            Lane::Routine
        })
    }

    pub(super) fn stand(&mut self) {
        let agent = self.base().clone();
        if self.walker.stand(&agent) {
            self.set_intent(Vec3::ZERO);
        }
    }

    fn set_intent(&mut self, intent: Vec3) {
        if let Some(body) = &mut self.body {
            body.bind_mut().set_move_intent(intent.engine());
        }
    }

    fn book(&mut self, lane: Lane) {
        let now = physics_frame();
        let is_booked =
            self.booking.is_some_and(|(booked, _)| booked == lane || booked == Lane::Urgent);
        if !is_booked && self.path_age >= MIN_INTERVAL {
            let due = queue::book(lane, now);
            self.booking = Some((lane, self.booking.map_or(due, |(_, earlier)| earlier.min(due))));
        }
    }

    fn search(&mut self, chased: Option<Vec3>) {
        self.booking = None;
        if chased.is_some() || self.lost || self.is_under_way() {
            let goal = chased.map_or(self.base().get_target_position(), ToEngine::engine);
            self.base_mut().set_target_position(goal);
            self.update_navigation();
        }
    }

    /// Called as soon as Godot's agent has searched, whoever made it do so.
    pub(super) fn adopt_path(&mut self) {
        let Some(body) = self.body.clone() else { return };
        let agent = self.base().clone();
        self.walker.measure(&body);
        let goal = agent.get_target_position();
        let stance = self.walker.stance(&body).filter(|_| goal.is_finite());
        let mut ridden = None;
        self.path = stance.and_then(|it| Path::plan(&agent, it.feet, it.up, &mut ridden));
        self.ridden = ridden.filter(|_| self.path.is_none());
        (self.booking, self.path_age, self.map_changed) = (None, 0.0, false);
        // The server may not yet have heard of a region that came with the agent.
        let was_lost = self.lost;
        (self.lost, self.abandoned, self.planned_for) = (self.path.is_none(), false, goal);
        match &self.path {
            Some(path) => {
                path.publish(&agent);
                self.log_once.forget("mesh");
                self.log_once.forget("target_position");
            }
            None => {
                agent.get_current_navigation_result().iter_mut().for_each(|result| result.reset());
                if was_lost && stance.is_some() && !expects_a_mesh(&agent) {
                    self.error("mesh", NO_MESH);
                }
            }
        }
    }
}

/// Whether any region in the agent's world has a mesh for it, or is baking one. The server's map
/// takes some frames to catch up with that, so the tree is asked.
fn expects_a_mesh(agent: &NavigationAgent3D) -> bool {
    let server = NavigationServer3D::singleton();
    let map = agent.get_navigation_map();
    if server.map_get_iteration_id(map) == 0 {
        return true;
    }
    server.map_get_regions(map).iter_shared().any(|rid| {
        let id = InstanceId::try_from_i64(server.region_get_owner_id(rid) as i64);
        let Some(region) =
            id.and_then(|id| Gd::<NavigationRegion3D>::try_from_instance_id(id).ok())
        else {
            return true;
        };
        let mesh = region.get_navigation_mesh();
        let ours = region.clone().try_cast::<GravityNavigationRegion3D>();
        region.get_navigation_layers() & agent.get_navigation_layers() != 0
            && (mesh.is_some_and(|mesh| mesh.get_polygon_count() > 0 || region.is_baking())
                || ours.is_ok_and(|region| region.bind().bake_progress().is_some()))
    })
}
