//! Queries among one-way colliders.
//!
//! An overlap query names no collider. So it is made twice, with those colliders and without them, and
//! the pairs that only the first answer has are theirs. The core's rule says which of those hold.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::mover::OneWayRule;
use gravity_core::world::{Collider, ContactPair, RayHit};

use super::Space;

/// A ray goes on through at most this many faces that let it by.
const MAX_FACES: usize = 8;
/// It starts again this far behind each, in metres, which is more than a hit is rounded by.
const BEHIND: f32 = 0.002;

/// The one-way colliders that a tick has met so far. Most ticks meet none.
#[derive(Default)]
pub struct OneWays {
    colliders: Vec<Rid>,
    rule: Option<Box<OneWayRule>>,
}

impl OneWays {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.colliders.is_empty()
    }

    pub fn clear(&mut self) {
        self.colliders.clear();
    }

    pub fn set_rule(&mut self, rule: OneWayRule) {
        self.rule = Some(Box::new(rule));
    }
}

impl Space {
    /// Treats a collider as one-way until the next `reset_filter`. Returns whether that is news.
    pub fn make_one_way(&mut self, collider: Collider) -> bool {
        let rid = Rid::new(collider.handle);
        let is_new = !self.one_ways.colliders.contains(&rid);
        if is_new {
            self.one_ways.colliders.push(rid);
            self.has_filter = true;
            self.cancel_recording();
        }
        is_new
    }

    /// Calls `each` with the pairs of `query` that are solid or that hold the body. The query is made
    /// with one of the body's parts, or with its ball, at `pose`.
    #[cold]
    pub(super) fn overlaps_among_one_ways(
        &mut self,
        (part, pose): (usize, Pose),
        query: impl Fn(&mut Self, &mut dyn FnMut(ContactPair)),
        each: &mut dyn FnMut(ContactPair),
    ) {
        let (mut solid, mut all) = (Vec::new(), Vec::new());
        self.without_one_ways(|space| query(space, &mut |pair| solid.push(pair)));
        query(self, &mut |pair| all.push(pair));
        let holds = |pair: &ContactPair| {
            self.one_ways.rule.as_ref().is_some_and(|rule| rule.holds_pair(part, pose, *pair))
        };
        all.retain(|pair| !solid.contains(pair) && holds(pair));
        solid.into_iter().chain(all).for_each(each);
    }

    /// Returns the first face on the ray that is solid or that holds the body. `first` is the engine's hit.
    #[cold]
    pub(super) fn ray_among_one_ways(
        &mut self,
        from: Vec3,
        along: Vec3,
        first: RayHit,
    ) -> Option<RayHit> {
        if !self.lets_by(&first) {
            return Some(first);
        }
        let solid = self.without_one_ways(|space| space.engine_ray(from, along));
        let (end, way) = (solid.as_ref().map_or(from + along, |it| it.point), along.normalize());
        let mut start = first.point + way * BEHIND;
        for _ in 0..MAX_FACES {
            let rest = Some(end - start).filter(|rest| rest.dot(way) > BEHIND);
            match rest.and_then(|rest| self.engine_ray(start, rest)) {
                Some(hit) if self.lets_by(&hit) => start = hit.point + way * BEHIND,
                Some(hit) => return Some(hit),
                None => break,
            }
        }
        solid
    }

    fn lets_by(&self, hit: &RayHit) -> bool {
        let OneWays { colliders, rule } = &self.one_ways;
        colliders.contains(&Rid::new(hit.collider.handle))
            && !rule.as_ref().is_some_and(|rule| rule.holds(hit.point, hit.normal))
    }

    fn without_one_ways<T>(&mut self, query: impl FnOnce(&mut Self) -> T) -> T {
        let narrower = self.filter.without(self.one_ways.colliders.iter().copied());
        let own = std::mem::replace(&mut self.filter, narrower);
        let answer = query(self);
        self.filter = own;
        answer
    }
}
