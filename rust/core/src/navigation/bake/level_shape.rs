//! The collision shapes that a bake reads, and which space each fills.

use glam::{Affine3A, Mat3, Vec3};

use crate::geometry::{Bounds, Shape};
use crate::math::square;

/// A ray runs along a terrain's up if it has more than this along it. One of the axes always does.
pub const ALONG_UP: f32 = 0.5;
/// A ship's deck has at least this area, in squares of the agent's height. That is 4 m by 4 m for a
/// person, which is more than a car's roof or a shipping container's.
const MIN_DECK: f32 = 4.9;
/// A ship is at least this many times as long as it is thick. A boulder or a big crate is not.
const MIN_SLENDERNESS: f32 = 2.0;

/// One collision shape of a level, in the space of the bake.
#[derive(Clone, Debug)]
pub struct LevelShape {
    pub shape: Shape<'static>,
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

impl LevelShape {
    pub(super) fn interior(&self) -> Interior {
        match &self.shape {
            Shape::Convex(_) => Interior::Enclosed,
            Shape::Mesh(mesh) if mesh.is_solid() => Interior::Enclosed,
            // Holes are there to be walked through, into caves.
            Shape::HeightMap(map) if !map.has_holes() => {
                Interior::Beneath(self.transform.transform_vector3(Vec3::Y).normalize_or_zero())
            }
            _ => Interior::None,
        }
    }

    /// Whether the shapes of one rigid body, which has these `axes`, are a ship or a planet to an agent
    /// of this `height`, and not a prop. One that has gravity of its own need only be larger than the agent.
    pub fn make_a_ship(shapes: &[Self], axes: Mat3, height: f32, has_gravity: bool) -> bool {
        let to_axes = Mat3::from_cols(
            axes.x_axis.normalize_or_zero(),
            axes.y_axis.normalize_or_zero(),
            axes.z_axis.normalize_or_zero(),
        )
        .transpose();
        let mut bounds = Bounds::EMPTY;
        for Self { shape, transform } in shapes {
            // The coarsest triangles still reach a round shape's ends along its own axes.
            let Ok(()) = shape.triangulate(*transform, f32::INFINITY, |corners| {
                for corner in corners {
                    bounds = bounds.union(Bounds::around(to_axes * corner, Vec3::ZERO));
                }
                Ok::<_, std::convert::Infallible>(())
            });
        }
        let mut sides = (bounds.max - bounds.min).max(Vec3::ZERO).to_array();
        sides.sort_unstable_by(f32::total_cmp);
        let [thickness, width, length] = sides;
        let has_deck = length * width >= MIN_DECK * square(height);
        (has_gravity && length > height) || (has_deck && length >= MIN_SLENDERNESS * thickness)
    }

    /// Returns how far a convex shape reaches along `direction`, or `None` for any other shape.
    pub fn extent(&self, direction: Vec3) -> Option<f32> {
        let Shape::Convex(convex) = &self.shape else { return None };
        let local = self.transform.matrix3.transpose() * direction;
        let own = convex.rounding() * local.length() + convex.core_extent(local);
        Some(own + direction.dot(self.transform.translation.into()))
    }
}
