//! Saves and restores the body's state.

use std::collections::BTreeSet;

use godot::prelude::*;
use gravity_core::abilities::Name;
use gravity_core::saving::State;

use super::sync::why_space_is_locked;
use crate::body::Body;
use crate::convert::ToEngine;
use crate::identity;
use crate::pass::Pass;

impl Body {
    /// The state as the next tick will find it.
    pub(super) fn state(&self) -> State {
        let is_as_restored = self.node_sync.restored().is_some_and(|restored| {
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
    pub(super) fn restore(&mut self, mut state: State) -> Result<BTreeSet<Name>, String> {
        if self.life.is_ticking() {
            return Err("the body is inside its own tick; restore it between ticks".into());
        }
        if self.life.is_in_world() && !godot::init::is_main_thread() {
            return Err("the call came from another thread; use set_deferred()".into());
        }
        if let Some(migrate) = identity::migration(&self.base()) {
            state.map_nodes(migrate);
        }
        let lacking = self
            .abilities
            .restore(&state.abilities)
            .map_err(|fault| format!("abilities.{fault}"))?;
        *self.motion = state.motion;
        self.last_move.forget();
        self.node_sync.take_parent_move();
        self.life.cancel_stand_up();
        self.rewrite_node();
        // A spawning synchroniser restores a body that cannot yet take the space's child. Whatever
        // is left out here, the next tick does.
        let ready =
            self.physics.is_open() || (self.life.is_in_world() && self.base().is_node_ready());
        if ready && why_space_is_locked().is_none() {
            self.fit_restored_shape();
            self.write_floor_flag();
        }
        self.node_sync.note_restored(&self.node());
        self.control.note_snapshot();
        self.correction.note_restore();
        self.update_seating();
        self.find_zones();
        Ok(lacking)
    }

    /// A snapshot that was restored outside the tree could not have its ids looked up then.
    pub(super) fn migrate_early_restore(&mut self) {
        let is_early = self.node_sync.restored().is_some_and(|it| it.was_outside_tree());
        if is_early && identity::migration(&self.base()).is_some() {
            let _ = self.restore(self.state());
        }
    }

    /// Does what a restore has left for the next tick.
    #[inline]
    pub(super) fn finish_restore(&mut self) {
        if self.node_sync.is_restored() {
            self.ignore_rewrite_of_restored_pose();
            self.node_sync.end_restore();
            self.fit_restored_shape();
        }
    }

    /// An ability's script may read the node's basis, and has to find the same bits in a tick as in
    /// its replay, where a restore has written them.
    pub(super) fn match_restored_basis(&mut self) {
        if !self.node_sync.has_basis(self.motion.pose.rotation.engine()) {
            self.rewrite_node();
        }
    }

    /// Follows a change of seat, ladder or frame that no tick has made.
    pub(super) fn update_seating(&mut self) {
        let node = self.node();
        self.seating.follow_grip(&node, self.abilities.core(), &mut self.physics);
        self.seating.follow_mount(&node, &self.motion, &mut self.physics);
    }

    fn fit_restored_shape(&mut self) {
        if !self.physics.is_open() || self.physics.shape().is_none() {
            self.refresh();
        }
        self.physics.set_height_share(self.abilities.height_share());
    }

    /// For `get_zones()`. The next tick looks again before it sends or uses anything.
    fn find_zones(&mut self) {
        let layers = self.base().get_collision_layer();
        let query = self.physics.zone_query(&self.motion, layers).filter(|_| self.motion.in_zone);
        let Some(query) = query else { return self.zones.clear() };
        let (tracker, this) = (self.zones.clone(), self.base().instance_id());
        // This guard lets a zone's script call back into the body.
        let _unbound = self.base_mut();
        let _pass = Pass::begin();
        tracker.read(this, &query);
    }
}
