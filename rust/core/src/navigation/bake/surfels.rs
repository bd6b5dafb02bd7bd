//! Samples the surface that the ball's centre sweeps, once on each lattice edge that crosses it.

use glam::{IVec3, Vec3};

use super::gravity::{BrickGravity, GravityField, Up, lattice};
use super::grid::{BRICK, Brick, Grid};
use super::scan::{STRIDES, nearest_faces, point_index};
use super::{BakeError, BakeSettings, LIFT, NONE, Progress};

/// A direction from a face with less than this along its normal leads behind it.
const BEHIND: f32 = -0.1;
/// A contact normal with less than this along up is on a ceiling, which no floor borders on.
const CEILING: f32 = -0.9;
/// A brick is skipped if all its faces are this much too steep, in radians. Up turns by less than
/// this between a brick's samples.
const SLOPE_SLACK: f32 = 0.5;
const EDGES: usize = (3 * BRICK * BRICK * BRICK) as usize;

/// One place where the ball rests against a collider: a square of the swept surface.
#[derive(Clone, Copy)]
pub struct Surfel {
    /// The point that the ball touches.
    pub contact: Vec3,
    /// From the contact to the ball's centre.
    pub normal: Vec3,
    /// For a wall walker, the same as `normal`.
    pub up: Vec3,
    pub walks_walls: bool,
    pub face: u32,
    /// For each side, counter-clockwise, the side that it meets as `4 * surfel + side`, or `NONE`.
    pub links: [u32; 4],
    /// The lattice edge within the brick, and whether its higher end is the free one.
    edge: u16,
    rises: bool,
}

impl Surfel {
    pub fn centre(&self, radius: f32) -> Vec3 {
        self.contact + self.normal * radius
    }

    /// Where the mesh passes: just above the ball's lowest point.
    pub fn foot(&self, radius: f32) -> Vec3 {
        self.centre(radius) - self.up * (radius - LIFT)
    }

    /// The lattice directions across the four sides.
    pub fn sides(&self) -> [IVec3; 4] {
        let axis = self.edge as usize % 3;
        let u = IVec3::AXES[(axis + 1) % 3];
        let v = IVec3::AXES[(axis + 2) % 3] * if self.rises { 1 } else { -1 };
        [u, v, -u, -v]
    }

    /// Returns the blocked end of the edge within the brick, and the direction to the free end.
    fn blocked_end(&self) -> (IVec3, IVec3) {
        let (point, axis) = (i32::from(self.edge / 3), IVec3::AXES[self.edge as usize % 3]);
        let lower = IVec3::new(point % BRICK, point / BRICK % BRICK, point / BRICK / BRICK);
        if self.rises { (lower, axis) } else { (lower + axis, -axis) }
    }
}

fn edge_index(lower: IVec3, axis: usize) -> usize {
    3 * ((lower.z * BRICK + lower.y) * BRICK + lower.x) as usize + axis
}

/// Finds one brick's surfels by their edges. They are stored in the order of their edges.
struct EdgeTable {
    present: [u64; EDGES / 64],
    /// The first surfel of each word of `present`.
    firsts: [u32; EDGES / 64],
    range: std::ops::Range<usize>,
}

impl EdgeTable {
    fn new(surfels: &[Surfel], start: usize) -> Self {
        let (mut present, mut firsts) = ([0; EDGES / 64], [0; EDGES / 64]);
        for (index, surfel) in surfels.iter().enumerate().skip(start).rev() {
            present[surfel.edge as usize / 64] |= 1 << (surfel.edge % 64);
            firsts[surfel.edge as usize / 64] = index as u32;
        }
        Self { present, firsts, range: start..surfels.len() }
    }

    fn get(&self, edge: usize) -> Option<usize> {
        let (word, bit) = (self.present[edge / 64], 1 << (edge % 64));
        (word & bit != 0)
            .then(|| (self.firsts[edge / 64] + (word & (bit - 1)).count_ones()) as usize)
    }
}

