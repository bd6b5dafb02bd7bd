//! An agent's tick: tells the follower what has happened, and does what it answers.

use glam::Vec3;
use godot::classes::NavigationServer3D;
use godot::prelude::*;
use gravity_core::navigation::{Actions, Chart, Follower, LinkEntry, Senses, Stance};

use super::path::{Path, link_details};
use super::planning::read_manner;
use super::surroundings::Around;
use super::{GravityNavigationAgent3D, NO_BODY};
use crate::body::GravityCharacterBody3D;
use crate::convert::ToEngine;
use crate::engine::physics_frame;
use crate::navigation::crowd::{Layers, Post, Seeker};
use crate::navigation::map::SharedMap;

/// A body that has moved by more than this many of its heights in one tick has been teleported.
const TELEPORT: f32 = 4.0;

/// Where the body and its goal are, in the agent's space.
#[derive(Clone, Copy)]
pub struct Reading {
    stance: Stance,
    pub goal: Vec3,
    is_chasing: bool,
}

impl GravityNavigationAgent3D {
    pub(super) fn error(&self, topic: &str, message: &str) {
        self.log_once.error(&self.to_gd().upcast(), topic, message);
    }

    pub(super) fn tick(&mut self) {
        if self.body.is_none() {
            return self.error("body", NO_BODY);
        }
        self.keep_server_up();
        self.notice_new_target();
        if self.has_new_order() {
            self.take_order();
        }
        let is_busy = self.target.is_set() || self.follower.borrow().is_under_way();
        if is_busy || self.is_abandoned {
            // Asking the server clears its flag, which hides the change from Godot's agent. That agent
            // would otherwise search again in every tick while any region moves.
            NavigationServer3D::singleton().agent_is_map_changed(self.base().get_rid());
        }
        if !is_busy || self.follow().is_none() {
            self.steer(Vec3::ZERO);
        }
    }

    /// Returns `None` if the body is to stand. The handler of any signal may have done anything, so each
    /// is followed by a check.
    fn follow(&mut self) -> Option<()> {
        let mut body = self.live_body()?;
        let has_moved = self.space.follow(&mut body);
        let Some(reading) = self.read(&body) else {
            self.abandon();
            return None;
        };
        let last_feet = self.last_feet.replace(reading.stance.feet);
        let limit = TELEPORT * self.prowess.height;
        if last_feet.is_some_and(|last| last.distance(reading.stance.feet) > limit)
            && !self.is_unsure
        {
            // In a shift of the origin, a ship that the physics engine moves is a tick behind its crew.
            self.is_unsure = true;
            self.last_feet = last_feet;
            return Some(());
        }
        self.is_unsure = false;
        if self.follower.borrow().is_under_way() {
            self.prowess = body.bind().prowess();
            let manner = read_manner(&self.base(), self.manner);
            self.manner = manner;
            if !self.keep_godot_up(&reading, has_moved) {
                return self.follower.borrow().is_under_way().then_some(());
            }
        } else {
            let reach = self.base().get_target_desired_distance();
            self.manner.reach = reach;
        }
        let actions =
            self.consult(&reading, |follower, senses, around| follower.tick(senses, around))?;
        self.act(&actions, &reading)
    }

    /// Lets Godot's agent emit its signals, and returns whether the reading still holds.
    fn keep_godot_up(&mut self, reading: &Reading, has_moved: bool) -> bool {
        let Some(end) = self.path.end().filter(|_| !self.is_abandoned && !self.has_new_order())
        else {
            return true;
        };
        if !reading.is_chasing && (has_moved || reading.goal != self.published_goal) {
            self.publish(reading.goal);
        } else if has_moved {
            self.publish(self.published_goal);
        }
        // Reaching the place where a target used to be is not reaching the target. The follower judges that.
        let reach = self.manner.reach.max(self.base().get_path_desired_distance());
        let is_close =
            [end, self.published_goal].iter().any(|it| it.distance(reading.stance.origin) <= reach);
        if is_close && reading.is_chasing && reading.goal != self.published_goal {
            return true;
        }
        let searches = self.searches;
        if self.update_navigation() {
            self.follower.borrow_mut().finish(reading.stance.feet);
        }
        self.live_body().is_some() && searches == self.searches && !self.has_new_order()
    }

