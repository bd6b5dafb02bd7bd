//! A navigation mesh with its adjacency, for the questions that the server does not answer.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::triangle::Triangle;

struct Polygon {
    edges: Range<usize>,
    normal: Vec3,
    /// The first polygon of those that can be walked to from this one.
    island: usize,
}

/// One polygon's side. To someone who leaves the polygon, it runs from right to left.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub right: Vec3,
    pub left: Vec3,
    pub polygon: usize,
    pub twin: Option<usize>,
}

pub struct Surface {
    polygons: Vec<Polygon>,
    pub(super) edges: Vec<Edge>,
    tree: Bvh,
}

impl Surface {
    /// Takes convex polygons, counter-clockwise from above, and skips any that has no area.
    pub fn new(outlines: impl IntoIterator<Item = Vec<Vec3>>) -> Self {
        let (mut polygons, mut edges, mut boxes) = (Vec::new(), Vec::<Edge>::new(), Vec::new());
        let mut unmatched = HashMap::new();
        let key = |from: Vec3, to: Vec3| [from, to].map(|end| end.to_array().map(f32::to_bits));
        for corners in outlines {
            let sides = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
            let area: Vec3 = sides().map(|(a, b)| (a - corners[0]).cross(b - corners[0])).sum();
            let Some(normal) = area.try_normalize() else { continue };
            let first = edges.len();
            for (right, left) in sides() {
                let (index, twin) = (edges.len(), unmatched.remove(&key(left, right)));
                match twin {
                    Some(twin) => edges[twin as usize].twin = Some(index),
                    None => drop(unmatched.insert(key(right, left), index as u32)),
                }
                let twin = twin.map(|twin: u32| twin as usize);
                edges.push(Edge { right, left, polygon: polygons.len(), twin });
            }
            polygons.push(Polygon { edges: first..edges.len(), normal, island: usize::MAX });
            boxes.push(Aabb::from_points(corners.iter().copied()));
        }
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let mut surface = Self { polygons, edges, tree };
        surface.find_islands();
        surface
    }

    /// Returns the closest point of the mesh, if one is within `range`.
    pub fn closest_point(&self, point: Vec3, range: f32) -> Option<Vec3> {
        self.locate(point, range).map(|(_, closest)| closest)
    }

    /// Returns the point closest to `target` that can be walked to from `start`, which is on the
    /// mesh. The server's own choice can be metres off, since it compares only where a path enters
    /// each polygon.
    pub fn closest_reachable_point(&self, start: Vec3, target: Vec3) -> Option<Vec3> {
        let island = self.polygons[self.locate(start, ON_MESH)?.0].island;
        let reachable = (0..self.polygons.len()).filter(|&i| self.polygons[i].island == island);
        self.closest_among(reachable, target).map(|(_, closest)| closest)
    }

    pub(super) fn normal(&self, polygon: usize) -> Vec3 {
        self.polygons[polygon].normal
    }

    /// Returns the polygon on the other side of `edge`, or `None` on a border.
    pub(super) fn beyond(&self, edge: &Edge) -> Option<usize> {
        Some(self.edges[edge.twin?].polygon)
    }

    pub(super) fn edges_of(&self, polygon: usize) -> Range<usize> {
        self.polygons[polygon].edges.clone()
    }

    /// Returns the closest polygon within `range`, and its closest point.
    pub(super) fn locate(&self, point: Vec3, range: f32) -> Option<(usize, Vec3)> {
        let found = self.closest_among(self.polygons_near(point, range), point);
        found.filter(|(_, closest)| closest.distance(point) <= range)
    }

    pub(super) fn polygons_near(&self, point: Vec3, range: f32) -> impl Iterator<Item = usize> {
        let (min, max) = (point - range, point + range);
        let near =
            self.tree.leaves(move |node| (node.mins().cmple(max) & node.maxs().cmpge(min)).all());
        near.map(|leaf| leaf as usize)
    }

    pub(super) fn closest_among(
        &self,
        polygons: impl Iterator<Item = usize>,
        point: Vec3,
    ) -> Option<(usize, Vec3)> {
        let points = polygons.flat_map(|polygon| {
            let edges = &self.edges[self.edges_of(polygon)];
            edges[1..edges.len() - 1].iter().map(move |edge| {
                let corners = [edges[0].right, edge.right, edge.left];
                (polygon, Triangle { corners, normal: self.normal(polygon) }.closest_point(point))
            })
        });
        points.min_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)))
    }

    fn find_islands(&mut self) {
        let mut pending = Vec::new();
        for island in 0..self.polygons.len() {
            pending.push(island);
            while let Some(polygon) = pending.pop() {
                if self.polygons[polygon].island == usize::MAX {
                    self.polygons[polygon].island = island;
                    let twins = self.edges_of(polygon).filter_map(|edge| self.edges[edge].twin);
                    pending.extend(twins.map(|twin| self.edges[twin].polygon));
                }
            }
        }
    }
}

/// A point of a path is this near to its mesh, in metres, even where a polygon is not quite flat.
pub(super) const ON_MESH: f32 = 0.5;
