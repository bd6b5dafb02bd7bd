//! Keeps the node and the core's state in step, in both directions.

mod collide;
mod node;
pub mod preset;
mod remote_signals;
pub mod replication;
pub mod rest;
mod settings;
mod snapshot;
mod stock;

use godot::classes::Engine;
use godot::init::is_main_thread;
use godot::prelude::*;
use gravity_core::math::Displacement;
use gravity_core::motion::Motion;

use self::node::{NodeRef, NodeSync, ReadOptions, Restored};
pub use self::node::{SCALED, is_unscaled};
use self::replication::Replication;
use self::rest::Rest;
use self::stock::StockState;
use super::{Aborted, Body, physics};
use crate::space;

const OFF_MAIN_THREAD: &str = "It was moved or asked about the world from another thread, which is \
    ignored. Use call_deferred(), and keep its process_thread_group on the main thread.";
const SPACE_LOCKED: &str = "It was moved or asked about the world outside a physics frame, while \
    physics runs on its own thread, which is ignored. Do that in _physics_process().";

#[derive(Default)]
pub struct SyncState {
    node: NodeSync,
    /// There is one from a restore until the next tick.
    restored: Option<Box<Restored>>,
    stock: StockState,
    pub collide: collide::CollideMoves,
    replication: Replication,
    /// There is one while the body's ticks would change nothing.
    rest: Option<Box<Rest>>,
}

impl Body {
    #[inline]
    pub(super) fn node(&self) -> NodeRef {
        NodeRef::new(self.base().clone(), self.life.is_in_world())
    }

    /// Takes up whatever scripts have written to the transform, `velocity` and `up_direction`.
    pub(super) fn adopt(&mut self) {
        self.disregard_echo();
        let node = self.node();
        if !self.sync.node.is_unchanged(&node) {
            let (motion, written) = self.sync.node.read(&node, &self.motion, self.read_options());
            *self.motion = motion;
            self.sync.node.set_written(written);
            if written.is_aimed {
                self.write_node();
            }
        }
    }

    /// A body that enters its first world has its own +Y as up, wherever a script then aims it.
    pub(super) fn adopt_first_pose(&mut self) {
        if self.sync.node.is_unread() {
            self.adopt();
        }
    }

    /// The motion as the next tick will find it.
    pub(super) fn current_motion(&self) -> Motion {
        let node = self.node();
        if self.sync.node.is_unchanged(&node) {
            return *self.motion;
        }
        self.sync.node.read(&node, &self.motion, self.read_options()).0
    }

    /// Returns how the body's parent has moved it since its last tick, unless that has been adopted.
    pub(super) fn take_parent_move(&mut self) -> Option<Displacement> {
        self.sync.node.take_parent_move()
    }

    pub(super) fn forget_parent(&mut self) {
        self.sync.node.forget_parent();
    }

    fn read_options(&self) -> ReadOptions<'_> {
        let aligns = self.alignment_enabled;
        // A weightless body has nothing to stand upright against. A remote one is shown as it is sent.
        let may_aim = aligns
            && !self.settings.floats(self.motion.pull)
            && !self.sync.replication.is_remote_now();
        ReadOptions { aligns, may_aim, physics: &self.physics, log: &self.log }
    }

    /// Writes the motion to the node: only what has changed, since a transform is costly.
    pub(super) fn write_node(&mut self) {
        let Some(write) = self.sync.node.plan_write(&self.motion, self.alignment_enabled) else {
            return;
        };
        let mut node = self.node();
        // This guard lets the notification in. It costs as much as the write, so only when needed.
        let notifies = write.moves() && node.is_local_transform_notification_enabled();
        let unbound = notifies.then(|| self.base_mut());
        let written = write.apply(&mut node);
        drop(unbound);
        self.sync.node.set_written(written);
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
    fn refresh_for_standing(&mut self) {
        self.read_settings_for_standing();
        let mut node = self.node();
        self.hooks.refresh(&mut node);
        self.abilities.poll_collections();
        let reshaped = self.physics.refresh(&node, self.hooks.can_collide().is_some());
        if reshaped || (self.life.age() == 0 && self.physics.is_open()) {
            self.sync.rest = None;
            match self.physics.shape_fault() {
                Some(fault) => self.log.error("shapes", &fault),
                None => self.log.forget("shapes"),
            }
        }
    }
}

fn why_space_is_locked() -> Option<&'static str> {
    if !is_main_thread() {
        return Some(OFF_MAIN_THREAD);
    }
    (space::has_physics_thread() && !Engine::singleton().is_in_physics_frame())
        .then_some(SPACE_LOCKED)
}
