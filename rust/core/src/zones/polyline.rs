//! The nearest point on a path, through parry.

use glam::Vec3;
use parry3d::query::PointQuery;

use super::field::Separation;
use super::mesh::finite_points;

#[derive(Debug)]
pub struct Polyline(parry3d::shape::Polyline);

/// Polylines are big and never changed, so one is equal only to itself.
impl PartialEq for Polyline {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Polyline {
    pub fn new(points: &[Vec3]) -> Option<Self> {
        let mut points = finite_points(points)?;
        points.dedup();
        (points.len() > 1).then(|| Self(parry3d::shape::Polyline::new(points, None)))
    }

    pub fn separation(&self, point: Vec3) -> Separation {
        Separation::along(point - self.0.project_local_point(point, false).point)
    }
}
