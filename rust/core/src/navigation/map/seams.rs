//! Finds where the border of one region runs along the border of another.

use std::collections::BTreeMap;

use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::{Joining, Piece};
use crate::math::Pose;
use crate::navigation::surface::Edge;
use crate::navigation::triangle::closest_fraction;

/// Two borders that are within 45° of parallel may be a seam. Others only meet at a corner.
const PARALLEL: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// Two regions are joined anew once one has moved by this share of the merge distance relative to
/// the other. Any less is the rounding of a flight that they make together.
const DRIFT_SHARE: f32 = 0.5;

/// A part of a border edge that leads on to another polygon.
#[derive(Clone, Copy, PartialEq)]
pub struct Seam {
    pub edge: usize,
    /// Where it starts and ends, as fractions of the way from the edge's right end.
    pub span: [f32; 2],
    pub beyond: usize,
}

/// The seams that lead from one piece to another, or to itself.
struct Joint {
    pieces: [Piece; 2],
    seams: Vec<Seam>,
}

/// A joint for each two pieces that are near each other, by their keys.
#[derive(Default)]
pub struct Joints {
    joints: BTreeMap<[u64; 2], Joint>,
    joining: Joining,
}

impl Joints {
    /// Returns whether any seam has changed.
    pub fn update(&mut self, pieces: &[Piece], joining: Joining) -> bool {
        let mut old = std::mem::take(&mut self.joints);
        let has_same_rules = std::mem::replace(&mut self.joining, joining) == joining;
        let mut has_changed = false;
        for pair in near_pairs(pieces, joining.gap.max(joining.merge_distance)) {
            let keys = pair.map(|piece| piece.key);
            let joint = match old.remove(&keys) {
                Some(joint) if has_same_rules && joint.holds_for(pair, joining) => joint,
                known => {
                    let seams = find_seams(pair, joining);
                    has_changed |= known.map(|it| it.seams).unwrap_or_default() != seams;
                    Joint { pieces: pair.map(Piece::clone), seams }
                }
            };
            self.joints.insert(keys, joint);
        }
        has_changed || old.values().any(|joint| !joint.seams.is_empty())
    }

    /// Each seam, with the indices in `pieces` of those that it leads from and to.
    pub fn seams(&self, pieces: &[Piece]) -> impl Iterator<Item = ([usize; 2], Seam)> {
        self.joints.iter().flat_map(|(keys, joint)| {
            let indices = keys.map(|key| pieces.partition_point(|piece| piece.key < key));
            joint.seams.iter().map(move |&seam| (indices, seam))
        })
    }
}

impl Joint {
    fn holds_for(&self, [from, to]: [&Piece; 2], joining: Joining) -> bool {
        let [old_from, old_to] = &self.pieces;
        let (then, now) = (old_to.pose.to_local(&old_from.pose), to.pose.to_local(&from.pose));
        let is_in_place = |corner: &Vec3| {
            then.place(*corner).distance(now.place(*corner)) <= DRIFT_SHARE * joining.merge_distance
        };
        from.is_like(old_from)
            && to.is_like(old_to)
            && (from.key == to.key || from.surface.bounds.vertices().iter().all(is_in_place))
    }
}

/// Each piece with itself, and in both orders with each other one that is within `margin` of it.
fn near_pairs(pieces: &[Piece], margin: f32) -> Vec<[&Piece; 2]> {
    let in_world = |piece: &Piece| {
        let corners = piece.surface.bounds.vertices().map(|corner| piece.pose.place(corner));
        Aabb::from_points(corners).loosened(margin.max(0.0))
    };
    let mut boxes: Vec<_> = pieces.iter().map(|piece| (in_world(piece), piece)).collect();
    boxes.sort_by(|a, b| a.0.mins.x.total_cmp(&b.0.mins.x));
    let mut pairs = Vec::new();
    for (index, &(bounds, piece)) in boxes.iter().enumerate() {
        pairs.push([piece, piece]);
        let later = boxes[index + 1..].iter().take_while(|it| it.0.mins.x <= bounds.maxs.x);
        for &(_, other) in later.filter(|it| it.0.intersects(&bounds)) {
            pairs.extend([[piece, other], [other, piece]]);
        }
    }
    pairs
}

/// Within one piece, this finds the edges whose corners are nearly but not exactly the same, as in a
/// mesh that was made by hand.
fn find_seams([from, to]: [&Piece; 2], joining: Joining) -> Vec<Seam> {
    let is_one_piece = from.key == to.key;
    let bridges = !is_one_piece && from.bridges_gaps && to.bridges_gaps;
    let reach = joining.merge_distance.max(if bridges { joining.gap } else { 0.0 });
    let pose = if is_one_piece { Pose::default() } else { to.pose.to_local(&from.pose) };
    let mut seams = Vec::new();
    for &index in &from.surface.borders {
        let edge = from.surface.edges[index];
        let [right, left] = [edge.right, edge.left].map(|end| pose.place(end));
        for beyond in to.surface.polygons_within(right.min(left) - reach, right.max(left) + reach) {
            if is_one_piece && beyond == edge.polygon {
                continue;
            }
            let others = to.surface.edges[to.surface.edges_of(beyond)].iter();
            let spans = others.filter(|other| other.beyond.is_none()).filter_map(|other| {
                if is_same_edge([right, left], other, joining.merge_distance) {
                    Some([0.0, 1.0])
                } else if is_one_piece {
                    None
                } else {
                    shared_span([right, left], other, reach, joining.merge_distance)
                }
            });
            seams.extend(spans.map(|span| Seam { edge: index, span, beyond }));
        }
    }
    seams
}

fn is_same_edge([right, left]: [Vec3; 2], other: &Edge, tolerance: f32) -> bool {
    let matches = |a: Vec3, b: Vec3| right.distance(a).max(left.distance(b)) <= tolerance;
    matches(other.left, other.right) || matches(other.right, other.left)
}

/// Returns the part of an edge that `other` runs beside, within `reach` and for over `least` metres.
fn shared_span([right, left]: [Vec3; 2], other: &Edge, reach: f32, least: f32) -> Option<[f32; 2]> {
    let along = (left - right).try_normalize()?;
    let is_parallel = along.dot((other.left - other.right).try_normalize()?).abs() > PARALLEL;
    let [a, b] = [other.right, other.left].map(|end| closest_fraction(right, left, end));
    let span = [a.min(b), a.max(b)];
    let is_near = |fraction: &f32| {
        let point = right.lerp(left, *fraction);
        let beside = other.right.lerp(other.left, closest_fraction(other.right, other.left, point));
        beside.distance(point) <= reach
    };
    let is_long = (span[1] - span[0]) * right.distance(left) > least;
    (is_parallel && is_long && span.iter().all(is_near)).then_some(span)
}
