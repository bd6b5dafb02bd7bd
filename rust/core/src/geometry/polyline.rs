//! The nearest point on a path, through parry.

use glam::Vec3;
use parry3d::query::PointQuery;

use super::distance::Separation;

#[derive(Debug)]
pub struct Polyline(parry3d::shape::Polyline);

/// Polylines are big and never changed, so one is equal only to itself.
impl PartialEq for Polyline {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Polyline {
    pub(super) fn new(mut points: Vec<Vec3>) -> Option<Self> {
        points.dedup();
        let is_line = points.len() > 1 && points.iter().all(|point| point.is_finite());
        is_line.then(|| Self(parry3d::shape::Polyline::new(points, None)))
    }

    pub(super) fn separation(&self, point: Vec3) -> Separation {
        Separation::along(point - self.0.project_local_point(point, false).point)
    }
}
