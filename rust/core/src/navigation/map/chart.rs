//! An atlas as one agent sees it: the regions on its layers, as one mesh in the space of one of them.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Atlas, LinkWay, Terms};
use crate::math::{Pose, arc, planar};
use crate::navigation::surface::Edge;
use crate::navigation::triangle::closest_fraction;

/// A slide crosses at most this many edges. It is short, so more are only met by going round and
/// round in a corner.
const MAX_CROSSINGS: usize = 24;

/// A point of the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub position: Vec3,
    pub polygon: usize,
}

#[derive(Clone, Copy)]
pub struct Chart<'a> {
    pub(super) atlas: &'a Atlas,
    /// The index of the piece whose space this is. With none, it is the world's.
    home: Option<usize>,
    layers: u32,
    /// The pairs of polygons not to go between.
    barred: &'a [[usize; 2]],
}

impl<'a> Chart<'a> {
    /// `home` is the key of a piece.
    pub fn new(atlas: &'a Atlas, home: Option<u64>, layers: u32) -> Self {
        let home = home.and_then(|key| atlas.pieces.binary_search_by_key(&key, |it| it.key).ok());
        Self { atlas, home, layers, barred: &[] }
    }

    pub(in crate::navigation) fn barring(self, barred: &'a [[usize; 2]]) -> Self {
        Self { barred, ..self }
    }

    /// Changes whenever a route might come out differently.
    pub fn revision(&self) -> (u64, u32) {
        (self.atlas.revision, self.layers)
    }

    /// Where the piece with this key is, or with no key the world, in the chart's space.
    pub fn pose_of(&self, key: Option<u64>) -> Pose {
        match (Self::new(self.atlas, key, self.layers).home, self.home) {
            (Some(piece), _) => self.pose(piece).unwrap_or_default(),
            (None, Some(home)) => self.atlas.pieces[home].pose.to_local(&Pose::default()),
            (None, None) => Pose::default(),
        }
    }

    /// Whether a link is still there to be taken.
    pub(in crate::navigation) fn has(&self, way: LinkWay) -> bool {
        self.atlas.passages.iter().any(|passage| passage.way == way && self.admits(passage.terms))
    }

    pub(in crate::navigation) fn nearest(&self, point: Vec3, range: f32) -> Option<Spot> {
        self.nearest_where(point, range, |_| true)
    }

    pub(in crate::navigation) fn normal(&self, polygon: usize) -> Vec3 {
        let piece = self.atlas.piece_of(polygon);
        let normal = self.atlas.pieces[piece].surface.normal(polygon - self.atlas.firsts[piece]);
        self.pose(piece).map_or(normal, |pose| pose.rotation * normal)
    }

    /// The edge from one polygon into another, unless only a link joins them.
    pub(in crate::navigation) fn edge_between(&self, [from, to]: [usize; 2]) -> Option<Edge> {
        self.edges(from).into_iter().find(|edge| edge.beyond == Some(to))
    }

    /// The key of a polygon's piece.
    pub(in crate::navigation) fn key_of(&self, polygon: usize) -> u64 {
        self.atlas.pieces[self.atlas.piece_of(polygon)].key
    }

    /// Goes by `step` over the mesh, round its folds and along any border that is in the way.
    pub(in crate::navigation) fn slide(&self, spot: Spot, step: Vec3) -> Spot {
        self.go(spot, step, true).0
    }

    /// Returns where `step` would leave the mesh, and the direction out of the mesh there.
    pub(in crate::navigation) fn border_met(&self, spot: Spot, step: Vec3) -> Option<(Vec3, Vec3)> {
        let (end, out) = self.go(spot, step, false);
        Some((end.position, out?))
    }

    fn go(&self, mut spot: Spot, step: Vec3, slides: bool) -> (Spot, Option<Vec3>) {
        let mut normal = self.normal(spot.polygon);
        let mut step = planar(step, normal).normalize_or_zero() * step.length();
        for _ in 0..MAX_CROSSINGS {
            let edges = self.edges(spot.polygon);
            let Some((fraction, exit)) = first_exit(&edges, normal, spot.position, step) else {
                return (Spot { position: spot.position + step, ..spot }, None);
            };
            spot.position += step * fraction;
            step *= 1.0 - fraction;
            match way_out(&edges, spot.position, step, normal) {
                Some(beyond) => {
                    let next = self.normal(beyond);
                    step = arc(normal, next, step) * step;
                    let position = self.closest_on(beyond, spot.position);
                    (spot, normal) = (Spot { position, polygon: beyond }, next);
                }
                None if slides => step = step.project_onto(exit.left - exit.right),
                None => return (spot, (exit.left - exit.right).cross(normal).try_normalize()),
            }
        }
        (spot, None)
    }

