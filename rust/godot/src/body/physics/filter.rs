//! Collision exceptions and `_can_collide_with`.
//!
//! An overlap query names no collider until a ray asks, and a script cannot be called in mid-move.
//! So the work runs on a copy of the state, the colliders that it met are checked afterwards, and
//! it is run again without any that are refused.

use std::cell::RefCell;

use glam::Quat;
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::mover::{Contacts, FrameView, Mover, Ride};
use gravity_core::settings::Settings;
use gravity_core::shape::CompoundShape;
use gravity_core::world::Collider;

use super::Physics;
use crate::body::{Aborted, Body, hooks};
use crate::space::Space;

/// Each round excludes at least one collider, and a crowd of this many at one spot is enough.
const MAX_ROUNDS: usize = 16;

thread_local! {
    /// Hundreds of contacts on a fine mesh, kept once for all bodies.
    static CONTACTS: RefCell<Contacts> = RefCell::default();
}

/// All that the core needs in order to query the world for one body.
pub struct Scene<'a> {
    pub world: FrameView<'a, Space>,
    pub shape: &'a CompoundShape,
    pub settings: &'a Settings,
    ride: &'a Ride,
}

impl<'a> Scene<'a> {
    /// `last_rotation` is the body's when it last had room.
    pub fn with_mover<T>(
        &mut self,
        last_rotation: Quat,
        work: impl FnOnce(&mut Mover<FrameView<'a, Space>>) -> T,
    ) -> T {
        let Self { ref mut world, shape, settings, ride } = *self;
        CONTACTS.with_borrow_mut(|contacts| {
            work(&mut Mover { world, shape, settings, contacts, ride, last_rotation })
        })
    }
}

/// Runs `work` until it has met only what the body collides with, and keeps the motion that it leaves.
pub fn update_with_filter<T>(
    this: &mut Gd<Body>,
    work: impl FnMut(&mut Scene, &mut Motion) -> T,
) -> Result<T, Aborted> {
    with_filter(this, true, work)
}

/// As `update_with_filter`, but the body's motion stays as it was.
pub fn query_with_filter<T>(
    this: &mut Gd<Body>,
    work: impl FnMut(&mut Scene, &mut Motion) -> T,
) -> Result<T, Aborted> {
    with_filter(this, false, work)
}

#[inline]
fn with_filter<T>(
    this: &mut Gd<Body>,
    keep: bool,
    mut work: impl FnMut(&mut Scene, &mut Motion) -> T,
) -> Result<T, Aborted> {
    let mut rounds = 0;
    loop {
        rounds += 1;
        let mut body = this.bind_mut();
        let mut motion = *body.motion;
        let result = work(&mut body.scene().ok_or(Aborted)?, &mut motion);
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

impl Body {
    fn scene(&mut self) -> Option<Scene<'_>> {
        let ride = if self.life.is_ticking() { self.last_move.ride() } else { &Ride::NONE };
        Some(Scene {
            world: FrameView::new(self.physics.space.as_mut()?, ride),
            shape: self.physics.shapes.shape()?,
            settings: &self.settings,
            ride,
        })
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

    fn exclude(&mut self, collider: Collider) {
        if let Some(space) = &mut self.space {
            space.exclude(collider);
        }
    }
}
