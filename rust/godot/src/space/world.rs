//! The core's traits for the world, answered from Godot's physics space.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::frames::{FrameState, FrameWorld, Sightings};
use gravity_core::geometry::ConvexShape;
use gravity_core::math::{Displacement, Pose};
use gravity_core::motion::{Frame, NodeId};
use gravity_core::world::{
    CONTACT_RANGE, Collider, ColliderKind, Colliders, ContactPair, RayHit, RigidState, SpaceQueries,
};

use super::broad_phase::Path;
use super::exact::ExactQuery;
use super::queries::{Queries, RawHit};
use super::surroundings::Question;
use super::{ColliderInfo, GrownPart, Space, corners, obstacles};
use crate::convert::ToCore;

/// How far round the body a collider is searched for, in metres. The second is a tick's travel at over
/// 500 m/s.
const REACHES: [f32; 2] = [2.0, 9.0];

impl SpaceQueries for Space {
    fn overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(ContactPair)) {
        // A flat part's own pairs are dear, and the engine's show any change as well.
        let GrownPart { original, shape, .. } = &*self.grown[part];
        self.record(match original.is_round() {
            true => Question::Part { part, pose },
            false => Question::Overlaps { shape: *shape, pose },
        });
        if self.one_ways.is_empty() {
            return self.find_pairs(part, pose, each);
        }
        self.overlaps_among_one_ways(
            (part, pose),
            |it, each| it.find_pairs(part, pose, each),
            each,
        );
    }

    fn ball_overlaps(&mut self, part: usize, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        let (shape, pose) = (self.grown[part].ball, Pose { origin: centre, ..Pose::default() });
        self.record(Question::Overlaps { shape, pose });
        let query = |space: &mut Self, each: &mut dyn FnMut(ContactPair)| {
            space.queries.borrow_mut().overlaps(&mut space.filter, shape, pose, each);
        };
        if self.one_ways.is_empty() {
            return query(self, each);
        }
        self.overlaps_among_one_ways((part, pose), query, each);
    }

    fn cast(&mut self, part: usize, pose: Pose, motion: Vec3) -> f32 {
        self.cancel_recording();
        self.queries.borrow_mut().cast(&mut self.filter, self.grown[part].shape, pose, motion)
    }

    fn ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        self.record(Question::Ray { from, along });
        self.cast_ray(from, along)
    }

    fn probe(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let hit = self.cast_ray(from, along)?;
        // A probe's middle is the contact that it is aimed at.
        let may_be_tied = self.shared_points.has(from + 0.5 * along);
        Some(if may_be_tied { self.break_tie(from, along, hit) } else { hit })
    }

    fn collider_at(&mut self, point: Vec3) -> Option<Collider> {
        let (rid, object) = self.queries.borrow_mut().collider_at(&mut self.filter, point)?;
        Some(self.meet(rid, |_| object))
    }

    fn rigid_bodies_near(&mut self, centre: Vec3, radius: f32) -> Vec<(Collider, f32)> {
        let path = Path { from: centre, along: Vec3::ZERO, radius };
        let found = self.queries.borrow_mut().colliders_along(&self.filter, Rid::Invalid, &path);
        let rigid = found.into_iter().filter_map(|(rid, node)| {
            let bounce = ColliderInfo::bounce_in_motion(rid, node.as_ref())?;
            Some((self.meet(rid, |_| node.map(Gd::upcast)), bounce))
        });
        rigid.collect()
    }
}

impl Colliders for Space {
    fn character_at(&mut self, point: Vec3, normal: Vec3) -> Option<Collider> {
        let rid = self.colliders.character_at(point, normal)?;
        (!self.filter.excluded().contains(&rid)).then(|| self.meet(rid, |_| None))
    }

    fn layers(&mut self, collider: Collider) -> u32 {
        self.colliders.by_rid(Rid::new(collider.handle)).map_or(0, |info| info.layers(&self.server))
    }

    fn pose(&mut self, collider: Collider) -> Option<Pose> {
        self.frame(collider).map(|frame| frame.pose)
    }

    fn rigid(&mut self, collider: Collider, point: Vec3) -> Option<RigidState> {
        self.colliders.by_rid(Rid::new(collider.handle))?.rigid(&mut self.server, point)
    }

    fn server_lag_offset(&mut self, collider: Collider, point: Vec3) -> Vec3 {
        let lag = self.collider_info(collider).and_then(|info| info.server_lag(point));
        lag.map_or(Vec3::ZERO, |lag| lag.shift_at(point))
    }

    fn filters(&self) -> bool {
        self.has_filter
    }
}

impl FrameWorld for Space {
    fn carries(&mut self, collider: Collider) -> bool {
        let carrying = self.body.get_platform_floor_layers();
        carrying == u32::MAX || self.layers(collider) & carrying != 0
    }

    fn frame(&mut self, collider: Collider) -> Option<Frame> {
        self.collider_info(collider)?.frame()
    }

    fn frame_state(&mut self, node: NodeId) -> Option<FrameState> {
        let info = self.frame_info(node)?;
        if info.node().is_some() {
            let platform = info.frame_state()?;
            // A move along a known floor names it in no query, but it may have become an exception.
            if let Some(collider) = platform.collider {
                self.note_met(collider);
            }
            return Some(platform);
        }
        let rid = info.rid();
        if !self.is_near(rid) {
            return None;
        }
        self.colliders.by_rid(rid)?.frame_state()
    }

    fn server_lag(&mut self, node: NodeId, pivot: Vec3) -> Option<Displacement> {
        self.frame_info(node)?.server_lag(pivot)
    }