/// Returns the linked surfels of all that could be a floor, or could border on one.
pub fn find(
    grid: &Grid,
    gravity: &GravityField,
    settings: &BakeSettings,
    progress: &Progress,
) -> Result<Vec<Surfel>, BakeError> {
    let min_levelness = libm::cosf((settings.max_slope + SLOPE_SLACK).min(std::f32::consts::PI));
    let (mut surfels, mut tables) = (Vec::new(), Vec::with_capacity(grid.bricks.len()));
    for (index, brick) in grid.bricks.iter().enumerate() {
        progress.report(0.1 + 0.3 * index as f32 / grid.bricks.len() as f32)?;
        let start = surfels.len();
        let gravity = gravity.brick(index).filter(|gravity| {
            let mut normals = brick.faces.iter().map(|&i| grid.faces[i as usize].triangle.normal);
            normals.any(|normal| gravity.0.iter().any(|up| up.levelness(normal) >= min_levelness))
        });
        if let Some(gravity) = gravity {
            sample_brick(grid, brick, gravity, &mut surfels);
        }
        tables.push(EdgeTable::new(&surfels, start));
    }
    for (index, brick) in grid.bricks.iter().enumerate() {
        progress.report(0.4 + 0.1 * index as f32 / grid.bricks.len() as f32)?;
        if !tables[index].range.is_empty() {
            let around = lattice(2).map(|offset| grid.brick_index(brick.key + offset - 1));
            let around: Vec<_> = around.map(|index| Some(&tables[index?])).collect();
            tables[index].range.clone().for_each(|surfel| link(&mut surfels, surfel, &around));
        }
    }
    // Where the surface pinches, and one of its surfels was left out, a link may be one-way.
    for side in 0..4 * surfels.len() {
        let link = surfels[side / 4].links[side % 4] as usize;
        if surfels.get(link / 4).is_some_and(|other| other.links[link % 4] as usize != side) {
            surfels[side / 4].links[side % 4] = NONE;
        }
    }
    Ok(surfels)
}

fn sample_brick(grid: &Grid, brick: &Brick, gravity: BrickGravity, surfels: &mut Vec<Surfel>) {
    let nearest = nearest_faces(grid, brick, gravity.0[gravity.0.len() / 2]);
    let origin = (brick.key * BRICK).as_vec3();
    for lower in lattice(BRICK - 1) {
        let index = point_index(lower);
        for (axis, stride) in STRIDES.into_iter().enumerate() {
            let rises = nearest[index] != NONE;
            if rises == (nearest[index + stride] != NONE) {
                continue;
            }
            let face = nearest[index].min(nearest[index + stride]);
            let triangle = &grid.faces[face as usize].triangle;
            let along = Vec3::AXES[axis];
            let (blocked, outward) =
                if rises { (lower.as_vec3(), along) } else { (lower.as_vec3() + along, -along) };

            // One Newton step along the edge, from its blocked end to the swept surface.
            let start = grid.position(origin + blocked);
            let away = start - triangle.closest_point(start);
            let depth = grid.radius - away.length();
            let away = away.normalize_or(outward);
            let rate = away.dot(outward);
            let point = start + outward * (depth / rate.max(f32::EPSILON)).clamp(0.0, grid.cell);
            let contact = triangle.closest_point(point);
            let normal = (point - contact).normalize_or(triangle.normal);

            let up = gravity.at((grid.lattice(point) - origin) / BRICK as f32, normal);
            let under_floor =
                away.dot(triangle.normal) < BEHIND && up.levelness(triangle.normal) > 0.5;
            if under_floor || up.levelness(normal) < CEILING {
                continue;
            }
            surfels.push(Surfel {
                contact,
                normal,
                up: if let Up::Along(up) = up { up } else { normal },
                walks_walls: up == Up::Surface,
                face,
                links: [NONE; 4],
                edge: edge_index(lower, axis) as u16,
                rises,
            });
        }
    }
}

/// Links a surfel to its neighbours. `around` has the tables of the 27 bricks centred on its own.
fn link(surfels: &mut [Surfel], index: usize, around: &[Option<&EdgeTable>]) {
    let (blocked, outward) = surfels[index].blocked_end();
    let find = |blocked: IVec3, outward: IVec3, back: IVec3| {
        let rises = outward.element_sum() > 0;
        let lower = BRICK + if rises { blocked } else { blocked + outward };
        let brick = lower / BRICK;
        let table = around[((brick.z * 3 + brick.y) * 3 + brick.x) as usize]?;
        let other = table.get(edge_index(lower % BRICK, outward.abs().max_position()))?;
        let side = surfels[other].sides().iter().position(|&side| side == back)?;
        (surfels[other].rises == rises).then_some((4 * other + side) as u32)
    };
    // Across each side the surface turns up, goes straight on or turns down.
    let links = surfels[index].sides().map(|across| {
        find(blocked + outward + across, -across, -outward)
            .or_else(|| find(blocked + across, outward, -across))
            .or_else(|| find(blocked, across, outward))
            .unwrap_or(NONE)
    });
    surfels[index].links = links;
}
