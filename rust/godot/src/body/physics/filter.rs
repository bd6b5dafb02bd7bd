//! Collision exceptions, `_can_collide_with` and one-way colliders.
//!
//! An overlap query names no collider until a ray asks, and a script cannot be called in mid-move.
//! So the work runs on a copy of the state, the colliders that it met are checked afterwards, and
//! it is run again without any that are refused, or with those that are one-way treated as such.

use std::cell::RefCell;

use godot::prelude::*;
use gravity_core::frames::{FrameMover, FrameView, Ride};
use gravity_core::motion::Motion;
use gravity_core::mover::{Contacts, Mover, OneWayRule};
use gravity_core::portal::Holes;
use gravity_core::world::Collider;

use super::Physics;
use crate::body::{Aborted, Body, hooks};
use crate::ground;
use crate::space::Space;

/// Each round excludes at least one collider, and a crowd of this many at one spot is enough.
const MAX_ROUNDS: usize = 16;

thread_local! {
    /// Hundreds of contacts on a fine mesh, kept once for all bodies.
    static CONTACTS: RefCell<Contacts> = RefCell::default();
}

/// Runs `work` until it has met only what the body collides with, and keeps the motion that it leaves.
/// Its mover sees the world as it is after `ride`.
pub fn update_with_filter<T>(
    this: &mut Gd<Body>,
    ride: &Ride,
    work: impl FnMut(&mut FrameMover<Space>, &mut Motion) -> T,
) -> Result<T, Aborted> {
    with_filter(this, ride, true, work)
}

/// As `update_with_filter`, but the body's motion stays as it was.
pub fn query_with_filter<T>(
    this: &mut Gd<Body>,
    ride: &Ride,
    work: impl FnMut(&mut FrameMover<Space>, &mut Motion) -> T,
) -> Result<T, Aborted> {
    with_filter(this, ride, false, work)
}

#[inline]
fn with_filter<T>(
    this: &mut Gd<Body>,
    ride: &Ride,
    keep: bool,
    mut work: impl FnMut(&mut FrameMover<Space>, &mut Motion) -> T,
) -> Result<T, Aborted> {
    let mut rounds = 0;
    loop {
        rounds += 1;
        let mut body = this.bind_mut();
        let mut motion = *body.motion;
        let Body { physics: Physics { space, shapes, passages, .. }, settings, .. } = &mut *body;
        let (space, shape) = space.as_mut().zip(shapes.shape()).ok_or(Aborted)?;
        if !space.one_ways.is_empty() {
            space.one_ways.set_rule(OneWayRule::new(&motion, settings, shape, ride.lag));
        }
        let world = FrameView::new(space, ride).with_holes(Holes::of(passages, shape));
        let result = CONTACTS.with_borrow_mut(|contacts| {
            work(&mut Mover { world, shape, settings, contacts }, &mut motion)
        });
        let mut refused = false;
        while let Some(collider) = body.physics.take_met() {
            let mut collides = !body.physics.is_exception(collider);
            if let Some(method) = body.hooks.can_collide().filter(|_| collides).cloned()
                && let Some(node) = body.physics.node_of(collider)
            {
                drop(body);
                collides = hooks::ask_can_collide(this, &method, &node)?;
                body = this.bind_mut();
            }
            if collides && ground::any() && body.physics.is_one_way(collider) {
                collides = !body.abilities.core().is_dropping_through();
                refused |= collides && body.physics.make_one_way(collider);
            }
            if !collides {
                body.physics.exclude(collider);
                refused = true;
            }
        }
        if !refused || rounds == MAX_ROUNDS {
            if keep {
                *body.motion = motion;
            }
            return Ok(result);
        }
    }
}

impl Physics {
    /// The next collider that was met, and that has not been refused already.
    fn take_met(&mut self) -> Option<Collider> {
        let space = self.space.as_mut()?;
        loop {
            let collider = space.take_met()?;
            if !space.is_excluded(collider) {
                return Some(collider);
            }
        }
    }

    fn is_exception(&mut self, collider: Collider) -> bool {
        self.space.as_mut().is_some_and(|space| space.is_exception(collider))
    }

    fn is_one_way(&mut self, collider: Collider) -> bool {
        self.node_of(collider).is_some_and(|it| ground::of(it.instance_id_unchecked()).is_one_way)
    }

    fn make_one_way(&mut self, collider: Collider) -> bool {
        self.space.as_mut().is_some_and(|space| space.make_one_way(collider))
    }

    fn exclude(&mut self, collider: Collider) {
        if let Some(space) = &mut self.space {
            space.exclude(collider);
        }
    }
}
