//! Finds the `GravityGround` that the body stands on, before its move and after it.

use godot::classes::Area3D;
use godot::prelude::*;
use gravity_core::abilities::Underfoot;
use gravity_core::frames::Ride;
use gravity_core::world::SpaceQueries;

use crate::body::physics::query_with_filter;
use crate::body::{Aborted, Body};
use crate::ground;

/// What the floor does to the body in this tick.
#[inline]
pub fn underfoot(this: &mut Gd<Body>, ride: &Ride) -> Result<Underfoot, Aborted> {
    if !ground::any() {
        return Ok(Underfoot::default());
    }
    let mut body = this.bind_mut();
    let Some(floor) = body.motion.floor else { return Ok(Underfoot::default()) };
    let node = if body.motion.frames.platform.is_some() {
        body.floor_node()
    } else {
        // A floor outside `platform_floor_layers` is in no snapshot, so a replay has to find it too.
        drop(body);
        let collider =
            query_with_filter(this, ride, |mover, _| mover.world.collider_at(floor.just_above()))?;
        collider.and_then(|collider| this.bind_mut().physics.node_of(collider))
    };
    Ok(node.map(|node| ground::of(node.instance_id_unchecked())).unwrap_or_default())
}

/// Turns on the labels of the floor that the move has ended on.
#[inline]
pub fn set_labels(body: &mut Body) {
    let Some(node) = ground::any().then(|| body.floor_node()).flatten() else { return };
    let Body { abilities, log, .. } = body;
    ground::labels_of(node.instance_id_unchecked(), |label| abilities.stand_on_label(label, log));
}

impl Body {
    /// The collider that the body stands on.
    pub(in crate::body) fn floor_node(&mut self) -> Option<Gd<Node3D>> {
        self.motion.floor?;
        match self.motion.floor_frame() {
            // In the tick that the body comes out of a portal, that portal is its frame.
            Some(frame) => self
                .physics
                .frame_node(frame.node)
                .filter(|it| it.clone().try_cast::<Area3D>().is_err()),
            None => self.physics.node_of(self.last_move.floor_collider()?),
        }
    }
}
