//! Turns a corridor of polygons into a short path over the surface.

use glam::Vec3;

use super::funnel::{CORNER_GAP, TautPath, cross, funnel};
use super::{Chart, Spot};
use crate::navigation::surface::Edge;

/// Returns the nodes of a short path, without its end. The search's corridor is not always the best
/// one, so it is moved for as long as that makes the path through it shorter.
pub fn pull_taut(chart: &Chart, start: Spot, portals: Vec<Edge>, end: Vec3) -> Vec<Spot> {
    const MAX_ROUNDS: usize = 6;
    if portals.is_empty() {
        return vec![start];
    }
    let start = start.position;
    let mut best = funnel(start, portals, end);
    for _ in 0..MAX_ROUNDS {
        let before = length(&best.nodes);
        for reroute in [take_shortcuts, swing_round_bends] {
            if best.bends.len() <= 2 {
                break;
            }
            let portals = portals_along(chart, &reroute(chart, &best));
            let other = (!portals.is_empty()).then(|| funnel(start, portals, end));
            if let Some(other) = other.filter(|other| length(&other.nodes) < length(&best.nodes)) {
                best = other;
            }
        }
        if length(&best.nodes) > before - CORNER_GAP {
            break;
        }
    }
    best.nodes.pop();
    best.nodes
}

fn length(nodes: &[Spot]) -> f32 {
    nodes.array_windows().map(|[a, b]| a.position.distance(b.position)).sum()
}

/// The edges of a polygon that a shorter path may cross without being a dearer one.
fn open_edges(chart: &Chart, polygon: usize) -> impl Iterator<Item = Edge> {
    let is_open =
        move |edge: &Edge| edge.beyond.is_some_and(|it| chart.costs_the_same(polygon, it));
    chart.edges(polygon).into_iter().filter(is_open)
}

/// Returns the edges between consecutive polygons, less those that are at once crossed back over.
fn portals_along(chart: &Chart, polygons: &[usize]) -> Vec<Edge> {
    let mut portals = Vec::<Edge>::new();
    for &[from, to] in polygons.array_windows() {
        if portals.last().is_some_and(|last| last.polygon == to) {
            portals.pop();
        } else {
            let mut edges = chart.edges(from).into_iter();
            portals.extend(edges.find(|edge| edge.beyond == Some(to)));
        }
    }
    portals
}

/// Returns the polygons of a corridor that passes on the other side of each vertex in open ground
/// at which the path bends.
fn swing_round_bends(chart: &Chart, path: &TautPath) -> Vec<usize> {
    /// More than meet at any vertex of a sound mesh.
    const MAX_FAN: usize = 64;
    let mut polygons = vec![path.nodes[0].polygon];
    for (index, (portal, node)) in path.portals.iter().zip(&path.nodes[1..]).enumerate() {
        if path.bends.binary_search(&(index + 1)).is_ok() {
            let on_left =
                node.position.distance(portal.left) < node.position.distance(portal.right);
            let pivot = if on_left { portal.left } else { portal.right };
            // Going round the other way crosses the edges that have the pivot at their other end.
            let fan = std::iter::successors(Some(portal.polygon), |&polygon| {
                let mut edges = open_edges(chart, polygon);
                edges.find(|it| pivot == if on_left { it.right } else { it.left })?.beyond
            });
            let fan: Vec<_> = fan.skip(1).take(MAX_FAN).collect();
            polygons.extend(&fan[..fan.iter().position(|&it| it == node.polygon).unwrap_or(0)]);
        }
        polygons.push(node.polygon);
    }
    polygons
}

/// Returns the polygons of a corridor that goes straight past the bends that it can.
fn take_shortcuts(chart: &Chart, TautPath { nodes, bends, .. }: &TautPath) -> Vec<usize> {
    let mut path = Vec::new();
    let mut from = 0;
    while from + 1 < bends.len() {
        // Tries fewer and fewer bends, so that a long path costs little more than its length.
        let spans = std::iter::successors(Some(bends.len() - 1 - from), |span| Some(span * 2 / 3));
        let shortcut = spans.take_while(|&span| span > 1).find_map(|span| {
            Some((span, walk_straight(chart, &nodes[bends[from]..=bends[from + span]])?))
        });
        let (span, part) =
            shortcut.unwrap_or_else(|| (1, nodes[bends[from]..bends[from + 1]].to_vec()));
        path.extend(part);
        from += span;
    }
    path.iter().chain(nodes.last()).map(|node| node.polygon).collect()
}

/// Walks from the first node of `detour` toward its last, along the upright plane through both.
/// Returns the nodes before the last, or `None` if that way is blocked or is no shorter.
fn walk_straight(chart: &Chart, detour: &[Spot]) -> Option<Vec<Spot>> {
    let [start, middle, end] = [0, detour.len() / 2, detour.len() - 1].map(|i| detour[i]);
    // Between opposite sides of a planet the ends' normals cancel, and the middle's decides.
    let up = chart.normal(start.polygon)
        + chart.normal(end.polygon)
        + 0.25 * chart.normal(middle.polygon);
    let leftward = up.cross(end.position - start.position);
    let side = |point: Vec3| (point - start.position).dot(leftward);
    let mut budget = length(detour);
    let mut path = vec![start];
    let mut node = start;
    while node.polygon != end.polygon {
        let mut edges = open_edges(chart, node.polygon);
        let exit = edges.find(|edge| side(edge.right) <= 0.0 && side(edge.left) > 0.0)?;
        let next = cross(&exit, side(exit.right) / (side(exit.right) - side(exit.left)))?;
        budget -= node.position.distance(next.position).max(0.1 * CORNER_GAP);
        if budget < next.position.distance(end.position) {
            return None;
        }
        path.push(next);
        node = next;
    }
    Some(path)
}
