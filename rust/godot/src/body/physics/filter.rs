//! Collision exceptions and `_can_collide_with`.
//!
//! An overlap query names no collider until a ray asks, and a script cannot be called in mid-move.
//! So the work runs on a copy of the state, the colliders that it met are checked afterwards, and
//! it is run again without any that are refused.

use std::cell::RefCell;
use std::rc::Rc;

use glam::Quat;
use godot::classes::{CharacterBody3D, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::mover::{Contacts, FrameView, Mover, Ride};
use gravity_core::settings::Settings;
use gravity_core::shape::CompoundShape;
use gravity_core::world::{Collider, ColliderKind};
use thin_vec::ThinVec;

use super::Physics;
use crate::body::{Aborted, Body, hooks};
use crate::space::Space;
use crate::space::peers::Peer;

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
        while let Some((collider, node)) = body.next_candidate() {
            let mut collides = !body.physics.is_exception(collider, &node);
            if let Some(method) = body.hooks.can_collide().filter(|_| collides).cloned() {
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

    /// The next collider that was met and has to be checked.
    fn next_candidate(&mut self) -> Option<(Collider, Gd<Node3D>)> {
        let Physics { space, filter, .. } = &mut self.physics;
        let space = space.as_mut()?;
        while let Some(collider) = space.take_met() {
            if (self.hooks.can_collide().is_some() || !filter.is_cleared(collider, space))
                && let Some(node) = space.collider_info(collider).and_then(|info| info.node())
            {
                return Some((collider, node.clone()));
            }
        }
        None
    }
}

impl Physics {
    /// Whether either body lists the other as an exception. Ours may have been added through
    /// `PhysicsBody3D`'s own method, which we do not hear of.
    fn is_exception(&mut self, collider: Collider, node: &Gd<Node3D>) -> bool {
        let (Some(space), Ok(other)) = (&mut self.space, node.clone().try_cast::<PhysicsBody3D>())
        else {
            return false;
        };
        let own = space.body().clone();
        self.filter.read_exceptions(&own);
        if self.filter.exceptions.iter().any(|(_, id)| *id == other.instance_id()) {
            return true;
        }
        let info = space.collider_info(collider);
        let Some(info) = info.filter(|info| !info.exceptions_unreadable) else { return false };
        let listed = other.get_collision_exceptions();
        info.exceptions_unreadable = live_bodies(&listed).count() < listed.len();
        let excepted = live_bodies(&listed).any(|body| body.instance_id() == own.instance_id());
        if !excepted && collider.kind == ColliderKind::Solid {
            self.filter.cleared.rotate_right(1);
            self.filter.cleared[0] = collider.handle;
        }
        excepted
    }

    fn exclude(&mut self, collider: Collider) {
        self.filter.excluded.push(Rid::new(collider.handle));
        if let Some(space) = &mut self.space {
            self.filter.apply(space);
        }
    }
}

/// What the body's queries leave out.
#[derive(Default)]
pub struct Filter {
    /// `collision_layer` and `collision_mask`, as they were when the tick began.
    layers: u32,
    mask: u32,
    /// The body's own exceptions, as far as we have heard of them.
    exceptions: ThinVec<(Rid, InstanceId)>,
    /// Those, and the colliders refused during this tick.
    excluded: ThinVec<Rid>,
    /// Level geometry lately found to be in no exception, which is not asked again.
    cleared: [u64; 3],
    /// The body as other characters know it, once it has met one.
    own: Option<Rc<Peer>>,
}

impl Filter {
    pub fn layers(&self) -> u32 {
        self.layers
    }

    pub fn note_exception(&mut self, other: &Gd<PhysicsBody3D>) {
        self.exceptions.push((other.get_rid(), other.instance_id()));
    }

    /// Sets what this tick's queries see.
    pub fn refresh(&mut self, node: &Gd<CharacterBody3D>, space: &mut Space, scripted: bool) {
        if !self.exceptions.is_empty() {
            self.read_exceptions(node);
        }
        (self.layers, self.mask) = (node.get_collision_layer(), node.get_collision_mask());
        self.excluded.clear();
        self.excluded.extend(self.exceptions.iter().map(|(rid, _)| *rid));
        space.has_filter = scripted || !self.excluded.is_empty();
        self.apply(space);
    }

    /// Whether a collider is known to be in no exception with the body.
    fn is_cleared(&mut self, collider: Collider, space: &mut Space) -> bool {
        if collider.kind != ColliderKind::Character {
            return self.cleared.contains(&collider.handle);
        }
        let own = self.own.get_or_insert_with(|| Peer::of(space.body()));
        let peer = space.collider_info(collider).and_then(|info| info.peer());
        self.exceptions.is_empty()
            && peer.is_some_and(Peer::has_no_exceptions)
            && own.has_no_exceptions()
    }

    fn apply(&self, space: &mut Space) {
        space.set_filter(self.layers, self.mask, &self.excluded);
    }

    fn read_exceptions(&mut self, node: &Gd<CharacterBody3D>) {
        // The engine keeps an exception with a freed body, and logs an error when it lists it.
        for &(rid, _) in self.exceptions.iter().filter(|(_, id)| !id.lookup_validity()) {
            PhysicsServer3D::singleton().body_remove_collision_exception(node.get_rid(), rid);
        }
        let listed = node.get_collision_exceptions();
        self.exceptions.clear();
        live_bodies(&listed).for_each(|other| self.note_exception(&other));
    }
}

/// The engine's list holds a null for each freed body.
fn live_bodies(listed: &Array<Gd<PhysicsBody3D>>) -> impl Iterator<Item = Gd<PhysicsBody3D>> {
    let listed = listed.clone().upcast_any_array();
    (0..listed.len()).filter_map(move |index| listed.at(index).try_to().ok())
}
