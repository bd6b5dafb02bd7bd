//! Settles which collider a ray meets on an edge that several share.
//!
//! The engines return whichever their broad phase lists first, and no snapshot holds that order. Such an
//! edge shows as two contacts at one point, so only a ray that is aimed at one of those costs more.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::geometry::CONTACT_TOLERANCE;
use gravity_core::world::{ContactPair, RayHit};
use smallvec::SmallVec;

use super::Space;

/// Four tiles meet at a corner.
const MAX_TIED: usize = 4;

/// The points that the last overlap query found more than once.
#[derive(Default)]
pub struct SharedPoints(SmallVec<[Vec3; 1]>);

impl SharedPoints {
    /// `pairs` are sorted, which nearly always puts those of one point side by side.
    #[inline]
    pub fn find(&mut self, pairs: &[ContactPair]) {
        self.0.clear();
        for (index, pair) in pairs.iter().enumerate().skip(1) {
            let before = &pairs[index.saturating_sub(MAX_TIED)..index];
            if before.iter().any(|other| is_same_point(other.on_collider, pair.on_collider)) {
                self.0.push(pair.on_collider);
            }
        }
    }

    #[inline]
    pub fn has(&self, point: Vec3) -> bool {
        self.0.iter().any(|shared| is_same_point(*shared, point))
    }
}

fn is_same_point(a: Vec3, b: Vec3) -> bool {
    a.distance_squared(b) < CONTACT_TOLERANCE * CONTACT_TOLERANCE
}

impl Space {
    /// Of all the colliders that the ray meets where it met `first`, returns the one that faces it most.
    #[cold]
    pub(super) fn break_tie(&mut self, from: Vec3, along: Vec3, first: RayHit) -> RayHit {
        let (own, mut hits) = (self.filter.excluded().to_vec(), vec![first]);
        while hits.len() < MAX_TIED {
            let met = hits.iter().map(|hit| Rid::new(hit.collider.handle));
            self.filter.set(self.filter.mask(), own.iter().copied().chain(met));
            match self.cast_ray(from, along).filter(|hit| is_same_point(hit.point, first.point)) {
                Some(hit) => hits.push(hit),
                None => break,
            }
        }
        self.filter.set(self.filter.mask(), own.into_iter());
        if hits.len() == 1 {
            return first;
        }
        let mut rank = |hit: &RayHit| {
            let id = self.collider_info(hit.collider).and_then(|info| Some(info.frame()?.node));
            (hit.normal.dot(along), id)
        };
        let ranked: Vec<_> = hits.iter().map(|hit| (rank(hit), *hit)).collect();
        let best =
            ranked.into_iter().min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        best.map_or(first, |(_, hit)| hit)
    }
}
