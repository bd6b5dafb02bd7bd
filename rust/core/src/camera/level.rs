//! What the camera asks of a physics engine.

use glam::Vec3;

use crate::geometry::ContactPair;
use crate::math::Pose;
use crate::motion::Frame;

/// Where a ray met something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// From the ray's start.
    pub distance: f32,
    /// It is a rigid body that can be knocked about, such as a crate.
    pub is_loose: bool,
}

/// The far side of a portal, as it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beyond {
    pub exit: Frame,
    /// Where in the world the centre of the body seems to be from there, and how it seems turned.
    pub centre: Pose,
}

/// The solids that the camera stays out of. Characters, and what its own character carries, are not
/// among them. Every point is an offset from the centre of the body, in the world's axes.
pub trait Level {
    /// Returns the first face between two points. A solid that `from` is inside may be missed.
    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit>;

    /// Calls `each` for every overlap of the camera's ball, with its centre at `centre`.
    fn overlaps(&mut self, centre: Vec3, each: &mut dyn FnMut(ContactPair));

    /// Has the queries that follow made on the far side of a portal, or with `None` on the body's.
    fn look_beyond(&mut self, _beyond: Option<&Beyond>) {}

    fn is_clear(&mut self, from: Vec3, to: Vec3) -> bool {
        self.ray(from, to).is_none()
    }

    /// Returns as much of `path` as leaves `gap` before whatever a ray along it meets.
    fn shortened(&mut self, from: Vec3, path: Vec3, gap: f32) -> Vec3 {
        let Some(way) = path.try_normalize() else { return Vec3::ZERO };
        let hit = self.ray(from, from + path + way * gap);
        hit.map_or(path, |hit| way * (hit.distance - gap).max(0.0))
    }
}

/// A level with nothing in it.
pub struct Open;

impl Level for Open {
    fn ray(&mut self, _: Vec3, _: Vec3) -> Option<Hit> {
        None
    }

    fn overlaps(&mut self, _: Vec3, _: &mut dyn FnMut(ContactPair)) {}
}
