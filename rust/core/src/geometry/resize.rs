//! Makes a convex shape larger or smaller: by a node's scale, or by the range of a contact query.

use glam::Vec3;

use super::convex::box_corners;
use super::{Bounds, CONTACT_RANGE, ConvexShape};

impl ConvexShape {
    /// Round shapes stay round: their radius follows the larger of X and Z.
    pub fn scaled(&self, scale: Vec3) -> Self {
        let across = scale.x.max(scale.z);
        match *self {
            Self::Capsule { radius, half_spine } => {
                let shortfall = radius * (scale.y - across);
                let half_spine = (half_spine * scale.y + shortfall).max(0.0);
                Self::Capsule { radius: radius * across, half_spine }
            }
            Self::Cylinder { radius, half_height } => {
                Self::Cylinder { radius: radius * across, half_height: half_height * scale.y }
            }
            Self::Box { half_size } => Self::Box { half_size: half_size * scale },
            Self::Hull(ref hull) => Self::hull(hull.points().iter().map(|point| point * scale)),
        }
    }

    /// The radius of the sphere that `World::ball_overlaps` uses: a round shape's own, or a flat
    /// shape's bounding sphere, grown by `CONTACT_RANGE`.
    pub fn ball_radius(&self) -> f32 {
        CONTACT_RANGE + if self.is_round() { self.half_thickness() } else { self.bounding_radius() }
    }

    /// Returns the shape that the engine is queried with: larger by about `CONTACT_RANGE` on every
    /// side.
    pub fn grown(&self) -> Self {
        match *self {
            Self::Capsule { radius, half_spine } => {
                Self::Capsule { radius: radius + CONTACT_RANGE, half_spine }
            }
            Self::Cylinder { radius, half_height } => Self::Cylinder {
                radius: radius + CONTACT_RANGE,
                half_height: half_height + CONTACT_RANGE,
            },
            // As a convex hull, since Jolt finds some overlaps of a turned box metres too deep.
            Self::Box { half_size } => Self::hull(box_corners(half_size + CONTACT_RANGE)),
            // Stretched rather than offset, which keeps its faces as few as they were.
            Self::Hull(ref hull) => {
                let Bounds { min, max } = Bounds::from_extent(|axis| self.extent(axis));
                let (middle, stretch) = (0.5 * (min + max), 2.0 * CONTACT_RANGE / (max - min));
                // A stretch that is right along the axes falls short between them. So the growth is
                // measured along diagonals too, and the stretch is raised until the least is
                // enough.
                let growth = |along: Vec3| {
                    self.extent(along * (1.0 + stretch))
                        - self.extent(along)
                        - middle.dot(along * stretch)
                };
                let diagonals = (0..125)
                    .map(|i| Vec3::new((i % 5) as f32, (i / 5 % 5) as f32, (i / 25) as f32) - 2.0);
                let min_growth = diagonals
                    .filter_map(Vec3::try_normalize)
                    .map(growth)
                    .fold(CONTACT_RANGE, f32::min);
                let stretch = 1.0 + stretch * (CONTACT_RANGE / min_growth.max(CONTACT_RANGE / 3.0));
                Self::hull(hull.points().iter().map(|point| middle + (point - middle) * stretch))
            }
        }
    }
}