    fn act(&mut self, actions: &Actions, reading: &Reading) -> Option<()> {
        self.steer(self.space.pose.rotation * actions.intent);
        if actions.has_detoured
            && !self.has_new_order()
            && let Some(map) = self.map.clone()
        {
            let passed = self.base().get_current_navigation_path_index() as usize;
            self.path = Path::of(self.follower.borrow().route()?, passed, &map);
            self.publish(self.published_goal);
        }
        if let Some(link) = &actions.link {
            self.announce(link)?;
        }
        if let Some(velocity) = actions.jump.filter(|_| !self.follower.borrow().is_left_to_script())
        {
            let mut body = self.live_body()?;
            body.set_velocity((self.space.pose.rotation * velocity).engine());
            body.bind_mut().request_jump();
        }
        if actions.got_stuck {
            self.signals().got_stuck().emit();
        }
        self.live_body()?;
        let has_more = actions.search || actions.has_finished;
        if !has_more || self.has_new_order() && !actions.search || self.has_new_target {
            return Some(());
        }
        if actions.has_finished {
            // Godot's agent may have missed a waypoint, or measure from an origin high up.
            self.publish_goal(reading.goal);
            self.path.publish_end(&self.base(), self.space.shown.place(reading.stance.origin));
            self.update_navigation();
        } else if actions.search {
            self.search_again();
        }
        Some(())
    }

    /// Emits `link_reached`, and leaves the link to a handler that launches or moves the body.
    fn announce(&mut self, link: &LinkEntry) -> Option<()> {
        let state =
            |body: Gd<GravityCharacterBody3D>| (body.get_velocity(), body.get_global_position());
        let before = state(self.live_body()?);
        let details = link_details(link, self.map.as_ref()?, &self.space.shown);
        self.base_mut().emit_signal("link_reached", &[details.to_variant()]);
        if state(self.live_body()?) != before || !self.base().is_physics_processing() {
            self.follower.borrow_mut().leave_link_to_script();
            self.steer(Vec3::ZERO);
        }
        Some(())
    }

    /// Calls the follower with its senses. It may call scripts, and those may call this agent.
    pub(super) fn consult<T>(
        &mut self,
        reading: &Reading,
        work: impl FnOnce(&mut Follower, &Senses, &mut Around) -> T,
    ) -> Option<T> {
        let (body, agent, follower) =
            (self.live_body()?, self.base().clone(), self.follower.clone());
        let map = self.map.get_or_insert_with(|| SharedMap::of(agent.get_navigation_map())).clone();
        let frame = physics_frame();
        map.keep_up(frame);
        let (atlas, delta) = (map.atlas(), agent.get_physics_process_delta_time());
        let senses = Senses {
            chart: Chart::new(&atlas, self.space.key(), agent.get_navigation_layers()),
            body: self.prowess,
            manner: self.manner,
            stance: reading.stance,
            goal: reading.goal,
            is_chasing: reading.is_chasing,
            id: agent.get_rid().to_u64(),
            delta: delta as f32,
            now: frame as f64 * delta,
        };
        let mask = if self.manner.max_neighbours > 0 { agent.get_avoidance_mask() } else { 0 };
        let layers = Layers { own: agent.get_avoidance_layers(), mask };
        let seeker = Seeker { senses: &senses, space: self.space.shown, layers };
        let mut around = Around::new(body, &map, seeker, self.space.pose);
        let _open_to_scripts = self.base_mut();
        Some(work(&mut follower.borrow_mut(), &senses, &mut around))
    }

