//! One region's navigation mesh, with its adjacency and its islands.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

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
    /// The polygon on its other side. A border has none.
    pub beyond: Option<usize>,
}

pub struct Surface {
    polygons: Vec<Polygon>,
    pub(super) edges: Vec<Edge>,
    /// The indices of the edges that have no polygon beyond them.
    pub(super) borders: Vec<usize>,
    pub(super) bounds: Aabb,
    tree: Bvh,
}

impl Surface {
    /// Takes convex polygons, counter-clockwise from above, and skips any that has no area.
    pub fn new(outlines: impl IntoIterator<Item = Vec<Vec3>>) -> Self {
        let (mut polygons, mut edges, mut boxes) = (Vec::new(), Vec::<Edge>::new(), Vec::new());
        let mut unmatched = HashMap::<_, usize>::new();
        let key = |from: Vec3, to: Vec3| [from, to].map(|end| end.to_array().map(f32::to_bits));
        for corners in outlines {
            let sides = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
            let area: Vec3 = sides().map(|(a, b)| (a - corners[0]).cross(b - corners[0])).sum();
            let Some(normal) = area.try_normalize() else { continue };
            let (first, polygon) = (edges.len(), polygons.len());
            for (right, left) in sides() {
                let twin = unmatched.remove(&key(left, right));
                match twin {
                    Some(twin) => edges[twin].beyond = Some(polygon),
                    None => drop(unmatched.insert(key(right, left), edges.len())),
                }
                let beyond = twin.map(|twin| edges[twin].polygon);
                edges.push(Edge { right, left, polygon, beyond });
            }
            polygons.push(Polygon { edges: first..edges.len(), normal, island: usize::MAX });
            boxes.push(Aabb::from_points(corners.iter().copied()));
        }
        let borders = (0..edges.len()).filter(|&edge| edges[edge].beyond.is_none()).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let mut surface = Self { polygons, edges, borders, bounds: tree.root_aabb(), tree };
        surface.find_islands();
        surface
    }

    pub fn polygon_count(&self) -> usize {
        self.polygons.len()
    }

    /// Returns the closest point of the mesh, if one is within `range`.
    pub fn closest_point(&self, point: Vec3, range: f32) -> Option<Vec3> {
        self.closest_where(point, range, |_| true).map(|(_, closest)| closest)
    }

    /// Returns the point closest to `target` that can be walked to from `start`.
    #[cfg(test)]
    pub fn closest_reachable_point(&self, start: Vec3, target: Vec3) -> Option<Vec3> {
        let island = self.island(self.closest_where(start, f32::MAX, |_| true)?.0);
        self.closest_where(target, f32::MAX, |it| it == island).map(|(_, closest)| closest)
    }

    pub(super) fn normal(&self, polygon: usize) -> Vec3 {
        self.polygons[polygon].normal
    }

    pub(super) fn island(&self, polygon: usize) -> usize {
        self.polygons[polygon].island
    }

    pub(super) fn edges_of(&self, polygon: usize) -> Range<usize> {
        self.polygons[polygon].edges.clone()
    }

    /// Returns the closest polygon within `range` whose island is wanted, and its closest point.
    pub(super) fn closest_where(
        &self,
        point: Vec3,
        range: f32,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<(usize, Vec3)> {
        let to_box = |node: &BvhNode, _| point.clamp(node.mins(), node.maxs()).distance(point);
        let to_polygon = |polygon: u32, _| {
            let polygon = polygon as usize;
            let closest =
                is_wanted(self.island(polygon)).then(|| self.closest_on(polygon, point))?;
            Some((closest.distance(point), closest))
        };
        let (polygon, (distance, closest)) = self.tree.find_best(range, to_box, to_polygon)?;
        (distance <= range).then_some((polygon as usize, closest))
    }

    pub(super) fn polygons_within(&self, min: Vec3, max: Vec3) -> impl Iterator<Item = usize> {
        let near =
            self.tree.leaves(move |node| (node.mins().cmple(max) & node.maxs().cmpge(min)).all());
        near.map(|leaf| leaf as usize)
    }

    pub(super) fn closest_on(&self, polygon: usize, point: Vec3) -> Vec3 {
        let (edges, normal) = (&self.edges[self.edges_of(polygon)], self.normal(polygon));
        let on_each = edges[1..edges.len() - 1].iter().map(|edge| {
            let corners = [edges[0].right, edge.right, edge.left];
            Triangle { corners, normal }.closest_point(point)
        });
        on_each
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
            .unwrap_or(edges[0].right)
    }

    fn find_islands(&mut self) {
        let mut pending = Vec::new();
        for island in 0..self.polygons.len() {
            pending.push(island);
            while let Some(polygon) = pending.pop() {
                if self.polygons[polygon].island == usize::MAX {
                    self.polygons[polygon].island = island;
                    let edges = self.edges_of(polygon);
                    pending.extend(edges.filter_map(|edge| self.edges[edge].beyond));
                }
            }
        }
    }
}
