//! A `World` made of convex parry shapes.

use glam::{Affine3A, Quat, Vec3};
use parry3d::math::Pose as ParryPose;
use parry3d::query::{self, Ray, ShapeCastOptions};
use parry3d::shape::SharedShape;

use crate::frames::{FrameState, FrameWorld, Sightings};
use crate::geometry::{ConvexShape, Shape};
use crate::math::{Displacement, Pose};
use crate::motion::{Frame, NodeId};
use crate::shape::CompoundShape;
use crate::world::{
    CONTACT_RANGE, Collider, ColliderKind, Colliders, ContactPair, RayHit, RigidState, SpaceQueries,
};

/// One collider. Its index in `TestWorld::solids` is both its handle and its `NodeId`.
pub struct Solid {
    pub shape: SharedShape,
    /// The same shape, for the narrow phase.
    pub geometry: Shape<'static>,
    pub pose: Pose,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// The velocity of a conveyor's surface.
    pub surface_velocity: Vec3,
    /// With a mass it is a rigid body: pushes change its velocity. It has no gravity or friction.
    pub mass: Option<f32>,
}

pub struct TestWorld {
    pub solids: Vec<Solid>,
    parts: Vec<Part>,
    /// Queries see only the solids that stand still.
    isolating: bool,
}

/// One part of the character's shape.
struct Part {
    shape: ConvexShape,
    exact: SharedShape,
}

impl TestWorld {
    pub fn new(character: &CompoundShape) -> Self {
        let parts = (character.parts.iter())
            .map(|part| Part { shape: part.shape.clone(), exact: to_parry(&part.shape) });
        Self { solids: Vec::new(), parts: parts.collect(), isolating: false }
    }

    /// Moves every solid by its velocities.
    pub fn step(&mut self, delta: f32) {
        for Solid { pose, velocity, angular_velocity, .. } in &mut self.solids {
            pose.origin += *velocity * delta;
            if *angular_velocity != Vec3::ZERO {
                let turn = Quat::from_scaled_axis(*angular_velocity * delta);
                pose.rotation = (turn * pose.rotation).normalize();
            }
        }
    }

    /// Returns the distance from a part to the nearest solid, up to 1 m. Negative is inside. It
    /// uses another of parry's queries than `overlaps` does.
    pub fn clearance(&self, part: usize, pose: Pose) -> f32 {
        let (pose, shape) = (parry_pose(pose), &*self.parts[part].exact);
        let contacts = self.solids.iter().filter_map(|solid| {
            query::contact(&pose, shape, &parry_pose(solid.pose), &*solid.shape, 1.0).unwrap()
        });
        contacts.fold(1.0, |nearest, contact| contact.dist.min(nearest))
    }

    fn visible(&self) -> impl Iterator<Item = (usize, &Solid)> {
        self.solids.iter().enumerate().filter(|(_, solid)| !self.isolating || solid.is_still())
    }

    fn collider(&self, index: usize) -> Collider {
        let is_rigid = self.solids[index].mass.is_some();
        let kind = if is_rigid { ColliderKind::Rigid } else { ColliderKind::Solid };
        Collider { handle: index as u64, kind }
    }
}

impl Solid {
    fn is_still(&self) -> bool {
        (self.velocity, self.angular_velocity) == (Vec3::ZERO, Vec3::ZERO)
    }

    /// Returns the surface's nearest point, its outward normal, and the signed distance to it.
    fn project(&self, point: Vec3) -> (Vec3, Vec3, f32) {
        let nearest = self.shape.project_point(&parry_pose(self.pose), point, false);
        let sign = if nearest.is_inside { -1.0 } else { 1.0 };
        let offset = point - nearest.point;
        (nearest.point, offset.normalize_or_zero() * sign, offset.length() * sign)
    }

    /// Returns the overlap with a capsule whose spine goes from `a` to `b`. It bisects the spine,
    /// along which the distance is convex, since GJK's normals are rougher than either engine's.
    fn overlap_capsule(&self, mut a: Vec3, mut b: Vec3, radius: f32) -> Option<ContactPair> {
        let axis = b - a;
        if self.project(a.midpoint(b)).2 > radius + 0.5 * axis.length() {
            return None;
        }
        for _ in 0..if a == b { 0 } else { 20 } {
            let middle = a.midpoint(b);
            if self.project(middle).1.dot(axis) < 0.0 { a = middle } else { b = middle }
        }
        let (on_collider, normal, distance) = self.project(a);
        (distance < radius).then(|| ContactPair { on_body: a - normal * radius, on_collider })
    }

    fn overlap_flat(&self, shape: &ConvexShape, pose: Pose, each: &mut dyn FnMut(ContactPair)) {
        let transform = Affine3A::from_rotation_translation(self.pose.rotation, self.pose.origin);
        self.geometry.collide(transform, shape, pose, each);
    }
}

