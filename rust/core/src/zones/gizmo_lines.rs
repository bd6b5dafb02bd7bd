//! What the editor draws of a zone, in the zone's own space.

use std::f32::consts::TAU;

use glam::Vec3;

use super::field::Field;
use super::zone::Zone;
use crate::geometry::Bounds;

/// Enough sides for a circle to look round.
const CIRCLE_SIDES: usize = 64;

/// Arrows start this far along the way from the core to the volume's edge: clear of a planet's
/// ground, and still plainly inside.
const ARROW_HEIGHT: f32 = 0.9;

/// What is drawn of an infinite volume, in metres each way.
const INFINITE_HALF_SIZE: f32 = 5.0;

impl Field {
    /// The edges of the core. A path or a collider is drawn by its own node.
    pub fn outline(&self) -> Vec<[Vec3; 2]> {
        match *self {
            Self::Segment { height } => vec![[Vec3::Y * height * -0.5, Vec3::Y * height * 0.5]],
            Self::Box { size } => {
                let corners = Bounds::around(Vec3::ZERO, size).grid(2);
                let edges = corners.flat_map(|from| {
                    let rising = Vec3::AXES.into_iter().filter(move |axis| axis.dot(from) < 0.0);
                    rising.map(move |axis| [from, from + axis * size])
                });
                edges.collect()
            }
            Self::Ring { radius } => circle(Vec3::ZERO, radius).collect(),
            Self::Disc { radius } => cone(radius, 0.0),
            Self::Cone { radius, height } => cone(radius, height),
            Self::Point | Self::Directional | Self::Shapes(_) | Self::Surface => Vec::new(),
        }
    }
}

fn circle(centre: Vec3, radius: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let rim = move |i: usize| {
        let (sin, cos) = libm::sincosf(TAU * i as f32 / CIRCLE_SIDES as f32);
        centre + Vec3::new(cos, 0.0, sin) * radius
    };
    (0..CIRCLE_SIDES).map(move |i| [rim(i), rim(i + 1)])
}

fn cone(radius: f32, height: f32) -> Vec<[Vec3; 2]> {
    let tip = Vec3::Y * height * 0.5;
    let spokes = circle(-tip, radius).step_by(CIRCLE_SIDES / 8).map(|[rim, _]| [rim, tip]);
    circle(-tip, radius).chain(spokes).collect()
}

impl Zone {
    /// Lines that draw arrows the way things fall. `up_at` returns the up at a point, or zero.
    pub fn arrows(&self, up_at: impl Fn(Vec3) -> Vec3) -> Vec<[Vec3; 2]> {
        let mut bounds = self.local_bounds();
        if bounds.is_empty() {
            return Vec::new();
        } else if !bounds.is_finite() {
            bounds = Bounds::around(Vec3::ZERO, Vec3::splat(INFINITE_HALF_SIZE));
        }
        let size = bounds.max - bounds.min;
        let spacing = size.element_sum() / 15.0;
        let contains_local = |point| bounds.contains(point) && self.contains_local(point);
        let mut tails: Vec<Vec3> = Vec::new();
        let mut lines = Vec::new();
        for seed in
            bounds.grid(if self.field().has_core() { 13 } else { 4 }).filter(|&p| contains_local(p))
        {
            let (tail, room) = self.lift(seed, size.length(), contains_local);
            if tails.iter().any(|other| other.distance(tail) < spacing) {
                continue;
            }
            if let Some(up) = up_at(tail).try_normalize() {
                tails.push(tail);
                let length = (spacing * 0.7).min(room);
                // An inverted field's arrow ends where another's would start.
                let outward = up.dot(self.field().separation(tail).direction) < 0.0;
                let back =
                    if outward && self.field().has_core() { up * length } else { Vec3::ZERO };
                lines.extend(arrow(tail + back, -up, length));
            }
        }
        lines
    }

    /// Slides `seed` away from the core to near the volume's edge, and returns that point with
    /// the longest arrow that fits there.
    fn lift(
        &self,
        seed: Vec3,
        farthest: f32,
        contains_local: impl Fn(Vec3) -> bool,
    ) -> (Vec3, f32) {
        const HALVINGS: usize = 12;
        if !self.field().has_core() {
            return (seed, f32::INFINITY);
        }
        let separation = self.field().separation(seed);
        let (mut inside, mut outside) = (0.0_f32, farthest);
        for _ in 0..HALVINGS {
            let middle = inside.midpoint(outside);
            *if contains_local(seed + separation.direction * middle) {
                &mut inside
            } else {
                &mut outside
            } = middle;
        }
        let height = (separation.distance + inside) * ARROW_HEIGHT;
        (seed + separation.direction * (height - separation.distance), height.abs() * 0.6)
    }
}

/// The lines of an arrow: its shaft, then its barbs. `way` is a unit vector.
pub fn arrow(tail: Vec3, way: Vec3, length: f32) -> [[Vec3; 2]; 5] {
    let tip = tail + way * length;
    let (a, b) = way.any_orthonormal_pair();
    let barb = |side: Vec3| [tip, tip + (side * 0.1 - way * 0.28) * length];
    [[tail, tip], barb(a), barb(-a), barb(b), barb(-b)]
}
