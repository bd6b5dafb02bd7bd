//! The shortest way out of an overlap of two convex cores, by the expanding polytope algorithm.

use glam::DVec3;
use smallvec::SmallVec;

use super::placed::Placed;
use crate::geometry::convex::Support;

/// Polytopes take a dozen, and a cylinder a few dozen.
const MAX_ITERATIONS: usize = 64;
/// The depth is found to this, in metres. It keeps the normal on a cylinder's side within 0.05°.
const TOLERANCE: f64 = 1e-7;
/// A point that is nearer than this to a face's plane lies in it, and leaves the face alone.
const COPLANAR: f64 = 1e-10;

struct Face {
    /// Anticlockwise, seen from outside.
    corners: [DVec3; 3],
    normal: DVec3,
    /// From the origin. It is negative until the polytope has grown round the origin.
    distance: f64,
}

impl Face {
    fn new(corners @ [a, b, c]: [DVec3; 3]) -> Option<Self> {
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Self { corners, normal, distance: normal.dot(a) })
    }
}

/// Returns the direction in which the part comes clear soonest, and how far it has to go. That
/// distance clears it even if the search is cut short. Returns `None` if neither has any volume.
pub fn penetration(part: &Placed, other: &Placed<impl Support + ?Sized>) -> Option<(DVec3, f64)> {
    let support = |along: DVec3| other.support(along) - part.support(-along);
    let mut faces = tetrahedron(support)?;
    let mut best = (DVec3::Y, f64::MAX);
    for _ in 0..MAX_ITERATIONS {
        let nearest = faces.iter().min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let point = support(nearest.normal);
        let depth = point.dot(nearest.normal);
        if depth < best.1 {
            best = (nearest.normal, depth);
        }
        if best.1 - nearest.distance < TOLERANCE {
            break;
        }
        expand(&mut faces, point);
    }
    Some(best)
}

/// Returns the faces of a tetrahedron of support points.
fn tetrahedron(support: impl Fn(DVec3) -> DVec3) -> Option<Vec<Face>> {
    let a = support(DVec3::ONE);
    let furthest = |along: DVec3| {
        let (ahead, behind) = (support(along), support(-along));
        if (ahead - a).dot(along) > (a - behind).dot(along) { ahead } else { behind }
    };
    let b = furthest(DVec3::ONE);
    let c = furthest((b - a).any_orthogonal_vector());
    let normal = (b - a).cross(c - a);
    let d = furthest(normal);
    let (b, c) = if (d - a).dot(normal) > 0.0 { (c, b) } else { (b, c) };
    [[a, b, c], [b, a, d], [c, b, d], [a, c, d]].into_iter().map(Face::new).collect()
}

/// Replaces the faces that `point` is in front of with a cone from their outline to it.
fn expand(faces: &mut Vec<Face>, point: DVec3) {
    let mut outline = SmallVec::<[(DVec3, DVec3); 16]>::new();
    faces.retain(|face| {
        if face.normal.dot(point) - face.distance < COPLANAR {
            return true;
        }
        let [a, b, c] = face.corners;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            match outline.iter().position(|&edge| edge == (to, from)) {
                Some(shared) => _ = outline.swap_remove(shared),
                None => outline.push((from, to)),
            }
        }
        false
    });
    faces.extend(outline.into_iter().filter_map(|(from, to)| Face::new([from, to, point])));
}
