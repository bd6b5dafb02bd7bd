//! Turns the server's corridor of polygons into a short path over the surface.

use glam::Vec3;

use super::funnel::{CORNER_GAP, PathNode, TautPath, cross, funnel};
use super::route::Waypoint;
use super::surface::{Edge, ON_MESH, Surface};

/// A point within this distance of an edge's middle is taken for it. It allows for the rounding of
/// world positions some kilometres from the origin.
const MIDPOINT_TOLERANCE: f32 = 0.01;

/// Shortens a path through the middles of edges, as Godot's edge-centred post-processing returns it.
/// Its ends stay, and so does any point that is not the middle of an inner edge.
pub fn pull_taut(surface: &Surface, points: &[Vec3]) -> Vec<Waypoint> {
    let mut waypoints = Vec::new();
    let mut index = 0;
    while let Some(&start) = points.get(index) {
        let inner = points.get(index + 1..points.len() - 1).unwrap_or_default();
        let portals = find_portals(surface, start, inner);
        index += 1 + portals.len();
        if portals.is_empty() {
            let normal = surface.locate(start, ON_MESH).map(|(polygon, _)| surface.normal(polygon));
            waypoints.push(Waypoint { position: start, normal: normal.unwrap_or_default() });
            continue;
        }
        for node in shorten(surface, start, portals, points[index]) {
            let normal = surface.normal(node.polygon);
            push_unless_straight(&mut waypoints, Waypoint { position: node.position, normal });
        }
    }
    waypoints
}

/// Returns the nodes of a short path, without its end. The server's corridor is not always the best
/// one, so it is moved for as long as that makes the path through it shorter.
fn shorten(surface: &Surface, start: Vec3, portals: Vec<Edge>, end: Vec3) -> Vec<PathNode> {
    const MAX_ROUNDS: usize = 6;
    let mut best = funnel(surface, start, portals, end);
    for _ in 0..MAX_ROUNDS {
        let before = length(&best.nodes);
        for reroute in [take_shortcuts, swing_round_bends] {
            if best.bends.len() <= 2 {
                break;
            }
            let portals = portals_along(surface, &reroute(surface, &best));
            let other = (!portals.is_empty()).then(|| funnel(surface, start, portals, end));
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

fn length(nodes: &[PathNode]) -> f32 {
    nodes.array_windows().map(|[a, b]| a.position.distance(b.position)).sum()
}

/// Returns the edges between consecutive polygons, less those that are at once crossed back over.
fn portals_along(surface: &Surface, polygons: &[usize]) -> Vec<Edge> {
    let mut portals = Vec::<Edge>::new();
    for &[from, to] in polygons.array_windows() {
        if portals.last().is_some_and(|last| last.polygon == to) {
            portals.pop();
        } else {
            let mut edges = surface.edges[surface.edges_of(from)].iter();
            portals.extend(edges.find(|edge| surface.beyond(edge) == Some(to)));
        }
    }
    portals
}

/// Returns the polygons of a corridor that passes on the other side of each vertex in open ground
/// at which the path bends.
fn swing_round_bends(surface: &Surface, path: &TautPath) -> Vec<usize> {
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
                let mut edges = surface.edges[surface.edges_of(polygon)].iter();
                surface.beyond(edges.find(|it| pivot == if on_left { it.right } else { it.left })?)
            });
            let fan: Vec<_> = fan.skip(1).take(MAX_FAN).collect();
            polygons.extend(&fan[..fan.iter().position(|&it| it == node.polygon).unwrap_or(0)]);
        }
        polygons.push(node.polygon);
    }
    polygons
}

/// Appends `new`, in place of the last waypoint if that one lies flat on the way to it.
fn push_unless_straight(waypoints: &mut Vec<Waypoint>, new: Waypoint) {
    const STRAIGHT: f32 = 0.99999;
    if let [.., from, via] = waypoints[..] {
        let [a, b] = [via.position - from.position, new.position - via.position];
        if from.normal.dot(via.normal) > STRAIGHT && a.dot(b) > STRAIGHT * a.length() * b.length() {
            waypoints.pop();
        }
    }
    waypoints.push(new);
}

/// Returns the edges that the leading `points` are the middles of, each of the polygon it leaves.
fn find_portals(surface: &Surface, start: Vec3, points: &[Vec3]) -> Vec<Edge> {
    let find = |polygon: usize, point: Vec3| {
        surface.edges[surface.edges_of(polygon)].iter().copied().find(|edge| {
            edge.twin.is_some()
                && edge.left.midpoint(edge.right).distance(point) < MIDPOINT_TOLERANCE
        })
    };
    let Some(&first) = points.first() else { return Vec::new() };
    let beside = surface.polygons_near(first, MIDPOINT_TOLERANCE);
    let beside = beside.filter(|&polygon| find(polygon, first).is_some());
    // The first edge has a polygon on each side. The one that also has the second edge is where the
    // path goes next, so the path starts in the other.
    let beside =
        beside.filter(|&polygon| points.get(1).is_none_or(|&it| find(polygon, it).is_none()));
    let mut polygon = surface.closest_among(beside, start).map(|(polygon, _)| polygon);
    let portals = points.iter().map_while(|&point| {
        let edge = find(polygon?, point)?;
        polygon = surface.beyond(&edge);
        Some(edge)
    });
    portals.collect()
}

/// Returns the polygons of a corridor that goes straight past the bends that it can.
fn take_shortcuts(surface: &Surface, TautPath { nodes, bends, .. }: &TautPath) -> Vec<usize> {
    let mut path = Vec::new();
    let mut from = 0;
    while from + 1 < bends.len() {
        // Tries fewer and fewer bends, so that a long path costs little more than its length.
        let spans = std::iter::successors(Some(bends.len() - 1 - from), |span| Some(span * 2 / 3));
        let shortcut = spans.take_while(|&span| span > 1).find_map(|span| {
            Some((span, walk_straight(surface, &nodes[bends[from]..=bends[from + span]])?))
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
fn walk_straight(surface: &Surface, detour: &[PathNode]) -> Option<Vec<PathNode>> {
    let [start, middle, end] = [0, detour.len() / 2, detour.len() - 1].map(|i| detour[i]);
    // Between opposite sides of a planet the ends' normals cancel, and the middle's decides.
    let up = surface.normal(start.polygon)
        + surface.normal(end.polygon)
        + 0.25 * surface.normal(middle.polygon);
    let leftward = up.cross(end.position - start.position);
    let side = |point: Vec3| (point - start.position).dot(leftward);
    let mut budget = length(detour);
    let mut path = vec![start];
    let mut node = start;
    while node.polygon != end.polygon {
        let mut edges = surface.edges[surface.edges_of(node.polygon)].iter();
        let exit = edges.find(|edge| side(edge.right) <= 0.0 && side(edge.left) > 0.0)?;
        let next = cross(surface, exit, side(exit.right) / (side(exit.right) - side(exit.left)))?;
        budget -= node.position.distance(next.position).max(0.1 * CORNER_GAP);
        if budget < next.position.distance(end.position) {
            return None;
        }
        path.push(next);
        node = next;
    }
    Some(path)
}
