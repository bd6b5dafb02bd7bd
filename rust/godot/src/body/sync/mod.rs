//! Keeps the node and the core's state in step, in both directions.

mod node;
mod restored;
mod settings;

use godot::classes::Engine;
use godot::init::is_main_thread;
use godot::prelude::*;
use gravity_core::motion::Motion;

use self::node::ReadOptions;
pub use self::node::{NodeRef, NodeSync, SCALED, is_unscaled};
use super::control::MovedBy;
use super::{Aborted, Body, physics};
use crate::convert::ToEngine;
use crate::space;

const OFF_MAIN_THREAD: &str = "It was moved or asked about the world from another thread, which is \
    ignored. Use call_deferred(), and keep its process_thread_group on the main thread.";
const SPACE_LOCKED: &str = "It was moved or asked about the world outside a physics frame, while \
    physics runs on its own thread, which is ignored. Do that in _physics_process().";

impl Body {
    #[inline]
    pub(super) fn node(&self) -> NodeRef {
        NodeRef::new(self.base().clone(), self.life.is_in_world())
    }

    /// Takes up whatever scripts have written to the transform, `velocity` and `up_direction`.
    pub(super) fn adopt(&mut self) {
        self.ignore_rewrite_of_restored_pose();
        let node = self.node();
        if !self.node_sync.is_unchanged(&node) {
            let (motion, written) = self.node_sync.read(&node, &self.motion, self.read_options());
            *self.motion = motion;
            self.node_sync.set_written(written);
            if written.is_aimed {
                self.write_node();
            }
        }
    }

    /// The motion as the next tick will find it.
    pub(super) fn current_motion(&self) -> Motion {
        let node = self.node();
        if self.node_sync.is_unchanged(&node) {
            return *self.motion;
        }
        self.node_sync.read(&node, &self.motion, self.read_options()).0
    }

    /// A rollback library writes the transform that it recorded beside the snapshot, and Godot
    /// rounds that again. That is no move by a script, and must change no bit of the motion.
    #[inline]
    pub(super) fn ignore_rewrite_of_restored_pose(&mut self) {
        let Some(restored) = self.node_sync.restored() else { return };
        let mut node = self.node();
        if !self.life.is_in_world() || !restored.has_same_pose(&node) {
            return;
        }
        if restored.was_outside_tree() {
            // It now has a parent to allow for.
            let velocity = node.get_velocity();
            self.rewrite_node();
            node.set_velocity(velocity);
        }
        self.node_sync.accept_rounding(&node);
    }

    fn read_options(&self) -> ReadOptions<'_> {
        let aligns = self.alignment_enabled;
        // A weightless body has nothing to stand upright against. A remote one is shown as it is sent.
        let may_aim = aligns
            && !self.settings.floats(self.motion.pull)
            && self.control.moved_by() != MovedBy::Peer;
        ReadOptions { aligns, may_aim, physics: &self.physics, log: &self.log }
    }

    /// Writes the motion to the node: only what has changed, since a transform is costly.
    pub(super) fn write_node(&mut self) {
        let Some(write) = self.node_sync.plan_write(&self.motion, self.alignment_enabled) else {
            return;
        };
        let mut node = self.node();
        // This guard lets the notification in. It costs as much as the write, so only when needed.
        let notifies = write.moves() && node.is_local_transform_notification_enabled();
        let unbound = notifies.then(|| self.base_mut());
        let written = write.apply(&mut node);
        drop(unbound);
        self.node_sync.set_written(written);
    }

    /// Writes all of the motion to the node, whatever the node holds.
    pub(super) fn rewrite_node(&mut self) {
        self.node_sync.invalidate();
        self.write_node();
    }

    /// Brings the stock `is_on_floor()` into line with ours.
    pub(super) fn write_floor_flag(&mut self) {
        self.floor_flag.want(self.motion.floor().is_some());
        if self.floor_flag.is_settled() {
            return;
        }
        let (mut flag, mut node, up) = (self.floor_flag, self.node(), self.motion.gravity_up());
        let unbound = self.base_mut();
        flag.try_to_set(&mut node, up.engine());
        drop(unbound);
        self.floor_flag = flag;
        self.control.note_own_stock_move(&node);
        self.node_sync.accept_rounding(&node);
    }

    /// Readies the body for a query between ticks, or from a script inside one.
    pub(super) fn prepare_query(&mut self) -> Result<(), Aborted> {
        self.check_space_access()?;
        self.adopt();
        if !self.life.is_ticking() {
            self.refresh();
        }
        Ok(())
    }

    /// Says once why not, if the body is in a world and this is not the main thread.
    pub(super) fn check_thread(&self) -> Result<(), Aborted> {
        if self.life.is_in_world() && !is_main_thread() {
            self.log.error(OFF_MAIN_THREAD, OFF_MAIN_THREAD);
            return Err(Aborted);
        }
        Ok(())
    }

    /// Says once why not, if the physics space may not be asked now.
    pub(super) fn check_space_access(&self) -> Result<(), Aborted> {
        let Some(reason) = why_space_is_locked() else { return Ok(()) };
        self.log.error(reason, reason);
        Err(Aborted)
    }

    /// Brings the settings, the shapes and the view of the world up to date.
    pub(super) fn refresh(&mut self) {
        if self.life.is_in_world()
            && let Some(ray) = self.physics.open(&self.node())
        {
            physics::add_ray(&mut self.base_mut(), &ray);
            self.physics.host_ray(ray);
        }
        self.refresh_for_standing();
        self.read_settings_for_moving();
    }

    /// As `refresh`, for all that can disturb a body at rest.
    pub(super) fn refresh_for_standing(&mut self) {
        self.read_settings_for_standing();
        let mut node = self.node();
        self.hooks.refresh(&mut node);
        self.abilities.poll_collections();
        let reshaped = self.physics.refresh(&node, self.hooks.can_collide().is_some());
        if reshaped || (self.life.is_new() && self.physics.is_open()) {
            self.rest = None;
            match self.physics.shape_fault() {
                Some(fault) => self.log.error("shapes", &fault),
                None => self.log.forget("shapes"),
            }
        }
    }
}

pub fn why_space_is_locked() -> Option<&'static str> {
    if !is_main_thread() {
        return Some(OFF_MAIN_THREAD);
    }
    (space::has_physics_thread() && !Engine::singleton().is_in_physics_frame())
        .then_some(SPACE_LOCKED)
}
