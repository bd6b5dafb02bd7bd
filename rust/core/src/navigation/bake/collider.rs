//! The collision shapes that a bake reads, and their triangles.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use parry3d::shape::Cuboid;

use crate::convex_hull::convex_hull;

/// How far a round shape's triangles may lie inside it, in metres.
const MAX_SAG: f32 = 0.015;
const SEGMENTS: (f32, f32) = (12.0, 512.0);

/// A shape in its own space, with Y as its axis. Heights are overall.
#[derive(Debug)]
pub enum ColliderShape {
    Box {
        size: Vec3,
    },
    /// A sphere is a capsule whose height is its diameter.
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    ConvexHull(Vec<Vec3>),
    /// Three corners for each triangle, clockwise from the front, as Godot has them.
    Concave {
        corners: Vec<Vec3>,
        two_sided: bool,
    },
    /// Rows of `width` heights, a metre apart and centred. A height that is not finite is a hole.
    HeightMap {
        width: usize,
        heights: Vec<f32>,
    },
}

#[derive(Clone, Debug)]
pub struct Collider {
    pub shape: Arc<ColliderShape>,
    pub transform: Affine3A,
}

/// Which space counts as the inside of a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interior {
    None,
    Enclosed,
    /// Everything beneath a terrain that has this up.
    Beneath(Vec3),
}

impl Collider {
    /// Calls `emit` with each triangle, counter-clockwise from outside, until it returns an error.
    pub(super) fn triangulate<E>(
        &self,
        mut emit: impl FnMut([Vec3; 3]) -> Result<(), E>,
    ) -> Result<(), E> {
        let basis = self.transform.matrix3;
        let mirrored = basis.determinant() < 0.0;
        let scale = basis.x_axis.length().max(basis.y_axis.length()).max(basis.z_axis.length());
        let mut place = |corners: [Vec3; 3]| {
            let [a, b, c] = corners.map(|corner| self.transform.transform_point3(corner));
            emit(if mirrored { [a, c, b] } else { [a, b, c] })
        };
        let mut indexed = |(points, faces): (Vec<Vec3>, Vec<[u32; 3]>)| {
            faces.iter().try_for_each(|face| place(face.map(|i| points[i as usize])))
        };
        match *self.shape {
            ColliderShape::Box { size } => indexed(Cuboid::new(size * 0.5).to_trimesh()),
            ColliderShape::ConvexHull(ref points) => convex_hull(points).map_or(Ok(()), indexed),
            ColliderShape::Capsule { radius, height } => {
                let segments = segments(radius * scale);
                revolve(&capsule_profile(radius, height, segments / 4), segments, place)
            }
            ColliderShape::Cylinder { radius, height } => {
                let profile = [(0.0, -0.5), (radius, -0.5), (radius, 0.5), (0.0, 0.5)];
                let profile = profile.map(|(x, y)| Vec2::new(x, y * height));
                revolve(&profile, segments(radius * scale), place)
            }
            ColliderShape::Concave { ref corners, two_sided } => {
                corners.as_chunks().0.iter().try_for_each(|&[a, b, c]| {
                    place([a, c, b])?;
                    if two_sided { place([a, b, c]) } else { Ok(()) }
                })
            }
            ColliderShape::HeightMap { width, ref heights } => height_map(width, heights, place),
        }
    }

    pub(super) fn interior(&self) -> Interior {
        match *self.shape {
            ColliderShape::Concave { ref corners, two_sided }
                if two_sided || !is_closed(corners) =>
            {
                Interior::None
            }
            // Holes are there to be walked through, into caves.
            ColliderShape::HeightMap { ref heights, .. } => {
                if heights.iter().all(|height| height.is_finite()) {
                    Interior::Beneath(self.transform.transform_vector3(Vec3::Y).normalize_or_zero())
                } else {
                    Interior::None
                }
            }
            _ => Interior::Enclosed,
        }
    }

    /// Returns how far a convex shape reaches along `direction`, or `None` for any other shape.
    pub fn extent(&self, direction: Vec3) -> Option<f32> {
        let local = self.transform.matrix3.transpose() * direction;
        let own = match *self.shape {
            ColliderShape::Box { size } => 0.5 * size.dot(local.abs()),
            ColliderShape::Capsule { radius, height } => {
                radius * local.length() + (0.5 * height - radius) * local.y.abs()
            }
            ColliderShape::Cylinder { radius, height } => {
                radius * local.with_y(0.0).length() + 0.5 * height * local.y.abs()
            }
            ColliderShape::ConvexHull(ref points) => {
                points.iter().map(|point| point.dot(local)).reduce(f32::max)?
            }
            ColliderShape::Concave { .. } | ColliderShape::HeightMap { .. } => return None,
        };
        Some(own + direction.dot(self.transform.translation.into()))
    }
}

/// The area vectors of a closed mesh cancel. Unlike matching edges, this allows T-junctions.
fn is_closed(corners: &[Vec3]) -> bool {
    const MAX_OPENING: f64 = 1e-3;
    let (mut sum, mut total) = (glam::DVec3::ZERO, 0.0);
    for &[a, b, c] in corners.as_chunks().0 {
        let area = (b - a).cross(c - a).as_dvec3();
        sum += area;
        total += area.length();
    }
    sum.length() < MAX_OPENING * total
}

/// A multiple of four.
fn segments(radius: f32) -> usize {
    let needed = PI * (radius / (2.0 * MAX_SAG)).sqrt();
    (needed.max(SEGMENTS.0).min(SEGMENTS.1) as usize).next_multiple_of(4)
}

/// Distances from the axis and heights, from the bottom pole to the top one.
fn capsule_profile(radius: f32, height: f32, steps: usize) -> Vec<Vec2> {
    let top = (0..=steps).map(|i| {
        let (sin, cos) = libm::sincosf(0.5 * PI * i as f32 / steps as f32);
        Vec2::new(radius * sin, radius * cos + (0.5 * height - radius).max(0.0))
    });
    top.clone().map(|point| Vec2::new(point.x, -point.y)).chain(top.rev()).collect()
}

fn revolve<E>(
    profile: &[Vec2],
    segments: usize,
    mut emit: impl FnMut([Vec3; 3]) -> Result<(), E>,
) -> Result<(), E> {
    let at = |segment: usize, point: Vec2| {
        let (sin, cos) = libm::sincosf(TAU * (segment % segments) as f32 / segments as f32);
        Vec3::new(point.x * sin, point.y, point.x * cos)
    };
    for &[low, high] in profile.array_windows() {
        for i in 0..segments {
            emit([at(i, low), at(i + 1, low), at(i + 1, high)])?;
            emit([at(i, low), at(i + 1, high), at(i, high)])?;
        }
    }
    Ok(())
}

fn height_map<E>(
    width: usize,
    heights: &[f32],
    mut emit: impl FnMut([Vec3; 3]) -> Result<(), E>,
) -> Result<(), E> {
    let depth = heights.len().checked_div(width).unwrap_or(0);
    let centre = Vec3::new(width as f32 - 1.0, 0.0, depth as f32 - 1.0) * 0.5;
    let at = |x: usize, z: usize| Vec3::new(x as f32, heights[z * width + x], z as f32) - centre;
    for z in 1..depth {
        for x in 1..width {
            emit([at(x - 1, z - 1), at(x - 1, z), at(x, z - 1)])?;
            emit([at(x, z - 1), at(x - 1, z), at(x, z)])?;
        }
    }
    Ok(())
}
