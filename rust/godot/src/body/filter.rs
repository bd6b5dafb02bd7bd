//! Collision exceptions and `_can_collide_with`.
//!
//! A query names no collider until a ray asks, and a script cannot be called in mid-move. So a
//! phase runs on a copy of the state, the colliders that it met are vetted afterwards, and it is
//! run again without any that are refused.

use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::world::{Collider, ColliderKind};

use super::{GravityCharacterBody3D, scripted};

/// Each round excludes at least one collider, and a crowd of this many at one spot is enough.
const MAX_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Filter {
    /// `collision_layer` and `collision_mask`, as they were when the tick began.
    pub layers: u32,
    mask: u32,
    /// The body's own exceptions, as far as we have heard of them.
    exceptions: Vec<(Rid, InstanceId)>,
    /// Those, and the colliders refused during this tick.
    excluded: Vec<Rid>,
    /// Level geometry lately found to be in no exception, which is not asked again.
    cleared: [u64; 4],
}

impl GravityCharacterBody3D {
    pub(super) fn note_exception(&mut self, other: &Gd<PhysicsBody3D>) {
        self.filter.exceptions.push((other.get_rid(), other.instance_id()));
    }

    /// Sets what this tick's queries see.
    pub(super) fn begin_filtering(&mut self) {
        if !self.filter.exceptions.is_empty() {
            self.read_exceptions();
        }
        let node = self.base();
        let (layers, mask) = (node.get_collision_layer(), node.get_collision_mask());
        (self.filter.layers, self.filter.mask) = (layers, mask);
        let Filter { exceptions, excluded, .. } = &mut self.filter;
        excluded.clear();
        excluded.extend(exceptions.iter().map(|(rid, _)| *rid));
        if let Some(space) = &mut self.space {
            let scripted =
                self.virtuals.as_ref().is_some_and(|virtuals| virtuals.can_collide.is_some());
            space.filters = scripted || !excluded.is_empty();

            space.see(layers, mask, excluded);
        }
    }

    fn read_exceptions(&mut self) {
        // The engine keeps an exception with a freed body, and logs an error when it lists it.
        if let Some(space) = &mut self.space {
            for &(rid, _) in self.filter.exceptions.iter().filter(|(_, id)| !id.lookup_validity()) {
                space.server.body_remove_collision_exception(space.own, rid);
            }
        }
        let listed = self.to_gd().get_collision_exceptions();
        self.filter.exceptions.clear();
        for other in bodies(&listed) {
            self.note_exception(&other);
        }
    }

    /// The next collider that has to be vetted.
    fn next_suspect(&mut self, scripted: bool) -> Option<(Collider, Gd<Node3D>)> {
        let space = self.space.as_mut()?;
        while let Some(collider) = space.take_met() {
            if (scripted || !self.filter.cleared.contains(&collider.handle))
                && let Some(known) = space.known(collider)
            {
                return Some((collider, known.node.clone()));
            }
        }
        None
    }

    /// Whether either body lists the other as an exception. Ours may have been added through a
    /// variable of a base type, which we do not hear of.
    fn is_exception(&mut self, collider: Collider, node: &Gd<Node3D>) -> bool {
        let Ok(other) = node.clone().try_cast::<PhysicsBody3D>() else { return false };
        self.read_exceptions();
        if self.filter.exceptions.iter().any(|(_, id)| *id == other.instance_id()) {
            return true;
        }
        let own = self.base().instance_id();
        let known = self.space.as_mut().and_then(|space| space.known(collider));
        let Some(known) = known.filter(|known| !known.exceptions_unreadable) else { return false };
        let listed = other.get_collision_exceptions();
        known.exceptions_unreadable = bodies(&listed).count() < listed.len();
        let excepted = bodies(&listed).any(|body| body.instance_id() == own);
        if !excepted && collider.kind == ColliderKind::Solid {
            self.filter.cleared.rotate_right(1);
            self.filter.cleared[0] = collider.handle;
        }
        excepted
    }

    fn exclude(&mut self, collider: Collider) {
        self.filter.excluded.push(Rid::new(collider.handle));
        if let Some(space) = &mut self.space {
            space.see(self.filter.layers, self.filter.mask, &self.filter.excluded);
        }
    }
}

/// The engine's list holds a null for each freed body.
fn bodies(listed: &Array<Gd<PhysicsBody3D>>) -> impl Iterator<Item = Gd<PhysicsBody3D>> {
    let listed = listed.clone().upcast_any_array();
    (0..listed.len()).filter_map(move |index| listed.at(index).try_to().ok())
}

/// Runs `phase` until it has met only what the body collides with, and then gives its result to
/// `keep`, with the body still bound. Nothing comes of it if a script freed the body.
pub fn vetted<T, R>(
    this: &mut Gd<GravityCharacterBody3D>,
    mut phase: impl FnMut(&mut GravityCharacterBody3D, &mut Motion) -> Option<T>,
    keep: impl FnOnce(&mut GravityCharacterBody3D, &Motion, T) -> R,
) -> Option<R> {
    let mut rounds = 0;
    loop {
        rounds += 1;
        let mut body = this.bind_mut();
        let mut motion = *body.motion;
        let result = phase(&mut body, &mut motion)?;
        let script = body.virtuals.as_ref().and_then(|virtuals| virtuals.can_collide.clone());
        let mut refused = false;
        while let Some((collider, node)) = body.next_suspect(script.is_some()) {
            let mut collides = !body.is_exception(collider, &node);
            if let Some(method) = script.as_ref().filter(|_| collides) {
                drop(body);
                collides = scripted::can_collide(this, method, &node);
                body = this.is_instance_valid().then(|| this.bind_mut())?;
            }
            if !collides {
                body.exclude(collider);
                refused = true;
            }
        }
        if !refused || rounds == MAX_ROUNDS {
            return Some(keep(&mut body, &motion, result));
        }
    }
}
