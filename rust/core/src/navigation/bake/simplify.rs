//! Thins a dense mesh out to a few well-shaped triangles that stay close to it.
//!
//! Each round collapses the edges under some length, and the length grows from round to round. That
//! needs no priority queue, and keeps the triangles even, which Godot's path search does best on.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::half_edges::{HalfEdges, next, previous};
use super::{BakeError, BakeProgress, NONE};
use crate::math::{planar, square};
use crate::navigation::triangle::closest_fraction;

/// The length under which each round collapses edges, in cells.
const ROUNDS: [f32; 12] = [1.5, 2.2, 3.2, 4.5, 6.4, 9.0, 13.0, 18.0, 24.0, 24.0, 24.0, 24.0];
/// How far the mesh may leave the ground, in cells. Errors are summed, so it leaves it by less.
const MAX_ERROR: f32 = 0.8;
/// How far the border may move toward an obstacle, and away from it, in cells.
const MAX_BORDER_ERRORS: [f32; 2] = [0.15, 0.45];
/// A new triangle is within 60° of the ground at its corners.
const MIN_ALIGNMENT: f32 = 0.5;
/// A new triangle's height over its longest side is at least this, unless it replaces a worse one.
const MIN_ASPECT: f32 = 0.1;
/// Godot joins polygons by rounding their corners to 2.5 cm, so no two may fit in such a cube.
const MIN_EDGE: f32 = 0.05;

struct Simplifier<'a> {
    mesh: &'a mut HalfEdges,
    cell: f32,
    /// How far each triangle may be from the ground.
    errors: Vec<f32>,
    /// How far the border edge that starts at each vertex may have moved outward and inward.
    border_errors: Vec<[f32; 2]>,
    /// The half-edges and neighbours of the vertex that is being looked at.
    fan: Vec<u32>,
    ring: Vec<u32>,
    /// The errors that the triangles of `fan` would have after a collapse.
    new_errors: Vec<f32>,
}

pub fn simplify(mesh: &mut HalfEdges, cell: f32, progress: &BakeProgress) -> Result<(), BakeError> {
    let mut alive: Vec<u32> = (0..mesh.vertices.len() as u32).collect();
    let mut simplifier = Simplifier {
        cell,
        errors: vec![0.0; mesh.origins.len() / 3],
        border_errors: vec![[0.0; 2]; mesh.vertices.len()],
        fan: Vec::new(),
        ring: Vec::new(),
        new_errors: Vec::new(),
        mesh,
    };
    let mut share = 0.4;
    for (round, cells) in ROUNDS.into_iter().enumerate() {
        for (i, &vertex) in alive.iter().enumerate() {
            progress.report_step(1.0 - share..1.0 - 0.5 * share, i, alive.len())?;
            simplifier.try_remove(vertex, cells * cell);
        }
        share *= 0.5;
        alive.retain(|&vertex| simplifier.mesh.vertices[vertex as usize].edge != NONE);
        // Flipping edges evens the triangles out. The first rounds skip it: they have the most
        // edges, and their triangles are still even.
        if round >= 3 {
            alive.iter().for_each(|&vertex| simplifier.flip_around(vertex));
        }
    }
    separate_vertices(mesh, &alive);
    Ok(())
}

