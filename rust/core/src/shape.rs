//! The character's own shapes, as geometry that the mover can measure.

use glam::{Quat, Vec2, Vec3};
use smallvec::SmallVec;

use crate::world::CONTACT_RANGE;

/// A convex shape about its own origin. Capsules and cylinders lie along Y.
#[derive(Clone, Debug, PartialEq)]
pub enum ConvexShape {
    /// A sphere is a capsule with no spine.
    Capsule {
        radius: f32,
        half_spine: f32,
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    Box {
        half_size: Vec3,
    },
    Convex {
        points: Vec<Vec3>,
    },
}

impl ConvexShape {
    /// How far the shape reaches along a unit direction: its support function.
    pub fn extent(&self, along: Vec3) -> f32 {
        match self {
            Self::Capsule { radius, half_spine } => radius + half_spine * along.y.abs(),
            Self::Cylinder { radius, half_height } => {
                radius * (along.x * along.x + along.z * along.z).sqrt()
                    + half_height * along.y.abs()
            }
            Self::Box { half_size } => half_size.dot(along.abs()),
            Self::Convex { points } => points.iter().fold(f32::MIN, |m, p| m.max(p.dot(along))),
        }
    }

    /// Half of the shape's least thickness along its own axes.
    pub fn half_thickness(&self) -> f32 {
        let (low, high) = bounds(|axis| self.extent(axis));
        0.5 * (high - low).min_element()
    }

    /// Spheres and capsules are round. Every other shape is called flat.
    pub fn is_round(&self) -> bool {
        matches!(self, Self::Capsule { .. })
    }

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
            Self::Convex { ref points } => {
                Self::Convex { points: points.iter().map(|point| point * scale).collect() }
            }
        }
    }

    /// The radius of the least sphere about the shape's origin that holds it.
    pub fn bounding_radius(&self) -> f32 {
        match *self {
            Self::Capsule { radius, half_spine } => radius + half_spine,
            Self::Cylinder { radius, half_height } => Vec2::new(radius, half_height).length(),
            Self::Box { half_size } => half_size.length(),
            Self::Convex { ref points } => points.iter().map(|it| it.length()).fold(0.0, f32::max),
        }
    }

    /// The radius of the sphere that `World::ball_overlaps` uses: a round shape's own, or a flat
    /// shape's bounding sphere, grown by `CONTACT_RANGE`.
    pub fn ball_radius(&self) -> f32 {
        CONTACT_RANGE + if self.is_round() { self.half_thickness() } else { self.bounding_radius() }
    }

    /// Returns the shape that the engine is queried with: larger by about `CONTACT_RANGE` on every side.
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
            Self::Box { half_size } => {
                let corner = |i: u8| {
                    Vec3::select(
                        glam::BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0),
                        Vec3::ONE,
                        Vec3::NEG_ONE,
                    )
                };
                Self::Convex {
                    points: (0..8).map(|i| corner(i) * (half_size + CONTACT_RANGE)).collect(),
                }
            }
            // Stretched rather than offset, which keeps its faces as few as they were.
            Self::Convex { ref points } => {
                let (low, high) = bounds(|axis| self.extent(axis));
                let (middle, stretch) = (0.5 * (low + high), 2.0 * CONTACT_RANGE / (high - low));
                // That grows it least between its axes, so it is stretched until those have enough.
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
                let points = points.iter().map(|point| middle + (point - middle) * stretch);
                Self::Convex { points: points.collect() }
            }
        }
    }
}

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
        let (low, high) = bounds(|axis| extent(&parts, axis));
        let (centre, size) = (0.5 * (high + low), high - low);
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

/// Returns the minimum and maximum corners of the bounding box of a shape with this `extent`.
fn bounds(extent: impl Fn(Vec3) -> f32) -> (Vec3, Vec3) {
    (Vec3::from(Vec3::AXES.map(|axis| -extent(-axis))), Vec3::from(Vec3::AXES.map(&extent)))
}
