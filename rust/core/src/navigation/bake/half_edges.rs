//! A triangle mesh whose edges can be collapsed and flipped.
//!
//! Triangle `t` has the half-edges `3t`, `3t + 1` and `3t + 2`, counter-clockwise.

use std::collections::HashSet;

use glam::Vec3;

use super::{NONE, NavMesh};

pub struct Vertex {
    pub position: Vec3,
    /// The normal of the ground here, which does not change as the mesh does.
    pub normal: Vec3,
    /// A half-edge that starts here, on the border if any is. `NONE` once the vertex is removed.
    pub edge: u32,
    pub on_border: bool,
}

pub struct HalfEdges {
    pub vertices: Vec<Vertex>,
    /// The vertex that each half-edge starts at. `NONE` once its triangle is removed.
    pub origins: Vec<u32>,
    /// `NONE` on the border.
    pub twins: Vec<u32>,
}

pub fn next(edge: u32) -> u32 {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

pub fn previous(edge: u32) -> u32 {
    if edge.is_multiple_of(3) { edge + 2 } else { edge - 1 }
}

impl HalfEdges {
    pub fn origin(&self, edge: u32) -> u32 {
        self.origins[edge as usize]
    }

    pub fn twin(&self, edge: u32) -> u32 {
        self.twins[edge as usize]
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        self.vertices[vertex as usize].position
    }

    /// The half-edges that start at `vertex`, counter-clockwise.
    pub fn fan(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let first = self.vertices[vertex as usize].edge;
        std::iter::successors((first != NONE).then_some(first), move |&edge| {
            Some(self.twin(previous(edge))).filter(|&edge| edge != NONE && edge != first)
        })
    }

    /// The vertices that share an edge with `vertex`.
    pub fn neighbours(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let Vertex { edge, on_border, .. } = self.vertices[vertex as usize];
        let first = (on_border && edge != NONE).then(|| self.origin(next(edge)));
        first.into_iter().chain(self.fan(vertex).map(|edge| self.origin(previous(edge))))
    }

    /// Merges a vertex, whose half-edges are `fan`, into its neighbour `kept`.
    pub fn collapse(&mut self, fan: &[u32], kept: u32) {
        self.vertices[self.origins[fan[0] as usize] as usize].edge = NONE;
        for &edge in fan {
            self.origins[edge as usize] = kept;
        }
        let mut touched = [[NONE; 3]; 2];
        let mut dying = 0;
        for &edge in fan {
            let edges = [edge, next(edge), previous(edge)];
            let Some(collapsed) = [edges[0], edges[2]]
                .into_iter()
                .find(|&edge| self.origin(edge) == self.origin(next(edge)))
            else {
                continue;
            };
            // The triangle's other two sides become one edge.
            let (to_tip, from_tip) = (self.twin(previous(collapsed)), self.twin(next(collapsed)));
            self.join(to_tip, from_tip);
            touched[dying] = [self.origin(previous(collapsed)), to_tip, from_tip];
            dying += 1;
            edges.into_iter().for_each(|edge| self.origins[edge as usize] = NONE);
        }
        for &[tip, to_tip, from_tip] in &touched[..dying] {
            let after = |edge: u32| if edge == NONE { NONE } else { next(edge) };
            self.anchor(tip, if from_tip == NONE { after(to_tip) } else { from_tip });
            self.anchor(kept, if to_tip == NONE { after(from_tip) } else { to_tip });
        }
    }

    /// Replaces an inner edge with the other diagonal of its two triangles.
    pub fn flip(&mut self, edge: u32) {
        let twin = self.twin(edge);
        let outer = [next(edge), previous(edge), next(twin), previous(twin)];
        let moved = outer.map(|edge| (self.origin(edge), self.twin(edge)));
        // Each outer side moves back one place round the quad.
        for (i, (origin, across)) in moved.into_iter().enumerate() {
            let slot = outer[(i + 3) % 4];
            self.origins[slot as usize] = origin;
            self.join(slot, across);
        }
        (self.origins[edge as usize], self.origins[twin as usize]) = (moved[3].0, moved[1].0);
        for edge in outer {
            self.anchor(self.origin(edge), edge);
        }
    }

    fn join(&mut self, a: u32, b: u32) {
        for (edge, twin) in [(a, b), (b, a)] {
            if edge != NONE {
                self.twins[edge as usize] = twin;
            }
        }
    }

    /// Points `vertex` at the start of the fan that `edge` is in.
    fn anchor(&mut self, vertex: u32, edge: u32) {
        let mut first = edge;
        while self.vertices[vertex as usize].on_border && self.twin(first) != NONE {
            first = next(self.twin(first));
            if first == edge {
                break;
            }
        }
        self.vertices[vertex as usize].edge = first;
    }

    /// Where the surface pinches, two edges may join the same two vertices. Godot refuses that, so
    /// the later triangle is left out.
    pub fn to_nav_mesh(&self) -> NavMesh {
        let mut mesh = NavMesh::default();
        let mut indices = vec![NONE; self.vertices.len()];
        let mut edges = HashSet::new();
        for &[a, b, c] in self.origins.as_chunks().0.iter().filter(|corners| corners[0] != NONE) {
            let sides = [(a, b), (b, c), (c, a)];
            if sides.iter().any(|side| edges.contains(side)) {
                continue;
            }
            edges.extend(sides);
            mesh.triangles.push([a, b, c].map(|vertex| {
                if indices[vertex as usize] == NONE {
                    indices[vertex as usize] = mesh.vertices.len() as u32;
                    mesh.vertices.push(self.position(vertex));
                }
                indices[vertex as usize]
            }));
        }
        mesh
    }
}
