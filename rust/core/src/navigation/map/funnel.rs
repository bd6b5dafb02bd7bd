//! The shortest path through one corridor of polygons, however the corridor is folded.
//!
//! Godot's own funnel looks at a corridor from world +Y, so it cuts through obstacles on a wall or
//! at a planet's equator. Here the corridor is unfolded into a plane first.

use glam::{Vec2, Vec3};

use super::Spot;
use crate::math::square;
use crate::navigation::surface::Edge;

/// A path crosses an edge at least this far from its ends, so that it is in just two polygons.
pub const CORNER_GAP: f32 = 0.01;

pub struct TautPath {
    pub portals: Vec<Edge>,
    /// The start, a node on each portal, and the end. Each has the polygon that the path goes on through.
    pub nodes: Vec<Spot>,
    /// The indices of the first node, of those at which it bends, and of the last.
    pub bends: Vec<usize>,
}

/// Returns the shortest path through `portals`, of which there is at least one.
pub fn funnel(start: Vec3, portals: Vec<Edge>, end: Vec3) -> TautPath {
    let flat = unfold(start, &portals, end);
    let bends = find_bends(&flat);
    let mut nodes = vec![Spot { position: start, polygon: portals[0].polygon }];
    for &[(first, from), (last, to)] in bends.array_windows() {
        for index in first + 1..=last.min(portals.len()) {
            let [left, right] = flat[index];
            // The way to a bend, and on from it, may cross several portals that end at the bend.
            let fraction = match [left, right].map(|end| end == from || end == to) {
                [true, false] => 1.0,
                [false, true] => 0.0,
                _ => (to - from).perp_dot(from - right) / (to - from).perp_dot(left - right),
            };
            nodes.extend(cross(&portals[index - 1], fraction));
        }
    }
    nodes.push(Spot { position: end, polygon: nodes[nodes.len() - 1].polygon });
    TautPath { portals, nodes, bends: bends.into_iter().map(|(index, _)| index).collect() }
}

/// Returns the node at `fraction` of the way from an edge's right end, or `None` on a border.
pub fn cross(edge: &Edge, fraction: f32) -> Option<Spot> {
    let gap = (CORNER_GAP / edge.left.distance(edge.right)).min(0.5);
    let position = edge.right.lerp(edge.left, fraction.max(gap).min(1.0 - gap));
    Some(Spot { position, polygon: edge.beyond? })
}

/// Returns the left and right ends of each portal, laid out flat. The start and the end are portals
/// of no width.
fn unfold(start: Vec3, portals: &[Edge], end: Vec3) -> Vec<[Vec2; 2]> {
    let place =
        |[left, right]: [Vec3; 2], [flat_left, flat_right]: [Vec2; 2], point: Vec3, side| {
            let along = (point - right).dot((left - right).normalize_or_zero());
            let ahead = (point.distance_squared(right) - square(along)).max(0.0).sqrt();
            let leftward = (flat_left - flat_right).normalize_or_zero();
            flat_right + leftward * along - leftward.perp() * ahead * side
        };
    let mut ends = [portals[0].left, portals[0].right];
    let mut flat = [Vec2::Y * ends[0].distance(ends[1]), Vec2::ZERO];
    let mut unfolded = vec![[place(ends, flat, start, -1.0_f32); 2]];
    for portal in portals {
        for (i, point) in [portal.left, portal.right].into_iter().enumerate() {
            if point != ends[i] {
                (flat[i], ends[i]) = (place(ends, flat, point, 1.0), point);
            }
        }
        unfolded.push(flat);
    }
    unfolded.push([place(ends, flat, end, 1.0); 2]);
    unfolded
}

/// The funnel algorithm. Returns the index of each portal at which the shortest path bends, with
/// the point, from the start to the end.
fn find_bends(portals: &[[Vec2; 2]]) -> Vec<(usize, Vec2)> {
    let mut apex = (0, portals[0][0]);
    let (mut bends, mut sides) = (vec![apex], [apex; 2]);
    let mut index = 1;
    while let Some(portal) = portals.get(index) {
        for (own, inward) in [(0, -1.0), (1, 1.0)] {
            let turn = |side: Vec2| inward * (side - apex.1).perp_dot(portal[own] - apex.1);
            if turn(sides[own].1) < 0.0 {
                continue;
            }
            if turn(sides[1 - own].1) <= 0.0 {
                sides[own] = (index, portal[own]);
            } else {
                apex = sides[1 - own];
                bends.push(apex);
                (sides, index) = ([apex; 2], apex.0);
                break;
            }
        }
        index += 1;
    }
    let last = portals.len() - 1;
    if apex.0 != last {
        bends.push((last, portals[last][0]));
    }
    bends
}
