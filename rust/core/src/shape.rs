//! The character's own shapes, as geometry that the mover can measure.

use glam::{Quat, Vec3};
use smallvec::SmallVec;

use crate::geometry::{Bounds, ConvexShape};

/// One part of a `CompoundShape`, placed in the body's axes.
#[derive(Clone, Debug, PartialEq)]
pub struct SubShape {
    pub shape: ConvexShape,
    /// From the compound's centre.
    pub offset: Vec3,
    pub rotation: Quat,
}

impl SubShape {
    /// How far from the compound's centre the part reaches, along a direction in the body's axes.
    pub fn extent(&self, along: Vec3) -> f32 {
        self.offset.dot(along) + self.shape.extent(self.rotation.conjugate() * along)
    }
}

/// All the shapes of one body, about the centre of the box that bounds them.
#[derive(Clone, Debug, PartialEq)]
pub struct CompoundShape {
    pub parts: SmallVec<[SubShape; 1]>,
    /// From the node's origin, in the body's axes.
    pub centre: Vec3,
    pub height: f32,
    pub width: f32,
    /// Half the thickness of the thinnest part: a capsule's radius.
    pub radius: f32,
}

impl CompoundShape {
    /// Takes parts placed from the node's origin. Returns `None` if there are none.
    pub fn new(mut parts: Vec<SubShape>) -> Option<Self> {
        let radius = parts.iter().map(|part| part.shape.half_thickness()).reduce(f32::min)?;
        let Bounds { min, max } = Bounds::from_extent(|axis| extent(&parts, axis));
        let (centre, size) = (0.5 * (max + min), max - min);
        for part in &mut parts {
            part.offset -= centre;
        }
        let parts = parts.into_iter().collect();
        Some(Self { parts, centre, height: size.y, width: size.x.max(size.z), radius })
    }

    /// The radius of a sphere about the centre that holds the whole shape.
    pub fn bounding_radius(&self) -> f32 {
        Vec3::new(self.width, self.height, self.width).length() * 0.5
    }

    /// How far from its centre the shape reaches along a world direction, when turned by `rotation`.
    pub fn extent(&self, rotation: Quat, along: Vec3) -> f32 {
        extent(&self.parts, rotation.conjugate() * along)
    }

    /// About the furthest that the shape's surface moves out when it turns about its centre.
    pub fn swing(&self, from: Quat, to: Quat) -> f32 {
        if from == to {
            return 0.0;
        }
        let swing = |part: &SubShape| {
            let (old, new) = (from * part.rotation, to * part.rotation);
            // End over end, a shape with an axis is as it was.
            let tilt = |old: Vec3, new: Vec3| old.distance(new).min(old.distance(-new));
            let own = match part.shape {
                ConvexShape::Capsule { half_spine, .. } => {
                    half_spine * tilt(old * Vec3::Y, new * Vec3::Y)
                }
                ConvexShape::Cylinder { radius, half_height } => {
                    (radius + half_height) * tilt(old * Vec3::Y, new * Vec3::Y)
                }
                _ => 0.5 * self.height.max(self.width) * from.angle_between(to),
            };
            own + (from * part.offset).distance(to * part.offset)
        };
        self.parts.iter().map(swing).fold(0.0, f32::max)
    }

    /// The same shape at `share` of its height, with its feet where they were. A capsule keeps its
    /// radius, and so gets no lower than a sphere.
    pub fn crouched(&self, share: f32) -> Self {
        let feet = self.centre.y - 0.5 * self.height;
        let squash = |part: &SubShape| {
            let bottom = self.centre.y - part.extent(Vec3::NEG_Y);
            let upright = (part.rotation * Vec3::Y).y.abs() > 0.999;
            let shape = part.shape.scaled(Vec3::ONE.with_y(if upright { share } else { 1.0 }));
            let below = shape.extent(part.rotation.conjugate() * Vec3::NEG_Y);
            let offset = (self.centre + part.offset).with_y(feet + (bottom - feet) * share + below);
            SubShape { shape, offset, rotation: part.rotation }
        };
        Self::new(self.parts.iter().map(squash).collect()).unwrap_or_else(|| self.clone())
    }
}

fn extent(parts: &[SubShape], along: Vec3) -> f32 {
    parts.iter().fold(f32::MIN, |max, part| max.max(part.extent(along)))
}
