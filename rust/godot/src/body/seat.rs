//! What the physics engine and the driver have to know of a body that sits, climbs or stands on
//! something that moves.
//!
//! To the engine a character has endless mass. A seated one overlaps its vehicle, and would shove it
//! away, so the two are collision exceptions for as long as it sits. All of this follows from the
//! body's state, so a snapshot restores it.

use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::motion::NodeId;

use super::Body;
use crate::mounts::{self, Riding};
use crate::{identity, pass, rollback};

#[derive(Default)]
pub struct Seating {
    /// The seat or the ladder that the body has.
    held: Option<NodeId>,
    /// The character that `held` is a part of.
    mount: Option<InstanceId>,
    /// The exceptions that were added for the seat. Those that the game had added are not here.
    vehicles: Vec<Rid>,
    /// It has got into a seat, or out of one, since the last tick was published.
    has_changed_seat: bool,
    is_seated: bool,
    riding: Riding,
}

impl Body {
    /// Follows a change of the seat or the ladder that the abilities hold.
    #[inline]
    pub(super) fn follow_grip(&mut self) {
        let held = self.abilities.core().gripped().filter(|_| self.life.is_in_world());
        if held != self.seating.held {
            self.change_grip(held);
        }
    }

    /// Has the driver tick the body after the character that carries it, if one does.
    #[inline]
    pub(super) fn follow_mount(&mut self) {
        let mut frames = self.motion.frames.references().map(|it| it.frame.node);
        let mount = self.seating.mount.or_else(|| frames.find_map(|it| self.physics.mount_of(it)));
        let (rider, is_in_world) = (self.base().instance_id_unchecked(), self.life.is_in_world());
        self.seating.riding.set(rider, mount.filter(|_| is_in_world));
    }

    /// The engine would sweep a body into its seat, or out of it, in one step, and hurl aside
    /// whatever it touches. So the body is put there at once.
    pub(super) fn place_after_change_of_seat(&mut self) {
        if std::mem::take(&mut self.seating.has_changed_seat) {
            let mut node = self.base_mut();
            node.force_update_transform();
            rollback::place(node.clone().upcast());
        }
    }

    #[cold]
    fn change_grip(&mut self, held: Option<NodeId>) {
        let (node, mut server) = (self.node(), PhysicsServer3D::singleton());
        let (seating, exceptions) = (&mut self.seating, self.physics.exceptions(&node));
        for vehicle in seating.vehicles.drain(..) {
            server.body_remove_collision_exception(node.get_rid(), vehicle);
            exceptions.note_removed(vehicle);
        }
        let volume = held.and_then(|held| identity::find(&mut node.get_tree_or_null()?, held));
        let seat = volume.as_ref().filter(|_| self.abilities.core().is_sitting());
        for vehicle in seat.into_iter().flat_map(mounts::lineage::<PhysicsBody3D>) {
            if !exceptions.contains(vehicle.get_rid()) {
                server.body_add_collision_exception(node.get_rid(), vehicle.get_rid());
                exceptions.note_added(&vehicle);
                seating.vehicles.push(vehicle.get_rid());
            }
        }
        pass::forget_readings();
        seating.has_changed_seat |= seating.is_seated || seat.is_some();
        seating.is_seated = seat.is_some();
        seating.mount = volume.as_ref().and_then(mounts::character_of);
        // A snapshot may name a seat that is not in the tree yet, which is looked for again.
        seating.held = held.filter(|_| volume.is_some());
        if self.life.is_ticking() {
            self.physics.reset_filter(&node, self.hooks.can_collide().is_some());
        }
    }
}
