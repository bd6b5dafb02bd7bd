//! What the physics engine and the driver have to know of a body that sits, climbs or stands on
//! something that moves.
//!
//! To the engine a character has endless mass. A seated one overlaps its vehicle, and would shove it
//! away, so the two are collision exceptions for as long as it sits. All of this follows from the
//! body's state, so a snapshot restores it.

mod boarding;

use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::abilities::Abilities;
use gravity_core::motion::{Motion, NodeId};

pub use self::boarding::{make_room, seat_of, sit_in};
use super::physics::Physics;
use super::sync::NodeRef;
use crate::mounts::{self, Riding};
use crate::space::Exceptions;
use crate::{identity, pass};

#[derive(Default)]
pub struct Seating {
    /// The seat or the ladder that the body has.
    held: Option<NodeId>,
    /// The character that `held` is a part of.
    mount: Option<InstanceId>,
    /// The exceptions that were added for the seat. Those that the game had added are not here.
    vehicles: Vec<Rid>,
    has_changed_seat: bool,
    is_seated: bool,
    riding: Riding,
}

impl Seating {
    /// Follows a change of the seat or the ladder that the abilities hold. Returns whether there was
    /// one, and so whether the body's exceptions may have changed.
    #[inline]
    pub fn follow_grip(
        &mut self,
        node: &NodeRef,
        abilities: &Abilities,
        physics: &mut Physics,
    ) -> bool {
        let held = abilities.gripped().filter(|_| node.is_in_world());
        let has_changed = held != self.held;
        if has_changed {
            self.change_grip(node, held, abilities.is_sitting(), physics.exceptions(node));
        }
        has_changed
    }

    /// Has the driver tick the body after the character that carries it, if one does.
    #[inline]
    pub fn follow_mount(&mut self, node: &NodeRef, motion: &Motion, physics: &mut Physics) {
        let mut frames = motion.frames.platform_then_carrier().map(|it| it.frame.node);
        let mount = self.mount.or_else(|| frames.find_map(|it| physics.mount_of(it)));
        self.riding.set(node.instance_id_unchecked(), mount.filter(|_| node.is_in_world()));
    }

    /// Whether the body has got into a seat, or out of one, since the last call.
    pub fn take_change_of_seat(&mut self) -> bool {
        std::mem::take(&mut self.has_changed_seat)
    }

    #[cold]
    fn change_grip(
        &mut self,
        node: &NodeRef,
        held: Option<NodeId>,
        sits: bool,
        exceptions: &Exceptions,
    ) {
        let mut server = PhysicsServer3D::singleton();
        for vehicle in self.vehicles.drain(..) {
            server.body_remove_collision_exception(node.get_rid(), vehicle);
            exceptions.note_removed(vehicle);
        }
        let volume = held.and_then(|held| identity::find(&mut node.get_tree_or_null()?, held));
        let seat = volume.as_ref().filter(|_| sits);
        for vehicle in seat.into_iter().flat_map(mounts::lineage::<PhysicsBody3D>) {
            if !exceptions.contains(vehicle.get_rid()) {
                server.body_add_collision_exception(node.get_rid(), vehicle.get_rid());
                exceptions.note_added(&vehicle);
                self.vehicles.push(vehicle.get_rid());
            }
        }
        pass::forget_readings();
        self.has_changed_seat |= self.is_seated || seat.is_some();
        self.is_seated = seat.is_some();
        self.mount = volume.as_ref().and_then(mounts::character_of);
        // A snapshot may name a seat that is not in the tree yet, which is looked for again.
        self.held = held.filter(|_| volume.is_some());
    }
}