    /// Returns `None` if there is no goal, or if it or the body is nowhere.
    pub(super) fn read(&mut self, body: &Gd<GravityCharacterBody3D>) -> Option<Reading> {
        let stance = body.bind().stance(&self.space.shown)?;
        let is_chasing = self.target.is_set();
        let goal = match &mut self.place {
            _ if is_chasing => self.place_of_target()?,
            Some(place) => place.place_in(&self.space),
            // It has been told to stop, and is finishing a jump.
            None => self.follower.borrow().is_committed().then_some(self.published_goal)?,
        };
        Some(Reading { stance, goal, is_chasing })
    }

    fn place_of_target(&self) -> Option<Vec3> {
        let place = self.space.place_of(&self.target.get().filter(|it| it.is_inside_tree())?);
        if !place.is_finite() {
            let message = "Its target's position is not finite. Reset the target's transform.";
            self.error("target", message);
        }
        place.is_finite().then_some(place)
    }

    /// Stops the chase of a target that has been replaced or freed.
    pub(super) fn notice_new_target(&mut self) {
        if self.target.is_set() && self.target.get().is_none() {
            let message =
                "Its target was freed, so it has stopped. Clear target before freeing it.";
            self.log_once.warn(&self.to_gd().upcast(), "target", message);
            (self.target, self.has_new_target) = (Default::default(), true);
        }
        if std::mem::take(&mut self.has_new_target) {
            self.abandon();
            if let Some(mut body) = self.live_body() {
                self.measure(&mut body);
            }
        }
    }

    /// Stops going to the present goal. Godot's agent has no way to be told so.
    fn abandon(&mut self) {
        self.follower.borrow_mut().stop();
        (self.place, self.is_abandoned) = (None, self.ordered.is_some());
    }

    /// Whether `target_position` may have been set since the last search, which empties Godot's path.
    fn has_new_order(&self) -> bool {
        !self.is_lost && self.base().get_current_navigation_path().is_empty()
            || self.ordered.is_some_and(|it| it != self.base().get_target_position())
    }

    fn take_order(&mut self) {
        let position = self.base().get_target_position();
        if !position.is_finite() {
            let message = "target_position is not finite, so it has stopped. Set a real position.";
            self.error("target_position", message);
            self.abandon();
        } else if self.ordered.is_none() && position == Vector3::ZERO {
            // Most likely it has never been sent anywhere, which this finds out at the least cost.
            self.update_navigation();
        } else {
            self.start_search();
        }
    }

    /// Lets Godot's agent search and emit its signals, and returns whether it has finished.
    pub(super) fn update_navigation(&mut self) -> bool {
        let is_finished = self.base_mut().is_navigation_finished();
        let goal = self.base().get_target_position();
        // Godot's agent drops a place that a handler of `target_reached` sets, so it is set again.
        if is_finished && self.ordered.is_some_and(|it| it != goal) {
            self.base_mut().set_target_position(goal);
        }
        is_finished
    }

    pub(super) fn live_body(&self) -> Option<Gd<GravityCharacterBody3D>> {
        self.body.clone().filter(|body| body.is_instance_valid() && self.base().is_inside_tree())
    }

    /// Sets the body's `move_intent`, and lets the others know. A body that stands is left alone, so
    /// that a script may steer it.
    pub(super) fn steer(&mut self, intent: Vec3) {
        if let (Some(membership), Ok(follower)) = (&self.membership, self.follower.try_borrow()) {
            membership.post(Post { presence: follower.presence(), space: self.space.key() });
        }
        if !std::mem::replace(&mut self.is_steering, intent != Vec3::ZERO) && intent == Vec3::ZERO {
            return;
        }
        if let Some(body) = self.body.as_mut().filter(|body| body.is_instance_valid()) {
            body.bind_mut().set_move_intent(intent.engine());
        }
        if self.is_on_server && self.manner.max_neighbours > 0 {
            // For Godot's own agents to avoid.
            let velocity = (intent * self.prowess.walk_speed).engine();
            NavigationServer3D::singleton().agent_set_velocity(self.base().get_rid(), velocity);
        }
    }
}