impl Simplifier<'_> {
    /// Merges `vertex` into the nearest neighbour within `max_length` that it can.
    fn try_remove(&mut self, vertex: u32, max_length: f32) {
        let mesh = &*self.mesh;
        self.fan.clear();
        self.fan.extend(mesh.fan(vertex));
        self.ring.clear();
        self.ring.extend(self.fan.iter().map(|&edge| mesh.origin(next(edge))));
        let Some(&last) = self.fan.last() else { return };
        let on_border = mesh.vertices[vertex as usize].on_border;
        if on_border {
            self.ring.push(mesh.origin(previous(last)));
        }
        let position = mesh.position(vertex);
        let mut candidates = smallvec::SmallVec::<[(f32, u32); 12]>::new();
        for (i, &other) in self.ring.iter().enumerate() {
            let length = mesh.position(other).distance_squared(position);
            // A border vertex may only slide along the border.
            if length < square(max_length) && (!on_border || i == 0 || i == self.fan.len()) {
                candidates.push((length, other));
            }
        }
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (length, kept) in candidates {
            let forced = length < square(MIN_EDGE);
            let border = on_border.then(|| self.border_error(vertex));
            let border_fits = border.is_none_or(|errors| {
                forced || (0..2).all(|i| errors[i] <= MAX_BORDER_ERRORS[i] * self.cell)
            });
            if border_fits
                && self.keeps_shape(vertex, kept, max_length, forced)
                && self.keeps_topology(kept, on_border)
            {
                for (&edge, &error) in self.fan.iter().zip(&self.new_errors) {
                    self.errors[edge as usize / 3] = error;
                }
                if let Some(errors) = border {
                    self.border_errors[self.ring[self.fan.len()] as usize] = errors;
                }
                return self.mesh.collapse(&self.fan, kept);
            }
        }
    }

    /// Returns the errors of the border edge that would bypass `vertex`.
    fn border_error(&self, vertex: u32) -> [f32; 2] {
        let (before, after) = (self.ring[self.fan.len()], self.ring[0]);
        let [from, via, to] = [before, vertex, after].map(|vertex| self.mesh.position(vertex));
        let closest = from.lerp(to, closest_fraction(from, to, via));
        let normal = self.mesh.vertices[vertex as usize].normal;
        let inward = normal.cross(to - from).normalize_or_zero();
        let outward_shift = (via - closest).dot(inward);
        // The tip of a narrow strip lies beyond its neighbours, and not beside them.
        let inward_shift = planar(via - closest, normal).length();
        let shifts = if outward_shift > 0.0 { [inward_shift, 0.0] } else { [0.0, inward_shift] };
        let [a, b] = [before, vertex].map(|vertex| self.border_errors[vertex as usize]);
        [0, 1].map(|i| a[i].max(b[i]) + shifts[i])
    }

    /// Whether the triangles round `vertex` stay good when it moves to `kept`.
    fn keeps_shape(&mut self, vertex: u32, kept: u32, max_length: f32, forced: bool) -> bool {
        let mesh = &*self.mesh;
        let (removed, apex) = (mesh.position(vertex), &mesh.vertices[kept as usize]);
        self.new_errors.clear();
        for (i, &edge) in self.fan.iter().enumerate() {
            let corners = [self.ring[i], *self.ring.get(i + 1).unwrap_or(&self.ring[0])];
            let mut error = self.errors[edge as usize / 3];
            if !corners.contains(&kept) {
                let [b, c] = corners.map(|corner| &mesh.vertices[corner as usize]);
                let (area, longest) = area_and_longest([apex.position, b.position, c.position]);
                let (size, ground) = (area.length(), apex.normal + b.normal + c.normal);
                error += (removed - apex.position).dot(area).abs() / size.max(f32::MIN_POSITIVE);
                let is_good = || {
                    error <= MAX_ERROR * self.cell
                        && longest <= square(2.0 * max_length)
                        && is_aligned(area, ground)
                        && (size >= MIN_ASPECT * longest
                            || size >= aspect([removed, b.position, c.position]) * longest)
                };
                if !(is_good() || (forced && area.dot(ground) > 0.0)) {
                    return false;
                }
                error = error.min(MAX_ERROR * self.cell);
            }
            self.new_errors.push(error);
        }
        true
    }

    /// The link condition: the two ends of the edge may share only the tips of its own triangles.
    fn keeps_topology(&self, kept: u32, on_border: bool) -> bool {
        let mesh = &*self.mesh;
        let is_lone_triangle = self.fan.len() == 1 && mesh.twin(next(self.fan[0])) == NONE;
        let is_tetrahedron =
            !on_border && self.fan.len() <= 3 && mesh.neighbours(kept).count() <= 3;
        let has_double_edge = (1..self.ring.len()).any(|i| self.ring[..i].contains(&self.ring[i]));
        let shared = mesh.neighbours(kept).filter(|other| self.ring.contains(other)).count();
        // A triangle that hangs on by the collapsing edge alone would leave its tip behind.
        let strands_tip = self.fan.iter().any(|&edge| {
            let (outer, back) = (next(edge), previous(edge));
            mesh.twin(outer) == NONE
                && ((mesh.origin(outer) == kept && mesh.twin(back) == NONE)
                    || (mesh.origin(back) == kept && mesh.twin(edge) == NONE))
        });
        !(is_lone_triangle || is_tetrahedron || has_double_edge || strands_tip)
            && self.ring.len() >= if on_border { 2 } else { 3 }
            && shared == if on_border { 1 } else { 2 }
    }

    /// Flips the edges at `vertex` where that makes the worse of their two triangles better.
    fn flip_around(&mut self, vertex: u32) {
        self.fan.clear();
        self.fan.extend(self.mesh.fan(vertex));
        for i in 0..self.fan.len() {
            let (edge, twin) = (self.fan[i], self.mesh.twin(self.fan[i]));
            if twin != NONE
                && self.mesh.origin(edge) < self.mesh.origin(twin)
                && let Some(error) = self.error_after_flip(edge, twin)
            {
                self.errors[edge as usize / 3] = error;
                self.errors[twin as usize / 3] = error;
                self.mesh.flip(edge);
            }
        }
    }

    /// Returns `None` for a flip that is no gain or is not allowed.
    fn error_after_flip(&self, edge: u32, twin: u32) -> Option<f32> {
        let mesh = &*self.mesh;
        let corners = [edge, twin, previous(edge), previous(twin)].map(|edge| mesh.origin(edge));
        let [a, b, c, d] = corners.map(|corner| mesh.position(corner));
        if aspect([d, c, a]).min(aspect([c, d, b])) <= aspect([a, b, c]).min(aspect([b, a, d])) {
            return None;
        }
        let gap = (c - a).dot((b - a).cross(d - c).try_normalize()?).abs();
        let error = self.errors[edge as usize / 3].max(self.errors[twin as usize / 3]) + gap;
        let faces_up = |triangle: [usize; 3]| {
            let [a, b, c] = triangle.map(|i| &mesh.vertices[corners[i] as usize]);
            let area = (b.position - a.position).cross(c.position - a.position);
            is_aligned(area, a.normal + b.normal + c.normal)
        };
        let allowed = error <= MAX_ERROR * self.cell
            && c.distance(d).min(a.distance(b)) >= MIN_EDGE
            && faces_up([3, 2, 0])
            && faces_up([2, 3, 1])
            && mesh.neighbours(corners[2]).all(|other| other != corners[3]);
        allowed.then_some(error)
    }
}

