//! Cuts portals' openings out of the world, in the answers to a body's queries.
//!
//! A hole is the shaft straight behind an opening. Whatever the engine finds in it is left out, so it
//! makes no difference how the level is built. The shaft's four sides are worked out here instead.

use glam::{Affine3A, Vec3};

use super::{Opening, Passage};
use crate::geometry::{ConvexShape, Shape};
use crate::math::Pose;
use crate::shape::CompoundShape;
use crate::world::{CONTACT_RANGE, Collider, ColliderKind, ContactPair, RayHit, SpaceQueries};

/// How far the surface may stand in front of the opening, and lie behind it, at a scale of 1.
const IN_FRONT: f32 = 0.03;
const BEHIND: f32 = 0.3;
/// The hole is narrower than the opening by this, at a scale of 1. So a floor that is flush with the
/// opening's lower edge is not in it.
const INSET: f32 = 0.01;

/// The wall or floor that an opening is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub collider: Collider,
    /// How far in front of the opening it is. It is usually a little behind.
    height: f32,
}

impl Surface {
    pub fn behind(opening: &Opening, world: &mut impl SpaceQueries) -> Option<Self> {
        let (origin, out) = (opening.frame.pose.origin, opening.normal() * opening.scale);
        let hit = world.ray(origin + out * IN_FRONT, out * -(IN_FRONT + BEHIND))?;
        // Another character may be half way in.
        let is_level = hit.collider.kind != ColliderKind::Character;
        let height = if is_level { (hit.point - origin).dot(opening.normal()) } else { 0.0 };
        Some(Self { collider: hit.collider, height })
    }
}

/// The holes that one body can go into.
#[derive(Clone, Copy)]
pub struct Holes<'a> {
    passages: &'a [Passage],
    shape: &'a CompoundShape,
}

impl<'a> Holes<'a> {
    /// Returns `None` if there are no passages.
    #[inline]
    pub fn of(passages: &'a [Passage], shape: &'a CompoundShape) -> Option<Self> {
        (!passages.is_empty()).then_some(Self { passages, shape })
    }

    fn each(&self) -> impl Iterator<Item = Hole> {
        self.passages.iter().filter_map(|it| Some(Hole { opening: it.entry, surface: it.surface? }))
    }

    /// Corrects the engine's `pairs` for one of the body's parts.
    pub fn correct_overlaps(&self, part: usize, pose: Pose, pairs: &mut Vec<ContactPair>) {
        self.correct(&self.shape.parts[part].shape, pose, pairs);
    }

    /// The same for the sphere of `SpaceQueries::ball_overlaps`.
    pub fn correct_ball_overlaps(&self, part: usize, pose: Pose, pairs: &mut Vec<ContactPair>) {
        let radius = self.shape.parts[part].shape.ball_radius() - CONTACT_RANGE;
        self.correct(&ConvexShape::sphere(radius), pose, pairs);
    }

    /// The engine gives one pair for a whole convex wall. If that is left out, the sides have to
    /// stand in for the rest of the wall. If it is not, the body has yet to come over the hole.
    fn correct(&self, part: &ConvexShape, pose: Pose, pairs: &mut Vec<ContactPair>) {
        let mut sides = Vec::new();
        for hole in self.each() {
            let count = pairs.len();
            pairs.retain(|pair| !hole.hides(pair, part, pose));
            if pairs.len() < count {
                let thickness = self.shape.height.max(self.shape.width);
                hole.collide_with_sides(part, pose, thickness, &mut |pair| sides.push(pair));
            }
        }
        pairs.append(&mut sides);
    }

    /// Corrects the engine's `hit` for a ray.
    pub fn correct_ray(&self, from: Vec3, along: Vec3, hit: Option<RayHit>) -> Option<RayHit> {
        let hit = hit.filter(|hit| !self.each().any(|hole| hole.contains(hit.point)));
        let sides = self.each().filter_map(|hole| hole.ray_at_sides(from, along));
        let way = |hit: &RayHit| hit.point.distance_squared(from);
        hit.into_iter().chain(sides).min_by(|a, b| way(a).total_cmp(&way(b)))
    }
}

struct Hole {
    opening: Opening,
    surface: Surface,
}

impl Hole {
    fn contains(&self, point: Vec3) -> bool {
        let point = self.opening.frame.pose.local_point(point);
        self.is_behind(point) && self.opening.covers(point, INSET * self.opening.scale)
    }

    fn is_behind(&self, local: Vec3) -> bool {
        local.z < self.surface.height + IN_FRONT * self.opening.scale
    }

    /// A part that is in the hole is deep inside the wall. The engine's shortest way out may then be
    /// through any of the wall's faces, so that pair's point can be anywhere.
    fn hides(&self, pair: &ContactPair, part: &ConvexShape, pose: Pose) -> bool {
        let local = |point| self.opening.frame.pose.local_point(point);
        self.contains(pair.on_collider)
            || (pair.is_deep(part.half_thickness())
                && self.is_behind(local(pair.on_collider))
                && self.opening.covers(local(pose.origin), 0.0))
    }

    /// Each side is a slab of this `thickness`, which the body is too small to get round.
    fn collide_with_sides(
        &self,
        part: &ConvexShape,
        pose: Pose,
        thickness: f32,
        each: &mut dyn FnMut(ContactPair),
    ) {
        let (frame, half_size) = (self.opening.frame.pose, self.opening.half_size());
        let whole = (2.0 * (half_size + thickness)).extend(2.0 * thickness);
        for out in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y] {
            let size = whole + out.abs() * (thickness - whole);
            let centre = out * (half_size.extend(0.0) + 0.5 * thickness)
                + Vec3::Z * (self.surface.height - thickness);
            let place = Affine3A::from_rotation_translation(frame.rotation, frame.place(centre));
            Shape::from(ConvexShape::cuboid(size)).collide(place, part, pose, each);
        }
    }

    /// Returns where a ray that is inside the shaft leaves it by a side.
    fn ray_at_sides(&self, from: Vec3, along: Vec3) -> Option<RayHit> {
        let frame = self.opening.frame.pose;
        let (start, way) = (frame.local_point(from), frame.rotation.conjugate() * along);
        let (half_size, signs) = (self.opening.half_size(), way.truncate().signum());
        // The shares of the ray at which it passes the nearer and the further side, on each axis.
        let [near, far] =
            [-1.0, 1.0].map(|side| (half_size * signs * side - start.truncate()) / way.truncate());
        let share = far.min_element();
        let is_hit = (near.max_element().max(0.0)..=1.0).contains(&share)
            && start.z + way.z * share < self.surface.height;
        let inward = if far.x < far.y { Vec3::X * -signs.x } else { Vec3::Y * -signs.y };
        is_hit.then(|| RayHit {
            point: from + along * share,
            normal: frame.rotation * inward,
            collider: self.surface.collider,
        })
    }
}
