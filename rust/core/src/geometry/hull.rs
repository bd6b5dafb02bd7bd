//! The convex hull of points, with the same bits on every machine.
//!
//! parry's own hull takes `acosf` and `cosf` from the host, whatever its features say.

use std::sync::OnceLock;

use glam::{Vec3, Vec3A};
use quickhull::ConvexTriangleMesh;

use super::shell::{Inside, Shell};

/// The convex hull of some points, which need not all be on its surface.
#[derive(Debug)]
pub struct Hull {
    points: Vec<Vec3>,
    shell: OnceLock<Option<Shell>>,
}

impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        self.points == other.points
    }
}

impl Hull {
    pub(super) fn new(points: Vec<Vec3>) -> Self {
        Self { points, shell: OnceLock::new() }
    }

    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    pub(super) fn shell(&self) -> Option<&Shell> {
        let build = || {
            let (vertices, faces) = convex_hull(&self.points)?;
            Shell::new(vertices, faces, Inside::Solid)
        };
        self.shell.get_or_init(build).as_ref()
    }
}

/// Returns the hull's vertices and its triangles, which are counter-clockwise from outside.
/// Returns `None` if there are no points, or if one is not finite.
pub fn convex_hull(points: &[Vec3]) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
    if points.is_empty() || !points.iter().all(|point| point.is_finite()) {
        return None;
    }
    let points: Vec<_> = points.iter().copied().map(Vec3A::from).collect();
    let (vertices, faces) = ConvexTriangleMesh::try_from_points(&points, None).ok()?.into_parts();
    Some((vertices.into_iter().map(Vec3::from).collect(), faces))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Half of the clouds are on a grid, so they have repeated, collinear and coplanar points.
    #[test]
    fn every_point_is_behind_every_face() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..2000 {
            let size = Vec3::from_array([(); 3].map(|()| 0.5 + 20.0 * random.f32()));
            let mut points: Vec<_> = (0..random.usize(0..60))
                .map(|_| Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0)))
                .map(|point| if case % 2 == 0 { (point * 2.0).round() * 0.5 } else { point })
                .collect();
            points.extend([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
            points.iter_mut().for_each(|point| *point *= size);

            let (vertices, faces) = convex_hull(&points).expect("a solid has a hull");
            assert_eq!(faces.len(), 2 * vertices.len() - 4, "case {case} is not closed");
            for face in faces {
                let [a, b, c] = face.map(|i| vertices[i as usize]);
                let normal = (b - a).cross(c - a).normalize_or_zero();
                assert!(points.iter().all(|&p| normal.dot(p - a) < 1e-3), "case {case}");
            }
        }
    }

    #[test]
    fn flat_and_broken_clouds_do_not_panic() {
        let square = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z, Vec3::X * 0.5];
        assert_eq!(convex_hull(&square).unwrap().0.len(), 4);
        for points in [&[Vec3::ONE; 5][..], &square[..2], &[Vec3::MAX, Vec3::MIN, Vec3::X, Vec3::Y]]
        {
            let vertices = convex_hull(points).unwrap_or_default().0;
            assert!(vertices.iter().all(|vertex| points.contains(vertex)));
        }
        assert!(convex_hull(&[]).is_none() && convex_hull(&[Vec3::NAN; 4]).is_none());
    }
}
