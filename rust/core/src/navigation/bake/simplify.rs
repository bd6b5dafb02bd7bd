//! Thins a dense mesh out to a few well-shaped triangles that stay close to it.
//!
//! Each round collapses the edges under some length, and the length grows from round to round. That
//! needs no priority queue, and keeps the triangles even, which Godot's path search does best on.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::half_edges::{HalfEdges, Seam, Vertex, next, previous};
use super::sizes::Sizes;
use super::{BakeError, BakeProgress, NONE};
use crate::math::{planar, square};
use crate::navigation::triangle::closest_fraction;

/// The length under which each round collapses edges, in cells. Only ground that is nearly flat gets
/// as far as the last few.
const ROUNDS: [f32; 14] =
    [1.5, 2.2, 3.2, 4.5, 6.4, 9.0, 13.0, 18.0, 24.0, 34.0, 48.0, 48.0, 48.0, 48.0];
/// A block goes through this many of the rounds on its own. They leave so few vertices that the
/// whole mesh takes little memory and time.
const BLOCK_ROUNDS: usize = 6;
/// Flipping edges evens the triangles out. The rounds before this one skip it: they have the most
/// edges, and their triangles are still even.
const FIRST_FLIPPING_ROUND: usize = 3;
/// How often the last vertices along a seam are tried. One that goes may make way for its neighbour.
const SEAM_PASSES: usize = 4;
/// A bake that is cancelled stops within this many vertices, which take about a millisecond.
const REPORT_PERIOD: usize = 4096;
/// How far the mesh may leave the ground, in cells. Errors are summed, so it leaves it by less.
const MAX_ERROR: f32 = 0.8;
/// How far the border may move toward an obstacle, and away from it, in cells.
const MAX_BORDER_ERRORS: [f32; 2] = [0.15, 0.45];
/// A collapse makes no edge longer than this many times its round's length.
const MAX_STRETCH: f32 = 2.0;
/// A new triangle is within 60° of the ground at its corners.
pub const MIN_ALIGNMENT: f32 = 0.5;
/// A new triangle's height over its longest side is at least this, unless it replaces a worse one.
const MIN_ASPECT: f32 = 0.1;

struct Simplifier<'a> {
    mesh: &'a mut HalfEdges,
    cell: f32,
    min_edge: f32,
    /// The vertices that have not been removed.
    alive: Vec<u32>,
    /// For each vertex, the squared length that a round has to pass before the vertex is worth another
    /// try, and whether its edges are. Both are reset when its triangles change.
    retry_lengths: Vec<f32>,
    may_flip: Vec<bool>,
    /// The half-edges and neighbours of the vertex that is being looked at.
    fan: Vec<u32>,
    ring: Vec<u32>,
    /// The errors that the triangles of `fan` would have after a collapse.
    new_errors: Vec<f32>,
}

/// Thins out one block's mesh, but for the vertices that are held.
pub fn begin(
    mesh: &mut HalfEdges,
    sizes: &Sizes,
    progress: &BakeProgress,
) -> Result<(), BakeError> {
    Simplifier::new(mesh, sizes).run(&ROUNDS[..BLOCK_ROUNDS], |_| progress.check())
}

/// Thins out the whole mesh, and leaves it fit for Godot to join.
pub fn finish(
    mesh: &mut HalfEdges,
    sizes: &Sizes,
    progress: &BakeProgress,
) -> Result<(), BakeError> {
    let mut simplifier = Simplifier::new(mesh, sizes);
    simplifier.run(&ROUNDS, |share| progress.report(0.9 + 0.1 * share))?;
    simplifier.clear_seams();
    let alive = simplifier.alive;
    separate_vertices(mesh, &alive, sizes.min_edge);
    Ok(())
}

impl<'a> Simplifier<'a> {
    fn new(mesh: &'a mut HalfEdges, sizes: &Sizes) -> Self {
        Self {
            cell: sizes.cell,
            min_edge: sizes.min_edge,
            alive: (0..mesh.vertices.len() as u32).collect(),
            retry_lengths: vec![0.0; mesh.vertices.len()],
            may_flip: vec![true; mesh.vertices.len()],
            fan: Vec::new(),
            ring: Vec::new(),
            new_errors: Vec::new(),
            mesh,
        }
    }

    /// `report` is told the share of the rounds that is done, and may end the work.
    fn run(
        &mut self,
        rounds: &[f32],
        report: impl Fn(f32) -> Result<(), BakeError>,
    ) -> Result<(), BakeError> {
        for (round, cells) in rounds.iter().enumerate() {
            for i in 0..self.alive.len() {
                if i.is_multiple_of(REPORT_PERIOD) {
                    report(round as f32 / rounds.len() as f32)?;
                }
                let (vertex, max_length) = (self.alive[i], cells * self.cell);
                if self.retry_lengths[vertex as usize] <= square(max_length) {
                    self.try_remove(vertex, max_length, false);
                }
            }
            self.forget_removed();
            if round >= FIRST_FLIPPING_ROUND {
                (0..self.alive.len()).for_each(|i| self.flip_around(self.alive[i]));
            }
        }
        Ok(())
    }