    /// Returns the nearest point within `range` on an island that is wanted.
    pub(super) fn nearest_where(
        &self,
        point: Vec3,
        mut range: f32,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<Spot> {
        let Atlas { pieces, firsts, .. } = self.atlas;
        let in_world = self.home.map_or(point, |home| pieces[home].pose.place(point));
        let mut near = SmallVec::<[_; 8]>::new();
        for (index, piece) in pieces.iter().enumerate().filter(|it| self.admits(it.1.terms)) {
            let local =
                if Some(index) == self.home { point } else { piece.pose.local_point(in_world) };
            let bounds = piece.surface.bounds;
            let least = local.clamp(bounds.mins, bounds.maxs).distance(local);
            near.extend((least <= range).then_some((least, index, local)));
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = None;
        for (_, index, local) in near {
            let is_wanted = |island| is_wanted(firsts[index] + island);
            if let Some((polygon, position)) =
                pieces[index].surface.closest_where(local, range, is_wanted)
            {
                range = position.distance(local);
                nearest = Some(Spot { position, polygon: firsts[index] + polygon });
            }
        }
        nearest.map(|spot| self.place(spot))
    }

    pub(super) fn admits(&self, terms: Terms) -> bool {
        terms.layers & self.layers != 0
    }

    pub(super) fn terms(&self, polygon: usize) -> Terms {
        self.atlas.pieces[self.atlas.piece_of(polygon)].terms
    }

    /// Brings a spot from its own piece's space into the chart's.
    pub(super) fn place(&self, spot: Spot) -> Spot {
        let pose = self.pose(self.atlas.piece_of(spot.polygon));
        Spot { position: pose.map_or(spot.position, |pose| pose.place(spot.position)), ..spot }
    }

    /// A polygon's sides. A border comes after the seams that lie along it.
    pub(super) fn edges(&self, polygon: usize) -> SmallVec<[Edge; 6]> {
        let piece = self.atlas.piece_of(polygon);
        let (surface, first) = (&self.atlas.pieces[piece].surface, self.atlas.firsts[piece]);
        let pose = self.pose(piece);
        let mut edges = SmallVec::<[Edge; 6]>::new();
        for index in surface.edges_of(polygon - first) {
            let Edge { right, left, beyond, .. } = surface.edges[index];
            let [right, left] = [right, left].map(|end| pose.map_or(end, |it| it.place(end)));
            let seams = if beyond.is_none() { self.atlas.seams.get(&(piece, index)) } else { None };
            for seam in seams.into_iter().flatten() {
                if self.admits(self.terms(seam.beyond)) {
                    let [right, left] = seam.span.map(|fraction| right.lerp(left, fraction));
                    edges.push(Edge { right, left, polygon, beyond: Some(seam.beyond) });
                }
            }
            edges.push(Edge { right, left, polygon, beyond: beyond.map(|it| first + it) });
        }
        for edge in &mut edges {
            edge.beyond.take_if(|beyond| self.barred.contains(&[polygon, *beyond]));
        }
        edges
    }

    fn closest_on(&self, polygon: usize, point: Vec3) -> Vec3 {
        let piece = self.atlas.piece_of(polygon);
        let local = self.pose(piece).map_or(point, |pose| pose.local_point(point));
        let surface = &self.atlas.pieces[piece].surface;
        let position = surface.closest_on(polygon - self.atlas.firsts[piece], local);
        self.place(Spot { position, polygon }).position
    }

    /// Returns `None` for the piece whose space this is, so that its points are not rounded.
    fn pose(&self, piece: usize) -> Option<Pose> {
        let pose = self.atlas.pieces[piece].pose;
        match self.home {
            Some(home) if home == piece => None,
            Some(home) => Some(self.atlas.pieces[home].pose.to_local(&pose)),
            None => Some(pose),
        }
    }
}

/// How fast `step` leaves a polygon by `edge`, or `None` if it runs inward or along it.
fn outward(edge: &Edge, normal: Vec3, step: Vec3) -> Option<(Vec3, f32)> {
    /// A step that is within this sine of an edge's direction runs along it, but for rounding.
    const ALONG: f32 = 1e-3;
    let out = (edge.left - edge.right).cross(normal).try_normalize()?;
    (step.dot(out) > ALONG * step.length()).then(|| (out, step.dot(out)))
}

/// Returns the edge that a step from `from` meets first, and the fraction of the step that takes.
fn first_exit(edges: &[Edge], normal: Vec3, from: Vec3, step: Vec3) -> Option<(f32, Edge)> {
    let exits = edges.iter().filter_map(|edge| {
        let (out, rate) = outward(edge, normal, step)?;
        Some((((edge.right - from).dot(out) / rate).max(0.0), *edge))
    });
    exits.filter(|exit| exit.0 < 1.0).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Returns the polygon that `step` leads to from a point on the outline. At a corner or a seam, the
/// point is on several edges, of which only one may be open.
fn way_out(edges: &[Edge], point: Vec3, step: Vec3, normal: Vec3) -> Option<usize> {
    /// As a share of the step: a point that is this near to an edge is on it.
    const ON_EDGE: f32 = 0.02;
    let is_on = |edge: &&Edge| {
        let closest = edge.right.lerp(edge.left, closest_fraction(edge.right, edge.left, point));
        planar(closest - point, normal).length() <= ON_EDGE * step.length()
    };
    let leaving = edges.iter().filter(|edge| outward(edge, normal, step).is_some());
    leaving.filter(is_on).find_map(|edge| edge.beyond)
}
