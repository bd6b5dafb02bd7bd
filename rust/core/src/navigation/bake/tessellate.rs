//! Joins the walkable surfels into a mesh of two triangles each.

use glam::Vec3;

use super::NONE;
use super::half_edges::{HalfEdges, Vertex};
use super::walkable::Walkable;

/// A surfel's four sides among the six half-edges of its triangles.
const SIDE_EDGES: [u32; 4] = [0, 1, 3, 4];
/// The two half-edges of the diagonal, which start where sides 2 and 0 do.
const DIAGONAL: [usize; 2] = [2, 5];

/// Returns the mesh, and whether each of its triangles is the block's own.
pub fn tessellate(walkable: &Walkable) -> (HalfEdges, Vec<bool>) {
    let surfels = || (0..walkable.surfels.len()).filter(|&i| walkable.is_walkable(i));
    let mut first_edges = vec![NONE; walkable.surfels.len()];
    let mut count = 0;
    for surfel in surfels() {
        first_edges[surfel] = count;
        count += 6;
    }
    let half_edge = |side: usize| first_edges[side / 4] + SIDE_EDGES[side % 4];

    let mut mesh = HalfEdges {
        vertices: Vec::with_capacity(count as usize / 5),
        origins: vec![NONE; count as usize],
        twins: vec![NONE; count as usize],
        errors: vec![0.0; count as usize / 3],
    };
    // Borders come first, so that the fan round a border vertex is walked from its start.
    for on_border in [true, false] {
        for side in surfels().flat_map(|surfel| 4 * surfel..4 * surfel + 4) {
            let (edge, across) = (half_edge(side), walkable.across(side / 4, side % 4));
            if across.is_none() != on_border {
                continue;
            }
            mesh.twins[edge as usize] = across.map_or(NONE, half_edge);
            if mesh.origins[edge as usize] == NONE {
                let index = mesh.vertices.len() as u32;
                let claim = |side| mesh.origins[half_edge(side) as usize] = index;
                let (position, normal) = place_vertex(walkable, side, claim);
                mesh.vertices.push(Vertex {
                    position,
                    normal,
                    edge,
                    on_border,
                    ..Vertex::default()
                });
            }
        }
    }
    for first in (0..count as usize).step_by(6) {
        let [a, b] = DIAGONAL.map(|edge| first + edge);
        (mesh.twins[a], mesh.twins[b]) = (b as u32, a as u32);
        mesh.origins[a] = mesh.origins[first + SIDE_EDGES[2] as usize];
        mesh.origins[b] = mesh.origins[first];
    }
    (mesh, surfels().flat_map(|surfel| [walkable.surfels[surfel].is_own; 2]).collect())
}

/// Returns the position and normal of the vertex at which side `start` begins, and calls `claim`
/// with every side that begins there.
fn place_vertex(walkable: &Walkable, start: usize, mut claim: impl FnMut(usize)) -> (Vec3, Vec3) {
    let (mut feet, mut normals, mut count) = (Vec3::ZERO, Vec3::ZERO, 0.0);
    let mut side = start;
    let position = loop {
        claim(side);
        let (surfel, arriving) = (side / 4, (side + 3) % 4);
        feet += walkable.surfels[surfel].foot(&walkable.grid.sizes);
        normals += walkable.surfels[surfel].normal;
        count += 1.0;
        match walkable.across(surfel, arriving) {
            Some(next) if next == start => break feet / count,
            Some(next) => side = next,
            None => {
                let leaving = walkable.border_point(start / 4, start % 4);
                break leaving.midpoint(walkable.border_point(surfel, arriving));
            }
        }
    };
    (position, normals.normalize_or_zero())
}