    /// Removes what is left along the seams, at the price of a badly shaped triangle.
    fn clear_seams(&mut self) {
        for _ in 0..SEAM_PASSES {
            for i in 0..self.alive.len() {
                let vertex = self.alive[i];
                // It can go once a neighbour on the seam is in sight of all its other neighbours.
                while self.mesh.vertices[vertex as usize].seam == Seam::Along {
                    self.try_remove(vertex, f32::INFINITY, true);
                    if !self.flip_one_away(vertex) {
                        break;
                    }
                }
            }
            self.forget_removed();
        }
    }

    fn note_change(&mut self, vertex: u32) {
        (self.retry_lengths[vertex as usize], self.may_flip[vertex as usize]) = (0.0, true);
    }

    fn flip(&mut self, edge: u32, error: f32) {
        self.mesh.quad(edge).into_iter().for_each(|corner| self.note_change(corner));
        self.mesh.flip(edge, error);
    }

    fn forget_removed(&mut self) {
        self.alive.retain(|&vertex| self.mesh.vertices[vertex as usize].edge != NONE);
    }

    /// Merges `vertex` into the nearest neighbour within `max_length` that it can. If it `must_go`,
    /// any shape will do that turns no triangle over.
    fn try_remove(&mut self, vertex: u32, max_length: f32, must_go: bool) {
        let Vertex { is_held, seam, .. } = self.mesh.vertices[vertex as usize];
        if is_held {
            return;
        }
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
        let retry_length = &mut self.retry_lengths[vertex as usize];
        *retry_length = f32::INFINITY;
        for (i, &other) in self.ring.iter().enumerate() {
            let length = mesh.position(other).distance_squared(position);
            // A border vertex may only slide along the border.
            let is_open = !on_border || i == 0 || i == self.fan.len();
            // A seam's corner may only merge with one that is in the very same place.
            let is_free = seam != Seam::Corner
                || (length == 0.0 && mesh.vertices[other as usize].seam == Seam::Corner);
            // Two blocks could otherwise each make an edge between the same two held vertices.
            if !is_open || !is_free || mesh.vertices[other as usize].is_held {
                continue;
            }
            if length < square(max_length) {
                candidates.push((length, other));
            } else {
                *retry_length = retry_length.min(length);
            }
        }
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (length, kept) in candidates {
            let forced = must_go || length < square(self.min_edge);
            let border = on_border.then(|| self.border_error(vertex));
            let border_fits = border.is_none_or(|errors| {
                forced
                    || seam == Seam::Along
                    || (0..2).all(|i| errors[i] <= MAX_BORDER_ERRORS[i] * self.cell)
            });
            if border_fits
                && self.keeps_shape(vertex, kept, max_length, forced)
                && self.keeps_topology(kept, on_border)
            {
                for (&edge, &error) in self.fan.iter().zip(&self.new_errors) {
                    self.mesh.errors[edge as usize / 3] = error;
                }
                if let Some(errors) = border {
                    self.mesh.vertices[self.ring[self.fan.len()] as usize].border_errors = errors;
                }
                (0..self.ring.len()).for_each(|i| self.note_change(self.ring[i]));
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
        let [a, b] =
            [before, vertex].map(|vertex| self.mesh.vertices[vertex as usize].border_errors);
        [0, 1].map(|i| a[i].max(b[i]) + shifts[i])
    }

    /// Whether the triangles round `vertex` stay good when it moves to `kept`.
    fn keeps_shape(&mut self, vertex: u32, kept: u32, max_length: f32, forced: bool) -> bool {
        let mesh = &*self.mesh;
        let (removed, apex) = (mesh.position(vertex), &mesh.vertices[kept as usize]);
        self.new_errors.clear();
        for (i, &edge) in self.fan.iter().enumerate() {
            let corners = [self.ring[i], *self.ring.get(i + 1).unwrap_or(&self.ring[0])];
            let mut error = self.mesh.errors[edge as usize / 3];
            let [b, c] = corners.map(|corner| &mesh.vertices[corner as usize]);
            // A triangle with two corners in one place goes: now, or when the mesh is written.
            if b.position != c.position && ![b.position, c.position].contains(&apex.position) {
                let (area, longest) = area_and_longest([apex.position, b.position, c.position]);
                let (size, ground) = (area.length(), apex.normal + b.normal + c.normal);
                error += (removed - apex.position).dot(area).abs() / size.max(f32::MIN_POSITIVE);
                let is_good = || {
                    error <= MAX_ERROR * self.cell
                        && longest <= square(MAX_STRETCH * max_length)
                        && is_aligned(area, ground, MIN_ALIGNMENT)
                        && (size >= MIN_ASPECT * longest
                            || size >= aspect([removed, b.position, c.position]) * longest)
                };
                if !(is_good() || (forced && area.dot(ground) > 0.0)) {
                    if longest > square(MAX_STRETCH * max_length) {
                        let retry_length = &mut self.retry_lengths[vertex as usize];
                        *retry_length = retry_length.min(longest / square(MAX_STRETCH));
                    }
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
        if !std::mem::take(&mut self.may_flip[vertex as usize]) {
            return;
        }
        self.fan.clear();
        self.fan.extend(self.mesh.fan(vertex));
        for i in 0..self.fan.len() {
            let (edge, twin) = (self.fan[i], self.mesh.twin(self.fan[i]));
            if twin != NONE
                && self.mesh.origin(edge) < self.mesh.origin(twin)
                && self.gains_by_flip(edge)
                && let Some(error) = self
                    .error_after_flip(edge, MIN_ALIGNMENT)
                    .filter(|&error| error <= MAX_ERROR * self.cell)
            {
                self.flip(edge, error);
            }
        }
    }

    /// Flips the edge at `vertex` that changes the surface least, and returns whether there was one.
    fn flip_one_away(&mut self, vertex: u32) -> bool {
        let inner = self.mesh.fan(vertex).filter(|&edge| self.mesh.twin(edge) != NONE);
        let flips = inner.filter_map(|edge| Some((edge, self.error_after_flip(edge, 0.0)?)));
        let Some((edge, error)) = flips.min_by(|a, b| a.1.total_cmp(&b.1)) else { return false };
        self.flip(edge, error);
        true
    }

    fn gains_by_flip(&self, edge: u32) -> bool {
        let [a, b, c, d] = self.mesh.quad(edge).map(|corner| self.mesh.position(corner));
        aspect([d, c, a]).min(aspect([c, d, b])) > aspect([a, b, c]).min(aspect([b, a, d]))
    }

    /// Returns `None` for a flip that is not allowed.
    fn error_after_flip(&self, edge: u32, min_alignment: f32) -> Option<f32> {
        let mesh = &*self.mesh;
        let (corners, twin) = (mesh.quad(edge), mesh.twin(edge));
        let [a, b, c, d] = corners.map(|corner| mesh.position(corner));
        let gap = (c - a).dot((b - a).cross(d - c).try_normalize()?).abs();
        let error =
            self.mesh.errors[edge as usize / 3].max(self.mesh.errors[twin as usize / 3]) + gap;
        let faces_up = |triangle: [usize; 3]| {
            let [a, b, c] = triangle.map(|i| &mesh.vertices[corners[i] as usize]);
            let area = (b.position - a.position).cross(c.position - a.position);
            is_aligned(area, a.normal + b.normal + c.normal, min_alignment)
        };
        let allowed = c.distance(d).min(a.distance(b)) >= self.min_edge
            && !corners[2..].iter().all(|&corner| mesh.vertices[corner as usize].is_held)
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

pub fn is_aligned(area: Vec3, ground: Vec3, min_alignment: f32) -> bool {
    let along = area.dot(ground);
    along > 0.0
        && square(along) > square(min_alignment) * area.length_squared() * ground.length_squared()
}

fn aspect(corners: [Vec3; 3]) -> f32 {
    let (area, longest) = area_and_longest(corners);
    area.length() / longest.max(f32::MIN_POSITIVE)
}

/// Pushes apart the few vertices that are too close and could not be merged. A seam's corner
/// gives way only to another.
fn separate_vertices(mesh: &mut HalfEdges, vertices: &[u32], min_edge: f32) {
    const MAX_PASSES: usize = 16;
    for _ in 0..MAX_PASSES {
        let around =
            |&vertex: &u32| Aabb::from_half_extents(mesh.position(vertex), Vec3::splat(min_edge));
        let boxes: Vec<_> = vertices.iter().map(around).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let mut moved = false;
        for (&vertex, own) in vertices.iter().zip(&boxes) {
            for other in tree.intersect_aabb(own).map(|leaf| vertices[leaf as usize]) {
                let offset = mesh.position(vertex) - mesh.position(other);
                let is_corner = |it: u32| mesh.vertices[it as usize].seam == Seam::Corner;
                let are_one = other == vertex
                    || (offset == Vec3::ZERO && is_corner(vertex) && is_corner(other));
                if !are_one && offset.length() < 0.9 * min_edge {
                    let normal = mesh.vertices[vertex as usize].normal;
                    let push = offset.normalize_or(normal) * min_edge - offset;
                    let share = match (is_corner(vertex), is_corner(other)) {
                        (true, false) => 0.0,
                        (false, true) => 1.0,
                        _ => 0.5,
                    };
                    mesh.vertices[vertex as usize].position += push * share;
                    mesh.vertices[other as usize].position -= push * (1.0 - share);
                    moved = true;
                }
            }
        }
        if !moved {
            return;
        }
    }
}
