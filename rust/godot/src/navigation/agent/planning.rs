//! An agent's search. Godot's agent starts each one, so that its state and its signals stay right, but
//! the route is the follower's own.

use godot::classes::NavigationAgent3D;
use godot::prelude::*;
use gravity_core::navigation::{Limits, Manner};

use super::GravityNavigationAgent3D;
use super::path::{Path, servers_route};
use super::space::{Anchor, Space};
use crate::body::GravityCharacterBody3D;
use crate::convert::{ToCore, ToEngine};
use crate::engine::physics_frame;
use crate::navigation::map::SharedMap;
use crate::pass::Pass;

const NO_MESH: &str = "There is no navigation mesh to walk on. Put the level under a \
                       GravityNavigationRegion3D that shares a navigation layer, and bake it.";

impl GravityNavigationAgent3D {
    /// Has Godot's agent start the search that is due. With no layers, its own query finds nothing, and
    /// costs nothing. `adopt_order` gives the layers back.
    pub(super) fn start_search(&mut self) {
        let map = SharedMap::of(self.base().get_navigation_map());
        map.keep_up(physics_frame());
        if !map.is_partial() {
            self.withheld_layers = Some(self.base().get_navigation_layers());
            self.base_mut().set_navigation_layers(0);
        }
        self.update_navigation();
        self.restore_layers();
    }

    /// Searches again for the goal that it has.
    pub(super) fn search_again(&mut self) {
        let goal = self.base().get_target_position();
        self.base_mut().set_target_position(goal);
        self.start_search();
    }

    /// Called as soon as Godot's agent has searched, whoever made it do so.
    pub(super) fn adopt_order(&mut self) {
        self.restore_layers();
        let Some(mut body) = self.body.clone() else { return };
        // The follower has called a script, which has come back here. The next tick searches again.
        if self.follower.try_borrow_mut().is_err() {
            return self.ordered = Some(Vector3::INF);
        }
        self.notice_new_target();
        (self.searches, self.is_abandoned) = (self.searches.wrapping_add(1), false);
        let (agent, map) = (self.base().clone(), SharedMap::of(self.base().get_navigation_map()));
        map.read();
        self.map = Some(map.clone());
        self.measure(&mut body);
        self.choose_space(&mut body, &map);
        self.anchor_order(&map);
        let reading = self.read(&body);
        let given = servers_route(&agent, &map, &self.space.shown);
        let planned = reading.and_then(|reading| {
            self.consult(&reading, |follower, senses, around| match given {
                Some(waypoints) => follower.follow(waypoints, senses),
                None => follower.plan(senses, around),
            })
        });
        let route = planned.and_then(|()| Some(Path::of(self.follower.borrow().route()?, 0, &map)));
        // The server may not yet have heard of a region that came with the agent.
        let was_lost = std::mem::replace(&mut self.is_lost, route.is_none());
        self.path = route.unwrap_or_default();
        match reading.filter(|_| !self.is_lost) {
            Some(reading) => {
                self.publish(reading.goal);
                self.log_once.forget("mesh");
                self.log_once.forget("target_position");
            }
            None => {
                self.ordered = Some(agent.get_target_position());
                agent.get_current_navigation_result().iter_mut().for_each(|result| result.reset());
                if was_lost
                    && planned.is_some()
                    && !map.expects_a_mesh(agent.get_navigation_layers())
                {
                    self.error("mesh", NO_MESH);
                }
            }
        }
    }

    /// Gives Godot's agent the goal and the path, where the body's node has them now.
    pub(super) fn publish(&mut self, goal: glam::Vec3) {
        self.publish_goal(goal);
        self.path.publish(&self.base(), &self.space.shown);
    }

    /// This empties Godot's path.
    pub(super) fn publish_goal(&mut self, goal: glam::Vec3) {
        let (old, new) = (self.base().get_target_position(), self.space.shown.place(goal).engine());
        // A place that has not moved keeps the very numbers that a script gave it.
        let position = if self.space.shown.local_point(old.core()) == goal { old } else { new };
        self.base_mut().set_target_position(position);
        (self.ordered, self.published_goal) = (Some(position), goal);
    }

    /// Reads the settings of the body and of the agent.
    pub(super) fn measure(&mut self, body: &mut Gd<GravityCharacterBody3D>) {
        if !body.bind().has_shape() && GravityCharacterBody3D::may_scout() {
            let _pass = Pass::begin();
            body.bind_mut().prepare_to_scout();
        }
        let agent = self.base().clone();
        self.prowess = body.bind().prowess();
        self.manner = read_manner(&agent, self.manner);
        self.manner.has_link_script = agent.has_connections("link_reached");
        // Godot 4.4 has no such limits.
        let limit = |name| agent.get(name).try_to_relaxed::<f32>().ok().filter(|it| *it > 0.0);
        self.manner.limits = Limits {
            polygons: limit("path_search_max_polygons").map(|it| it as usize),
            distance: limit("path_search_max_distance"),
        };
    }

    fn restore_layers(&mut self) {
        if let Some(layers) = self.withheld_layers.take() {
            self.base_mut().set_navigation_layers(layers);
        }
    }

    /// Moves into the space of the region that the body is on.
    fn choose_space(&mut self, body: &mut Gd<GravityCharacterBody3D>, map: &SharedMap) {
        self.space.follow(body);
        if self.follower.borrow().is_committed() {
            return;
        }
        let ride = body.bind_mut().pending_ride();
        let feet = body.bind().feet();
        let feet = ride.map_or(feet, |ride| ride.point(feet));
        let key = map.atlas().piece_nearest(feet, self.base().get_navigation_layers());
        let space = Space::new(key.and_then(|key| map.space(key)), ride);
        if space.key() != self.space.key() {
            self.follower.borrow_mut().change_space(&space.pose.to_local(&self.space.pose));
            self.last_feet = None;
        }
        self.space = space;
    }

    /// Fixes a new `target_position` to the region that it is on.
    fn anchor_order(&mut self, map: &SharedMap) {
        let position = self.base().get_target_position();
        let is_known = self.ordered == Some(position) && !self.is_lost;
        if is_known && self.place.is_some() && self.follower.borrow().is_under_way() {
            return;
        }
        let (position, own) = (position.core(), &self.space);
        let carried = own.pose.place(own.shown.local_point(position));
        let key = map.atlas().piece_nearest(carried, self.base().get_navigation_layers());
        let space = match key {
            Some(key) if Some(key) != own.key() => own.beside(map.space(key)),
            _ => own.clone(),
        };
        self.place =
            (position.is_finite() && !self.target.is_set()).then(|| Anchor::new(space, position));
    }
}

/// The settings that a script may change from one tick to the next.
pub fn read_manner(agent: &NavigationAgent3D, known: Manner) -> Manner {
    let avoids = agent.get_avoidance_enabled();
    Manner {
        max_speed: agent.get_max_speed(),
        reach: agent.get_target_desired_distance(),
        spacing: agent.get_radius(),
        horizon: agent.get_time_horizon_agents(),
        sight: agent.get_neighbor_distance(),
        max_neighbours: if avoids { agent.get_max_neighbors().max(0) as usize } else { 0 },
        priority: agent.get_avoidance_priority(),
        ..known
    }
}
