//! What the bodies of a crowd learn about each other, once for them all.
//!
//! Queries see a character where the last physics step left it. So within a pass its
//! place is asked for once, and a contact on its capsule needs no ray to name it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CharacterBody3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::geometry::ConvexShape;
use gravity_core::shape::SubShape;

use super::Shapes;
use crate::convert::{ToCore, ToEngine};
use crate::pass::Reading;

/// How far from a capsule's surface the engines may place a contact with it, in metres.
const TOLERANCE: f32 = 0.001;

thread_local! {
    static PEERS: RefCell<HashMap<Rid, Weak<Peer>>> = RefCell::default();
}

/// A character, ours or a stock one, that some body has met.
pub struct Peer {
    rid: Rid,
    /// Its one capsule or sphere when it was first met. If that has changed, contacts are not on it.
    capsule: Option<Capsule>,
    seen_at: Reading<Transform3D>,
}

/// In its body's space.
struct Capsule {
    ends: [Vector3; 2],
    radius: f32,
}

impl Peer {
    pub fn of(body: &Gd<CharacterBody3D>) -> Rc<Self> {
        let rid = body.get_rid();
        PEERS.with_borrow_mut(|peers| {
            peers.get(&rid).and_then(Weak::upgrade).unwrap_or_else(|| {
                let peer =
                    Rc::new(Self { rid, capsule: capsule_of(body), seen_at: Reading::default() });
                peers.insert(rid, Rc::downgrade(&peer));
                peer
            })
        })
    }

    /// Where queries see it. Its body has to exist.
    #[inline]
    pub fn seen_at(&self) -> Transform3D {
        self.seen_at.get_or(|| {
            let state = PhysicsServer3D::singleton().body_get_state(self.rid, BodyState::TRANSFORM);
            state.try_to().unwrap_or_default()
        })
    }

    /// Whether queries see its surface at `point`, facing along `normal`. Of two characters on one
    /// spot, this may name either, as a ray may.
    pub fn is_at(&self, point: Vec3, normal: Vec3) -> bool {
        let Some(Capsule { ends, radius }) = self.capsule else { return false };
        let [from, to] = ends.map(|end| (self.seen_at() * end).core());
        let (spine, inside) = (to - from, point - normal * radius - from);
        let share = (inside.dot(spine) / spine.length_squared().max(TOLERANCE)).clamp(0.0, 1.0);
        inside.distance_squared(spine * share) < TOLERANCE * TOLERANCE
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // The thread may be ending.
        let _ = PEERS.try_with(|peers| peers.borrow_mut().remove(&self.rid));
    }
}

fn capsule_of(body: &CharacterBody3D) -> Option<Capsule> {
    let shapes = Shapes::read(body);
    let whole = shapes.shape()?;
    let [SubShape { shape: ConvexShape::Capsule { radius, half_spine }, offset, rotation }] =
        whole.parts[..]
    else {
        return None;
    };
    let half = rotation * Vec3::Y * half_spine;
    Some(Capsule { ends: [-half, half].map(|it| (whole.centre + offset + it).engine()), radius })
}
