//! Turns a shape into triangles.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Vec2, Vec3};
use parry3d::shape::Cuboid;

use super::hull::convex_hull;
use super::{Bounds, ConvexShape, Shape};

const SEGMENTS: (f32, f32) = (12.0, 512.0);

impl Shape<'_> {
    /// Calls `emit` with each triangle of the shape at `transform`, counter-clockwise from outside,
    /// until it returns an error. A half-space is endless, and has none. A round shape's triangles
    /// lie up to `max_sag` inside it.
    pub fn triangulate<E>(
        &self,
        transform: Affine3A,
        max_sag: f32,
        mut emit: impl FnMut([Vec3; 3]) -> Result<(), E>,
    ) -> Result<(), E> {
        let basis = transform.matrix3;
        let mirrored = basis.determinant() < 0.0;
        let scale = basis.x_axis.length().max(basis.y_axis.length()).max(basis.z_axis.length());
        let mut place = |corners: [Vec3; 3]| {
            let [a, b, c] = corners.map(|corner| transform.transform_point3(corner));
            emit(if mirrored { [a, c, b] } else { [a, b, c] })
        };
        let mut indexed = |(points, faces): (Vec<Vec3>, Vec<[u32; 3]>)| {
            faces.iter().try_for_each(|face| place(face.map(|i| points[i as usize])))
        };
        match *self {
            Self::Convex(ConvexShape::Capsule { radius, half_spine }) => {
                let segments = segments(radius * scale, max_sag);
                revolve(&capsule_profile(radius, half_spine, segments / 4), segments, place)
            }
            Self::Convex(ConvexShape::Cylinder { radius, half_height: half }) => {
                let profile = [(0.0, -half), (radius, -half), (radius, half), (0.0, half)];
                revolve(&profile.map(Vec2::from), segments(radius * scale, max_sag), place)
            }
            Self::Convex(ConvexShape::Box { half_size }) => {
                indexed(Cuboid::new(half_size).to_trimesh())
            }
            Self::Convex(ConvexShape::Hull(ref hull)) => {
                convex_hull(hull.points()).map_or(Ok(()), indexed)
            }
            Self::Mesh(ref mesh) => mesh.triangles.iter().try_for_each(|&[a, b, c]| {
                place([a, c, b])?;
                if mesh.is_two_sided { place([a, b, c]) } else { Ok(()) }
            }),
            Self::HeightMap(ref map) => {
                map.triangles_in(Bounds::INFINITE).try_for_each(|[a, b, c]| place([a, c, b]))
            }
            Self::HalfSpace { .. } | Self::Polyline(_) => Ok(()),
        }
    }
}

/// Returns how many sides a circle needs to stay within `max_sag`. It is a multiple of four.
fn segments(radius: f32, max_sag: f32) -> usize {
    let needed = PI * (radius / (2.0 * max_sag)).sqrt();
    (needed.max(SEGMENTS.0).min(SEGMENTS.1) as usize).next_multiple_of(4)
}

/// Distances from the axis and heights, from the bottom pole to the top one.
fn capsule_profile(radius: f32, half_spine: f32, steps: usize) -> Vec<Vec2> {
    let top = (0..=steps).map(|i| {
        let (sin, cos) = libm::sincosf(0.5 * PI * i as f32 / steps as f32);
        Vec2::new(radius * sin, radius * cos + half_spine)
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
