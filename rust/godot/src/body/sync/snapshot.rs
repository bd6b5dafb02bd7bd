//! Saves and restores the body's state.

use std::collections::BTreeSet;

use godot::prelude::*;
use gravity_core::abilities::Name;
use gravity_core::saving::State;

use super::node::Restored;
use super::why_space_is_locked;
use crate::body::Body;
use crate::convert::ToEngine;
use crate::zones;

impl Body {
    /// The state as the next tick will find it.
    pub(in crate::body) fn state(&self) -> State {
        let is_as_restored = self.sync.restored.as_ref().is_some_and(|restored| {
            let node = self.node();
            restored.has_same_pose(&node) && restored.has_same_velocity(&node)
        });
        State {
            abilities: self.abilities.save(),
            motion: if is_as_restored { *self.motion } else { self.current_motion() },
        }
    }

    /// Returns the abilities and actions that `state` names and the body lacks, which are left out.
    /// Sends no signal, and changes nothing if it returns an error.
    pub(in crate::body) fn restore(&mut self, state: &State) -> Result<BTreeSet<Name>, String> {
        if self.life.is_ticking() {
            return Err("the body is inside its own tick; restore it between ticks".into());
        }
        if self.life.is_in_world() && !godot::init::is_main_thread() {
            return Err("the call came from another thread; use set_deferred()".into());
        }
        let lacking = self
            .abilities
            .restore(&state.abilities)
            .map_err(|fault| format!("abilities.{fault}"))?;
        *self.motion = state.motion;
        self.last_move.forget();
        self.take_parent_move();
        self.life.cancel_stand_up();
        self.sync.node.invalidate();
        self.write_node();
        // A spawning synchroniser restores a body that cannot yet take the space's child. Whatever
        // is left out here, the next tick does.
        let ready =
            self.physics.is_open() || (self.life.is_in_world() && self.base().is_node_ready());
        if ready && why_space_is_locked().is_none() {
            self.fit_restored_shape();
            self.mirror_floor_flag();
        }
        self.sync.restored = Some(Box::new(Restored::of(&self.node())));
        self.sync.replication.note_restored();
        self.follow_grip();
        self.follow_mount();
        self.find_zones();
        Ok(lacking)
    }

    /// Does what a restore has left for the next tick.
    #[inline]
    pub(in crate::body) fn finish_restore(&mut self) {
        if self.sync.restored.is_some() {
            self.disregard_echo();
            self.sync.restored = None;
            self.sync.replication.note_ticked();
            self.fit_restored_shape();
        }
    }

    /// An ability's script may read the node's basis, and has to find the same bits in a tick as in
    /// its replay, where a restore has written them.
    pub(in crate::body) fn match_restored_basis(&mut self) {
        if !self.sync.node.has_basis(self.motion.pose.rotation.engine()) {
            self.sync.node.invalidate();
            self.write_node();
        }
    }

    /// A rollback library writes the transform that it recorded beside the snapshot, and Godot
    /// rounds that again. It is not a script's move, and must change no bit.
    #[inline]
    pub(super) fn disregard_echo(&mut self) {
        let Some(restored) = &self.sync.restored else { return };
        let mut node = self.node();
        if !self.life.is_in_world() || !restored.has_same_pose(&node) {
            return;
        }
        if restored.was_outside_tree() {
            // It now has a parent to allow for.
            let velocity = node.get_velocity();
            self.sync.node.invalidate();
            self.write_node();
            node.set_velocity(velocity);
        }
        self.sync.node.accept_rounding(&node);
    }

    fn fit_restored_shape(&mut self) {
        if !self.physics.is_open() || self.physics.shape().is_none() {
            self.refresh();
        }
        self.physics.set_height_share(self.abilities.height_share());
    }

    /// For `get_zones()`. The next tick looks again before it sends or uses anything.
    fn find_zones(&mut self) {
        let query = self.zone_query(self.base().get_collision_layer());
        let Some(query) = query.filter(|_| self.motion.in_zone) else { return self.zones.clear() };
        let (tracker, this) = (self.zones.clone(), self.base().instance_id());
        // This guard lets a zone's script call back into the body.
        let _unbound = self.base_mut();
        zones::begin_pass();
        tracker.read(this, &query);
    }
}
