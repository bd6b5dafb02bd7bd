//! The world as a body in a moving frame has to see it.
//!
//! The physics server learns of a node that a script has moved only at its next step, so queries
//! find a moving ship where it was a tick ago. This view asks there, and brings the answers forward.
//! It then cuts the holes of nearby portals out of them.

use glam::Vec3;

use super::Ride;
use crate::math::{Displacement, Pose};
use crate::mover::Mover;
use crate::portal::Holes;
use crate::world::{
    Collider, ColliderKind, Colliders, ContactPair, RayHit, RigidState, SpaceQueries, World,
};

/// A mover that works in a body's frame.
pub type FrameMover<'a, W> = Mover<'a, FrameView<'a, W>>;

pub struct FrameView<'a, W> {
    world: &'a mut W,
    ride: &'a Ride,
    holes: Option<Holes<'a>>,
}

impl<'a, W: World> FrameView<'a, W> {
    pub fn new(world: &'a mut W, ride: &'a Ride) -> Self {
        Self { world, ride, holes: None }
    }

    pub fn with_holes(self, holes: Option<Holes<'a>>) -> Self {
        Self { holes, ..self }
    }

    /// The ride that this is the view after.
    pub(super) fn ride(&self) -> &'a Ride {
        self.ride
    }

    /// The world itself, for questions about frames.
    pub(super) fn frames(&mut self) -> &mut W {
        self.world
    }

    fn server_point(&self, point: Vec3) -> Vec3 {
        self.ride.lag.map_or(point, |lag| lag.inverse().point(point))
    }

    fn server_vector(&self, vector: Vec3) -> Vec3 {
        self.ride.lag.map_or(vector, |lag| lag.turn.conjugate() * vector)
    }

    fn server_pose(&self, pose: Pose) -> Pose {
        self.ride.lag.map_or(pose, |lag| lag.inverse().pose(pose))
    }

    /// What a ray finds, given the engine's `hit`.
    #[inline]
    fn current_hit(&self, from: Vec3, along: Vec3, mut hit: Option<RayHit>) -> Option<RayHit> {
        if let (Some(hit), Some(lag)) = (&mut hit, &self.ride.lag) {
            (hit.point, hit.normal) = (lag.point(hit.point), lag.direction(hit.normal));
        }
        self.holes.map_or(hit, |holes| holes.correct_ray(from, along, hit))
    }

    #[inline]
    fn solid_overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(ContactPair)) {
        let Some(lag) = &self.ride.lag else { return self.world.overlaps(part, pose, each) };
        self.world
            .overlaps(part, self.server_pose(pose), &mut |pair| each(brought_forward(lag, pair)));
    }

    fn solid_ball_overlaps(
        &mut self,
        part: usize,
        centre: Vec3,
        each: &mut dyn FnMut(ContactPair),
    ) {
        let Some(lag) = &self.ride.lag else { return self.world.ball_overlaps(part, centre, each) };
        self.world.ball_overlaps(part, self.server_point(centre), &mut |pair| {
            each(brought_forward(lag, pair))
        });
    }
}

fn brought_forward(lag: &Displacement, pair: ContactPair) -> ContactPair {
    ContactPair { on_body: lag.point(pair.on_body), on_collider: lag.point(pair.on_collider) }
}

impl<W: World> SpaceQueries for FrameView<'_, W> {
    fn overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(ContactPair)) {
        let Some(holes) = self.holes else { return self.solid_overlaps(part, pose, each) };
        let mut pairs = Vec::new();
        self.solid_overlaps(part, pose, &mut |pair| pairs.push(pair));
        holes.correct_overlaps(part, pose, &mut pairs);
        pairs.into_iter().for_each(each);
    }

    fn ball_overlaps(&mut self, part: usize, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        let Some(holes) = self.holes else { return self.solid_ball_overlaps(part, centre, each) };
        let mut pairs = Vec::new();
        self.solid_ball_overlaps(part, centre, &mut |pair| pairs.push(pair));
        holes.correct_ball_overlaps(part, Pose { origin: centre, ..Pose::default() }, &mut pairs);
        pairs.into_iter().for_each(each);
    }

    fn cast(&mut self, part: usize, pose: Pose, motion: Vec3) -> f32 {
        self.world.cast(part, self.server_pose(pose), self.server_vector(motion))
    }

    fn ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let hit = self.world.ray(self.server_point(from), self.server_vector(along));
        self.current_hit(from, along, hit)
    }

    fn probe(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let hit = self.world.probe(self.server_point(from), self.server_vector(along));
        self.current_hit(from, along, hit)
    }

    fn collider_at(&mut self, point: Vec3) -> Option<Collider> {
        self.world.collider_at(self.server_point(point))
    }

    fn rigid_bodies_near(&mut self, centre: Vec3, radius: f32) -> Vec<(Collider, f32)> {
        self.world.rigid_bodies_near(self.server_point(centre), radius)
    }
}

impl<W: World> Colliders for FrameView<'_, W> {
    fn character_at(&mut self, point: Vec3, normal: Vec3) -> Option<Collider> {
        self.world.character_at(self.server_point(point), self.server_vector(normal))
    }

    fn layers(&mut self, collider: Collider) -> u32 {
        self.world.layers(collider)
    }

    fn pose(&mut self, collider: Collider) -> Option<Pose> {
        self.world.pose(collider)
    }

    fn rigid(&mut self, collider: Collider, point: Vec3) -> Option<RigidState> {
        self.world.rigid(collider, self.server_point(point))
    }

    /// What is left of the collider's lag, once that of the frame is allowed for.
    fn server_lag_offset(&mut self, collider: Collider, point: Vec3) -> Vec3 {
        let seen_at = self.server_point(point);
        let frame = self.ride.lag.map_or(Vec3::ZERO, |lag| lag.shift_at(seen_at));
        let offset = self.world.server_lag_offset(collider, seen_at) - frame;
        // A fellow passenger that ticks after this body has yet to be carried.
        let carried = offset + self.ride.shift;
        let is_passenger = collider.kind == ColliderKind::Character
            && carried.length_squared() < offset.length_squared();
        if is_passenger { carried } else { offset }
    }

    fn filters(&self) -> bool {
        self.world.filters()
    }
}