/// Returns twice a triangle's area vector, and the square of its longest side.
fn area_and_longest([a, b, c]: [Vec3; 3]) -> (Vec3, f32) {
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    ((b - a).cross(c - a), longest)
}

fn is_aligned(area: Vec3, ground: Vec3) -> bool {
    let along = area.dot(ground);
    along > 0.0
        && square(along) > square(MIN_ALIGNMENT) * area.length_squared() * ground.length_squared()
}

fn aspect(corners: [Vec3; 3]) -> f32 {
    let (area, longest) = area_and_longest(corners);
    area.length() / longest.max(f32::MIN_POSITIVE)
}

/// Pushes apart the few vertices that are too close and could not be merged.
fn separate_vertices(mesh: &mut HalfEdges, vertices: &[u32]) {
    const MAX_PASSES: usize = 16;
    for _ in 0..MAX_PASSES {
        let around =
            |&vertex: &u32| Aabb::from_half_extents(mesh.position(vertex), Vec3::splat(MIN_EDGE));
        let boxes: Vec<_> = vertices.iter().map(around).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let mut moved = false;
        for (&vertex, own) in vertices.iter().zip(&boxes) {
            for other in tree.intersect_aabb(own).map(|leaf| vertices[leaf as usize]) {
                let offset = mesh.position(vertex) - mesh.position(other);
                if other != vertex && offset.length() < 0.9 * MIN_EDGE {
                    let normal = mesh.vertices[vertex as usize].normal;
                    let push = 0.5 * (offset.normalize_or(normal) * MIN_EDGE - offset);
                    mesh.vertices[vertex as usize].position += push;
                    mesh.vertices[other as usize].position -= push;
                    moved = true;
                }
            }
        }
        if !moved {
            return;
        }
    }
}