impl SpaceQueries for TestWorld {
    fn overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(ContactPair)) {
        let part = &self.parts[part];
        for (_, solid) in self.visible() {
            if let ConvexShape::Capsule { radius, half_spine } = part.shape {
                let half = pose.up() * half_spine;
                let (a, b) = (pose.origin - half, pose.origin + half);
                solid.overlap_capsule(a, b, radius + CONTACT_RANGE).map(&mut *each);
            } else {
                solid.overlap_flat(&part.shape, pose, each);
            }
        }
    }

    fn ball_overlaps(&mut self, part: usize, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        let radius = self.parts[part].shape.ball_radius();
        let pairs = self.visible().map(|(_, solid)| solid.overlap_capsule(centre, centre, radius));
        pairs.flatten().for_each(each);
    }

    fn cast(&mut self, part: usize, pose: Pose, motion: Vec3) -> f32 {
        let (pose, shape) = (parry_pose(pose), &*self.parts[part].exact);
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hits = self.visible().filter_map(|(_, solid)| {
            let (at, other) = (parry_pose(solid.pose), &*solid.shape);
            query::cast_shapes(&pose, motion, shape, &at, Vec3::ZERO, other, options).unwrap()
        });
        hits.fold(1.0, |first, hit| hit.time_of_impact.min(first))
    }

    /// As in Godot, a ray ignores a solid that it starts inside.
    fn ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let ray = Ray::new(from, along);
        let hits = self.visible().filter_map(|(index, solid)| {
            let hit = solid.shape.cast_ray_and_get_normal(&parry_pose(solid.pose), &ray, 1.0, true);
            Some((index, hit.filter(|hit| hit.time_of_impact > 0.0)?))
        });
        let (index, hit) = hits.min_by(|a, b| a.1.time_of_impact.total_cmp(&b.1.time_of_impact))?;
        let point = ray.point_at(hit.time_of_impact);
        Some(RayHit { point, normal: hit.normal, collider: self.collider(index) })
    }

    fn collider_at(&mut self, point: Vec3) -> Option<Collider> {
        let index = self.solids.iter().position(|solid| solid.project(point).2 < 0.02)?;
        Some(self.collider(index))
    }
}

impl Colliders for TestWorld {
    fn layers(&mut self, _: Collider) -> u32 {
        1
    }

    fn pose(&mut self, collider: Collider) -> Option<Pose> {
        self.frame(collider).map(|frame| frame.pose)
    }

    fn rigid(&mut self, collider: Collider, point: Vec3) -> Option<RigidState> {
        let solid = &self.solids[collider.handle as usize];
        let velocity = solid.velocity + solid.angular_velocity.cross(point - solid.pose.origin);
        Some(RigidState {
            mass: solid.mass?,
            velocity,
            arm: Vec3::ZERO,
            inverse_inertia: glam::Mat3::ZERO,
        })
    }

    /// Queries see every solid where it is.
    fn server_lag_offset(&mut self, _: Collider, _: Vec3) -> Vec3 {
        Vec3::ZERO
    }

    fn filters(&self) -> bool {
        false
    }
}

impl FrameWorld for TestWorld {
    fn carries(&mut self, _: Collider) -> bool {
        true
    }

    fn frame(&mut self, collider: Collider) -> Option<Frame> {
        let pose = self.solids[collider.handle as usize].pose;
        Some(Frame { node: NodeId(collider.handle as u32), pose })
    }

    fn frame_state(&mut self, node: NodeId) -> Option<FrameState> {
        let solid = self.solids.get(node.0 as usize)?;
        Some(FrameState {
            pose: solid.pose,
            collider: Some(self.collider(node.0 as usize)),
            conveyor_velocity: solid.surface_velocity,
            conveyor_spin: Vec3::ZERO,
        })
    }

    fn server_lag(&mut self, _: NodeId, _: Vec3) -> Option<Displacement> {
        None
    }

    fn defers_moves(&mut self, _: NodeId) -> bool {
        false
    }

    fn isolate_obstacles(
        &mut self,
        _: NodeId,
        _: Vec3,
        _: Vec3,
        _: f32,
        _: &mut Sightings,
    ) -> bool {
        self.isolating = self.solids.iter().any(Solid::is_still);
        self.isolating
    }

    fn end_isolation(&mut self) {
        self.isolating = false;
    }
}

pub fn to_parry(shape: &ConvexShape) -> SharedShape {
    match *shape {
        ConvexShape::Capsule { radius, half_spine: 0.0 } => SharedShape::ball(radius),
        ConvexShape::Capsule { radius, half_spine } => SharedShape::capsule_y(half_spine, radius),
        ConvexShape::Cylinder { radius, half_height } => SharedShape::cylinder(half_height, radius),
        ConvexShape::Box { half_size: half } => SharedShape::cuboid(half.x, half.y, half.z),
        ConvexShape::Hull(ref hull) => SharedShape::convex_hull(hull.points()).unwrap(),
    }
}

fn parry_pose(pose: Pose) -> ParryPose {
    ParryPose::from_parts(pose.origin, pose.rotation)
}
