//! A triangle with its plane, and the point and ray queries that navigation needs of it.

use glam::Vec3;

/// Counter-clockwise, seen from the side that `normal` points to.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    pub normal: Vec3,
}

impl Triangle {
    /// Returns `None` for a triangle that has no area or is not finite.
    pub fn new(corners: [Vec3; 3]) -> Option<Self> {
        // In double precision, since a sliver's normal is mostly rounding otherwise.
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        Some(Self { corners, normal: (b - a).cross(c - a).try_normalize()?.as_vec3() })
    }

    pub fn area(&self) -> f32 {
        let [a, b, c] = self.corners;
        0.5 * (b - a).cross(c - a).length()
    }

    pub fn bounds(&self) -> (Vec3, Vec3) {
        let [a, b, c] = self.corners;
        (a.min(b).min(c), a.max(b).max(c))
    }

    /// The signed distance of `point` from the plane.
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.corners[0])
    }

    pub fn edges(&self) -> [(Vec3, Vec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    pub fn closest_point(&self, point: Vec3) -> Vec3 {
        let mut closest = (f32::INFINITY, point - self.normal * self.height(point));
        for (from, to) in self.edges() {
            if (to - from).cross(self.normal).dot(point - from) > 0.0 {
                let on_edge = from.lerp(to, closest_fraction(from, to, point));
                let distance = on_edge.distance_squared(point);
                if distance < closest.0 {
                    closest = (distance, on_edge);
                }
            }
        }
        closest.1
    }

    /// Returns where the whole line through `origin` crosses the triangle, from either side.
    pub fn line_hit(&self, origin: Vec3, direction: Vec3) -> Option<Vec3> {
        let hit = origin - direction * (self.height(origin) / self.normal.dot(direction));
        let inside =
            |(from, to): (Vec3, Vec3)| (to - from).cross(self.normal).dot(hit - from) <= 0.0;
        (hit.is_finite() && self.edges().into_iter().all(inside)).then_some(hit)
    }
}

/// Returns how far along a segment its closest point to `point` is, from 0 to 1.
pub fn closest_fraction(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    let along = to - from;
    ((point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}