    fn defers_moves(&mut self, node: NodeId) -> bool {
        self.frame_info(node).is_some_and(|info| info.defers_moves())
    }

    fn isolate_obstacles(
        &mut self,
        node: NodeId,
        from: Vec3,
        along: Vec3,
        radius: f32,
        sightings: &mut Sightings,
    ) -> bool {
        /// Seeing a collider a tick before the body can reach it shows whether it moves.
        const LOOK_AHEAD: f32 = 2.0;
        self.cancel_recording();
        let Some(frame) = self.frame_info(node) else { return false };
        let (frame_rid, frame_node) = (frame.rid(), frame.node().cloned());
        let path = Path { from, along: along * LOOK_AHEAD, radius };
        let mut found = self.queries.borrow_mut().colliders_along(&self.filter, frame_rid, &path);
        let (count, mut suspects) = (found.len(), Vec::new());
        found.retain(|(rid, node)| {
            let collider = ColliderInfo::new(*rid, node.clone());
            let suspect = obstacles::suspect(collider, frame_node.as_ref(), from);
            suspects.extend(suspect);
            !suspect.is_some_and(|suspect| sightings.is_obstacle(&suspect))
        });
        sightings.update(suspects);
        if found.len() == count {
            return false;
        }
        let own = self.filter.excluded().to_vec();
        self.isolated_from = own.len();
        let travelling = found.iter().map(|(rid, _)| *rid).chain([frame_rid]);
        self.filter.set(self.filter.mask(), own.into_iter().chain(travelling));
        true
    }

    fn frame_shifted_by(&mut self, shift: Vec3, was_at: Vec3) -> Option<Frame> {
        self.cancel_recording();
        REACHES.into_iter().find_map(|radius| {
            let path = Path { from: was_at, along: Vec3::ZERO, radius };
            let found =
                self.queries.borrow_mut().colliders_along(&self.filter, Rid::Invalid, &path);
            let shifted = found.into_iter().filter_map(|(rid, node)| {
                let mut info = ColliderInfo::new(rid, node);
                let lag = info.server_lag(was_at).filter(|_| info.kind() == ColliderKind::Solid)?;
                (lag.shift.distance(shift) < CONTACT_RANGE).then(|| info.frame())?
            });
            shifted.min_by_key(|frame| frame.node)
        })
    }

    fn end_isolation(&mut self) {
        let own = self.filter.excluded()[..self.isolated_from].to_vec();
        self.filter.set(self.filter.mask(), own.into_iter());
    }
}

impl Space {
    /// The engine's pairs where those can be trusted, and the core's own where they cannot.
    pub(super) fn find_pairs(
        &mut self,
        part: usize,
        pose: Pose,
        each: &mut dyn FnMut(ContactPair),
    ) {
        let (part, queries) = (&self.grown[part], &mut *self.queries.borrow_mut());
        let mut pairs = std::mem::take(&mut queries.pairs);
        if part.original.is_round() {
            queries.overlaps(&mut self.filter, part.shape, pose, |pair| pairs.push(pair));
        }
        let is_trusted = matches!(part.original, ConvexShape::Capsule { radius, half_spine }
            if !pairs.iter().any(|it| it.is_deep(radius) || it.is_at_spine(&pose, radius, half_spine) || it.is_empty_at_side(&pose, half_spine)));
        let may_miss = queries.misses_corners
            && matches!(part.original, ConvexShape::Capsule { half_spine, .. } if half_spine > 0.0);
        let (server, filter, body) = (&self.server, &mut self.filter, &self.body);
        let exact = ExactQuery { queries, server, filter, body, part, pose };
        if !is_trusted {
            pairs.clear();
            exact.find_pairs(&mut pairs);
        } else if may_miss {
            corners::add_missed(exact, &mut pairs);
        }
        self.shared_points.find(&pairs);
        pairs.drain(..).for_each(each);
        queries.pairs = pairs;
    }

    pub(super) fn cast_ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let hit = self.engine_ray(from, along)?;
        if self.one_ways.is_empty() { Some(hit) } else { self.ray_among_one_ways(from, along, hit) }
    }

    /// As `cast_ray`, where one-way colliders are solid.
    pub(super) fn engine_ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let RawHit { point, normal, rid } =
            self.queries.borrow_mut().ray(&mut self.filter, from, along)?;
        Some(RayHit { point, normal, collider: self.meet(rid, Queries::ray_collider) })
    }

    /// Takes note of a collider that a query has named.
    fn meet(
        &mut self,
        rid: Rid,
        object: impl FnOnce(&mut Queries) -> Option<Gd<Object>>,
    ) -> Collider {
        let kind = self.colliders.by_rid(rid).map(|info| info.kind()).unwrap_or_else(|| {
            let node = object(&mut self.queries.borrow_mut()).and_then(|it| it.try_cast().ok());
            self.colliders.add(ColliderInfo::new(rid, node)).kind()
        });
        let collider = Collider { handle: rid.to_u64(), kind };
        self.note_met(collider);
        collider
    }

    fn note_met(&mut self, collider: Collider) {
        self.record_collider(collider);
        if !self.met.contains(&collider) {
            self.met.push(collider);
        }
    }

    /// Whether a body with no node is still there. The server logs an error if it is asked about one
    /// that has been freed, so only a query can tell.
    fn is_near(&mut self, rid: Rid) -> bool {
        let from = self.body.get_global_position().core();
        REACHES.into_iter().any(|radius| {
            let path = Path { from, along: Vec3::ZERO, radius };
            let found =
                self.queries.borrow_mut().colliders_along(&self.filter, Rid::Invalid, &path);
            found.iter().any(|(found, _)| *found == rid)
        })
    }
}
