//! Leaves out the patches of ground that are too small to be of use.

use super::NONE;
use super::half_edges::{HalfEdges, Seam};

/// Returns the mesh without its connected parts of less than `min_area`. One that reaches a seam
/// stays, since it may go on in the next tile.
pub fn without_small(mesh: &HalfEdges, min_area: f32) -> HalfEdges {
    let triangles = mesh.origins.as_chunks::<3>().0;
    let (mut seen, mut keep) = (vec![false; triangles.len()], vec![true; triangles.len()]);
    let mut island = Vec::new();
    for start in 0..triangles.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        island.clear();
        island.push(start);
        let (mut visited, mut area, mut reaches_seam) = (0, 0.0, false);
        while let Some(&triangle) = island.get(visited) {
            visited += 1;
            let [a, b, c] = triangles[triangle].map(|corner| &mesh.vertices[corner as usize]);
            area += 0.5 * (b.position - a.position).cross(c.position - a.position).length();
            reaches_seam |= [a, b, c].iter().any(|corner| corner.seam != Seam::Off);
            let twins = mesh.twins[3 * triangle..][..3].iter().filter(|&&twin| twin != NONE);
            let neighbours = twins.map(|&twin| twin as usize / 3);
            island.extend(neighbours.filter(|&i| !std::mem::replace(&mut seen[i], true)));
        }
        if area < min_area && !reaches_seam {
            island.iter().for_each(|&triangle| keep[triangle] = false);
        }
    }
    mesh.keeping(|triangle| keep[triangle])
}
