//! Finds the lattice points of one brick at which the ball would overlap a face, and that face.

use glam::{IVec3, Vec3};

use super::NONE;
use super::gravity::Up;
use super::grid::{BRICK, Brick, Grid};
use crate::math::square;

/// A brick's own points along one side, and the first of the next brick's.
const SIDE: usize = BRICK as usize + 1;
pub const STRIDES: [usize; 3] = [1, SIDE, SIDE * SIDE];
/// The faces that share an edge are equally near to the points beyond it. This share of the squared
/// radius, which is more than rounding, breaks the tie toward a front face and then a level one.
const TIE_BREAK: f32 = 0.001;

pub fn point_index(point: IVec3) -> usize {
    point.x as usize + point.y as usize * STRIDES[1] + point.z as usize * STRIDES[2]
}

/// Returns the nearest face within the ball's radius of each point, or `NONE`.
///
/// Whether there is one depends only on the point and the faces, so bricks agree where they meet.
pub fn nearest_faces(grid: &Grid, brick: &Brick, up: Up) -> [u32; SIDE * SIDE * SIDE] {
    let limit = square(grid.sizes.radius);
    let origin = brick.key * BRICK;
    let coordinates: [Vec3; SIDE] =
        std::array::from_fn(|i| grid.position((origin + i as i32).as_vec3()));
    let mut nearest = [NONE; SIDE * SIDE * SIDE];
    let mut scores = [f32::INFINITY; SIDE * SIDE * SIDE];
    for &face in &brick.faces {
        let triangle = &grid.faces[face as usize].triangle;
        let (min, max) = grid.faces[face as usize].reach_bounds();
        let first: IVec3 = coordinates.iter().map(|at| IVec3::from(at.cmplt(min))).sum();
        let end: IVec3 = coordinates.iter().map(|at| IVec3::from(at.cmple(max))).sum();
        if first.cmpge(end).any() {
            continue;
        }
        let sides = triangle
            .edges()
            .map(|(from, to)| (from, (to - from).cross(triangle.normal).normalize_or_zero()));
        let tilt_penalty = TIE_BREAK * limit * (1.0 - up.levelness(triangle.normal));
        let back_penalty = 3.0 * TIE_BREAK * limit;
        for z in first.z..end.z {
            for y in first.y..end.y {
                let (at_y, at_z) = (coordinates[y as usize].y, coordinates[z as usize].z);
                for x in first.x..end.x {
                    let point = Vec3::new(coordinates[x as usize].x, at_y, at_z);
                    let index = point_index(IVec3::new(x, y, z));
                    let height = triangle.height(point);
                    let penalty = tilt_penalty + if height < 0.0 { back_penalty } else { 0.0 };
                    let to_beat = limit.min(scores[index] - penalty);
                    if square(height) >= to_beat {
                        continue;
                    }
                    let [a, b, c] = sides.map(|(from, outward)| outward.dot(point - from));
                    let outside = a.max(b).max(c);
                    let distance = if outside <= 0.0 {
                        square(height)
                    } else if square(height) + square(outside) < to_beat {
                        triangle.closest_point(point).distance_squared(point)
                    } else {
                        continue;
                    };
                    if distance < to_beat {
                        (nearest[index], scores[index]) = (face, distance + penalty);
                    }
                }
            }
        }
    }
    nearest
}
